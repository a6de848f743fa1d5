"""What the lessons share."""

from collections.abc import Callable, Hashable, Sequence
from typing import TypeVar

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from pages.ui import controls, state
from pages.ui.browser.chart import Tap, chart, player
from pages.ui.figures.base import Figure
from pages.ui.navigation import current_lab
from pages.ui.server.jobs import Request

Value = TypeVar("Value")

OnTap = Callable[[Tap], None]


def computed(function: Callable[..., Value], *arguments: Hashable) -> Value:
    """Return the function's result through the cache. Lessons hold nobody's data, so all visitors share each result."""
    request = Request(
        function.__name__, (function.__name__, *arguments), "Working it out", lambda _: function(*arguments)
    )
    return current_lab().waiter.result(request)


def bar() -> DeltaGenerator:
    """Return a row for a lesson's controls."""
    return st.container(horizontal=True, vertical_alignment="center", gap="medium")


def new_sample() -> int:
    """Draw the button that moves to the next seed, and return the current seed."""
    controls.button("New sample", "sample", _next_sample, icon=":material/shuffle:")
    return state.current().learning.sample


def _next_sample() -> None:
    state.change(sample=(state.current().learning.sample + 1) % 1000)


def query_point(default: tuple[float, float]) -> tuple[tuple[float, float], OnTap]:
    """Return the chosen point, and a tap handler that moves it."""
    return state.current().learning.query or default, lambda tap: state.change(query=(round(tap.x, 3), round(tap.y, 3)))


def side_by_side(figures: Sequence[Figure], on_tap: Sequence[OnTap | None] = (), room_below: int = 0) -> None:
    """Draw the figures in one row. `room_below` is the pixels to leave free under them."""
    wide = "min(100vw - 2rem, max((100vw - 360px) / 3, 330px)) + 50px" if len(figures) > 2 else "110vw"
    lesson = state.current().learning
    height = f"max(300px, min(100vh - {345 + room_below}px, {wide}))"
    for place, (column, figure) in enumerate(zip(st.columns(len(figures)), figures, strict=True)):
        key = f"{lesson.lesson}-{len(figures)}-{place}"
        with column:
            if figure.frames:
                player(figure, f"{key}-{lesson.sample}", height, lesson.frame, lambda at: state.change(frame=at))
            else:
                chart(figure, key, height, on_tap[place] if on_tap else None)
