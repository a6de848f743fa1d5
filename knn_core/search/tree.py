"""KD-tree and ball tree search, which skips every part of the data that is provably too far away."""

import numpy as np

from knn_core.arrays import Floats, Ints
from knn_core.runtime.parallel import BlockTooLargeError, slices
from knn_core.search.bounds import Balls, Boxes
from knn_core.search.metrics import Metric
from knn_core.search.partition import partition
from knn_core.search.ranking import MAX_CANDIDATES, Candidates
from knn_core.search.speed.ragged import kth_in_lines

_LEAF_SIZE = 32
_CELLS = 1 << 17  # the most differences to hold at once
_LARGEST_BLOCK = 8192  # queries


class Tree:
    """Searches a KD-tree or a ball tree, taking a whole block of queries down one level at a time.

    A query first measures the rows of its home, which is the node that it falls in. The K-th nearest of those gives
    an upper bound on the distance to its true K-th neighbour. Only the leaves that reach into that radius need to be
    read.

    Args:
        points: (rows, d) training points.
        metric: how to measure.
        k: how many neighbours are wanted.
        shape: `Boxes` for a KD-tree, or `Balls` for a ball tree.
        leaf_size: the most rows in a leaf. By default it depends on k.
    """

    def __init__(
        self, points: Floats, metric: Metric, k: int, shape: type[Boxes | Balls], leaf_size: int | None = None
    ) -> None:
        self._metric, self._k = metric, k
        self.partition = tree = partition(points, leaf_size or max(_LEAF_SIZE, k // 2))
        self.bounds = shape(tree, metric)
        # A home node with several times K rows gives a tighter radius than one with just K.
        least_home_size = max(3 * k + 8, 6 * k - 50)
        large_enough = [level for level in range(tree.depth + 1) if tree.node_size(level) >= least_home_size]
        self._home_level = max(large_enough, default=0)
        self.home_size = tree.node_size(self._home_level)
        self.block_size = int(np.clip(MAX_CANDIDATES // (8 * k), 1, _LARGEST_BLOCK))

    def candidates(self, queries: Floats) -> Candidates:
        """Find a radius that holds K rows for each query, and gather all the points within it.

        Args:
            queries: (n, d) points.

        Returns:
            (query, point) pairs that include each query's K nearest points and all their ties.
        """
        radii = self.home_radii(queries)
        return self.within(queries, radii)

    def within(self, queries: Floats, radii: Floats) -> Candidates:
        """Return all the points within the (n,) radii of the (n, d) queries."""
        query_ids, leaves = self.leaves_within(queries, radii)
        tree, size = self.partition, self.partition.node_size(self.partition.depth)
        found, total = [], 0
        for part in slices(len(leaves), _CELLS // (size * queries.shape[1])):
            lengths = self._measure(queries.take(query_ids[part], axis=0), leaves[part], size)
            near = np.flatnonzero(lengths <= radii.take(query_ids[part])[:, None])
            total += len(near)
            if total > MAX_CANDIDATES and len(queries) > 1:
                raise BlockTooLargeError
            pairs = near // size
            offsets = near - pairs * size
            positions = leaves[part].take(pairs) * size + offsets
            found.append((query_ids[part].take(pairs), tree.order.take(positions), lengths.take(near)))
        return Candidates(*(np.concatenate(parts) for parts in zip(*found, strict=True)))

    def homes(self, queries: Floats) -> Ints:
        """Return the (n,) home nodes of (n, d) queries. The last full node replaces any that has padding."""
        tree = self.partition
        last_full_node = max(tree.count // self.home_size - 1, 0)
        return np.minimum(tree.descend(queries, self._home_level), last_full_node)

    def home_radii(self, queries: Floats) -> Floats:
        """Return (n,) radii, each known to hold at least K rows around its query."""
        homes, size, radii = self.homes(queries), self.home_size, np.empty(len(queries))
        for part in slices(len(queries), _CELLS // (size * queries.shape[1])):
            radii[part] = kth_in_lines(self._measure(queries[part], homes[part], size), self._k)
        return self._metric.widen(radii)

    def leaves_within(self, queries: Floats, radii: Floats) -> tuple[Ints, Ints]:
        """Find the leaves that may hold a row within a query's radius.

        Args:
            queries: (n, d) points.
            radii: (n,) search radii.

        Returns:
            Two (pairs,) arrays: the query and the leaf of each pair that cannot be ruled out.
        """
        columns = np.ascontiguousarray(queries.T)
        query_ids, nodes = np.arange(len(queries)), np.ones(len(queries), np.intp)
        for _ in range(self.partition.depth):
            in_reach = self.bounds.children_in_reach(nodes, columns, query_ids, radii.take(query_ids))
            entered = np.flatnonzero(in_reach)
            # Each pair has two entries: an even one for its left child, and an odd one for its right.
            pairs, goes_right = entered // 2, entered & 1
            query_ids, nodes = query_ids.take(pairs), 2 * nodes.take(pairs) + goes_right
            if len(nodes) * len(columns) > 2 * MAX_CANDIDATES and len(queries) > 1:
                raise BlockTooLargeError
        leaves = nodes - 2**self.partition.depth
        entered = np.flatnonzero(self.bounds.leaves_in_reach(leaves, columns, query_ids, radii.take(query_ids)))
        return query_ids.take(entered), leaves.take(entered)

    def _measure(self, queries: Floats, nodes: Ints, size: int) -> Floats:
        """Return the (n, size) lengths from each query to the rows of its node."""
        columns = self.partition.columns
        differences = columns.reshape(len(columns), -1, size).take(nodes, axis=1)
        differences -= queries.T[:, :, None]
        return self._metric.norm(differences)
