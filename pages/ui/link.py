"""The parts of a shared link that no widget holds: a sample's columns, and the query point.

Widgets keep themselves in the URL with bind="query-params".
"""

from typing import Any

import streamlit as st

from knn_core.errors import KNNLabError
from pages.ui.server.cached import Lab
from pages.ui.source import Source

_COLUMN_LISTS = ("features", "categorical")


def adopt(source: Source) -> None:
    """Read the link once, when a visitor arrives. What makes no sense is dropped."""
    params = st.query_params
    options: dict[str, Any] = {name: tuple(params.get_all(name)) for name in _COLUMN_LISTS if name in params}
    options |= {"label": params["label"]} if "label" in params else {}
    if source.private:
        return
    try:
        if options and Source(source.name, source.options | options).load():
            st.session_state.reading = options
    except KNNLabError:
        pass
    if point := read_point("point"):
        st.session_state.point = point


def read_point(name: str) -> tuple[float, float] | None:
    try:
        x, y = map(float, st.query_params.get(name, "").split(","))
    except ValueError:
        return None
    return (x, y) if abs(x) < 1e100 and abs(y) < 1e100 else None


def update(lab: Lab) -> None:
    """Nothing from a visitor's own data is written here."""
    wanted: dict[str, list[str]] = {name: [] for name in (*_COLUMN_LISTS, "label", "point")}
    if not lab.source.private:
        for name, value in lab.source.options.items():
            if name in wanted:
                wanted[name] = [value] if isinstance(value, str) else list(value)
        if point := st.session_state.get("point"):
            wanted["point"] = [",".join(map(repr, point))]
    for name, values in wanted.items():
        if not values:
            st.query_params.pop(name, None)
        elif st.query_params.get_all(name) != values:
            st.query_params[name] = values
