"""The confusion table with the scores of each class, and the rows behind any cell."""

from typing import Any

import numpy as np
import streamlit as st

from knn_core.errors import counted, quoted
from knn_core.tasks.class_results import Scores
from pages.ui import controls, state
from pages.ui.browser.chart import Tap, chart
from pages.ui.figures.scores import confusion_figure
from pages.ui.lab import Lab
from pages.ui.panels.tables import show_rows

_MOST_ROWS = 500


def draw(lab: Lab) -> None:
    scores = lab.sweep.scores(lab.k)
    cells, names = scores.filled_cells(), scores.classes
    chosen = lab.state.table.cell
    if chosen is None or not all(0 <= number < len(names) for number in chosen):
        chosen = cells[0]

    def choose_cell(tap: Tap) -> None:
        state.change(cell=tuple(min(max(round(along), 0), len(names) - 1) for along in (tap.y, tap.x)))

    if len(names) <= 5:
        height = 300
    elif len(names) <= 10:
        height = 450
    else:
        height = 520
    left, right = st.columns(2, gap="medium")
    with left:
        chart(confusion_figure(scores, chosen), "cells", height, choose_cell)
    with right:
        _class_scores(scores, height - 90)

    titles = {cell: f"{quoted(names[cell[0]])} predicted as {quoted(names[cell[1]])}" for cell in (*cells, chosen)}
    title, key = "Click a cell, or choose one here, to see its rows", f"cell {hash(names)}"
    controls.select(title, titles, chosen, key, lambda cell: state.change(cell=cell))
    rows = lab.experiment.test[lab.sweep.in_cell(lab.k, *chosen)]
    shown = f", the first {_MOST_ROWS} shown" if len(rows) > _MOST_ROWS else ""
    st.caption(
        f"{counted(len(rows), 'row')}{shown}." + (" Tick one to see why it got that class." if len(rows) else "")
    )
    if len(rows):
        numbers = lab.dataset.origin.row_numbers[rows]

        def explain(ticked: Any) -> None:
            for place in ticked["selection"]["rows"]:
                state.renew("ticks")
                state.change(explain="why", row=int(numbers[place]))
                state.session().next_page = "explain"

        key = state.report(f"{state.renewed_key('ticks')} {hash(rows.tobytes())}", state.on_this_table(explain))
        alt = "The test rows in the chosen cell"
        show_rows(lab.dataset, rows[:_MOST_ROWS], alt, on_select="rerun", selection_mode="single-row", key=key)


def _class_scores(scores: Scores, height: int) -> None:
    with st.container(horizontal=True, wrap=False):
        st.metric(
            "Balanced accuracy", f"{scores.balanced_accuracy:.1%}", help="The mean recall: every class counts the same."
        )
        st.metric("MCC", f"{scores.mcc:.3f}", help="Matthews correlation: 1 is perfect, 0 is guessing.")
    ratios = {"Precision": scores.precision, "Recall": scores.recall, "F1": scores.f1}
    meanings = (
        "Of the rows given this class, the share that have it.",
        "Of the rows with this class, the share found.",
        "Precision and recall in one number.",
    )
    st.dataframe(
        {
            "Class": scores.classes,
            "Rows": scores.support,
            **{name: np.round(100 * ratio, 1) for name, ratio in ratios.items()},
        },
        column_config={
            name: st.column_config.NumberColumn(format="%.1f%%", help=why)
            for name, why in zip(ratios, meanings, strict=True)
        },
        hide_index=True,
        height="content" if len(scores.classes) <= 10 else height,
        placeholder="–",
        alt="Precision, recall and F1 for each class",
    )
