"""Regions, accuracy against K and the confusion table, all at once."""

import streamlit as st

from knn_core import KNNLabError
from knn_core.errors import quoted
from pages.ui.browser.chart import chart
from pages.ui.choices import DRAWING
from pages.ui.figures.scores import confusion_figure
from pages.ui.navigation import current_lab
from pages.ui.panels import curves, drawing, notices, picture
from pages.ui.text import literal

SIDE_HEIGHT = "clamp(220px, 50vh - 52px, 520px)"

lab = current_lab()
scores, problem = None, ""
try:
    scores = lab.scores
except KNNLabError as error:
    if lab.state.data != DRAWING:  # a drawing has to start from too few points
        raise
    problem = str(error)

if scores:
    notices.draw(lab, k_too=False)
else:
    st.container(key="notices")

left, right = st.columns([3, 2], gap="medium")
with left:
    with (headline := st.container(horizontal=True, key="headline", gap="medium", vertical_alignment="bottom")):
        if scores:
            st.metric(
                "Test accuracy",
                f"{scores.accuracy:.1%}",
                delta_description=f"{scores.correct:,} of {scores.total:,}",
                width="content",
            )
            if (rare := scores.rare_tested) is not None:
                found = f"{scores.outcomes(rare)[0]:,} of {scores.support[rare]:,}"
                st.metric(literal(f"Rare {quoted(scores.classes[rare], 14)} found"), found, width="content")
            st.metric(
                "Majority-class baseline",
                f"{scores.baseline:.1%}",
                help="The score of always guessing the commonest class.",
                width="content",
            )
        else:
            st.metric("Test accuracy", "–")
    if scores:
        picture.draw(lab, headline)
    else:
        with st.container(horizontal=True, vertical_alignment="center", key="tools"):
            drawing.tools(lab.state.drawing)
        drawing.canvas(lab.state.drawing, picture.HEIGHT)

with right:
    if scores:
        with st.container(key="notices-k"):  # here, so that a canvas does not move while it is drawn on
            notices.lowered_k(lab)
        curve = st.container()
        chart(confusion_figure(scores), "confusion", SIDE_HEIGHT)
        with curve:  # drawn last: on a large table it takes the longest
            chart(
                curves.against_k(lab),
                "accuracy",
                SIDE_HEIGHT,
            )
    else:
        st.info(problem)
