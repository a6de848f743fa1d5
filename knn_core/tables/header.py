"""Which of the first rows, if any, names the columns."""

import re
from collections import Counter
from collections.abc import Sequence
from itertools import pairwise

from knn_core.arrays import Ints
from knn_core.tables.names import LABEL_WORDS, folded, loose
from knn_core.tables.numbers import NUMBER_GAPS, is_number, parse_number

Row = list[str]

_UNIT = re.compile(r"[(\[].*[)\]]|[-–%°$€£].?|.*/.*|[kcmµμnd]?[gmlsvwaj][²³23]?|units?|years?|days?|min|h|in|ft|lbs?|text")
_MEASURED = re.compile(r"[-+]?\d[\d.,:/ -]*\D{0,5}")  # a date, or a number with its unit
_COLUMNS_JUDGED = 48
_PREAMBLE_ROWS = 40


def find_header(
    rows: list[Row], positions: Ints, lengths: Ints, forced: bool | None, known: Sequence[str], matching: bool
) -> tuple[int | None, int]:
    """The header's place among `rows`, or None, and the place of the first row of data.

    `rows` are the first non-blank rows, `positions` where they stand in the file, and `lengths` their number
    of cells. `known` are names to expect, and `matching` says that the file follows another's layout.
    """
    sizes = [sum(map(bool, row)) for row in rows]
    fullest = sorted(sizes)[len(sizes) * 3 // 4]
    usual = Counter(lengths[len(rows) // 2 :].tolist()).most_common(1)[0][0]
    expected = {loose(name) for name in known}
    hits = [sum(loose(cell) in expected for cell in row if cell) if known else 0 for row in rows[:_PREAMBLE_ROWS]]
    if len(rows[0]) > _COLUMNS_JUDGED:
        rows = [row[: _COLUMNS_JUDGED - 8] + row[-8:] for row in rows]
    judge = _Columns(rows)

    # The preamble ends at the first row that is shaped like the data and holds numbers where the data does.
    def is_title(place: int) -> bool:
        gap_follows = any(after - before > 1 for before, after in pairwise(positions[place : place + 8]))
        if sizes[place] * 2 <= fullest or lengths[place] < usual - 1:
            return lengths[place] < usual or not judge.holds_data(rows[place]) or gap_follows
        return sizes[place] <= 2 and any(
            positions[later] - positions[later - 1] > 1 and judge.holds_names(rows[later]) and sizes[later] >= fullest
            for later in range(place + 1, min(place + 8, len(rows) - 1))
        )

    top = next((place for place in range(min(len(rows), _PREAMBLE_ROWS)) if not is_title(place)), 0)
    if forced is False:
        return None, top
    start = top
    while start < min(len(rows), _PREAMBLE_ROWS) and (judge.holds_names(rows[start], start > top) or start > top and is_title(start)):
        start += 1
    if start == min(len(rows), _PREAMBLE_ROWS):
        start = top
    best = max(range(len(hits)), key=hits.__getitem__)
    if hits[best] * 2 >= min(sizes[best], len(known) or 1) and not all(map(is_number, filter(None, rows[best]))):
        return best, max(start, best + 1)
    if start > top:
        at = max(range(top, start), key=lambda place: (not _is_units(rows[place]) or place == top, len(set(rows[place]) - {""}), -place if place > top + 1 else place))
        return at, start
    if forced or judge.differs_from_data(top, unsure=not matching):
        return top, top + 1
    return None, top


def _is_units(row: Row) -> bool:
    cells = [cell.lower() for cell in row if cell]
    return sum(bool(_UNIT.fullmatch(cell)) for cell in cells) * 2 > len(cells)


def _is_value(cell: str) -> bool:
    return is_number(cell) or bool(_MEASURED.fullmatch(cell))


class _Columns:
    """What the lower rows, which are surely data, say about each column."""

    def __init__(self, rows: list[Row]) -> None:
        self._rows = rows
        lower = [[cell for cell in column if cell.lower() not in NUMBER_GAPS] for column in zip(*rows[len(rows) // 2 :][-12:], strict=True)]
        self._numeric = [at for at, cells in enumerate(lower) if sum(map(_is_value, cells)) * 2 > len(cells)]
        textual = [at for at, cells in enumerate(lower) if cells and at not in self._numeric]
        self._counts = {at: Counter(folded(row[at]) for row in rows) for at in textual}

    def holds_data(self, row: Row) -> bool:
        return any(is_number(row[at]) for at in self._numeric) or self._recurring(row) > 0

    def holds_names(self, row: Row, below_header: bool = False) -> bool:
        """Words where the numbers should be, and not just one mistyped cell in a row of data."""
        cells = [row[at] for at in self._numeric if row[at].lower() not in NUMBER_GAPS]
        wordy = sum(not _is_value(cell) for cell in cells)
        if wordy == 1 and below_header and self._recurring(row):
            return False
        return wordy * 2 > len(cells) or (wordy > 0 and not self._recurring(row) and (wordy > 1 or self._is_series(row)))

    def differs_from_data(self, place: int, unsure: bool) -> bool:
        """For headers that are numbers above numbers, or words above words."""
        row, below = self._rows[place], self._rows[place + 1 :]
        repeating = [at for at, counts in self._counts.items() if len(counts) - 1 <= len(below) / 2]
        novel = sum(self._counts[at][folded(row[at])] == 1 for at in repeating if row[at].lower() not in NUMBER_GAPS)
        if any(folded(row[at]) in LABEL_WORDS and self._counts[at][folded(row[at])] == 1 for at in self._counts):
            return True
        if not self._numeric:
            return novel * 2 > len(repeating) if repeating else unsure and not any(map(is_number, row))
        if not self._is_series(row) or novel < len(repeating):
            return False
        strangers = sum(all(other[at] != row[at] for other in below) for at in self._numeric)
        return bool(repeating) or len(self._numeric) > 7 or (row[0] in ("", "0", "1") and strangers * 2 > len(self._numeric) and len(below) > 4)

    def _recurring(self, row: Row) -> int:
        return sum(counts[folded(row[at])] > 1 for at, counts in self._counts.items() if row[at])

    def _is_series(self, row: Row) -> bool:
        """Evenly rising numbers, as in `0,1,2,3`, years or wavelengths."""
        values = [value for at in self._numeric if (value := parse_number(row[at], ".")) is not None][: _COLUMNS_JUDGED - 8]
        steps = {round(after - before, 6) for before, after in pairwise(values)}
        return len(values) > 2 and len(steps) == 1 and min(steps) > 0 and (min(steps) == 1 or len(values) > 4)
