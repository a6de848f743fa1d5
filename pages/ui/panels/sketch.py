"""Draw a sign, and see which rows of a table of pixels it is like."""

import re

import streamlit as st

from knn_core.tables.ink import Handwriting, drawn
from pages.ui import controls, state
from pages.ui.browser.pad import pad
from pages.ui.lab import Lab
from pages.ui.panels import explanation

_MOST_LETTERS = 6000


def draw(lab: Lab) -> None:
    sketch = lab.state.table.sketch or ""
    left, right = st.columns([1, 3], gap="medium")
    with left:
        pad(sketch, _add)
        controls.button("Clear", "clear-sketch", lambda: state.change(sketch=None))
    with right:
        if not any(strokes := _strokes(sketch)):
            st.info("Draw in the square, with a mouse or a finger.")
            return
        experiment = lab.predictor.experiment
        values = Handwriting(experiment.dataset).row_of(drawn(strokes))[None]
        explanation.of_values(lab, experiment, experiment.settings.k, values)


def _add(stroke: str) -> None:
    state.change(sketch=f"{state.current().table.sketch or ''}{stroke}"[:_MOST_LETTERS])


def _strokes(sketch: str) -> list[list[tuple[int, int]]]:
    """Read the points of each stroke from an SVG path such as M10,20L11,25M40,40L41,41."""
    return [[(int(x), int(y)) for x, y in re.findall(r"(\d\d?),(\d\d?)", part)] for part in sketch.split("M")]
