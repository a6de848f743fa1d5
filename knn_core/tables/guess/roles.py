"""From a table of text to a Dataset: settle the label, the features and what is left out."""

from dataclasses import replace

import numpy as np

from knn_core.arrays import Bools, Floats, Ints
from knn_core.dataset import SIMILAR, Classes, Dataset, Feature, Quantity, encoded_width
from knn_core.errors import KNNLabError, counted, listed, quoted
from knn_core.parallel import even_slices, run_blocks
from knn_core.tables.cells.categories import MISSING
from knn_core.tables.cells.codes import blanked, ranked, without_far_out_codes
from knn_core.tables.cells.columns import Column, column_notes, doubt_about, notation_of, read_columns
from knn_core.tables.grid import Grid, Table
from knn_core.tables.guess.exclusions import reasons_to_leave_out
from knn_core.tables.guess.label import Guess, guess_label
from knn_core.tables.guess.leaks import LEAKS, find_leaks, find_recodings, gives_away
from knn_core.tables.guess.target import read_target
from knn_core.tables.limits import Limits
from knn_core.tables.names import ID_WORDS, find_columns
from knn_core.tables.options import ReadOptions, about
from knn_core.tables.origin import CLOSE_CALL, IDENTIFIER, NOT_CHOSEN, ROW_NAMES, EveryRow, Origin

_NOTES_ON_COLUMNS = 12
_MOST_DOUBTED = 3  # if more columns give the class away, it is simply easy
_NAMING = (IDENTIFIER, ROW_NAMES, "free text", "over the limit")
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
    columns, is_tidy = _typed_columns(grid, table, options), bool(grid.thumbnails)
    reasons = dict.fromkeys(table.names[: grid.row_names], ROW_NAMES)
    reasons |= {} if is_tidy else reasons_to_leave_out(columns, table, limits)

    warnings: list[str] = []
    wanted = None if options.features is None else _named(options.features, table)
    chosen = options.label if options.label is not None else table.names[-1] if is_tidy else table.label
    label, rivals = _label(columns, reasons, chosen, wanted or set(), options.task, limits)
    if label and rivals:
        could_be = " or ".join(quoted(rival.name) for rival in rivals)
        warnings.append(f"{CLOSE_CALL}: {quoted(label.name)} was taken, but it could be {could_be}.")
    target = None
    labelled: Ints = np.arange(len(table))
    if label:
        target, is_known = read_target(label, options.task, table, limits, notes)
        labelled = rows_with_labels(is_known, table, notes)
        reasons.pop(label.name, None)
        if label.name in (wanted or ()):
            raise KNNLabError(f"{quoted(label.name)} is the label, so it cannot also be a feature.")
        if len(labelled) < 2:
            raise KNNLabError(f"Only one row has a value of {quoted(label.name)}; predicting it needs at least two.")

    others = [column for column in columns if column is not label]
    _add_label_reasons(reasons, others, None if sample or is_tidy else target)
    name_column = _naming(others, reasons)
    keep, drop = _named(options.keep, table), _named(options.drop, table)
    keep |= wanted or set()
    drop |= set() if wanted is None else set(table.names) - keep
    risky = {name: why for name, why in reasons.items() if name in keep - drop and why in (IDENTIFIER, *LEAKS)}
    warnings += [
        f"{quoted(name)} is used as a feature, so the score may be too high: {why}." for name, why in risky.items()
    ]
    reasons = {name: why for name, why in reasons.items() if name not in keep}
    reasons = {column.name: NOT_CHOSEN for column in others if column.name in drop} | reasons
    used = [column for column in others if column.name not in reasons]
    if not used:
        why = "; ".join(f"{quoted(name)} is {reason}" for name, reason in list(reasons.items())[:3])
        hint = "; check the decimal mark" if options.decimal else ""
        raise KNNLabError(f"No column is left to use as a feature ({why}){hint}.")

    features = tuple(_feature(column, limits) for column in used)
    limits.check("cells", len(labelled) * encoded_width(features), "With its categories encoded, the table")
    values = stack([column.values for column in used], labelled)
    notes += feature_notes(used, values, table)
    warnings += _doubts(used, target)
    marks = {column.decimal for column in used if column.numbers is not None}
    header = "" if is_tidy else f", {'with' if table.has_header else 'no'} header"
    form = f"{grid.form}{header}{', decimal comma' if ',' in marks else ''}"
    ignored = {name: reasons[name] for name in table.names if name in reasons}
    origin = Origin(
        table.subset(labelled),
        form,
        replace(options, label=label.name if label else None, sheet=grid.sheet),
        ignored,
        tuple(notes),
        tuple(warnings),
        grid.sheets,
        grid.separator,
        sample=sample,
        declared=grid.declared,
        rivals=tuple(rival.name for rival in rivals),
        kept_leaks=tuple(name for name, why in risky.items() if why in LEAKS),
        target_is_guessed=chosen is None,
        name_column=name_column,
        thumbnails=grid.thumbnails and tuple(grid.thumbnails[row] for row in labelled),
    )
    if target and len(labelled) < len(table) and not is_tidy:
        every_row = EveryRow(table, stack([column.values for column in used], np.arange(len(table))), target.values)
        origin = replace(origin, every_row=every_row)
    return Dataset(features, values, target and target.of_rows(labelled), origin)


def _named(names: tuple[str, ...], table: Table) -> set[str]:
    return {table.names[place] for place in find_columns(names, table.names)}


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
        declared = tuple(filter(None, codes[place]))
        if codes[place]:
            column = replace(column, missing=declared)
        columns[place] = column if codes[place] or grid.thumbnails else without_far_out_codes(column)
    return columns


def _label(
    columns: list[Column],
    reasons: dict[str, str],
    chosen: str | None,
    features: set[str],
    task: str | None,
    limits: Limits,
) -> Guess:
    if task == SIMILAR:
        return Guess(None, [])
    if chosen is not None:
        return Guess(columns[find_columns([chosen], [column.name for column in columns])[0]], [])
    pool = [column for column in columns if column.name not in features] or columns
    return guess_label(pool, [column for column in pool if column.name not in reasons], task, limits)


def _naming(columns: list[Column], reasons: dict[str, str]) -> str | None:
    """The left-out column that best names the rows: in words rather than numbers, and the least repeated."""
    naming = [column for column in columns if reasons.get(column.name, "").startswith(_NAMING)]
    best = max(
        naming, key=lambda c: (c.numbers is None, bool({"name", "title"} & {*c.words}), c.distinct), default=None
    )
    return best.name if best else None


def rows_with_labels(is_known: Bools, table: Table, notes: list[str]) -> Ints:
    if len(dropped := table.row_numbers[~is_known]):
        shown = ", ".join(str(number) for number in dropped[:5]) + (", …" if len(dropped) > 5 else "")
        notes.append(f"Dropped {counted(len(dropped), 'row')} with no label (row {shown}).")
    return np.flatnonzero(is_known)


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


def _add_label_reasons(reasons: dict[str, str], others: list[Column], target: Classes | Quantity | None) -> None:
    for column in others:
        if column.name not in reasons and column.numbers is None and column.distinct == 1:
            reasons[column.name] = "the same in every row"
    left = [column for column in others if column.name not in reasons]
    if isinstance(target, Classes):
        leaks = find_leaks(left, target.values, len(target.names))
    else:
        leaks = find_recodings(left, target.values) if target else {}
    if len(leaks) < len(left):  # otherwise the label is simply easy
        reasons.update(leaks)
    if not left:  # 1, 2, 3, ... may be the one measurement there is
        for column in others:
            if (
                column.numbers is not None
                and reasons[column.name] == IDENTIFIER
                and not ID_WORDS.intersection(column.words)
            ):
                del reasons[column.name]


def _feature(column: Column, limits: Limits) -> Feature:
    if column.numbers is not None:
        if np.isnan(column.numbers[0]) and np.isnan(column.numbers).all():
            raise KNNLabError(f"{quoted(column.name)} holds no numbers, so it cannot be a numeric feature.")
        return Feature(column.name, None, column.decimal, column.unit, column.levels, column.missing)
    if not column.distinct:
        raise KNNLabError(f"{quoted(column.name)} is empty, so it cannot be a feature.")
    limits.check("categories", column.distinct, f"The feature {quoted(column.name)}")
    return Feature(column.name, column.categories.names, column.decimal, missing=column.missing)


def _doubts(used: list[Column], target: Classes | Quantity | None) -> list[str]:
    doubts = doubt_about(used)
    if isinstance(target, Classes) and (target.values != MISSING).all() and len(used) > 1:
        leaks = [column.name for column in used if gives_away(column, target.values, len(target.names))]
        doubts += [
            f"{quoted(name)} alone gives away the class. Leave it out if new rows will not have it."
            for name in (leaks if len(leaks) <= _MOST_DOUBTED else ())
        ]
    return doubts
