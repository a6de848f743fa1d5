"""Controls that overrule the reader's guesses."""

import re
from collections.abc import Iterable, Mapping
from contextlib import suppress
from dataclasses import replace
from typing import Any

import streamlit as st

from knn_core.dataset import Dataset
from knn_core.errors import KNNLabError
from knn_core.origin.options import DECIMALS, ENCODINGS, SEPARATORS, ReadOptions, values_for_column
from knn_core.origin.questions import THOUSANDS
from knn_core.settings import DECLARED
from knn_core.tables.cells.columns import MERGED
from knn_core.tables.formats.text import GUESSED
from knn_core.tables.limits import dashboard_limits
from knn_core.tables.load import Outline, outline_of, run_of
from pages.ui import controls, state
from pages.ui.choices import OPTION_PREFIXES
from pages.ui.lab import Lab
from pages.ui.text import literal

_NUMBER, _CATEGORY, _LEFT_OUT = _ROLES = ("number", "category", "left out")
_AUTOMATIC = ""


def by_picker(lab: Lab) -> None:
    table = readable_table(lab)
    names = [name for name in _names(lab) if not table or name != table.target.name]
    _optional(lab, "by", DECLARED["by"].title, _same(names), help=DECLARED["by"].help)


def file_controls(lab: Lab, inlet: str = "file", is_folded: bool = True) -> None:
    """Draw the controls for reading one file. Those that are seldom needed are folded away unless in doubt."""
    prefix, sheets = OPTION_PREFIXES[inlet], outline(lab, inlet).sheets
    with st.grid(4, min_column_width=140):
        _optional(lab, f"{prefix}header", "Header", {True: "Yes", False: "No"})
        if sheets:
            _optional(lab, f"{prefix}sheet", "Sheet", _same(sheets))
    table = readable_table(lab)
    hints = [note for note in table.origin.notes if GUESSED in note] if table else []
    is_set = any(lab.state.get(prefix + option) for option in ("separator", "encoding", "decimal"))
    is_open = is_set or lab.state.table.reading.keep_case or bool(hints) or table is None or _has_doubts(table)
    title = "Encoding, separator, decimal mark and letter case" if inlet == "file" else "Encoding and marks"
    with st.expander(title, is_open) if is_folded else st.container():
        with st.grid(4, min_column_width=140):
            if not sheets:
                _optional(lab, f"{prefix}encoding", "Encoding", _same(ENCODINGS))
                _optional(lab, f"{prefix}separator", "Separator", _titled(SEPARATORS))
            _optional(lab, f"{prefix}decimal", "Decimal mark", _titled(DECIMALS))
            if inlet == "file":
                cases = {False: "Automatic", True: "Keep a and A apart"}
                controls.select("Letter case", cases, lab.state.table.reading.keep_case, "keep_case")
        for hint in hints if inlet == "file" else ():
            st.caption(literal(hint))


def use_columns(names: Iterable[str], is_used: bool) -> None:
    """Make these columns features, or leave them out."""
    if not (names := tuple(names)):
        return
    chosen = state.current().table.reading
    answer = {"keep" if is_used else "drop": names}
    if is_used and chosen.features:
        answer["features"] = names
    state.change(**vars(chosen.answered(answer)))


def column_editor(lab: Lab) -> None:
    """Draw a grid with a line for each column. It stays even when an edit makes the table unreadable."""
    dataset = readable_table(lab) or readable_table(without_column_edits(lab))
    if dataset is None:
        return
    kinds = {feature.name: _CATEGORY if feature.categories else _NUMBER for feature in dataset.features}
    kinds |= _chosen_roles(lab.state.table.reading)
    label = None if dataset.origin.label_question else dataset.target.name
    if dataset.origin.label_question:  # the likeliest label is still an ordinary column
        kinds[dataset.target.name] = _NUMBER if dataset.target.name in dataset.decimals else _CATEGORY
    names = [name for name in dataset.origin.table.names if name != label]
    reading, stem = lab.state.table.reading, key_for(lab, f"columns {hash(tuple(names))}")
    shown = {
        "Column": names,
        "Use as": [kinds.get(name, _LEFT_OUT) for name in names],
        "Why": [dataset.origin.ignored.get(name, "") for name in names],
        "No answer": [", ".join(values_for_column(name, reading.missing)) if reading.missing else "" for name in names],
        "Order": ["".join(values_for_column(name, reading.order)) if reading.order else "" for name in names],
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
        key=state.report(
            state.renewed_key(stem), state.on_this_table(lambda edits: _edit(differing(edits), dataset.decimal))
        ),
    )


def reset_button(lab: Lab) -> None:
    with suppress(KNNLabError):  # a saved run is damaged, and the page says so
        if lab.state.table.reading != (first := lab.source.first_reading):
            controls.action("Undo my changes", vars(first), icon=":material/undo:")


def outline(lab: Lab, inlet: str = "file") -> Outline:
    """Return a file's column names and sheets. Both are empty if it cannot be read."""
    if inlet == "file" and (table := readable_table(lab)):
        return Outline(table.origin.table.names, table.origin.sheets)
    source, file, limits = lab.source, lab.state.file_at(inlet), dashboard_limits()
    options = lab.state.file_options(inlet)
    with suppress(KNNLabError, MemoryError):  # the page reports it
        files = [file] if file and (inlet != "file" or source.files) else []
        return lab.get(
            (f"outline of {inlet}", options),
            "Reading the table",
            lambda _: outline_of(
                run_of(source.content(files[0]) if files else lab.state.data, limits=limits).content, options, limits
            ),
            uses=(),
            file=None if inlet == "file" else file,
            size=lambda: source.reading_bytes(files),
        )
    return Outline((), ())


def without_column_edits(lab: Lab) -> Lab:
    """Return a Lab for the same table, without the choices that the column editor can make."""
    return replace(lab, state=lab.state.put(drop=(), keep=(), numeric=(), categorical=(), missing=(), order=()))


def _chosen_roles(reading: ReadOptions) -> dict[str, str]:
    roles = dict.fromkeys(reading.numeric, _NUMBER) | dict.fromkeys(reading.categorical, _CATEGORY)
    return roles | dict.fromkeys(reading.drop, _LEFT_OUT)


def _edit(edits: list[tuple[str, str, str]], decimal: str) -> None:
    for name, field, text in edits:
        reading = state.current().table.reading
        if field == "Use as":
            member_of = {"numeric": text == _NUMBER, "categorical": text == _CATEGORY}
            use_columns([name], is_used=text != _LEFT_OUT)
            for option, is_member in member_of.items():
                others = tuple(other for other in getattr(reading, option) if other != name)
                state.change(**{option: (*others, name) if is_member else others})
        else:
            option, values = ("order", [text]) if field == "Order" else ("missing", _values_in(text, decimal))
            others = tuple(entry for entry in getattr(reading, option) if not values_for_column(name, [entry]))
            state.change(**{option: (*others, *(f"{name}={value.strip()}" for value in values if value.strip()))})


def _values_in(text: str, decimal: str) -> list[str]:
    """Split a typed list of values. In a file with decimal commas, -9,9 is one value and `-9, 9` is two."""
    return re.split(r";|,(?!\d)" if decimal == "," else "[;,]", text)


def _has_doubts(table: Dataset) -> bool:
    is_merged = any(MERGED in note for note in table.origin.notes)
    return is_merged or any(question.kind == THOUSANDS for question in table.origin.questions)


def _titled(marks: Mapping[str, str]) -> dict[str, str]:
    return {mark: name.title() for name, mark in marks.items()}


def _optional(lab: Lab, name: str, title: str, titles: Mapping[Any, str], **options: Any) -> None:
    value = lab.state.get(name)
    titles = {_AUTOMATIC: "Automatic", **titles} | ({} if value is None or value in titles else {value: str(value)})

    table = readable_table(lab) if name == "decimal" else None
    label = table.target.name if table and not table.origin.label_question else None

    def choose(chosen: Any) -> None:
        if label:  # other numbers could lead to another guess
            state.update(lambda now: now.put(label=label))
        state.change(**{name: None if chosen == _AUTOMATIC else chosen})

    controls.select(title, titles, _AUTOMATIC if value is None else value, key_for(lab, name), choose, **options)


def key_for(lab: Lab, name: str) -> str:
    """Return a widget key for this table alone.

    With a shared key, the browser could still report the last table's choice.
    """
    return f"read {name} {lab.source.files[0].digest[:12] if lab.source.files else lab.state.data}"


def _same(names: tuple[str, ...] | list[str]) -> dict[str, str]:
    return {name: name for name in names}


def _names(lab: Lab) -> tuple[str, ...]:
    return outline(lab).names


def readable_table(lab: Lab) -> Dataset | None:
    """Return the table, or None if it cannot be read with the present choices."""
    with suppress(KNNLabError, MemoryError):  # the page reports it
        return lab.table
    return None
