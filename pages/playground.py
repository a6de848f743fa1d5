"""Regions, accuracy against K and the confusion table, all at once."""

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from knn_core import KNNLabError
from knn_core.dataset import NoLabelError
from pages.ui import state
from pages.ui.browser.chart import chart
from pages.ui.choices import DRAWING
from pages.ui.figures.scores import outcome_figure
from pages.ui.lab import Lab
from pages.ui.navigation import current_lab
from pages.ui.panels import curves, drawing, fit, live, notices, picture, similar

SIDE_HEIGHT = "clamp(220px, 50vh - 96px, 520px)"


def draw(lab: Lab) -> None:
    notices.draw(lab, k_too=False)
    headline, left, right = _layout()
    with left:
        scene = picture.draw(lab, headline)

    def show_row(actual: float, predicted: float) -> None:
        row = lab.experiment.test[fit.tapped(lab.sweep.errors(lab.k), actual, predicted)]
        state.change(point=tuple(scene.view.spots[row].tolist()))

    with right:
        with st.container(key="notices-k"):  # here, so that a canvas does not move while it is drawn on
            notices.lowered_k(lab)
        curve = st.container()
        chart(outcome_figure(lab.scores), "confusion", SIDE_HEIGHT, None if lab.dataset.has_classes else show_row)
        with curve:  # drawn last: on a large table it takes the longest
            chart(curves.against_k(lab, lab.k), "accuracy", SIDE_HEIGHT, curves.pick_k)
        live.draw(scene)


def draw_canvas(lab: Lab, problem: str) -> None:
    """In the same places, so that nothing moves once there are enough points."""
    st.container(key="notices")
    headline, left, right = _layout()
    for title in ("Test accuracy", "Majority-class baseline"):
        headline.metric(title, "–", width="content")
    with left:
        with st.container(horizontal=True, vertical_alignment="center", key="tools"):
            drawing.tools(lab.state.drawing)
        drawing.canvas(lab.state.drawing, picture.HEIGHT)
    right.info(problem)


def _layout() -> list[DeltaGenerator]:
    headline = st.container(horizontal=True, key="headline", gap="medium", vertical_alignment="bottom")
    return [headline, *st.columns([3, 2], gap="medium")]


lab = current_lab()
try:
    lab.scores  # noqa: B018
except NoLabelError:
    notices.draw(lab)
    similar.draw_map(lab)
except KNNLabError as error:
    if lab.state.data != DRAWING:  # a drawing has to start from too few points
        raise
    draw_canvas(lab, str(error))
else:
    draw(lab)
