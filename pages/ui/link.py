"""A State as text: the parameters of a link, and the private rest that only the visitor's own browser keeps."""

from collections.abc import Iterable, Mapping
from contextlib import suppress
from dataclasses import replace
from functools import cache
from types import NoneType, UnionType
from typing import Any, get_args, get_origin, get_type_hints

from knn_core.errors import KNNLabError
from knn_core.experiment import Experiment
from knn_core.settings import DECLARED, Cutoff
from knn_core.tables.load import load_table
from knn_core.tables.synthetic import GENERATED
from pages.ui.choices import DECLARATIONS, INLETS, OF_TABLE, OWNERS, PATHS, File, Point, State

Params = dict[str, list[str]]

MOST_POINTS = 2000

_IN_LINKS = {"train_share": "share"}
_OF_NEW_ROWS = [name for name in PATHS if name.startswith("new_")]
_NEVER_LINKED = (*INLETS, *_OF_NEW_ROWS, "has_saved_test", "drawing", "cleared", "pen")
_BLANK = State()


def to_link(state: State) -> Params:
    """Write the choices that differ from the defaults. A link holds nothing about a visitor's own data."""
    hidden = set(_NEVER_LINKED)
    if state.private:
        hidden.update(OF_TABLE)
    if state.data not in GENERATED:
        hidden.update(("size", "noise"))
    return _written(state, [name for name in PATHS if name not in hidden and state.applies(name)])


def from_link(params: Params, before: State = _BLANK) -> State:
    """Return the state that a link describes.

    Choices that no link holds stay as in `before`. An invalid value gives the default.
    """
    state = _read(before, params, [name for name in PATHS if name not in (*_NEVER_LINKED, *OF_TABLE)])
    if state.controls.scale == "none":
        state = state.put(scale=_BLANK.get("scale"), normalize=False)
    if state.private:
        return state
    state = _read(state, params, [name for name in OF_TABLE if name not in _NEVER_LINKED])
    about_columns = [name for name in OF_TABLE if len(PATHS[name]) > 1]
    try:
        if _written(state, about_columns):
            Experiment(load_table(state.data, **state.table.reading.changed()), replace(state.settings, k=1))
    except KNNLabError:
        return _read(state, {}, about_columns)
    return state


def to_snapshot(state: State) -> dict[str, Any]:
    """Return the choices that a reload would lose. For the sample on screen, the link has the rest."""
    tables = {data: _written(replace(state, data=data), OF_TABLE) for data in state.tables}
    return {"own": _written(state, ("file", "pen")), "drawing": state.drawing, "tables": tables}


def from_snapshot(snapshot: Any, state: State) -> State:
    """Restore what a reload lost. The browser is not trusted, so a damaged snapshot restores nothing."""
    try:
        restored = _read(state, snapshot["own"], ("file", "pen"))
        pens, titles = DECLARATIONS["pen"].choices or {}, DECLARATIONS["data"].choices or {}
        drawn = [Point(_number(x), _number(y), pens[name]) for x, y, name in snapshot["drawing"][:MOST_POINTS]]
        for data in snapshot["tables"].keys() & titles.keys():
            is_linked = data == state.data and not state.private
            names = [name for name in OF_TABLE if name in _NEVER_LINKED or not is_linked]
            restored = _read(replace(restored, data=data), snapshot["tables"][data], names)
        if state.file and state.file != restored.file:  # it was uploaded while the snapshot was on its way
            restored = replace(restored, file=state.file, tables={**restored.tables, **state.tables})
        return replace(restored, data=state.data, drawing=tuple(drawn))
    except (AttributeError, LookupError, TypeError, ValueError):
        return state


def _written(state: State, names: Iterable[str]) -> Params:
    values = ((name, state.get(name)) for name in names)
    return {_IN_LINKS.get(name, name): _texts(name, value) for name, value in values if value != _BLANK.get(name)}


def _read(state: State, params: Mapping[str, list[str]], names: Iterable[str]) -> State:
    for name in names:
        state = state.put(**{name: _BLANK.get(name)})
        if texts := params.get(_IN_LINKS.get(name, name)):
            with suppress(ValueError):  # Settings and ReadOptions raise it too
                state = state.put(**{name: _value(name, [str(text) for text in texts])})
    return state


def _texts(name: str, value: Any) -> list[str]:
    if name in DECLARATIONS and (choices := DECLARATIONS[name].choices):
        return [choices[value]]
    if name == "train_share":
        return [f"{value * 100:.12g}"]
    if isinstance(value, bool):
        return [str(value).lower()]
    if isinstance(value, File) or _kind(name) == tuple[str, ...]:
        return [str(part) for part in value]
    return [",".join(map(repr, value)) if type(value) is tuple else str(value)]


def _value(name: str, texts: list[str]) -> Any:
    declared, kind, text = DECLARATIONS.get(name), _kind(name), texts[-1]
    if declared and declared.choices:
        return _chosen(text, declared.choices)
    if name == "train_share":
        return round(_number(text) / 100, 14)
    if kind is bool:
        return _chosen(text, {True: "1", False: "0"})
    if kind is File:
        digest, size, file_name, checksum = texts
        return File(digest, int(size), file_name, checksum)
    if kind == tuple[str, ...]:
        return tuple(texts)
    if get_origin(kind) is tuple:
        return tuple(part(_number(piece)) for part, piece in zip(get_args(kind), text.split(","), strict=True))
    if kind in (str, Cutoff):
        return text
    number = kind(_number(text))
    # Settings check themselves, and a saved run may hold one that lies beyond its slider.
    if declared and declared.span and (name == "k" or name not in DECLARED):
        least, most, _ = declared.span
        if not least <= number <= most:
            raise ValueError(text)
    return number


def _chosen(text: str, choices: Mapping[Any, str]) -> Any:
    for value, title in choices.items():
        if text.casefold() in (title.casefold(), str(value).casefold()):
            return value
    raise ValueError(text)


def _number(text: str) -> float:
    if not abs(number := float(text)) < 1e100:
        raise ValueError(text)
    return number


@cache
def _kind(name: str) -> Any:
    """Return the choice's type, without None."""
    hint = get_type_hints(OWNERS[name])[name]
    is_optional = isinstance(hint, UnionType) and NoneType in get_args(hint)
    return get_args(hint)[0] if is_optional else hint
