"""Controls that override the reader's guesses. The choices live in `st.session_state.reading`."""

from collections.abc import Callable, Mapping
from typing import Any

import streamlit as st

from knn_core.dataset import Dataset
from knn_core.errors import KNNLabError
from knn_core.tables.limits import dashboard_limits
from knn_core.tables.load import Outline, outline_of
from knn_core.tables.options import DECIMALS, ENCODINGS, SEPARATORS
from pages.ui.server.cached import Lab

_COLUMN_CHOICES = ("label", "features", "numeric", "categorical")
_ROLES = ("number", "category", "left out")


def label_picker(lab: Lab, place: str) -> None:
    """Offered even when the table cannot be used as it is, since another label may be the cure."""
    names, label = _outline(lab).names, lab.source.options.get("label")
    if dataset := _dataset(lab):
        label = dataset.label
        st.session_state.last_good_reading = dict(st.session_state.get("reading", {}))
    if names:
        _select("Label", {name: name for name in names}, label, f"label {place}", _set_label)


def file_controls(lab: Lab) -> None:
    sheets, auto = _outline(lab).sheets, {None: "Automatic"}
    choices: dict[str, Mapping[Any, str]] = {"header": {True: "Yes", False: "No"}}
    if sheets:
        choices["sheet"] = {name: name for name in sheets}
    else:
        choices["separator"] = {name: name.title() for name in SEPARATORS}
        choices["encoding"] = {name: name for name in ENCODINGS}
    choices["decimal"] = {name: name.title() for name in DECIMALS}
    choices["keep_case"] = {True: "Keep a and A apart"}
    titles = {"decimal": "Decimal mark", "keep_case": "Letter case"}
    with st.grid(5, min_column_width=140):
        for option, values in choices.items():
            current = lab.source.options.get(option)
            _select(titles.get(option, option.title()), auto | dict(values), current, option, _setter(option))


def column_editor(lab: Lab, dataset: Dataset) -> None:
    """One line a column, so that a table of 784 stays usable."""
    kinds = {feature.name: _ROLES[feature.categories is not None] for feature in dataset.features}
    names = [name for name in dataset.origin.table.names if name != dataset.label]
    roles = [kinds.get(name, _ROLES[2]) for name in names]
    key = f"columns {hash(lab.key())}"

    def edited() -> None:
        options = st.session_state.setdefault("reading", {})
        used = dict.fromkeys(kinds)
        for line, change in st.session_state[key]["edited_rows"].items():
            name, role = names[int(line)], change["Use as"]
            used.pop(name, None) if role == _ROLES[2] else used.setdefault(name)
            for option, meaning in (("numeric", _ROLES[0]), ("categorical", _ROLES[1])):
                others = tuple(other for other in options.pop(option, ()) if other != name)
                options.update({option: kept} if (kept := others + (name,) * (role == meaning)) else {})
        options.update(label=dataset.label, features=tuple(name for name in names if name in used))

    st.data_editor(
        {"Column": names, "Use as": roles, "Why": [dataset.origin.ignored.get(name, "") for name in names]},
        column_config={"Use as": st.column_config.SelectboxColumn(options=_ROLES, required=True)},
        disabled=["Column", "Why"],
        hide_index=True,
        key=key,
        on_change=edited,
        alt="Each column and how it is used",
    )


def back_button() -> None:
    """For when the last change has made the table unreadable."""
    good = st.session_state.get("last_good_reading")
    if good and good != st.session_state.get("reading"):
        st.button("Undo the last change", on_click=lambda: st.session_state.update(reading=dict(good)))


def reset_button() -> None:
    if st.session_state.get("reading"):
        st.button(
            "Undo my changes",
            icon=":material/undo:",
            on_click=lambda: st.session_state.update(reading={}, x=None, y=None),
        )


def _select(title: str, choices: Mapping[Any, str], current: object, key: str, choose: Callable[[Any], None]) -> None:
    """A select box that always shows `current`, wherever that was last changed."""
    values, key = list(choices), f"read {key}"
    shown = st.session_state[key] = values.index(current) if current in choices else None

    def changed() -> None:
        # While a new file loads, the browser can still report the old file's choice.
        if (place := st.session_state.get(key)) not in (None, shown) and st.session_state.file == file:
            choose(values[place])

    file = st.session_state.file
    st.selectbox(
        title, range(len(values)), format_func=lambda place: choices[values[place]], key=key, on_change=changed
    )


def _set_label(name: str) -> None:
    options = st.session_state.setdefault("reading", {})
    if "features" in options:  # the old label and the new one change places
        pool = (*options["features"], *filter(None, [options.get("label")]))
        options["features"] = tuple(feature for feature in pool if feature != name)
    options["label"] = name
    st.session_state.pop("point", None)


def _setter(option: str) -> Callable[[Any], None]:
    def choose(value: Any) -> None:
        """Another sheet, separator or header gives other columns, so choices about the old ones go."""
        stale = (option,) if option in ("decimal", "keep_case") else (option, *_COLUMN_CHOICES)
        options = {name: kept for name, kept in st.session_state.get("reading", {}).items() if name not in stale}
        st.session_state.reading = options | ({} if value is None else {option: value})

    return choose


def _dataset(lab: Lab) -> Dataset | None:
    try:
        return lab.dataset
    except (KNNLabError, MemoryError):  # the page reports it
        return None


def _outline(lab: Lab) -> Outline:
    if dataset := _dataset(lab):
        return Outline(dataset.origin.table.names, dataset.origin.sheets)
    file, options = lab.source.file, lab.source.options
    content = file.getvalue() if file else lab.source.name
    return lab.get(("outline",), "Reading the table", lambda _: outline_of(content, dashboard_limits(), options))
