"""Why a test row, or a row of typed values, gets its class."""

import streamlit as st

from knn_core.errors import quoted
from pages.ui.navigation import current_lab
from pages.ui.panels import explanation, notices
from pages.ui.panels.typed import typed_values, warn_if_far

MOST_CHOICES = 2000
KINDS = ["A test row", "Typed values"]

lab = current_lab()
notices.draw(lab)
dataset, experiment = lab.dataset, lab.experiment

controls = st.container(horizontal=True, vertical_alignment="center")
kind = controls.segmented_control(
    "Explain",
    KINDS,
    default=KINDS[0],
    required=True,
    key="about",
    label_visibility="collapsed",
    persist_state="session",
)
if kind == KINDS[0]:
    order, mistakes = lab.sweep.mistakes_first(lab.k)
    rows, numbers = experiment.test[order].tolist(), dataset.origin.row_numbers
    wrong, names, labels = set(rows[:mistakes]), [quoted(name) for name in dataset.classes], dataset.labels
    if st.session_state.get("row") not in rows:
        st.session_state.row = rows[0]
    row = st.session_state.row_picker = st.session_state.row  # the row stays while K moves it about in the list
    controls.selectbox(
        "Test row, mistakes first",
        list(dict.fromkeys([*rows[:MOST_CHOICES], row])),
        format_func=lambda at: (
            f"{'Mistake' if at in wrong else 'Correct'}: row {numbers[at]}, truly {names[labels[at]]}"
        ),
        key="row_picker",
        on_change=lambda: st.session_state.update(row=st.session_state.row_picker),
        label_visibility="collapsed",
    )
    explanation.of_row(lab, row)
else:
    values = typed_values(lab, experiment)
    warn_if_far(lab.predictor.predict(values))
    explanation.of_values(lab, values)
