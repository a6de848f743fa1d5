"""Turn a table's values into points: fill gaps, scale numbers, one-hot encode categories.

Everything here is learned from the training rows alone, so no test row can leak into the model.
"""

from collections.abc import Sequence

import numpy as np

from knn_core.arrays import Floats, Ints
from knn_core.features.feature import Feature
from knn_core.features.learned_distance import stretched
from knn_core.runtime.parallel import slices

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
        self.fills = np.zeros(len(features))

        self.flags: dict[int, Ints] = {}  # feature -> the categories seen in training
        for place, feature in enumerate(features):
            if feature.categories is not None:
                self.flags[place], self.fills[place] = _seen_and_commonest(values[:, place])
        flag_features = [np.full(len(seen), place) for place, seen in self.flags.items()]
        self.feature_of_column = np.concatenate([self.numeric, *flag_features])

        self.centre, self.spread = np.zeros(len(self.numeric)), np.ones(len(self.numeric))
        for part in slices(len(self.numeric), _CELLS // len(values)):
            # Sorting gives the medians, and makes the sums below the same whatever the order of the rows.
            ascending = np.sort(values.T[self.numeric[part]], axis=1)
            self.fills[self.numeric[part]] = medians = _medians(ascending)
            if scale != "none":
                filled = np.where(np.isnan(ascending), medians[:, None], ascending)
                self.centre[part], self.spread[part] = _centre_and_spread(filled, scale)

        self.stretch: Floats | None = None  # a learned distance, which is the last step
        self._whitening: Floats | None = None
        if scale == "whiten" and len(self.numeric):
            self._whitening = _whitening(self.transform(values)[:, : len(self.numeric)])

    @property
    def width(self) -> int:
        return len(self.feature_of_column)

    def column_names(self, features: Sequence[Feature]) -> list[str]:
        names = [features[place].name for place in self.numeric.tolist()]
        for place, seen in self.flags.items():
            names += [f"{features[place].name} = {(features[place].categories or ('',))[code]}" for code in seen]
        return names

    def filled(self, values: Floats) -> Floats:
        return np.where(np.isnan(values), self.fills, values)

    def transform(self, values: Floats) -> Floats:
        """(rows, features) values -> the points between which the model measures distances."""
        return self.scaled(values) if self.stretch is None else stretched(self.scaled(values), self.stretch)

    def unmixed(self, values: Floats) -> Floats:
        """Like `transform`, but every column stays its feature's: of a learned map, only its weight is applied."""
        if self.stretch is None or self.stretch.ndim == 1:
            return self.transform(values)
        return self.scaled(values) * np.linalg.norm(self.stretch, axis=1)

    def scaled(self, values: Floats) -> Floats:
        """(rows, features) values -> (rows, columns) numbers and flags."""
        points = np.zeros((len(values), self.width))
        for part in slices(len(values), _CELLS // self.width):
            block = self.filled(values[part])
            numbers = block[:, self.numeric] if self.flags else block
            with np.errstate(over="ignore"):  # the model refuses a row that far out
                scaled = (numbers - self.centre) / self.spread
            points[part, : len(self.numeric)] = scaled if self._whitening is None else scaled @ self._whitening
            start = len(self.numeric)
            for place, seen in self.flags.items():
                points[part, start : start + len(seen)] = block[:, place, None] == seen
                start += len(seen)
        return points


def _seen_and_commonest(codes: Floats) -> tuple[Ints, int]:
    counts = np.bincount(codes[codes >= 0].astype(int))
    if not len(counts):  # all gaps
        return np.zeros(1, int), 0
    return np.flatnonzero(counts), int(counts.argmax())


def _medians(ascending: Floats) -> Floats:
    """Of each sorted line, whose gaps come last. A line of gaps gets 0."""
    lines, known = np.arange(len(ascending)), (~np.isnan(ascending)).sum(axis=1)
    below, above = ascending[lines, (known - 1) // 2], ascending[lines, known // 2]
    return np.nan_to_num((below + above) / 2)


def _centre_and_spread(columns: Floats, scale: str) -> tuple[Floats, Floats]:
    """What to subtract from each line and divide it by. An infinite spread silences a constant."""
    low, high = columns.min(axis=1), columns.max(axis=1)
    varies = high - low > _ROUNDING * np.maximum(np.abs(low), np.abs(high))
    extent = np.where(varies, high - low, 1)
    if scale == "minmax":
        return low, np.where(varies, extent, np.inf)
    # Between 0 and 1 no square overflows or vanishes, so the mean and deviation are taken there and scaled back.
    shrunk = (columns - low[:, None]) / extent[:, None]
    mean = low + extent * shrunk.mean(axis=1)
    deviation = extent * shrunk.std(axis=1)
    return mean, np.where(varies, deviation, np.inf)


def _whitening(standard: Floats) -> Floats:
    """The inverse square root of the correlation matrix, which makes Euclidean distance Mahalanobis.

    Of all whitening maps this symmetric one keeps each column closest to its feature. Directions in which
    the training rows do not vary are dropped, like constant columns.
    """
    variances, directions = np.linalg.eigh(standard.T @ standard / len(standard))
    kept = variances > 1e-12 * variances.max()
    return directions[:, kept] / np.sqrt(variances[kept]) @ directions[:, kept].T
