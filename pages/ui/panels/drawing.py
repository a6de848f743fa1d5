"""Draw your own data: each click adds a point of the chosen class."""

import numpy as np
import streamlit as st

from knn_core.tables.synthetic import points_csv
from pages.ui.browser.chart import chart
from pages.ui.figures.base import Figure
from pages.ui.figures.regions import class_dots, plane_layout
from pages.ui.source import DRAWING_BOX, DRAWING_FILE, Point
from pages.ui.widgets import download

_CLASSES = ("A", "B", "C", "D")
_MOST_POINTS = 2000


def controls() -> None:
    points = tuple(_points())
    st.segmented_control(
        "Class to draw",
        _CLASSES,
        default="A",
        required=True,
        key="pen",
        label_visibility="collapsed",
        persist_state="session",
    )
    st.button("Undo", icon=":material/undo:", disabled=not points, on_click=_undo)
    download("CSV", lambda: points_csv(points), DRAWING_FILE)


def _undo() -> None:
    del _points()[-1:]


def add(x: float, y: float) -> None:
    if len(_points()) < _MOST_POINTS:
        _points().append((round(x, 4), round(y, 4), st.session_state.get("pen", _CLASSES[0])))


def canvas(height: str) -> None:
    """What there is to see until the points are enough to learn from."""
    points = _points()
    names = tuple(sorted({name for _, _, name in points}))
    spots, labels = (
        np.array([point[:2] for point in points]).reshape(-1, 2),
        np.array([names.index(p[2]) for p in points]),
    )
    spec = plane_layout(DRAWING_BOX, ("x", "y"), zoom=True)
    for side in ("xaxis", "yaxis"):
        spec[side]["showgrid"] = True
    traces = class_dots(spots, labels, names or ("",), 11, named=bool(names))
    chart(Figure(traces, spec, f"A canvas with {len(points)} points."), "regions", height, add)


def _points() -> list[Point]:
    points: list[Point] = st.session_state.setdefault("drawn", [])
    return points
