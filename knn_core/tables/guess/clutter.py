"""Find the rows that are not data: blanks, comments, repeated headers and captions."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from knn_core.arrays import Bools, Ints
from knn_core.errors import KNNLabError
from knn_core.origin.grid import Grid, is_filled, pick
from knn_core.tables.cells.numbers import MISSING_NUMBER_TEXTS, is_number
from knn_core.tables.formats.dialect import COMMENT_MARKS


def sparse_rows(grid: Grid) -> tuple[Bools, Bools]:
    """Return two masks: the rows with exactly one filled cell, and the rows with none.

    A row is no longer looked at once it has two filled cells, so most rows are settled by the first two columns.
    """
    filled, open_rows = np.zeros(len(grid.lengths), np.int8), np.arange(len(grid.lengths))
    for column in grid.columns:
        filled[open_rows] += is_filled(pick(column, open_rows))
        open_rows = open_rows[filled[open_rows] < 2]
        if not len(open_rows):
            break
    return filled == 1, filled == 0


def comment_rows(grid: Grid, unusual: Bools) -> Bools:
    """Return a mask of the rows that are comments. Only rows of an `unusual` shape can be.

    A row of the usual shape is data or a header even if it starts with #, as colours and `#,name` do.
    """
    rows, comments = np.flatnonzero(unusual), np.zeros(len(unusual), bool)
    starts = (text.strip().lower() for text in pick(grid.columns[0], rows).to_pylist())
    comments[rows] = [text.startswith(COMMENT_MARKS) and text not in MISSING_NUMBER_TEXTS for text in starts]
    return comments


def repeats_of(headings: list[str], grid: Grid, rows: Ints) -> Bools:
    """Return a mask of the `rows` that repeat the header, as happens when files are pasted together."""
    repeats = np.zeros(len(rows), bool)
    if not any(headings):
        return repeats
    suspects = np.arange(len(rows))
    for heading, column in zip(headings, grid.columns, strict=False):
        if heading and len(suspects):
            suspects = suspects[pc.binary_length(pick(column, rows[suspects])).to_numpy() >= len(heading)]
            cells = pc.ascii_lower(pc.utf8_trim_whitespace(pick(column, rows[suspects])))
            suspects = suspects[pc.equal(cells, pc.ascii_lower(heading)).to_numpy()]
    repeats[suspects] = True
    return repeats


def check_order(headings: list[str], grid: Grid, rows: Ints) -> None:
    """Raise an error if one of the `rows` repeats the header in another order.

    The columns would change their meaning below such a row.
    """
    if len(headings) < 3 or not all(headings) or any(map(is_number, headings[:3])):
        return
    suspects = rows[pc.is_in(pick(grid.columns[0], rows), pa.array(headings)).to_numpy()]
    if 0 < len(suspects) < len(rows) / 10:  # many such rows are data
        for number, row in zip(suspects + grid.first_row, grid.rows(suspects[:20]), strict=False):
            if sorted(row) == sorted(headings):
                raise KNNLabError(f"Row {number:,} repeats the header in another order; keep one order throughout.")


def captions(grid: Grid, rows: Ints, lone: Bools, blank: Bools, repeated: Bools, usual: int) -> Bools:
    """Return a mask of the `rows` that are section titles or footnotes.

    Such a row has only words in its first cell, and is set apart from the data.

    Args:
        lone: for each row of the grid, whether it has exactly one filled cell.
        blank: for each row of the grid, whether it has none.
        repeated: for each of the `rows`, whether it repeats the header.
        usual: the usual number of cells in a row.
    """
    found = np.zeros(len(rows), bool)
    if usual > 1 and not lone[rows].all():
        is_short = grid.lengths[rows] < usual
        follows_blank = blank[rows - 1] & (rows > 0)
        precedes_header = np.append(repeated[1:], False)
        apart = is_short | follows_blank | precedes_header
        suspects = np.flatnonzero(lone[rows] & apart)
        texts = [text.strip() for text in pick(grid.columns[0], rows[suspects]).to_pylist()]
        found[suspects] = [not is_number(text) and text.lower() not in MISSING_NUMBER_TEXTS for text in texts]
    return found
