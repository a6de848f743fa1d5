"""A dataset: rows of features, and the target to predict from them."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace

import numpy as np

from knn_core.amounts import Unit
from knn_core.arrays import Array, Floats, Ints
from knn_core.errors import KNNLabError, counted, listed
from knn_core.features.feature import Feature
from knn_core.origin.record import Origin
from knn_core.splits.plan import Plan
from knn_core.tasks.targets import Target

_SMALLEST_PICTURE = 5  # pixels a side


class OpenLabelError(KNNLabError):
    """The file does not make clear which column to predict, and the user has yet to say."""


@dataclass(frozen=True, eq=False, repr=False)
class Dataset:
    """A table after it was read. The rows of a separate test file, if there is one, follow the training file's."""

    features: tuple[Feature, ...]
    values: Floats  # (rows, features): numbers, or positions in a feature's `categories`; NaN where missing
    target: Target
    origin: Origin
    plan: Plan | None = None  # how the rows are split, once that is settled
    unlabelled: Callable[[], "Dataset"] | None = None  # reads the table without its label, if that is only a guess
    learned: dict[bytes, Floats] = field(default_factory=dict)  # a cache of the features' learned weights

    def __len__(self) -> int:
        return len(self.values)

    def __repr__(self) -> str:
        names = [feature.name for feature in self.features]
        return "\n".join([self.summary, f"Features: {listed(names, 8)}.", *self.origin.remarks])

    @property
    def summary(self) -> str:
        """One sentence that gives the size of the table and says what is predicted."""
        numeric = len(self.numeric)
        return (
            f"{counted(len(self), 'row')}; {self.target}; "
            f"{numeric:,} numeric and {len(self.features) - numeric:,} categorical features."
        )

    @property
    def task(self) -> str:
        """The name of the task: classification, regression or similar."""
        return self.target.task

    @property
    def label(self) -> str:
        """The name of the column to predict."""
        return self.target.required().name

    @property
    def targets(self) -> Array:
        """Each row's class number, or its number to predict."""
        return self.target.required().values

    @property
    def unit(self) -> Unit:
        """The unit of the number to predict."""
        return self.target.unit

    @property
    def classes(self) -> tuple[str, ...]:
        """The names of the classes."""
        return self.target.as_classes().names

    @property
    def labels(self) -> Ints:
        """Each row's position in `classes`."""
        return self.target.as_classes().values

    @property
    def strata(self) -> Ints:
        """Each row's stratum, which is what a stratified split keeps in proportion."""
        return self.target.strata

    def require_settled_label(self) -> None:
        """Raise if the user has yet to say which column to predict."""
        if question := self.origin.label_question:
            raise OpenLabelError(str(question))

    @property
    def test_start(self) -> int | None:
        """The first row of the separate test file, or None if there is no such file."""
        return None if self.origin.test_table is None else len(self.origin.table)

    @property
    def numeric(self) -> list[int]:
        """The positions of the features that are numbers."""
        return [place for place, feature in enumerate(self.features) if feature.categories is None]

    @property
    def decimals(self) -> dict[str, str]:
        """The decimal mark of each column that is read as numbers."""
        marks = {self.features[place].name: self.features[place].decimal for place in self.numeric}
        return marks | self.target.decimals

    @property
    def decimal(self) -> str:
        """The decimal mark of the file as a whole."""
        marks = [*(feature.decimal for feature in self.features), *self.target.decimals.values()]
        return "," if "," in marks else "."

    @property
    def image_side(self) -> int | None:
        """The side of the square picture that each row forms, or None unless the features look like pixels."""
        side = math.isqrt(len(self.features))
        is_square = side * side == len(self.features) == len(self.numeric)
        if side < _SMALLEST_PICTURE or not is_square:
            return None
        sample = np.nan_to_num(self.values[:: len(self) // 200 + 1])
        sample = sample - sample.mean(axis=0)
        beside, below, further = (np.abs(sample[:, step:] - sample[:, :-step]).mean() for step in (1, side, side // 2))
        # A pixel is like the one beside it and the one below it, and less like one further along its line.
        return side if max(beside, below) < 0.9 * further else None

    def only_features(self, places: Sequence[int]) -> "Dataset":
        """Return the dataset with only the features at these positions."""
        if list(places) == list(range(len(self.features))):
            return self
        features = tuple(self.features[place] for place in places)
        return replace(self, features=features, values=self.values.T[list(places)].T)

    def training_file(self) -> "Dataset":
        """Return the dataset without the rows of a separate test file."""
        if (end := self.test_start) is None:
            return self
        origin = replace(self.origin, test_table=None)
        return replace(self, values=self.values[:end], target=self.target.of_rows(slice(end)), origin=origin)

    def take(self, rows: Ints) -> Floats:
        """Return `values[rows]`. This way is quicker, because the values are stored column by column."""
        return self.values.T.take(rows, axis=1).T
