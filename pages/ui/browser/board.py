"""The Playground's board: one component that draws the headline, the picture, the curve and the table.

What changes with K travels in frames. The board is a stack of layers, each with one frame for each K, so that a
dropped point needs new frames only for its own thin layer.
"""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import NamedTuple

import streamlit as st

from pages.ui import state
from pages.ui.browser.assets import component
from pages.ui.browser.chart import Chart, figure_data
from pages.ui.figures.base import Figure, Spec, to_json

_HTML = """<div class="knn-board">
<div class="knn-headline"></div>
<div data-chart="regions"></div>
<p class="knn-small-print"></p>
<div class="knn-side">
<div class="knn-notes"></div><div data-chart="accuracy"></div><div data-chart="confusion"></div>
</div>
<div class="knn-status" role="status"></div>
</div>"""
_FOLLOWS_K = ("title", "images", "annotations", "shapes")  # the rest of a layout is the same at every K

Wanted = dict[str, list[int]]
"""Layer's name -> Ks."""


class Headline(NamedTuple):
    """One large number at the top of the board, with its title."""

    title: str
    value: str
    detail: str = ""
    help: str = ""


@dataclass(frozen=True)
class Frame:
    """What one layer adds to the board at one K."""

    headline: Sequence[Headline] = ()
    notes: Sequence[str] = ()
    small_print: Sequence[str] = ()
    figures: Mapping[str, Figure] = field(default_factory=dict)  # by the name of the chart

    def json(self) -> str:
        charts = {
            name: figure_data(figure.traces[figure.steady :], _layout_of_k(figure), figure.alt)
            for name, figure in self.figures.items()
        }
        headline = [line._asdict() for line in self.headline]
        return to_json({"headline": headline, "notes": self.notes, "smallPrint": self.small_print, "charts": charts})


def draw(
    charts: Mapping[str, Chart], k: int, layers: Mapping[str, str], offered: Sequence[int] = (), hint: str = ""
) -> None:
    """Draw the server's answer.

    Args:
        charts: at any K. Only the part that is the same at every K is sent.
        layers: each layer's name, and its frame for `k` as JSON.
        offered: the other Ks for which the browser may ask.
        hint: a sentence beside the headline.
    """
    data = {
        "k": k,
        "heard": state.gestures_heard(),
        "hint": hint,
        "charts": {name: replace(chart, figure=_steady_part(chart.figure)).data() for name, chart in charts.items()},
        "layers": layers,
        "offered": offered,
    }
    component("board", _HTML)(data=data, key="board")


def send_frames(answer: Callable[[Wanted, int], dict[str, dict[int, str]] | None]) -> None:
    """Answer the browser's request, if there is one. `answer` is also told how many frames the browser holds."""
    data: Spec = {}
    match (state.value_of("frames") or {}).get("wants"):
        case {"layers": dict(wanted), "held": int(held), "ticket": int(ticket)}:
            data = {"ticket": ticket, "layers": answer(wanted, held)}
    with st.container(key="hidden-frames"):
        component("frames")(data=data, key="frames", on_wants_change=lambda: None)


def _layout_of_k(figure: Figure) -> Spec:
    return {name: part for name, part in figure.layout.items() if name in _FOLLOWS_K}


def _steady_part(figure: Figure) -> Figure:
    layout = {name: part for name, part in figure.layout.items() if name not in _FOLLOWS_K}
    return Figure(figure.traces[: figure.steady], layout, alt="")
