"""Turn a table of text into a Dataset, with a record of all that was decided on the way."""

from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass, field, replace

import numpy as np

from knn_core.arrays import Floats, Ints
from knn_core.dataset import Dataset
from knn_core.errors import KNNLabError, counted, listed, quoted
from knn_core.features.feature import Feature, encoded_width
from knn_core.origin.grid import Grid, Table
from knn_core.origin.names import find_columns, match_names
from knn_core.origin.options import ReadOptions
from knn_core.origin.questions import Question, label_question, missing_question, thousands_question
from knn_core.origin.record import NAMING, ROW_NAMES, Origin, Whole, is_leak
from knn_core.runtime.lazy import cached_property
from knn_core.runtime.parallel import even_slices, run_blocks
from knn_core.tables.cells.columns import Column, column_notes
from knn_core.tables.cells.far_values import FarValue
from knn_core.tables.cells.numbers import parse_number
from knn_core.tables.conversion import Typed, missing_code_text, typed_columns
from knn_core.tables.guess.exclusions import reasons_to_leave_out
from knn_core.tables.guess.label import Guess, guess_label
from knn_core.tables.guess.roles import Roles, assign_roles
from knn_core.tables.limits import Limits
from knn_core.tasks.targets import SIMILAR

_NOTES_ON_COLUMNS = 12
_CELLS = 1 << 20


@dataclass(frozen=True)
class Reading:
    """A reading is one table together with one way of reading it. `dataset()` gives the result."""

    grid: Grid
    table: Table
    options: ReadOptions
    limits: Limits
    notes: tuple[str, ...]  # on what was skipped to find the table
    is_sample: bool = False
    decimals: Mapping[str, str] = field(default_factory=dict)  # column -> its decimal mark, if a saved run has it

    def dataset(self) -> Dataset:
        """Build the dataset. If the label is in doubt, it has the likeliest one and a question about it."""
        if len(self.table.names) < 2:
            raise KNNLabError(
                "The file has only one column; it needs a label and at least one feature, "
                "with a separator between them."
            )
        if len(self.table) < 2:
            raise KNNLabError("The file has only one row of data; finding neighbours needs at least two.")
        if self.options.task == SIMILAR:
            return self._built(None)
        given = self.options.label
        if given is None:
            given = self.table.label
        if given is not None:
            return self._built(given)
        if self.grid.thumbnails:  # These pictures are not in folders of classes, so they have no label.
            return self._built(None)
        guess = self._guess()
        names = [column.name for column in guess.ranked]
        if not guess.doubt or self.is_sample:
            return self._built(names[0], is_guessed=not self.is_sample)
        question = label_question(names, guess.doubt)
        with suppress(KNNLabError):  # The likeliest label may not work, but the user may choose another that does.
            return self._built(names[0] if names else None, is_guessed=True, question=question)
        return self._built(None, is_guessed=True, question=question)

    @cached_property
    def _typed(self) -> Typed:
        return typed_columns(self.grid, self.table, self.options, self.decimals)

    @cached_property
    def _reasons(self) -> dict[str, str]:
        """Say, by column name, why some columns cannot be features, whatever the label is."""
        reasons = dict.fromkeys(self.table.names[: self.grid.row_names], ROW_NAMES)
        if self.grid.thumbnails:
            if self.table.label:
                reasons[self.table.label] = "the picture's folder"
            return reasons
        return reasons | reasons_to_leave_out(self._typed.columns, self.table, self.limits)

    def _guess(self) -> Guess:
        """Guess the label. The guess ignores the user's choices about columns, so that none of them can change it."""
        options = self.options
        plain = options.without_column_choices()
        is_typed_alike = replace(plain, features=options.features, drop=options.drop, keep=options.keep) == options
        reading = self if is_typed_alike else replace(self, options=plain)
        columns, reasons = reading._typed.columns, reading._reasons
        usable = [column for column in columns if column.name not in reasons]
        has_names = any(column.numbers is None and reasons.get(column.name) in NAMING for column in columns)
        guess = guess_label(columns, usable, has_names, options.task, self.limits)
        as_features = match_names([*(options.features or ()), *options.keep, *options.drop], self.table.names)
        ranked = [column for column in guess.ranked if self.table.names.index(column.name) not in as_features]
        is_best_taken = bool(guess.ranked) and guess.ranked[0] not in ranked
        if not is_best_taken or self.is_sample:
            return guess
        return Guess(
            ranked, f"{quoted(guess.ranked[0].name)} looks like the label, but your choice of features names it."
        )

    def _built(self, label_name: str | None, is_guessed: bool = False, question: Question | None = None) -> Dataset:
        """Build the dataset with this label, or with none.

        Args:
            is_guessed: whether the label is a guess, so that the table may be wanted again without it.
            question: the open question about the label, if there is one.
        """
        grid, table, limits, notes = self.grid, self.table, self.limits, list(self.notes)
        columns, is_trusted = self._typed.columns, self.is_sample or bool(grid.thumbnails)
        label = None if label_name is None else columns[find_columns([label_name], table.names)[0]]
        roles = assign_roles(columns, label, self._reasons, table, self.options, limits, notes, is_trusted)
        used, labelled = roles.used, roles.labelled
        features = tuple(_feature(column, limits) for column in used)
        limits.check("cells", len(labelled) * encoded_width(features), "With its categories encoded, the table")
        values = stack([column.values for column in used], labelled)
        notes += feature_notes(used, values, table)
        in_use = [*used, label] if label else used
        questions = [question] if question else []
        if not is_trusted:
            questions += [*thousands_questions(in_use), *_missing_questions(self._typed.far_values, in_use)]
        thumbnails = tuple(grid.thumbnails[row] for row in labelled) if grid.thumbnails else ()
        origin = Origin(
            table.subset(labelled),
            _form(grid, table, in_use),
            replace(self.options, label=label.name if label else None, sheet=grid.sheet),
            roles.left_out,
            tuple(notes),
            tuple(roles.warnings),
            (*questions, *roles.questions),
            grid.sheets,
            grid.separator,
            grid.encoding,
            sample=self.is_sample,
            declared=grid.declared,
            found_codes={
                missing_code_text(far.value): tuple(column.name for column in far.columns)
                for far in self._typed.far_values
                if far.is_sure
            },
            kept_leaks=tuple(name for name, why in roles.risky.items() if is_leak(why)),
            name_column=roles.name_column,
            thumbnails=thumbnails,
            whole=None if grid.thumbnails else _whole(roles, table),
        )
        unlabelled = replace(self, options=replace(self.options, task=SIMILAR)).dataset if is_guessed else None
        return Dataset(features, values, roles.target.of_rows(labelled), origin, unlabelled=unlabelled)


def thousands_questions(columns: list[Column], prefix: str = "") -> list[Question]:
    """Ask about each column in which a cell such as 1,234 could be read in two ways.

    `prefix` is `test_` if the columns are from a test file.
    """
    questions = []
    for column in columns:
        if cell := column.ambiguous:
            as_thousands = parse_number(cell, "." if "," in cell else ",")
            questions.append(thousands_question(column.name, cell, as_thousands or 0, prefix))
    return questions


def _missing_questions(far_values: list[FarValue], in_use: list[Column]) -> list[Question]:
    """Ask about each far value that may be a code for a missing value, in the columns that are used."""
    questions, names = [], {column.name for column in in_use}
    for far in far_values:
        if not far.is_sure and (columns := [column for column in far.columns if column.name in names]):
            rest = columns[0].values[columns[0].values != far.value]
            others = f"{missing_code_text(np.nanmin(rest))} to {missing_code_text(np.nanmax(rest))}"
            questions.append(
                missing_question([column.name for column in columns], missing_code_text(far.value), others)
            )
    return questions


def _form(grid: Grid, table: Table, in_use: list[Column]) -> str:
    """Say how the file was read, in words for the user."""
    if grid.thumbnails:
        return grid.form
    form = f"{grid.form}, {'with' if table.has_header else 'no'} header"
    has_commas = any(column.decimal == "," for column in in_use if column.numbers is not None)
    return f"{form}, decimal comma" if has_commas else form


def _whole(roles: Roles, table: Table) -> Whole | None:
    """Return the table with its unlabelled rows too, or None if every row has a label."""
    if len(roles.labelled) == len(table):
        return None
    return Whole(table, stack([column.values for column in roles.used], np.arange(len(table))), roles.target)


def stack(columns: list[Floats], rows: Ints) -> Floats:
    """Put these rows of the columns into one array of shape (rows, columns), stored column by column."""
    stacked, has_all_rows = np.empty((len(columns), len(rows))), len(rows) == len(columns[0])

    def copy(part: slice) -> None:
        for line, column in zip(stacked[part], columns[part], strict=True):
            line[:] = column if has_all_rows else column[rows]

    run_blocks(copy, even_slices(len(columns), _CELLS // max(len(rows), 1)))
    return stacked.T


def feature_notes(columns: list[Column], values: Floats, table: Table) -> list[str]:
    """Tell the user how the features were read, and how missing values are filled in (imputation)."""
    notes = [note for column in columns for note in column_notes(column, table)]
    if len(notes) > _NOTES_ON_COLUMNS:
        notes[_NOTES_ON_COLUMNS:] = [
            f"There are {len(notes) - _NOTES_ON_COLUMNS:,} more notes like these on other columns."
        ]
    if with_gaps := np.flatnonzero(np.isnan(values.min(axis=0))).tolist():
        cells = counted(sum(int(np.isnan(values[:, at]).sum()) for at in with_gaps), "missing cell")
        names = listed([columns[at].name for at in with_gaps])
        notes.append(f"Filled {cells} in {names} with the training rows' median or commonest category.")
    return notes


def _feature(column: Column, limits: Limits) -> Feature:
    """Describe a column as a feature. Raise KNNLabError if it cannot be one."""
    if column.numbers is not None:
        if np.isnan(column.numbers[0]) and np.isnan(column.numbers).all():
            raise KNNLabError(f"{quoted(column.name)} holds no numbers, so it cannot be a numeric feature.")
        return Feature(column.name, None, column.decimal, column.unit, column.levels, column.missing)
    if not column.distinct:
        raise KNNLabError(f"{quoted(column.name)} is empty, so it cannot be a feature.")
    limits.check("categories", column.distinct, f"The feature {quoted(column.name)}")
    return Feature(column.name, column.categories.names, column.decimal, missing=column.missing)
