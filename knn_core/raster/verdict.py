"""Decide a whole tile when no pixel in it can vote differently."""

from typing import NamedTuple

import numpy as np

from knn_core.arrays import Bools, Floats, Ints
from knn_core.models.classifier import KNNClassifier
from knn_core.models.voters import cross_count
from knn_core.models.voting import VOTE_TIE
from knn_core.search.speed.copies import first_copies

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

    A point nearer to the centre than kth - 2 drift votes at every pixel. The seats left go to the other
    contenders, "the band". A class gets at most as many as it has rows in the band, and at least those that
    the other classes cannot fill. If its worst case beats every other's best case, it wins the whole tile.
    """

    def __init__(self, model: KNNClassifier, exact_shares: bool) -> None:
        index, ballots = model.index_, model.voting_.ballots
        self._k, self._rows, self._training_labels, self._exact_shares = (
            index.k,
            index.rows,
            model.training_labels_,
            exact_shares,
        )
        self._class_weights, self._cutoff = model.voting_.class_weights[:, None], model.voting_.cutoff
        self._power = ballots.power * (2 if index.metric.angular else 1)
        self._ties = ballots.ties
        ties_are_common = not ballots.power and (index.k % 2 == 0 or model.training_labels_.class_count > 2)
        self._sees_ties = ties_are_common and not len(index.copies.hidden)  # a hidden copy may be of another class
        self._sites = first_copies(index.points, share=0.05) if ballots.shared else None

    def decide(self, near: Contenders) -> tuple[Bools, Ints, Floats]:
        """For each tile: whether it is decided, the winner, and the winner's share of the vote."""
        count, rows = len(near.kth), self._rows.take(near.points)
        in_band = near.lengths >= (near.kth - 2 * near.drift).take(near.tiles)
        bins = near.tiles + in_band * count  # first each tile's certain voters, then each tile's band
        members = self._training_labels.count(rows, bins, 2 * count)
        certain, band = members[:, :count], members[:, count:]

        def certain_votes(lengths: Floats) -> Floats:
            labels = self._training_labels.labels.take(rows)
            return cross_count(labels, self._training_labels.class_count, bins, 2 * count, self._weight(lengths))[
                :, :count
            ]

        seats, rivals = self._k - certain.sum(axis=0), band.sum(axis=0)
        fewest, most = np.maximum(seats - rivals + band, 0), np.minimum(seats, band)
        one_site = np.zeros(count, bool)
        if self._sites is not None:  # copies of one row are tied at every pixel, so their shares are known
            one_site = self._single(self._sites.take(near.points[in_band]), near.tiles[in_band], count)
            fewest, most = (np.where(one_site, band * (seats / rivals), bound) for bound in (fewest, most))
        low, high = certain + fewest, certain + most
        if self._power:
            drift, lone = near.drift.take(near.tiles), one_site & (seats == self._k)
            weakest, strongest = self._weight(near.kth + near.drift), self._weight(near.kth - 3 * near.drift)
            low = np.where(lone, low, certain_votes(near.lengths + drift) + fewest * weakest)
            high = np.where(lone, high, certain_votes(near.lengths - drift) + most * strongest)
        low, high = low * self._class_weights, high * self._class_weights

        totals = np.maximum(low.sum(axis=0), 1e-300)
        shares_are_known = (low == high).all(axis=0) | (np.count_nonzero(high, axis=0) == 1)
        lowest, highest = self._after_cutoff(low, high)
        winners, best = lowest.argmax(axis=0), lowest.max(axis=0)
        alive = highest * _MARGIN >= best
        decided = alive.sum(axis=0, dtype=np.int32) == 1
        # An unweighted vote can be tied over a wide area, as when K takes in two whole classes of one size.
        if self._sees_ties and len(level := np.flatnonzero(~decided & (highest.max(axis=0) == best))):
            favourites, are_sure = self._win_a_tie(near, rows, level, alive[:, level])
            settled = are_sure & (lowest[favourites, level] == best[level])
            winners[level[settled]], decided[level[settled]] = favourites[settled], True
        if self._exact_shares:
            decided &= shares_are_known
        # With all voters at one site, none is nearer than another: a tied vote goes to the smallest label.
        decided |= one_site & (seats == self._k) & (alive == (lowest == best)).all(axis=0)
        return decided, winners, low[winners, np.arange(count)] / totals

    def _win_a_tie(self, near: Contenders, rows: Ints, tiles: Ints, alive: Bools) -> tuple[Ints, Bools]:
        """For these tiles, the class that a tied vote goes to, and whether it does so at every pixel."""
        if self._ties in ("smallest", "first_seen"):
            order = self._training_labels.first_rows if self._ties == "first_seen" else np.arange(len(alive))
            return np.where(alive, order[:, None], np.inf).argmin(axis=0), np.ones(len(tiles), bool)
        place_of_tile = np.full(len(near.kth), -1)
        place_of_tile[tiles] = np.arange(len(tiles))
        places = place_of_tile.take(near.tiles)
        inside = np.flatnonzero(places >= 0)
        cells = self._training_labels.labels.take(rows.take(inside)) * np.intp(len(tiles)) + places.take(inside)
        nearest = np.full(alive.size, np.inf, near.lengths.dtype)  # of each class's rows
        np.minimum.at(nearest, cells, near.lengths.take(inside))
        nearest = np.where(alive, nearest.reshape(alive.shape), np.inf)
        first, second = np.sort(nearest, axis=0)[:2]
        return nearest.argmin(axis=0), (first + 2 * near.drift.take(tiles)) * _MARGIN < second

    def _after_cutoff(self, low: Floats, high: Floats) -> tuple[Floats, Floats]:
        """The class with a cut-off gets all or nothing: all at worst if it must reach it, and at best if it may."""
        if self._cutoff is None:
            return low, high
        number, share = self._cutoff
        share, margin = share * (1 - VOTE_TIE), _MARGIN if self._power else 1 + VOTE_TIE / 10
        rivals_low, rivals_high = (np.delete(bound, number, axis=0).sum(axis=0) for bound in (low, high))
        must = low[number] >= share * margin * (low[number] + rivals_high)
        may = high[number] * margin >= share * (high[number] + rivals_low)
        low, high = low.copy(), high.copy()
        low[number], high[number] = np.where(must & (low[number] > 0), np.inf, -1), np.where(may, np.inf, -1)
        return low, high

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
