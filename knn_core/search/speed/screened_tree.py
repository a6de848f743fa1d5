"""A KD-tree with few, large leaves. Each leaf is screened against all the queries that reach it, in one product."""

import math
from collections.abc import Iterator

import numpy as np

from knn_core.arrays import Array, Bools, Floats, Ints
from knn_core.runtime.parallel import BlockTooLargeError, slices
from knn_core.search.bounds import Boxes, distance_to_boxes
from knn_core.search.metrics import Metric
from knn_core.search.partition import partition
from knn_core.search.ranking import MAX_CANDIDATES, Candidates
from knn_core.search.speed.ragged import kth_in_lines, stable_order
from knn_core.search.speed.screens import ProductScorer, ProductScreen

_HOME_LEAVES = 6
_CACHED_CELLS, _CELLS = 1 << 18, 1 << 21


class ScreenedTree:
    """For Euclidean distance. It searches as `Tree` does: a radius from the leaves nearby, then all leaves in reach."""

    def __init__(self, points: Floats, metric: Metric, k: int) -> None:
        self._metric, self._k = metric, k
        tree = partition(points, max(4 * math.isqrt(len(points)), 4 * k))
        self._order, self._leaf_size = tree.order[: tree.count], tree.node_size(tree.depth)
        boxes, filled = Boxes(tree, metric), math.ceil(tree.count / self._leaf_size)
        self._low, self._high = boxes.low[:, :filled], boxes.high[:, :filled]
        self._points = points.take(self._order, axis=0)
        self._screen = ProductScreen(self._points, metric)
        self.block_size = max(min(_CELLS // self._leaf_size, MAX_CANDIDATES // (3 * k)), 1)

    def is_sharp(self) -> bool:
        """Whether the screen can tell a leaf's rows apart. It cannot in tight clusters that lie far from each other."""
        blur = self._screen.scorer(self._low.T).blur()
        return bool((8 * blur > self._metric.norm(self._high - self._low)).mean() < 0.05)

    def candidates(self, queries: Floats) -> Candidates:
        scorer, gaps = self._screen.scorer(queries), self._gaps(queries)
        homes = gaps <= kth_in_lines(gaps, min(_HOME_LEAVES, gaps.shape[1]))[:, None]
        reached = self._reached_by_k(scorer, homes)
        in_reach = gaps <= scorer.radius(reached)[:, None]
        query_ids, positions = self._within(scorer, in_reach, scorer.limit(reached))
        lengths = self._metric.between(queries, query_ids, self._points, positions)
        return Candidates(query_ids, self._order.take(positions), lengths)

    def _gaps(self, queries: Floats) -> Floats:
        """(queries, leaves) distances to the leaves' boxes."""
        gaps = np.empty((len(queries), self._low.shape[1]))
        for part in slices(len(queries), _CACHED_CELLS // (4 * self._low.size)):
            columns = queries[part].T[:, :, None]
            gaps[part] = distance_to_boxes(columns, self._low[:, None], self._high[:, None], self._metric)
        return gaps

    def _reached_by_k(self, scorer: ProductScorer, homes: Bools) -> Array:
        """For each query, a score that K rows reach: the best at each place in a leaf are all different rows."""
        best = np.full((len(homes), self._leaf_size), np.inf, np.float32)
        for query_ids, _, scores in self._scored(scorer, homes):
            places = slice(scores.shape[1])  # the last leaf may be short
            best[query_ids, places] = np.minimum(best[query_ids, places], scores)
        return kth_in_lines(best, self._k)

    def _within(self, scorer: ProductScorer, in_reach: Bools, limit: Array) -> tuple[Ints, Ints]:
        """The queries and positions of all the pairs within each query's limit, sorted by query."""
        found, total = [], 0
        for query_ids, start, scores in self._scored(scorer, in_reach):
            passed = np.flatnonzero(scores <= limit.take(query_ids)[:, None])
            lines = passed // scores.shape[1]
            found.append((query_ids.take(lines), start + passed - lines * scores.shape[1]))
            total += len(passed)
            if total > MAX_CANDIDATES and len(limit) > 1:
                raise BlockTooLargeError
        query_ids, positions = (np.concatenate(parts) for parts in zip(*found, strict=True))
        by_query = stable_order(query_ids, len(limit))
        return query_ids.take(by_query), positions.take(by_query)

    def _scored(self, scorer: ProductScorer, wanted: Bools) -> Iterator[tuple[Ints, int, Array]]:
        """Leaf by leaf: some of the queries that want it, its first position, and their (queries, rows) scores."""
        for leaf in np.flatnonzero(wanted.any(axis=0)).tolist():
            start, query_ids = leaf * self._leaf_size, np.flatnonzero(wanted[:, leaf])
            for part in slices(len(query_ids), _CACHED_CELLS // self._leaf_size):
                yield query_ids[part], start, scorer.scores(query_ids[part], slice(start, start + self._leaf_size))
