"""Halve the training rows again and again at the median. Both trees are built on this."""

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

    count: int  # real rows
    depth: int  # the leaves are nodes 2**depth to 2**(depth + 1) - 1
    order: Ints  # (padded count,) the row at each position
    columns: Floats  # (d, padded count) the points in that order
    axes: Ints  # (2**depth,) the feature each inner node splits on
    cuts: Floats  # (2**depth,) left child <= cut <= right child

    def node_size(self, level: int) -> int:
        return len(self.order) // 2**level

    def descend(self, queries: Floats, level: int) -> Ints:
        """The node of `level`, counted from its left end, that each of the (n, d) queries falls in."""
        nodes = np.ones(len(queries), np.intp)
        line_starts = np.arange(0, queries.size, queries.shape[1])
        for _ in range(level):
            goes_right = queries.take(line_starts + self.axes.take(nodes)) >= self.cuts.take(nodes)
            nodes = 2 * nodes + goes_right
        return nodes - 2**level


def partition(points: Floats, leaf_size: int) -> Partition:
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
    """Halving leaves a leaf's rows in no order, and one leaf may hold both real rows and padding."""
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
        members = order.reshape(2**level, -1)  # a line for each node
        middle = members.shape[1] // 2
        tree.axes[nodes] = axes = _widest_features(columns, members)
        values = columns.take(members + (axes * span)[:, None])  # columns[axis, member], read flat
        halves = values.argpartition(middle, axis=1)
        tree.cuts[nodes] = values[np.arange(len(values)), halves[:, middle]]
        order = np.take_along_axis(members, halves, axis=1).ravel()
    tree.columns[:, under_root] = columns.take(order, axis=1)
    tree.order[under_root] = tree.order[under_root].take(order)


def _widest_features(columns: Floats, members: Ints) -> Ints:
    """For each node, the feature along which about a dozen of its members are most spread out."""
    step = max(members.shape[1] // 12, 1)
    sample = columns.take(members[:, ::step].T, axis=1)
    highest = np.where(sample < np.inf, sample, -np.inf).max(axis=1)  # not the padding
    return (highest - sample.min(axis=1)).argmax(axis=0)
