"""How the table was read, what is in it, and the means to overrule any guess."""

import streamlit as st

from knn_core import KNNLabError
from pages.ui import state, text
from pages.ui.choices import DRAWING
from pages.ui.navigation import current_lab
from pages.ui.panels import notices, overview, reading

lab = current_lab()
lab.source.check()
st.header(text.literal(lab.source.title), anchor=False)
dataset = None
with st.container():  # one place for the summary or the error, so that the editor below stays as it is
    try:
        dataset = lab.dataset
        overview.summary(lab, dataset)
    except KNNLabError as error:
        notices.problem(lab, error)

if lab.state.data != DRAWING:
    is_open = lab.state.display.editing or dataset is None
    key = state.control("editing", is_open, lambda new: state.change(editing=new))
    with st.expander("Change how it is read", state.first_value(key), key=key, on_change="rerun"):
        if lab.source.files:
            reading.file_controls(lab)
        with st.container():
            reading.column_editor(lab)
        if lab.state.table.test_file:
            st.markdown("**The test file**")
            reading.file_controls(lab, "test_file")
        reading.reset_button(lab)

if dataset:
    overview.rows(lab, dataset)
    if not dataset.origin.thumbnails:
        overview.matrix(lab)
