"""Regions, accuracy against K and the confusion table, all at once."""

import streamlit as st

from knn_core import KNNLabError
from pages.ui.browser.chart import chart
from pages.ui.choices import DRAWING
from pages.ui.figures.scores import confusion_figure
from pages.ui.navigation import current_lab
from pages.ui.panels import curves, drawing, live, notices, picture

SIDE_HEIGHT = "clamp(220px, 50vh - 96px, 520px)"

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

headline = st.container(horizontal=True, key="headline", gap="medium", vertical_alignment="bottom")
left, right = st.columns([3, 2], gap="medium")
with left:
    if scores:
        scene = picture.draw(lab, headline)
    else:
        headline.metric("Test accuracy", "–", width="content")
        headline.metric("Majority-class baseline", "–", width="content")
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
            chart(curves.against_k(lab, lab.k), "accuracy", SIDE_HEIGHT, curves.pick_k)
        live.draw(scene)
    else:
        st.info(problem)
