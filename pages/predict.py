"""Labels for new rows, typed, drawn or from a file."""

import streamlit as st

from pages.ui import controls
from pages.ui.navigation import current_lab
from pages.ui.panels import new_rows, notices, sketch, typed

lab = current_lab()
lab.table.target.required()
notices.draw(lab, split_too=False)
rows = len(lab.dataset)
st.caption(
    f"This model is trained on all {rows:,} labelled rows, test rows included, with K = {min(lab.wanted.k, rows)}."
)

offered = ["row", "file"]
if lab.dataset.origin.thumbnails:
    offered = ["file"]
elif lab.dataset.image_side:
    offered = ["sketch", "row", "file"]
tab, container = controls.tabs("predict", controls.titles_of("predict", offered))
with container:
    if tab == "file":
        new_rows.draw(lab)
    elif tab == "sketch":
        sketch.draw(lab)
    else:
        typed.draw(lab)
