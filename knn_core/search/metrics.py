"""What "near" means. Every metric here is a p-norm of the difference between two points."""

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
_CELLS = 1 << 16  # differences held at once; they stay in the CPU's cache


@dataclass(frozen=True)
class Metric:
    """A p-norm, taken between unit vectors when `angular`."""

    p: float
    angular: bool = False
    careful: bool = False  # some gaps are too small to square

    @classmethod
    def named(cls, name: str, p: float = 2) -> "Metric":
        require_choice("The metric", name, METRICS)
        if not isinstance(p, Real) or not float(p) >= 1:
            raise KNNLabError(f"Minkowski's p must be at least 1 to give a distance, not {quoted(p)}.")
        declared = METRICS[name]
        return cls(p if declared.p is None else declared.p, declared.angular)

    def embed(self, points: Floats, *, queries: bool) -> Floats:
        """The points as the search sees them: (n, d) unchanged, or (n, d + 2) for cosine.

        For unit vectors 1 - cos = |u - v|² / 2, so cosine needs no search of its own. A zero vector points
        along a spare axis, one for training rows and one for queries, and so lies at distance 1 from all.
        """
        if not self.angular:
            return points
        unit = np.zeros((len(points), points.shape[1] + 2))
        for part in slices(len(points), _CELLS // points.shape[1]):
            peak = np.abs(points[part]).max(axis=1, keepdims=True)
            unit[part, :-2] = points[part] / np.where(peak > 0, peak, 1)
            unit[part, -1 if queries else -2] = peak[:, 0] == 0
            # Summing in sorted order makes the length independent of column order.
            unit[part] /= np.sqrt(np.sort(unit[part] ** 2, axis=1).sum(axis=1, keepdims=True))
        return unit

    def norm(self, gaps: Floats) -> Floats:
        """Lengths of the vectors along the first axis: (d, ...) -> (...). Overwrites `gaps`."""
        if self.p == 2 and not self.careful:
            # This is (gaps**2).sum(axis=0), but faster, because the squares are never stored.
            squares = np.einsum("i...,i...->...", gaps, gaps)
            return np.sqrt(squares, out=squares)
        np.abs(gaps, out=gaps)
        if self.p == 1:
            return gaps.sum(axis=0)
        largest = gaps.max(axis=0)
        if self.p == math.inf:
            return largest
        # Dividing by the largest gap first keeps the powers from overflowing or vanishing.
        gaps /= np.where((largest > 0) & (largest < np.inf), largest, 1)
        with np.errstate(over="ignore"):
            gaps **= self.p
            return largest * gaps.sum(axis=0) ** (1 / self.p)

    def between(self, queries: Floats, query_ids: Ints, points: Floats, point_ids: Ints) -> Floats:
        """The norm of points[point_ids[i]] - queries[query_ids[i]] for every i, from float64 differences."""
        lengths = np.empty(len(point_ids))
        for part in slices(len(point_ids), _CELLS // points.shape[1]):
            gaps = points.take(point_ids[part], axis=0)
            gaps -= queries.take(query_ids[part], axis=0)
            lengths[part] = self.norm(gaps.T)
        return lengths

    def distance(self, lengths: Floats) -> Floats:
        """Turn norms into the distances users see."""
        return np.where(lengths > _PARALLEL, lengths * lengths / 2, 0) if self.angular else lengths

    def widen(self, radius: Floats) -> Floats:
        """A radius that also takes in every row tied with one at `radius`."""
        return radius * (1 + 4 * TIE) + (2 * _PARALLEL if self.angular else 0)
