"""What is in a table: a summary, its first rows, its classes, and its features against each other."""

import numpy as np
import streamlit as st

from knn_core.analysis.overview import dominance_note, duplicates_note
from knn_core.analysis.projections import ranked_features
from knn_core.dataset import Dataset
from knn_core.errors import counted
from knn_core.splits.plan import random_sample
from pages.ui import text
from pages.ui.browser.chart import chart
from pages.ui.figures.rows import scatter_matrix
from pages.ui.lab import THE_PLAN, Lab
from pages.ui.panels import notices
from pages.ui.panels.tables import show_rows

_PREVIEW_ROWS, _MATRIX_ROWS, _MATRIX_FEATURES = 200, 500, 4


def summary(lab: Lab, dataset: Dataset) -> None:
    origin = dataset.origin
    with st.container(key="notices"):
        notices.warnings(dataset)
    duplicates = lab.get(("duplicates",), "Looking for duplicates", lambda _: duplicates_note(lab.dataset), THE_PLAN)
    form = [f"Read as {origin.form}."] if lab.source.files else []
    text.bullets([dataset.summary, *form, *origin.left_out, *origin.notes, *filter(None, [duplicates])])
    if note := dominance_note(lab.experiment):
        st.warning(text.literal(note))


def rows(lab: Lab, dataset: Dataset) -> None:
    """Show the first rows and the distribution of the target. A separate test file's rows are shown apart."""
    files = {"table": np.arange(len(dataset))}
    if (start := dataset.test_start) is not None:
        files = {"training file": np.arange(start), "test file": np.arange(start, len(dataset))}
    for name, some in files.items():
        left, right = st.columns([2, 1], gap="medium")
        with left:
            shown = f"; the first {_PREVIEW_ROWS} are shown" if len(some) > _PREVIEW_ROWS else ""
            show_rows(dataset, some[:_PREVIEW_ROWS], f"The first rows of the {name}", height=280)
            st.caption(f"The {name} has {counted(len(some), 'row')}, numbered as in the file{shown}.")
        with right:
            key = "test-balance" if some[0] else "balance"
            if figure := lab.task.target_figure(dataset, some):
                chart(figure, key)


def matrix(lab: Lab) -> None:
    dataset, numeric = lab.dataset, len(lab.dataset.numeric)
    if numeric < 2:
        st.caption("A scatter matrix needs at least two numeric features.")
        return
    shown = sorted(
        lab.get(("ranked",), "Ranking features", lambda _: ranked_features(lab.experiment))[:_MATRIX_FEATURES]
    )
    drawn = random_sample(np.arange(len(dataset)), _MATRIX_ROWS)
    chart(scatter_matrix(dataset, drawn, shown, lab.task.scatter_looks(dataset, drawn)), "matrix", "min(560px, 110vw)")
    parts = []
    if numeric > len(shown):
        parts.append(f"{len(shown)} of {numeric:,} numeric features")
    if len(drawn) < len(dataset):
        parts.append(f"{len(drawn)} of {len(dataset):,} rows")
    if parts:
        st.caption(f"Showing {' and '.join(parts)}.")
