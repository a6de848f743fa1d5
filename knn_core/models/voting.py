"""From voters to a class: the tally, tied votes, and every K from one search."""

from dataclasses import dataclass

import numpy as np

from knn_core.arrays import Bools, Floats, Ints
from knn_core.models.ballots import Ballots
from knn_core.models.voters import Voters, cross_count
from knn_core.runtime.parallel import slices

VOTE_TIE = 1e-11
"""Tallies this close are equal. It is looser than the rule for distances because a tally sums many of them."""

_CELLS = 1 << 18


@dataclass(frozen=True)
class Voting:
    """The rules of the vote. Methods take voters found for any K at least as large as the one asked for."""

    ballots: Ballots
    class_weights: Floats  # (classes,) what one vote for each class is worth
    first_rows: Ints  # (classes,) where each class first appears in the training data
    cutoff: tuple[int, float] | None = None  # a class, and the share of the vote at which it wins

    def winners(self, voters: Voters, k: int) -> Ints:
        """(n,) class numbers."""
        votes = self.tally(voters, k)
        return self._elect(votes[:, None], voters)[0]

    def tally(self, voters: Voters, k: int) -> Floats:
        """(classes, n) votes, with the tied leaders exactly equal."""
        listed, unlisted = self.ballots.cast(voters.distances, voters.overflow.sum(axis=0), k)
        query_ids = np.arange(len(voters.rows))[:, None]
        sums = cross_count(voters.labels, len(self.class_weights), query_ids, len(voters.rows), listed)
        votes = (sums + voters.overflow * unlisted) * self.class_weights[:, None]
        top = votes.max(axis=0)
        return np.where(votes >= top * (1 - VOTE_TIE), top, votes)

    def shares(self, voters: Voters, k: int) -> Floats:
        """(n, classes) share of the vote."""
        votes = self.tally(voters, k)
        return (votes / votes.sum(axis=0)).T

    def winners_each_k(self, voters: Voters) -> Ints:
        """(k, n) class numbers: line i is the result with K = i + 1."""
        k, class_count = voters.labels.shape[1], len(self.class_weights)
        nearest = voters.labels[:, :1]
        winners = np.repeat(nearest.T, k, axis=0)  # final wherever all the voters agree
        contested = np.flatnonzero((voters.labels != nearest).any(axis=1) | voters.overflow.any(axis=0))
        for part in slices(len(contested), _CELLS // (k * class_count)):
            block = voters[contested[part]]
            winners[:, contested[part]] = self._elect(self._running_tally(block), block)
        return winners

    def shares_each_k(self, voters: Voters) -> Floats:
        """(classes, k, n) shares of the vote."""
        votes = self._running_tally(voters)
        return votes / votes.sum(axis=0)

    def leading(self, votes: Floats) -> Bools:
        """Mark the classes that could win. More than one mark for a query is a tied vote.

        Args:
            votes: (classes, ...) tallies.

        Returns:
            (classes, ...) marks.
        """
        if self.cutoff:
            votes = self.after_cutoff(votes, votes.sum(axis=0))
        return votes >= votes.max(axis=0) * (1 - VOTE_TIE)

    def after_cutoff(self, votes: Floats, totals: Floats) -> Floats:
        """Apply the cut-off: its class beats all others if it reaches its share of the total, and otherwise loses.

        Args:
            votes: (classes, ...) tallies.
            totals: (...) the totals that the share is taken of.

        Returns:
            A copy of the tallies, in which that class has infinity or -1.
        """
        votes = votes.copy()
        if self.cutoff:
            number, share = self.cutoff
            reached = (votes[number] >= share * (1 - VOTE_TIE) * totals) & (votes[number] > 0)
            votes[number] = np.where(reached, np.inf, -1)
        return votes

    def precedence(self, voters: Voters) -> Floats:
        """Return the (classes, n) values that settle each query's tied vote, as `tie_break_values` describes."""
        count = len(voters.rows)
        query_ids = np.arange(count)[:, None]
        if self.ballots.ties != "shared":
            ranks = np.indices(voters.labels.shape, float)[1]
            return self.tie_break_values(voters.labels, ranks, query_ids, count)
        # Under shared ties row order must not matter, so distances replace ranks, and the overflow counts too.
        listed = self.tie_break_values(voters.labels, voters.distances, query_ids, count)
        in_overflow = np.where(voters.overflow > 0, voters.distances[:, -1], np.inf)
        return np.minimum(listed, in_overflow)

    def tie_break_values(self, labels: Ints, distances: Floats, query_ids: Ints, query_count: int) -> Floats:
        """State the rule for a tied vote: the class with the lowest value wins, and then the smallest label.

        Args:
            labels: the class of each voter.
            distances: how far each voter is from its query, or its rank. The shape is that of `labels`.
            query_ids: the query of each voter, in a shape that broadcasts to that of `labels`.
            query_count: the number of queries.

        Returns:
            (classes, queries) values.
        """
        shape = len(self.class_weights), query_count
        if self.ballots.ties == "smallest":
            return np.zeros(shape)
        if self.ballots.ties == "first_seen":
            return np.zeros(shape) + self.first_rows[:, None]
        nearest_of_class = np.full(shape, np.inf, distances.dtype)
        cells = labels * np.intp(query_count) + query_ids  # a flat index is much faster than a pair
        np.minimum.at(nearest_of_class.ravel(), cells.ravel(), distances.ravel())
        return nearest_of_class

    def _running_tally(self, voters: Voters) -> Floats:
        """(classes, k, n) votes after each neighbour."""
        pools = self.ballots.pools(voters.distances)
        weights = self.ballots.weights(voters.distances).T
        members = cross_count(voters.labels.T, len(self.class_weights), pools, pools.size)
        if self.ballots.shared:
            members[:, pools[-1]] += voters.overflow
            members = members.take(pools, axis=1)
            weights = weights / members.sum(axis=0)
        running = members.reshape(-1, *pools.shape) * weights
        for rank in range(1, len(pools)):  # several times faster than cumsum along this axis
            running[:, rank] += running[:, rank - 1]
        running *= self.class_weights[:, None, None]
        return running

    def _elect(self, votes: Floats, voters: Voters) -> Ints:
        """(classes, Ks, n) votes -> (Ks, n) winners."""
        leading = self.leading(votes)
        class_numbers = np.arange(len(votes), dtype=voters.labels.dtype)[:, None, None]
        winners = (leading * class_numbers).max(axis=0)  # argmax, which is slow along this axis
        lines, query_ids = np.nonzero(leading.sum(axis=0, dtype=np.int32) > 1)
        if len(query_ids):
            tied, which = np.unique(query_ids, return_inverse=True)
            precedence = self.precedence(voters[tied])[:, which]
            winners[lines, query_ids] = np.where(leading[:, lines, query_ids], precedence, np.inf).argmin(axis=0)
        return winners
