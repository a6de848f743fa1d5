"""Labels for new rows, typed or from a file."""

import streamlit as st

from pages.ui import controls
from pages.ui.navigation import current_lab
from pages.ui.panels import new_rows, notices, typed

lab = current_lab()
notices.draw(lab, split_too=False)
rows = len(lab.dataset)
st.caption(
    f"This model is trained on all {rows:,} labelled rows, test rows included, with K = {min(lab.wanted.k, rows)}."
)

tab, container = controls.tabs("predict")
with container:
    if tab == "file":
        new_rows.draw(lab)
    else:
        typed.draw(lab)
