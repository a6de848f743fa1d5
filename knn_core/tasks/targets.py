"""The target, which is the column to predict. It holds classes or numbers, or there is none.

All three kinds answer the same questions, so other code seldom needs to ask which kind it has.
"""

from dataclasses import dataclass, replace
from typing import ClassVar, Self

import numpy as np

from knn_core.amounts import Unit
from knn_core.arrays import Array, Bools, Ints
from knn_core.errors import KNNLabError, quoted
from knn_core.features.feature import Feature

CLASSIFICATION, REGRESSION, SIMILAR = TASKS = ("classification", "regression", "similar")


class NoLabelError(KNNLabError):
    """The table is fine for finding similar rows, but there is nothing to predict."""

    def __init__(self, message: str = "") -> None:
        usual = "This needs a label to predict, and the table has none; choose one, or find similar rows."
        super().__init__(message or usual)


@dataclass(frozen=True, eq=False)
class Target:
    """What the three kinds of target have in common."""

    name: str
    values: Array  # one for each row

    task: ClassVar[str]

    def of_rows(self, rows: Ints | slice) -> Self:
        """Return the same target for only these rows."""
        return replace(self, values=self.values[rows])

    def required(self) -> Self:
        """Return the target, or raise NoLabelError if there is nothing to predict."""
        return self

    def as_classes(self) -> "Classes":
        """Return the target if it holds classes, and raise otherwise."""
        raise KNNLabError(f"This needs classes, but {self.required()}.")

    def as_feature(self) -> Feature:
        """Describe the column as a feature is described, so that a second file can be read in the same way."""
        return Feature(self.required().name)

    def bands(self, rows: Ints) -> Ints:
        """Sort these rows into a few sets of rows whose targets are alike."""
        return self.strata[rows]

    def written(self, value: float) -> str:
        """Write one value of the target for the user."""
        return self.unit.written(value, exactly=True)

    def caption(self, row: int, number: int) -> str:
        """Write the words under the picture of a row that has this number in its file."""
        return f"row {number}"

    @property
    def title(self) -> str:
        """The column's name, for a sentence."""
        return quoted(self.name)

    @property
    def lookup_notes(self) -> list[str]:
        """What to tell a user who looks for similar rows."""
        return [f"Rows are compared by their features, and not by the label {self.title}."]

    @property
    def strata(self) -> Ints:
        """Each row's stratum. A stratified split keeps the strata in proportion. They are the classes, if any."""
        return np.zeros(len(self.values), int)

    @property
    def is_known(self) -> Bools:
        """Whether each row has a value."""
        return np.ones(len(self.values), bool)

    @property
    def class_names(self) -> tuple[str, ...]:
        return ()

    @property
    def unit(self) -> Unit:
        """The unit in which a number to predict is shown."""
        return Unit()

    @property
    def decimals(self) -> dict[str, str]:
        """The column's name with its decimal mark, if the column holds numbers."""
        return {}


@dataclass(frozen=True, eq=False)
class Classes(Target):
    """A target that sorts the rows into classes. Each value is a position in `names`, or -1 if it is unknown."""

    names: tuple[str, ...]

    task = CLASSIFICATION

    def __str__(self) -> str:
        return f"the label is {quoted(self.name)} with {len(self.names)} classes"

    def as_classes(self) -> "Classes":
        return self

    def as_feature(self) -> Feature:
        return Feature(self.name, self.names)

    def written(self, value: float) -> str:
        return quoted(self.names[int(value)])

    def caption(self, row: int, number: int) -> str:
        return f"{self.written(self.values[row])}, row {number}" if self.values[row] >= 0 else f"row {number}"

    @property
    def strata(self) -> Ints:
        return self.values

    @property
    def is_known(self) -> Bools:
        return self.values >= 0

    @property
    def class_names(self) -> tuple[str, ...]:
        return self.names


@dataclass(frozen=True, eq=False)
class Quantity(Target):
    """A target that is a number. An unknown value is NaN."""

    unit_in_cells: str = ""  # as the reader takes it off the cells
    decimal: str = "."
    shown: Unit = Unit()  # as it is written around a number for the user
    missing: tuple[str, ...] = ()  # what means "no answer" in it

    task = REGRESSION

    def __str__(self) -> str:
        return f"the number to predict is {quoted(self.name)}"

    def as_feature(self) -> Feature:
        return Feature(self.name, unit=self.unit_in_cells, missing=self.missing)

    def bands(self, rows: Ints) -> Ints:
        """Cut the numbers into fifths, from low to high."""
        values = self.values[rows]
        return np.searchsorted(np.quantile(values, [0.2, 0.4, 0.6, 0.8]), values)

    @property
    def is_known(self) -> Bools:
        return ~np.isnan(self.values)

    @property
    def unit(self) -> Unit:
        return self.shown

    @property
    def decimals(self) -> dict[str, str]:
        return {self.name: self.decimal}


@dataclass(frozen=True, eq=False)
class NoTarget(Target):
    """Stands in for the target of a table that has none. Its name is empty, and all its rows have the value 0."""

    task = SIMILAR

    @classmethod
    def for_rows(cls, count: int) -> "NoTarget":
        return cls("", np.zeros(count, int))

    def __str__(self) -> str:
        return "there is nothing to predict"

    def required(self) -> Self:
        raise NoLabelError

    @property
    def title(self) -> str:
        return "none"

    @property
    def lookup_notes(self) -> list[str]:
        return []
