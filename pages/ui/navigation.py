"""The list of pages, and the guard that each of them starts with."""

from pathlib import Path
from typing import TYPE_CHECKING

import streamlit as st

if TYPE_CHECKING:
    from pages.ui.server.cached import Lab

TITLES = {
    "playground": "Playground",
    "data": "Data",
    "choose_k": "Choose K",
    "evaluate": "Evaluate",
    "explain": "Explain",
    "predict": "Predict",
    "learn": "Learn",
}


def route() -> st.Page:
    pages = [
        st.Page(Path(__file__).parents[1] / f"{name}.py", title=title, default=name == "playground")
        for name, title in TITLES.items()
    ]
    return st.navigation(pages, position="top")


def current_lab() -> "Lab":
    """The sidebar's choices.

    A cold server answers a deep link by running the page without app.py, because the folder is called pages/.
    One call of st.navigation ends that, and the rerun then starts from app.py.
    """
    if "lab" not in st.session_state:
        route()
        st.rerun()
    lab: Lab = st.session_state.lab
    return lab
