"""The regressor's answer: the mean of the neighbours' values, weighted by their ballots."""

import copy

import numpy as np

from knn_core.arrays import Array, Floats, Ints
from knn_core.models.ballots import Ballots
from knn_core.search.ranking import Neighbours
from knn_core.search.speed.copies import Copies


class Averaging:
    """Averages the values of a query's neighbours.

    The neighbours may have been found for any K that is at least as large as the one asked for.

    Args:
        ballots: the rules that say how much each neighbour counts.
        values: (rows,) the value of each training row.
        copies: the repeated rows that the search leaves out.
    """

    def __init__(self, ballots: Ballots, values: Floats, copies: Copies) -> None:
        self.ballots, self._values = ballots, values
        # A stand-in also answers for the copies that the search leaves out.
        self._sizes = 1 + np.bincount(copies.stand_ins, minlength=len(values))
        self._sums = values + np.bincount(copies.stand_ins, values[copies.hidden], len(values))

    def under(self, ballots: Ballots) -> "Averaging":
        """Return an Averaging of the same values that uses other ballots."""
        other = copy.copy(self)
        other.ballots = ballots
        return other

    def means(self, neighbours: Neighbours, k: int) -> Floats:
        """Return the (n,) predictions for n queries, each the weighted mean of its k nearest neighbours."""
        overflow_sizes, overflow_sums = self.overflow(neighbours)
        listed, unlisted = self.ballots.cast(neighbours.distances, overflow_sizes, k)
        total = (listed * self._values[neighbours.rows]).sum(axis=1) + unlisted * overflow_sums
        return total / (listed.sum(axis=1) + unlisted * overflow_sizes)

    def means_each_k(self, neighbours: Neighbours) -> Floats:
        """Return (k, n) predictions for n queries, in which line i is the mean with K = i + 1."""
        values = self._values[neighbours.rows.T]
        if self.ballots.shared:
            pools = self.ballots.pools(neighbours.distances)
            sizes = np.bincount(pools.ravel())
            sums = np.bincount(pools.ravel(), values.ravel()).astype(float)  # an empty bincount gives integers
            overflow_sizes, overflow_sums = self.overflow(neighbours)
            sizes[pools[-1]] += overflow_sizes
            sums[pools[-1]] += overflow_sums
            values = sums[pools] / sizes[pools]
        weights = self.ballots.weights(neighbours.distances).T
        return np.cumsum(weights * values, axis=0) / np.cumsum(weights, axis=0)

    def overflow(self, neighbours: Neighbours) -> tuple[Ints, Array]:
        """Return two (n,) arrays: the number of rows in each query's overflow, and the sum of their values."""
        query_ids, rows, count = neighbours.overflow_query_ids, neighbours.overflow_rows, len(neighbours.rows)
        sizes = np.bincount(query_ids, self._sizes[rows], count).astype(int)
        return sizes, np.bincount(query_ids, self._sums[rows], count)
