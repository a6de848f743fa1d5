"""Rows that sum up others."""

import math
import re

import numpy as np
import pyarrow.compute as pc

from knn_core.arrays import Bools, Ints
from knn_core.tables.cells.numbers import NUMBER_GAPS, decimal_evidence, is_number, parse_number
from knn_core.tables.grid import Cells, Grid, pick

_WORD = r"(?:grand |sub)?(?:totals?|sum|summe|gesamt|(?:gesamt)?ergebnis|итого?|合计|合計)"
_TOTAL = re.compile(rf"{_WORD}\W*")
_SUBTOTAL = re.compile(rf"{_WORD}\W+(.+)|(.+?)\W+{_WORD}\W*")
_STATISTIC = re.compile(r"(average|avg|mean|median|count|min|max)\W*")  # these can also be a name or a class
_FEWEST_SUMMED, _MOST_SUMMED, _GLANCED_AT, _MOST_CLOSING = 5, 30, 30, 8


def totals(grid: Grid, rows: Ints) -> Bools:
    found = _subtotals(grid, rows)
    found[~found] = _named_totals(grid, rows[~found])
    if len(rest := np.flatnonzero(~found)) > _FEWEST_SUMMED:  # a sum under any name, or none
        found[rest[-1]] = _last_stands_out(grid, rows[rest]) and _last_is_a_sum(grid, rows[rest])
    return found


def _subtotals(grid: Grid, rows: Ints) -> Bools:
    """`North Total` below the rows of `North`, and then any plain total in that column too."""
    for column, *ending in zip(grid.columns, *grid.rows(rows[-2:]), strict=True):
        if any(not cell[-1:].isdigit() and _SUBTOTAL.fullmatch(cell[:200].lower()) for cell in ending):
            texts, group = [text.strip()[:200].lower() for text in pick(column, rows).to_pylist()], ""
            found = np.zeros(len(rows), bool)
            for place, text in enumerate(texts):
                found[place] = bool((match := _SUBTOTAL.fullmatch(text)) and group in match.groups())
                group = group if found[place] or not text else text
            if found.any() and _last_is_a_sum(grid, rows[: found.argmax() + 1]):  # `hip total` may be a class
                return found | [bool(_TOTAL.fullmatch(text)) for text in texts]
    return np.zeros(len(rows), bool)


def _named_totals(grid: Grid, rows: Ints) -> Bools:
    """Closing rows whose only word is Total, Average or the like. A lone `Max` may be a person, and needs more."""
    found, is_sure = np.zeros(len(rows), bool), False
    for place in range(len(rows) - 1, max(len(rows) - _MOST_CLOSING, 0), -1):
        before, row = grid.rows(rows[place - 1 : place + 1])
        if (at := _summing_word(row)) is not None and not _occurs(row[at], pick(grid.columns[at], rows[:place])):
            is_set_apart = rows[place] - rows[place - 1] > 1
            is_unlike_data = is_number(before[at]) or _filled(row) < _filled(before)
            is_sure |= is_set_apart or is_unlike_data or bool(_TOTAL.fullmatch(row[at].lower()))
            found[place] = True
        elif _filled(row) > 1:  # the data ends here
            break
    return found & (is_sure or found.sum() > 1)


def _summing_word(row: list[str]) -> int | None:
    """Its place, if it opens the row and the rest are numbers."""
    words = [at for at, cell in enumerate(row) if cell.lower() not in NUMBER_GAPS and not is_number(cell)]
    if len(words) != 1 or any(row[: words[0]]):
        return None
    word = row[words[0]].lower()
    return words[0] if _TOTAL.fullmatch(word) or _STATISTIC.fullmatch(word) else None


def _occurs(word: str, cells: Cells) -> bool:
    return bool(pc.any(pc.equal(pc.utf8_trim_whitespace(cells), word)).as_py())


def _filled(row: list[str]) -> int:
    return sum(map(bool, row))


def _last_stands_out(grid: Grid, rows: Ints) -> bool:
    """As a sum would, in a glance at a few columns. One number in a short and full row could be luck."""
    last = _last_numbers(grid, rows)
    if len(last) == 1 and len(rows) < _GLANCED_AT and all(grid.rows(rows[-1:])[0]):
        return False
    for at in [*last][:3] + [*last][-1:]:
        total, *glanced = _numbers([last[at], *pick(grid.columns[at], rows[:-1][:_GLANCED_AT]).to_pylist()])
        if np.count_nonzero(glanced) >= _FEWEST_SUMMED and abs(total) > 2 * max(map(abs, glanced)):
            return True
    return False


def _last_is_a_sum(grid: Grid, rows: Ints) -> bool:
    """Whether every number of the last of these rows is the sum of those above it."""
    columns = (_numbers(pick(grid.columns[at], rows).to_pylist()) for at in _last_numbers(grid, rows))
    are_sums = (math.isclose(total, sum(above), rel_tol=1e-3, abs_tol=1e-6) for *above, total in columns)
    return next(are_sums, False) and all(are_sums)


def _last_numbers(grid: Grid, rows: Ints) -> dict[int, str]:
    cells = (column[int(rows[-1])].as_py().strip() for column in grid.columns[:_MOST_SUMMED])
    return {at: cell for at, cell in enumerate(cells) if is_number(cell)}


def _numbers(texts: list[str]) -> list[float]:
    """Anything else adds nothing."""
    decimal = decimal_evidence(texts[:6]) or "."
    return [parse_number(text.strip(), decimal) or 0 for text in texts]
