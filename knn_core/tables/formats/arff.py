"""Weka's ARFF: declared attributes, then rows that are dense or sparse."""

import re

import numpy as np

from knn_core.errors import KNNLabError
from knn_core.origin.grid import Grid, columns_of
from knn_core.tables.limits import Limits

_QUOTED = r"""'(?:\\.|[^'\\])*'|"(?:\\.|[^"\\])*\""""
_ATTRIBUTE = re.compile(rf"\s*@attribute\s+({_QUOTED}|[^\s{{]+)\s*(.*)", re.IGNORECASE)
_TOKEN = re.compile(rf"{_QUOTED}|[{{}}]|%.*|(?:\\.|[^\s,{{}}%])+")  # commas and blanks only separate
_SPECIAL = re.compile(r"""['"{%\\\s]""")
_ESCAPES = {"n": "\n", "t": "\t", "r": "\r"}


def is_arff(text: bytes) -> bool:
    """It starts as one, or declares its attributes below a comment whose mark was mistyped."""
    starts = re.match(rb"(?:\s|%[^\r\n]*+)*+@(?:relation|attribute)\s", text, re.IGNORECASE)
    return bool(starts or (text[:1] == b"%" and re.search(rb"(?im)^@attribute\s", text[: 1 << 16])))


def read_arff(text: bytes, limits: Limits) -> Grid:
    limits.check("rows", text.count(b"\n") / 2)
    lines = [line.decode().strip() for line in text.splitlines()]
    start = next((number for number, line in enumerate(lines, 1) if line.lower().startswith("@data")), 0)
    attributes = [(_word(match[1]), _tokens(match[2])) for line in lines[:start] if (match := _ATTRIBUTE.match(line))]
    if not attributes:
        raise KNNLabError("The ARFF file needs @attribute lines followed by a @data line.")
    if any(kind[:1] == ["relational"] for _, kind in attributes):
        raise KNNLabError("The ARFF file has a relational attribute; a table has one value in a cell.")
    limits.check_shape(len(lines) - start, len(attributes))

    nominal = frozenset(name for name, kind in attributes if kind[:1] == ["{"])
    zeros = [_word(kind[1]) if kind[:1] == ["{"] and kind[1:] else "0" for _, kind in attributes]
    rows, notes = [], []
    for number, line in enumerate(lines[start:], start + 1):
        if not _SPECIAL.search(line):
            rows.append(line.split(",") if line else [])
            continue
        tokens = _tokens(line)
        if len(tokens) > 3 and tokens[-3] == "{" and tokens[-1] == "}":
            tokens, notes = tokens[:-3], ["The rows' weights were not used: every row counts once."]
        rows.append(_dense(tokens[1:-1], zeros, number) if tokens[:1] == ["{"] else list(map(_word, tokens)))
    if not any(rows):
        raise KNNLabError("The file has a header but no rows of data.")
    limits.check_shape(len(rows), max(map(len, rows)))
    names, lengths = tuple(name for name, _ in attributes), np.array([len(row) for row in rows])
    return Grid(columns_of(rows), lengths, "ARFF", first_row=start + 1, names=names, declared=nominal, notes=notes)


def _tokens(line: str) -> list[str]:
    return [token for token in _TOKEN.findall(line) if not token.startswith("%")]


def _word(token: str) -> str:
    token = token[1:-1] if token[0] == token[-1] and token[0] in "'\"" else token
    return re.sub(r"\\(.)", lambda escape: _ESCAPES.get(escape[1], escape[1]), token).strip() if token else ""


def _dense(tokens: list[str], zeros: list[str], line: int) -> list[str]:
    """A sparse row lists only the cells that differ from zero, or from an attribute's first value."""
    row, places = zeros.copy(), tokens[::2]
    if len(tokens) % 2 or not all(
        place.isascii() and place.isdigit() and int(place[:9]) < len(row) for place in places
    ):
        raise KNNLabError(f"Line {line:,} must pair attribute numbers below {len(row):,} with values.")
    for place, value in zip(places, tokens[1::2], strict=True):
        row[int(place[:9])] = _word(value)
    return row
