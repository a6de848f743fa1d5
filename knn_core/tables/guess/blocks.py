"""Fill in values that are written only in the first row of their block. This is called a forward fill.

A pivot table, or a typist, often writes a subject or a class once and leaves the cells below it empty.
"""

from dataclasses import replace
from itertools import pairwise

import numpy as np

from knn_core.errors import quoted
from knn_core.origin.grid import Cells, Table, is_filled
from knn_core.tables.cells.numbers import is_number

_FEWEST_ROWS = 10


def filled_down(table: Table, notes: list[str]) -> Table:
    """Copy the heading of each block to the empty cells below it, and add a line to `notes` for each column.

    Only the first columns are filled, because headings stand there. Further right, a blank may be a missing value.
    """
    cells = list(table.cells)
    for place, (name, column) in enumerate(zip(table.names[:-1], table.cells, strict=False)):
        if not looks_like_blocks(column, may_recur=place > 0) or not _are_headings(column):
            break
        starts = np.flatnonzero(is_filled(column))
        cells[place] = column.take(starts.repeat(np.diff(starts, append=len(column))))
        notes.append(f"In {quoted(name)}, each value was copied to the empty cells below it.")
    return replace(table, cells=cells)


def _are_headings(cells: Cells) -> bool:
    """Whether the filled cells are words, or whole numbers that count upwards as those of subjects do."""
    texts = [text.strip() for text in cells.filter(is_filled(cells)).to_pylist()]
    if not is_number(texts[0]):
        return True
    if not all(map(str.isdecimal, texts)):
        return False
    steps = np.diff([float(text) for text in texts])
    return bool(steps.min() == np.median(steps) == 1)


def looks_like_blocks(cells: Cells, may_recur: bool = False) -> bool:
    """Whether each filled cell seems to head a block of empty cells.

    Scattered missing values look different: they leave some values side by side and some repeated, and the first row is
    as often empty as any other. With `may_recur`, a heading may come again later, as in an inner level of a pivot
    table.
    """
    if len(cells) < _FEWEST_ROWS or is_filled(cells[:2]).tolist() != [True, False]:
        return False
    starts = np.flatnonzero(is_filled(cells))
    sizes = np.diff(starts, append=len(cells))
    texts = [text.strip() for text in cells.take(starts).to_pylist()]
    are_new = all(a != b for a, b in pairwise(texts)) if may_recur else len(set(texts)) == len(texts)
    return are_new and len(starts) > 1 and (sizes == 1).mean() <= 0.1 and all(text.count(" ") < 3 for text in texts)
