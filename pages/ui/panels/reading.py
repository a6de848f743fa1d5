"""Controls that overrule the reader's guesses."""

from collections.abc import Iterable, Mapping
from contextlib import suppress
from dataclasses import replace
from typing import Any

import streamlit as st

from knn_core.dataset import CLASSIFICATION, REGRESSION, SIMILAR, Dataset
from knn_core.errors import KNNLabError
from knn_core.settings import DECLARED
from knn_core.tables.formats.text import GUESSED
from knn_core.tables.limits import dashboard_limits
from knn_core.tables.load import Outline, outline_of, run_of
from knn_core.tables.options import DECIMALS, ENCODINGS, FILE_OPTIONS, SEPARATORS, ReadOptions, about
from pages.ui import controls, state
from pages.ui.lab import Lab
from pages.ui.text import literal

_NUMBER, _CATEGORY, _LEFT_OUT = _ROLES = ("number", "category", "left out")
_AUTOMATIC = _NOTHING = ""
_PREFIXES = {"file": "", "test_file": "test_", "new_file": "new_"}


def label_picker(lab: Lab, where: str) -> None:
    """Offered even when the table cannot be used as it is, since another label may be the cure."""
    table, names = _table(lab), _names(lab)
    if names:
        label = _label(table) if table else lab.state.get("label")

        def choose(name: str | None) -> None:
            if name is not None:
                state.change(**{"label": name, "task": None} if name else {"task": SIMILAR})

        titles = _same(names) | {_NOTHING: "Nothing: find similar rows"}
        controls.select("Label", titles, label, _key(lab, f"label {where}"), choose)


def task_picker(lab: Lab) -> None:
    if lab.state.get("task") != SIMILAR:
        _optional(lab, "task", "Predict", {CLASSIFICATION: "Classes", REGRESSION: "A number"})


def by_picker(lab: Lab) -> None:
    table = _table(lab)
    names = [name for name in _names(lab) if not table or name != _label(table)]
    _optional(lab, "by", DECLARED["by"].title, _same(names), help=DECLARED["by"].help)


def predicts_a_number(lab: Lab) -> bool:
    return (table := _table(lab)) is not None and table.task == REGRESSION


def file_controls(lab: Lab, inlet: str = "file") -> None:
    """Each file has its own."""
    prefix, sheets = _PREFIXES[inlet], outline(lab, inlet).sheets
    offered: dict[str, Mapping[Any, str]] = {"header": {True: "Yes", False: "No"}}
    if sheets:
        offered["sheet"] = _same(sheets)
    else:
        offered |= {
            "separator": {mark: name.title() for name, mark in SEPARATORS.items()},
            "encoding": _same(ENCODINGS),
        }
    offered["decimal"] = {mark: name.title() for name, mark in DECIMALS.items()}
    with st.grid(5, min_column_width=140):
        for option, titles in offered.items():
            _optional(lab, prefix + option, "Decimal mark" if option == "decimal" else option.title(), titles)
        if inlet == "file":
            controls.select(
                "Letter case", {False: "Automatic", True: "Keep a and A apart"}, lab.state.get("keep_case"), "keep_case"
            )


def encoding_hint(notes: Iterable[str]) -> None:
    """A word as it was read, beside the way to change it."""
    for note in notes:
        if GUESSED in note:
            st.caption(literal(note))


def feature_picker(lab: Lab) -> None:
    label = _label(table) if (table := _table(lab)) else None
    names = [name for name in _names(lab) if name != label]
    chosen = [name for name in lab.state.get("features") or () if name in names]

    def choose(picked: list[str]) -> None:
        state.change(features=tuple(picked) or None, drop=(), keep=(), label=state.current().get("label"))

    key = state.control(_key(lab, "features"), chosen, state.on_this_table(choose))
    st.multiselect("Use only these features", names, chosen, placeholder="Type to search", key=key)


def column_editor(lab: Lab) -> None:
    """One line a column, so that a table of 784 stays usable. It stays when an edit makes the table unreadable."""
    dataset = _table(lab) or _table(_without_column_edits(lab))
    if dataset is None:
        return
    kinds = {feature.name: _CATEGORY if feature.categories else _NUMBER for feature in dataset.features}
    kinds |= _chosen_roles(lab.state.table.reading)
    names = [name for name in dataset.origin.table.names if name != _label(dataset)]
    reading, stem = lab.state.table.reading, _key(lab, f"columns {hash(tuple(names))}")
    shown = {
        "Column": names,
        "Use as": [kinds.get(name, _LEFT_OUT) for name in names],
        "Why": [dataset.origin.ignored.get(name, "") for name in names],
        "No answer": [", ".join(about(name, reading.missing)) if reading.missing else "" for name in names],
        "Order": ["".join(about(name, reading.order)) if reading.order else "" for name in names],
    }

    def differing(edits: Any) -> list[tuple[str, str, str]]:
        lines = (edits or {}).get("edited_rows", {})
        cells = ((int(line), field, text or "") for line, edit in lines.items() for field, text in edit.items())
        return [(names[line], field, text) for line, field, text in cells if text != shown[field][line]]

    # The editor keeps its place for as long as it keeps its key, but also its edits, which Back or Undo may outdate.
    if differing(state.value_of(state.renewed_key(stem))):
        state.renew(stem)
    st.data_editor(
        shown,
        column_config={
            "Use as": st.column_config.SelectboxColumn(options=_ROLES, required=True),
            "No answer": st.column_config.TextColumn(help="Values that count as missing here, such as 0, 999"),
            "Order": st.column_config.TextColumn(help="For categories with an order, such as low < medium < high"),
        },
        disabled=["Column", "Why"],
        hide_index=True,
        alt="Each column and how it is used",
        key=state.report(state.renewed_key(stem), state.on_this_table(lambda edits: _edit(differing(edits)))),
    )


def reset_button(lab: Lab) -> None:
    with suppress(KNNLabError):  # a saved run is damaged, and the page says so
        if lab.state.table.reading != (first := lab.source.first_reading):
            controls.action("Undo my changes", vars(first), icon=":material/undo:")


def outline(lab: Lab, inlet: str = "file") -> Outline:
    if inlet == "file" and (table := _table(lab)):
        return Outline(table.origin.table.names, table.origin.sheets)
    source, file, limits = lab.source, lab.state.get(inlet), dashboard_limits()
    options = ReadOptions(**{option: lab.state.get(_PREFIXES[inlet] + option) for option in FILE_OPTIONS})
    with suppress(KNNLabError, MemoryError):  # the page reports it
        files = [file] if inlet != "file" or source.files else []
        return lab.get(
            (f"outline of {inlet}", options),
            "Reading the table",
            lambda _: outline_of(
                run_of(source.content(file) if files else lab.state.data, limits=limits).content, options, limits
            ),
            uses=(),
            file=None if inlet == "file" else file,
            size=lambda: source.reading_bytes(files),
        )
    return Outline((), ())


def _without_column_edits(lab: Lab) -> Lab:
    """The same table, without the choices that the column editor can make."""
    return replace(lab, state=lab.state.put(drop=(), keep=(), numeric=(), categorical=(), missing=(), order=()))


def _chosen_roles(reading: ReadOptions) -> dict[str, str]:
    roles = dict.fromkeys(reading.numeric, _NUMBER) | dict.fromkeys(reading.categorical, _CATEGORY)
    return roles | dict.fromkeys(reading.drop, _LEFT_OUT)


def _edit(edits: list[tuple[str, str, str]]) -> None:
    for name, field, text in edits:
        reading = state.current().table.reading
        if field == "Use as":
            member_of = {"numeric": text == _NUMBER, "categorical": text == _CATEGORY}
            is_used = text != _LEFT_OUT
            member_of |= {"drop": not is_used, "keep": is_used and not reading.features}
            if reading.features and is_used:
                member_of["features"] = True
            for option, is_member in member_of.items():
                others = tuple(other for other in getattr(reading, option) if other != name)
                state.change(**{option: others + (name,) * is_member})
        else:
            option, values = ("order", [text]) if field == "Order" else ("missing", text.split(","))
            others = tuple(entry for entry in getattr(reading, option) if not about(name, [entry]))
            state.change(**{option: (*others, *(f"{name}={value.strip()}" for value in values if value.strip()))})


def _optional(lab: Lab, name: str, title: str, titles: Mapping[Any, str], **options: Any) -> None:
    value = lab.state.get(name)
    titles = {_AUTOMATIC: "Automatic", **titles} | ({} if value is None or value in titles else {value: str(value)})

    def choose(chosen: Any) -> None:
        state.change(**{name: None if chosen == _AUTOMATIC else chosen})

    controls.select(title, titles, _AUTOMATIC if value is None else value, _key(lab, name), choose, **options)


def _key(lab: Lab, name: str) -> str:
    """Another table gets other widgets, or the browser could still report the last table's choice."""
    return f"read {name} {lab.source.files[0].digest[:12] if lab.source.files else lab.state.data}"


def _label(dataset: Dataset) -> str:
    return dataset.label if dataset.target else _NOTHING


def _same(names: tuple[str, ...] | list[str]) -> dict[str, str]:
    return {name: name for name in names}


def _names(lab: Lab) -> tuple[str, ...]:
    return outline(lab).names


def _table(lab: Lab) -> Dataset | None:
    with suppress(KNNLabError, MemoryError):  # the page reports it
        return lab.table
    return None
