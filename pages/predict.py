"""Labels for new rows, typed, drawn or from a file."""

import streamlit as st

from pages.ui import controls
from pages.ui.choices import DECLARATIONS
from pages.ui.navigation import current_lab
from pages.ui.panels import new_rows, notices, sketch, typed

lab = current_lab()
lab.table.require_target()
notices.draw(lab, split_too=False)
rows = len(lab.dataset)
st.caption(
    f"This model is trained on all {rows:,} labelled rows, test rows included, with K = {min(lab.wanted.k, rows)}."
)

titles, dataset = DECLARATIONS["predict"].choices or {}, lab.dataset
offered = ["file"] if dataset.origin.thumbnails else list(titles) if dataset.image_side else ["row", "file"]
tab, container = controls.tabs("predict", {name: titles[name] for name in offered})
with container:
    if tab == "file":
        new_rows.draw(lab)
    elif tab == "sketch":
        sketch.draw(lab)
    else:
        typed.draw(lab)
