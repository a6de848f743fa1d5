"""From neighbours to a class: weights, ties, and every K from one search."""

from dataclasses import dataclass

import numpy as np

from knn_core.arrays import Floats, Ints
from knn_core.parallel import slices
from knn_core.search.ranking import Neighbours

WEIGHTS = {"uniform": 0, "distance": 1, "squared": 2}
"""A neighbour at distance d has a vote of 1 / d to this power."""

TIES = ("shared", "nearest", "first_seen", "smallest")

VOTE_TIE = 1e-11
"""Tallies this close are equal. It is looser than the rule for distances because a tally sums many of them."""

_CELLS = 1 << 18


@dataclass(frozen=True)
class Voting:
    """The rules of the vote. Methods take neighbours found for any K at least as large as the one asked for."""

    power: int
    ties: str
    class_weights: Floats  # (classes,) what one vote for each class is worth
    first_rows: Ints  # (classes,) where each class first appears in the training data

    def ballots(self, found: Neighbours, k: int) -> tuple[Floats, Floats]:
        """The (n, found k) vote of each listed neighbour, and the (n,) vote of each row in the overflow.

        Under shared ties, the rows at the K-th distance split the places left among them equally.
        """
        distances, weights = found.distances, self._weights(found.distances)
        if self.ties != "shared":
            return weights * (np.arange(distances.shape[1]) < k), np.zeros(len(found))
        inside, edge = distances < distances[:, k - 1, None], distances == distances[:, k - 1, None]
        tied = np.einsum("ij->i", edge, dtype=int) + edge[:, -1] * np.einsum("ij->i", found.overflow)
        share = (k - np.einsum("ij->i", inside, dtype=int)) / tied
        return weights * (inside + edge * share[:, None]), weights[:, -1] * edge[:, -1] * share

    def tally(self, found: Neighbours, k: int) -> Floats:
        """(classes, n) votes, with the tied leaders exactly equal."""
        listed, unlisted = self.ballots(found, k)
        count, classes = found.overflow.shape
        cells = found.labels * np.intp(count) + np.arange(count)[:, None]
        sums = np.bincount(cells.ravel(), listed.ravel(), classes * count).reshape(classes, count)
        votes = (sums + found.overflow.T * unlisted) * self.class_weights[:, None]
        top = votes.max(axis=0)
        return np.where(votes >= top * (1 - VOTE_TIE), top, votes)

    def shares(self, found: Neighbours, k: int) -> Floats:
        """(n, classes) share of the vote."""
        votes = self.tally(found, k)
        shares: Floats = (votes / votes.sum(axis=0)).T
        return shares

    def winners(self, found: Neighbours, k: int) -> Ints:
        """(n,) class numbers."""
        winners: Ints = self._elect(self.tally(found, k)[:, None], found)[0]
        return winners

    def winners_each_k(self, found: Neighbours) -> Ints:
        """(k, n) class numbers: line i is the result with K = i + 1."""
        k, classes = found.labels.shape[1], len(self.class_weights)
        winners = np.repeat(found.labels[None, :, 0], k, axis=0)
        contested = np.flatnonzero((found.labels != found.labels[:, :1]).any(axis=1) | found.overflow.any(axis=1))
        for part in slices(len(contested), _CELLS // (k * classes)):
            block = found[contested[part]]
            winners[:, contested[part]] = self._elect(self._running_tally(block), block)
        return winners

    def _running_tally(self, found: Neighbours) -> Floats:
        """(classes, k, n) votes after each neighbour.

        Under shared ties each neighbour casts the mean vote of its tie group, so stopping part-way through
        a group gives every row in it an equal share.
        """
        (count, k), classes = found.labels.shape, len(self.class_weights)
        distances = found.distances.T
        places = np.arange(k * count).reshape(k, count)
        if self.ties == "shared":  # all the rows of a group vote at the place of its first
            places[1:][distances[1:] == distances[:-1]] = 0
            np.maximum.accumulate(places, axis=0, out=places)
        votes = np.bincount((found.labels.T * np.intp(k * count) + places).ravel(), minlength=classes * k * count)
        votes = votes.reshape(classes, -1)
        weights = self._weights(found.distances).T
        if self.ties == "shared":
            votes[:, places[-1]] += found.overflow.T
            votes = votes.take(places, axis=1)
            weights = weights / votes.sum(axis=0)
        running = votes.reshape(classes, k, count) * weights
        for place in range(1, k):  # several times faster than cumsum along this axis
            running[:, place] += running[:, place - 1]
        running *= self.class_weights[:, None, None]
        return running

    def _weights(self, distances: Floats) -> Floats:
        """Weights relative to the nearest neighbour's, so none overflows and rows at distance 0 take all."""
        if not self.power:
            return np.ones(distances.shape)
        ratios: Floats = np.divide(distances[:, :1], distances, out=np.ones(distances.shape), where=distances > 0)
        return ratios**self.power

    def _elect(self, votes: Floats, found: Neighbours) -> Ints:
        """(classes, lines, n) votes -> (lines, n) winners."""
        leading = votes >= votes.max(axis=0) * (1 - VOTE_TIE)
        numbers = np.arange(len(votes), dtype=found.labels.dtype)
        winners: Ints = (leading * numbers[:, None, None]).max(axis=0)
        line, query = np.nonzero(leading.sum(axis=0, dtype=np.int32) > 1)
        if len(query):
            tied, which = np.unique(query, return_inverse=True)
            precedence = self.precedence(found[tied])[which]
            winners[line, query] = np.where(leading[:, line, query].T, precedence, np.inf).argmin(axis=1)
        return winners

    def precedence(self, found: Neighbours) -> Floats:
        """(n, classes): a tied vote goes to the lowest value, and then to the smallest label."""
        if self.ties in ("smallest", "first_seen"):
            return np.zeros(found.overflow.shape) + (self.first_rows if self.ties == "first_seen" else 0)
        count, classes = found.overflow.shape
        if self.ties == "shared":
            order = found.distances
            first = np.where(found.overflow > 0, order[:, -1:], np.inf)
        else:
            order = np.tile(np.arange(found.labels.shape[1], dtype=float), (count, 1))
            first = np.full((count, classes), np.inf)
        first = first.ravel()
        np.minimum.at(first, (np.arange(count)[:, None] * classes + found.labels).ravel(), order.ravel())
        return first.reshape(count, classes)
