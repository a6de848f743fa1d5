"""Decide whether each column holds numbers or categories, and read the values of its cells.

A column of bare numbers is converted in one call (`_read_plain`). For any other column, a sample of the cells decides
the unit and the decimal mark, and then all cells are parsed (`_read_formatted`).
"""

import math
import re
from collections import Counter
from collections.abc import Collection, Mapping
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from knn_core.arrays import Floats, Ints
from knn_core.errors import counted, listed, quoted
from knn_core.origin.grid import Cells, Table
from knn_core.origin.names import words
from knn_core.runtime.host import CORES
from knn_core.runtime.lazy import cached_property
from knn_core.runtime.parallel import run_blocks, slices
from knn_core.tables.cells.categories import MISSING, Categories, read_categories, spellings_of
from knn_core.tables.cells.numbers import (
    BLANKS,
    CATEGORY_GAPS,
    LARGEST,
    MISSING_NUMBER_TEXTS,
    currency_around,
    decimal_evidence,
    is_number,
    parse_number,
)
from knn_core.tables.cells.units import ABBREVIATED, DURATION, PERCENT, shared_unit, without_unit

MERGED = "that differed only in case, punctuation or zeros"

_SAMPLE_SIZE = 200
_TYPO = re.compile(r"[-+]?[\d.,]*\d[\d.,]*[:;'`´*?!_/\\]+|[:;'`´*?!_~]+[-+]?[\d.,]+")
_UNIT_NOTES = {
    "": "",
    PERCENT: "",
    ABBREVIATED: "K, M and B were read as thousands, millions and billions",
    DURATION: "durations were read as seconds",
}


@dataclass(frozen=True)
class Notation:
    """The way in which a table writes numbers and categories."""

    decimal: str | None  # the user's choice
    usual_decimal: str  # otherwise, for a column that does not show its own
    guessed: bool  # nothing in the table settles `usual_decimal`
    keep_case: bool
    stored: bool = False  # from a workbook, whose number cells have points whatever its text cells look like
    thousands: frozenset[str] = frozenset()  # the columns whose mark, the user says, separates thousands
    known: Mapping[str, str] = field(default_factory=dict)  # column -> its decimal mark in the training file


class WholeNumbers(NamedTuple):
    """A summary of a column that holds only whole numbers."""

    low: float
    high: float
    filled: int
    distinct: int


@dataclass(frozen=True, eq=False)
class Column:
    """One column of a table: its cells as text, and the numbers or categories that they were read as."""

    name: str
    cells: Cells
    notation: Notation
    numbers: Floats | None = None  # NaN where missing; None for a column of text
    decimal: str = "."
    unreadable: dict[str, int] = field(default_factory=dict)  # cells that are not numbers, by first position
    unit: str = ""
    ambiguous: str = ""  # a cell such as 1,234 that nothing else explains
    declared: bool = False  # its categories mean exactly what they say: NA is one, and a is not A
    levels: tuple[str, ...] = ()  # what `numbers` stand for, if they are categories with an order
    missing: tuple[str, ...] = ()  # values that were taken to mean "no answer"
    change: str = ""  # in words, anything else that was done to its cells

    @cached_property
    def words(self) -> list[str]:
        """The words of the column's name."""
        return words(self.name)

    @cached_property
    def spellings(self) -> tuple[list[str], Ints]:
        """The distinct texts of the cells, and each row's index among them."""
        return spellings_of(self.cells)

    @cached_property
    def categories(self) -> Categories:
        """The categories of the column when it is a feature.

        A column of NA and one other word is more likely two categories than a constant with missing values.
        """
        found = self._read(CATEGORY_GAPS)
        return self.classes if len(found.names) == 1 and "NA" in self.classes.names else found

    @cached_property
    def classes(self) -> Categories:
        """The categories of the column when it is the label. None and NA can then be classes."""
        return self._read(BLANKS)

    def _read(self, gaps: Collection[str]) -> Categories:
        keep_case = self.notation.keep_case or self.declared
        gaps = ("", "?") if self.declared else gaps
        return read_categories(self.spellings, gaps, self.decimal, keep_case, as_typed=self.declared)

    @cached_property
    def filled(self) -> int:
        """The number of rows whose value is not missing."""
        return self.whole.filled if self.whole else len(self.cells) - int(np.count_nonzero(np.isnan(self.values)))

    @cached_property
    def values(self) -> Floats:
        """Each row's number, or the index of its category. A missing value is NaN."""
        if self.numbers is not None:
            return self.numbers
        return np.where(self.categories.codes == MISSING, np.nan, self.categories.codes)

    @cached_property
    def whole(self) -> WholeNumbers | None:
        """A summary of the column if it holds only whole numbers, and otherwise None."""
        if self.numbers is None or (self.numbers[:20] % 1 > 0).any():
            return None
        filled = self.numbers
        if np.isnan(low := filled.min()):
            filled = filled[~np.isnan(filled)]
            low = filled.min(initial=np.inf)
        if not len(filled) or (np.floor(filled) != filled).any():
            return None
        high = filled.max()
        if high - low < 1 << 16:  # Counting in a small range is faster than sorting.
            counts = np.bincount((filled - low).astype(int))
        else:
            counts = np.unique(filled, return_counts=True)[1]
        return WholeNumbers(low, high, len(filled), int(np.count_nonzero(counts)))

    @cached_property
    def distinct(self) -> int:
        """The number of different values. If there are very many, each spelling counts as one."""
        if self.whole:
            return self.whole.distinct
        # A column that repeats itself from the start is taken to be categories, and then it is counted only once.
        is_repetitive = pc.count_distinct(self.cells[: 5 * _SAMPLE_SIZE]).as_py() < _SAMPLE_SIZE
        raw = len(self.spellings[0]) if is_repetitive else int(pc.count_distinct(self.cells).as_py())
        return len(self.categories.names) if raw <= 5 * _SAMPLE_SIZE else raw

    @cached_property
    def sample(self) -> list[str]:
        """A sample of the cells that are not missing."""
        return _sample(self.cells)


def notation_of(table: Table, separator: str | None, decimal: str | None, keep_case: bool) -> Notation:
    """Work out how a table writes its numbers, from its first cells and the user's choices.

    Args:
        separator: the delimiter between the cells of a text file, or None for a file such as a workbook.
        decimal: the decimal mark that the user chose, if any.
        keep_case: whether categories that differ only in case stay separate.
    """
    shown = None
    if separator and not decimal:
        shown = decimal_evidence(text for cells in table.cells[:40] for text in cells[:12].to_pylist())
    guessed = separator not in (None, ",") and not (decimal or shown)
    usual_decimal = (decimal or shown or ".") if separator else "."
    return Notation(decimal, usual_decimal, guessed, keep_case, stored=not separator)


def read_columns(
    table: Table, notation: Notation, numeric: Mapping[int, str | None], textual: set[int]
) -> list[Column]:
    """Read every column of the table as numbers or as text.

    Args:
        numeric: the positions of the columns that must be numbers, each with its unit, or None if that is unknown.
        textual: the positions of the columns that must be text. The cells decide the type of all the others.
    """

    def read(place: int) -> Column:
        name, cells = table.names[place], table.cells[place]
        if place in textual:
            return Column(name, cells, notation, decimal=notation.usual_decimal)
        column = _read_plain(name, cells, notation) or _read_formatted(
            name, cells, notation, place in numeric, numeric.get(place)
        )
        _ = column.whole  # This is cheapest now, on this thread and with the column in the CPU's cache.
        return column

    places = range(len(table.names))
    is_small = len(table) < 2000  # A small table is not worth sharing between threads.
    block_size = len(places) if is_small else math.ceil(len(places) / (4 * CORES))
    groups = run_blocks(lambda part: [read(place) for place in places[part]], slices(len(places), block_size))
    return [column for group in groups for column in group]


def column_notes(column: Column, table: Table) -> list[str]:
    """Return sentences that tell the user what was changed while the column was read."""
    notes, name = [], quoted(column.name)
    if column.unreadable:
        first = table.row_numbers[min(column.unreadable.values())]
        cells = listed(column.unreadable)
        notes.append(f"In {name}, cells that are not numbers count as missing: {cells} (first in row {first:,}).")
    of_unit = _UNIT_NOTES.get(column.unit, f"the unit {quoted(column.unit)} was taken off the numbers")
    notes += [f"In {name}, {change}." for change in (of_unit, column.change) if change]
    if column.missing:
        notes.append(f"In {name}, {listed(column.missing)} counts as missing.")
    if column.numbers is None and column.categories.merged:
        notes.append(merge_note(column.name, column.categories))
    return notes


def merge_note(name: str, categories: Categories) -> str:
    """Return a sentence that tells the user which spellings were merged in the column of this name."""
    pairs = [f"{quoted(spelling)} into {quoted(kept)}" for spelling, kept in list(categories.merged.items())[:5]]
    merged = counted(len(categories.merged), "spelling")
    return f"In {quoted(name)}, merged {merged} {MERGED}: {', '.join(pairs)}."


def _sample(cells: Cells) -> list[str]:
    """Return a random sample of the cells that are not missing. It is the same sample every time."""
    is_present = pc.binary_length(cells).to_numpy() > 0
    filled = cells if is_present.all() else cells.filter(is_present)
    places = np.arange(min(len(filled), _SAMPLE_SIZE))
    if len(filled) > _SAMPLE_SIZE:
        places = np.random.RandomState(0).randint(len(filled), size=_SAMPLE_SIZE)
    texts = (filled[int(place)].as_py().strip() for place in places)
    return [text for text in texts if text.lower() not in MISSING_NUMBER_TEXTS]


def _read_plain(name: str, cells: Cells, notation: Notation) -> Column | None:
    """Read a column of bare numbers, the usual case, in one call. Return None for any other column."""
    is_point_in_doubt = notation.guessed or name in notation.thousands or notation.known.get(name) == ","
    if notation.usual_decimal != "." or (is_point_in_doubt and pc.any(pc.match_substring(cells, ".")).as_py()):
        return None
    try:
        float(cells[0].as_py())  # Words fail here at once. The cast would fail only after trying them all.
        numbers = cells.cast(pa.float64()).to_numpy()
    except ValueError:
        return None
    return Column(name, cells, notation, numbers) if -LARGEST < numbers.min() <= numbers.max() < LARGEST else None


def _read_formatted(name: str, cells: Cells, notation: Notation, forced: bool, unit: str | None) -> Column:
    """Read a column that may hold units, thousands separators, missing values or words.

    It is read as text unless most cells are numbers, or it is `forced` to be numbers. A `unit` of None is found from
    the cells.
    """
    sample = _sample(cells)
    unit = shared_unit(sample, forced) if unit is None else unit
    sample = [without_unit(text, unit) for text in sample]
    as_text = Column(name, cells, notation, decimal=notation.usual_decimal)
    if not forced and _count_numbers(sample) * 3 < len(sample):
        return as_text

    chosen = notation.decimal if not notation.stored or any("," in text for text in sample) else None
    decimal, ambiguous = _decimal_mark(name, sample, notation, chosen)
    numbers, unreadable, word_count = _parse_cells(
        cells, decimal, unit, strict=chosen is not None and name not in notation.thousands
    )

    found = numbers[~np.isnan(numbers)]
    if word_count and not forced:
        # Words among a few small numbers, as in 2, 3, 4, 5more, are categories. A few words among many are typos.
        are_typos = word_count <= max(1, 0.05 * len(found)) or (
            word_count * 2 <= len(found) and len(np.unique(found)) > 10 and not _are_codes(unreadable)
        )
        if not are_typos or len(found) <= word_count:
            return as_text
    if not len(found) and not forced:
        return as_text
    return Column(name, cells, notation, numbers, decimal, unreadable, unit, ambiguous)


def _count_numbers(texts: list[str]) -> int:
    return sum(count for text, count in Counter(texts).items() if is_number(text))


def _are_codes(texts: Collection[str]) -> bool:
    """Whether most of the texts are codes such as `PC 17599`. The bare numbers beside them are then codes too."""
    return sum(bool(re.search(r"[^\W\d_].*\d", text)) for text in texts) > max(len(texts) / 2, 2)


def _decimal_mark(name: str, sample: list[str], notation: Notation, chosen: str | None) -> tuple[str, str]:
    """Decide whether a column's decimal mark is a point or a comma.

    Returns:
        The mark, and an ambiguous cell such as 1,200 if the user must be asked how to read it, or else "".
    """
    shown = decimal_evidence(sample)
    marked = [] if shown else [text for text in sample if ("," in text or "." in text) and is_number(text)]
    if not marked:
        return chosen or shown or notation.usual_decimal, ""
    mark = "," if "," in marked[0] else "."
    other = "," if mark == "." else "."
    if name in notation.thousands:
        return other, ""
    if settled := chosen or notation.known.get(name):
        return settled, ""
    if not notation.guessed and notation.usual_decimal == other:
        return other, ""
    # Thousands separators come with smaller numbers that have none, or in round amounts.
    is_on_every_number = all(mark in text or text == "0" for text in sample)
    is_round = sum("00" in text.rpartition(mark)[2] for text in marked) * 2 >= len(marked)
    example = marked[0]
    if any(any(currency_around(text)) for text in marked):  # Only a price for each litre has three decimals.
        is_large = any(re.search(rf"\d\d[{mark}]", text) for text in marked)
        if is_large and (notation.guessed or is_round):
            return other, ""
        if is_round or (notation.guessed and not is_on_every_number):
            return other, example
        return mark, example
    if not notation.guessed:
        return mark, ""
    if not is_on_every_number:
        return other, example
    if mark == "." and not is_round:
        return mark, ""
    return mark, example


def _parse_cells(cells: Cells, decimal: str, unit: str, strict: bool) -> tuple[Floats, dict[str, int], int]:
    """Parse every cell as a number. Unless `strict`, a cell may also use the other decimal mark.

    Returns:
        The numbers, with NaN where there is none; each unreadable text with the index of its first row; and the number
            of cells that are words, rather than missing values or mistyped numbers.
    """
    cells = pc.utf8_trim_whitespace(cells)
    bare = pc.match_substring_regex(cells, rf"^-?[0-9]{{1,99}}([{decimal}][0-9]+)?([eE][-+]?[0-9])?$")
    numbers = np.full(len(cells), np.nan)
    numbers[bare.to_numpy()] = pc.replace_substring(cells.filter(bare), ",", ".").cast(pa.float64()).to_numpy()

    # The other cells need the slow parser, so each distinct text is parsed only once.
    rest = np.flatnonzero(~bare.to_numpy())
    spellings, codes = spellings_of(cells.filter(pc.invert(bare)))
    _, firsts, counts = np.unique(codes, return_index=True, return_counts=True)
    values, unreadable, word_count = np.full(len(spellings), np.nan), {}, 0
    for place, text in enumerate(spellings):
        value = parse_number(without_unit(text, unit), decimal)
        if value is None and not strict:  # The cell may have been typed with the other mark.
            value = parse_number(without_unit(text, unit), "," if decimal == "." else ".")
        if value is not None and abs(value) < LARGEST:
            values[place] = value
        elif text:
            unreadable[text] = int(rest[firsts[place]])
            if text.lower() not in MISSING_NUMBER_TEXTS and not _TYPO.fullmatch(text[:60]):
                word_count += int(counts[place])
    numbers[rest] = values.take(codes)
    return numbers, unreadable, word_count
