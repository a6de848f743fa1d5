"""Find the columns that give away a number to predict: the same number in another form, or its parts.

This is data leakage in regression. `leaks.py` finds it for classes.
"""

import numpy as np

from knn_core.arrays import Floats, Ints
from knn_core.errors import listed, quoted
from knn_core.splits.plan import SAMPLE_ROWS, random_sample
from knn_core.tables.cells.columns import Column
from knn_core.tables.guess.evidence import ENOUGH_ROWS, FEW_VALUES, MANY_ROWS, rank_correlation
from knn_core.tables.guess.leaks import Leak, is_cut_from

COPY = "the number to predict in another form (a leak)"
PARTS = "the number to predict is their sum or mean (a leak)"

_IN_STEP = 0.99  # a rank correlation
_ROUNDING = 1e-9


def find_recodings(columns: list[Column], amounts: Floats) -> list[Leak]:
    """Return the columns that give the amounts away, or nearly do.

    `amounts` holds the number to predict for each row, or NaN where it is missing.
    """
    rows = random_sample(np.flatnonzero(~np.isnan(amounts)), SAMPLE_ROWS)
    sample = random_sample(rows, MANY_ROWS)
    if len(rows) < ENOUGH_ROWS or len(np.unique(amounts[sample])) <= FEW_VALUES:
        return []
    sample = sample[np.argsort(amounts[sample])]
    leaks = [leak for column in columns if (leak := _as_recoding(column, amounts, sample, rows))]
    copies = {leak.columns[0] for leak in leaks if leak.reason}
    numeric = [column for column in columns if column.numbers is not None and column.name not in copies]
    if parts := [column.name for column in _parts_of_sums(numeric, amounts, sample, rows)]:
        leaks.append(Leak(parts, PARTS, f"The number to predict is the sum or the mean of {listed(parts)}."))
    return leaks


def _as_recoding(column: Column, amounts: Floats, sample: Ints, rows: Ints) -> Leak | None:
    """Return a leak if the column is the amounts in bands, in another unit, or in nearly the same order.

    `sample` is a few rows, sorted by their amounts, for a quick first test. All the `rows` must then confirm it.
    """
    name = quoted(column.name)
    sample = sample[~np.isnan(column.values[sample])]
    if len(sample) < ENOUGH_ROWS:
        return None
    values, rows = column.values[sample], rows[~np.isnan(column.values[rows])]
    # A column of bands has few values, and seldom changes between rows that are sorted by their amounts.
    changes = np.count_nonzero(np.diff(values))
    if 0 < changes < 2 * len(np.unique(values)) <= 2 * FEW_VALUES:
        bands = np.unique(column.values[rows], return_inverse=True)[1]
        if is_cut_from(amounts[rows], bands):
            return Leak([column.name], COPY, f"{name} sorts the number to predict into bands.")
    if column.numbers is None or abs(rank_correlation(values, amounts[sample])) < _IN_STEP:
        return None
    scales = [amounts[rows]]
    for shift in (0, 1):  # The column may also be log(amount) or log(amount + 1).
        if amounts[rows].min() + shift > 0:
            scales.append(np.log(amounts[rows] + shift))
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


def _parts_of_sums(columns: list[Column], amounts: Floats, sample: Ints, rows: Ints) -> list[Column]:
    """Return the columns whose sum or mean is the amounts.

    A least squares fit on the sample proposes the columns that have equal coefficients, and all rows must agree. A
    total may be split in several ways, so the search is repeated among the other columns.
    """
    if not 2 < len(columns) < len(sample) / 3:
        return []
    values = np.nan_to_num(np.column_stack([column.values[sample] for column in columns]))
    # A column that follows from earlier ones would share their coefficients.
    is_new = np.abs(np.linalg.qr(values).R.diagonal()) > _ROUNDING * np.abs(values).max(axis=0)
    coefficients = np.zeros(len(columns))
    coefficients[is_new] = np.linalg.lstsq(values[:, is_new], amounts[sample], rcond=None)[0]
    usual = coefficients[np.abs(coefficients * values.std(axis=0)).argmax()]
    parts = [
        column
        for column, coefficient in zip(columns, coefficients, strict=True)
        if abs(coefficient - usual) < 0.1 * usual
    ]
    if len(parts) < 2 or not _is_sum_or_mean(np.column_stack([c.values[rows] for c in parts]), amounts[rows]):
        return []
    return parts + _parts_of_sums([column for column in columns if column not in parts], amounts, sample, rows)


def _is_sum_or_mean(parts: Floats, amounts: Floats) -> bool:
    totals, rounding = np.nansum(parts, axis=1), 0.51 * np.diff(np.unique(amounts)).min()
    is_sum = np.allclose(totals, amounts, rtol=_ROUNDING, atol=0)
    return is_sum or np.allclose(totals / parts.shape[1], amounts, rtol=_ROUNDING, atol=rounding)
