"""Which character separates the cells of a text file."""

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
_LEFTOVER = re.compile(r"[\t;|,]|^[-+]?[\d.]+ +\S|\S +[-+]?[\d.]+$")  # a cell that still looks like two


def sample_of(text: bytes) -> str:
    """The first lines that are neither blank nor comments."""
    lines = text[:_SAMPLE_BYTES].splitlines()
    lines = lines[:-1] if len(text) > _SAMPLE_BYTES and len(lines) > 1 else lines
    filled = list(islice((line.decode(errors="ignore") for line in lines if line.strip(b" \t,;|")), 8 * _SAMPLE_ROWS))
    plain = [line for line in filled if not line.lstrip().startswith(COMMENT_MARKS)]
    return "\n".join((plain if len(plain) > 1 else filled)[:_SAMPLE_ROWS])


def split_rows(sample: str, separator: str) -> list[list[str]]:
    if separator == " ":
        sample = re.sub(r"(?m)^ +| +$", "", sample.replace("\t", " "))
    try:
        lines = io.StringIO(sample, newline="")
        return list(csv.reader(lines, delimiter=separator, skipinitialspace=True))
    except csv.Error:
        return []


def usual_width(rows: list[list[str]]) -> int:
    """The commonest number of cells in a row. One-cell rows are titles, unless nearly all are such."""
    counts = Counter(len(row) for row in rows if len(row) > 1)
    if counts.total() * 4 < len(rows) or not counts:
        return 1
    return max(counts, key=lambda width: (counts[width], width))


def guess_separator(sample: str) -> str:
    """The separator that gives even rows of clean cells: `5,4 3,7 a` splits evenly on commas too, but not cleanly."""

    def merit(separator: str) -> float:
        rows = split_rows(sample, separator) if separator in sample else []
        width = usual_width(rows)
        if width == 1:
            return -1
        even = [row for row in rows if len(row) == width]
        if separator == ":":  # it is common in times and codes, so it is taken only when no other mark fits
            return -0.5 if len(even) == len(rows) else -1
        cells = [cell.strip() for row in even[-20:] for cell in row[:20]]
        clean = sum(1 if is_number(cell) else -0.8 * bool(_LEFTOVER.search(cell)) for cell in cells) / len(cells)
        # Spaces are everywhere. Any other mark that is in every line, the header's too, is seldom there by chance.
        telling = 0 if separator == " " else 0.7 if len(even) == len(rows) else 0.1
        return 2 * len(even) / len(rows) + clean + telling

    return max(SEPARATORS.values(), key=merit)
