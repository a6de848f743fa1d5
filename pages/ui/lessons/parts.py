"""What the lessons share."""

from collections.abc import Callable, Hashable, Sequence
from typing import TypeVar

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from pages.ui import state
from pages.ui.browser.chart import chart
from pages.ui.figures.base import Figure
from pages.ui.navigation import current_lab
from pages.ui.server.jobs import Request

Value = TypeVar("Value")

Tap = Callable[[float, float], None]


def computed(function: Callable[..., Value], *arguments: Hashable) -> Value:
    """Lessons hold nobody's data, so a whole class shares each result."""
    request = Request(
        function.__name__, (function.__name__, *arguments), "Working it out", lambda _: function(*arguments)
    )
    return current_lab().waiter.result(request)


def bar() -> DeltaGenerator:
    return st.container(horizontal=True, vertical_alignment="center", gap="medium")


def new_sample() -> int:
    """The seed, which a button moves on."""
    seed = state.current().learning.sample
    st.button("New sample", icon=":material/shuffle:", on_click=lambda: state.change(sample=(seed + 1) % 1000))
    return seed


def query_point(default: tuple[float, float]) -> tuple[tuple[float, float], Tap]:
    """The chosen point, and a tap handler that moves it."""
    return state.current().learning.query or default, lambda x, y: state.change(query=(round(x, 3), round(y, 3)))


def side_by_side(figures: Sequence[Figure], on_tap: Sequence[Tap | None] = (), room_below: int = 0) -> None:
    wide = "min(100vw - 2rem, max((100vw - 360px) / 3, 330px)) + 50px" if len(figures) > 2 else "110vw"
    lesson = state.current().learning
    for place, (column, figure) in enumerate(zip(st.columns(len(figures)), figures, strict=True)):
        with column:
            chart(
                figure,
                f"{lesson.lesson}-{len(figures)}-{place}" + f"-frames-{lesson.sample}" * bool(figure.frames),
                f"max(300px, min(100vh - {345 + room_below}px, {wide}))",
                on_tap[place] if on_tap else None,
                frame=lesson.frame,
                on_frame=lambda number: state.change(frame=min(max(number, 0), len(figures[0].frames) - 1)),
            )
