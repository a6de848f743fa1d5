"""Which of the first rows, if any, names the columns."""

import re
from collections import Counter
from collections.abc import Sequence
from itertools import pairwise
from typing import NamedTuple

from knn_core.arrays import Ints
from knn_core.origin.names import LABEL_WORDS, folded, loose
from knn_core.tables.cells.numbers import NUMBER_GAPS, is_number, parse_number

Row = list[str]


class Training(NamedTuple):
    """What a training file says about a second file that is matched to it."""

    headings: Sequence[str]  # empty if it had no header
    width: int
    values: set[str]  # its categories and classes, folded
    keep_all: bool = False  # every row below the header is to be predicted, whatever it looks like


_UNIT = re.compile(
    r"[(\[{].*[)\]}]|[-–%°$€£].?|.*/.*|[kcmµμnd]?[gmlsvwaj][²³23]?|units?|years?|days?|min|h|in|ft|lbs?|text"
)
_MEASURED = re.compile(r"[<>≤≥~]? ?[-+]?\d[\d.,:/ -]*\D{0,5}")  # a date, a bound, or a number with its unit
_YEAR = re.compile(r"(19|20)\d\d")
_COLUMNS_JUDGED = 48
_PREAMBLE_ROWS = 40


def find_header(
    rows: list[Row], positions: Ints, lengths: Ints, forced: bool | None, like: Training | None
) -> tuple[int | None, int]:
    """The header's place among `rows`, or None, and the place of the first row of data.

    `rows` are the first non-blank rows, `positions` where they stand in the file, and `lengths` their number
    of cells.
    """
    judge = _Columns(rows, like.values if like else set())
    top = _below_titles(rows, positions, lengths, judge)
    if forced is False:
        return None, top
    reach = range(top, min(len(rows), _PREAMBLE_ROWS))
    start = next((place for place in reach if not judge.holds_names(place, below_header=place > top)), top)
    if like and like.headings and (at := _most_like(like.headings, rows[:_PREAMBLE_ROWS])) is not None:
        if like.keep_all:  # only a row of units is not to be predicted
            has_units = at + 1 < len(rows) and _is_units(rows[at + 1]) and not any(map(_is_value, rows[at + 1]))
            return at, at + 2 if has_units else at + 1
        return at, max(start, at + 1)
    if like and not forced and judge.has_a_number(top) and not judge.differs_from_data(top, unsure=False):
        return None, top
    if start > top:  # of several rows of words, the names are the most varied; notes and group names stand above them
        named = [place for place in range(top, start) if place == top or not _is_units(rows[place])]
        return max(reversed(named), key=lambda place: len(set(rows[place]) - {""})), start
    if forced or judge.differs_from_data(top, unsure=like is None):
        return top, top + 1
    return None, top


def count_footers(first_rows: list[Row], last_rows: list[Row]) -> int:
    """How many of the last rows are remarks below the table."""
    judge = _Columns(first_rows, set())
    return next((count for count, row in enumerate(reversed(last_rows)) if not judge.is_remark(row)), 0)


def _judged(row: Row) -> Row:
    return row if len(row) <= _COLUMNS_JUDGED else row[: _COLUMNS_JUDGED - 8] + row[-8:]


def _below_titles(rows: list[Row], positions: Ints, lengths: Ints, judge: "_Columns") -> int:
    """The place of the first row that belongs to the table."""
    sizes = [sum(map(bool, row)) for row in rows]
    fullest = sorted(sizes)[len(sizes) * 3 // 4]
    usual = Counter(lengths[len(rows) // 2 :].tolist()).most_common(1)[0][0]

    def is_title(place: int) -> bool:
        ahead = range(place + 1, min(place + 8, len(rows) - 1))
        headers = [later for later in ahead if sizes[later] >= fullest and judge.holds_names(later)]
        if sizes[place] * 2 <= fullest or lengths[place] < usual - 1:
            return lengths[place] < usual or not judge.holds_data(place) or bool(headers)
        if headers and headers[0] == place + 1 and not judge.holds_names(place) and judge.is_numbering(place):
            return True
        # `Rows,150` can fill a narrow table's width; a blank row and then names give it away.
        return sizes[place] <= 2 and any(positions[later] - positions[later - 1] > 1 for later in headers)

    return next((place for place in range(min(len(rows), _PREAMBLE_ROWS)) if not is_title(place)), 0)


def _most_like(known: Sequence[str], rows: list[Row]) -> int | None:
    """The row that repeats the training file's headings, if one does."""
    expected = {loose(name) for name in known}
    hits = [sum(loose(cell) in expected for cell in row if cell) for row in rows]
    best = hits.index(max(hits))
    filled = [cell for cell in rows[best] if cell]
    return best if hits[best] * 2 >= min(len(filled), len(known)) and not all(map(is_number, filled)) else None


def _is_units(row: Row) -> bool:
    cells = [cell.lower() for cell in row if cell]
    return sum(bool(_UNIT.fullmatch(cell)) for cell in cells) * 2 > len(cells)


def _is_value(cell: str) -> bool:
    return is_number(cell) or bool(_MEASURED.fullmatch(cell))


class _Columns:
    """What the lower rows, which are surely data, say about each column."""

    def __init__(self, rows: list[Row], familiar: set[str]) -> None:
        rows = [_judged(row) for row in rows]
        self._rows, self._familiar = rows, familiar
        lower = [
            [cell for cell in column if cell.lower() not in NUMBER_GAPS]
            for column in zip(*rows[len(rows) // 2 :][-12:], strict=True)
        ]
        self._numeric = [at for at, cells in enumerate(lower) if sum(map(_is_value, cells)) * 2 > len(cells)]
        textual = [at for at, cells in enumerate(lower) if cells and at not in self._numeric]
        self._counts = {at: Counter(folded(row[at]) for row in rows) for at in textual}

    def holds_data(self, place: int) -> bool:
        row = self._rows[place]
        return any(is_number(row[at]) for at in self._numeric) or self._recurring(row) > 0 or self._is_familiar(row)

    def has_a_number(self, place: int) -> bool:
        return any(is_number(self._rows[place][at]) for at in self._numeric)

    def holds_names(self, place: int, below_header: bool = False) -> bool:
        """Words where the numbers should be, and not just one mistyped cell in a row of data."""
        row = self._rows[place]
        cells = [row[at] for at in self._numeric if row[at].lower() not in NUMBER_GAPS]
        wordy = sum(not _is_value(cell) for cell in cells)
        if below_header and (wordy == 1 or wordy < len(cells)) and self._recurring(row):
            return False
        return wordy * 2 > len(cells) or (
            wordy > 0 and not self._recurring(row) and (wordy > 1 or self._is_series(row))
        )

    def is_numbering(self, place: int) -> bool:
        """Rising whole numbers, as some sheets have above their headings."""
        cells = [cell for cell in self._rows[place] if cell]
        return all(map(str.isdecimal, cells)) and all(int(a[:9]) < int(b[:9]) for a, b in pairwise(cells))

    def is_remark(self, row: Row) -> bool:
        """Words where the numbers should be, and no number at all."""
        row = _judged(row)
        cells = [row[at] for at in self._numeric if row[at].lower() not in NUMBER_GAPS]
        return bool(cells) and not any(map(_is_value, cells)) and not self._recurring(row)

    def differs_from_data(self, place: int, unsure: bool) -> bool:
        """For headers that are numbers above numbers, or words above words."""
        row, below = self._rows[place], self._rows[place + 1 :]
        repeating = [at for at, counts in self._counts.items() if len(counts) - 1 <= len(below) / 2]
        novel = sum(self._counts[at][folded(row[at])] == 1 for at in repeating if row[at].lower() not in NUMBER_GAPS)
        if self._is_familiar(row):
            return False
        if any(
            folded(cell) in LABEL_WORDS and all(other[at] != cell for other in below) for at, cell in enumerate(row)
        ):
            return True
        if not self._numeric:
            return novel * 2 > len(repeating) if repeating else unsure and not any(map(is_number, row))
        if not self._is_series(row) or novel < len(repeating):
            return False
        strangers = sum(all(other[at] != row[at] for other in below) for at in self._numeric)
        is_year, *are_years = (_YEAR.fullmatch(line[self._numeric[-1]]) for line in (row, *below))
        is_telling = row[0] in ("", "0", "1") or (is_year and not all(are_years))
        stands_apart = strangers * 2 > len(self._numeric) and len(below) > 4
        return bool(repeating or len(self._numeric) > 7 or (is_telling and stands_apart))

    def _is_familiar(self, row: Row) -> bool:
        return any(folded(cell) in self._familiar and not is_number(cell) for cell in row)

    def _recurring(self, row: Row) -> int:
        return sum(counts[folded(row[at])] > 1 for at, counts in self._counts.items() if row[at])

    def _is_series(self, row: Row) -> bool:
        """Evenly rising numbers, as in `0,1,2,3`, years or wavelengths."""
        values = [value for at in self._numeric if (value := parse_number(row[at], ".")) is not None][
            : _COLUMNS_JUDGED - 8
        ]
        steps = {round(after - before, 6) for before, after in pairwise(values)}
        if values == [0, 1] and len(row) - row.count("") == 3:  # as pandas names two columns, before the label
            return row[-1] != "1"
        return len(values) > 2 and len(steps) == 1 and min(steps) > 0 and (min(steps) == 1 or len(values) > 4)
