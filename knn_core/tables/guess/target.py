"""Read the label's column as the target, the thing to predict: either classes or a number."""

import numpy as np

from knn_core.arrays import Floats
from knn_core.errors import KNNLabError, listed, quoted
from knn_core.origin.grid import Table
from knn_core.origin.names import LABEL_WORDS
from knn_core.tables.cells.columns import Column, column_notes, merge_note
from knn_core.tables.cells.numbers import CATEGORY_GAPS
from knn_core.tables.cells.units import shown_unit
from knn_core.tables.guess.evidence import FEW_VALUES
from knn_core.tables.limits import Limits
from knn_core.tasks.targets import CLASSIFICATION, REGRESSION, Classes, Quantity

_MEASUREMENT = "it is a measurement, not a set of classes"


def read_target(column: Column, task: str | None, table: Table, limits: Limits, notes: list[str]) -> Classes | Quantity:
    """Read the column as classes or as numbers, as `task` says or else as its values suggest."""
    if task == REGRESSION or (task != CLASSIFICATION and is_measurement(column, limits)):
        if column.numbers is None or not column.filled:
            raise KNNLabError(f"{quoted(column.name)} holds no numbers, so it cannot be the number to predict.")
        notes += column_notes(column, table)
        shown = shown_unit(column.unit, column.sample)
        return Quantity(column.name, column.numbers, column.unit, column.decimal, shown, column.missing)

    if problem := unfit_for_classes(column, limits):
        raise KNNLabError(f"{quoted(column.name)} cannot be the label: {problem}.")
    classes = column.classes
    if len(classes.names) < 2:
        holds = f"only one class, {quoted(classes.names[0])}" if classes.names else "no values"
        raise KNNLabError(f"The label {quoted(column.name)} has {holds}; classifying needs at least two.")
    if classes.merged:
        notes.append(merge_note(column.name, classes))
    if not column.declared and (gaplike := [name for name in classes.names if name.lower() in CATEGORY_GAPS]):
        notes.append(f"The label {listed(gaplike)} is kept as a class; declare it missing if it means no label.")
    return Classes(column.name, classes.codes, classes.names)


def is_measurement(column: Column, limits: Limits) -> bool:
    """Return whether the column is a number to predict, and not a set of classes that happen to be numbered."""
    if column.numbers is None:
        return False
    if (whole := column.whole) is None:
        return bool(column.filled) and not _are_ratings(column.numbers)
    if unfit_for_classes(column, limits):
        return True
    has_gaps = whole.high - whole.low > 2 * column.distinct
    if column.distinct <= FEW_VALUES or (LABEL_WORDS - {"target", "outcome"}).intersection(column.words):
        return has_gaps and column.distinct * 2 > max(whole.filled, FEW_VALUES / 2)
    if has_gaps:
        return True
    # Many numbered classes start at 0 or 1 and recur, and the first and last are about as common as the others.
    counts = np.bincount((column.numbers[~np.isnan(column.numbers)] - whole.low).astype(int))
    if counts.min() > 1 and np.ptp(counts) <= 1:  # Counts this even were collected class by class.
        return False
    lowest, *_, highest = np.array_split(counts, 5)
    thins_out = min(lowest.mean(), highest.mean()) < counts.mean() / 2
    return bool(whole.low not in (0, 1) or counts.mean() < 4 or thins_out)


def unfit_for_classes(column: Column, limits: Limits) -> str | None:
    """Say why the column cannot be a set of classes, or return None if it can."""
    if column.numbers is not None and not column.whole and not _are_ratings(column.numbers):
        return _MEASUREMENT
    if column.distinct > max(len(column.cells) / 2, FEW_VALUES):
        return _MEASUREMENT if column.numbers is not None else "most rows have a value of their own"
    if column.distinct > limits.classes:
        return f"its {column.distinct:,} different values are over the limit of {limits.classes} classes"
    return None


def _are_ratings(numbers: Floats) -> bool:
    """Return whether the numbers are a few recurring half steps, such as 3.5 stars."""
    for some in (numbers[:FEW_VALUES], numbers):  # The first few usually settle it, which saves a pass over all.
        if (some % 0.5 > 0).any():
            return False
    return len(np.unique(numbers)) <= min(len(numbers) / 2, 2 * FEW_VALUES)
