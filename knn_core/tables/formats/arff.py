"""Read ARFF, the text format of the machine-learning program Weka.

The file declares its columns in @attribute lines, and its rows follow a @data line. A dense row lists every value, as
in `1.5,0,red`. A sparse row lists column numbers with their values, as in `{0 1.5, 2 red}`.
"""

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
    """Tell whether the text is an ARFF file."""
    if re.match(rb"(?:\s|%[^\r\n]*+)*+@(?:relation|attribute)\s", text, re.IGNORECASE):
        return True
    # The attributes may come below a comment in which one line has lost its % mark.
    return text.startswith(b"%") and re.search(rb"(?im)^@attribute\s", text[: 1 << 16]) is not None


def read_arff(text: bytes, limits: Limits) -> Grid:
    """Read an ARFF file, given as UTF-8, into a grid."""
    # A huge file is refused early. Only half of its lines are counted, because some may be blank or comments.
    limits.check("rows", text.count(b"\n") / 2)
    lines = [line.decode().strip() for line in text.splitlines()]
    start = next((number for number, line in enumerate(lines, 1) if line.lower().startswith("@data")), 0)
    attributes = [
        (_unquoted(match[1]), _tokens(match[2])) for line in lines[:start] if (match := _ATTRIBUTE.match(line))
    ]
    if not attributes:
        raise KNNLabError("The ARFF file needs @attribute lines followed by a @data line.")
    if any(_starts_with(kind, "relational") for _, kind in attributes):
        raise KNNLabError("The ARFF file has a relational attribute; a table has one value in a cell.")
    limits.check_shape(len(lines) - start, len(attributes))

    categorical = frozenset(name for name, kind in attributes if _starts_with(kind, "{"))
    defaults = [_sparse_default(kind) for _, kind in attributes]
    rows, notes = [], []
    for number, line in enumerate(lines[start:], start + 1):
        if not _SPECIAL.search(line):
            rows.append(line.split(",") if line else [])
            continue
        tokens = _tokens(line)
        if len(tokens) > 3 and tokens[-3] == "{" and tokens[-1] == "}":  # the row ends in a weight, such as {2}
            tokens, notes = tokens[:-3], ["The rows' weights were not used: every row counts once."]
        if _starts_with(tokens, "{"):
            rows.append(_dense_row(tokens[1:-1], defaults, number))
        else:
            rows.append(list(map(_unquoted, tokens)))
    if not any(rows):
        raise KNNLabError("The file has a header but no rows of data.")
    limits.check_shape(len(rows), max(map(len, rows)))
    names, lengths = tuple(name for name, _ in attributes), np.array([len(row) for row in rows])
    return Grid(columns_of(rows), lengths, "ARFF", first_row=start + 1, names=names, declared=categorical, notes=notes)


def _tokens(line: str) -> list[str]:
    """Split a line into values and braces, and drop its comment."""
    return [token for token in _TOKEN.findall(line) if not token.startswith("%")]


def _starts_with(tokens: list[str], first: str) -> bool:
    return bool(tokens) and tokens[0] == first


def _sparse_default(kind: list[str]) -> str:
    """Return the value of a cell that a sparse row leaves out: the attribute's first category, or else zero."""
    if _starts_with(kind, "{") and len(kind) > 1:
        return _unquoted(kind[1])
    return "0"


def _unquoted(token: str) -> str:
    """Remove a token's quotes, and resolve its backslash escapes."""
    if token[0] == token[-1] and token[0] in "'\"":
        token = token[1:-1]
    if not token:
        return ""
    return re.sub(r"\\(.)", lambda escape: _ESCAPES.get(escape[1], escape[1]), token).strip()


def _dense_row(tokens: list[str], defaults: list[str], line: int) -> list[str]:
    """Expand a sparse row, whose tokens are column numbers and values in turn, to a value for every column."""
    row, places = defaults.copy(), tokens[::2]
    if len(tokens) % 2 or not all(
        place.isascii() and place.isdigit() and int(place[:9]) < len(row) for place in places
    ):
        raise KNNLabError(f"Line {line:,} must pair attribute numbers below {len(row):,} with values.")
    for place, value in zip(places, tokens[1::2], strict=True):
        row[int(place[:9])] = _unquoted(value)
    return row
