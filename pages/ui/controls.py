"""Widgets that show one choice of the State and change it. Each is built from the choice's declaration."""

from collections.abc import Callable, Mapping
from typing import Any, Literal

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from pages.ui import state
from pages.ui.choices import DECLARATIONS

_MIME_TYPES = {"html": "text/html", "csv": "text/csv"}


def draw(name: str, **options: Any) -> Any:
    """The usual widget for a declared choice."""
    declared = DECLARATIONS[name]
    if declared.choices:
        return select(declared.title, declared.choices, state.current().get(name), name, help=declared.help, **options)
    return slider(name, **options) if declared.span else toggle(name, **options)


def toggle(name: str, **options: Any) -> bool:
    declared, value = DECLARATIONS[name], bool(state.current().get(name))
    st.toggle(declared.title, value, help=declared.help or None, **_bound(name, value), **options)
    return value


def slider(name: str, **options: Any) -> Any:
    declared, value = DECLARATIONS[name], state.current().get(name)
    options = {"help": declared.help or None} | options
    if declared.span:
        least, most, step = declared.span
        shown = type(step)(min(max(value, least), most))
        st.slider(declared.title, least, most, shown, step, **_bound(name, shown), **options)
    else:
        st.select_slider(declared.title, list(declared.choices or ()), value, **_bound(name, value), **options)
    return value


def buttons(name: str, value: Any = None) -> Any:
    """A row of buttons. `value` is what to show while the choice is left to the app."""
    declared, value = DECLARATIONS[name], value or state.current().get(name)
    titles = declared.choices or {}
    st.segmented_control(
        declared.title,
        list(titles),
        default=value,
        required=True,
        wrap=True,
        format_func=titles.__getitem__,
        label_visibility="collapsed",
        **_bound(name, value),
    )
    return value


def select(
    title: str,
    titles: Mapping[Any, str],
    value: Any,
    key: str,
    choose: Callable[[Any], None] | None = None,
    **options: Any,
) -> Any:
    """Unless there is a function to `choose` with, the key names the choice."""
    values = list(titles)
    shown = value if value in titles else None
    index = values.index(shown) if shown in titles else None
    bound = state.control(key, shown, choose) if choose else _bound(key, shown)
    st.selectbox(title, values, index, lambda option: titles.get(option, ""), **bound, **options)
    return value


def tabs(name: str, titles: Mapping[Any, str] | None = None) -> tuple[Any, DeltaGenerator]:
    """The chosen tab and its container. The others are not drawn."""
    titles, value = titles or DECLARATIONS[name].choices or {}, state.current().get(name)
    value = value if value in titles else next(iter(titles))
    values = {title: option for option, title in titles.items()}

    def choose(title: str | None) -> None:
        if title in values:  # tabs that have just been replaced report none
            state.change(**{name: values[title]})

    bound = state.control(name, titles[value], choose)
    return value, st.tabs(list(values), default=titles[value], **bound)[list(titles).index(value)]


def action(label: str, values: Mapping[str, Any], **options: Any) -> None:
    """A button that makes these choices, unless the data or the settings it was drawn for have changed since."""
    drawn_for = state.current()

    def make() -> None:
        now = state.current()
        if (now.data, now.file, now.settings) == (drawn_for.data, drawn_for.file, drawn_for.settings):
            state.change(**values)

    st.button(label, on_click=make, **options)


def download(
    label: str, content: Callable[[], bytes | str], name: str, kind: Literal["primary", "secondary"] = "secondary"
) -> None:
    """`content` is only called on a click, and the page does not rerun."""
    mime = _MIME_TYPES.get(name.rpartition(".")[2], "application/octet-stream")
    st.download_button(label, content, name, mime, type=kind, icon=":material/download:", on_click="ignore")


def _bound(name: str, value: Any) -> dict[str, Any]:
    return state.control(name, value, lambda chosen: state.change(**{name: chosen}))
