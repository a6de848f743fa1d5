"""Put a figure on the page."""

from collections.abc import Callable
from pathlib import Path

import streamlit as st
from streamlit.components.v1 import declare_component

from pages.ui.figures.base import INK, PAPER, PLOTLY_FOLDER, Figure, to_json

_SCRIPT = Path(__file__).with_name("chart.js").read_text(encoding="utf-8")
_THEME_COLOURS = {INK: "--st-text-color", PAPER: "--st-background-color"}


@st.cache_resource(show_spinner=False, scope="session")
def _component() -> tuple[Callable[..., object], str]:
    """Declaring a folder as a component is the public way to serve it: plotly.js comes from the installed package."""
    files = declare_component("plotly", path=PLOTLY_FOLDER)
    html = '<div class="knn-chart" role="img"></div>'
    mount = st.components.v2.component("knn_chart", html=html, js=_SCRIPT, isolate_styles=False)
    return mount, f"component/{files.name}/plotly.min.js"


def chart(figure: Figure, key: str, height: int | str = 320, on_tap: Callable[[float, float], None] | None = None) -> None:
    """`height` is pixels or a CSS length. `on_tap` gets the x and y of a click or tap, before the page reruns."""
    (mount, plotly), key = _component(), f"chart-{key}"

    def tapped() -> None:
        if on_tap and (place := st.session_state[key].get("tap")):
            on_tap(*map(float, place))

    data = {
        "traces": [to_json(trace) for trace in figure.traces],
        "layout": to_json(figure.layout),
        "frames": to_json(figure.frames),
        "config": figure.config,
        "alt": figure.alt,
        "height": f"{height}px" if isinstance(height, int) else height,
        "taps": on_tap is not None,
        "colours": _THEME_COLOURS,
        "plotly": plotly,
    }
    mount(data=data, key=key, on_tap_change=tapped)
