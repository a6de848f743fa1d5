"""Rows of features and, if there is one, the target to predict from them."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING

import numpy as np

from knn_core.amounts import Unit
from knn_core.arrays import Array, Floats, Ints
from knn_core.errors import KNNLabError, counted, listed, quoted
from knn_core.splits.plan import Plan

if TYPE_CHECKING:  # the reader loads Arrow
    from knn_core.origin.record import Origin

UNSEEN = -1.0
"""The value of a category that the training file does not have."""

CLASSIFICATION, REGRESSION, SIMILAR = TASKS = ("classification", "regression", "similar")


class NoLabelError(KNNLabError):
    """The table is fine for finding similar rows, but there is nothing to predict."""


class OpenLabelError(KNNLabError):
    """The file does not make clear which column to predict, and the user has yet to say."""


@dataclass(frozen=True)
class Feature:
    name: str
    categories: tuple[str, ...] | None = None  # None for a number
    decimal: str = "."
    unit: str = ""  # as written after its numbers
    levels: tuple[str, ...] = ()  # the categories that its numbers 0, 1, 2, ... stand for, if they have an order
    missing: tuple[str, ...] = ()  # what means "no answer" in it


def encoded_width(features: tuple[Feature, ...]) -> int:
    """Columns once every category has its own."""
    return sum(len(feature.categories) if feature.categories else 1 for feature in features)


@dataclass(frozen=True, eq=False)
class Classes:
    """A target that sorts the rows into classes."""

    name: str
    names: tuple[str, ...]
    values: Ints  # (rows,) places in `names`

    def of_rows(self, rows: Ints | slice) -> "Classes":
        return replace(self, values=self.values[rows])

    def __str__(self) -> str:
        return f"the label is {quoted(self.name)} with {len(self.names)} classes"


@dataclass(frozen=True, eq=False)
class Quantity:
    """A target that is a number."""

    name: str
    values: Floats  # (rows,)
    unit: str = ""  # as the reader takes it off the cells
    decimal: str = "."
    shown: Unit = Unit()  # as it is written around a number for the user
    missing: tuple[str, ...] = ()  # what means "no answer" in it

    def of_rows(self, rows: Ints | slice) -> "Quantity":
        return replace(self, values=self.values[rows])

    def __str__(self) -> str:
        return f"the number to predict is {quoted(self.name)}"


@dataclass(frozen=True, eq=False, repr=False)
class Dataset:
    """Rows of a separate test file, if there is one, follow those of the training file."""

    features: tuple[Feature, ...]
    values: Floats  # (rows, features): numbers, or places in `categories`; NaN where missing
    target: Classes | Quantity | None
    origin: "Origin"
    plan: Plan | None = None  # the groups or the order, once the kind of split is settled
    learned: dict[bytes, Floats] = field(default_factory=dict)  # weights of features, by what they were learned from

    def __len__(self) -> int:
        return len(self.values)

    def __repr__(self) -> str:
        return "\n".join(
            [self.summary, f"Features: {listed([f.name for f in self.features], 8)}.", *self.origin.remarks]
        )

    @property
    def summary(self) -> str:
        numeric = len(self.numeric)
        return (
            f"{counted(len(self), 'row')}; {self.target or 'there is nothing to predict'}; "
            f"{numeric:,} numeric and {len(self.features) - numeric:,} categorical features."
        )

    @property
    def label(self) -> str:
        return self.require_target().name

    @property
    def targets(self) -> Array:
        """Class numbers, or the numbers to predict."""
        return self.require_target().values

    @property
    def unit(self) -> Unit:
        """Of the number to predict."""
        return self.target.shown if isinstance(self.target, Quantity) else Unit()

    @property
    def has_classes(self) -> bool:
        return isinstance(self.target, Classes)

    @property
    def task(self) -> str:
        return CLASSIFICATION if self.has_classes else REGRESSION if self.target else SIMILAR

    @property
    def classes(self) -> tuple[str, ...]:
        return self.require_classes().names

    @property
    def labels(self) -> Ints:
        return self.require_classes().values

    def require_target(self) -> Classes | Quantity:
        if self.target is None:
            raise NoLabelError(
                "This needs a label to predict, and the table has none; choose one, or find similar rows."
            )
        return self.target

    def require_settled_label(self) -> None:
        """Nothing is scored while the question of the label is open."""
        if question := self.origin.label_question:
            raise OpenLabelError(str(question))

    def require_classes(self) -> Classes:
        if not isinstance(target := self.require_target(), Classes):
            raise KNNLabError(f"This needs classes, but {target}.")
        return target

    @property
    def strata(self) -> Ints:
        """What a split keeps in proportion: the classes, if there are any."""
        return self.target.values if isinstance(self.target, Classes) else np.zeros(len(self), int)

    @property
    def test_start(self) -> int | None:
        return None if self.origin.test_table is None else len(self.origin.table)

    @property
    def numeric(self) -> list[int]:
        return [place for place, feature in enumerate(self.features) if feature.categories is None]

    @property
    def decimal(self) -> str:
        """The decimal mark of its file."""
        marks = [feature.decimal for feature in self.features]
        marks += [self.target.decimal] if isinstance(self.target, Quantity) else []
        return "," if "," in marks else "."

    @property
    def image_side(self) -> int | None:
        """The side of the square picture that each row forms, if the features look like pixels."""
        side = math.isqrt(len(self.features))
        if side < 5 or side * side != len(self.features) or len(self.numeric) != len(self.features):
            return None
        sample = np.nan_to_num(self.values[:: len(self) // 200 + 1])
        sample = sample - sample.mean(axis=0)
        beside, below, further = (np.abs(sample[:, step:] - sample[:, :-step]).mean() for step in (1, side, side // 2))
        # A pixel is like the one beside it and the one below it, and less like one further along its line.
        return side if max(beside, below) < 0.9 * further else None

    def only_features(self, places: Sequence[int]) -> "Dataset":
        if list(places) == list(range(len(self.features))):
            return self
        features = tuple(self.features[place] for place in places)
        return replace(self, features=features, values=self.values.T[list(places)].T)

    def training_file(self) -> "Dataset":
        """Without the rows of a separate test file."""
        if (end := self.test_start) is None:
            return self
        target = self.target and self.target.of_rows(slice(end))
        return replace(self, values=self.values[:end], target=target, origin=replace(self.origin, test_table=None))

    def take(self, rows: Ints) -> Floats:
        """`values[rows]`, quicker because values are stored column by column."""
        return self.values.T.take(rows, axis=1).T
