"""Columns from which the label was computed. A model that reads one has nothing left to predict."""

import math
from itertools import pairwise

import numpy as np

from knn_core.arrays import Bools, Floats, Ints
from knn_core.splits import thinned
from knn_core.tables.cells.categories import MISSING
from knn_core.tables.cells.columns import Column

COPY = "a copy of the label under another coding (a leak)"
SOURCE = "the label follows from it without a single error (a leak)"
FLAGS = "flags that spell out the label (a leak)"
FILLED = "filled in for one class and empty for the other (a leak)"
PARTS = "the number to predict is their sum or mean (a leak)"
LEAKS = (COPY, SOURCE, FLAGS, FILLED, PARTS)

_ROWS_GLANCED_AT, _FEWEST_STEPS = 200, 20
_FEWEST_ROWS = 8  # of a class, for its gaps to mean anything
_WIDE_GAP = 8  # times the usual distance between neighbouring values
_PRESSED = 0.75  # a side's nearest quarter lies within this many of its interquartile ranges from the cut
_BY_LUCK = 1e-5  # a pattern that chance gives more often than this in any of the columns proves nothing


def find_leaks(columns: list[Column], labels: Ints, class_count: int) -> dict[str, str]:
    """Column -> why it is a leak. `labels` may be MISSING."""
    copies = [column for column in columns if is_copy(column, labels, class_count)]
    others = [column for column in columns if column not in copies]
    # When every column pairs off with the label, as in a two-row table, none of them stands out as a leak.
    stand_out = bool(copies) and any(column.numbers is None or column.distinct > class_count for column in others)
    leaks = {column.name: COPY for column in copies if stand_out}

    rows = np.flatnonzero(labels != MISSING)
    glance = np.random.RandomState(0).choice(rows, _ROWS_GLANCED_AT)
    suspects = [column for column in others if _settles(column.values[glance], labels[glance], column, class_count)]
    for column in suspects:
        known = rows[~np.isnan(column.values[rows])]
        if len(known) * 2 > len(rows) and _is_source(column, column.values[known], labels[known], len(columns)):
            leaks[column.name] = SOURCE
    if class_count == 2 and np.bincount(labels[rows], minlength=2).min() >= _FEWEST_ROWS:
        for column in others:
            if all(_is_one_side(np.isnan(column.values[some]), labels[some]) for some in (glance, rows)):
                leaks[column.name] = FILLED
    return leaks | dict.fromkeys(_spelling_flags(others, labels, rows, glance, class_count), FLAGS)


def _is_one_side(flags: Bools, labels: Ints) -> bool:
    """Whether the flags are set in just the rows of one of two classes."""
    return bool((flags == labels).all() or (flags != labels).all())


def is_copy(column: Column, labels: Ints, classes: int) -> bool:
    """Whether each class has its own value in this column, and each value its own class."""
    if (column.numbers is not None and column.whole is None) or not 1 < column.distinct <= classes:
        return False
    known = (labels != MISSING) & ~np.isnan(column.values)
    value_of = np.full(classes, np.nan)
    value_of[labels[known]] = column.values[known]
    paired = np.count_nonzero(~np.isnan(value_of)) == len(np.unique(value_of[~np.isnan(value_of)])) > 1
    return bool(paired and known.mean() > 0.5 and (value_of[labels[known]] == column.values[known]).all())


def gives_away(column: Column, labels: Ints, classes: int) -> bool:
    """Whether a category, or being zero or not, all but settles the class. It may be just a very good feature."""
    if len(labels) < 30:
        return False
    if column.numbers is None and 1 < column.distinct <= len(labels) / 5:
        codes = column.categories.codes + 1
    elif column.numbers is not None and classes == 2 and (is_zero := column.numbers == 0).any():
        codes = is_zero
    else:
        return False
    counts = np.bincount(codes * classes + labels, minlength=(codes.max() + 1) * classes)
    errors = len(labels) - counts.reshape(-1, classes).max(axis=1).sum()
    return bool(errors <= 0.03 * (len(labels) - np.bincount(labels).max()))


def _settles(values: Floats, labels: Ints, column: Column, class_count: int) -> bool:
    """A quick look at a few rows in random order: sorted by this column, does the class hardly ever change?"""
    order = np.argsort(values, kind="stable")[: np.count_nonzero(~np.isnan(values))]
    changes = labels[order[1:]] != labels[order[:-1]]
    if column.numbers is None:
        return not (changes & (values[order[1:]] == values[order[:-1]])).any()
    return int(changes.sum()) <= class_count + 6


def _is_source(column: Column, values: Floats, labels: Ints, column_count: int) -> bool:
    if column.numbers is not None:
        return _is_cut_from(values, labels, column_count)
    is_mixed = len(np.unique(np.c_[values, labels], axis=0)) > len(np.unique(values))
    repeats, chance_to_agree = len(values) - column.distinct, ((np.bincount(labels) / len(labels)) ** 2).sum()
    return not is_mixed and repeats * math.log(chance_to_agree) < math.log(_BY_LUCK / column_count)


def _is_cut_from(values: Floats, labels: Ints, column_count: int) -> bool:
    """Whether thresholds on these numbers give the classes."""
    order = np.lexsort((labels, values))
    values, labels = values[order], labels[order]
    sizes = np.bincount(labels)
    sizes, mixed = sizes[sizes > 0], values[1:][(labels[1:] != labels[:-1]) & (values[1:] == values[:-1])]
    log_orders = math.lgamma(len(labels) + 1) - sum(math.lgamma(size + 1) for size in sizes)
    if len(sizes) < 2 or -log_orders > math.log(_BY_LUCK / column_count):
        return False
    on_a_cut = np.isin(values, mixed)  # rounded after the label was computed, as 0.00 for a tiny rise or fall
    if len(mixed) >= len(sizes) or on_a_cut.mean() > 0.02:
        return False
    cuts = np.flatnonzero(np.diff(labels[~on_a_cut])) + 1
    if not 0 < len(cuts) <= len(sizes):  # one more than the classes need allows for a band, such as daytime hours
        return False
    distinct = np.unique(values)
    if len(distinct) <= len(cuts) + 1:  # one value a class shows neither a gap nor the lack of one
        return False
    step = np.diff(distinct).min() * (2 if len(mixed) else 1)
    runs = np.split(values[~on_a_cut], cuts)
    return all(_meet(below, above, step) for below, above in pairwise(runs))


def _meet(below: Floats, above: Floats, step: float) -> bool:
    """A threshold cuts through a crowd: it leaves no gap, and one side at least is pressed against it.

    Classes that are apart by nature thin out towards each other.
    """
    cut = (below[-1] + above[0]) / 2
    sides = cut - below[::-1], above - cut  # distances from the cut, ascending
    reach = max(min(len(below), len(above)) // 2, 4)
    spacing = sum(np.ptp(side[:reach]) for side in sides) / max(sum(len(side[:reach]) - 1 for side in sides), 1)
    step *= 1.01  # for rounding
    has_gap = above[0] - below[-1] > step + _WIDE_GAP * spacing
    quartiles = [np.quantile(side, [0.25, 0.75]) for side in sides]
    is_pressed = any(near - step / 2 <= _PRESSED * (far - near) for near, far in quartiles)
    return is_pressed and not has_gap


def _spelling_flags(columns: list[Column], labels: Ints, rows: Ints, glance: Ints, class_count: int) -> list[str]:
    """Columns that each mark one class, if together they leave at most one class unmarked."""
    marked = {
        column.name: number
        for column in columns
        if column.whole or column.numbers is None
        if column.distinct == 2 and _marked_class(column.values[glance], labels[glance]) is not None
        if (number := _marked_class(column.values[rows], labels[rows])) is not None
    }
    return list(marked) if len(set(marked.values())) >= max(class_count - 1, 2) and len(marked) < len(columns) else []


def _marked_class(flags: Floats, labels: Ints) -> int | None:
    for side in (flags == flags[0], flags != flags[0]):
        if not side.any():
            return MISSING  # a few rows may not show a rare class
        if (side == (labels == labels[side][0])).all():
            return int(labels[side][0])
    return None


def find_recodings(columns: list[Column], amounts: Floats) -> dict[str, str]:
    """Columns that are the number to predict in another unit or in bands, or that add up to it."""
    rows = np.flatnonzero(~np.isnan(amounts))
    glance = thinned(rows, _ROWS_GLANCED_AT)
    if len(np.unique(amounts[glance])) <= _FEWEST_STEPS:
        return {}
    copies = [
        column
        for column in columns
        if _hardly_turns(column, glance, amounts[glance])
        if _is_recoding(column, rows[~np.isnan(column.values[rows])], amounts, len(columns))
    ]
    numeric = [column for column in columns if column.numbers is not None and column not in copies]
    return {c.name: COPY for c in copies} | {c.name: PARTS for c in _parts_of_sums(numeric, amounts, glance, rows)}


def _hardly_turns(column: Column, rows: Ints, amounts: Floats) -> bool:
    """A quick look: sorted by the amounts, do the values run one way, or each category keep together?"""
    values = column.values[rows]
    steps = np.diff(values[np.lexsort((values, amounts))])
    if column.numbers is None:
        return int(np.count_nonzero(np.nan_to_num(steps))) <= column.distinct
    falls = np.diff(values[np.lexsort((-values, amounts))])
    return not (steps < 0).any() or not (falls > 0).any()


def _is_recoding(column: Column, rows: Ints, amounts: Floats, column_count: int) -> bool:
    levels, bands = np.unique(column.values[rows], return_inverse=True)
    if len(rows) * 2 < len(amounts) or len(levels) < 2:
        return False
    if len(levels) <= _FEWEST_STEPS:  # bands are classes that were computed from the amounts
        return _is_cut_from(amounts[rows], bands, column_count)
    amounts, values = amounts[rows], column.values[rows]
    scales = [amounts, *(np.log(amounts + shift) for shift in (0, 1) if amounts.min() + shift > 0)]
    return column.numbers is not None and any(_on_a_line(scale, values) for scale in scales)


def _on_a_line(x: Floats, y: Floats) -> bool:
    """But for rounding. Two quantities that merely both grow stray much further."""
    x, y = ((side - side.mean()) / side.std() for side in (x / np.abs(x).max(), y / np.abs(y).max()))
    rounding = sum(np.diff(levels).min() for side in (x, y) if len(levels := np.unique(side)) < len(side))
    return bool(np.std(y - x * np.mean(x * y)) <= rounding / 3 + 1e-3)


def _parts_of_sums(columns: list[Column], amounts: Floats, glance: Ints, rows: Ints) -> list[Column]:
    """Least squares on a few rows proposes them, and all rows must agree. A total may be split in several ways."""
    if not 2 < len(columns) < len(glance) / 3:
        return []
    values = np.nan_to_num(np.column_stack([column.values[glance] for column in columns]))
    # A column that follows from earlier ones would share their factors.
    is_new = np.abs(np.linalg.qr(values).R.diagonal()) > 1e-9 * np.abs(values).max(axis=0)
    factors = np.zeros(len(columns))
    factors[is_new] = np.linalg.lstsq(values[:, is_new], amounts[glance], rcond=None)[0]
    usual = factors[np.abs(factors * values.std(axis=0)).argmax()]
    parts = [column for column, factor in zip(columns, factors, strict=True) if abs(factor - usual) < 0.1 * usual]
    if len(parts) < 2 or not _is_sum_or_mean(np.column_stack([c.values[rows] for c in parts]), amounts[rows]):
        return []
    return parts + _parts_of_sums([column for column in columns if column not in parts], amounts, glance, rows)


def _is_sum_or_mean(parts: Floats, amounts: Floats) -> bool:
    totals, rounding = np.nansum(parts, axis=1), 0.51 * np.diff(np.unique(amounts)).min()
    is_sum = np.allclose(totals, amounts, rtol=1e-9, atol=0)
    return is_sum or np.allclose(totals / parts.shape[1], amounts, rtol=1e-9, atol=rounding)
