"""Turn a table's text into typed columns, as the user's options say and as far as the cells themselves can tell."""

from collections.abc import Mapping
from dataclasses import dataclass, replace

import numpy as np
import pyarrow.compute as pc

from knn_core.errors import KNNLabError, listed, quoted
from knn_core.origin.grid import Cells, Grid, Table
from knn_core.origin.names import find_columns
from knn_core.origin.options import ReadOptions, values_for_column
from knn_core.tables.cells.codes import ranked, with_percent_signs, with_ticks_read, without_missing_codes
from knn_core.tables.cells.columns import Column, Notation, notation_of, read_columns
from knn_core.tables.cells.far_values import FarValue, find_far_values
from knn_core.tables.cells.units import PERCENT


@dataclass(frozen=True)
class Typed:
    """The columns of a table once they have types, and the far values that were found in them."""

    columns: list[Column]
    far_values: list[FarValue]  # those that are sure have been made missing, and the others are as written


def typed_columns(grid: Grid, table: Table, options: ReadOptions, decimals: Mapping[str, str]) -> Typed:
    """Read each column as numbers or categories, and apply the user's options to it.

    Args:
        grid: the cells of the whole file, with what its format declares about them.
        table: the table that was found in the grid.
        options: the user's choices, such as codes for missing values and orders of categories.
        decimals: the decimal mark of each column for which it is already known.
    """
    _check_column_names(options, table)
    notation = notation_of(table, grid.separator, options.decimal, options.keep_case)
    thousands = frozenset(table.names[at] for at in find_columns(options.thousands, table.names))
    notation = replace(notation, thousands=thousands, known=decimals)
    orders = {
        name: found[-1] for name in table.names if options.order and (found := values_for_column(name, options.order))
    }
    codes = _declared_codes(table, options, notation)
    cells = [
        without_missing_codes(column_cells, column_codes, notation)
        for column_cells, column_codes in zip(table.cells, codes, strict=True)
    ]
    numeric = set(find_columns(options.numeric, table.names)) - set(find_columns(list(orders), table.names))
    textual = set(find_columns([*options.categorical, *orders, *grid.declared.intersection(table.names)], table.names))

    columns = read_columns(replace(table, cells=cells), notation, dict.fromkeys(numeric), textual - numeric)
    undeclared = []  # The user has named no code for a missing value in these columns, so one is looked for.
    for place, column in enumerate(columns):
        if column.name in grid.declared:
            column = replace(column, declared=True)
        if column.name in orders:
            column = ranked(column, [level.strip() for level in orders[column.name].split("<")], strict=True)
        if any(codes[place]):
            column = replace(column, missing=tuple(filter(None, codes[place])))
        elif place not in numeric and not column.levels and not grid.thumbnails:
            column = with_ticks_read(column)
        columns[place] = with_percent_signs(column) if column.unit == PERCENT else column
        if not codes[place] and not grid.thumbnails:
            undeclared.append(columns[place])
    far_values = find_far_values(undeclared)
    return Typed([_without_sure_codes(column, far_values) for column in columns], far_values)


def missing_code_text(value: float) -> str:
    """Write a far value as it is written in the `missing` option."""
    return f"{value:.12g}"


def _check_column_names(options: ReadOptions, table: Table) -> None:
    """Raise an error if an option of the form `column=value` names no column of the table."""
    missing_by_column = [entry for entry in options.missing if "=" in entry]
    for entry in (*options.order, *missing_by_column):
        if not any(values_for_column(name, [entry]) for name in table.names):
            raise KNNLabError(
                f"{quoted(entry)} must start with a column's name and =; the columns are {listed(table.names, 8)}."
            )


def _without_sure_codes(column: Column, far_values: list[FarValue]) -> Column:
    """Turn the far values that are surely codes for "no answer" into missing values."""
    if not (codes := [far.value for far in far_values if far.is_sure and column in far.columns]):
        return column
    numbers = np.where(np.isin(column.values, codes), np.nan, column.values)
    return replace(column, numbers=numbers, missing=tuple(map(missing_code_text, codes)))


def _declared_codes(table: Table, options: ReadOptions, notation: Notation) -> list[list[str]]:
    """Return, for each column, the values that the user has declared to mean "no answer"."""
    if not options.missing:
        return [[] for _ in table.names]
    if notation.usual_decimal == ",":
        options = replace(options, missing=_rejoined(options.missing, table.cells))
    return [options.missing_in(name) for name in table.names]


def _rejoined(entries: tuple[str, ...], cells: list[Cells]) -> tuple[str, ...]:
    """Join the two halves of a code such as -9,9, which a list of options has cut at its decimal comma.

    They are joined only if the table has such a cell.
    """
    joined: list[str] = []
    for entry in entries:
        code = f"{joined[-1].rpartition('=')[2]},{entry}" if joined and entry.isdecimal() else None
        if code and any(
            pc.any(pc.equal(pc.utf8_trim_whitespace(column_cells), code)).as_py() for column_cells in cells
        ):
            joined[-1] += f",{entry}"
        else:
            joined.append(entry)
    return tuple(joined)
