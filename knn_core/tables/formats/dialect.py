"""Guess which character separates the cells of a text file."""

import csv
import io
import re
from collections import Counter
from itertools import islice

from knn_core.origin.options import SEPARATORS
from knn_core.tables.cells.numbers import is_number

COMMENT_MARKS = ("#", "%", "//", "```", "~~~")

_SAMPLE_BYTES = 1 << 18
_SAMPLE_ROWS = 120
_UNSPLIT_CELL = re.compile(r"[\t;|,]|^[-+]?[\d.]+ +\S|\S +[-+]?[\d.]+$")  # this finds a cell that looks like two


def sample_of(text: bytes) -> str:
    """Return the first lines of the text that are neither blank nor comments."""
    lines = text[:_SAMPLE_BYTES].splitlines()
    if len(text) > _SAMPLE_BYTES and len(lines) > 1:
        lines.pop()  # the last line may be cut in half
    filled = list(islice((line.decode(errors="ignore") for line in lines if line.strip(b" \t,;|")), 8 * _SAMPLE_ROWS))
    plain = [line for line in filled if not line.lstrip().startswith(COMMENT_MARKS)]
    chosen = plain if len(plain) > 1 else filled  # if nearly all lines look like comments, they are the data
    return "\n".join(chosen[:_SAMPLE_ROWS])


def split_rows(sample: str, separator: str) -> list[list[str]]:
    """Split a short text into rows of cells. A text that cannot be parsed gives no rows."""
    if separator == " ":
        sample = re.sub(r"(?m)^ +| +$", "", sample.replace("\t", " "))
    try:
        lines = io.StringIO(sample, newline="")
        return list(csv.reader(lines, delimiter=separator, skipinitialspace=True))
    except csv.Error:
        return []


def usual_width(rows: list[list[str]]) -> int:
    """Return the commonest number of cells in a row. Rows of one cell count as titles, unless most rows are such."""
    counts = Counter(len(row) for row in rows if len(row) > 1)
    if counts.total() * 4 < len(rows) or not counts:
        return 1
    return max(counts, key=lambda width: (counts[width], width))


def guess_separator(sample: str) -> str:
    """Return the separator that gives rows of equal length with clean cells.

    Equal length is not enough: `5,4 3,7 a` splits evenly on commas too, but leaves cells such as `4 3`.
    """
    return max(SEPARATORS.values(), key=lambda separator: _separator_score(sample, separator))


def _separator_score(sample: str, separator: str) -> float:
    """Score how well a separator splits the sample. Higher is better, and -1 means that it does not fit at all."""
    if separator not in sample:
        return -1
    rows = split_rows(sample, separator)
    width = usual_width(rows)
    if width == 1:
        return -1
    even_rows = [row for row in rows if len(row) == width]
    all_are_even = len(even_rows) == len(rows)
    if separator == ":":  # it is common in times and codes, so it is taken only when no other mark fits
        return -0.5 if all_are_even else -1
    cells = [cell.strip() for row in even_rows[-20:] for cell in row[:20]]
    cleanness = sum(map(_cell_score, cells)) / len(cells)
    # Spaces are everywhere. Any other mark that is in every line, the header's too, is seldom there by chance.
    if separator == " ":
        bonus = 0.0
    elif all_are_even:
        bonus = 0.7
    else:
        bonus = 0.1
    return 2 * len(even_rows) / len(rows) + cleanness + bonus


def _cell_score(cell: str) -> float:
    """Score a cell as evidence: a number speaks for the separator, and a cell that looks like two speaks against it."""
    if is_number(cell):
        return 1
    if _UNSPLIT_CELL.search(cell):
        return -0.8
    return 0.0
