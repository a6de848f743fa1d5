"""Rows that are not data: blanks, comments, repeated headers and captions."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from knn_core.arrays import Bools, Ints
from knn_core.errors import KNNLabError
from knn_core.tables.cells.numbers import NUMBER_GAPS, is_number
from knn_core.tables.formats.dialect import COMMENT_MARKS
from knn_core.tables.grid import Grid, is_filled, pick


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
    repeats = np.zeros(len(rows), bool)
    if not (named := {place: text for place, text in enumerate(headings[: len(grid.columns)]) if text}):
        return repeats
    words = pc.ascii_lower(pa.array(named.values()))
    suspects, shortest = np.arange(len(rows)), min(map(len, named.values()))
    is_in_order = np.ones(len(rows), bool)
    for place, word in zip(named, words, strict=True):
        if len(suspects):
            column = grid.columns[place]
            suspects = suspects[pc.binary_length(pick(column, rows[suspects])).to_numpy() >= shortest]
            cells = pc.ascii_lower(pc.utf8_trim_whitespace(pick(column, rows[suspects])))
            is_in_order[suspects] &= pc.equal(cells, word).to_numpy()
            suspects = suspects[pc.is_in(cells, words).to_numpy()]
    shuffled = rows[suspects[~is_in_order[suspects]]]
    # Among many such rows, or under numbered headings, they are data.
    if 0 < len(shuffled) < len(rows) / 10 and len(named) > 2 and not any(map(is_number, named.values())):
        raise KNNLabError(
            f"Row {shuffled[0] + grid.first_row:,} repeats the header in another order; "
            "give the columns the same order all the way down."
        )
    repeats[suspects] = is_in_order[suspects]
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
