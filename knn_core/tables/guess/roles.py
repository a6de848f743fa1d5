"""From a table of text to a Dataset: settle the label, the features and what is left out."""

from dataclasses import replace

import numpy as np

from knn_core.arrays import Floats, Ints
from knn_core.dataset import Classes, Dataset, Feature, encoded_width
from knn_core.errors import KNNLabError, counted, listed, quoted
from knn_core.parallel import even_slices, run_blocks
from knn_core.tables.cells.categories import MISSING, Categories
from knn_core.tables.cells.codes import blanked, ranked, without_far_out_codes
from knn_core.tables.cells.columns import Column, column_notes, doubt_about, merge_note, notation_of, read_columns
from knn_core.tables.cells.numbers import CATEGORY_GAPS
from knn_core.tables.grid import Grid, Table
from knn_core.tables.guess.exclusions import reasons_to_leave_out
from knn_core.tables.guess.label import guess_label, read_label
from knn_core.tables.guess.leaks import LEAKS, find_leaks, gives_away
from knn_core.tables.limits import Limits
from knn_core.tables.names import ID_WORDS, find_columns
from knn_core.tables.options import ReadOptions, about
from knn_core.tables.origin import CLOSE_CALL, IDENTIFIER, ROW_NAMES, Origin

_NOTES_ON_COLUMNS = 12
_FEW_CLASSES = 20
_CELLS = 1 << 20


def build_dataset(
    grid: Grid, table: Table, options: ReadOptions, limits: Limits, notes: list[str], sample: bool
) -> Dataset:
    if len(table.names) < 2:
        raise KNNLabError(
            "The file has only one column; it needs a label and at least one feature, with a separator between them."
        )
    if len(table) < 2:
        raise KNNLabError("The file has only one row of data; classifying needs at least two.")
    columns = _typed_columns(grid, table, options)
    reasons = dict.fromkeys(table.names[: grid.row_names], ROW_NAMES) | reasons_to_leave_out(columns, table, limits)

    warnings: list[str] = []
    wanted = None if options.features is None else _named(options.features, table)
    rivals: list[Column] = []
    if (chosen := table.label if options.label is None else options.label) is not None:
        label = columns[find_columns([chosen], table.names)[0]]
    else:
        pool = [column for column in columns if column.name not in (wanted or ())] or columns
        label, rivals = guess_label(pool, [column for column in pool if column.name not in reasons], limits)
    if rivals:
        could_be = " or ".join(quoted(rival.name) for rival in rivals)
        warnings.append(f"{CLOSE_CALL}: {quoted(label.name)} was taken, but it could be {could_be}.")
    classes = read_label(label, limits)
    _remark_on_label(label, classes, notes, warnings)
    labelled = rows_with_labels(classes.codes, table, notes)

    others = [column for column in columns if column is not label]
    reasons.pop(label.name, None)
    _add_label_reasons(reasons, others, classes.codes, len(classes.names), look_for_leaks=not sample)
    if wanted is not None and label.name in wanted:
        raise KNNLabError(f"{quoted(label.name)} is the label, so it cannot also be a feature.")
    keep, drop = _named(options.keep, table), _named(options.drop, table)
    keep |= wanted or set()
    drop |= set() if wanted is None else set(table.names) - keep
    risky = {name: why for name, why in reasons.items() if name in keep - drop and why in (IDENTIFIER, *LEAKS)}
    warnings += [
        f"{quoted(name)} is used as a feature, though it would be left out: {why}." for name, why in risky.items()
    ]
    reasons = {name: why for name, why in reasons.items() if name not in keep}
    reasons = {column.name: "not chosen" for column in others if column.name in drop} | reasons
    used = [column for column in others if column.name not in reasons]
    if not used:
        why = "; ".join(f"{quoted(name)} is {reason}" for name, reason in list(reasons.items())[:3])
        hint = "; check the decimal mark" if options.decimal else ""
        raise KNNLabError(f"No column is left to use as a feature ({why}){hint}.")

    features = tuple(_feature(column, limits) for column in used)
    limits.check("cells", len(labelled) * encoded_width(features), "With its categories encoded, the table")
    values = stack([column.values for column in used], labelled)
    labels = classes.codes[labelled]
    notes += feature_notes(used, values, table)
    warnings += _doubts(used, classes.codes, len(classes.names))
    marks = {column.decimal for column in used if column.numbers is not None}
    form = f"{grid.form}, {'with' if table.has_header else 'no'} header{', decimal comma' if ',' in marks else ''}"
    ignored = {name: reasons[name] for name in table.names if name in reasons}
    origin = Origin(
        table.subset(labelled),
        form,
        replace(options, label=label.name, sheet=grid.sheet),
        ignored,
        tuple(notes),
        tuple(warnings),
        grid.sheets,
        grid.separator,
        sample=sample,
        declared=grid.declared,
        rivals=tuple(rival.name for rival in rivals),
    )
    return Dataset(features, values, Classes(label.name, classes.names, labels), origin)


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
        columns[place] = replace(column, missing=declared) if codes[place] else without_far_out_codes(column)
    return columns


def _remark_on_label(label: Column, classes: Categories, notes: list[str], warnings: list[str]) -> None:
    if classes.merged:
        notes.append(merge_note(label.name, classes))
    if not label.declared and (gaplike := [name for name in classes.names if name.lower() in CATEGORY_GAPS]):
        notes.append(f"The label {listed(gaplike)} is kept as a class; declare it missing if it means no label.")
    if label.whole and label.whole.high - label.whole.low > 2 * len(classes.names) > 2 * _FEW_CLASSES:
        warnings.append(f"{quoted(label.name)} looks like a measurement, but each of its values is taken as a class.")


def rows_with_labels(codes: Ints, table: Table, notes: list[str]) -> Ints:
    if len(dropped := table.row_numbers[codes == MISSING]):
        shown = ", ".join(str(number) for number in dropped[:5]) + (", …" if len(dropped) > 5 else "")
        notes.append(f"Dropped {counted(len(dropped), 'row')} with no label (row {shown}).")
    return np.flatnonzero(codes != MISSING)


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


def _add_label_reasons(
    reasons: dict[str, str], others: list[Column], labels: Ints, classes: int, look_for_leaks: bool
) -> None:
    for column in others:
        if column.name not in reasons and column.numbers is None and column.distinct == 1:
            reasons[column.name] = "the same in every row"
    left = [column for column in others if column.name not in reasons]
    leaks = find_leaks(left, labels, classes) if look_for_leaks else {}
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


def _doubts(used: list[Column], codes: Ints, classes: int) -> list[str]:
    doubts = doubt_about(used)
    if (codes != MISSING).all() and len(used) > 1:
        leaks = (column.name for column in used if gives_away(column, codes, classes))
        doubts += [
            f"{quoted(name)} alone gives away the class. Leave it out if new rows will not have it." for name in leaks
        ]
    return doubts
