"""One prediction taken apart: the neighbours, their votes, and what made them near."""

import numpy as np
import streamlit as st

from knn_core.analysis.explain import explain
from knn_core.arrays import Floats
from knn_core.errors import quoted
from knn_core.experiment import Experiment
from knn_core.voters import Voters
from pages.ui.browser.chart import chart
from pages.ui.figures.rows import row_pictures
from pages.ui.figures.scores import class_bars, largest_bars
from pages.ui.lab import Lab
from pages.ui.panels.tables import show_rows
from pages.ui.text import literal

_MOST_PICTURES = 15


def of_row(lab: Lab, row: int) -> None:
    rows = np.array([row])
    show_rows(lab.dataset, rows, "The row being explained")
    voters = lab.get(("row", row), "Searching", lambda _: lab.fitted.voters(lab.fitted.points(rows)))
    of_values(lab.fitted, lab.k, lab.dataset.take(rows), voters, int(lab.dataset.labels[row]))


def of_values(
    experiment: Experiment, k: int, values: Floats, voters: Voters | None = None, truth: int | None = None
) -> None:
    dataset, names = experiment.dataset, experiment.dataset.classes
    result = explain(experiment, k, values, voters)
    verdict = f"Predicted {quoted(names[result.winner])} with {result.share:.0%} of the vote"
    if truth is not None:
        verdict += ", which is right" if truth == result.winner else f"; the truth is {quoted(names[truth])}"
    st.header(literal(f"{verdict}."), anchor=False)

    with st.container():
        for tie in result.ties:
            st.info(literal(tie))
        if side := dataset.image_side:
            shown, numbers = result.rows[:_MOST_PICTURES], dataset.origin.row_numbers
            captions = ["this row", *(f"{quoted(names[dataset.labels[at]])}, row {numbers[at]}" for at in shown)]
            with st.container(horizontal=True):
                for image, caption in zip(
                    row_pictures(np.vstack([values, dataset.take(shown)]), side), captions, strict=True
                ):
                    st.image(image, literal(caption), width=96, alt=f"Picture of {caption}")

    left, right = st.columns(2, gap="medium")
    with left:
        chart(class_bars(names, result.tally, "Votes", ".3~g"), "tally")
    with right:
        if result.feature_shares.any():
            features = [feature.name for feature in dataset.features]
            chart(
                largest_bars(features, result.feature_shares, "Where the neighbours differ from this row", 8), "shares"
            )
        else:
            st.caption("The neighbours are identical to this row, so no feature adds any distance.")
    st.caption("The most similar training rows, numbered as in the file.")
    in_test_file = result.rows >= len(dataset.origin.table)  # Predict trains on those rows too
    for some, alt in ((~in_test_file, "The neighbours"), (in_test_file, "The neighbours from the test file")):
        if some.any():
            show_rows(dataset, result.rows[some], alt, {"distance": result.distances[some], "vote": result.votes[some]})
