"""Widgets that several pages use in the same way."""

from collections.abc import Callable, Mapping, Sequence
from typing import Literal, TypeVar

import streamlit as st

Option = TypeVar("Option")


def choice(
    label: str, options: Mapping[Option, str] | Sequence[Option], key: str, on_change: Callable[[], None] | None = None
) -> Option:
    """A row of buttons, kept in the link. The first is the default."""
    titles = options if isinstance(options, Mapping) else {option: str(option) for option in options}
    first = next(iter(titles))
    picked = st.segmented_control(
        label,
        list(titles),
        default=first,
        required=True,
        format_func=titles.__getitem__,
        key=key,
        on_change=on_change,
        label_visibility="collapsed",
        bind="query-params",
    )
    return first if picked is None else picked  # an empty parameter in a link gives None


def download(
    label: str, content: Callable[[], bytes | str], name: str, kind: Literal["primary", "secondary"] = "secondary"
) -> None:
    """`content` is only called on a click, and the page does not rerun."""
    mime = "text/html" if name.endswith(".html") else "text/csv"
    st.download_button(label, content, name, mime, type=kind, icon=":material/download:", on_click="ignore")
