"""Distance metrics. Each one is a p-norm of the difference between two points.

The code calls that norm a length. The distance that users see is the same number, except for cosine.
"""

import math
from dataclasses import dataclass
from numbers import Real

import numpy as np

from knn_core.arrays import Floats, Ints
from knn_core.errors import KNNLabError, quoted, require_choice
from knn_core.runtime.parallel import slices


@dataclass(frozen=True, kw_only=True)
class MetricDeclaration:
    """What a named metric is, and which shortcuts it allows. No field has a default, so a new metric must answer all.

    Attributes:
        p: the power of its norm, or None if the user chooses the power.
        angular: whether it compares directions, by taking the norm between unit vectors.
        scales_with_columns: whether stretching each column by at least s stretches every distance by at least s.
    """

    p: float | None
    angular: bool
    scales_with_columns: bool


METRICS = {
    "euclidean": MetricDeclaration(p=2, angular=False, scales_with_columns=True),
    "manhattan": MetricDeclaration(p=1, angular=False, scales_with_columns=True),
    "chebyshev": MetricDeclaration(p=math.inf, angular=False, scales_with_columns=True),
    "minkowski": MetricDeclaration(p=None, angular=False, scales_with_columns=True),
    "cosine": MetricDeclaration(p=2, angular=True, scales_with_columns=False),
}

TIE = 1e-12
"""Distances this close, relative to their size, are equal: the gap is rounding, not data."""

_PARALLEL = 1e-14  # unit vectors this close point the same way
_CELLS = 1 << 16  # this many differences fit in the CPU's cache


@dataclass(frozen=True)
class Metric:
    """Measures with a p-norm. If it is `angular`, the points are first scaled to unit vectors."""

    p: float
    angular: bool = False
    careful: bool = False  # whether some differences are so small that their squares would round to zero

    @classmethod
    def named(cls, name: str, p: float = 2) -> "Metric":
        """Return the metric with this name in METRICS. `p` is checked, but only minkowski uses it."""
        require_choice("The metric", name, METRICS)
        if not isinstance(p, Real) or not float(p) >= 1:
            raise KNNLabError(f"Minkowski's p must be at least 1 to give a distance, not {quoted(p)}.")
        declared = METRICS[name]
        return cls(p if declared.p is None else declared.p, declared.angular)

    def embed(self, points: Floats, *, queries: bool) -> Floats:
        """Convert points to the coordinates that the search uses. Only cosine changes them.

        For unit vectors 1 - cos = |u - v|² / 2, so cosine needs no search of its own. A zero vector points
        along a spare axis, one for training rows and one for queries, and so lies at distance 1 from all.

        Args:
            points: (n, d) points.
            queries: whether they are queries, and not training rows.

        Returns:
            The same (n, d) points, or (n, d + 2) unit vectors for cosine.
        """
        if not self.angular:
            return points
        spare_axis = -1 if queries else -2
        unit = np.zeros((len(points), points.shape[1] + 2))
        for part in slices(len(points), _CELLS // points.shape[1]):
            largest = np.abs(points[part]).max(axis=1, keepdims=True)
            unit[part, :-2] = points[part] / np.where(largest > 0, largest, 1)
            unit[part, spare_axis] = np.where(largest[:, 0] == 0, 1, 0)
            # Summing in sorted order makes the length independent of column order.
            unit[part] /= np.sqrt(np.sort(unit[part] ** 2, axis=1).sum(axis=1, keepdims=True))
        return unit

    def norm(self, differences: Floats) -> Floats:
        """Return the lengths of vectors.

        Args:
            differences: (d, ...) vectors, with their coordinates along the first axis. The array is overwritten.

        Returns:
            (...) lengths.
        """
        if self.p == 2 and not self.careful:
            # This is (differences**2).sum(axis=0), but faster, because the squares are never stored.
            squares = np.einsum("i...,i...->...", differences, differences)
            return np.sqrt(squares, out=squares)
        np.abs(differences, out=differences)
        if self.p == 1:
            return differences.sum(axis=0)
        largest = differences.max(axis=0)
        if self.p == math.inf:
            return largest
        # Dividing by the largest difference first keeps the powers from overflowing or vanishing.
        differences /= np.where((largest > 0) & (largest < np.inf), largest, 1)
        with np.errstate(over="ignore"):
            differences **= self.p
            return largest * differences.sum(axis=0) ** (1 / self.p)

    def between(self, queries: Floats, query_ids: Ints, points: Floats, point_ids: Ints) -> Floats:
        """Measure the exact length between the two members of some (query, point) pairs.

        Args:
            queries: (n, d) coordinates.
            query_ids: (pairs,) the query of each pair.
            points: (rows, d) coordinates.
            point_ids: (pairs,) the point of each pair.

        Returns:
            (pairs,) lengths.
        """
        lengths = np.empty(len(point_ids))
        for part in slices(len(point_ids), _CELLS // points.shape[1]):
            differences = points.take(point_ids[part], axis=0)
            differences -= queries.take(query_ids[part], axis=0)
            lengths[part] = self.norm(differences.T)
        return lengths

    def distance(self, lengths: Floats) -> Floats:
        """Turn lengths into the distances that users see."""
        if not self.angular:
            return lengths
        return np.where(lengths > _PARALLEL, lengths * lengths / 2, 0)

    def widen(self, radius: Floats) -> Floats:
        """Return a slightly larger radius, which also takes in every row that is tied with one at `radius`."""
        widened = radius * (1 + 4 * TIE)
        return widened + 2 * _PARALLEL if self.angular else widened
