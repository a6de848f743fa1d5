"""Decide a whole tile when no pixel in it can vote differently."""

from typing import NamedTuple

import numpy as np

from knn_core.arrays import Array, Bools, Floats, Ints
from knn_core.search.duplicates import first_copies
from knn_core.search.index import Index
from knn_core.voting import Voting

_MARGIN = 1 + 1e-6  # far above rounding and the tie tolerance


class Contenders(NamedTuple):
    """The points that may be neighbours of some pixel in each tile, tile after tile."""

    tiles: Ints
    points: Ints
    lengths: Floats  # from the tile's centre
    kth: Floats  # (tiles,) length to the centre's K-th neighbour
    drift: Floats  # (tiles,) the most a length can change within the tile


class Judge:
    """Bounds each class's tally over a tile.

    A point nearer to the centre than kth - 2 drift votes at every pixel. The places left go to the other
    contenders, "the band". A class gets at most as many as it has rows in the band, and at least those that
    the other classes cannot fill. If its worst case beats every other's best case, it wins the whole tile.
    """

    def __init__(self, index: Index, voting: Voting, exact_shares: bool) -> None:
        self._k, self._voting, self._exact_shares = index.k, voting, exact_shares
        self._classes, self._labels = index.members.class_count, index.members.labels.astype(np.intp)
        self._copies = index.members.copies.astype(float) if index.members.copies.max() > 1 else None
        self._power = voting.power * (2 if index.metric.angular else 1)
        self._sites = first_copies(index.points, more_than=1, share=0.05) if voting.ties == "shared" else None

    def decide(self, near: Contenders) -> tuple[Bools, Ints, Floats]:
        """For each tile: whether it is decided, the winner, and the winner's share of the vote."""
        count = len(near.kth)
        in_band = near.lengths >= (near.kth - 2 * near.drift).take(near.tiles)
        cells = (self._labels * count).take(near.points) + near.tiles + in_band * (self._classes * count)

        def totals(weights: Floats | None) -> Array:
            """(2, classes, tiles): sums over the certain voters and over the band."""
            return np.bincount(cells, weights, 2 * self._classes * count).reshape(2, self._classes, count)

        certain, band = totals(None if self._copies is None else self._copies.take(near.points))
        places, rivals = self._k - certain.sum(axis=0), band.sum(axis=0)
        fewest, most = np.maximum(places - rivals + band, 0), np.minimum(places, band)
        one_site = np.zeros(count, bool)
        if self._sites is not None:  # copies of one row are tied at every pixel, so their shares are known
            one_site = self._single(self._sites.take(near.points[in_band]), near.tiles[in_band], count)
            fewest, most = (np.where(one_site, band * (places / rivals), bound) for bound in (fewest, most))
        low, high = certain + fewest, certain + most
        if self._power:
            drift, lone = near.drift.take(near.tiles), one_site & (places == self._k)
            nearest = self._weight(near.kth - 3 * near.drift)
            low = np.where(
                lone, low, totals(self._weight(near.lengths + drift))[0] + fewest * self._weight(near.kth + near.drift)
            )
            high = np.where(lone, high, totals(self._weight(near.lengths - drift))[0] + most * nearest)
        low, high = (bound * self._voting.class_weights[:, None] for bound in (low, high))

        best = low.max(axis=0)
        alive = high * _MARGIN >= best
        fixed = (low == high).all(axis=0)
        decided = alive.sum(axis=0, dtype=np.int32) == 1
        if self._exact_shares:
            decided &= fixed | (np.count_nonzero(high, axis=0) == 1)
        # With all voters at one site, none is nearer than another: a tied vote goes to the smallest label.
        decided |= one_site & (places == self._k) & (alive == (low == best)).all(axis=0)
        return decided, low.argmax(axis=0), best / np.maximum(low.sum(axis=0), 1e-300)

    def _weight(self, lengths: Floats) -> Floats:
        """A length that may reach zero gets a weight that no sum of others can match."""
        weights: Floats = (1 / np.maximum(lengths, 1e-30, dtype=float)) ** self._power
        return weights

    @staticmethod
    def _single(values: Ints, tiles: Ints, count: int) -> Bools:
        """Whether all the values of each tile are the same. Every tile has at least one."""
        starts = np.searchsorted(tiles, np.arange(count))
        same: Bools = np.minimum.reduceat(values, starts) == np.maximum.reduceat(values, starts)
        return same
