"""The question behind every honest split: is a row's nearest neighbour one of its own relatives?"""

from collections.abc import Callable, Collection
from typing import NamedTuple

import numpy as np

from knn_core.arrays import Bools, Floats, Ints
from knn_core.dataset import Classes, Dataset
from knn_core.estimator import Estimator
from knn_core.features import Encoder
from knn_core.splits import thinned

_ROWS_ASKED = 400
_ROWS_SCALED = 2000
_NEIGHBOURS = 24

Related = Callable[[Ints, Ints], Bools]
"""Whether each of some rows is a relative of each of some others; the two arrays broadcast."""


class Evidence(NamedTuple):
    share: float  # of the rows, those whose nearest neighbour is a relative
    lift: float  # how much better that neighbour predicts than the nearest row that is no relative
    lift_error: float

    @property
    def convinces(self) -> bool:
        """Mostly relatives; or fewer, but enough to move the score far."""
        return self.share > 0.5 or (self.share > 0.15 and self.lift > max(0.05, 3 * self.lift_error))


class Neighbourhoods:
    """The nearest other rows of a sample of rows, on z-scores, as the default model would find them."""

    def __init__(self, dataset: Dataset, without: Collection[str] = (), among: Ints | None = None) -> None:
        """Only the rows `among` can be neighbours."""
        self._dataset = dataset.only_features([at for at, f in enumerate(dataset.features) if f.name not in without])
        self._among = np.arange(len(dataset)) if among is None else among

    def weigh(self, related: Related, rows: Ints | None = None) -> Evidence:
        if not self._dataset.features:
            return Evidence(0, 0, 0)
        rows = thinned(np.arange(len(self._dataset)) if rows is None else rows, _ROWS_ASKED)
        neighbours = self.nearest(rows, _NEIGHBOURS)
        lines, is_relative = np.arange(len(rows)), related(rows[:, None], neighbours)
        nearest = (neighbours != rows[:, None]).argmax(axis=1)
        # A row that is surrounded by relatives is compared with some other row of the sample.
        stranger = np.where(is_relative.all(axis=1), rows[::-1], neighbours[lines, is_relative.argmin(axis=1)])
        gains = agreement(self._dataset, rows, neighbours[lines, nearest]) - agreement(self._dataset, rows, stranger)
        return Evidence(is_relative[lines, nearest].mean(), gains.mean(), gains.std() / np.sqrt(len(rows)))

    def nearest(self, rows: Ints, k: int) -> Ints:
        dataset, among = self._dataset, self._among
        encoder = Encoder(dataset.take(thinned(among, _ROWS_SCALED)), dataset.features, "zscore")
        values = dataset.values if len(among) == len(dataset) else dataset.take(among)
        search = Estimator(min(k, len(among)), algorithm="brute").fit(encoder.transform(values))
        return among[search.kneighbors(encoder.transform(dataset.take(rows)))[1]]


def agreement(dataset: Dataset, rows: Ints, others: Ints) -> Floats:
    """From 0 to 1, how well each of the others predicts its row's target."""
    target = dataset.target
    if target is None:
        return np.zeros(len(rows))
    if isinstance(target, Classes):
        return 1.0 * (target.values[rows] == target.values[others])
    return 1 - np.minimum(np.abs(target.values[rows] - target.values[others]) / (2 * target.values.std() or 1), 1)
