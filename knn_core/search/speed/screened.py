"""Brute force for large tables: rule most points out with a cheap screen, and measure only the rest."""

import math

import numpy as np

from knn_core.arrays import Array, Floats, Ints
from knn_core.runtime.parallel import BlockTooLargeError, slices
from knn_core.search.metrics import Metric
from knn_core.search.ranking import MAX_CANDIDATES, Candidates
from knn_core.search.speed.ragged import stable_order
from knn_core.search.speed.screens import screen_for

_CHUNK = 4096  # this many points are scored at once
_CELLS = 1 << 19
_LARGEST_GROUP = 16


class ScreenedBruteForce:
    """Finds the same neighbours as `BruteForce`, but measures only the points that pass a screen.

    It scores the points chunk by chunk, and keeps those whose score is within a limit that falls as it goes.

    Finding the K-th smallest score outright would cost more than scoring. Instead, each chunk is dealt into groups
    like cards, and only the minimum of each group is kept. K different points reach the K-th smallest of those
    minima, so it is an upper bound on the K-th smallest score. A group whose minimum is above the limit is skipped.
    """

    def __init__(self, points: Floats, metric: Metric, k: int) -> None:
        self._points, self._metric, self._k = points, metric, k
        self._screen = screen_for(points, metric)
        self._chunks = slices(len(points), max(_CHUNK, 200 * k))
        chunk_size = math.ceil(len(points) / len(self._chunks))
        fewest_groups = max(4 * k, 64)  # with fewer, the nearest points share groups and the limit is loose
        self._group_size = min(max(chunk_size // fewest_groups, 1), _LARGEST_GROUP)
        self._group_count = math.ceil(chunk_size / self._group_size)
        # Wide points are costly to stream from memory, so more queries share each pass over them.
        enlargement = min(max(points.shape[1] // 32, chunk_size // 8192 + 1), 8)
        self.block_size = max(_CELLS * enlargement // chunk_size, 1)

    def candidates(self, queries: Floats) -> Candidates:
        """Screen all the points, and measure the exact length to those that pass.

        Args:
            queries: (n, d) points.

        Returns:
            (query, point) pairs that include each query's K nearest points and all their ties.
        """
        query_ids, point_ids = self._pairs_that_pass(queries)
        return Candidates(query_ids, point_ids, self._metric.between(queries, query_ids, self._points, point_ids))

    def _pairs_that_pass(self, queries: Floats) -> tuple[Ints, Ints]:
        """Return the queries and points of the pairs that pass the screen, sorted by query."""
        screen, scorer = self._screen, self._screen.scorer(queries)
        scores: Array = np.empty((len(queries), self._group_size * self._group_count), screen.dtype, screen.order)
        best: Array = np.full((len(queries), self._group_count), screen.worst, screen.dtype)
        found, total = [], 0
        for number, chunk in enumerate(self._chunks, 1):
            size = chunk.stop - chunk.start
            scorer.fill(chunk, scores[:, :size])
            scores[:, size:] = screen.worst
            minima = np.ascontiguousarray(scores.reshape(len(queries), self._group_size, -1).min(axis=1))
            np.minimum(best, minima, out=best)
            # The limit falls ever more slowly, so it is renewed only after chunks 1, 2, 4, 8, ... and the last.
            if number.bit_count() == 1 or number == len(self._chunks):
                limit = scorer.limit(np.partition(best, self._k - 1, axis=1)[:, self._k - 1])
            query_ids, offsets, passed = self._within(limit, scores, minima)
            found.append((query_ids, chunk.start + offsets, passed))
            total += len(passed)
            if total > MAX_CANDIDATES and len(queries) > 1:
                raise BlockTooLargeError

        query_ids, point_ids, passed = (np.concatenate(parts) for parts in zip(*found, strict=True))
        if len(found) == 1:
            return query_ids, point_ids
        kept = np.flatnonzero(passed <= limit.take(query_ids))  # the earlier, looser limits let more through
        kept = kept.take(stable_order(query_ids.take(kept), len(queries)))
        return query_ids.take(kept), point_ids.take(kept)

    def _within(self, limit: Array, scores: Array, minima: Array) -> tuple[Ints, Ints, Array]:
        """Return the queries, offsets in the chunk and scores of the pairs within their query's limit."""
        query_ids, groups = np.divmod(np.flatnonzero(minima <= limit[:, None]), self._group_count)
        # The members of those groups are read straight from memory, whichever way the screen laid the scores out.
        query_step, point_step = (stride // scores.itemsize for stride in scores.strides)
        first_members = query_ids * query_step + groups * point_step
        later_members = np.arange(self._group_size)[:, None] * (self._group_count * point_step)
        member_scores = scores.ravel("K").take(first_members + later_members).T
        passed = np.flatnonzero(member_scores <= limit.take(query_ids)[:, None])
        hits, members = np.divmod(passed, self._group_size)
        return query_ids.take(hits), groups.take(hits) + members * self._group_count, member_scores.take(passed)
