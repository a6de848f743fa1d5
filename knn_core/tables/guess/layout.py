"""Find the table in a grid: its header and rows, without titles, comments, units or totals."""

import re
from dataclasses import replace

import numpy as np

from knn_core.arrays import Ints
from knn_core.errors import KNNLabError, counted, listed
from knn_core.origin.grid import Cells, Grid, Table, is_filled, pick
from knn_core.origin.names import distinct_names
from knn_core.tables.cells.numbers import is_number
from knn_core.tables.guess import clutter
from knn_core.tables.guess.blocks import filled_down
from knn_core.tables.guess.header import Training, count_footers, find_header
from knn_core.tables.guess.totals import totals

_HEAD_ROWS = 60
_ORANGE_TYPES = {"c", "continuous", "d", "discrete", "s", "string", "text", "t", "time"}


def find_table(grid: Grid, header: bool | None, notes: list[str], like: Training | None = None) -> Table:
    """`like` describes the training file, when this one is to be matched to it."""
    if grid.bare and grid.names:
        numbers = np.arange(len(grid.lengths)) + grid.first_row
        return Table(distinct_names(grid.names), grid.columns, numbers, True, grid.row_names, grid.label)
    lone, blank = clutter.sparse_rows(grid)
    lengths = grid.lengths
    if blank.all():
        raise KNNLabError("The file is empty.")
    usual = int(np.bincount(lengths[~blank & (~lone | lone[~blank].all())]).argmax())
    comments = clutter.comment_rows(grid, ~blank & (lone | (lengths != usual)))
    rows = np.flatnonzero(~blank & ~comments)
    skipped: list[int] = np.flatnonzero(comments).tolist()
    if not len(rows):
        raise KNNLabError("The file holds only comments and no rows of data.")

    headings, named_width = list(grid.names or ()), len(grid.names or ())
    label = None
    at: int | None
    if grid.names is None:
        head = rows[:_HEAD_ROWS]
        first_rows = grid.rows(head)
        if header is not False and _is_orange(first_rows):
            at, start = 0, 2 + (head[2] == head[1] + 1)
            label = next((name for name, flag in zip(*first_rows[:3:2], strict=True) if flag == "class"), None)
        else:
            at, start = find_header(first_rows, head, lengths[head], header, like)
        if at is not None:
            headings, named_width = first_rows[at], int(lengths[rows[at]])
        skipped += [row for number, row in enumerate(rows[:start]) if number != at]
        rows = rows[start:]
        if like and like.keep_all and grid.separator and usual > 1:  # a line of bare separators is a row of gaps
            first = head[at] + 1 if at is not None else head[start]
            rows = np.union1d(rows, first + np.flatnonzero((blank & (lengths > 1))[first:]))
    stray = clutter.repeats_of(headings, grid, rows)
    clutter.check_order(headings, grid, rows[~stray])
    if grid.names is None and len(rows) and not (like and like.keep_all):
        stray |= clutter.captions(grid, rows, lone, blank, stray, usual) | totals(grid, rows)
        stray[0] |= start < len(first_rows) and not "".join(first_rows[start]).strip("-–—")  # units, where none has one
        stray[len(rows) - count_footers(first_rows[start:-1] or first_rows, grid.rows(rows[-5:])) :] = True
    skipped, rows = sorted([*skipped, *rows[stray]]), rows[~stray]
    if not len(rows):
        raise KNNLabError("The file has a header but no rows of data.")
    if skipped:
        texts = [" ".join(filter(None, row)) for row in grid.rows(skipped[:3])]
        more = f" and {len(skipped) - 3:,} more" if len(skipped) > 3 else ""
        notes.append(
            f"Skipped {counted(len(skipped), 'row')} of titles, comments, units or totals: {listed(texts)}{more}."
        )
    if like and like.keep_all and len(sums := rows[totals(grid, rows)]):
        notes.append(f"Row {sums[0] + grid.first_row:,} looks like a total, but is predicted like any other.")

    cells = [pick(column, rows) for column in grid.columns]
    numbers = rows + grid.first_row
    if grid.names is None and 0 < named_width == usual - 1 and _first_is_unnamed(cells[0], cells[usual - 1]):
        headings, named_width = ["", *headings[:-1]], usual
    # A training file may leave its last columns unnamed. Extra cells in a second file, or from `New York` between
    # spaces, have shifted the others.
    may_be_cut = grid.separator == " " and not all(map(is_number, grid.rows(rows[:1])[0][:named_width]))
    width = named_width if grid.names or (headings and (like or may_be_cut)) else max(named_width, usual)
    _check_lengths(cells, lengths[rows], numbers, width, usual, notes)
    table = replace(_named(cells, headings, numbers, like.width if like else 0), label=label)
    return table if like and like.keep_all else filled_down(table, notes)  # new rows come back as they were written


def _is_orange(rows: list[list[str]]) -> bool:
    """Orange's tables have a row of names, a row of types, and a row of flags that may be empty."""
    if len(rows) < 4 or not all(rows[0]) or sum(kind in _ORANGE_TYPES for kind in rows[1]) * 2 <= len(rows[1]):
        return False
    return set(rows[2]) <= {"", "class", "meta", "ignore", "weight"} or any(map(is_number, rows[2]))


def _first_is_unnamed(first: Cells, last: Cells) -> bool:
    """With one heading too few, it is missing above row names, as R writes them, or above words before numbers."""
    starts, ends = ([text.strip() for text in cells[:_HEAD_ROWS].to_pylist()] for cells in (first, last))
    return any(ends) and (
        _names_rows(first) or (not any(map(is_number, starts)) and all(map(is_number, filter(None, ends))))
    )


def _names_rows(cells: Cells) -> bool:
    """Whether the cells count 1, 2, 3, or all differ and are words or too many to differ by chance."""
    texts = [text.strip() for text in cells[:_HEAD_ROWS].to_pylist()]
    steps = zip(["0", *texts], texts, strict=False)
    if all(
        text == "1" or (before.isascii() and before.isdigit() and text == str(int(before[:18]) + 1))
        for before, text in steps
    ):
        return True
    whole = all(text.isdecimal() for text in texts)
    return len(set(texts)) == len(texts) and (len(texts) > 8 if whole else not any(map(is_number, texts)))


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
    return Table(names, [cells[number] for number in used], numbers, has_header, int(has_header and not headings[0]))


def _empty(cells: Cells) -> bool:
    return not cells[0].as_py().strip() and not is_filled(cells).any()


def _check_lengths(cells: list[Cells], lengths: Ints, numbers: Ints, width: int, usual: int, notes: list[str]) -> None:
    for column in cells[width:]:
        if (spilled := is_filled(column)).any():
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
