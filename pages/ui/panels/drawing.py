"""Draw your own data: each click adds a point of the chosen class."""

import numpy as np

from knn_core.tables.synthetic import points_csv
from pages.ui import controls, state
from pages.ui.browser import board
from pages.ui.browser.board import Headline
from pages.ui.browser.chart import Chart, Tap
from pages.ui.choices import Point, State
from pages.ui.figures.base import PENS, Figure
from pages.ui.figures.regions import class_dots, mark_mistakes, plane_layout
from pages.ui.link import MOST_POINTS
from pages.ui.source import DRAWING_BOX, DRAWING_FILE

_MOST_CLEARED = 10

_NO_SCORES = (Headline("Test accuracy", "–"), Headline("Majority-class baseline", "–"))


def tools() -> None:
    """Draw the pens and the buttons.

    Undo and Clear are never disabled, because the server may not yet have heard of the first point.
    """
    points = state.current().drawing
    controls.buttons("pen")
    controls.button("Undo", "undo", lambda: state.update(_undone))
    controls.button("Clear", "clear", lambda: state.update(_cleared))
    controls.download("CSV", lambda: points_csv(points), DRAWING_FILE)


def chart(figure: Figure, height: str) -> Chart:
    def zoom_to(box: list[float] | None) -> None:
        state.change(zoom=tuple(box) if box else None)

    return Chart(figure, "drawing", height, _add, state.current().table.zoom, zoom_to)


def _cleared(now: State) -> State:
    return now.put(drawing=(), cleared=(*now.cleared, now.drawing)[-_MOST_CLEARED:]) if now.drawing else now


def _undone(now: State) -> State:
    if now.drawing or not now.cleared:
        return now.put(drawing=now.drawing[:-1])
    return now.put(drawing=now.cleared[-1], cleared=now.cleared[:-1])


def _add(tap: Tap) -> None:
    now = state.current()
    point = Point(round(tap.x, 4), round(tap.y, 4), tap.pen if tap.pen in PENS else now.display.pen)
    state.change(drawing=(*now.drawing, point)[:MOST_POINTS])


def canvas(points: tuple[Point, ...], height: str, problem: str) -> None:
    """Draw the bare points, while they are too few to learn from."""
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
    frame = board.Frame(_NO_SCORES, [problem], figures={"regions": figure})
    board.draw({"regions": chart(figure, height)}, state.current().controls.k, {state.short_hash(points): frame.json()})
