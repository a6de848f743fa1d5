"""What the Playground's board shows at any K: for the slider's K at once, and for others when the browser asks."""

from collections.abc import Hashable
from contextlib import nullcontext

import streamlit as st

from knn_core.errors import KNNLabError
from knn_core.tables.samples import ABOUT
from pages.ui import state
from pages.ui.browser import board
from pages.ui.browser.board import Frame, Wanted
from pages.ui.browser.chart import Chart
from pages.ui.choices import DRAWING, K_STOPS, State
from pages.ui.figures.base import Figure
from pages.ui.figures.regions import query_dot
from pages.ui.lab import ALL_BUT_K
from pages.ui.panels import curves, notices, picture
from pages.ui.panels.scene import Scene
from pages.ui.server import frames
from pages.ui.server.jobs import SMALL, STORE

SIDE_HEIGHT = "clamp(220px, 50vh - 96px - var(--knn-above, 0px) / 2, 520px)"

_MOST_ROWS, _MOST_CELLS, _MOST_CLASSES = 3000, 30_000, 12  # beyond these, K moves when the slider is let go
_MOST_SHADED = 20  # shading a larger K takes a search for nearly every pixel

Layer = tuple[Hashable, ...]
"""The name of a kind of frame, and then whatever it depends on besides the data and the settings."""


def draw(scene: Scene) -> None:
    lab, k = scene.lab, scene.lab.wanted.k
    figures = _figures(scene, lab.k)

    name = state.short_hash(lab.key((), ALL_BUT_K))
    charts = {
        "regions": picture.chart(scene, figures["regions"]),
        "accuracy": Chart(figures["accuracy"], "accuracy", SIDE_HEIGHT, curves.pick_k),
        "confusion": Chart(figures["confusion"], name, SIDE_HEIGHT, lab.task.on_outcome_tap(lab)),
    }
    layers = {name: _frame(scene, layer, k) for name, layer in _layers(scene).items()}
    board.draw(charts, k, layers, _offered(scene), _hint(scene))
    _send_ahead(scene, state.current(), state.gestures_heard())


@st.fragment
def _send_ahead(scene: Scene, drawn_for: State, heard: int) -> None:
    """Send the frames for other Ks. Only this function reruns when the browser asks for frames."""
    is_asked = scene.lab.waiter.is_finished
    if is_asked:
        state.session().has_scripts = True
        state.hear()  # Streamlit may have merged a change by the visitor with the request
        if state.current() is not drawn_for or state.gestures_heard() != heard:
            st.rerun()
    board.send_frames(lambda wanted, held: _batch(scene, wanted, held) if is_asked else None)


def _batch(scene: Scene, wanted: Wanted, frames_held: int) -> dict[str, dict[int, str]] | None:
    layers, offered = _layers(scene), _offered(scene)
    asked = {name: [k for k in offered if k in wanted.get(name, ())] for name in layers}
    keys = [scene.lab.key((*layers[name], k), ALL_BUT_K) for name, ks in asked.items() for k in ks]
    if not keys:
        return None
    # Reading the session lets Streamlit end this rerun if the visitor has moved on.
    with nullcontext() if all(key in STORE for key in keys) else frames.turn(frames_held, check=state.session):
        try:
            return {name: {k: _frame(scene, layers[name], k) for k in ks} for name, ks in asked.items()}
        except KNNLabError:  # the file has just been removed
            return None


def _layers(scene: Scene) -> dict[str, Layer]:
    """Return the board's layers, each under a name that changes whenever its frames would."""
    layers: list[Layer] = [("scores", scene.kind, scene.axes, scene.shade, scene.is_hidden)]
    if scene.has_query:
        layers.append(("query", scene.kind, scene.axes, scene.point, scene.picked, scene.is_hidden))
    return {state.short_hash(scene.lab.key(layer, ALL_BUT_K)): layer for layer in layers}


def _frame(scene: Scene, layer: Layer, k: int) -> str:
    make = _scores_frame if layer[0] == "scores" else _query_frame
    return scene.lab.get((*layer, k), "Drawing", lambda _: make(scene, k).json(), size=lambda: SMALL)


def _scores_frame(scene: Scene, wanted_k: int) -> Frame:
    lab = scene.lab
    k = min(wanted_k, lab.experiment.settings.k)
    lines = lab.task.headline(lab.sweep.result(k))
    return Frame(lines, notices.about_k(lab, wanted_k), scene.small_print(), _figures(scene, k))


def _query_frame(scene: Scene, wanted_k: int) -> Frame:
    lab, k = scene.lab, min(wanted_k, scene.lab.experiment.settings.k)
    if scene.is_hidden:
        return Frame(figures={"regions": Figure([query_dot(scene.query(k).spot)], {}, "")})
    query, title, small_print = scene.query(k), "Your point", []
    if scene.picked is not None:
        title = f"Row {lab.dataset.origin.row_numbers[scene.picked]}"
        small_print.append("This row’s neighbours were found with all the features, so others may look nearer here.")
    line = lab.task.answer_headline(title, query.explanation, lab.sweep.result(k))
    marks = Figure(lab.task.probe_traces(query, scene.view, scene.marks.size), {}, "")
    return Frame([line], small_print=[*query.explanation.ties, *small_print], figures={"regions": marks})


def _figures(scene: Scene, k: int) -> dict[str, Figure]:
    return {
        "regions": scene.picture(k),
        "accuracy": curves.against_k(scene.lab, k),
        "confusion": scene.lab.task.outcome_figure(scene.lab.sweep.result(k)),
    }


def _offered(scene: Scene) -> list[int]:
    """Return the Ks that are cheap enough to draw before they are chosen."""
    pictured = scene.view.experiment
    rows = len(pictured.train)
    is_small = rows <= _MOST_ROWS and rows * pictured.encoder.width <= _MOST_CELLS
    if not is_small or scene.lab.dataset.strata.max() >= _MOST_CLASSES:
        return []
    return [k for k in K_STOPS if k <= _MOST_SHADED or not scene.shade]


def _hint(scene: Scene) -> str:
    data = scene.lab.state.data
    if data == DRAWING or (scene.has_query and not scene.is_hidden):
        return ""
    return f"{ABOUT.get(data, '')} Drag K, or click the picture to try a point.".strip()
