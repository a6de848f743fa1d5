"""Turn a table's values into points: fill gaps, scale numbers, one-hot encode categories.

Everything here is learned from the training rows alone, so no test row can leak into the model.
"""

from collections.abc import Sequence

import numpy as np

from knn_core.arrays import Floats, Ints
from knn_core.parallel import slices
from knn_core.tables.dataset import Feature

SCALES = ("zscore", "minmax", "whiten", "none")

_ROUNDING = 2.0**-50  # values that differ by less than this share of their size are one value
_CELLS = 1 << 19


class Encoder:
    """Fitted on (rows, features) training values. Numbers come first in a point, then each category's flag.

    Flags are not scaled: a mismatch is a gap of 1 in two columns, however rare the categories are.
    """

    def __init__(self, values: Floats, features: Sequence[Feature], scale: str) -> None:
        self.scale = scale
        self.numeric = np.flatnonzero([feature.categories is None for feature in features])
        self.flags: dict[int, Ints] = {}  # feature -> the categories seen in training
        self.fills = np.zeros(len(features))
        for place, feature in enumerate(features):
            if feature.categories is not None:
                counts = np.bincount(values[:, place][values[:, place] >= 0].astype(int), minlength=1)
                self.flags[place], self.fills[place] = (
                    np.flatnonzero(counts) if counts.any() else np.zeros(1, int),
                    counts.argmax(),
                )
        self.owners = np.concatenate([self.numeric, *(np.full(len(seen), at) for at, seen in self.flags.items())])
        """For each column of a point, the feature it comes from."""

        self.centre, self.spread = np.zeros(len(self.numeric)), np.ones(len(self.numeric))
        self._whitening: Floats | None = None
        for part in slices(len(self.numeric), _CELLS // len(values)):
            self._fit_numbers(part, values.T[self.numeric[part]])
        if scale == "whiten" and len(self.numeric):
            self._whitening = _whitening(self.transform(values)[:, : len(self.numeric)])

    def _fit_numbers(self, part: slice, columns: Floats) -> None:
        ascending = np.sort(columns, axis=1)  # gaps go last
        lines, filled = np.arange(len(columns)), columns.shape[1] - np.isnan(ascending).sum(axis=1)
        below, above, low, high = (ascending[lines, at] for at in ((filled - 1) // 2, filled // 2, 0, filled - 1))
        self.fills[self.numeric[part]] = fills = np.nan_to_num((below + above) / 2)
        if self.scale == "none":
            return
        varies = high - low > _ROUNDING * np.maximum(np.abs(low), np.abs(high))
        centre, spread = np.nan_to_num(low), np.where(varies, high - low, 1)
        if self.scale != "minmax":
            # Sums of sorted values, in units of their range, neither depend on row order nor underflow.
            units = (np.where(np.isnan(ascending), fills[:, None], ascending) - centre[:, None]) / spread[:, None]
            centre, spread = centre + spread * units.mean(axis=1), spread * units.std(axis=1)
        self.centre[part], self.spread[part] = centre, np.where(varies, spread, np.inf)

    def filled(self, values: Floats) -> Floats:
        return np.where(np.isnan(values), self.fills, values)

    def transform(self, values: Floats) -> Floats:
        """(rows, features) values -> (rows, columns) points."""
        points = np.zeros((len(values), len(self.owners)))
        for part in slices(len(values), _CELLS // len(self.owners)):
            block = self.filled(values[part])
            with np.errstate(over="ignore"):  # the classifier refuses a row that far out
                numbers = ((block[:, self.numeric] if self.flags else block) - self.centre) / self.spread
            points[part, : len(self.numeric)] = numbers if self._whitening is None else numbers @ self._whitening
            start = len(self.numeric)
            for place, seen in self.flags.items():
                points[part, start : start + len(seen)] = block[:, place, None] == seen
                start += len(seen)
        return points


def _whitening(standard: Floats) -> Floats:
    """The inverse square root of the correlation matrix, which makes Euclidean distance Mahalanobis.

    Of all whitening maps this symmetric one keeps each column closest to its feature. Directions in which
    the training rows do not vary are dropped, like constant columns.
    """
    variances, directions = np.linalg.eigh(standard.T @ standard / len(standard))
    kept = variances > 1e-12 * variances.max()
    return directions[:, kept] / np.sqrt(variances[kept]) @ directions[:, kept].T
