"""How the table was read, what is in it, and the means to overrule any guess."""

import numpy as np
import streamlit as st

from knn_core import KNNLabError
from knn_core.analysis.overview import dominance_note, duplicates_note
from knn_core.analysis.projections import ranked_features
from knn_core.splits import thinned
from pages.ui import text
from pages.ui.browser.chart import chart
from pages.ui.figures.rows import scatter_matrix
from pages.ui.figures.scores import class_bars
from pages.ui.navigation import current_lab
from pages.ui.panels import reading
from pages.ui.panels.tables import show_rows

PREVIEW_ROWS, MATRIX_ROWS, MATRIX_FEATURES = 200, 500, 4

lab = current_lab()
try:
    dataset = lab.dataset
except KNNLabError as error:
    st.error(text.literal(str(error)))
    if lab.source.file:
        reading.file_controls(lab)
    with st.container(horizontal=True):
        reading.back_button()
        reading.reset_button()
    st.stop()

origin, numeric = dataset.origin, len(dataset.numeric)
st.header(text.literal(lab.source.title), anchor=False)
for warning in origin.warnings:
    st.warning(text.literal(warning))
duplicates = lab.get(("duplicates",), "Looking for duplicates", lambda _: [duplicates_note(dataset)])
form = [f"Read as {origin.form}."] if lab.source.file else []
text.bullets([dataset.summary, *form, *origin.left_out, *origin.notes, *filter(None, duplicates)])
hint = st.container()

with st.expander("Change how it is read"):
    if lab.source.file:
        reading.file_controls(lab)
    reading.label_picker(lab, "page")
    reading.column_editor(lab, dataset)
    reading.reset_button()

left, right = st.columns([2, 1], gap="medium")
with left:
    show_rows(dataset, np.arange(min(len(origin.table), PREVIEW_ROWS)), "The first rows of the table", height=280)
    if len(origin.table) > PREVIEW_ROWS:
        st.caption(f"The first {PREVIEW_ROWS} rows, numbered as in the file.")
with right:
    chart(class_bars(dataset.classes, np.bincount(dataset.labels), "Rows in each class", ","), "balance")

experiment = lab.experiment
if note := dominance_note(experiment):
    hint.warning(text.literal(note))
if numeric < 2:
    st.caption("A scatter matrix needs at least two numeric features.")
else:
    shown = sorted(ranked_features(experiment)[:MATRIX_FEATURES])
    rows = thinned(np.arange(len(dataset)), MATRIX_ROWS)
    chart(scatter_matrix(dataset, rows, shown), "matrix", "min(560px, 110vw)")
    parts = [f"the {len(shown)} features that best separate the classes"] * (numeric > len(shown))
    parts += [f"{len(rows)} of {len(dataset):,} rows"] * (len(rows) < len(dataset))
    if parts:
        st.caption(f"Showing {' and '.join(parts)}.")
