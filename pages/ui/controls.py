"""Widgets that show one choice of the State and change it. Each is built from the choice's declaration."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import replace
from typing import Any, Literal, cast

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from pages.ui import state
from pages.ui.choices import DECLARATIONS, OF_TABLE, State

_MIME_TYPES = {"html": "text/html", "csv": "text/csv"}


def draw(name: str, **options: Any) -> Any:
    """Draw the usual widget for a declared choice."""
    declared = DECLARATIONS[name]
    if declared.choices:
        return select(declared.title, declared.choices, state.current().get(name), name, help=declared.help, **options)
    return slider(name, **options) if declared.span else toggle(name, **options)


def toggle(name: str, **options: Any) -> bool:
    declared, value = DECLARATIONS[name], bool(state.current().get(name))
    st.toggle(declared.title, value, help=declared.help or None, key=_bound(name, value), **options)
    return value


def slider(name: str, **options: Any) -> Any:
    declared, value = DECLARATIONS[name], cast(float, state.current().get(name))
    options = {"help": declared.help or None} | options
    if declared.span:
        least, most, step = declared.span
        shown = type(step)(min(max(value, least), most))
        st.slider(declared.title, least, most, shown, step, key=_bound(name, shown, is_slider=True), **options)
    else:
        key = _bound(name, value, is_slider=True)
        st.select_slider(declared.title, list(declared.choices or ()), value, key=key, **options)
    return value


def buttons(name: str, value: Any = None) -> Any:
    """Draw a row of buttons. `value` is what to show while the choice is left to the app."""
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
        key=_bound(name, value),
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
    """Draw a list to pick from. A pick goes to `choose`, or else changes the choice that the key names."""
    values = list(titles)
    shown = value if value in titles else None
    index = values.index(shown) if shown in titles else None
    key = state.control(key, shown, state.on_this_table(choose)) if choose else _bound(key, shown)
    st.selectbox(title, values, index, lambda option: titles.get(option, ""), key=key, **options)
    return value


def titles_of(name: str, values: Iterable[str]) -> dict[str, str]:
    """Return the declared titles of some of a choice's values."""
    titles = DECLARATIONS[name].choices or {}
    return {value: titles[value] for value in values}


def tabs(name: str, titles: Mapping[str, str]) -> tuple[str, DeltaGenerator]:
    """Draw a row of tabs, and return the chosen one with its container. A single tab needs no row."""
    wanted, first = str(state.current().get(name)).casefold(), next(iter(titles))
    value = next((option for option in titles if option.casefold() == wanted), first)
    if len(titles) == 1:
        return value, st.container()
    values = {title: option for option, title in titles.items()}

    def choose(title: str | None) -> None:
        if title in values:  # tabs that have just been replaced report none
            state.change(**{name: values[title]})

    key = state.control(f"{name} {state.short_hash(*values)}", titles[value], choose)
    shown_first = state.first_value(key)  # another default would make Streamlit take them for other tabs
    return value, st.tabs(list(values), default=shown_first, key=key, on_change="rerun")[list(titles).index(value)]


def button(label: str, name: str, on_press: Callable[[], None], **options: Any) -> None:
    """Draw a button whose presses join the queue of gestures. The name may hold letters, digits and hyphens."""
    key = state.listen(f"press-{name}", lambda _: on_press())
    st.button(label, key=key, on_click=lambda: state.press(key), **options)


def action(label: str, values: Mapping[str, Any], name: str = "action", **options: Any) -> None:
    """Draw a button that makes these choices, unless the data or the settings it was drawn for have changed since."""
    drawn_for = _subject(state.current())

    def make() -> None:
        if _subject(state.current()) == drawn_for:
            state.change(**values)

    button(label, f"{name}-{state.short_hash(label, values, drawn_for)}", make, **options)


def download(
    label: str, content: Callable[[], bytes | str], name: str, kind: Literal["primary", "secondary"] = "secondary"
) -> None:
    """Draw a download button. `content` is only called on a click, and the page does not rerun."""
    mime = _MIME_TYPES.get(name.rpartition(".")[2], "application/octet-stream")
    st.download_button(label, content, name, mime, type=kind, icon=":material/download:", on_click="ignore")


def _bound(name: str, value: Any, is_slider: bool = False) -> str:
    """Return the key for the widget of this choice."""

    def choose(chosen: Any) -> None:
        state.change(**{name: chosen})

    return state.control(name, value, state.on_this_table(choose) if name in OF_TABLE else choose, is_slider)


def _subject(now: State) -> tuple[object, ...]:
    """Return the data and the settings that a button's advice is about. No advice depends on the present K."""
    return now.data, now.file, replace(now.settings, k=1)
