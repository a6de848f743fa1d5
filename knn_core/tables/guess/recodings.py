"""Find the columns that give away a number to predict: the same number in another form, or its parts."""

import numpy as np

from knn_core.arrays import Floats, Ints
from knn_core.errors import listed, quoted
from knn_core.splits.plan import SAMPLE_ROWS, thinned
from knn_core.tables.cells.columns import Column
from knn_core.tables.guess.evidence import ENOUGH_ROWS, FEW_VALUES, MANY_ROWS, rank_correlation
from knn_core.tables.guess.leaks import Leak, is_cut_from

COPY = "the number to predict in another form (a leak)"
PARTS = "the number to predict is their sum or mean (a leak)"

_IN_STEP = 0.99  # a rank correlation
_ROUNDING = 1e-9


def find_recodings(columns: list[Column], amounts: Floats) -> list[Leak]:
    """The columns that give the amounts away, or all but do. An amount may be NaN."""
    rows = thinned(np.flatnonzero(~np.isnan(amounts)), SAMPLE_ROWS)
    glance = thinned(rows, MANY_ROWS)
    if len(rows) < ENOUGH_ROWS or len(np.unique(amounts[glance])) <= FEW_VALUES:
        return []
    glance = glance[np.argsort(amounts[glance])]
    leaks = [leak for column in columns if (leak := _as_recoding(column, amounts, glance, rows))]
    copies = {leak.columns[0] for leak in leaks if leak.reason}
    numeric = [column for column in columns if column.numbers is not None and column.name not in copies]
    if parts := [column.name for column in _parts_of_sums(numeric, amounts, glance, rows)]:
        leaks.append(Leak(parts, PARTS, f"The number to predict is the sum or the mean of {listed(parts)}."))
    return leaks


def _as_recoding(column: Column, amounts: Floats, glance: Ints, rows: Ints) -> Leak | None:
    """`glance` is a few rows in the order of their amounts."""
    name, glance = quoted(column.name), glance[~np.isnan(column.values[glance])]
    if len(glance) < ENOUGH_ROWS:
        return None
    values, rows = column.values[glance], rows[~np.isnan(column.values[rows])]
    if 0 < np.count_nonzero(np.diff(values)) < 2 * len(np.unique(values)) <= 2 * FEW_VALUES:
        bands = np.unique(column.values[rows], return_inverse=True)[1]
        if is_cut_from(amounts[rows], bands):
            return Leak([column.name], COPY, f"{name} sorts the number to predict into bands.")
    if column.numbers is None or abs(rank_correlation(values, amounts[glance])) < _IN_STEP:
        return None
    scales = [amounts[rows], *(np.log(amounts[rows] + shift) for shift in (0, 1) if amounts[rows].min() + shift > 0)]
    if any(_on_a_line(scale, column.values[rows]) for scale in scales):
        return Leak([column.name], COPY, f"{name} is the number to predict in another unit.")
    if len(rows) >= MANY_ROWS:
        return Leak([column.name], "", f"{name} puts the rows in almost the same order as the number to predict.")
    return None


def _on_a_line(x: Floats, y: Floats) -> bool:
    """Whether the points lie on a straight line, but for rounding.

    Two quantities that merely both grow stray much further.
    """
    x, y = ((side - side.mean()) / side.std() for side in (x / np.abs(x).max(), y / np.abs(y).max()))
    rounding = sum(np.diff(levels).min() for side in (x, y) if len(levels := np.unique(side)) < len(side))
    return bool(np.std(y - x * np.mean(x * y)) <= rounding / 3 + 1e-3)


def _parts_of_sums(columns: list[Column], amounts: Floats, glance: Ints, rows: Ints) -> list[Column]:
    """Least squares on a few rows proposes them, and all rows must agree. A total may be split in several ways."""
    if not 2 < len(columns) < len(glance) / 3:
        return []
    values = np.nan_to_num(np.column_stack([column.values[glance] for column in columns]))
    # A column that follows from earlier ones would share their factors.
    is_new = np.abs(np.linalg.qr(values).R.diagonal()) > _ROUNDING * np.abs(values).max(axis=0)
    factors = np.zeros(len(columns))
    factors[is_new] = np.linalg.lstsq(values[:, is_new], amounts[glance], rcond=None)[0]
    usual = factors[np.abs(factors * values.std(axis=0)).argmax()]
    parts = [column for column, factor in zip(columns, factors, strict=True) if abs(factor - usual) < 0.1 * usual]
    if len(parts) < 2 or not _is_sum_or_mean(np.column_stack([c.values[rows] for c in parts]), amounts[rows]):
        return []
    return parts + _parts_of_sums([column for column in columns if column not in parts], amounts, glance, rows)


def _is_sum_or_mean(parts: Floats, amounts: Floats) -> bool:
    totals, rounding = np.nansum(parts, axis=1), 0.51 * np.diff(np.unique(amounts)).min()
    is_sum = np.allclose(totals, amounts, rtol=_ROUNDING, atol=0)
    return is_sum or np.allclose(totals / parts.shape[1], amounts, rtol=_ROUNDING, atol=rounding)
