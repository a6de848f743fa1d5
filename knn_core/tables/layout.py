"""Find the table in a grid: its header and rows, without titles, comments, units or totals."""

import re
from dataclasses import dataclass

import numpy as np
import pyarrow.compute as pc

from knn_core.arrays import Bools, Ints
from knn_core.errors import KNNLabError, counted, listed
from knn_core.tables.dialect import COMMENT_MARKS
from knn_core.tables.grid import Cells, Grid, pick
from knn_core.tables.header import find_header
from knn_core.tables.names import distinct_names
from knn_core.tables.numbers import NUMBER_GAPS, is_number

_TOTAL = re.compile(r"(grand |sub)?(totals?|sum|summe|gesamt|average|avg|mean|median|count|min|max|итого|合计|合計)\W*")
_HEAD_ROWS = 60


@dataclass(frozen=True)
class Table:
    """Named columns of text, exactly as the file has them."""

    names: tuple[str, ...]
    cells: list[Cells]
    row_numbers: Ints  # as a spreadsheet would show them
    has_header: bool
    row_names: bool  # the first column has no heading

    def __len__(self) -> int:
        return len(self.row_numbers)

    def subset(self, positions: Ints) -> "Table":
        cells = [pick(column, positions) for column in self.cells]
        return Table(self.names, cells, self.row_numbers[positions], self.has_header, self.row_names)


def find_table(grid: Grid, header: bool | None, notes: list[str], like: Table | None = None) -> Table:
    """`like` is the training table, when this file is to be matched to it."""
    lone, blank = _sparse_rows(grid)
    lengths = grid.lengths
    if blank.all():
        raise KNNLabError("The file is empty.")
    usual = int(np.bincount(lengths[~blank & (~lone | lone[~blank].all())]).argmax())
    comments = _comment_rows(grid, ~blank & (lone | (lengths != usual)))
    rows = np.flatnonzero(~blank & ~comments)
    skipped: list[int] = np.flatnonzero(comments).tolist()
    if not len(rows):
        raise KNNLabError("The file holds only comments and no rows of data.")

    headings, named_width = list(grid.names or ()), len(grid.names or ())
    if grid.names is None:
        head = rows[:_HEAD_ROWS]
        known = None if like is None else like.names if like.has_header else ()
        at, start = find_header(grid.rows(head), head, lengths[head], header, known)
        if at is not None:
            headings, named_width = grid.rows(rows[at : at + 1])[0], int(lengths[rows[at]])
        skipped += [row for number, row in enumerate(rows[:start]) if number != at]
        rows = rows[start:]
    repeated = _repeats_of(headings, grid, rows)
    stray = _captions(grid, rows, lone, blank, repeated, usual) | repeated | _totals(grid, rows)
    skipped, rows = sorted([*skipped, *rows[stray]]), rows[~stray]
    if not len(rows):
        raise KNNLabError("The file has a header but no rows of data.")
    if skipped:
        texts = [" ".join(filter(None, row)) for row in grid.rows(skipped[:3])]
        more = f" and {len(skipped) - 3:,} more" if len(skipped) > 3 else ""
        notes.append(
            f"Skipped {counted(len(skipped), 'row')} of titles, comments, units or totals: {listed(texts)}{more}."
        )

    cells = [pick(column, rows) for column in grid.columns]
    numbers = rows + grid.first_row
    if grid.names is None and 0 < named_width == usual - 1 and not _empty(cells[usual - 1]):
        headings, named_width = ["", *headings[:-1]], usual  # R writes no heading above its row names
    _check_lengths(cells, lengths[rows], numbers, named_width if grid.names else max(named_width, usual), usual, notes)
    return _named(cells, headings, numbers, len(like.names) if like else 0)


def _named(cells: list[Cells], headings: list[str], numbers: Ints, expected: int) -> Table:
    """Name the columns, and drop those with neither a heading nor a value."""
    if len(headings) > len(cells):
        raise KNNLabError(f"The file declares {len(headings):,} columns, but its rows have {len(cells):,} cells.")
    has_header, headings = bool(headings), headings + [""] * (len(cells) - len(headings))
    used = [number for number, column in enumerate(cells) if headings[number] or not _empty(column)]
    if not has_header:  # position is all that identifies these columns
        used = list(range(max(used[-1] + 1, min(expected, len(cells)))))
    headings = [headings[number] for number in used]
    headings[0] = re.sub(r"^[#%] +(?=\S)(?!of\b)", "", headings[0])
    names = distinct_names(headings)
    return Table(names, [cells[number] for number in used], numbers, has_header, has_header and not headings[0])


def _filled(cells: Cells) -> Bools:
    return pc.binary_length(pc.utf8_trim_whitespace(cells)).to_numpy() > 0


def _empty(cells: Cells) -> bool:
    return not cells[0].as_py().strip() and not _filled(cells).any()


def _sparse_rows(grid: Grid) -> tuple[Bools, Bools]:
    """Rows with exactly one filled cell, and rows with none. Most are ruled out by the first two columns."""
    filled, open_rows = np.zeros(len(grid.lengths), np.int8), np.arange(len(grid.lengths))
    for column in grid.columns:
        filled[open_rows] += _filled(pick(column, open_rows))
        open_rows = open_rows[filled[open_rows] < 2]
        if not len(open_rows):
            break
    return filled == 1, filled == 0


def _comment_rows(grid: Grid, unusual: Bools) -> Bools:
    """A row of the usual shape is data or a header even if it starts with #, as colours and `#,name` do."""
    rows, comments = np.flatnonzero(unusual), np.zeros(len(unusual), bool)
    starts = (text.strip().lower() for text in pick(grid.columns[0], rows).to_pylist())
    comments[rows] = [text.startswith(COMMENT_MARKS) and text not in NUMBER_GAPS for text in starts]
    return comments


def _repeats_of(headings: list[str], grid: Grid, rows: Ints) -> Bools:
    """Rows that repeat the header, as when files are pasted together."""
    repeats, suspects = np.zeros(len(rows), bool), np.arange(len(rows) if any(headings) else 0)
    for heading, column in zip(headings, grid.columns, strict=False):
        if heading and len(suspects):
            same = pc.equal(
                pc.ascii_lower(pc.utf8_trim_whitespace(pick(column, rows[suspects]))), pc.ascii_lower(heading)
            )
            suspects = suspects[same.to_numpy()]
    repeats[suspects] = True
    return repeats


def _captions(grid: Grid, rows: Ints, lone: Bools, blank: Bools, repeated: Bools, usual: int) -> Bools:
    """Lone words in the first column that are set apart from the data: section titles and footnotes."""
    captions = np.zeros(len(rows), bool)
    if usual > 1 and not lone[rows].all():
        apart = (grid.lengths[rows] < usual) | blank[rows - 1] & (rows > 0) | np.r_[repeated[1:], False]
        suspects = np.flatnonzero(lone[rows] & apart)
        texts = [text.strip() for text in pick(grid.columns[0], rows[suspects]).to_pylist()]
        captions[suspects] = [not is_number(text) and text.lower() not in NUMBER_GAPS for text in texts]
    return captions


def _totals(grid: Grid, rows: Ints) -> Bools:
    """Closing rows whose only word is Total, Average or the like, where that is not a value of the column."""
    totals = np.zeros(len(rows), bool)
    for place in range(len(rows) - 1, max(len(rows) - 8, 0), -1):
        row = grid.rows(rows[place : place + 1])[0]
        words = [(at, cell) for at, cell in enumerate(row) if cell.lower() not in NUMBER_GAPS and not is_number(cell)]
        if len(words) == 1 and _TOTAL.fullmatch(words[0][1].lower()):
            at, word = words[0]
            above = pc.utf8_trim_whitespace(pick(grid.columns[at], rows[:place]))
            totals[place] = not any(row[:at]) and not pc.any(pc.equal(above, word)).as_py()
        if not totals[place] and sum(map(bool, row)) > 1:
            break
    return totals


def _check_lengths(cells: list[Cells], lengths: Ints, numbers: Ints, width: int, usual: int, notes: list[str]) -> None:
    for column in cells[width:]:
        if (spilled := _filled(column)).any():
            row = spilled.argmax()
            raise KNNLabError(
                f"Row {numbers[row]:,} has {lengths[row]:,} cells where the table has {width:,}; "
                "put quotes around any text that contains the separator."
            )
    while usual > 1 and _empty(cells[usual - 1]):
        usual -= 1
    if len(short := numbers[lengths < usual]):
        notes.append(
            f"{counted(len(short), 'row')} had too few cells (first: row {short[0]:,}); the last count as missing."
        )
