"""Turn a table's values into the points between which distances are measured.

There are three steps:

1. Imputation fills each missing value with the feature's median, or with its commonest category.
2. Scaling gives the numbers a similar size. "zscore" is standardization: subtract the mean and divide by the standard
   deviation. "minmax" maps the range to 0..1. "whiten" standardizes and then removes correlations.
3. One-hot encoding gives each category a column that is 1 in the rows of that category and 0 in the others.

Everything here is learned from the training rows alone, so no test row can leak into the model.
"""

from collections.abc import Sequence

import numpy as np

from knn_core.arrays import Floats, Ints
from knn_core.features.feature import Feature
from knn_core.features.learned_distance import apply_stretch
from knn_core.runtime.parallel import slices

SCALES = ("zscore", "minmax", "whiten", "none")

_ROUNDING = 2.0**-50  # values that differ by less than this share of their size are one value
_BLOCK_CELLS = 1 << 19  # large tables are handled in blocks of this many cells, to save memory


class Encoder:
    """Learns imputation, scaling and one-hot encoding from training rows, and applies them to any rows.

    A feature is a column of the table, and a "column" here is a coordinate of a point. The numbers come first in a
    point, then the one-hot columns. These are not scaled, so two different categories differ by 1 in two columns,
    however rare they are.

    Args:
        values: (rows, features) training values. A category is given by its number, and a missing value is NaN.
        features: The description of each feature.
        scale: One of SCALES.

    Attributes:
        numeric: The positions of the features that are numbers.
        imputed_values: (features,) the value that replaces a missing one.
        seen_categories: For the position of each categorical feature, the categories that the training rows have.
        feature_of_column: (columns,) the position of the feature that each column comes from.
        centre, spread: What each number has subtracted from it, and what it is then divided by.
        stretch: The weights or the linear map of a learned distance, if there is one. It is applied last.
    """

    def __init__(self, values: Floats, features: Sequence[Feature], scale: str) -> None:
        self.scale = scale
        self.numeric = np.flatnonzero([feature.categories is None for feature in features])
        self.imputed_values = np.zeros(len(features))

        self.seen_categories: dict[int, Ints] = {}
        for place, feature in enumerate(features):
            if feature.categories is not None:
                self.seen_categories[place], self.imputed_values[place] = _seen_and_commonest(values[:, place])
        one_hot_features = [np.full(len(seen), place) for place, seen in self.seen_categories.items()]
        self.feature_of_column = np.concatenate([self.numeric, *one_hot_features])

        self.centre, self.spread = np.zeros(len(self.numeric)), np.ones(len(self.numeric))
        for part in slices(len(self.numeric), _BLOCK_CELLS // len(values)):
            # Sorting gives the medians, and makes the sums below the same whatever the order of the rows.
            ascending = np.sort(values.T[self.numeric[part]], axis=1)
            self.imputed_values[self.numeric[part]] = medians = _medians(ascending)
            if scale != "none":
                filled = np.where(np.isnan(ascending), medians[:, None], ascending)
                self.centre[part], self.spread[part] = _centre_and_spread(filled, scale)

        self.stretch: Floats | None = None
        self._whitening: Floats | None = None
        if scale == "whiten" and len(self.numeric):
            self._whitening = _whitening(self.transform(values)[:, : len(self.numeric)])

    @property
    def width(self) -> int:
        """The number of columns in a point."""
        return len(self.feature_of_column)

    def column_names(self, features: Sequence[Feature]) -> list[str]:
        """Name each column of a point. A one-hot column gets a name such as "island = Dream"."""
        names = [features[place].name for place in self.numeric.tolist()]
        for place, seen in self.seen_categories.items():
            feature = features[place]
            categories = feature.categories or ("",)  # a feature whose values are all missing still has one column
            names += [f"{feature.name} = {categories[code]}" for code in seen]
        return names

    def filled(self, values: Floats) -> Floats:
        """Impute the missing values in a (rows, features) array."""
        return np.where(np.isnan(values), self.imputed_values, values)

    def transform(self, values: Floats) -> Floats:
        """Turn (rows, features) values into the points between which the model measures distances."""
        points = self.scaled(values)
        if self.stretch is None:
            return points
        return apply_stretch(points, self.stretch)

    def transform_without_mixing(self, values: Floats) -> Floats:
        """Turn (rows, features) values into (rows, columns) points in which each column belongs to one feature.

        This differs from `transform` only for a learned map, which mixes the columns. Here each column is just
        multiplied by its overall weight in that map.
        """
        if self.stretch is None or self.stretch.ndim == 1:
            return self.transform(values)
        return self.scaled(values) * np.linalg.norm(self.stretch, axis=1)

    def scaled(self, values: Floats) -> Floats:
        """Impute, scale and one-hot encode (rows, features) values, giving (rows, columns). No stretch is applied."""
        points = np.zeros((len(values), self.width))
        for part in slices(len(values), _BLOCK_CELLS // self.width):
            block = self.filled(values[part])
            numbers = block[:, self.numeric] if self.seen_categories else block
            with np.errstate(over="ignore"):  # the model refuses a row that far out
                scaled = (numbers - self.centre) / self.spread
            if self._whitening is not None:
                scaled = scaled @ self._whitening
            points[part, : len(self.numeric)] = scaled
            start = len(self.numeric)
            for place, seen in self.seen_categories.items():
                points[part, start : start + len(seen)] = block[:, place, None] == seen
                start += len(seen)
        return points


def _seen_and_commonest(codes: Floats) -> tuple[Ints, int]:
    """Return the category numbers that occur in a feature, and the commonest of them."""
    counts = np.bincount(codes[codes >= 0].astype(int))
    if not len(counts):  # every value is missing
        return np.zeros(1, int), 0
    return np.flatnonzero(counts), int(counts.argmax())


def _medians(ascending: Floats) -> Floats:
    """Return the median of each line of a sorted (features, rows) array, in which the missing values come last.

    A feature with no known value gets 0.
    """
    lines, known = np.arange(len(ascending)), (~np.isnan(ascending)).sum(axis=1)
    below, above = ascending[lines, (known - 1) // 2], ascending[lines, known // 2]
    return np.nan_to_num((below + above) / 2)


def _centre_and_spread(columns: Floats, scale: str) -> tuple[Floats, Floats]:
    """Return what to subtract from each line of a (features, rows) array, and what to divide it by.

    A constant feature gets an infinite spread, so that it becomes 0 and adds nothing to any distance.
    """
    low, high = columns.min(axis=1), columns.max(axis=1)
    varies = high - low > _ROUNDING * np.maximum(np.abs(low), np.abs(high))
    extent = np.where(varies, high - low, 1)
    if scale == "minmax":
        return low, np.where(varies, extent, np.inf)
    # The square of a huge or tiny number can overflow or round to 0. So the numbers are first brought between 0 and 1,
    # and their mean and deviation are then converted back.
    in_unit_range = (columns - low[:, None]) / extent[:, None]
    mean = low + extent * in_unit_range.mean(axis=1)
    deviation = extent * in_unit_range.std(axis=1)
    return mean, np.where(varies, deviation, np.inf)


def _whitening(standardized: Floats) -> Floats:
    """Compute the whitening matrix, which removes the correlations between standardized columns.

    It is the inverse square root of the correlation matrix. Euclidean distance between whitened points equals the
    Mahalanobis distance. Of all whitening matrices, this symmetric one keeps each column closest to its feature.
    Directions in which the training rows do not vary are dropped, like constant columns.
    """
    variances, directions = np.linalg.eigh(standardized.T @ standardized / len(standardized))
    kept = variances > 1e-12 * variances.max()
    return directions[:, kept] / np.sqrt(variances[kept]) @ directions[:, kept].T
