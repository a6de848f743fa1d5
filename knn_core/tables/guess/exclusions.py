"""Find the columns that would mislead a distance: empty ones, dates, free text and identifiers."""

import numpy as np

from knn_core.errors import listed
from knn_core.origin.grid import Table
from knn_core.origin.record import DATE, FREE_TEXT, IDENTIFIER, ROW_NAMES
from knn_core.tables.cells.columns import Column
from knn_core.tables.cells.dates import are_dates, are_numbered_dates
from knn_core.tables.cells.units import DURATION
from knn_core.tables.guess.identifiers import is_identifier, is_varied
from knn_core.tables.limits import Limits

_LEAST_FILLED = 0.2  # of the rows
_SPACES_IN_A_PHRASE = 3


def reasons_to_leave_out(columns: list[Column], table: Table, limits: Limits) -> dict[str, str]:
    """Return the name of each column that should not be a feature, with the reason in words for the user."""
    reasons = {}
    for place, column in enumerate(columns):
        if reason := _emptiness(column):
            reasons[column.name] = reason
        elif _is_date(column):
            reasons[column.name] = DATE
        elif place < table.row_names and (column.whole or is_varied(column)):
            reasons[column.name] = ROW_NAMES
        elif _is_free_text(column):
            reasons[column.name] = FREE_TEXT
        elif is_identifier(column, columns):
            reasons[column.name] = IDENTIFIER
        elif column.numbers is None and column.distinct > limits.categories:
            reasons[column.name] = f"over the limit of {limits.categories} categories"
    return reasons


def _emptiness(column: Column) -> str | None:
    """Return a reason to leave the column out if most of its values are missing, and otherwise None."""
    if column.numbers is None and column.distinct >= _LEAST_FILLED * len(column.cells):
        return None  # It has enough different values, so the slower count of its filled cells is not needed.
    if column.filled >= _LEAST_FILLED * len(column.cells):
        return None
    if gaps := [*column.missing, *column.unreadable]:
        return f"mostly empty, counting {listed(gaps)} as missing"
    return "mostly empty" if column.filled else "empty"


def _is_date(column: Column) -> bool:
    if column.numbers is None:
        return are_dates(column.sample)
    if column.whole:
        return are_numbered_dates(column.numbers[~np.isnan(column.numbers)], column.whole.low, column.whole.high)
    # A month such as 01.2024 can be read as a number.
    return column.unit != DURATION and are_dates([column.cells[0].as_py().strip()]) and are_dates(column.sample)


def _is_free_text(column: Column) -> bool:
    """Whether the column holds phrases that seldom repeat, such as comments."""
    if not is_varied(column):
        return False
    return sum(text.count(" ") for text in column.sample) >= _SPACES_IN_A_PHRASE * len(column.sample)
