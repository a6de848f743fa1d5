"""Find identifiers, which are columns that only name the rows, and choose the column to call the rows by."""

import re

import numpy as np

from knn_core.arrays import Floats
from knn_core.tables.cells.columns import Column, WholeNumbers
from knn_core.tables.cells.dates import are_years
from knn_core.tables.guess.evidence import ENOUGH_ROWS, FEW_VALUES, MANY_ROWS, Relations

_NEARLY_ALL = 0.85  # of the rows; real lists of identifiers have some repeats
_FEWEST_NAMES = 6  # fewer words can all differ by chance
_LONG, _VERY_LONG = 10_000, 100_000
_RELATED = 0.5  # a rank correlation


def is_varied(column: Column) -> bool:
    """Whether the column is text in which so few values repeat that they cannot be categories."""
    if column.numbers is not None or column.distinct < _FEWEST_NAMES:
        return False
    if column.distinct > _NEARLY_ALL * len(column.cells):  # counting the filled cells is slow when they all differ
        return True
    return column.distinct > max(column.filled / 2, FEW_VALUES)


def is_identifier(column: Column, columns: list[Column]) -> bool:
    """Whether the values leave no real doubt that the column only names its rows."""
    if column.numbers is None:
        return is_varied(column) or (_is_named_id(column) and column.distinct > FEW_VALUES)
    if not (whole := column.whole):
        return column.words == ["id"]
    if _is_named_id(column):  # a few values that repeat are codes for categories
        return column.distinct > FEW_VALUES or column.distinct > _NEARLY_ALL * whole.filled
    if column.distinct < _NEARLY_ALL * whole.filled:
        return False
    if _counts_rows(column.numbers, whole) and whole.low in (0, 1):
        return whole.filled >= ENOUGH_ROWS
    return column is columns[0] and whole.filled >= MANY_ROWS and _is_arbitrary(column, columns, _VERY_LONG)


def may_be_identifier(column: Column, columns: list[Column]) -> bool:
    """Whether the numbers look enough like names for the user to be asked."""
    if column.numbers is None or not (whole := column.whole):
        return False
    if whole.filled < _FEWEST_NAMES or are_years(whole.low, whole.high):
        return False
    is_first = column is columns[0]
    if column.distinct < _NEARLY_ALL * whole.filled:  # files that were pasted together each count from the start
        return is_first and column.distinct > MANY_ROWS / 2 and _share_of_steps(column.numbers) > _NEARLY_ALL
    if _counts_rows(column.numbers, whole):
        return whole.filled >= ENOUGH_ROWS or (is_first and whole.low in (0, 1))
    if is_first:
        is_rising = bool((np.diff(column.numbers) > 0).all()) and _is_long(column.numbers, _LONG)
        return is_rising or _is_arbitrary(column, columns, _LONG)
    has_one_length = len(f"{whole.low:.0f}") == len(f"{whole.high:.0f}")
    return has_one_length and _is_arbitrary(column, columns, _VERY_LONG)


def naming_column(unused: list[Column], used: list[Column]) -> Column | None:
    """Choose the column to call the rows by, or None if no column suits.

    Words are better than codes, and the first column is better than later ones. A column that is not used as a feature
    is preferred. Among the `used` columns, only text with many values is considered.
    """
    in_words = [column for column in unused if column.numbers is None and not _holds_codes(column)]
    repeated = [column for column in used if column.numbers is None and column.distinct > FEW_VALUES]
    distinct_words = [column for column in in_words if column.distinct > _NEARLY_ALL * len(column.cells)]
    return next(iter([*distinct_words, *in_words, *repeated, *unused]), None)


def _holds_codes(column: Column) -> bool:
    """Whether every sampled cell is one word with a digit in it, such as `A17`."""
    return all(re.fullmatch(r"\S*\d\S*", text) for text in column.sample)


def _is_named_id(column: Column) -> bool:
    """Whether the column's name starts or ends with the word "id", as `machine_id` and `ID cliente` do."""
    return "id" in (column.words[:1] + column.words[-1:])


def _share_of_steps(numbers: Floats) -> float:
    """Return the share of the rows whose number is one more than in the row before."""
    return float((np.diff(numbers) == 1).mean())


def _counts_rows(numbers: Floats, whole: WholeNumbers) -> bool:
    """Whether every number of a range is there once, or the numbers rise and skip fewer than they take."""
    span = whole.high - whole.low + 1
    return span == whole.filled == whole.distinct or (span < 2 * whole.filled and bool((np.diff(numbers) > 0).all()))


def _is_long(numbers: Floats, least: float) -> bool:
    """Whether the numbers have many digits, and are not round as amounts often are."""
    return bool(np.nanmedian(numbers) >= least and np.nanmedian(numbers % 10) > 0)


def _is_arbitrary(column: Column, columns: list[Column], least: float) -> bool:
    """Whether the numbers are long and correlate with no other column. A size or an income would correlate."""
    if not _is_long(column.values, least):
        return False
    others = [other for other in columns if other.numbers is not None or other.distinct <= FEW_VALUES]
    return Relations(others).closest(column) < _RELATED
