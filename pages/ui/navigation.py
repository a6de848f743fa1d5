"""The list of pages, and the guard that each of them starts with."""

from pathlib import Path
from typing import TYPE_CHECKING

import streamlit as st

if TYPE_CHECKING:
    from pages.ui.lab import Lab

TITLES = {
    "playground": "Playground",
    "data": "Data",
    "choose_k": "Choose K",
    "evaluate": "Evaluate",
    "explain": "Explain",
    "predict": "Predict",
    "learn": "Learn",
}


def script_of(name: str) -> Path:
    return Path(__file__).parents[1] / f"{name}.py"


def route() -> st.Page:
    pages = [st.Page(script_of(name), title=title, default=name == "playground") for name, title in TITLES.items()]
    return st.navigation(pages, position="top")


def current_lab() -> "Lab":
    """Return this rerun's Lab.

    A cold server answers a deep link by running the page without app.py, because the folder is called pages/.
    One call of st.navigation ends that, and the rerun then starts from app.py.
    """
    from pages.ui import state  # it loads NumPy, which a cold server puts off until the loader is sent

    if (lab := state.session().lab) is None:
        route()
        st.rerun()
    return lab
