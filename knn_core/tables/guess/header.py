"""Find the header, which is the row that names the columns, among the first rows of a file.

The lower rows are surely data, so they show which columns hold numbers. A header has words in those columns.
"""

import re
from collections import Counter
from collections.abc import Sequence
from itertools import pairwise
from typing import NamedTuple

from knn_core.arrays import Ints
from knn_core.origin.names import LABEL_WORDS, folded, loose_name
from knn_core.tables.cells.numbers import MISSING_NUMBER_TEXTS, is_number, parse_number

Row = list[str]


class Training(NamedTuple):
    """Facts about a training file that help to read a second file with the same columns."""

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
    rows: list[Row], positions: Ints, lengths: Ints, forced: bool | None, training: Training | None
) -> tuple[int | None, int]:
    """Find the header and the start of the data.

    Args:
        rows: the first rows of the file that are not blank.
        positions: where each of them stands in the file.
        lengths: the number of cells in each of them.
        forced: whether there is a header, if the user has said so.
        training: facts about the training file, if this file is to be matched to it.

    Returns:
        The index of the header among `rows`, or None if there is none, and the index of the first row of data.
    """
    judge = _RowJudge(rows, training.values if training else set())
    top = _below_titles(rows, positions, lengths, judge)
    if training and training.keep_all:  # A short row of numbers is a new row with gaps, and no title.
        while top > 0 and all(is_number(cell) for cell in rows[top - 1] if cell) and judge.has_a_number(top):
            top -= 1
    if forced is False:
        return None, top
    reach = range(top, min(len(rows), _PREAMBLE_ROWS))
    start = next((place for place in reach if not judge.holds_names(place, below_header=place > top)), top)
    at = _matching_header(training.headings, rows[:_PREAMBLE_ROWS]) if training and training.headings else None
    if training and at is not None:
        if training.keep_all:  # Every row below the header is to be predicted, unless it is a row of units.
            below = rows[at + 1] if at + 1 < len(rows) else []
            answered = [cell for cell in below if cell.lower() not in MISSING_NUMBER_TEXTS]
            has_units = _is_units(answered) and not any(map(_is_value, answered))
            return at, at + 2 if has_units else at + 1
        return at, max(start, at + 1)
    if training and not forced and judge.has_a_number(top) and not judge.differs_from_data(top, unsure=False):
        return None, top
    if start > top:
        # Among several rows of words, the header is the most varied. Notes and group names stand above it.
        named = [place for place in range(top, start) if place == top or not _is_units(rows[place])]
        return max(reversed(named), key=lambda place: len(set(rows[place]) - {""})), start
    if forced or judge.differs_from_data(top, unsure=training is None):
        return top, top + 1
    return None, top


def count_footers(first_rows: list[Row], last_rows: list[Row]) -> int:
    """Count the last rows that are remarks below the table. `first_rows` show what data looks like."""
    judge = _RowJudge(first_rows, set())
    return next((count for count, row in enumerate(reversed(last_rows)) if not judge.is_remark(row)), 0)


def _judged_cells(row: Row) -> Row:
    """Return the cells that a row is judged by. Of a very wide row, these are only the first and the last."""
    return row if len(row) <= _COLUMNS_JUDGED else row[: _COLUMNS_JUDGED - 8] + row[-8:]


def _below_titles(rows: list[Row], positions: Ints, lengths: Ints, judge: "_RowJudge") -> int:
    """Return the index of the first row that belongs to the table and is not a title above it."""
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


def _matching_header(known: Sequence[str], rows: list[Row]) -> int | None:
    """Return the index of the row that repeats the training file's headings, or None."""
    expected = {loose_name(name) for name in known}
    hits = [sum(loose_name(cell) in expected for cell in row if cell) for row in rows]
    best = hits.index(max(hits))
    filled = [cell for cell in rows[best] if cell]
    return best if hits[best] * 2 >= min(len(filled), len(known)) and not all(map(is_number, filled)) else None


def _is_units(row: Row) -> bool:
    """Whether most of the row's filled cells are units, such as `kg` or `(cm)`."""
    cells = [cell.lower() for cell in row if cell]
    return sum(bool(_UNIT.fullmatch(cell)) for cell in cells) * 2 > len(cells)


def _is_value(cell: str) -> bool:
    """Whether the cell is a number, a date, a bound such as `<5`, or a number with a unit."""
    return is_number(cell) or bool(_MEASURED.fullmatch(cell))


class _RowJudge:
    """Tells rows of data from other rows, by comparing them with the lower rows, which are surely data.

    A `place` is the index of a row, and `at` is the index of a column. `familiar` holds the categories and classes of
    the training file, if there is one.
    """

    def __init__(self, rows: list[Row], familiar: set[str]) -> None:
        rows = [_judged_cells(row) for row in rows]
        self._rows, self._familiar = rows, familiar
        lower = [
            [cell for cell in column if cell.lower() not in MISSING_NUMBER_TEXTS]
            for column in zip(*rows[len(rows) // 2 :][-12:], strict=True)
        ]
        self._numeric = [at for at, cells in enumerate(lower) if sum(map(_is_value, cells)) * 2 > len(cells)]
        textual = [at for at, cells in enumerate(lower) if cells and at not in self._numeric]
        self._counts = {at: Counter(folded(row[at]) for row in rows) for at in textual}

    def holds_data(self, place: int) -> bool:
        """Whether the row has a number in a numeric column, or a category that is known from other rows."""
        row = self._rows[place]
        return any(is_number(row[at]) for at in self._numeric) or self._recurring(row) > 0 or self._is_familiar(row)

    def has_a_number(self, place: int) -> bool:
        return any(is_number(self._rows[place][at]) for at in self._numeric)

    def holds_names(self, place: int, below_header: bool = False) -> bool:
        """Whether the row has words where numbers should be, and is not just data with one mistyped cell."""
        row = self._rows[place]
        cells = [row[at] for at in self._numeric if row[at].lower() not in MISSING_NUMBER_TEXTS]
        word_count = sum(not _is_value(cell) for cell in cells)
        if below_header and (word_count == 1 or word_count < len(cells)) and self._recurring(row):
            return False
        if word_count * 2 > len(cells):
            return True
        if word_count == 0 or self._recurring(row):
            return False
        return word_count > 1 or self._is_series(row)

    def is_numbering(self, place: int) -> bool:
        """Whether the row is rising whole numbers, as some sheets have above their headings."""
        cells = [cell for cell in self._rows[place] if cell]
        return all(map(str.isdecimal, cells)) and all(int(a[:9]) < int(b[:9]) for a, b in pairwise(cells))

    def is_remark(self, row: Row) -> bool:
        """Whether the row has words where numbers should be, and no number in any of those columns."""
        row = _judged_cells(row)
        cells = [row[at] for at in self._numeric if row[at].lower() not in MISSING_NUMBER_TEXTS]
        return bool(cells) and not any(map(_is_value, cells)) and not self._recurring(row)

    def differs_from_data(self, place: int, unsure: bool) -> bool:
        """Whether the row is a header even though it has numbers above numbers, or words above words.

        `unsure` is the answer for a table of words in which nothing repeats, so that the cells give no evidence.
        """
        row, below = self._rows[place], self._rows[place + 1 :]
        # In a column of categories values repeat, so a value that occurs only in this row may be a heading.
        repeating = [at for at, counts in self._counts.items() if len(counts) - 1 <= len(below) / 2]
        novel = sum(
            self._counts[at][folded(row[at])] == 1 for at in repeating if row[at].lower() not in MISSING_NUMBER_TEXTS
        )
        if self._is_familiar(row):
            return False
        if any(
            folded(cell) in LABEL_WORDS and all(other[at] != cell for other in below) for at, cell in enumerate(row)
        ):
            return True
        if not self._numeric:
            if repeating:
                return novel * 2 > len(repeating)
            return unsure and not any(map(is_number, row))
        if not self._is_series(row) or novel < len(repeating):
            return False
        unique_cells = sum(all(other[at] != row[at] for other in below) for at in self._numeric)
        is_year, *are_years = (_YEAR.fullmatch(line[self._numeric[-1]]) for line in (row, *below))
        is_telling = row[0] in ("", "0", "1") or (is_year and not all(are_years))
        stands_apart = unique_cells * 2 > len(self._numeric) and len(below) > 4
        return bool(repeating or len(self._numeric) > 7 or (is_telling and stands_apart))

    def _is_familiar(self, row: Row) -> bool:
        """Whether the row holds a category or a class of the training file."""
        return any(folded(cell) in self._familiar and not is_number(cell) for cell in row)

    def _recurring(self, row: Row) -> int:
        """Count the row's cells of text that also occur in another row of their column."""
        return sum(counts[folded(row[at])] > 1 for at, counts in self._counts.items() if row[at])

    def _is_series(self, row: Row) -> bool:
        """Whether the row's numbers rise evenly, as `0,1,2,3`, years or wavelengths do."""
        parsed = (parse_number(row[at], ".") for at in self._numeric)
        values = [value for value in parsed if value is not None][: _COLUMNS_JUDGED - 8]
        steps = {round(after - before, 6) for before, after in pairwise(values)}
        if values == [0, 1] and len(row) - row.count("") == 3:  # pandas names two columns 0 and 1, before the label.
            return row[-1] != "1"
        return len(values) > 2 and len(steps) == 1 and min(steps) > 0 and (min(steps) == 1 or len(values) > 4)
