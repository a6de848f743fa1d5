"""Decide a whole tile at once, when bounds on the votes prove that all its pixels have the same winner."""

from typing import NamedTuple

import numpy as np

from knn_core.arrays import Bools, Floats, Ints
from knn_core.models.classifier import KNNClassifier
from knn_core.models.voters import cross_count
from knn_core.models.voting import VOTE_TIE
from knn_core.search.speed.copies import first_copies

_MARGIN = 1 + 1e-6  # this is far above rounding errors and the tolerance for ties


class TileCandidates(NamedTuple):
    """The points that may be neighbours of some pixel in each tile, listed tile after tile."""

    tiles: Ints  # (candidates,) the tile of each
    points: Ints  # (candidates,) its point in the index
    lengths: Floats  # (candidates,) how far it is from the tile's centre
    kth: Floats  # (tiles,) how far the centre's K-th neighbour is
    radius: Floats  # (tiles,) how far a pixel can be from the centre, and so the most that a length can change


class VoteBounds:
    """Finds a lower bound and an upper bound on each class's votes, which hold at every pixel of a tile.

    A point nearer to the centre than kth - 2 radius is a certain voter: it has a seat at every pixel. The seats left
    go to the other candidates, the uncertain ones. A class gets at most as many of those seats as it has uncertain
    rows, and at least those that the other classes cannot fill. If its lower bound beats the upper bound of every
    other class, it wins the whole tile.
    """

    def __init__(self, model: KNNClassifier, exact_shares: bool) -> None:
        """With `exact_shares`, a tile is decided only if the winner's share is also the same at every pixel."""
        index, ballots = model.index_, model.voting_.ballots
        self._k, self._rows = index.k, index.rows
        self._training_labels, self._voting = model.training_labels_, model.voting_
        self._exact_shares = exact_shares
        # A cosine distance is half a squared length, so its weights fall twice as fast with the length.
        self._power = 2 * ballots.power if index.metric.angular else ballots.power
        ties_are_common = not ballots.power and (index.k % 2 == 0 or model.training_labels_.class_count > 2)
        # A hidden copy may be of another class than its stand-in, and the tie rule would not see it.
        self._settles_ties = ties_are_common and not len(index.copies.hidden)
        self._first_copies = first_copies(index.points, share=0.05) if ballots.shared else None

    def decide(self, candidates: TileCandidates) -> tuple[Bools, Ints, Floats]:
        """Find the tiles in which every pixel has the same winner.

        Args:
            candidates: the candidates of some tiles.

        Returns:
            Three (tiles,) arrays: whether the tile is decided and, if so, its winner and the winner's share.
        """
        rows = self._rows.take(candidates.points)
        low, high, voters_are_copies = self._bounds(candidates, rows)
        lower, upper = self._after_cutoff(low, high)
        winners, best_lower = lower.argmax(axis=0), lower.max(axis=0)
        can_win = upper * _MARGIN >= best_lower
        decided = can_win.sum(axis=0, dtype=np.int32) == 1

        # An unweighted vote can be tied over a wide area, as when K takes in two whole classes of one size.
        if self._settles_ties:
            tied = np.flatnonzero(~decided & (upper.max(axis=0) == best_lower))
            if len(tied):
                tie_winners, are_sure = self._tie_winners(candidates, rows, tied, can_win[:, tied])
                settled = are_sure & (lower[tie_winners, tied] == best_lower[tied])
                winners[tied[settled]] = tie_winners[settled]
                decided[tied[settled]] = True
        if self._exact_shares:
            bounds_meet = (low == high).all(axis=0)
            unanimous = np.count_nonzero(high, axis=0) == 1
            decided &= bounds_meet | unanimous
        # If all voters are copies of one row, none is nearer than another, so a tie goes to the smallest label.
        decided |= voters_are_copies & (can_win == (lower == best_lower)).all(axis=0)

        totals = np.maximum(low.sum(axis=0), 1e-300)
        return decided, winners, low[winners, np.arange(len(winners))] / totals

    def _bounds(self, candidates: TileCandidates, rows: Ints) -> tuple[Floats, Floats, Bools]:
        """Return the (classes, tiles) lower and upper bounds, and the tiles whose voters are all copies of one row."""
        tiles, points, lengths, kth, radius = candidates
        count = len(kth)
        is_uncertain = lengths >= (kth - 2 * radius).take(tiles)
        # One pass counts both kinds: each tile has a bin for its certain voters, and a later one for the rest.
        bins = np.where(is_uncertain, tiles + count, tiles)
        members = self._training_labels.count(rows, bins, 2 * count)
        certain, uncertain = members[:, :count], members[:, count:]

        seats_left = self._k - certain.sum(axis=0)
        all_uncertain = uncertain.sum(axis=0)
        fewest_seats = np.maximum(seats_left - all_uncertain + uncertain, 0)
        most_seats = np.minimum(seats_left, uncertain)
        voters_are_copies = np.zeros(count, bool)
        if self._first_copies is not None:
            # Copies of one row are tied at every pixel, so their shares of the seats are known exactly.
            are_copies = _all_equal(self._first_copies.take(points[is_uncertain]), tiles[is_uncertain], count)
            exact_seats = uncertain * (seats_left / all_uncertain)
            fewest_seats = np.where(are_copies, exact_seats, fewest_seats)
            most_seats = np.where(are_copies, exact_seats, most_seats)
            voters_are_copies = are_copies & (seats_left == self._k)
        low, high = certain + fewest_seats, certain + most_seats

        if self._power:
            labels, class_count = self._training_labels.labels.take(rows), self._training_labels.class_count
            change = radius.take(tiles)
            least = cross_count(labels, class_count, bins, 2 * count, self._weight(lengths + change))[:, :count]
            most = cross_count(labels, class_count, bins, 2 * count, self._weight(lengths - change))[:, :count]
            # Copies all have the same weight, so for them the seats alone decide.
            low = np.where(voters_are_copies, low, least + fewest_seats * self._weight(kth + radius))
            high = np.where(voters_are_copies, high, most + most_seats * self._weight(kth - 3 * radius))
        class_weights = self._voting.class_weights[:, None]
        return low * class_weights, high * class_weights, voters_are_copies

    def _tie_winners(self, candidates: TileCandidates, rows: Ints, tiles: Ints, can_win: Bools) -> tuple[Ints, Bools]:
        """Return the class that wins a tied vote at the centre of each of these tiles, and whether at every pixel."""
        place_of_tile = np.full(len(candidates.kth), -1)
        place_of_tile[tiles] = np.arange(len(tiles))
        places = place_of_tile.take(candidates.tiles)
        inside = np.flatnonzero(places >= 0)
        labels = self._training_labels.labels.take(rows.take(inside))
        values = self._voting.tie_break_values(labels, candidates.lengths.take(inside), places.take(inside), len(tiles))
        values = np.where(can_win, values, np.inf)
        winners = values.argmin(axis=0)
        if self._voting.ballots.ties in ("smallest", "first_seen"):  # these rules do not depend on the pixel
            return winners, np.ones(len(tiles), bool)
        nearest, second_nearest = np.sort(values, axis=0)[:2]
        return winners, (nearest + 2 * candidates.radius.take(tiles)) * _MARGIN < second_nearest

    def _after_cutoff(self, low: Floats, high: Floats) -> tuple[Floats, Floats]:
        """Apply the cut-off to both bounds. Its class does worst when the others do best, and the other way round."""
        if self._voting.cutoff is None:
            return low, high
        number, _ = self._voting.cutoff
        margin = _MARGIN if self._power else 1 + VOTE_TIE / 10
        worst_totals = low[number] + np.delete(high, number, axis=0).sum(axis=0)
        best_totals = high[number] + np.delete(low, number, axis=0).sum(axis=0)
        lower = self._voting.after_cutoff(low, worst_totals * margin)
        upper = self._voting.after_cutoff(high, best_totals / margin)
        return lower, upper

    def _weight(self, lengths: Floats) -> Floats:
        """Return the weight of a vote at each length. At zero or less, no sum of other weights can match it."""
        weights: Floats = (1 / np.maximum(lengths, 1e-30, dtype=float)) ** self._power
        return weights


def _all_equal(values: Ints, tiles: Ints, count: int) -> Bools:
    """Say for each of `count` tiles whether all its values are the same. Every tile has at least one."""
    starts = np.searchsorted(tiles, np.arange(count))
    same: Bools = np.minimum.reduceat(values, starts) == np.maximum.reduceat(values, starts)
    return same
