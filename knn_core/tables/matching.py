"""Read a second file, of test rows or new rows, so that its columns match those of the training file."""

import shlex
from collections.abc import Mapping
from dataclasses import dataclass, field, replace

import numpy as np

from knn_core.arrays import Floats, Ints
from knn_core.dataset import Dataset
from knn_core.errors import KNNLabError, counted, listed, quoted
from knn_core.features.feature import UNSEEN, Feature, encoded_width
from knn_core.origin.grid import Grid, Table, is_filled
from knn_core.origin.names import folded, loose_name, match_names
from knn_core.origin.options import ReadOptions, as_options
from knn_core.origin.questions import Question
from knn_core.tables.building import feature_notes, stack, thousands_questions
from knn_core.tables.cells.categories import MISSING, Categories, in_order, match_categories
from knn_core.tables.cells.codes import UNTICKED, ranked, with_percent_signs, with_unticked_named, without_missing_codes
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
    """This holds the rows of a second file, with their features in the same form as the training rows."""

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
    """Read a second file with the features of `dataset`. `is_test` says that it is a test file.

    In a workbook, the sheet that was asked for is read. Otherwise it is the fullest sheet that fits, preferably
    one with labels for a test file, and one without labels for new rows.
    """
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
        has_labels = bool(rows.label and rows.label.filled)
        if has_labels == is_test:
            return rows
        fitting.append(rows)
    if not fitting:
        raise errors[0]
    return fitting[0]


def _read_pictures(raw: bytes, dataset: Dataset, limits: Limits) -> NewRows:
    """Read pictures as rows, with the same pixels as the training rows."""
    if not (pixels := pixels_for(dataset)):
        raise KNNLabError("It is a picture, but the features are not all the pixels of one; give a table of them.")
    grid = read_pictures(raw, limits, ([feature.name for feature in dataset.features], pixels))
    table = find_table(grid, True, [])
    names = tuple(dataset.label if name == CLASS else name for name in table.names)
    rows = _match(replace(table, names=names), notation_of(table, ",", ".", False), dataset, list(grid.notes))
    # The pixel columns follow the first column. They are not shown, because nobody wants the pixels back.
    kept = [at for at in range(len(names)) if not 0 < at <= len(dataset.features)]
    shown = replace(table, names=tuple(names[at] for at in kept), cells=[table.cells[at] for at in kept])
    return replace(rows, table=shown, notes=grid.notes, thumbnails=grid.thumbnails)


def _read_sheet(raw: Content, dataset: Dataset, options: ReadOptions, limits: Limits, is_test: bool) -> NewRows:
    """Read one table of the second file, and match its columns to the features.

    The second file may be saved differently, so it has its own options and is read on its own evidence.
    """
    training = dataset.origin.table
    grid = read_grid(raw, options, limits)
    if len(dataset.features) == 1 and grid.separator in (",", " ", ":") and _is_one_column(grid, dataset.features[0]):
        grid = read_grid(raw, ReadOptions(separator=";", encoding=options.encoding), limits)
    notes = list(grid.notes)
    classes = dataset.target.class_names
    values = {folded(name) for names in (classes, *(f.categories or () for f in dataset.features)) for name in names}
    expected = Training(
        training.names if training.has_header else (), len(training.names), values, keep_all=not is_test
    )
    table = find_table(grid, options.header, notes, expected)
    limits.check("cells", len(table) * encoded_width(dataset.features))
    notation = notation_of(table, grid.separator, options.decimal, dataset.origin.options.keep_case)
    # A few rows may not show their decimal marks, so those of the training file are used.
    if grid.separator == dataset.origin.separator and not options.decimal:
        usual = dataset.decimal if notation.guessed else notation.usual_decimal
        known = _decimals_of(dataset, table) if usual == dataset.decimal else {}
        notation = replace(notation, usual_decimal=usual, guessed=False, known=known)
    if not options.decimal:  # What the user has said about a column's thousands holds for this file too.
        places = match_names(dataset.origin.options.thousands, table.names)
        notation = replace(notation, thousands=frozenset(table.names[at] for at in places if at is not None))
    rows = _match(table, notation, dataset, notes)
    if not is_test and rows.questions:
        notes.append(f"{rows.questions[0].text} Check the result, and set the decimal mark to be sure.")
    read = replace(options, header=table.has_header, separator=grid.separator, encoding=grid.encoding, sheet=grid.sheet)
    return replace(rows, options=read, decimal=notation.usual_decimal)


def _decimals_of(dataset: Dataset, table: Table) -> dict[str, str]:
    """Give each column of a second file the decimal mark of the training column with the same name."""
    marks = dataset.decimals
    places = match_names(list(marks), table.names)
    return {table.names[at]: mark for at, mark in zip(places, marks.values(), strict=True) if at is not None}


def _is_one_column(grid: Grid, feature: Feature) -> bool:
    """Return whether the file is that feature alone, cut into columns by mistake.

    The cut may be at the space in `New York`, or at the comma in `1,5`.
    """
    first = loose_name(" ".join(grid.rows([0])[0]))
    if first in map(loose_name, (feature.name, *(feature.categories or ()))):
        return True
    is_cut_at_decimal_comma = feature.decimal == "," and grid.separator == "," and len(grid.columns) == 2
    return is_cut_at_decimal_comma and grid.rows([0])[0][1].isdecimal()


def typed_row(typed: Mapping[str, str], dataset: Dataset) -> Floats:
    """Read what the user typed for each feature, as the file's cells are read. The result has shape (1, features)."""
    texts = (typed.get(feature.name, "").strip() for feature in dataset.features)
    return np.array([list(map(_typed_value, texts, dataset.features, dataset.values.T))])


def as_typed(feature: Feature, value: float) -> str:
    """Write a feature's value as the file would write it."""
    names = feature.categories or feature.levels
    return names[int(value)] if names else f"{value:.10g}".replace(".", feature.decimal)


def _typed_value(text: str, feature: Feature, known: Floats) -> float:
    """Read one typed value. `known` holds the feature's values in the dataset."""
    if not text or text in feature.missing:
        return np.nan
    if names := feature.categories or feature.levels:
        (place,) = match_categories([text], names)
        if place is not None:
            return place
        return np.nan if feature.levels else UNSEEN
    for decimal in (feature.decimal, ".", ","):
        if (value := parse_number(without_unit(text, feature.unit), decimal)) is not None:
            is_bare = feature.unit == PERCENT and "%" not in text
            return value / 100 if is_bare and lack_percent_signs(np.array([value]), known) else value
    raise KNNLabError(f"{quoted(text)} is not a number, which {quoted(feature.name)} must be.")


def with_test_file(dataset: Dataset, raw: Content, limits: Limits) -> Dataset:
    """Return the dataset with the labelled rows of a test file added after its training rows."""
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
    thumbnails: tuple[bytes, ...] = ()
    if dataset.origin.thumbnails and test.thumbnails:
        thumbnails = (*dataset.origin.thumbnails, *(test.thumbnails[row] for row in labelled))
    origin = replace(
        dataset.origin,
        notes=(*dataset.origin.notes, *(f"Test file: {note}" for note in test.notes)),
        warnings=warnings,
        questions=(*dataset.origin.questions, *test.questions[:1]),  # One answer settles the whole file.
        test_options=test.options,
        test_table=test.table.subset(labelled),
        thumbnails=thumbnails,
    )
    values = np.concatenate([dataset.values.T, test.values[labelled].T], axis=1).T
    return replace(dataset, values=values, target=target, origin=origin)


def _joined_classes(
    dataset: Dataset, found: Categories, test: NewRows, labelled: Ints, limits: Limits
) -> tuple[Classes, tuple[str, ...]]:
    """Number the classes of both files together. Return them, and the dataset's warnings with any new one."""
    places = match_categories(found.names, dataset.classes)
    names = [name if at is None else dataset.classes[at] for name, at in zip(found.names, places, strict=True)]
    unknown = [name for name, at in zip(found.names, places, strict=True) if at is None]
    unknown_rows = int(np.isin(found.codes, [code for code, at in enumerate(places) if at is None]).sum())
    if unknown_rows * 2 > len(labelled):
        raise KNNLabError(f"It has the unknown class {listed(unknown)}, where training has {listed(dataset.classes)}.")
    if respelled := [
        f"{quoted(old)} as {quoted(new)}" for old, new in zip(found.names, names, strict=True) if old != new
    ]:
        test.notes.append(f"Read the class {', '.join(respelled[:5])}.")
    warnings = dataset.origin.warnings
    if unknown:
        rows = counted(unknown_rows, "test row")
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
    """Find each feature, and the label if it is there, among the table's columns, and read their values."""
    wanted = [*(feature.name for feature in dataset.features), dataset.label]
    *found, label_place = _places(wanted, table, dataset)
    if missing := [name for name, place in zip(wanted, found, strict=False) if place is None]:
        raise _lacking(missing, table, dataset)
    places = [place for place in (*found, label_place) if place is not None]
    needed = replace(table, names=tuple(table.names[at] for at in places), cells=[table.cells[at] for at in places])
    columns = _read_as_in_training(dataset, needed, notation)
    used = [
        ranked(column, feature.levels, strict=False) if feature.levels else column
        for column, feature in zip(columns, dataset.features, strict=False)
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
    """Make the error for a file that lacks features. If it has some, offer to leave the others out."""
    said = f"It lacks the feature {listed(missing)}; its columns are {listed(table.names, 8)}."
    if len(missing) == len(dataset.features):
        return KNNLabError(said)
    drop = {"drop": tuple(missing)}
    error = KNNLabError(f"{said} To predict without that, leave it out of the model: {shlex.join(as_options(drop))}.")
    error.remedy = f"Leave out {listed(missing)}", drop
    return error


def _read_as_in_training(dataset: Dataset, table: Table, notation: Notation) -> list[Column]:
    """Read each column in the way that its training column was read.

    The table has the features in their order, and then perhaps the label.
    """
    features = list(dataset.features)
    if len(table.names) > len(features):
        label = dataset.target.as_feature()
        if label.categories is not None:
            # A label that is blank throughout is unknown. It is not a column in which nothing is ticked.
            categories = label.categories if is_filled(table.cells[-1]).any() else ()
            label = replace(label, categories=categories, missing=tuple(dataset.origin.options.missing_in(label.name)))
        features.append(label)
    cells = [
        without_missing_codes(column_cells, feature.missing, notation)
        for column_cells, feature in zip(table.cells, features, strict=True)
    ]
    cells = [
        with_unticked_named(column_cells) if UNTICKED in (feature.categories or ()) else column_cells
        for column_cells, feature in zip(cells, features, strict=True)
    ]
    units = {
        at: feature.unit for at, feature in enumerate(features) if feature.categories is None and not feature.levels
    }
    columns = read_columns(replace(table, cells=cells), notation, units, set(range(len(features))) - units.keys())
    for at, (feature, known) in enumerate(zip(features, [*dataset.values.T, dataset.targets], strict=False)):
        if feature.name in dataset.origin.declared:
            columns[at] = replace(columns[at], declared=True)
        if feature.unit == PERCENT:
            columns[at] = with_percent_signs(columns[at], known)
    return columns


def _places(wanted: list[str], table: Table, dataset: Dataset) -> list[int | None]:
    """Return the position in the table of each wanted column, or None. The last wanted name is the label.

    Columns are matched by name when both files have a header. Otherwise they are matched by position: the table
    may have all the training columns, all but the label, or only the features.
    """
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
    """Return a column's numbers, or the codes that its categories have in the training file."""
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
