"""Ballots, which say how much each neighbour counts.

A query has K seats. A neighbour's ballot is its weight times its share of a seat. Classification adds up the ballots
for each class, and regression uses them as the weights of a mean.
"""

from dataclasses import dataclass

import numpy as np

from knn_core.arrays import Floats, Ints

WEIGHTS = {"uniform": 0, "distance": 1, "squared": 2}
"""A neighbour at distance d has a vote of 1 / d to this power."""

TIES = ("shared", "nearest", "first_seen", "smallest")
"""The rules for ties. Only "shared" splits a seat among tied rows; the others differ in who wins a tied vote."""


@dataclass(frozen=True)
class Ballots:
    """The rules that turn the neighbours' distances into ballots.

    The methods take (n, listed) distances: a sorted line for each of n queries. A line may list more neighbours than
    the K that is asked for.

    Args:
        power: a neighbour at distance d has the weight 1 / d to this power.
        ties: one of TIES.
    """

    power: int
    ties: str

    @property
    def shared(self) -> bool:
        """Whether rows that are tied for the last seats share them."""
        return self.ties == "shared"

    def cast(self, distances: Floats, overflow_sizes: Ints, k: int) -> tuple[Floats, Floats]:
        """Work out the ballot of every neighbour.

        There are K seats. Under shared ties, the rows at the K-th distance split the seats that nearer rows have
        left.

        Args:
            distances: (n, listed) sorted distances.
            overflow_sizes: (n,) how many unlisted rows are tied with the last listed one.
            k: how many seats there are.

        Returns:
            The (n, listed) ballots of the listed neighbours, and the (n,) ballot of one row in the overflow.
        """
        weights = self.weights(distances)
        if self.ties != "shared":
            has_seat = np.arange(distances.shape[1]) < k
            return np.where(has_seat, weights, 0), np.zeros(len(distances))
        kth_distance = distances[:, k - 1, None]
        is_nearer, is_tied = distances < kth_distance, distances == kth_distance
        # The overflow is as far away as the last listed neighbour, so it is tied only if that one is.
        overflow_is_tied = is_tied[:, -1]
        tied_count = is_tied.sum(axis=1) + np.where(overflow_is_tied, overflow_sizes, 0)
        seats_left = k - is_nearer.sum(axis=1)
        share = seats_left / tied_count
        seats = np.where(is_tied, share[:, None], is_nearer)  # a nearer row has a whole seat, and a farther one none
        return weights * seats, np.where(overflow_is_tied, weights[:, -1] * share, 0)

    def weights(self, distances: Floats) -> Floats:
        """Return the (n, listed) weight of each neighbour, relative to the nearest one.

        Relative weights cannot become infinite. If some rows are at distance 0, they get all the weight.
        """
        if not self.power:
            return np.ones(distances.shape)
        ratios = np.divide(distances[:, :1], distances, out=np.ones(distances.shape), where=distances > 0)
        return ratios**self.power

    def pools(self, distances: Floats) -> Ints:
        """Number the pools, which are the groups of neighbours that share their seats because they are tied.

        If each neighbour casts the mean ballot of its pool, stopping after any K of them gives every row of the
        last pool an equal share. That is how one search answers for every K.

        Args:
            distances: (n, listed) sorted distances.

        Returns:
            (listed, n) the number of each neighbour's pool.
        """
        by_rank = distances.T
        pools = np.arange(by_rank.size).reshape(by_rank.shape)
        if self.shared:
            joins_previous = by_rank[1:] == by_rank[:-1]
            pools[1:][joins_previous] = 0
            np.maximum.accumulate(pools, axis=0, out=pools)  # this copies each pool's first number over the zeros
        return pools
