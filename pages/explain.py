"""One prediction taken apart: the neighbours, their votes, and what made them near."""

import numpy as np
import streamlit as st

from knn_core.analysis.explain import explain
from knn_core.errors import quoted
from pages.ui import notices
from pages.ui.chart import chart
from pages.ui.figures.rows import row_pictures
from pages.ui.figures.scores import class_bars, largest_bars
from pages.ui.navigation import current_lab
from pages.ui.tables import show_rows
from pages.ui.text import literal
from pages.ui.typed import typed_values

MOST_CHOICES, MOST_PICTURES = 2000, 15

lab = current_lab()
notices.draw(lab)
dataset, experiment, k = lab.dataset, lab.experiment, lab.k
names, row = dataset.classes, None

with st.container(horizontal=True):
    about = st.segmented_control("Explain", ["A test row", "Typed values"], default="A test row", required=True, key="about", label_visibility="collapsed", persist_state="session")
    if about == "A test row":
        order, mistakes = lab.sweep.mistakes_first(k)
        rows, numbers = experiment.test[order].tolist(), dataset.row_numbers
        row = st.session_state.row = st.session_state.get("row") if st.session_state.get("row") in rows else rows[0]
        choices = list(dict.fromkeys([*rows[:MOST_CHOICES], row]))
        wrong = set(rows[:mistakes])
        st.session_state.row_picker = row
        st.selectbox(
            "Test row, mistakes first",
            choices,
            format_func=lambda at: f"{'Mistake' if at in wrong else 'Correct'}: row {numbers[at]}, truly {quoted(names[dataset.labels[at]])}",
            key="row_picker",
            on_change=lambda: st.session_state.update(row=st.session_state.row_picker),
            label_visibility="collapsed",
        )
with st.container():
    if row is None:
        values = typed_values(lab, experiment)
    else:
        values = dataset.take(np.array([row]))
        show_rows(dataset, np.array([row]), "The row being explained")

point = experiment.encoder.transform(values)
found = lab.get(("row", point.tobytes()), "Searching", lambda _: experiment.classifier.neighbours(point))
result = explain(experiment, k, values, found)
verdict = f"Predicted {quoted(names[result.winner])} with {result.share:.0%} of the vote"
if row is not None:
    verdict += ", which is right" if dataset.labels[row] == result.winner else f"; the truth is {quoted(names[dataset.labels[row]])}"
st.subheader(literal(f"{verdict}."), anchor=False)

with st.container():
    for tie in result.ties:
        st.info(literal(tie))
    if side := dataset.image_side:
        shown = result.rows[:MOST_PICTURES]
        captions = ["this row", *(literal(f"{quoted(names[dataset.labels[at]])}, row {dataset.row_numbers[at]}") for at in shown)]
        with st.container(horizontal=True):
            for image, caption in zip(row_pictures(np.vstack([values, dataset.take(shown)]), side), captions, strict=True):
                st.image(image, caption, width=96, alt=f"Picture of {caption}")

left, right = st.columns(2, gap="medium")
with left:
    chart(class_bars(names, result.tally, "Votes", ".3~g"), "tally")
with right:
    if result.feature_shares.any():
        chart(largest_bars([f.name for f in dataset.features], result.feature_shares, "Share of the distance"), "shares")
    else:
        st.caption("The neighbours are identical to this row, so no feature adds any distance.")

st.caption("The most similar training rows, numbered as in the file.")
show_rows(dataset, result.rows, "The neighbours", {"distance": result.distances, "vote": result.votes})
