"""What the browser needs before any result. This imports nothing heavy, so a cold server sends it first."""

from collections.abc import Callable
from functools import cache
from importlib.metadata import version
from importlib.util import find_spec
from pathlib import Path

import streamlit as st
from streamlit.components.v1 import declare_component


@cache
def script(*names: str) -> str:
    return "\n".join(Path(__file__).with_name("static").joinpath(name).read_text(encoding="utf-8") for name in names)


@st.cache_resource(show_spinner=False, scope="session")
def component(name: str, html: str | None = None, needs: tuple[str, ...] = ()) -> Callable[..., object]:
    """The one whose script is static/NAME.js."""
    js = script(*needs, f"{name}.js")
    return st.components.v2.component(f"knn_{name}", html=html, js=js, isolate_styles=False)


ICON, LOGO = script("icon.svg"), script("logo.svg")

_plotly = find_spec("plotly")
assert _plotly is not None
PLOTLY_SCRIPT = Path(str(_plotly.origin)).parent / "package_data" / "plotly.min.js"


def send() -> None:
    st.html(f"<style>{script('style.css')}</style>")
    loader = script("loader.js").replace("PLOTLY_ADDRESS", _plotly_address())
    with st.container(key="hidden-loader"):
        st.html(f"<script>{loader}</script>", unsafe_allow_javascript=True)


@st.cache_resource(show_spinner=False)
def _plotly_address() -> str:
    """Declaring a folder as a component is the public way to serve it: plotly.js comes from the installed package."""
    folder = declare_component("plotly", path=PLOTLY_SCRIPT.parent).name
    return f"component/{folder}/plotly.min.js?version={version('plotly')}"
