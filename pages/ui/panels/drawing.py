"""Draw your own data: each click adds a point of the chosen class."""

import numpy as np
import streamlit as st

from knn_core.tables.synthetic import points_csv
from pages.ui import controls, state
from pages.ui.browser.chart import chart
from pages.ui.choices import Point, State
from pages.ui.figures.base import Figure
from pages.ui.figures.regions import class_dots, mark_mistakes, plane_layout
from pages.ui.link import MOST_POINTS
from pages.ui.source import DRAWING_BOX, DRAWING_FILE

_MOST_CLEARED = 10


def tools(points: tuple[Point, ...]) -> None:
    controls.buttons("pen")
    st.button("Undo", disabled=not (points or state.current().cleared), on_click=lambda: state.update(_undone))
    st.button("Clear", disabled=not points, on_click=lambda: state.update(_cleared))
    controls.download("CSV", lambda: points_csv(points), DRAWING_FILE)


def _cleared(now: State) -> State:
    return now.put(drawing=(), cleared=(*now.cleared, now.drawing)[-_MOST_CLEARED:]) if now.drawing else now


def _undone(now: State) -> State:
    if now.drawing or not now.cleared:
        return now.put(drawing=now.drawing[:-1])
    return now.put(drawing=now.cleared[-1], cleared=now.cleared[:-1])


def add(x: float, y: float) -> None:
    now = state.current()
    state.change(drawing=(*now.drawing, Point(round(x, 4), round(y, 4), now.display.pen))[:MOST_POINTS])


def canvas(points: tuple[Point, ...], height: str) -> None:
    """What there is to see until the points are enough to learn from."""
    names = tuple(sorted({name for _, _, name in points}))
    spots, labels = (
        np.array([point[:2] for point in points]).reshape(-1, 2),
        np.array([names.index(p[2]) for p in points]),
    )
    spec = plane_layout(DRAWING_BOX, ("x", "y"), "Click to add a point", zoom=True)
    for side in ("xaxis", "yaxis"):
        spec[side]["showgrid"] = True
    traces = class_dots(spots, labels, names or (state.current().display.pen,), 11)
    figure = Figure(traces, spec, f"A canvas with {len(points)} points.")
    mark_mistakes(figure, np.empty((0, 2)), 0)  # Plotly would leave the last picture's halos behind
    chart(figure, "regions", height, add)
