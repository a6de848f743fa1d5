"""Brute force: compare each query with every training row."""

import numpy as np

from knn_core.arrays import Array, Floats
from knn_core.parallel import slices
from knn_core.search.metrics import Metric
from knn_core.search.ranking import MAX_CANDIDATES, Candidates
from knn_core.search.screens import screen_for

_CHUNK = 4096  # rows scored at once
_CELLS = 1 << 19


class BruteForce:
    """Screens all rows chunk by chunk, then measures the few survivors exactly.

    Finding the K-th smallest score outright would cost more than scoring. Instead the rows are dealt into
    groups: the K-th smallest group minimum is reached by K different rows, so it is a valid limit, and a
    group whose minimum is above the limit needs no second look.
    """

    def __init__(self, points: Floats, metric: Metric, k: int) -> None:
        self._points, self._metric, self._k = points, metric, k
        self._screen = screen_for(points, metric.p)
        self._chunks = slices(len(points), max(_CHUNK, 32 * k))
        longest = -(-len(points) // len(self._chunks))
        self._depth = min(max(longest // max(4 * k, 64), 1), 16)
        self._groups = -(-longest // self._depth)
        # Wide rows are costly to stream from memory, so more queries share each pass over them.
        self.block_size = max(_CELLS * min(max(points.shape[1] // 32, 1), 8) // longest, 1)

    def candidates(self, queries: Floats) -> Candidates | None:
        scorer, groups = self._screen.scorer(queries), self._groups
        scores: Array = np.empty((len(queries), self._depth * groups), self._screen.dtype, self._screen.order)
        flat, (per_query, per_row) = scores.ravel("K"), (stride // scores.itemsize for stride in scores.strides)
        best = np.full((len(queries), groups), self._screen.worst, scores.dtype)
        steps = np.arange(self._depth)[:, None] * (groups * per_row)
        found, total = [], 0
        for number, chunk in enumerate(self._chunks, 1):
            scorer.fill(chunk, scores[:, : chunk.stop - chunk.start])
            scores[:, chunk.stop - chunk.start :] = self._screen.worst
            minima = np.ascontiguousarray(scores.reshape(len(queries), self._depth, groups).min(axis=1))
            np.minimum(best, minima, out=best)
            if number.bit_count() == 1 or number == len(self._chunks):  # the limit falls ever more slowly
                limit = scorer.limit(np.partition(best, self._k - 1, axis=1)[:, self._k - 1])
            hits = np.flatnonzero(minima <= limit[:, None])
            owners = hits // groups
            group = hits - owners * groups
            values = flat.take((owners * per_query + group * per_row) + steps).T
            passed = np.flatnonzero(values <= limit.take(owners)[:, None])
            total += len(passed)
            if total > MAX_CANDIDATES and len(queries) > 1:
                return None
            hit = passed // self._depth
            rows = group.take(hit) + (passed - hit * self._depth) * groups + chunk.start
            found.append((owners.take(hit), rows, values.take(passed)))
        owners, rows, values = (np.concatenate(parts) for parts in zip(*found, strict=True))
        if len(found) > 1:  # drop what only the earlier, looser limits let through, and sort by query
            kept = np.flatnonzero(values <= limit.take(owners))
            kept = kept.take(owners.take(kept).astype(np.min_scalar_type(len(queries))).argsort(kind="stable"))
            owners, rows = owners.take(kept), rows.take(kept)
        return Candidates(owners, rows, self._metric.between(queries, owners, self._points, rows))
