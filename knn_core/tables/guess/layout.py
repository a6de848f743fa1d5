"""Find the table in a grid: its header and rows, without titles, comments, units or totals."""

import re
from dataclasses import replace

import numpy as np

from knn_core.arrays import Bools, Ints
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
    """Find the header and the rows of data in a grid of cells, and return them as a table.

    Args:
        grid: all the cells of the file.
        header: whether there is a header, or None to guess.
        notes: a list to which a sentence is added for everything that is skipped or changed.
        like: facts about the training file, if this file is to be matched to it.
    """
    if grid.bare and grid.names:
        numbers = np.arange(len(grid.lengths)) + grid.first_row
        return Table(distinct_names(grid.names), grid.columns, numbers, True, grid.row_names, grid.label)
    lone, blank = clutter.sparse_rows(grid)
    lengths = grid.lengths
    if blank.all():
        raise KNNLabError("The file is empty.")
    usual = _usual_length(lengths, lone, blank)
    keep_all = like is not None and like.keep_all
    comments = clutter.comment_rows(grid, ~blank & (lone | (lengths != usual)))
    rows = np.flatnonzero(~blank & ~comments)
    skipped: list[int] = np.flatnonzero(comments).tolist()
    if not len(rows):
        raise KNNLabError("The file holds only comments and no rows of data.")

    headings, named_width = list(grid.names or ()), len(grid.names or ())
    label = None
    at: int | None  # the index of the header among the rows
    if grid.names is None:
        head = rows[:_HEAD_ROWS]
        first_rows = grid.rows(head)
        if header is not False and _is_orange(first_rows):
            at, start = 0, 2
            has_flags = head[2] == head[1] + 1  # An empty row of flags has already been dropped as a blank row.
            if has_flags:
                start += 1
            label = _orange_label(first_rows)
        else:
            at, start = find_header(first_rows, head, lengths[head], header, like)
        if at is not None:
            headings, named_width = first_rows[at], int(lengths[rows[at]])
        skipped += [row for number, row in enumerate(rows[:start]) if number != at]
        rows = rows[start:]
        if keep_all and grid.separator and usual > 1:  # A line of bare delimiters is a row of missing values.
            first = head[at] + 1 if at is not None else head[start]
            rows = np.union1d(rows, first + np.flatnonzero((blank & (lengths > 1))[first:]))
    stray = clutter.repeats_of(headings, grid, rows)
    clutter.check_order(headings, grid, rows[~stray])
    if grid.names is None and len(rows) and not keep_all:
        stray |= clutter.captions(grid, rows, lone, blank, stray, usual) | totals(grid, rows)
        if start < len(first_rows) and not "".join(first_rows[start]).strip("-–—"):
            stray[0] = True  # A row of dashes is a row of units in which no column has a unit.
        footers = count_footers(first_rows[start:-1] or first_rows, grid.rows(rows[-5:]))
        stray[len(rows) - footers :] = True
    skipped, rows = sorted([*skipped, *rows[stray]]), rows[~stray]
    if not len(rows):
        raise KNNLabError("The file has a header but no rows of data.")
    if skipped:
        notes.append(_skipped_note(grid, skipped))
    if keep_all and len(sums := rows[totals(grid, rows)]):
        notes.append(f"Row {sums[0] + grid.first_row:,} looks like a total, but is predicted like any other.")

    cells = [pick(column, rows) for column in grid.columns]
    numbers = rows + grid.first_row
    if grid.names is None and 0 < named_width == usual - 1 and _first_is_unnamed(cells[0], cells[usual - 1]):
        headings, named_width = ["", *headings[:-1]], usual
    # A training file may leave its last columns unnamed. In a second file, extra cells are an error. They are also
    # one in a space-separated file, where `New York` splits in two and pushes later values into the wrong columns.
    may_be_cut = grid.separator == " " and not all(map(is_number, grid.rows(rows[:1])[0][:named_width]))
    is_width_fixed = grid.names or (headings and (like or may_be_cut))
    width = named_width if is_width_fixed else max(named_width, usual)
    _check_lengths(cells, lengths[rows], numbers, width, usual, notes)
    table = replace(_named(cells, headings, numbers, like.width if like else 0), label=label)
    if keep_all:  # Rows that are to be predicted come back as they were written.
        return table
    return filled_down(table, notes)


def _usual_length(lengths: Ints, lone: Bools, blank: Bools) -> int:
    """Return the commonest number of cells in a row. Rows with one filled cell count only if all rows are such."""
    is_counted = ~blank
    if not lone[is_counted].all():
        is_counted &= ~lone
    return int(np.bincount(lengths[is_counted]).argmax())


def _skipped_note(grid: Grid, skipped: list[int]) -> str:
    texts = [" ".join(filter(None, row)) for row in grid.rows(skipped[:3])]
    more = f" and {len(skipped) - len(texts):,} more" if len(skipped) > len(texts) else ""
    return f"Skipped {counted(len(skipped), 'row')} of titles, comments, units or totals: {listed(texts)}{more}."


def _orange_label(rows: list[list[str]]) -> str | None:
    """Return the name of the column that an Orange table flags as its class."""
    names, _types, flags, *_data = rows
    return next((name for name, flag in zip(names, flags, strict=True) if flag == "class"), None)


def _is_orange(rows: list[list[str]]) -> bool:
    """Whether the rows start a table of the data mining program Orange.

    Such a table has a row of names, a row of types, and a row of flags that may be empty.
    """
    if len(rows) < 4 or not all(rows[0]) or sum(kind in _ORANGE_TYPES for kind in rows[1]) * 2 <= len(rows[1]):
        return False
    return set(rows[2]) <= {"", "class", "meta", "ignore", "weight"} or any(map(is_number, rows[2]))


def _first_is_unnamed(first: Cells, last: Cells) -> bool:
    """Whether the first column is the one without a name, in a header that has one heading too few.

    It is if it holds row names, as R writes them, or if it holds words and the last column holds numbers.
    """
    starts, ends = ([text.strip() for text in cells[:_HEAD_ROWS].to_pylist()] for cells in (first, last))
    if not any(ends):
        return False
    if _names_rows(first):
        return True
    return not any(map(is_number, starts)) and all(is_number(text) for text in ends if text)


def _names_rows(cells: Cells) -> bool:
    """Whether the cells count 1, 2, 3, or all differ and are words or too many to differ by chance."""
    texts = [text.strip() for text in cells[:_HEAD_ROWS].to_pylist()]
    steps = zip(["0", *texts], texts, strict=False)
    if all(
        text == "1" or (before.isascii() and before.isdigit() and text == str(int(before[:18]) + 1))
        for before, text in steps
    ):
        return True
    if len(set(texts)) < len(texts):
        return False
    if all(text.isdecimal() for text in texts):
        return len(texts) > 8
    return not any(map(is_number, texts))


def _named(cells: list[Cells], headings: list[str], numbers: Ints, expected: int) -> Table:
    """Name the columns, and drop those with neither a heading nor a value."""
    if len(headings) > len(cells):
        raise KNNLabError(f"The file declares {len(headings):,} columns, but its rows have {len(cells):,} cells.")
    has_header, headings = bool(headings), headings + [""] * (len(cells) - len(headings))
    used = [number for number, column in enumerate(cells) if headings[number] or not _empty(column)]
    if not has_header:  # Their position is all that identifies these columns
        used = list(range(max(used[-1] + 1, min(expected, len(cells)))))
    headings = [headings[number] for number in used]
    # A header may be written as a comment, as in `# x y`. But `# of rooms` is a name.
    headings[0] = re.sub(r"^[#%] +(?=\S)(?!of\b)", "", headings[0])
    names = distinct_names(headings)
    has_row_names = has_header and not headings[0]
    return Table(names, [cells[number] for number in used], numbers, has_header, int(has_row_names))


def _empty(cells: Cells) -> bool:
    return not cells[0].as_py().strip() and not is_filled(cells).any()


def _check_lengths(cells: list[Cells], lengths: Ints, numbers: Ints, width: int, usual: int, notes: list[str]) -> None:
    """Raise an error if a row has values beyond the table's width, and add a note if rows are too short."""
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
