"""A KD-tree with few, large leaves. One matrix product screens a leaf against all the queries that reach it."""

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
    """Searches a KD-tree by Euclidean distance, and measures only the rows that pass a screen.

    It works as `Tree` does. The leaves near a query give an upper bound on the distance to its K-th neighbour, and
    then every leaf whose bounding box is within that radius is read.
    """

    def __init__(self, points: Floats, metric: Metric, k: int) -> None:
        self._metric, self._k = metric, k
        tree = partition(points, max(4 * math.isqrt(len(points)), 4 * k))
        self._order, self._leaf_size = tree.order[: tree.count], tree.node_size(tree.depth)
        boxes, filled = Boxes(tree, metric), math.ceil(tree.count / self._leaf_size)
        self._low, self._high = boxes.low[:, :filled], boxes.high[:, :filled]
        self._points = points.take(self._order, axis=0)
        self._screen = ProductScreen(self._points, metric)
        self.block_size = max(min(_CELLS // self._leaf_size, MAX_CANDIDATES // (3 * k)), 1)

    def is_precise_enough(self) -> bool:
        """Say whether the screen can tell the rows of a leaf apart.

        It cannot in tight clusters that lie far from each other. The search would still be exact there, but slow.
        """
        resolution = self._screen.scorer(self._low.T).resolution()
        leaf_diagonals = self._metric.norm(self._high - self._low)
        is_too_coarse = 8 * resolution > leaf_diagonals
        return bool(is_too_coarse.mean() < 0.05)

    def candidates(self, queries: Floats) -> Candidates:
        """Screen the leaves in reach, and measure the exact length to the rows that pass.

        Args:
            queries: (n, d) points.

        Returns:
            (query, point) pairs that include each query's K nearest points and all their ties.
        """
        scorer, box_distances = self._screen.scorer(queries), self._box_distances(queries)
        homes = box_distances <= kth_in_lines(box_distances, min(_HOME_LEAVES, box_distances.shape[1]))[:, None]
        reached = self._kth_score_bound(scorer, homes)
        in_reach = box_distances <= scorer.radius(reached)[:, None]
        query_ids, positions = self._within(scorer, in_reach, scorer.limit(reached))
        lengths = self._metric.between(queries, query_ids, self._points, positions)
        return Candidates(query_ids, self._order.take(positions), lengths)

    def _box_distances(self, queries: Floats) -> Floats:
        """Return the (queries, leaves) distances to the bounding boxes of the leaves."""
        box_distances = np.empty((len(queries), self._low.shape[1]))
        for part in slices(len(queries), _CACHED_CELLS // (4 * self._low.size)):
            columns = queries[part].T[:, :, None]
            box_distances[part] = distance_to_boxes(columns, self._low[:, None], self._high[:, None], self._metric)
        return box_distances

    def _kth_score_bound(self, scorer: ProductScorer, homes: Bools) -> Array:
        """Return an upper bound on each query's K-th smallest score.

        It takes the best score at each place in a leaf, over all the home leaves. Those belong to different rows, so
        K rows reach the K-th smallest of them.
        """
        best = np.full((len(homes), self._leaf_size), np.inf, np.float32)
        for query_ids, _, scores in self._scores_by_leaf(scorer, homes):
            places = slice(scores.shape[1])  # the last leaf may be short
            best[query_ids, places] = np.minimum(best[query_ids, places], scores)
        return kth_in_lines(best, self._k)

    def _within(self, scorer: ProductScorer, in_reach: Bools, limit: Array) -> tuple[Ints, Ints]:
        """Return the queries and positions of the pairs within their query's limit, sorted by query."""
        found, total = [], 0
        for query_ids, start, scores in self._scores_by_leaf(scorer, in_reach):
            passed = np.flatnonzero(scores <= limit.take(query_ids)[:, None])
            lines = passed // scores.shape[1]
            found.append((query_ids.take(lines), start + passed - lines * scores.shape[1]))
            total += len(passed)
            if total > MAX_CANDIDATES and len(limit) > 1:
                raise BlockTooLargeError
        query_ids, positions = (np.concatenate(parts) for parts in zip(*found, strict=True))
        by_query = stable_order(query_ids, len(limit))
        return query_ids.take(by_query), positions.take(by_query)

    def _scores_by_leaf(self, scorer: ProductScorer, wanted: Bools) -> Iterator[tuple[Ints, int, Array]]:
        """Yield, leaf by leaf, some queries that want it, its first position, and their scores."""
        for leaf in np.flatnonzero(wanted.any(axis=0)).tolist():
            start, query_ids = leaf * self._leaf_size, np.flatnonzero(wanted[:, leaf])
            for part in slices(len(query_ids), _CACHED_CELLS // self._leaf_size):
                yield query_ids[part], start, scorer.scores(query_ids[part], slice(start, start + self._leaf_size))
