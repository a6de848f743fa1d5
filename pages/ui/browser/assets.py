"""What the browser needs before any result. This imports nothing heavy, so a cold server sends it first."""

from importlib.util import find_spec
from pathlib import Path

import streamlit as st
from streamlit.components.v1 import declare_component

FOLDER = Path(__file__).with_name("static")
ICON, LOGO, STYLE, CHART_SCRIPT = (
    (FOLDER / name).read_text(encoding="utf-8") for name in ("icon.svg", "logo.svg", "style.css", "chart.js")
)

_plotly = find_spec("plotly")
assert _plotly is not None
PLOTLY_SCRIPT = Path(str(_plotly.origin)).parent / "package_data" / "plotly.min.js"

_LOADER = """<script>
window.knnPlotly ??= new Promise((resolve, reject) => document.head.append(Object.assign(
  document.createElement("script"),
  { src: "component/%s/plotly.min.js", onload: () => resolve(window.Plotly), onerror: reject })));
dispatchEvent(new Event("knn-plotly"));
</script>"""


def send() -> None:
    st.html(f"<style>{STYLE}</style>")
    with st.container(key="hidden-loader"):
        st.html(_LOADER % _serve_plotly(), unsafe_allow_javascript=True)


@st.cache_resource(show_spinner=False)
def _serve_plotly() -> str:
    """Declaring a folder as a component is the public way to serve it: plotly.js comes from the installed package."""
    return declare_component("plotly", path=PLOTLY_SCRIPT.parent).name
