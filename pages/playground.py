"""Regions, accuracy against K and the confusion table, all at once."""

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from knn_core import KNNLabError
from knn_core.tasks.targets import NoLabelError
from pages.ui.choices import DRAWING
from pages.ui.lab import Lab
from pages.ui.navigation import current_lab
from pages.ui.panels import board, drawing, notices, picture, similar


def draw(lab: Lab) -> None:
    notices.draw(lab, k_too=False)
    with st.container(key="stage"):
        scene = picture.chosen_scene(lab)
        with row_of_tools():
            picture.tools(scene)
        board.draw(scene)


def draw_canvas(lab: Lab, problem: str) -> None:
    """In the same places, so that nothing moves once there are enough points."""
    st.container(key="notices")
    with st.container(key="stage"):
        with row_of_tools():
            drawing.tools()
        drawing.canvas(lab.state.drawing, picture.HEIGHT, problem)


def row_of_tools() -> DeltaGenerator:
    return st.container(horizontal=True, vertical_alignment="center", key="tools")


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
