"""What the browser needs before any result. This imports nothing heavy, so a cold server sends it first."""

import re
from collections.abc import Callable
from functools import cache
from importlib.metadata import version
from importlib.util import find_spec
from pathlib import Path

import streamlit as st
from streamlit.components.v1 import declare_component

_STATIC = Path(__file__).with_name("static")
_SENT_APART = ("loader.js", "mount.js")


@cache
def static_file(name: str) -> str:
    return (_STATIC / name).read_text(encoding="utf-8")


ICON, LOGO = static_file("icon.svg"), static_file("logo.svg")

_plotly = find_spec("plotly")
assert _plotly is not None
PLOTLY_SCRIPT = Path(str(_plotly.origin)).parent / "package_data" / "plotly.min.js"


def send() -> None:
    """Send the styles, and the script that loads plotly.js."""
    st.html(f"<style>{static_file('style.css')}</style>")
    loader = static_file("loader.js").replace("PLOTLY_ADDRESS", _plotly_address())
    with st.container(key="hidden-loader"):
        st.html(f"<script>{loader}</script>", unsafe_allow_javascript=True)


def send_scripts() -> None:
    """Send the scripts behind all the components. A page needs them only once."""
    _registered("scripts", None, _joined_scripts())(key="scripts")


def component(name: str, html: str | None = None) -> Callable[..., object]:
    """Return the component that static/main.js lists under this name."""
    return _registered(name, html, static_file("mount.js"))


@st.cache_resource(show_spinner=False, scope="session")
def _registered(name: str, html: str | None, _script: str) -> Callable[..., object]:
    return st.components.v2.component(f"knn_{name}", html=html, js=_script, isolate_styles=False)


@cache
def _joined_scripts() -> str:
    """Join the modules into one text, as Streamlit needs. This is safe because their names are all distinct."""
    modules = [static_file(path.name) for path in sorted(_STATIC.glob("*.js")) if path.name not in _SENT_APART]
    return re.sub(r"(?m)^import .*\n", "", "\n".join(modules))


@st.cache_resource(show_spinner=False)
def _plotly_address() -> str:
    """Serve plotly.js from the installed package, and return its address.

    Declaring a folder as a component is the public way to serve it.
    """
    folder = declare_component("plotly", path=PLOTLY_SCRIPT.parent).name
    return f"component/{folder}/plotly.min.js?version={version('plotly')}"
