"""Halve the training rows again and again at the median. Both trees are built on this."""

from dataclasses import dataclass

import numpy as np

from knn_core.arrays import Floats, Ints
from knn_core.parallel import CORES, run_blocks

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
        return len(self.order) >> level

    def descend(self, queries: Floats, level: int) -> Ints:
        """The node of `level`, counted from its left end, that each of the (n, d) queries falls in."""
        nodes = np.ones(len(queries), np.intp)
        lines = np.arange(0, queries.size, queries.shape[1])
        for _ in range(level):
            nodes = 2 * nodes + (queries.take(lines + self.axes.take(nodes)) >= self.cuts.take(nodes))
        return nodes - (1 << level)


def partition(points: Floats, leaf_size: int) -> Partition:
    count, width = points.shape
    depth = (-(-count // leaf_size) - 1).bit_length()
    padded = -(-count >> depth) << depth
    columns = np.full((width, padded), np.inf)
    columns[:, :count] = points.T
    tree = Partition(count, depth, np.arange(padded), columns, np.zeros(1 << depth, np.intp), np.zeros(1 << depth))

    level = 0
    while level < depth and tree.node_size(level) > max(min(_IN_CACHE, padded // CORES), _IN_CACHE // 8):
        run_blocks(lambda node: _split(tree, node, 1), range(1 << level, 2 << level))
        level += 1
    run_blocks(lambda node: _split(tree, node, depth - level), range(1 << level, 2 << level))
    return tree


def _split(tree: Partition, root: int, levels: int) -> None:
    """Split `levels` levels below `root`, all the nodes of one level at once, each along its widest feature."""
    top = root.bit_length() - 1
    span = tree.node_size(top)
    start = (root - (1 << top)) * span
    columns = tree.columns[:, start : start + span]
    flat, order = np.ascontiguousarray(columns), np.arange(span)
    for level in range(levels):
        nodes, size = slice(root << level, root + 1 << level), span >> level
        members = order.reshape(-1, size)
        sample = flat.take(members[:, :: max(size // 12, 1)].T, axis=1)
        with np.errstate(invalid="ignore"):  # padding gives inf - inf
            axes = np.where(sample < np.inf, sample, -np.inf).max(axis=1) - sample.min(axis=1)
        tree.axes[nodes] = axes = axes.argmax(axis=0)
        values = flat.take(members + (axes * span)[:, None])
        halves = values.argpartition(size // 2, axis=1)
        halves += np.arange(0, span, size)[:, None]
        tree.cuts[nodes] = values.take(halves[:, size // 2])
        order = order.take(halves.ravel())
    columns[:] = flat.take(order, axis=1)
    tree.order[start : start + span] = tree.order[start : start + span].take(order)
