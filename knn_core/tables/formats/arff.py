"""Weka's ARFF: declared attributes, then comma-separated or sparse rows."""

import re
from dataclasses import replace

import numpy as np

from knn_core.errors import KNNLabError
from knn_core.tables.formats.delimited import read_delimited
from knn_core.tables.grid import Grid, columns_of
from knn_core.tables.limits import Limits

_WORD = r"""(?:'((?:\\.|[^'\\])*)'|"((?:\\.|[^"\\])*)"|(%s))"""
_ATTRIBUTE = re.compile(r"[ \t]*@attribute\s+" + _WORD % r"[^\s{]+" + r"\s*(.*)", re.IGNORECASE)
_SPARSE_CELL = re.compile(r"(\d{1,9})\s+" + _WORD % r"[^,}]+")
_COMMENT = re.compile(r"""^\s*%.*|\s%[^'"]*$""")
_FIRST_VALUE = re.compile(r"\{\s*" + _WORD % r"[^,}]+")


def is_arff(text: bytes) -> bool:
    return re.match(rb"(?:\s|%[^\r\n]*+)*+@(?:relation|attribute)\s", text, re.IGNORECASE) is not None


def read_arff(text: bytes, limits: Limits) -> Grid:
    lines = [line.decode() for line in text.splitlines()]
    start = next((number for number, line in enumerate(lines, 1) if line.strip().lower().startswith("@data")), 0)
    attributes = [(_word(match, 1), match[4]) for line in lines[:start] if (match := _ATTRIBUTE.match(line))]
    if not attributes:
        raise KNNLabError("The ARFF file needs @attribute lines followed by a @data line.")
    body = [_COMMENT.sub("", line) if "%" in line else line for line in lines[start:]]
    data = "\n".join(body)
    if not data.strip():
        raise KNNLabError("The file has a header but no rows of data.")
    if data.lstrip().startswith("{"):
        limits.check_shape(len(body), len(attributes))
        zeros = [_word(match, 1) if (match := _FIRST_VALUE.match(kind)) else "0" for _, kind in attributes]
        grid = Grid(columns_of([_dense(line, zeros) for line in body]), np.full(len(body), len(zeros)), "")
    else:
        quote = "'" if re.search(r"(?m)(?:^|,) *'", data) else '"'
        grid = read_delimited(
            data.replace("\\" + quote, quote * 2).encode(), "," if "," in data else " ", limits, quote
        )
    nominal = frozenset(name for name, kind in attributes if kind.startswith("{"))
    names = tuple(name for name, _ in attributes)
    return replace(grid, form="ARFF", first_row=start + 1, names=names, categorical=nominal)


def _word(match: re.Match[str], group: int) -> str:
    return re.sub(r"\\(.)", r"\1", match[group] or match[group + 1] or match[group + 2] or "").strip()


def _dense(line: str, zeros: list[str]) -> list[str]:
    """A sparse row lists only the cells that differ from zero, or from an attribute's first value."""
    if not line.strip():
        return []
    row = zeros.copy()
    for match in _SPARSE_CELL.finditer(line):
        if int(match[1]) >= len(row):
            raise KNNLabError(f"A row of the ARFF file sets attribute {match[1]}, but only {len(row)} are declared.")
        row[int(match[1])] = _word(match, 2)
    return row
