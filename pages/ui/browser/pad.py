"""A square to draw in."""

from collections.abc import Callable

import streamlit as st

from pages.ui import state
from pages.ui.browser.assets import script

_HTML = '<svg class="knn-pad" viewBox="0 0 100 100" role="img" aria-label="A square to draw in"><path/></svg>'


@st.cache_resource(show_spinner=False, scope="session")
def _component() -> Callable[..., object]:
    return st.components.v2.component("knn_pad", html=_HTML, js=script("pad.js"), isolate_styles=False)


def pad(path: str, on_stroke: Callable[[str], None]) -> None:
    """The drawing is an SVG path, which is reported whole after each stroke."""

    def hear() -> None:
        if isinstance(drawn := (state.value_of("pad") or {}).get("drawn"), str):
            on_stroke(drawn)

    _component()(data={"path": path}, key="pad", on_drawn_change=hear)
