"""Record the file behind a Dataset, and what the reader made of it."""

from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

from knn_core.arrays import Floats, Ints
from knn_core.errors import listed
from knn_core.origin.grid import Table
from knn_core.origin.options import ReadOptions
from knn_core.origin.questions import LABEL, Question
from knn_core.settings import Settings
from knn_core.splits.plan import Plan
from knn_core.tasks.targets import Target

IDENTIFIER, DATE, ROW_NAMES, FREE_TEXT = "an identifier", "a date or time", "row names", "free text"
NAMING = (IDENTIFIER, ROW_NAMES, FREE_TEXT)  # the reasons that mark a column which may name the rows
NOT_CHOSEN = "not chosen"


def is_leak(reason: str) -> bool:
    """Return whether this reason for leaving a column out is that it gives the label away (data leakage)."""
    return reason.endswith("(a leak)")


class Whole(NamedTuple):
    """This is the whole table, including the rows without a label. A search for similar rows can use those too."""

    table: Table
    values: Floats
    target: Target  # -1 or NaN where there is none


@dataclass(frozen=True)
class Origin:
    """An origin says where a dataset came from, and what was decided while its file was read."""

    table: Table  # the labelled rows, as text
    form: str
    options: ReadOptions
    ignored: dict[str, str] = field(default_factory=dict)  # column -> why it was left out
    notes: tuple[str, ...] = ()  # everything that was changed or skipped
    warnings: tuple[str, ...] = ()  # to be shown beside the results
    questions: tuple[Question, ...] = ()  # those that are still open
    sheets: tuple[str, ...] = ()
    separator: str | None = None
    encoding: str | None = None
    test_table: Table | None = None
    test_name: str | None = None
    test_options: ReadOptions = ReadOptions()  # how the test file was read, whether that was given or guessed
    declared: frozenset[str] = frozenset()  # columns whose categories the format declares
    found_codes: dict[str, tuple[str, ...]] = field(default_factory=dict)  # missing-value code -> its columns
    kept_leaks: tuple[str, ...] = ()  # features only because the user insists
    name_column: str | None = None  # the one that was left out because it names the rows
    thumbnails: tuple[bytes, ...] = ()  # a JPEG for each row, if the rows are pictures
    whole: Whole | None = None  # set only if some rows have no label
    sample: bool = False  # A bundled sample is known to be clean, so it needs no checks.
    settings: Settings = Settings()  # those of a saved run
    saved_plans: dict[tuple[str, str | None], Plan] = field(default_factory=dict)  # by the settings `split` and `by`
    is_old_run: bool = False  # whether the run was saved without its split

    @property
    def label_question(self) -> Question | None:
        """Return the question about which column is the label, if it is still open."""
        return next((question for question in self.questions if question.kind == LABEL), None)

    @property
    def naming_columns(self) -> list[str]:
        """List the columns that were left out because they name the rows or their subjects."""
        return [name for name, reason in self.ignored.items() if reason in NAMING]

    @property
    def identifiers(self) -> list[str]:
        """List the columns that were left out as identifiers or row names."""
        return [name for name, reason in self.ignored.items() if reason in (IDENTIFIER, ROW_NAMES)]

    @property
    def dates(self) -> list[str]:
        """List the columns that were left out as dates or times."""
        return [name for name, reason in self.ignored.items() if reason == DATE]

    @property
    def leaks(self) -> list[str]:
        """List the columns that were left out because they give the label away."""
        return [name for name, reason in self.ignored.items() if is_leak(reason)]

    @property
    def left_out(self) -> list[str]:
        """Say which columns were left out, in one sentence for each reason."""
        by_reason: dict[str, list[str]] = {}
        for name, reason in self.ignored.items():
            by_reason.setdefault(reason, []).append(name)
        return [f"Left out {listed(names)}: {reason}." for reason, names in by_reason.items()]

    @property
    def remarks(self) -> list[str]:
        """List everything to tell the user about the file, the most urgent first."""
        return [*map(str, self.questions), *self.warnings, *self.left_out, *self.notes]

    @property
    def row_numbers(self) -> Ints:
        """Return each row's number in its own file, as a spreadsheet would show it."""
        return np.concatenate([table.row_numbers for table in (self.table, self.test_table) if table])

    def names_of(self, rows: Ints) -> list[str | None]:
        """Return the names of these rows of the training file, with None for a row that has no name."""
        if self.name_column is None:
            return [None] * len(rows)
        return [name.strip() or None for name in self.table.column(self.name_column).take(rows).to_pylist()]

    def file_rows(self, rows: Ints) -> tuple[Table, Ints]:
        """Return the table that these rows come from, and their positions in it. All must be from one file."""
        if self.test_table and len(rows) and rows[0] >= len(self.table):
            return self.test_table, rows - len(self.table)
        return self.table, rows
