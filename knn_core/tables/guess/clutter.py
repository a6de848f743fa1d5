"""Rows that are not data: blanks, comments, repeated headers, captions and totals."""

import re

import numpy as np
import pyarrow.compute as pc

from knn_core.arrays import Bools, Ints
from knn_core.tables.cells.numbers import NUMBER_GAPS, is_number
from knn_core.tables.formats.dialect import COMMENT_MARKS
from knn_core.tables.grid import Grid, is_filled, pick

_TOTAL = re.compile(r"(grand |sub)?(totals?|sum|summe|gesamt|итого|合计|合計)\W*")
_STATISTIC = re.compile(r"(average|avg|mean|median|count|min|max)\W*")  # these can also be a name or a class


def sparse_rows(grid: Grid) -> tuple[Bools, Bools]:
    """Rows with exactly one filled cell, and rows with none. Most are ruled out by the first two columns."""
    filled, open_rows = np.zeros(len(grid.lengths), np.int8), np.arange(len(grid.lengths))
    for column in grid.columns:
        filled[open_rows] += is_filled(pick(column, open_rows))
        open_rows = open_rows[filled[open_rows] < 2]
        if not len(open_rows):
            break
    return filled == 1, filled == 0


def comment_rows(grid: Grid, unusual: Bools) -> Bools:
    """A row of the usual shape is data or a header even if it starts with #, as colours and `#,name` do."""
    rows, comments = np.flatnonzero(unusual), np.zeros(len(unusual), bool)
    starts = (text.strip().lower() for text in pick(grid.columns[0], rows).to_pylist())
    comments[rows] = [text.startswith(COMMENT_MARKS) and text not in NUMBER_GAPS for text in starts]
    return comments


def repeats_of(headings: list[str], grid: Grid, rows: Ints) -> Bools:
    """Rows that repeat the header, as when files are pasted together."""
    repeats, suspects = np.zeros(len(rows), bool), np.arange(len(rows) if any(headings) else 0)
    for heading, column in zip(headings, grid.columns, strict=False):
        if heading and len(suspects):
            suspects = suspects[pc.binary_length(pick(column, rows[suspects])).to_numpy() >= len(heading)]
            cells = pc.ascii_lower(pc.utf8_trim_whitespace(pick(column, rows[suspects])))
            suspects = suspects[pc.equal(cells, pc.ascii_lower(heading)).to_numpy()]
    repeats[suspects] = True
    return repeats


def captions(grid: Grid, rows: Ints, lone: Bools, blank: Bools, repeated: Bools, usual: int) -> Bools:
    """Lone words in the first column that are set apart from the data: section titles and footnotes."""
    found = np.zeros(len(rows), bool)
    if usual > 1 and not lone[rows].all():
        apart = (grid.lengths[rows] < usual) | blank[rows - 1] & (rows > 0) | np.r_[repeated[1:], False]
        suspects = np.flatnonzero(lone[rows] & apart)
        texts = [text.strip() for text in pick(grid.columns[0], rows[suspects]).to_pylist()]
        found[suspects] = [not is_number(text) and text.lower() not in NUMBER_GAPS for text in texts]
    return found


def totals(grid: Grid, rows: Ints) -> Bools:
    """Closing rows whose only word is Total, Average or the like, where that is not a value of the column."""
    found, sure = np.zeros(len(rows), bool), False
    for place in range(len(rows) - 1, max(len(rows) - 8, 0), -1):
        before, row = grid.rows(rows[place - 1 : place + 1])
        words = [(at, cell) for at, cell in enumerate(row) if cell.lower() not in NUMBER_GAPS and not is_number(cell)]
        at, word = words[0] if len(words) == 1 else (0, "")
        if (_TOTAL.fullmatch(word.lower()) or _STATISTIC.fullmatch(word.lower())) and not any(row[:at]):
            above = pc.utf8_trim_whitespace(pick(grid.columns[at], rows[:place]))
            found[place] = not pc.any(pc.equal(above, word)).as_py()
            unlike_data = is_number(before[at]) or sum(map(bool, row)) < sum(map(bool, before))
            sure |= unlike_data or rows[place] - rows[place - 1] > 1 or bool(_TOTAL.fullmatch(word.lower()))
        if not found[place] and sum(map(bool, row)) > 1:
            break
    return found & (sure or found.sum() > 1)
