"""Send the Playground at every K ahead of time, so that the browser can follow the slider by itself.

The browser asks for one batch of Ks after another, once the page is drawn. Only this fragment reruns for them.
"""

import hashlib
import threading

import streamlit as st

from knn_core.errors import KNNLabError
from pages.ui import state
from pages.ui.browser import live
from pages.ui.browser.chart import changing_part
from pages.ui.choices import State
from pages.ui.figures.base import to_json
from pages.ui.figures.scores import outcome_figure
from pages.ui.lab import ALL_BUT_K
from pages.ui.panels import curves
from pages.ui.panels.scene import Scene
from pages.ui.server.jobs import SMALL, STORE

BATCH = 10

_MOST_ROWS, _MOST_CELLS, _MOST_CLASSES = 3000, 30_000, 12  # beyond these, K moves when the slider is let go
_MOST_SHADED = 20  # shading a larger K takes a search for nearly every pixel
_one_at_a_time = threading.Lock()  # so that a class's batches never keep a page from being drawn


def draw(scene: Scene) -> None:
    _send(scene, state.current())


@st.fragment
def _send(scene: Scene, drawn_for: State) -> None:
    if state.current() is not drawn_for:  # Streamlit has merged the visitor's change with a request for a batch
        st.rerun()
    lab, pictured = scene.lab, scene.view.experiment
    what = ("live", scene.kind, scene.axes, scene.shade, scene.point, scene.is_hidden)
    name = hashlib.sha256(repr(lab.key(what, ALL_BUT_K)).encode()).hexdigest()[:16]
    rows, most_k = len(pictured.train), lab.experiment.settings.k
    is_small = rows <= _MOST_ROWS and rows * pictured.encoder.width <= _MOST_CELLS
    is_live = is_small and lab.dataset.strata.max() < _MOST_CLASSES
    last_sent = min(most_k, _MOST_SHADED if scene.shade else most_k) if is_live else 0

    def answer(number: int) -> str | None:
        """Nothing if the server is busy with another batch; the browser asks again."""
        ks = range(number * BATCH + 1, min((number + 1) * BATCH, last_sent) + 1)
        is_new = lab.key((*what, number), ALL_BUT_K) not in STORE
        if not ks or number < 0 or (is_new and not _one_at_a_time.acquire(blocking=False)):
            return None
        try:
            return lab.get((*what, number), "Drawing every K", lambda _: frames(scene, ks), size=lambda: SMALL)
        except KNNLabError:  # the file has just been removed
            return None
        finally:
            if is_new:
                _one_at_a_time.release()

    live.follow_slider(name, lab.k, most_k, last_sent, BATCH, answer)


def frames(scene: Scene, ks: range) -> str:
    """From the same functions as the page itself."""
    lab, found = scene.lab, {}
    for k in ks:
        query = scene.query(k)
        charts = {
            "regions": scene.picture(k, query),
            "accuracy": curves.against_k(lab, k),
            "confusion": outcome_figure(lab.sweep.result(k)),
        }
        found[k] = {
            "charts": {key: changing_part(figure) for key, figure in charts.items()},
            "headline": [(line.value, line.detail) for line in scene.headline(k, query)],
        }
    return to_json(found)
