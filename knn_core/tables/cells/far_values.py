"""Find values such as 999 or -200 that lie far from the rest of their column, and may stand for "no answer".

Such a code for a missing value is called a sentinel value. If it were read as a number, it would distort every
distance.
"""

import re
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from knn_core.arrays import Floats
from knn_core.tables.cells.columns import Column

_RANGES_AWAY = 2  # a far value is so many times the range of the others away from them
_STEPS_AWAY = 10  # and so many times the widest step between them: the last of the fees 9, 19, 29 and 99 is not far
_COLUMNS_TO_BE_SURE = 3
_QUICK_CHECK_ROWS = 200


class FarValue(NamedTuple):
    """A value that may be a code for "no answer", and the columns in which it stands out."""

    value: float
    columns: list[Column]
    is_sure: bool  # so many columns have it that it must be the file's code for "no answer"


def find_far_values(columns: Sequence[Column]) -> list[FarValue]:
    """Return the values that lie far from the rest in one or more of the numeric columns."""
    numeric = [column for column in columns if column.numbers is not None and column.filled and not column.levels]
    far_in: dict[float, list[Column]] = {}
    for column in numeric:
        for value in _far_ends(column):
            far_in.setdefault(value, []).append(column)
    found = []
    for value, its_columns in far_in.items():
        is_sure = len(its_columns) >= _COLUMNS_TO_BE_SURE and _looks_like_a_code(value)
        if is_sure:  # it is then the code in other columns too, even if their range makes it seem less far
            its_columns = [column for column in numeric if _stands_apart(value, column.values)]
        found.append(FarValue(value, its_columns, is_sure))
    return found


def _far_ends(column: Column) -> list[float]:
    """Return the column's lowest and highest values, each only if it is far from the others."""
    numbers, whole = column.values, column.whole
    ends = [whole.low, whole.high] if whole else [np.fmin.reduce(numbers), np.fmax.reduce(numbers)]
    first_rows = numbers[:_QUICK_CHECK_ROWS]
    inner = first_rows[(ends[0] < first_rows) & (first_rows < ends[1])]
    far = []
    for end, other_end in (ends, ends[::-1]):
        if len(inner) and np.abs(inner - end).min() <= _RANGES_AWAY * np.ptp(inner):
            continue  # The first rows already show that this end is not far, which is the usual case.
        is_rest = (numbers != end) & ~np.isnan(numbers)
        if _looks_like_a_code(other_end):  # a column may have two codes, such as -999 and 999
            is_rest &= numbers != other_end
        rest = np.unique(numbers[is_rest])
        if len(rest) < 2:
            continue
        # Any column can have one outlier, and a column with few values can have one that is unlike the others.
        is_suspect = _looks_like_a_code(end) or (np.count_nonzero(numbers == end) > 1 and len(rest) > _STEPS_AWAY)
        gap = np.abs(rest - end).min()
        if is_suspect and gap > max(_RANGES_AWAY * np.ptp(rest), _STEPS_AWAY * np.diff(rest).max()):
            far.append(float(end))
    return far


def _looks_like_a_code(value: float) -> bool:
    """Whether the value is one that people choose as a code: a run of nines, or a whole number below zero."""
    return bool(re.fullmatch(r"-?9[9.]+", f"{value:.12g}")) or (value < 0 and value % 1 == 0)


def _stands_apart(value: float, numbers: Floats) -> bool:
    """Whether the column has the value at one end, beyond the widest gap between any two of its values."""
    distinct = np.unique(numbers[~np.isnan(numbers)])
    steps = np.diff(distinct)
    if not len(steps):
        return False
    return bool((value == distinct[0] and steps.argmax() == 0) or (value == distinct[-1] and steps[-1] == steps.max()))
