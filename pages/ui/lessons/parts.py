"""What the lessons share."""

from collections.abc import Callable, Hashable, Sequence
from typing import TypeVar

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from pages.ui.browser.chart import chart
from pages.ui.figures.base import Figure
from pages.ui.link import read_point
from pages.ui.server.cached import remember

Value = TypeVar("Value")

_SAMPLES = 1000


def computed(function: Callable[..., Value], *arguments: Hashable) -> Value:
    """Lessons hold nobody's data, so a whole class shares each result."""
    return remember((None, function.__name__, *arguments), "Working it out", lambda _: function(*arguments))


def controls() -> DeltaGenerator:
    return st.container(horizontal=True, vertical_alignment="center", gap="medium")


def new_sample() -> int:
    """The seed, which a button moves on."""
    text = st.query_params.get("sample", "0")
    seed = int(text) if text.isdecimal() and len(text) < 4 else 0
    st.button(
        "New sample",
        icon=":material/shuffle:",
        on_click=lambda: st.query_params.update(sample=str((seed + 1) % _SAMPLES)),
    )
    return seed


def query_point(name: str, default: tuple[float, float]) -> tuple[tuple[float, float], Callable[[float, float], None]]:
    """The point in the link, and a tap handler that moves it."""
    return read_point(name) or default, lambda x, y: st.query_params.update({name: f"{x:.3f},{y:.3f}"})


def side_by_side(figures: Sequence[Figure], on_tap: Sequence[Callable[[float, float], None] | None] = ()) -> None:
    wide = "min(100vw - 2rem, max((100vw - 360px) / 3, 330px)) + 50px" if len(figures) > 2 else "110vw"
    for place, (column, figure) in enumerate(zip(st.columns(len(figures)), figures, strict=True)):
        with column:
            key = f"{st.session_state.lesson}-{len(figures)}-{place}-{bool(figure.frames)}"
            chart(figure, key, f"max(300px, min(100vh - 345px, {wide}))", on_tap[place] if on_tap else None)
