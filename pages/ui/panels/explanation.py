"""One prediction taken apart: the neighbours, their votes, and what made them near."""

import numpy as np
import streamlit as st

from knn_core.analysis.explain import explain
from knn_core.arrays import Floats, Ints
from knn_core.dataset import Dataset
from knn_core.experiment import Experiment
from knn_core.search.ranking import Neighbours
from pages.ui import controls, state
from pages.ui.browser.chart import chart
from pages.ui.figures.rows import row_pictures
from pages.ui.figures.scores import largest_bars
from pages.ui.lab import Lab
from pages.ui.panels.tables import inline, show_rows
from pages.ui.text import literal

_MOST_PICTURES, _MOST_CHOICES = 15, 2000


def pick_test_row(lab: Lab) -> int:
    """Draw the list of test rows, and return the chosen row's place in the dataset."""
    dataset, order = lab.dataset, lab.sweep.worst_first(lab.k)
    rows, predicted = lab.experiment.test[order], lab.sweep.predicted[lab.k - 1, order]
    numbers, truth = dataset.origin.row_numbers[rows].tolist(), dataset.targets[rows]
    chosen = numbers.index(lab.state.table.row) if lab.state.table.row in numbers else 0
    state.change(row=numbers[chosen])  # the row stays while K moves it about in the list

    def title(at: int) -> str:
        return lab.task.row_title(dataset, numbers[at], predicted[at], truth[at])

    titles = {numbers[at]: title(at) for at in (*range(min(len(rows), _MOST_CHOICES)), chosen)}
    controls.select(
        "Test row, mistakes first",
        titles,
        numbers[chosen],
        f"row {hash(tuple(titles.items()))}",
        lambda number: state.change(row=number),
        label_visibility="collapsed",
    )
    return int(rows[chosen])


def of_row(lab: Lab, row: int) -> None:
    """Explain the prediction for one row of the dataset."""
    values = lab.dataset.take(rows := np.array([row]))
    show_rows(lab.dataset, rows, "The row being explained")
    found = lab.get(("row", row), "Searching", lambda _: lab.fitted.neighbours(values))
    of_values(lab, lab.fitted, lab.k, values, found, row)


def pictures(dataset: Dataset, values: Floats, rows: Ints, own: int | bytes | None) -> None:
    """Show a row and its neighbours, if rows are pictures. `own` is its place in the dataset, or its thumbnail."""
    shown, thumbnails = rows[:_MOST_PICTURES], dataset.origin.thumbnails
    if thumbnails and own is not None:
        images = inline([own if isinstance(own, bytes) else thumbnails[own], *(thumbnails[at] for at in shown)])
    elif side := dataset.image_side:
        images = row_pictures(np.vstack([values, dataset.take(shown)]), side)
    else:
        return
    captions = list(map(dataset.target.caption, shown, dataset.origin.row_numbers[shown]))
    with st.container(horizontal=True):
        for image, caption in zip(images, ["this row", *captions], strict=True):
            st.image(image, literal(caption), width=96, alt=f"Picture of {caption}")


def of_values(
    lab: Lab,
    experiment: Experiment,
    k: int,
    values: Floats,
    found: Neighbours | None = None,
    own: int | bytes | None = None,
) -> None:
    """Explain the prediction for one row of feature values. `found` is its neighbours, if they are known."""
    dataset, result = experiment.dataset, explain(experiment, k, values, found)
    st.header(literal(lab.task.answer_sentence(dataset, result, own if isinstance(own, int) else None)), anchor=False)
    with st.container():
        for tie in result.ties:
            st.info(literal(tie))
        pictures(dataset, values, result.rows, own)

    left, right = st.columns(2, gap="medium")
    with left:
        chart(*lab.task.answer_figure(dataset, result))
    with right:
        if result.feature_shares.any():
            features = [feature.name for feature in dataset.features]
            chart(
                largest_bars(features, result.feature_shares, "Where the neighbours differ from this row", 8), "shares"
            )
        else:
            st.caption("The neighbours are identical to this row, so no feature adds any distance.")
    st.caption("The most similar training rows, numbered as in the file.")
    ballot = experiment.task.ballot
    in_test_file = result.rows >= len(dataset.origin.table)  # Predict trains on those rows too
    for some, alt in ((~in_test_file, "The neighbours"), (in_test_file, "The neighbours from the test file")):
        if some.any():
            show_rows(dataset, result.rows[some], alt, {"distance": result.distances[some], ballot: result.votes[some]})
