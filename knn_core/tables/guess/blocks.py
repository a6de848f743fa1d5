"""A pivot table, or a typist, writes a subject or a class only in the first row of its block."""

from dataclasses import replace
from itertools import pairwise

import numpy as np

from knn_core.arrays import Ints
from knn_core.errors import quoted
from knn_core.tables.cells.numbers import is_number
from knn_core.tables.grid import Cells, Table, is_filled
from knn_core.tables.names import NOTE_WORDS, words


def filled_down(table: Table, notes: list[str]) -> Table:
    """Only the first columns, where blocks may lie within blocks, and the last. Elsewhere blanks are gaps."""
    cells = list(table.cells)
    for places in (range(len(cells) - 1), [len(cells) - 1]):
        for place in places:
            firsts = _first_rows_of_blocks(cells[place], may_recur=0 < place < len(cells) - 1)
            if firsts is None or NOTE_WORDS.intersection(words(table.names[place])):
                break
            cells[place] = cells[place].take(firsts)
            notes.append(f"In {quoted(table.names[place])}, each value was copied to the empty cells below it.")
    return replace(table, cells=cells)


def _first_rows_of_blocks(cells: Cells, may_recur: bool) -> Ints | None:
    """Scattered gaps would leave some values side by side, some repeated, and the first row as empty as any."""
    if is_filled(cells[:2]).tolist() != [True, False]:
        return None
    starts = np.flatnonzero(is_filled(cells))
    sizes, texts = np.diff(starts, append=len(cells)), [text.strip() for text in cells.take(starts).to_pylist()]
    are_names = all(text.count(" ") < 3 and (text.isdecimal() or not is_number(text)) for text in texts[:100])
    are_new = all(a != b for a, b in pairwise(texts)) if may_recur else len(set(texts)) == len(texts)
    return starts.repeat(sizes) if are_names and are_new and len(starts) > 1 and (sizes == 1).mean() <= 0.1 else None
