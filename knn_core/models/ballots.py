"""What each neighbour's say is worth. Classification counts these ballots, and regression averages with them."""

from dataclasses import dataclass

import numpy as np

from knn_core.arrays import Floats, Ints

WEIGHTS = {"uniform": 0, "distance": 1, "squared": 2}
"""A neighbour at distance d has a vote of 1 / d to this power."""

TIES = ("shared", "nearest", "first_seen", "smallest")


@dataclass(frozen=True)
class Ballots:
    """Methods take the (n, listed) distances of neighbours found for any K at least as large as the one asked for."""

    power: int
    ties: str

    @property
    def shared(self) -> bool:
        return self.ties == "shared"

    def cast(self, distances: Floats, overflow_sizes: Ints, k: int) -> tuple[Floats, Floats]:
        """The (n, listed) ballot of each listed neighbour, and the (n,) ballot of each row in the overflow.

        There are K seats. Under shared ties, the rows at the K-th distance split those that nearer rows have left.
        """
        weights = self.weights(distances)
        if self.ties != "shared":
            has_seat = np.arange(distances.shape[1]) < k
            return weights * has_seat, np.zeros(len(distances))
        edge = distances[:, k - 1, None]
        nearer, tied = distances < edge, distances == edge
        overflow_is_tied = tied[:, -1]
        seats_left = k - nearer.sum(axis=1)
        share = seats_left / (tied.sum(axis=1) + overflow_is_tied * overflow_sizes)
        return weights * (nearer + tied * share[:, None]), weights[:, -1] * overflow_is_tied * share

    def weights(self, distances: Floats) -> Floats:
        """Weights relative to the nearest neighbour's, so none overflows and rows at distance 0 take all."""
        if not self.power:
            return np.ones(distances.shape)
        ratios = np.divide(distances[:, :1], distances, out=np.ones(distances.shape), where=distances > 0)
        return ratios**self.power

    def pools(self, distances: Floats) -> Ints:
        """(listed, n): a number for each neighbour, which those that share their seats have in common.

        If each neighbour casts the mean ballot of its pool, stopping after any K of them gives every row of the
        last pool an equal share. That is how one search answers for every K.
        """
        by_rank = distances.T
        pools = np.arange(by_rank.size).reshape(by_rank.shape)
        if self.shared:
            joins_previous = by_rank[1:] == by_rank[:-1]
            pools[1:][joins_previous] = 0
            np.maximum.accumulate(pools, axis=0, out=pools)  # carries each pool's first number down over the zeros
        return pools
