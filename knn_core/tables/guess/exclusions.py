"""Columns that would mislead a distance. Each rule looks for one kind, and returns the reason for leaving it out."""

import numpy as np

from knn_core.arrays import Floats
from knn_core.errors import listed
from knn_core.tables.cells.columns import Column, WholeNumbers
from knn_core.tables.cells.dates import are_dates
from knn_core.tables.cells.units import DURATION
from knn_core.tables.grid import Table
from knn_core.tables.guess.evidence import Relations
from knn_core.tables.limits import Limits
from knn_core.tables.names import DATE_WORDS, FEATURE_WORDS, NOTE_WORDS, names_a_numbering, names_an_identifier
from knn_core.tables.origin import DATE, FREE_TEXT, IDENTIFIER, ROW_NAMES

_FEW_ROWS = 8  # with fewer, all values differing means nothing
_ENOUGH = 2  # points of evidence that numbers are an identifier


def reasons_to_leave_out(columns: list[Column], table: Table, limits: Limits) -> dict[str, str]:
    reasons = {}
    for place, column in enumerate(columns):
        all_differ = column.numbers is None and column.distinct > 0.9 * len(table)
        is_unnamed = place < table.row_names and (all_differ or column.whole)
        reason = _empty(column) or _dates(column) or (ROW_NAMES if is_unnamed else None) or _text(column, limits)
        if reason := reason or _numbering(column, columns):
            reasons[column.name] = reason
    return reasons


def _empty(column: Column) -> str | None:
    if column.numbers is not None:
        if column.filled >= 0.2 * len(column.cells):
            return None
        gaps = [*column.missing, *column.unreadable]
        return f"mostly empty, counting {listed(gaps, 2)} as missing" if gaps else "mostly empty"
    return None if column.distinct else "empty"


def _dates(column: Column) -> str | None:
    """In any common spelling; as 20240131; or as spreadsheet day numbers or Unix times under a date's name."""
    if column.whole is None or column.numbers is None:
        may_be = column.numbers is None or (column.unit != DURATION and are_dates([column.cells[0].as_py().strip()]))
        if may_be and are_dates(column.sample):
            return DATE
    elif 19000101 <= column.whole.low <= column.whole.high <= 21001231:
        days, months = column.numbers % 100, column.numbers // 100 % 100
        return None if ((days < 1) | (days > 31) | (months < 1) | (months > 12)).any() else DATE
    if column.whole and column.numbers is not None and _is_a_clock(column.numbers, column.whole):
        return DATE
    if column.numbers is None or not (DATE_WORDS | {"day", "time"}).intersection(column.words[-1:] + column.words[:1]):
        return None
    low, high = np.nanmin(column.numbers), np.nanmax(column.numbers)
    is_day_number = 10_000 < low <= high < 80_000 and (DATE_WORDS.intersection(column.words) or len(column.words) == 1)
    return DATE if is_day_number or 5e8 < low <= high < 5e12 else None


def _is_a_clock(numbers: Floats, whole: WholeNumbers) -> bool:
    """Seconds or milliseconds of Unix time from 2004 to 2033, running forwards steadily or for a short while."""
    is_recent = any(1.1e9 * unit < whole.low < whole.high < 2e9 * unit for unit in (1, 1000))
    if not is_recent or whole.distinct * 2 <= whole.filled or not ((steps := np.diff(numbers)) >= 0).all():
        return False
    return bool(whole.high < 1.05 * whole.low or (steps == np.median(steps)).mean() > 0.5)


def _text(column: Column, limits: Limits) -> str | None:
    if column.numbers is not None:
        return None
    rows, last_word = len(column.cells), "".join(column.words[-1:])
    filled = rows if column.distinct > limits.categories else column.filled
    is_wordy = sum(text.count(" ") for text in column.sample) >= 3 * len(column.sample) > 0
    is_varied = column.distinct * 2 > filled
    if last_word in NOTE_WORDS or (is_wordy and is_varied):
        return FREE_TEXT
    if filled * 2 < rows and (is_varied or column.distinct == 1 or filled * 5 < rows):
        return "mostly empty"
    if is_varied and (column.distinct > _FEW_ROWS or last_word == "name" or names_an_identifier(column.name)):
        return IDENTIFIER
    return f"over the limit of {limits.categories} categories" if column.distinct > limits.categories else None


def _numbering(column: Column, columns: list[Column]) -> str | None:
    """Numbers that name rows and measure nothing."""
    whole, name = column.whole, column.words
    if column.numbers is None:
        return None
    if whole is None:  # subject 7, take 3 may be written 7.3
        is_named = name[-1:] == ["id"] or (names_a_numbering(column.name) and _count_up(column.numbers))
        is_tag = is_named and all(len(text.partition(".")[2]) < 3 for text in column.sample)
        return IDENTIFIER if is_tag and column.distinct == column.filled else None
    if column.distinct < 2:
        return None
    if names_an_identifier(column.name):
        return IDENTIFIER if column.distinct * 2 > whole.filled or column.distinct > 12 else None  # a few are codes
    if column.distinct < 0.85 * whole.filled:
        # Files pasted together count their rows from the start again. Days and minutes do not get as high.
        return (
            IDENTIFIER if column.distinct > 60 and np.count_nonzero(np.diff(column.numbers[:101]) == 1) > 95 else None
        )

    numbers = column.numbers[~np.isnan(column.numbers)]
    is_compact = whole.high - whole.low < 1.5 * whole.filled
    counts_rows = whole.high - whole.low + 1 == whole.filled == column.distinct or (
        is_compact and (np.diff(numbers) > 0).all()
    )
    counts_rows &= whole.filled >= 30 or (whole.filled > 4 and whole.low <= 1 and bool((np.diff(numbers) == 1).all()))
    is_long = whole.filled > 4 and 1e5 <= np.median(numbers) < 1e20
    evidence = {
        "counts the rows": 2 * counts_rows,
        "long numbers, in the first column or of one length": is_long
        * (1 + max(column is columns[0], np.ptp(np.log10(np.abs(numbers) + 1) // 1) == 0)),
        "named as a number of something": 2 * names_a_numbering(column.name),
        "named as a measurement": -2 * bool(FEATURE_WORDS.intersection(name)),
        "round, as amounts are": -2 * ((numbers % 10 == 0).mean() > 0.5),
    }
    if sum(evidence.values()) < _ENOUGH:
        return None
    if evidence["named as a number of something"]:
        return IDENTIFIER
    # A size or an income moves with other columns. A count does too in a sorted file, though never in lockstep.
    others = [other for other in columns if other.numbers is not None or other.distinct <= 20]
    limit = 0.99 if counts_rows else max(0.5, 2.5 / np.sqrt(whole.filled))
    return (
        IDENTIFIER
        if Relations(others).closest(column) < limit or (counts_rows and column is columns[0] and len(name) < 2)
        else None
    )


def _count_up(numbers: Floats) -> bool:
    """Whether the whole parts run 1, 2, 3, ... to eight or more, and each has a take 1."""
    subjects = np.unique(np.floor(numbers))
    return len(subjects) >= _FEW_ROWS and subjects[0] <= 1 and bool(np.isin((subjects + 0.1).round(1), numbers).all())
