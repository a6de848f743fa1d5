"""Compute the lesson on trees, which shows the rows that the real search reads for one query."""

from dataclasses import dataclass

import numpy as np

from knn_core.arrays import Bools, Floats, Ints
from knn_core.models.estimator import Estimator
from knn_core.search.bounds import Balls, Boxes
from knn_core.search.metrics import Metric
from knn_core.search.tree import Tree

K = 3
_LEAF_SIZE = 12


@dataclass(frozen=True)
class Search:
    """This holds one query, the shapes of both trees, and what each search method read and found."""

    points: Floats
    query: tuple[float, float]
    cuts: Floats  # (inner nodes, 2 ends, 2) the KD-tree's dividing lines
    balls: Floats  # (leaves, 3) centre and radius
    visited: dict[str, Bools]  # for each method, the rows whose distance it computed
    neighbours: dict[str, Ints]


def one_search(rows: int, query: tuple[float, float], seed: int) -> Search:
    """Search `rows` random points for the neighbours of `query`, by brute force, KD-tree and ball tree."""
    points, queries = np.random.RandomState(seed).rand(rows, 2), np.array([query])
    trees = {
        name: Tree(points, Metric(2), K, shape, _LEAF_SIZE)
        for name, shape in (("kd_tree", Boxes), ("ball_tree", Balls))
    }
    visited = {"brute": np.ones(rows, bool)} | {name: _visited(tree, queries) for name, tree in trees.items()}
    models = {name: Estimator(K, algorithm=name).fit(points) for name in visited}
    balls = trees["ball_tree"].bounds
    assert isinstance(balls, Balls)
    leaves = np.vstack([balls.centres, balls.radii]).T[len(balls.radii) // 2 :]
    neighbours = {name: model.kneighbors(queries)[1][0] for name, model in models.items()}
    return Search(points, query, _cuts(trees["kd_tree"]), leaves[np.isfinite(leaves[:, 0])], visited, neighbours)


def _visited(tree: Tree, queries: Floats) -> Bools:
    """Mark the rows of the node that holds the query, and of every leaf that the search could not rule out."""
    order, reached = tree.partition.order, tree.leaves_within(queries, tree.home_radii(queries))
    visited = np.zeros(len(order), bool)
    visited[order.reshape(-1, tree.partition.node_size(tree.partition.depth))[reached[1]]] = True
    visited[order.reshape(-1, tree.home_size)[tree.homes(queries)]] = True
    return visited[: tree.partition.count]


def _cuts(tree: Tree) -> Floats:
    """Return the two ends of each dividing line of a KD-tree in the unit square.

    The children of node n are 2n and 2n + 1. A node's cell is given by its lower and its upper corner.
    """
    cells, lines = {1: np.array([[0.0, 0.0], [1.0, 1.0]])}, []
    for node in range(1, len(tree.partition.cuts)):
        axis, cut = tree.partition.axes[node], tree.partition.cuts[node]
        below, above, line = (cells[node].copy() for _ in range(3))
        below[1, axis] = above[0, axis] = line[:, axis] = min(cut, cells[node][1, axis])
        cells[2 * node], cells[2 * node + 1] = below, above
        lines.append(line)
    return np.array(lines)
