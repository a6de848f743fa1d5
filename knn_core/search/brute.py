"""Brute force: measure the distance from each query to every training point."""

import numpy as np

from knn_core.arrays import Floats
from knn_core.search.metrics import Metric
from knn_core.search.ranking import Candidates

_CELLS = 1 << 17  # the most differences to hold at once


class BruteForce:
    """Finds candidates by measuring every distance. Small jobs use it.

    For a large job, `speed/screened.py` finds the same neighbours faster.

    Args:
        points: (rows, d) training points.
        metric: how to measure.
        k: how many neighbours are wanted.
    """

    def __init__(self, points: Floats, metric: Metric, k: int) -> None:
        self._columns, self._metric, self._k = np.ascontiguousarray(points.T), metric, k
        self.block_size = max(_CELLS // points.size, 1)

    def candidates(self, queries: Floats) -> Candidates:
        """Measure from each query to every point, and keep the points up to the K-th nearest.

        Args:
            queries: (n, d) points.

        Returns:
            (query, point) pairs that include each query's K nearest points and all their ties.
        """
        differences = self._columns[:, None, :] - queries.T[:, :, None]  # (features, queries, points)
        lengths = self._metric.norm(differences)
        kth = np.sort(lengths, axis=1)[:, self._k - 1]
        # Slightly more than the K-th distance is allowed, so that rounding cannot lose a tied point.
        near = lengths <= self._metric.widen(kth)[:, None]
        query_ids, point_ids = np.nonzero(near)
        return Candidates(query_ids, point_ids, lengths[near])
