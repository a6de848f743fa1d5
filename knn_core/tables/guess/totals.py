"""Find the rows that sum up other rows: totals, subtotals, and statistics such as means."""

import math
import re
from collections.abc import Callable
from typing import Any

import numpy as np
import pyarrow.compute as pc

from knn_core.arrays import Bools, Floats, Ints
from knn_core.origin.grid import Cells, Grid, pick
from knn_core.tables.cells.numbers import LARGEST, MISSING_NUMBER_TEXTS, decimal_evidence, is_number, parse_number

_WORD = r"(?:grand |sub)?(?:totals?|sum|summe|gesamt|(?:gesamt)?ergebnis|итого?|合计|合計)"
_TOTAL = re.compile(rf"{_WORD}\W*")
_SUBTOTAL = re.compile(rf"{_WORD}\W+(.+)|(.+?)\W+{_WORD}\W*")
_STATISTIC = re.compile(r"(average|avg|mean|median|count|min|max)\W*")  # these can also be a name or a class
_STATISTICS = (np.sum, np.mean, np.median, np.min, np.max, np.size, np.std, lambda values: np.std(values, ddof=1))
_FEWEST_SUMMED = 5  # rows that a total without a name must sum up
_COLUMNS_CHECKED = 30
_QUICK_CHECK_ROWS = 30
_MOST_CLOSING = 8  # rows of statistics below the data


def totals(grid: Grid, rows: Ints) -> Bools:
    """Return a mask of the `rows` that are totals or other summaries, and so are not data."""
    found = _subtotals(grid, rows)
    found[~found] = _summary(grid, rows[~found])
    return found


def _subtotals(grid: Grid, rows: Ints) -> Bools:
    """Mark rows such as `North Total` below the rows of `North`, and then any plain total in that column too."""
    for column, *ending in zip(grid.columns, *grid.rows(rows[-2:]), strict=True):
        if any(not cell[-1:].isdigit() and _SUBTOTAL.fullmatch(cell[:200].lower()) for cell in ending):
            texts, group = [text.strip()[:200].lower() for text in pick(column, rows).to_pylist()], ""
            found = np.zeros(len(rows), bool)
            for place, text in enumerate(texts):
                found[place] = bool((match := _SUBTOTAL.fullmatch(text)) and group in match.groups())
                if text and not found[place]:
                    group = text
            first = int(found.argmax())
            # The numbers must add up too, because a name such as `hip total` may be a class.
            if found.any() and _ColumnNumbers(grid, rows[:first]).are_summed_in(grid.rows(rows[[first]])[0]):
                return found | [bool(_TOTAL.fullmatch(text)) for text in texts]
    return np.zeros(len(rows), bool)


def _summary(grid: Grid, rows: Ints) -> Bools:
    """Mark a block of totals and other statistics below the data, and a total above it."""
    found, first = np.zeros(len(rows), bool), max(len(rows) - _MOST_CLOSING, 1)
    if len(rows) < 2:
        return found
    closing = grid.rows(rows[first:])
    sample = _ColumnNumbers(grid, rows[1 : 1 + min(_QUICK_CHECK_ROWS, len(rows) // 2)])
    for start, row in enumerate(closing, first):
        is_sum = sample.may_be_summed_in(row, start) and _ColumnNumbers(grid, rows[:start]).are_summed_in(row)
        if (is_sum or _is_named_summary(row, grid, rows[:start])) and _ends_the_data(grid, rows, start, is_sum):
            found[start:] = True
            break
        found[start] = is_sum
    (top,) = grid.rows(rows[:1])
    rest = rows[~found][1:]
    found[0] = sample.may_be_summed_in(top, len(rest)) and _ColumnNumbers(grid, rest).are_summed_in(top)
    return found


def _ends_the_data(grid: Grid, rows: Ints, start: int, is_sum: bool) -> bool:
    """Whether no row from `start` on is data. A lone `Max` may be a person, and needs more than the name."""
    before, first, *later = grid.rows(rows[start - 1 :])
    above = _ColumnNumbers(grid, rows[:start])
    later = [row for row in later if _filled(row) > 1]
    if not all(_is_named_summary(row, grid, rows[:start]) or above.are_described_in(row) for row in later):
        return False
    if is_sum or any(_summing_word(row) is not None or len(_places_of_numbers(row)) > 1 for row in later):
        return True
    if (at := _summing_word(first)) is None:
        return True
    is_set_apart = rows[start] - rows[start - 1] > 1
    is_unlike_data = _filled(first) < _filled(before)
    return is_set_apart or is_unlike_data or is_number(before[at]) or bool(_TOTAL.fullmatch(first[at].lower()))


def _is_named_summary(row: list[str], grid: Grid, above: Ints) -> bool:
    """Whether the row starts with a word such as `Total` or `Mean` that no row above has in that column."""
    return (at := _summing_word(row)) is not None and not _occurs(row[at], pick(grid.columns[at], above))


def _summing_word(row: list[str]) -> int | None:
    """Return the index of a word such as `Total`, if it opens the row and the other cells are numbers or missing."""
    at = next((at for at, cell in enumerate(row) if cell), 0)
    if not (_TOTAL.fullmatch(word := row[at].lower()) or _STATISTIC.fullmatch(word)):
        return None
    return at if all(cell.lower() in MISSING_NUMBER_TEXTS or is_number(cell) for cell in row[at + 1 :]) else None


def _occurs(word: str, cells: Cells) -> bool:
    return bool(pc.any(pc.equal(pc.utf8_trim_whitespace(cells), word)).as_py())


def _filled(row: list[str]) -> int:
    return sum(map(bool, row))


class _ColumnNumbers:
    """The numbers in some rows, read a column at a time as they are needed."""

    def __init__(self, grid: Grid, rows: Ints) -> None:
        self._grid = grid
        self._rows = rows
        self._columns: dict[int, tuple[Floats, str]] = {}  # index -> its numbers and its decimal mark

    def may_be_summed_in(self, row: list[str], count: int) -> bool:
        """Test quickly whether `row` is large enough to be the total of `count` rows, of which these are a sample.

        A single number in a full row of a short table does not count, because it could match by luck.
        """
        places = _places_of_numbers(row)
        if (
            len(places) == 1
            and count < _QUICK_CHECK_ROWS
            and _filled(row) >= min(map(_filled, self._grid.rows(self._rows)))
        ):
            return False
        for at in places[:3] + places[-1:]:
            values, stated = self._column_and_cell(row, at)
            usual = np.abs(values).max(initial=0) * math.sqrt(max(count / _QUICK_CHECK_ROWS, 1))
            if count >= _FEWEST_SUMMED and np.count_nonzero(values) > 2 and abs(stated) > 2 * usual:
                return True
        return False

    def are_summed_in(self, row: list[str]) -> bool:
        """Whether each number in the row is the sum of its column."""
        places = _places_of_numbers(row)
        pairs = (self._column_and_cell(row, at) for at in places)
        return bool(places) and all(math.isclose(sum(a), stated, rel_tol=1e-3, abs_tol=1e-6) for a, stated in pairs)

    def are_described_in(self, row: list[str]) -> bool:
        """Whether the row gives one statistic of each column, such as its mean, under whatever name."""

        def gives(statistic: Callable[[Floats], Any], at: int) -> bool:
            values, stated = self._column_and_cell(row, at)
            decimals = re.search(r"[.,](\d*)\D*$", row[at])
            rounding = 0.51 / 10 ** len(decimals[1] if decimals else "")
            return len(values) > 1 and math.isclose(statistic(values), stated, rel_tol=1e-3, abs_tol=rounding)

        places = _places_of_numbers(row)
        return bool(places) and any(all(gives(statistic, at) for at in places) for statistic in _STATISTICS)

    def _column_and_cell(self, row: list[str], at: int) -> tuple[Floats, float]:
        """Return the numbers of the column at this index, and the number that `row` has there."""
        if at not in self._columns:
            texts = [text.strip() for text in pick(self._grid.columns[at], self._rows).to_pylist()]
            decimal = decimal_evidence([*texts[:6], row[at]]) or "."
            values = np.array([parse_number(text, decimal) for text in texts], float)
            self._columns[at] = values[np.abs(values) < LARGEST], decimal
        values, decimal = self._columns[at]
        return values, parse_number(row[at], decimal) or 0


def _places_of_numbers(row: list[str]) -> list[int]:
    return [at for at, cell in enumerate(row[:_COLUMNS_CHECKED]) if is_number(cell)]
