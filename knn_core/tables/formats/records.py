"""JSON: a list of records, one record to a line, or a record of columns."""

import json
import re
from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import Any

import pyarrow as pa

from knn_core.errors import KNNLabError
from knn_core.origin.grid import Grid, bare_grid
from knn_core.tables.cells.numbers import is_number
from knn_core.tables.limits import Limits

_NO_TABLE = 'The JSON file holds no list of records such as [{"size": 1.5, "kind": "a"}, …].'
_DECODER = json.JSONDecoder(parse_int=str, parse_float=str, parse_constant=str)  # numbers stay as they were written
_COMPARED = 50  # rows and columns, to see which is which
_SPACE = re.compile(r"[\s,]*")


def is_json(text: bytes) -> bool:
    return re.match(rb'\s*(\{\s*["}]|\[\s*[\[{\]]|\[[^\n\]]*\]\s*$)', text[:4096]) is not None


def read_json(text: bytes, limits: Limits) -> Grid:
    limits.check("cells", text.count(b",") / 2)  # half may be inside text
    columns: dict[str, list[str]] = {}
    count = 0
    try:
        for record in _records(text.decode().strip()):
            for name, value in _flattened(record):
                if name not in columns:
                    limits.check_shape(count, len(columns) + 1)
                column = columns.setdefault(name, [])
                column += [""] * (count - len(column))
                column[count:] = [value]
            count += 1
            limits.check_shape(count, len(columns))
    except json.JSONDecodeError as error:
        raise KNNLabError(f"The JSON file has a fault in line {error.lineno:,}: {error.msg.lower()}.") from None
    except RecursionError:
        raise KNNLabError(_NO_TABLE) from None
    if not columns:
        raise KNNLabError(_NO_TABLE)
    try:
        cells = [pa.chunked_array([column + [""] * (count - len(column))], pa.string()) for column in columns.values()]
    except UnicodeError:
        raise KNNLabError("The JSON file holds text that is not valid Unicode.") from None
    return bare_grid(list(columns), cells, "JSON", row_names=int(next(iter(columns)) == ""))


def _records(text: str) -> Iterator[Any]:
    """One at a time where the layout allows, since all together would take ten times the file's memory."""
    if text.startswith("["):
        if not text.endswith("]"):
            raise KNNLabError("The JSON file is cut short: its list is not closed.")
        at, end = 1, len(text) - 1
    else:
        first, at = _DECODER.raw_decode(text)
        yield from _inside(first) if at == len(text) else [first]
        end = len(text)
    while (at := _SPACE.match(text, at).end()) < end:  # type: ignore[union-attr]
        record, at = _DECODER.raw_decode(text, at)
        yield record


def _inside(whole: dict[str, Any]) -> list[Any]:
    """The records of a file that is one object: its longest list of them, its columns, or else itself."""
    values = list(whole.values())
    if isinstance(whole.get("columns"), list) and all(isinstance(row, list) for row in whole.get("data") or [None]):
        return [dict(zip(map(str, whole["columns"]), row, strict=False)) for row in whole["data"]]
    if lists := [value for value in values if isinstance(value, list) and value and isinstance(value[0], dict)]:
        return max(lists, key=len)
    if values and all(isinstance(value, list) and len(value) == len(values[0]) for value in values):
        return [dict(zip(whole, row, strict=True)) for row in zip(*values, strict=True)]
    if values and all(isinstance(value, dict) and value.keys() == values[0].keys() for value in values):
        if _is_by_row(values):
            return [{"": name, **record} for name, record in whole.items()]
        return [{name: column[row] for name, column in whole.items()} for row in values[0]]
    return [whole]


def _is_by_row(inner: list[dict[str, Any]]) -> bool:
    """Whether each inner record is a row, or a column. The cells of a column look alike, as a row's need not."""
    if any(map(str.isdecimal, inner[0])):
        return False
    names = list(inner[0])[:_COMPARED]
    looks = [[_look(record[name]) for name in names] for record in inner[:_COMPARED]]
    within, across = _unlike_neighbours(looks), _unlike_neighbours(list(zip(*looks, strict=True)))
    return len(inner) > len(inner[0]) if within == across else within > across


def _look(value: Any) -> str:
    """Such as 99.9 for a number with two digits before the point, and nothing for a word."""
    text = str(value)
    return re.sub(r"\d", "9", re.sub(r"\.\d+", ".9", text)) if is_number(text) else ""


def _unlike_neighbours(lines: Sequence[Sequence[str]]) -> float:
    changes = [before != after for line in lines for before, after in pairwise(line)]
    return sum(changes) / max(len(changes), 1)


def _flattened(record: Any, prefix: str = "") -> Iterator[tuple[str, str]]:
    """{"size": {"cm": 3}} has the column size.cm, and a list has a column for each of its places."""
    if not isinstance(record, dict):
        raise KNNLabError(_NO_TABLE)
    for name, value in record.items():
        if isinstance(value, dict | list):
            yield from _flattened(value if isinstance(value, dict) else dict(enumerate(value, 1)), f"{prefix}{name}.")
        else:
            yield f"{prefix}{name}", "" if value is None else str(value).lower() if isinstance(value, bool) else value
