"""Columns that would mislead a distance, each with the reason for leaving it out."""

import numpy as np

from knn_core.tables.cells.categories import MISSING
from knn_core.tables.cells.columns import Column
from knn_core.tables.cells.dates import are_dates
from knn_core.tables.grid import Table
from knn_core.tables.limits import Limits
from knn_core.tables.names import DATE_WORDS, FEATURE_WORDS, ID_WORDS, NOTE_WORDS, NUMBERING_WORDS, words
from knn_core.tables.origin import DATE, IDENTIFIER, ROW_NAMES

_FEW_ROWS = 8  # with fewer, all values differing means nothing


def reason_to_leave_out(place: int, columns: list[Column], table: Table, limits: Limits) -> str | None:
    column = columns[place]
    name = words(column.name) if table.has_header else []
    if column.numbers is None:
        if place < table.row_names and column.distinct == len(table) and not are_dates(column.sample):
            return ROW_NAMES
        return _text_reason(column, name, limits)
    if np.count_nonzero(np.isnan(column.numbers)) > 0.8 * len(table):
        return "mostly empty"
    if column.whole is None:
        return DATE if _is_date_number(column, name) else None
    if place < table.row_names:
        return ROW_NAMES
    if _is_date_number(column, name):
        return DATE
    return IDENTIFIER if _is_numbering(column, name) or (place == 0 and not name and _is_code(columns)) else None


def _text_reason(column: Column, name: list[str], limits: Limits) -> str | None:
    if not column.distinct:
        return "empty"
    sample, rows = column.sample, len(column.cells)
    if are_dates(sample):
        return DATE
    filled = rows if column.distinct > limits.categories else np.count_nonzero(column.categories.codes != MISSING)
    wordy = sum(text.count(" ") for text in sample) >= 3 * len(sample) > 0
    varied = column.distinct * 2 > filled
    if (name and name[-1] in NOTE_WORDS) or (wordy and varied):
        return "free text"
    if filled * 2 < rows and (varied or column.distinct == 1 or filled * 5 < rows):
        return "mostly empty"
    if varied and (column.distinct > _FEW_ROWS or (name and name[-1] in ID_WORDS | {"name"})):
        return IDENTIFIER
    return f"over the limit of {limits.categories} categories" if column.distinct > limits.categories else None


def _is_date_number(column: Column, name: list[str]) -> bool:
    """Spreadsheet day numbers and Unix times under a date's name, or 20240131 under any."""
    assert column.numbers is not None
    if column.whole and 19000101 <= column.whole.low <= column.whole.high <= 21001231:
        days, months = column.numbers % 100, column.numbers // 100 % 100
        return not ((days < 1) | (days > 31) | (months < 1) | (months > 12)).any()
    if not (DATE_WORDS.intersection(name) or name == ["day"]) or np.isnan(column.numbers).all():
        return False
    low, high = np.nanmin(column.numbers), np.nanmax(column.numbers)
    return bool(10_000 < low <= high < 80_000 or 5e8 < low <= high < 5e12)


def _is_numbering(column: Column, name: list[str]) -> bool:
    assert column.whole is not None
    assert column.numbers is not None
    filled, distinct = column.whole.filled, column.distinct
    if distinct < 2:
        return False
    if name and (name[-1] in ID_WORDS - {"index", "key"} or name[0] == "id"):
        return distinct * 2 > filled or distinct > 12  # a few repeated ids are codes for groups
    span = column.whole.high - column.whole.low + 1
    if distinct < 0.9 * filled:
        # Files pasted together count their rows from the start again. Days and minutes do not get as high.
        return distinct > 60 and int(np.count_nonzero(np.diff(column.numbers[:101]) == 1)) > 95
    if name and (
        (set(name) <= NUMBERING_WORDS | ID_WORDS and (name not in (["n"], ["s"]) or span == filled))
        or name[-1] in ("no", "nr", "number", "code", "key")
    ):
        return True
    if len(name) == 1 and name[0].endswith("id") and name[0][:-2] in NUMBERING_WORDS:
        return True
    if name and (filled < 30 or FEATURE_WORDS.intersection(name)):  # a class of ten may well be aged 20 to 29
        return False
    rising = bool((np.diff(column.numbers) > 0).all())
    return filled > _FEW_ROWS and (span == filled or (rising and filled >= 30 and span <= 1.5 * filled))


def _is_code(columns: list[Column]) -> bool:
    """A nameless first column of long, nearly unique numbers, unrelated to the rest. A size or an area is related."""
    first = columns[0]
    assert first.whole is not None
    assert first.numbers is not None
    if (
        first.whole.filled <= _FEW_ROWS
        or first.distinct < 0.85 * first.whole.filled
        or np.nanmedian(first.numbers) < 1e5
    ):
        return False
    others = [c.numbers[:2000] for c in columns[1:40] if c.numbers is not None and (c.whole is None or c.distinct > 5)]
    ranks = np.argsort(np.argsort([first.numbers[:2000], *others], axis=1), axis=1)
    return not others or bool(np.abs(np.atleast_2d(np.corrcoef(ranks))[0, 1:]).max() < 0.6)
