"""The only difference between a KD-tree and a ball tree: the shape drawn around a node's rows."""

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
    """KD-tree. No row of a node is nearer to a query than the node's box, or than the cut that bounds it.

    Here and in `Balls`, queries are (d, n), and the other arrays have an entry for each (query, node) pair.
    """

    def __init__(self, tree: Partition, metric: Metric) -> None:
        self._tree, self._metric = tree, metric
        starts = np.arange(0, tree.count, tree.node_size(tree.depth))
        # Only leaves get a box, (d, leaves). Above them one comparison with the cut prunes nearly as well.
        self.low, self.high = np.full((2, len(tree.columns), 2**tree.depth), np.inf)
        self.low[:, : len(starts)] = np.minimum.reduceat(tree.columns[:, : tree.count], starts, axis=1)
        self.high[:, : len(starts)] = np.maximum.reduceat(tree.columns[:, : tree.count], starts, axis=1)

    def children_in_reach(self, nodes: Ints, queries: Floats, query_ids: Ints, radii: Floats) -> Bools:
        """(pairs, 2): whether each node's left and right child may hold a row within the radius."""
        cells = self._tree.axes.take(nodes) * queries.shape[1] + query_ids  # queries[axis, query], read flat
        beyond = queries.take(cells) - self._tree.cuts.take(nodes)
        reach = np.empty((len(nodes), 2), bool)
        reach[:, 0], reach[:, 1] = beyond <= radii, beyond >= -radii
        return reach

    def leaves_in_reach(self, leaves: Ints, queries: Floats, query_ids: Ints, radii: Floats) -> Bools:
        coordinates = queries.take(query_ids, axis=1)
        low, high = self.low.take(leaves, axis=1), self.high.take(leaves, axis=1)
        return distance_to_boxes(coordinates, low, high, self._metric) <= radii


class Balls:
    """Ball tree. By the triangle inequality no row is nearer than the distance to the centre less the radius."""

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
            gaps = self.centres[:, nodes].repeat(sizes, axis=1)
            gaps -= columns
            self.radii[nodes] = np.maximum.reduceat(metric.norm(gaps), starts) * (1 + TIE)

    def children_in_reach(self, nodes: Ints, queries: Floats, query_ids: Ints, radii: Floats) -> Bools:
        children = 2 * nodes + np.array([[0], [1]])
        gaps = self.centres.take(children, axis=1)
        gaps -= queries.take(query_ids, axis=1)[:, None]
        return (self._metric.norm(gaps) <= radii + self.radii.take(children)).T

    def leaves_in_reach(self, leaves: Ints, queries: Floats, query_ids: Ints, radii: Floats) -> Bools:
        """A leaf's ball was already tested on the way down."""
        return np.ones(len(leaves), bool)
