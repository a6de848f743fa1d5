"""Read a second file, of test rows or new rows, with the training file's roles."""

import shlex
from collections.abc import Mapping
from dataclasses import dataclass, field, replace

import numpy as np

from knn_core.arrays import Floats, Ints
from knn_core.dataset import Dataset
from knn_core.errors import KNNLabError, counted, listed, quoted
from knn_core.features.feature import UNSEEN, Feature, encoded_width
from knn_core.origin.grid import Grid, Table, is_filled
from knn_core.origin.names import folded, loose, match_names
from knn_core.origin.options import ReadOptions, as_options
from knn_core.origin.questions import Question
from knn_core.tables.building import feature_notes, stack, thousands_questions
from knn_core.tables.cells.categories import MISSING, Categories, in_order, match_categories
from knn_core.tables.cells.codes import UNTICKED, blanked, blanks_named, ranked, with_percent_signs
from knn_core.tables.cells.columns import Column, Notation, notation_of, read_columns
from knn_core.tables.cells.numbers import parse_number
from knn_core.tables.cells.units import PERCENT, lack_percent_signs, without_unit
from knn_core.tables.formats.detect import Content, read_grid, sheets_of
from knn_core.tables.formats.pictures import CLASS, is_album, is_picture, read_pictures
from knn_core.tables.guess.header import Training
from knn_core.tables.guess.layout import find_table
from knn_core.tables.guess.roles import rows_with_labels
from knn_core.tables.ink import pixels_for
from knn_core.tables.limits import Limits
from knn_core.tasks.targets import Classes, Quantity, Target

_MOST_SHEETS = 8


@dataclass(frozen=True)
class NewRows:
    table: Table  # every row and column of the file
    values: Floats  # (rows, features), as in the Dataset
    label: Column | None
    notes: list[str]
    questions: list[Question] = field(default_factory=list)
    decimals: dict[str, str] = field(default_factory=dict)  # the decimal mark of each column that was read as numbers
    options: ReadOptions = ReadOptions()  # how the file was read, whether that was given or guessed
    decimal: str = "."
    thumbnails: tuple[bytes, ...] = ()


def read_new_rows(
    raw: Content, dataset: Dataset, options: ReadOptions, limits: Limits, is_test: bool = False
) -> NewRows:
    """From the sheet asked for, or else the fullest that fits: with labels for a test, and otherwise without."""
    if isinstance(raw, bytes) and (is_picture(raw) or is_album(raw, limits)):
        return _read_pictures(raw, dataset, limits)
    sheets = sheets_of(raw, limits) if options.sheet is None else ()
    if len(sheets) < 2:
        return _read_sheet(raw, dataset, options, limits, is_test)
    trained_on = dataset.origin.options.sheet if sheets == dataset.origin.sheets else None
    fitting, errors = [], []
    for sheet in sorted(sheets, key=lambda sheet: sheet == trained_on)[:_MOST_SHEETS]:
        try:
            rows = _read_sheet(raw, dataset, replace(options, sheet=sheet), limits, is_test)
        except KNNLabError as error:
            errors.append(error)
            continue
        rows.notes.insert(0, f"Read the sheet {quoted(sheet)}.")
        if bool(rows.label and rows.label.filled) == is_test:
            return rows
        fitting.append(rows)
    if not fitting:
        raise errors[0]
    return fitting[0]


def _read_pictures(raw: bytes, dataset: Dataset, limits: Limits) -> NewRows:
    if not (pixels := pixels_for(dataset)):
        raise KNNLabError("It is a picture, but the features are not all the pixels of one; give a table of them.")
    grid = read_pictures(raw, limits, ([feature.name for feature in dataset.features], pixels))
    table = find_table(grid, True, [])
    names = tuple(dataset.label if name == CLASS else name for name in table.names)
    rows = _match(replace(table, names=names), notation_of(table, ",", ".", False), dataset, list(grid.notes))
    about = [at for at in range(len(names)) if not 0 < at <= len(dataset.features)]  # nobody wants the pixels back
    shown = replace(table, names=tuple(names[at] for at in about), cells=[table.cells[at] for at in about])
    return replace(rows, table=shown, notes=grid.notes, thumbnails=grid.thumbnails)


def _read_sheet(raw: Content, dataset: Dataset, options: ReadOptions, limits: Limits, is_test: bool) -> NewRows:
    """The second file may be saved differently, so it has its own options and is read on its own evidence."""
    training = dataset.origin.table
    grid = read_grid(raw, options, limits)
    if len(dataset.features) == 1 and grid.separator in (",", " ", ":") and _is_one_column(grid, dataset.features[0]):
        grid = read_grid(raw, ReadOptions(separator=";", encoding=options.encoding), limits)
    notes = list(grid.notes)
    classes = dataset.target.class_names
    values = {folded(name) for names in (classes, *(f.categories or () for f in dataset.features)) for name in names}
    like = Training(training.names if training.has_header else (), len(training.names), values, keep_all=not is_test)
    table = find_table(grid, options.header, notes, like)
    limits.check("cells", len(table) * encoded_width(dataset.features))
    notation = notation_of(table, grid.separator, options.decimal, dataset.origin.options.keep_case)
    if grid.separator == dataset.origin.separator and not options.decimal:  # a few rows may not show their marks
        usual = dataset.decimal if notation.guessed else notation.usual_decimal
        known = _decimals_of(dataset, table) if usual == dataset.decimal else {}
        notation = replace(notation, usual_decimal=usual, guessed=False, known=known)
    rows = _match(table, notation, dataset, notes)
    if not is_test:
        notes += [
            f"{doubt.text} Check the result, and set the decimal mark to be sure." for doubt in rows.questions[:1]
        ]
    read = replace(options, header=table.has_header, separator=grid.separator, encoding=grid.encoding, sheet=grid.sheet)
    return replace(rows, options=read, decimal=notation.usual_decimal)


def _decimals_of(dataset: Dataset, table: Table) -> dict[str, str]:
    """For the columns of a second file, the decimal marks of their namesakes in the training file."""
    marks = dataset.decimals
    places = match_names(list(marks), table.names)
    return {table.names[at]: mark for at, mark in zip(places, marks.values(), strict=True) if at is not None}


def _is_one_column(grid: Grid, feature: Feature) -> bool:
    """Whether the file is that feature alone, cut by mistake at the space in `New York` or the comma in `1,5`."""
    first = loose(" ".join(grid.rows([0])[0]))
    return first in map(loose, (feature.name, *(feature.categories or ()))) or (
        feature.decimal == "," == grid.separator and len(grid.columns) == 2 and grid.rows([0])[0][1].isdecimal()
    )


def typed_row(typed: Mapping[str, str], dataset: Dataset) -> Floats:
    """One row of values, (1, features), from what was typed for each feature, read as the file's cells are."""
    texts = (typed.get(feature.name, "").strip() for feature in dataset.features)
    return np.array([list(map(_typed_value, texts, dataset.features, dataset.values.T))])


def as_typed(feature: Feature, value: float) -> str:
    """A value as the file would write it."""
    names = feature.categories or feature.levels
    return names[int(value)] if names else f"{value:.10g}".replace(".", feature.decimal)


def _typed_value(text: str, feature: Feature, known: Floats) -> float:
    if not text or text in feature.missing:
        return np.nan
    if names := feature.categories or feature.levels:
        (place,) = match_categories([text], names)
        return (np.nan if feature.levels else UNSEEN) if place is None else place
    for decimal in (feature.decimal, ".", ","):
        if (value := parse_number(without_unit(text, feature.unit), decimal)) is not None:
            is_bare = feature.unit == PERCENT and "%" not in text
            return value / 100 if is_bare and lack_percent_signs(np.array([value]), known) else value
    raise KNNLabError(f"{quoted(text)} is not a number, which {quoted(feature.name)} must be.")


def with_test_file(dataset: Dataset, raw: Content, limits: Limits) -> Dataset:
    test = read_new_rows(raw, dataset, dataset.origin.options.for_test_file(), limits, is_test=True)
    if test.label is None:
        raise KNNLabError(f"It has no label column {quoted(dataset.label)}; use Predict for rows without labels.")
    limits.check("cells", dataset.values.size + test.values.size, "Together with the training file, it")
    is_known = test.label.classes.codes != MISSING if test.label.numbers is None else ~np.isnan(test.label.numbers)
    labelled = rows_with_labels(is_known, test.table, test.notes)
    if not len(labelled):
        raise KNNLabError(f"Its label column {quoted(dataset.label)} is empty; use Predict for rows without labels.")
    target: Target
    if isinstance(dataset.target, Quantity):
        target = replace(dataset.target, values=np.r_[dataset.target.values, test.label.values[labelled]])
        warnings = dataset.origin.warnings
    else:
        target, warnings = _joined_classes(dataset, test.label.classes, test, labelled, limits)
    origin = replace(
        dataset.origin,
        notes=(*dataset.origin.notes, *(f"Test file: {note}" for note in test.notes)),
        warnings=warnings,
        questions=(*dataset.origin.questions, *test.questions[:1]),  # one answer settles the whole file
        test_options=test.options,
        test_table=test.table.subset(labelled),
        thumbnails=dataset.origin.thumbnails
        and test.thumbnails
        and (*dataset.origin.thumbnails, *(test.thumbnails[row] for row in labelled)),
    )
    values = np.concatenate([dataset.values.T, test.values[labelled].T], axis=1).T
    return replace(dataset, values=values, target=target, origin=origin)


def _joined_classes(
    dataset: Dataset, found: Categories, test: NewRows, labelled: Ints, limits: Limits
) -> tuple[Classes, tuple[str, ...]]:
    """The classes of both files, and the warnings."""
    places = match_categories(found.names, dataset.classes)
    names = [name if at is None else dataset.classes[at] for name, at in zip(found.names, places, strict=True)]
    unknown = [name for name, at in zip(found.names, places, strict=True) if at is None]
    strangers = int(np.isin(found.codes, [code for code, at in enumerate(places) if at is None]).sum())
    if strangers * 2 > len(labelled):
        raise KNNLabError(f"It has the unknown class {listed(unknown)}, where training has {listed(dataset.classes)}.")
    if respelled := [
        f"{quoted(old)} as {quoted(new)}" for old, new in zip(found.names, names, strict=True) if old != new
    ]:
        test.notes.append(f"Read the class {', '.join(respelled[:5])}.")
    warnings = dataset.origin.warnings
    if unknown:
        rows = counted(strangers, "test row")
        warnings += (
            f"The class {listed(unknown)} is not in the training file, so {rows} cannot be predicted correctly.",
        )

    classes = in_order({*dataset.classes, *unknown})
    limits.check("classes", len(classes), "Together with the training file, it")

    def renumber(codes: Ints, old: list[str] | tuple[str, ...]) -> Ints:
        return np.array([classes.index(name) for name in old])[codes]

    labels = np.r_[renumber(dataset.labels, dataset.classes), renumber(found.codes[labelled], names)]
    return Classes(dataset.label, labels, classes), warnings


def _match(table: Table, notation: Notation, dataset: Dataset, notes: list[str]) -> NewRows:
    wanted = [*(feature.name for feature in dataset.features), dataset.label]
    *found, label_place = _places(wanted, table, dataset)
    if missing := [name for name, place in zip(wanted, found, strict=False) if place is None]:
        raise _lacking(missing, table, dataset)
    places = [place for place in (*found, label_place) if place is not None]
    needed = replace(table, names=tuple(table.names[at] for at in places), cells=[table.cells[at] for at in places])
    columns = _read_like(dataset, needed, notation)
    used = [
        ranked(c, f.levels, strict=False) if f.levels else c for c, f in zip(columns, dataset.features, strict=False)
    ]
    values = [_values(column, feature, notes) for column, feature in zip(used, dataset.features, strict=True)]
    matrix = stack(values, np.arange(len(table)))
    notes += feature_notes(used, matrix, table)
    if extra := [
        name for at, name in enumerate(table.names) if at not in places and name not in dataset.origin.ignored
    ]:
        notes.append(f"Columns the model does not use: {listed(extra)}.")
    decimals = {column.name: column.decimal for column in columns if column.numbers is not None}
    label = None if label_place is None else columns[-1]
    return NewRows(table, matrix, label, notes, thousands_questions(columns, "test_"), decimals)


def _lacking(missing: list[str], table: Table, dataset: Dataset) -> KNNLabError:
    said = f"It lacks the feature {listed(missing)}; its columns are {listed(table.names, 8)}."
    if len(missing) == len(dataset.features):
        return KNNLabError(said)
    drop = {"drop": tuple(missing)}
    error = KNNLabError(f"{said} To predict without that, leave it out of the model: {shlex.join(as_options(drop))}.")
    error.remedy = f"Leave out {listed(missing)}", drop
    return error


def _read_like(dataset: Dataset, table: Table, notation: Notation) -> list[Column]:
    """The table has the features in their order, and then perhaps the label."""
    models = list(dataset.features)
    if len(table.names) > len(models):
        label = dataset.target.as_feature()
        if label.categories is not None:
            # A label that is blank throughout is unknown. It is not a column in which nothing is ticked.
            categories = label.categories if is_filled(table.cells[-1]).any() else ()
            label = replace(label, categories=categories, missing=tuple(dataset.origin.options.missing_in(label.name)))
        models.append(label)
    cells = [blanked(own, model.missing, notation) for own, model in zip(table.cells, models, strict=True)]
    cells = [
        blanks_named(own) if UNTICKED in (model.categories or ()) else own
        for own, model in zip(cells, models, strict=True)
    ]
    units = {at: model.unit for at, model in enumerate(models) if model.categories is None and not model.levels}
    columns = read_columns(replace(table, cells=cells), notation, units, set(range(len(models))) - units.keys())
    for at, (model, known) in enumerate(zip(models, [*dataset.values.T, dataset.targets], strict=False)):
        if model.name in dataset.origin.declared:
            columns[at] = replace(columns[at], declared=True)
        if model.unit == PERCENT:
            columns[at] = with_percent_signs(columns[at], known)
    return columns


def _places(wanted: list[str], table: Table, dataset: Dataset) -> list[int | None]:
    """By name when both files have a header. Otherwise by position: all columns, all but the label, or the features."""
    training = dataset.origin.table
    by_name = match_names(wanted, table.names)
    if table.has_header and (training.has_header or None not in by_name[:-1]):
        return by_name
    for layout in (training.names, [name for name in training.names if name != dataset.label], wanted[:-1]):
        if len(layout) == len(table.names):
            return match_names(wanted, layout)
    raise KNNLabError(
        f"It has {counted(len(table.names), 'column')} and the training file has {len(training.names):,}; "
        "without a header in both, columns are matched by position."
    )


def _values(column: Column, feature: Feature, notes: list[str]) -> Floats:
    if column.numbers is not None:
        if column.unreadable and len(column.sample) > 1 and np.isnan(column.numbers).all():
            raise KNNLabError(f"{quoted(column.name)} should hold numbers, but has {listed(column.unreadable, 3)}.")
        return column.numbers
    found = column.categories
    places = match_categories(found.names, feature.categories or ())
    if unseen := [name for name, place in zip(found.names, places, strict=True) if place is None]:
        notes.append(f"In {quoted(column.name)}, the new category {listed(unseen)} is equally far from all known ones.")
    lookup = np.array([UNSEEN if place is None else place for place in places] + [np.nan])
    return lookup[np.where(found.codes == MISSING, len(places), found.codes)]
