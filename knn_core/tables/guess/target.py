"""The label's column as a target: classes, or a number to predict."""

import numpy as np

from knn_core.arrays import Bools
from knn_core.dataset import CLASSIFICATION, REGRESSION, Classes, Quantity
from knn_core.errors import KNNLabError, listed, quoted
from knn_core.tables.cells.categories import MISSING
from knn_core.tables.cells.columns import Column, column_notes, merge_note
from knn_core.tables.cells.numbers import CATEGORY_GAPS
from knn_core.tables.grid import Table
from knn_core.tables.guess.label import is_measurement, unfit_for_classes
from knn_core.tables.limits import Limits


def read_target(
    column: Column, task: str | None, table: Table, limits: Limits, notes: list[str]
) -> tuple[Classes | Quantity, Bools]:
    """With a value for every row of the table, and which of them are known."""
    if task == REGRESSION or (task != CLASSIFICATION and is_measurement(column, limits)):
        if column.numbers is None or not column.filled:
            raise KNNLabError(f"{quoted(column.name)} holds no numbers, so it cannot be the number to predict.")
        notes += column_notes(column, table)
        return Quantity(column.name, column.numbers, column.unit, column.decimal), ~np.isnan(column.numbers)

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
    return Classes(column.name, classes.names, classes.codes), classes.codes != MISSING
