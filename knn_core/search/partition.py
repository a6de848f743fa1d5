"""The binary tree under both the KD-tree and the ball tree. It halves the rows again and again at the median."""

import math
from dataclasses import dataclass

import numpy as np

from knn_core.arrays import Floats, Ints
from knn_core.runtime.host import CORES
from knn_core.runtime.parallel import run_blocks

_IN_CACHE = 1 << 16  # a subtree of this many rows is finished before the next is begun


@dataclass(frozen=True)
class Partition:
    """A complete binary tree in flat arrays. Node 1 is the root; node i has children 2i and 2i + 1.

    Every node is a range of `order`. To make all leaves one size, the last ones are padded with points
    at infinity, which no query can reach.
    """

    count: int  # the number of real rows, without padding
    depth: int  # the leaves are nodes 2**depth to 2**(depth + 1) - 1
    order: Ints  # (padded count,) the row at each position
    columns: Floats  # (d, padded count) the points in that order
    axes: Ints  # (2**depth,) the feature each inner node splits on
    cuts: Floats  # (2**depth,) left child <= cut <= right child

    def node_size(self, level: int) -> int:
        """Return the number of rows, with padding, in each node of a level. The root is level 0."""
        return len(self.order) // 2**level

    def descend(self, queries: Floats, level: int) -> Ints:
        """Walk (n, d) queries down to a level, and return their (n,) nodes, counted from its left end."""
        nodes = np.ones(len(queries), np.intp)
        line_starts = np.arange(0, queries.size, queries.shape[1])
        for _ in range(level):
            goes_right = queries.take(line_starts + self.axes.take(nodes)) >= self.cuts.take(nodes)
            nodes = 2 * nodes + goes_right  # True counts as 1, which gives the right child
        return nodes - 2**level


def partition(points: Floats, leaf_size: int) -> Partition:
    """Build the tree.

    Args:
        points: (rows, d) training points.
        leaf_size: the most rows that a leaf may hold.

    Returns:
        The tree, which holds a reordered copy of the points.
    """
    count, width = points.shape
    depth = max(math.ceil(math.log2(count / leaf_size)), 0)
    leaves = 2**depth
    padded = math.ceil(count / leaves) * leaves
    columns = np.full((width, padded), np.inf)
    columns[:, :count] = points.T
    tree = Partition(count, depth, np.arange(padded), columns, np.zeros(leaves, np.intp), np.zeros(leaves))

    # The top is split a level at a time, until each core has a subtree that fits its cache.
    subtree_size = np.clip(padded // CORES, _IN_CACHE // 8, _IN_CACHE)
    level = 0
    while level < depth and tree.node_size(level) > subtree_size:
        run_blocks(lambda node: _split(tree, node, 1), _nodes_of(level))
        level += 1
    run_blocks(lambda node: _split(tree, node, depth - level), _nodes_of(level))
    _put_padding_last(tree)
    return tree


def _put_padding_last(tree: Partition) -> None:
    """Move the padding behind the real rows, in the one leaf that may hold both."""
    start = tree.count - tree.count % tree.node_size(tree.depth)
    real_first = start + np.argsort(tree.order[start:] >= tree.count, kind="stable")
    tree.order[start:], tree.columns[:, start:] = tree.order[real_first], tree.columns[:, real_first]


def _nodes_of(level: int) -> range:
    return range(2**level, 2 ** (level + 1))


def _split(tree: Partition, root: int, levels: int) -> None:
    """Split `levels` levels below `root`, all the nodes of one level at once, each along its widest feature."""
    root_level = int(math.log2(root))
    span = tree.node_size(root_level)
    start = (root - 2**root_level) * span
    under_root = slice(start, start + span)
    columns, order = np.ascontiguousarray(tree.columns[:, under_root]), np.arange(span)
    for level in range(levels):
        nodes = slice(root * 2**level, (root + 1) * 2**level)
        members = order.reshape(2**level, -1)  # each node has one line
        middle = members.shape[1] // 2
        tree.axes[nodes] = axes = _widest_features(columns, members)
        values = columns.take(members + (axes * span)[:, None])  # this is columns[axis, member], by a flat index
        halves = values.argpartition(middle, axis=1)
        tree.cuts[nodes] = values[np.arange(len(values)), halves[:, middle]]
        order = np.take_along_axis(members, halves, axis=1).ravel()
    tree.columns[:, under_root] = columns.take(order, axis=1)
    tree.order[under_root] = tree.order[under_root].take(order)


def _widest_features(columns: Floats, members: Ints) -> Ints:
    """Return the feature along which each node is most spread out, judged by about a dozen of its rows."""
    step = max(members.shape[1] // 12, 1)
    sample = columns.take(members[:, ::step].T, axis=1)
    highest = np.where(sample < np.inf, sample, -np.inf).max(axis=1)  # this leaves out the padding
    return (highest - sample.min(axis=1)).argmax(axis=0)
