"""Bounding boxes and bounding balls, which give a lower bound on the distance to the rows of a tree's node.

The choice between them is the only difference between a KD-tree and a ball tree.
"""

import numpy as np

from knn_core.arrays import Bools, Floats, Ints
from knn_core.search.metrics import TIE, Metric
from knn_core.search.partition import Partition


def distance_to_boxes(points: Floats, low: Floats, high: Floats, metric: Metric) -> Floats:
    """Measure from points to the nearest spot in bounding boxes. This is a lower bound for every row in the box.

    Args:
        points: (d, ...) coordinates, which are broadcast against the corners.
        low: (d, ...) the lowest corner of each box.
        high: (d, ...) the highest corner of each box.
        metric: the norm to measure with.

    Returns:
        (...) distances, which are 0 for a point inside its box.
    """
    nearest_in_box = np.maximum(points, low)
    np.minimum(nearest_in_box, high, out=nearest_in_box)
    return metric.norm(nearest_in_box - points)


class Boxes:
    """The bounds of a KD-tree.

    No row of a node is nearer to a query than the node's bounding box is, or than the cut that separates the node
    from the query. A node is therefore skipped if either lies outside the search radius.
    """

    def __init__(self, tree: Partition, metric: Metric) -> None:
        self._tree, self._metric = tree, metric
        starts = np.arange(0, tree.count, tree.node_size(tree.depth))
        # Only leaves get a box, (d, leaves). Above them one comparison with the cut prunes nearly as well.
        self.low, self.high = np.full((2, len(tree.columns), 2**tree.depth), np.inf)
        self.low[:, : len(starts)] = np.minimum.reduceat(tree.columns[:, : tree.count], starts, axis=1)
        self.high[:, : len(starts)] = np.maximum.reduceat(tree.columns[:, : tree.count], starts, axis=1)

    def children_in_reach(self, nodes: Ints, queries: Floats, query_ids: Ints, radii: Floats) -> Bools:
        """Say which children may hold a row within the radius, for some (query, node) pairs.

        Args:
            nodes: (pairs,) the node of each pair.
            queries: (d, n) coordinates.
            query_ids: (pairs,) the query of each pair.
            radii: (pairs,) the search radius of that query.

        Returns:
            (pairs, 2) marks, for the left child and the right child.
        """
        cells = (
            self._tree.axes.take(nodes) * queries.shape[1] + query_ids
        )  # this is a flat index for queries[axis, query]
        past_cut = queries.take(cells) - self._tree.cuts.take(nodes)
        reach = np.empty((len(nodes), 2), bool)
        reach[:, 0], reach[:, 1] = past_cut <= radii, past_cut >= -radii
        return reach

    def leaves_in_reach(self, leaves: Ints, queries: Floats, query_ids: Ints, radii: Floats) -> Bools:
        """Return (pairs,) marks for the (query, leaf) pairs whose bounding box is within the radius."""
        coordinates = queries.take(query_ids, axis=1)
        low, high = self.low.take(leaves, axis=1), self.high.take(leaves, axis=1)
        return distance_to_boxes(coordinates, low, high, self._metric) <= radii


class Balls:
    """The bounds of a ball tree. Its methods take the same arguments as those of `Boxes`.

    By the triangle inequality, no row of a node is nearer to a query than the distance to the ball's centre minus
    the ball's radius.
    """

    def __init__(self, tree: Partition, metric: Metric) -> None:
        self._metric = metric
        self.centres = np.full((len(tree.columns), 2 ** (tree.depth + 1)), np.inf)
        self.radii = np.zeros(2 ** (tree.depth + 1))
        columns = tree.columns[:, : tree.count]
        for level in range(tree.depth + 1):
            starts = np.arange(0, tree.count, tree.node_size(level))
            sizes = np.diff(starts, append=tree.count)
            nodes = slice(2**level, 2**level + len(starts))
            self.centres[:, nodes] = np.add.reduceat(columns, starts, axis=1) / sizes
            differences = self.centres[:, nodes].repeat(sizes, axis=1)
            differences -= columns
            self.radii[nodes] = np.maximum.reduceat(metric.norm(differences), starts) * (1 + TIE)

    def children_in_reach(self, nodes: Ints, queries: Floats, query_ids: Ints, radii: Floats) -> Bools:
        """Return (pairs, 2) marks for the left and right children whose ball is within the radius."""
        children = 2 * nodes + np.array([[0], [1]])
        differences = self.centres.take(children, axis=1)
        differences -= queries.take(query_ids, axis=1)[:, None]
        return (self._metric.norm(differences) <= radii + self.radii.take(children)).T

    def leaves_in_reach(self, leaves: Ints, queries: Floats, query_ids: Ints, radii: Floats) -> Bools:
        """Mark every pair, because each leaf's ball was already tested on the way down."""
        return np.ones(len(leaves), bool)
