"""Read JSON into a grid. The file may be a list of records, have one record on each line, or be a record of columns.

A record is a JSON object that stands for one row, such as {"size": 1.5, "kind": "a"}.
"""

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
_COMPARED = 50  # this many rows and columns are compared, to see which is which
_SPACE = re.compile(r"[\s,]*")


def is_json(text: bytes) -> bool:
    """Tell whether the text starts like JSON."""
    return re.match(rb'\s*(\{\s*["}]|\[\s*[\[{\]]|\[[^\n\]]*\]\s*$)', text[:4096]) is not None


def read_json(text: bytes, limits: Limits) -> Grid:
    """Read JSON, given as UTF-8, into a grid. A record that lacks a key gets an empty cell in that column."""
    limits.check("cells", text.count(b",") / 2)  # half of the commas may be inside text
    columns: dict[str, list[str]] = {}
    count = 0
    try:
        for record in _records(text.decode().strip()):
            for name, value in _flattened(record):
                if name not in columns:
                    limits.check_shape(count, len(columns) + 1)
                column = columns.setdefault(name, [])
                column += [""] * (count - len(column))
                if len(column) > count:  # the record has given this name before, and the last value counts
                    column[count] = value
                else:
                    column.append(value)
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
    names = list(columns)
    row_names = 1 if names[0] == "" else 0  # a first column without a name holds the names of the rows
    return bare_grid(names, cells, "JSON", row_names=row_names)


def _records(text: str) -> Iterator[Any]:
    """Yield the records, one at a time where the layout allows. All together would take ten times the file's memory."""
    if text.startswith("["):
        if not text.endswith("]"):
            raise KNNLabError("The JSON file is cut short: its list is not closed.")
        at, end = 1, len(text) - 1
    else:
        first, at = _DECODER.raw_decode(text)
        if at == len(text):
            yield from _records_in_object(first)
        else:
            yield first
        end = len(text)
    while (at := _SPACE.match(text, at).end()) < end:  # type: ignore[union-attr]
        record, at = _DECODER.raw_decode(text, at)
        yield record


def _records_in_object(whole: dict[str, Any]) -> list[Any]:
    """Find the records in a file that is one JSON object. An object of no known layout is itself the only record."""
    values = list(whole.values())
    # The names and the rows may be apart: {"columns": ["a", "b"], "data": [[1, 2], ...]}.
    data = whole.get("data")
    if isinstance(whole.get("columns"), list) and isinstance(data, list) and all(isinstance(row, list) for row in data):
        return [dict(zip(map(str, whole["columns"]), row, strict=False)) for row in data]
    # The records may be in a list, and then the longest list is taken: {"results": [{"a": 1}, ...]}.
    if lists := [value for value in values if isinstance(value, list) and value and isinstance(value[0], dict)]:
        return max(lists, key=len)
    # Each value may be a column: {"a": [1, 2], "b": [3, 4]}.
    if values and all(isinstance(value, list) and len(value) == len(values[0]) for value in values):
        return [dict(zip(whole, row, strict=True)) for row in zip(*values, strict=True)]
    # Each value may be an object with the same keys, which is either a row or a column.
    if values and all(isinstance(value, dict) and value.keys() == values[0].keys() for value in values):
        if _is_by_row(values):
            return [{"": name, **record} for name, record in whole.items()]
        return [{name: column[row] for name, column in whole.items()} for row in values[0]]
    return [whole]


def _is_by_row(inner: list[dict[str, Any]]) -> bool:
    """Tell whether the inner objects are rows, and not columns. A column's cells look alike, but a row's need not."""
    if any(map(str.isdecimal, inner[0])):
        return False
    names = list(inner[0])[:_COMPARED]
    patterns = [[_digit_pattern(record[name]) for name in names] for record in inner[:_COMPARED]]
    within, across = _share_of_changes(patterns), _share_of_changes(list(zip(*patterns, strict=True)))
    return len(inner) > len(inner[0]) if within == across else within > across


def _digit_pattern(value: Any) -> str:
    """Return how a value looks: "99.9" for any number with two digits and a fraction, and "" for a word."""
    text = str(value)
    return re.sub(r"\d", "9", re.sub(r"\.\d+", ".9", text)) if is_number(text) else ""


def _share_of_changes(lines: Sequence[Sequence[str]]) -> float:
    """Return the share of cells that differ from the cell before them in their line."""
    changes = [before != after for line in lines for before, after in pairwise(line)]
    return sum(changes) / max(len(changes), 1)


def _flattened(record: Any, prefix: str = "") -> Iterator[tuple[str, str]]:
    """Yield the column name and the text of each value in a record, including the nested values.

    For example, {"size": {"cm": 3}} has the column size.cm. A list has a column for each of its places.
    """
    if not isinstance(record, dict):
        raise KNNLabError(_NO_TABLE)
    for name, value in record.items():
        column = f"{prefix}{name}"
        if isinstance(value, dict):
            yield from _flattened(value, f"{column}.")
        elif isinstance(value, list):
            yield from _flattened(dict(enumerate(value, 1)), f"{column}.")
        elif value is None:
            yield column, ""
        elif isinstance(value, bool):
            yield column, str(value).lower()
        else:
            yield column, value
