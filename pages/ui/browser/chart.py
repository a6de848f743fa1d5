"""Put a figure on the page."""

from collections.abc import Callable

import streamlit as st

from pages.ui.browser.assets import CHART_SCRIPT
from pages.ui.figures.base import INK, PAPER, Figure, to_json

_THEME_COLOURS = {INK: "--st-text-color", PAPER: "--st-background-color"}


@st.cache_resource(show_spinner=False, scope="session")
def _component() -> Callable[..., object]:
    html = '<div class="knn-chart" role="figure"></div>'
    return st.components.v2.component("knn_chart", html=html, js=CHART_SCRIPT, isolate_styles=False)


def chart(
    figure: Figure, key: str, height: int | str | None = None, on_tap: Callable[[float, float], None] | None = None
) -> None:
    """`height` is pixels or a CSS length. `on_tap` gets the x and y of a click or tap, before the page reruns."""
    key = f"chart-{key}"

    def tapped() -> None:
        if on_tap and (spot := st.session_state[key].get("tap")):
            on_tap(*map(float, spot))

    data = {
        "traces": [to_json(trace) for trace in figure.traces],
        "layout": to_json(figure.layout),
        "frames": to_json(figure.frames),
        "config": figure.config,
        "alt": figure.alt,
        "height": height if isinstance(height, str) else f"{height or figure.height}px",
        "taps": on_tap is not None,
        "colours": _THEME_COLOURS,
    }
    _component()(data=data, key=key, on_tap_change=tapped)
