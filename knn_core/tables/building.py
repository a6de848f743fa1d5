"""From a table of text to a Dataset, with a record of all that was decided on the way."""

from dataclasses import replace

import numpy as np

from knn_core.arrays import Floats, Ints
from knn_core.dataset import Dataset, Feature, Quantity, encoded_width
from knn_core.errors import KNNLabError, counted, listed, quoted
from knn_core.parallel import even_slices, run_blocks
from knn_core.tables.cells.codes import blanked, ranked, with_percent_signs, with_ticks_read, without_far_out_codes
from knn_core.tables.cells.columns import Column, column_notes, notation_of, read_columns
from knn_core.tables.cells.units import PERCENT
from knn_core.tables.grid import Grid, Table
from knn_core.tables.guess.leaks import LEAKS
from knn_core.tables.guess.roles import Roles, assign_roles
from knn_core.tables.limits import Limits
from knn_core.tables.names import find_columns
from knn_core.tables.options import ReadOptions, about
from knn_core.tables.origin import Origin, Whole

_NOTES_ON_COLUMNS = 12
_CELLS = 1 << 20


def build_dataset(
    grid: Grid, table: Table, options: ReadOptions, limits: Limits, notes: list[str], sample: bool
) -> Dataset:
    if len(table.names) < 2:
        raise KNNLabError(
            "The file has only one column; it needs a label and at least one feature, with a separator between them."
        )
    if len(table) < 2:
        raise KNNLabError("The file has only one row of data; finding neighbours needs at least two.")
    roles = assign_roles(_typed_columns(grid, table, options), grid, table, options, limits, notes, sample)
    used, labelled = roles.used, roles.labelled
    features = tuple(_feature(column, limits) for column in used)
    limits.check("cells", len(labelled) * encoded_width(features), "With its categories encoded, the table")
    values = stack([column.values for column in used], labelled)
    notes += feature_notes(used, values, table)
    origin = Origin(
        table.subset(labelled),
        _form(grid, table, used),
        replace(options, label=roles.target.name if roles.target else None, sheet=grid.sheet),
        roles.left_out,
        tuple(notes),
        tuple(roles.warnings),
        grid.sheets,
        grid.separator,
        sample=sample,
        declared=grid.declared,
        rivals=roles.rivals,
        kept_leaks=tuple(name for name, why in roles.risky.items() if why in LEAKS),
        target_is_guessed=roles.is_guessed,
        name_column=roles.name_column,
        thumbnails=grid.thumbnails and tuple(grid.thumbnails[row] for row in labelled),
        whole=None if grid.thumbnails else _whole(roles, table, limits),
    )
    return Dataset(features, values, roles.target and roles.target.of_rows(labelled), origin)


def _form(grid: Grid, table: Table, used: list[Column]) -> str:
    if grid.thumbnails:
        return grid.form
    has_commas = any(column.decimal == "," for column in used if column.numbers is not None)
    return f"{grid.form}, {'with' if table.has_header else 'no'} header{', decimal comma' * has_commas}"


def _whole(roles: Roles, table: Table, limits: Limits) -> Whole | None:
    """None if the label has cost the table neither a row nor a column that a lookup would use."""
    leaks = roles.leaks if isinstance(roles.target, Quantity) else []
    if not roles.target or (len(roles.labelled) == len(table) and not leaks):
        return None
    columns = roles.used + leaks
    values = stack([column.values for column in columns], np.arange(len(table)))
    return Whole(table, tuple(_feature(column, limits) for column in columns), values, roles.target)


def _typed_columns(grid: Grid, table: Table, options: ReadOptions) -> list[Column]:
    for entry in (*options.order, *(entry for entry in options.missing if "=" in entry)):
        if not any(about(name, [entry]) for name in table.names):
            raise KNNLabError(
                f"{quoted(entry)} must start with a column's name and =; the columns are {listed(table.names, 8)}."
            )
    orders = {name: found[-1] for name in table.names if options.order and (found := about(name, options.order))}
    codes = [options.missing_in(name) if options.missing else [] for name in table.names]
    table = replace(table, cells=list(map(blanked, table.cells, codes)))
    numeric = set(find_columns(options.numeric, table.names)) - set(find_columns(list(orders), table.names))
    textual = set(find_columns([*options.categorical, *orders, *grid.declared.intersection(table.names)], table.names))
    notation = notation_of(table, grid.separator, options.decimal, options.keep_case)

    columns = read_columns(table, notation, dict.fromkeys(numeric), textual - numeric)
    for place, column in enumerate(columns):
        if column.name in grid.declared:
            column = replace(column, declared=True)
        if column.name in orders:
            column = ranked(column, [level.strip() for level in orders[column.name].split("<")], strict=True)
        if codes[place]:
            column = replace(column, missing=tuple(filter(None, codes[place])))
        elif not grid.thumbnails:
            column = without_far_out_codes(column if place in numeric or column.levels else with_ticks_read(column))
        columns[place] = with_percent_signs(column) if column.unit == PERCENT else column
    return columns


def stack(columns: list[Floats], rows: Ints) -> Floats:
    """(rows, columns), stored column by column."""
    stacked, has_all_rows = np.empty((len(columns), len(rows))), len(rows) == len(columns[0])

    def copy(part: slice) -> None:
        for line, column in zip(stacked[part], columns[part], strict=True):
            line[:] = column if has_all_rows else column[rows]

    run_blocks(copy, even_slices(len(columns), _CELLS // max(len(rows), 1)))
    return stacked.T


def feature_notes(columns: list[Column], values: Floats, table: Table) -> list[str]:
    notes = [note for column in columns for note in column_notes(column, table)]
    if len(notes) > _NOTES_ON_COLUMNS:
        notes[_NOTES_ON_COLUMNS:] = [
            f"There are {len(notes) - _NOTES_ON_COLUMNS:,} more notes like these on other columns."
        ]
    if gappy := np.flatnonzero(np.isnan(values.min(axis=0))).tolist():
        cells = counted(sum(int(np.isnan(values[:, at]).sum()) for at in gappy), "missing cell")
        names = listed([columns[at].name for at in gappy])
        notes.append(f"Filled {cells} in {names} with the training rows' median or commonest category.")
    return notes


def _feature(column: Column, limits: Limits) -> Feature:
    if column.numbers is not None:
        if np.isnan(column.numbers[0]) and np.isnan(column.numbers).all():
            raise KNNLabError(f"{quoted(column.name)} holds no numbers, so it cannot be a numeric feature.")
        return Feature(column.name, None, column.decimal, column.unit, column.levels, column.missing)
    if not column.distinct:
        raise KNNLabError(f"{quoted(column.name)} is empty, so it cannot be a feature.")
    limits.check("categories", column.distinct, f"The feature {quoted(column.name)}")
    return Feature(column.name, column.categories.names, column.decimal, missing=column.missing)
