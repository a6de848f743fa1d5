"""Labels for new rows, typed or from a file."""

import streamlit as st

from pages.ui import controls
from pages.ui.navigation import current_lab
from pages.ui.panels import explanation, new_rows, notices
from pages.ui.panels.typed import typed_values

lab = current_lab()
notices.draw(lab, split_too=False)
predictor = lab.predictor
model = predictor.experiment
st.caption(
    f"This model is trained on all {len(model.train):,} labelled rows, test rows included, with K = {model.settings.k}."
)

tab, container = controls.tabs("predict")
with container:
    if tab == "file":
        new_rows.draw(lab, predictor)
    else:
        values = typed_values(lab, model)
        with st.container(key="notices-far"):
            if predictor.predict(values).far[0]:
                st.warning("This row is far from all the training data, so the prediction is little more than a guess.")
        explanation.of_values(model, model.settings.k, values)
