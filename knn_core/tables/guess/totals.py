"""Rows that sum up others."""

import math
import re
from collections.abc import Iterable

import numpy as np
import pyarrow.compute as pc

from knn_core.arrays import Bools, Ints
from knn_core.tables.cells.numbers import NUMBER_GAPS, decimal_evidence, is_number, parse_number
from knn_core.tables.grid import Grid, pick

_WORD = r"(?:grand |sub)?(?:totals?|sum|summe|gesamt|(?:gesamt)?ergebnis|итого?|合计|合計)"
_TOTAL = re.compile(rf"{_WORD}\W*")
_SUBTOTAL = re.compile(rf"{_WORD}\W+(.+)|(.+?)\W+{_WORD}\W*")
_STATISTIC = re.compile(r"(average|avg|mean|median|count|min|max)\W*")  # these can also be a name or a class
_FEWEST_SUMMED, _MOST_SUMMED, _GLANCED_AT = 5, 30, 30


def totals(grid: Grid, rows: Ints) -> Bools:
    found = _subtotals(grid, rows)
    found[~found] = _named_totals(grid, rows[~found])
    if len(rest := np.flatnonzero(~found)) > _FEWEST_SUMMED:
        found[rest[-1]] = _ends_with_sums(grid, rows[rest])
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
            if found.any():
                return found | [bool(_TOTAL.fullmatch(text)) for text in texts]
    return np.zeros(len(rows), bool)


def _named_totals(grid: Grid, rows: Ints) -> Bools:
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


def _ends_with_sums(grid: Grid, rows: Ints) -> bool:
    """Whatever it is called, if anything: every number of the last row is the sum of those above it."""
    last = [column[int(rows[-1])].as_py().strip() for column in grid.columns[:_MOST_SUMMED]]
    places = [at for at, cell in enumerate(last) if is_number(cell)]
    glanced = {at: pick(grid.columns[at], rows[:-1][:_GLANCED_AT]).to_pylist() for at in places[:3] + places[-1:]}
    decimal = decimal_evidence(text for at, texts in glanced.items() for text in (last[at], *texts[:5])) or "."

    def numbers(texts: Iterable[str]) -> list[float]:
        return [number for text in texts if (number := parse_number(text.strip(), decimal))]

    def stands_out(at: int) -> bool:
        sizes = [abs(number) for number in numbers(glanced[at])]
        return len(sizes) >= _FEWEST_SUMMED and abs(sum(numbers([last[at]]))) > 2 * max(sizes)

    def is_sum(at: int) -> bool:
        *above, total = pick(grid.columns[at], rows).to_pylist()
        return math.isclose(sum(numbers([total])), sum(numbers(above)), rel_tol=1e-3, abs_tol=1e-6)

    return any(map(stands_out, glanced)) and all(map(is_sum, places))  # the first spares reading ordinary tables
