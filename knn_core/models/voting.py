"""The classifier's vote: adding up the ballots, settling a tied vote, and answering for every K at once."""

from dataclasses import dataclass

import numpy as np

from knn_core.arrays import Bools, Floats, Ints
from knn_core.models.ballots import Ballots
from knn_core.models.voters import Voters, cross_count
from knn_core.runtime.parallel import slices

VOTE_TIE = 1e-11
"""Tallies this close are equal. It is looser than the rule for distances because a tally sums many of them."""

_CELLS = 1 << 18  # the most array entries to work on at once


@dataclass(frozen=True)
class Voting:
    """The rules of the vote, which turn a query's voters into a class.

    The voters may have been found for any K that is at least as large as the one asked for.
    """

    ballots: Ballots
    class_weights: Floats  # (classes,) what one vote for each class is worth
    first_rows: Ints  # (classes,) where each class first appears in the training data
    cutoff: tuple[int, float] | None = None  # a class, and the share of the vote at which it wins

    def winners(self, voters: Voters, k: int) -> Ints:
        """Hold the vote for each query.

        Args:
            voters: the neighbours of n queries.
            k: how many seats there are.

        Returns:
            (n,) the number of the winning class.
        """
        votes = self.tally(voters, k)
        return self._elect(votes[:, None], voters)[0]

    def tally(self, voters: Voters, k: int) -> Floats:
        """Add up the ballots for each class.

        Args:
            voters: the neighbours of n queries.
            k: how many seats there are.

        Returns:
            (classes, n) votes. Leaders that differ only by rounding are made exactly equal.
        """
        listed, unlisted = self.ballots.cast(voters.distances, voters.overflow.sum(axis=0), k)
        query_ids = np.arange(len(voters.rows))[:, None]
        sums = cross_count(voters.labels, len(self.class_weights), query_ids, len(voters.rows), listed)
        votes = (sums + voters.overflow * unlisted) * self.class_weights[:, None]
        top = votes.max(axis=0)
        return np.where(votes >= top * (1 - VOTE_TIE), top, votes)

    def shares(self, voters: Voters, k: int) -> Floats:
        """Return each class's share of the vote with k seats, as an (n, classes) array."""
        votes = self.tally(voters, k)
        return (votes / votes.sum(axis=0)).T

    def winners_each_k(self, voters: Voters) -> Ints:
        """Return (k, n) class numbers, in which line i holds the winners with K = i + 1."""
        k, class_count = voters.labels.shape[1], len(self.class_weights)
        nearest = voters.labels[:, :1]
        winners = np.repeat(nearest.T, k, axis=0)  # this is final wherever all the voters agree
        voters_disagree = (voters.labels != nearest).any(axis=1)
        contested = np.flatnonzero(voters_disagree | voters.overflow.any(axis=0))
        for part in slices(len(contested), _CELLS // (k * class_count)):
            block = voters[contested[part]]
            winners[:, contested[part]] = self._elect(self._running_tally(block), block)
        return winners

    def shares_each_k(self, voters: Voters) -> Floats:
        """Return (classes, k, n) shares of the vote, for every K from 1 to k."""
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
        """Return the (classes, k, n) votes after the first neighbour, after the second, and so on."""
        pools = self.ballots.pools(voters.distances)
        weights = self.ballots.weights(voters.distances).T
        members = cross_count(voters.labels.T, len(self.class_weights), pools, pools.size)
        if self.ballots.shared:
            members[:, pools[-1]] += voters.overflow
            members = members.take(pools, axis=1)
            weights = weights / members.sum(axis=0)
        running = members.reshape(-1, *pools.shape) * weights
        for rank in range(1, len(pools)):  # this loop is several times faster than cumsum along this axis
            running[:, rank] += running[:, rank - 1]
        running *= self.class_weights[:, None, None]
        return running

    def _elect(self, votes: Floats, voters: Voters) -> Ints:
        """Pick the (Ks, n) winners from (classes, Ks, n) votes, and settle any tied vote."""
        leading = self.leading(votes)
        class_numbers = np.arange(len(votes), dtype=voters.labels.dtype)[:, None, None]
        # This finds the number of the marked class. argmax would too, but it is slow along the first axis.
        winners = (leading * class_numbers).max(axis=0)
        is_tied = leading.sum(axis=0, dtype=np.int32) > 1
        lines, query_ids = np.nonzero(is_tied)
        if len(query_ids):
            # A query may be tied at several Ks, and its precedence is worked out only once.
            tied, which = np.unique(query_ids, return_inverse=True)
            precedence = self.precedence(voters[tied])[:, which]
            among_leaders = np.where(leading[:, lines, query_ids], precedence, np.inf)
            winners[lines, query_ids] = among_leaders.argmin(axis=0)
        return winners
