"""From neighbours to a number: the mean of their values, weighted by their ballots."""

import copy

import numpy as np

from knn_core.arrays import Array, Floats, Ints
from knn_core.models.ballots import Ballots
from knn_core.search.ranking import Neighbours
from knn_core.search.speed.copies import Copies


class Averaging:
    """Methods take neighbours found for any K at least as large as the one asked for."""

    def __init__(self, ballots: Ballots, values: Floats, copies: Copies) -> None:
        self._ballots, self._values = ballots, values
        # A stand-in also answers for the copies that the search leaves out.
        self._sizes = 1 + np.bincount(copies.stand_ins, minlength=len(values))
        self._sums = values + np.bincount(copies.stand_ins, values[copies.hidden], len(values))

    def under(self, ballots: Ballots) -> "Averaging":
        other = copy.copy(self)
        other._ballots = ballots
        return other

    def means(self, neighbours: Neighbours, k: int) -> Floats:
        """(n,) values."""
        overflow_sizes, overflow_sums = self.overflow(neighbours)
        listed, unlisted = self._ballots.cast(neighbours.distances, overflow_sizes, k)
        total = (listed * self._values[neighbours.rows]).sum(axis=1) + unlisted * overflow_sums
        return total / (listed.sum(axis=1) + unlisted * overflow_sizes)

    def means_each_k(self, neighbours: Neighbours) -> Floats:
        """(k, n) values: line i is the mean with K = i + 1."""
        values = self._values[neighbours.rows.T]
        if self._ballots.shared:
            pools = self._ballots.pools(neighbours.distances)
            sizes = np.bincount(pools.ravel())
            sums = np.bincount(pools.ravel(), values.ravel()).astype(float)  # it gives integers for no queries
            overflow_sizes, overflow_sums = self.overflow(neighbours)
            sizes[pools[-1]] += overflow_sizes
            sums[pools[-1]] += overflow_sums
            values = sums[pools] / sizes[pools]
        weights = self._ballots.weights(neighbours.distances).T
        return np.cumsum(weights * values, axis=0) / np.cumsum(weights, axis=0)

    def overflow(self, neighbours: Neighbours) -> tuple[Ints, Array]:
        """For each query, the number of rows in its overflow and the sum of their values."""
        query_ids, rows, count = neighbours.overflow_query_ids, neighbours.overflow_rows, len(neighbours.rows)
        sizes = np.bincount(query_ids, self._sizes[rows], count).astype(int)
        return sizes, np.bincount(query_ids, self._sums[rows], count)
