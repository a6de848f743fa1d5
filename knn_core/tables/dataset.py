"""A labelled table, ready to learn from."""

import math
from dataclasses import dataclass, field

import numpy as np

from knn_core.arrays import Floats, Ints
from knn_core.errors import listed
from knn_core.tables.layout import Table
from knn_core.tables.options import ReadOptions

UNSEEN = -1.0
"""The value of a category that the training file does not have."""


@dataclass(frozen=True)
class Feature:
    name: str
    categories: tuple[str, ...] | None = None  # None for a number
    decimal: str = "."
    unit: str = ""  # as written after its numbers


def encoded_width(features: tuple[Feature, ...]) -> int:
    """Columns once every category has its own."""
    return sum(len(feature.categories) if feature.categories else 1 for feature in features)


@dataclass(frozen=True)
class Origin:
    """The file behind a Dataset, and what the reader made of it."""

    table: Table  # the labelled rows, as text
    form: str
    options: ReadOptions
    ignored: dict[str, str] = field(default_factory=dict)  # column -> why it was left out
    notes: tuple[str, ...] = ()  # everything that was changed or skipped
    warnings: tuple[str, ...] = ()  # guesses worth checking, to be shown beside the results
    sheets: tuple[str, ...] = ()
    separator: str | None = None
    test_table: Table | None = None

    @property
    def left_out(self) -> list[str]:
        """One sentence for each reason."""
        by_reason: dict[str, list[str]] = {}
        for name, reason in self.ignored.items():
            by_reason.setdefault(reason, []).append(name)
        return [f"Left out {listed(names)}: {reason}." for reason, names in by_reason.items()]

    @property
    def remarks(self) -> list[str]:
        return [*self.warnings, *self.left_out, *self.notes]


@dataclass(frozen=True, eq=False)
class Dataset:
    """Rows of a separate test file, if there is one, follow those of the training file."""

    features: tuple[Feature, ...]
    values: Floats  # (rows, features): numbers, or places in `categories`; NaN where missing
    label: str
    classes: tuple[str, ...]
    labels: Ints  # (rows,) places in `classes`
    origin: Origin

    def __len__(self) -> int:
        return len(self.labels)

    @property
    def test_start(self) -> int | None:
        return None if self.origin.test_table is None else len(self.origin.table)

    @property
    def numeric(self) -> list[int]:
        return [place for place, feature in enumerate(self.features) if feature.categories is None]

    @property
    def row_numbers(self) -> Ints:
        """Each row's number in its own file, as a spreadsheet would show it."""
        return np.concatenate([table.row_numbers for table in (self.origin.table, self.origin.test_table) if table])

    @property
    def image_side(self) -> int | None:
        """The side of the square picture that each row forms, if the features look like pixels."""
        side = math.isqrt(len(self.features))
        if side < 5 or side * side != len(self.features) or len(self.numeric) != len(self.features):
            return None
        sample = np.nan_to_num(self.values[:: len(self) // 200 + 1])
        peaks = np.abs(sample).max(axis=0)
        return side if np.median(peaks) >= 0.5 * peaks.max() > 0 else None  # pixels share one scale

    def file_rows(self, rows: Ints) -> tuple[Table, Ints]:
        """The file that these rows come from, and their places in it."""
        if self.origin.test_table and len(rows) and rows[0] >= len(self.origin.table):
            return self.origin.test_table, rows - len(self.origin.table)
        return self.origin.table, rows

    def take(self, rows: Ints) -> Floats:
        """`values[rows]`, quicker because values are stored column by column."""
        return self.values.T.take(rows, axis=1).T
