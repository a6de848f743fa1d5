"""Hold the cells of a file as text: the whole grid, and the table that is found in it."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from itertools import zip_longest
from typing import Any, TypeAlias

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from knn_core.arrays import Bools, Ints
from knn_core.errors import KNNLabError

Cells: TypeAlias = pa.ChunkedArray


@dataclass(frozen=True)
class Grid:
    """A grid holds every cell of a file as text, including any titles and totals around the table."""

    columns: list[Cells]
    lengths: Ints  # how many cells each row had in the file; short rows are padded with ""
    form: str  # how the file was read, in words
    first_row: int = 1  # the number a spreadsheet would show beside the first row
    separator: str | None = None
    names: tuple[str, ...] | None = None  # when the format declares them
    declared: frozenset[str] = frozenset()  # columns of categories that mean exactly what they say
    row_names: int = 0  # how many of the first columns the format declares to be names of rows
    bare: bool = False  # the format has no room for titles or totals, so every row is data
    label: str | None = None  # if the format says which column it is
    encoding: str | None = None
    sheets: tuple[str, ...] = ()
    sheet: str | None = None
    notes: list[str] = field(default_factory=list)
    thumbnails: tuple[bytes, ...] = ()  # a JPEG for each row, if the rows are pictures

    def rows(self, positions: Sequence[int] | Ints) -> list[list[str]]:
        """Return the cells of these rows, without the spaces around them."""
        cells = (pick(column, positions).to_pylist() for column in self.columns)
        return [[cell.strip() for cell in row] for row in zip(*cells, strict=True)]


@dataclass(frozen=True)
class Table:
    """A table holds named columns of text, exactly as the file has them."""

    names: tuple[str, ...]
    cells: list[Cells]
    row_numbers: Ints  # as a spreadsheet would show them
    has_header: bool
    row_names: int  # how many of the first columns only name the rows
    label: str | None = None  # if the file says which column it is

    def __len__(self) -> int:
        return len(self.row_numbers)

    def column(self, name: str) -> Cells:
        """Return the cells of the column with exactly this name."""
        return self.cells[self.names.index(name)]

    def subset(self, positions: Ints) -> "Table":
        """Return a table with only the rows at these ascending positions."""
        cells = [pick(column, positions) for column in self.cells]
        return replace(self, cells=cells, row_numbers=self.row_numbers[positions])


def bare_grid(names: Sequence[str], columns: list[Cells], form: str, **more: Any) -> Grid:
    """Make the grid for a format in which every row is data. `more` sets further fields of the Grid."""
    if not columns or not len(columns[0]):
        raise KNNLabError("The table is empty.")
    return Grid(columns, np.full(len(columns[0]), len(columns)), form, names=tuple(names), bare=True, **more)


def pick(cells: Cells, positions: Sequence[int] | Ints) -> Cells:
    """Return the cells at these ascending positions. Consecutive cells, the usual case, are not copied."""
    if not len(positions):
        return cells.slice(length=0)
    start, stop = int(positions[0]), int(positions[-1]) + 1
    return cells[start:stop] if stop - start == len(positions) else cells.take(positions)


def is_filled(cells: Cells) -> Bools:
    """Return, for each cell, whether it holds anything but spaces."""
    return pc.binary_length(pc.utf8_trim_whitespace(cells)).to_numpy() > 0


def columns_of(rows: Sequence[Sequence[str]], width: int = 0) -> list[Cells]:
    """Turn rows of text into at least `width` columns. Short rows are padded with empty cells."""
    columns = list(zip_longest(*rows, fillvalue=""))
    columns += [("",) * len(rows)] * (width - len(columns))
    return [pa.chunked_array([column], pa.string()) for column in columns]
