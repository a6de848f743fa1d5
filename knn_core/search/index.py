"""Training rows made ready for search.

A search has two steps. Brute force or a tree gathers candidates, a few rows sure to include the nearest.
`ranking.rank` then orders them and settles ties.
"""

import copy
import math
from collections.abc import Callable
from functools import cached_property
from typing import TypeVar

import numpy as np

from knn_core.arrays import Floats, Ints
from knn_core.errors import KNNLabError
from knn_core.parallel import CORES, Progress, in_halves, run_blocks, slices
from knn_core.search.bounds import Balls, Boxes
from knn_core.search.brute import BruteForce
from knn_core.search.cost import fastest_algorithm
from knn_core.search.duplicates import trim_copies
from knn_core.search.metrics import Metric
from knn_core.search.ranking import Candidates, Members, Neighbours, rank
from knn_core.search.tree import Tree

ALGORITHMS = ("auto", "brute", "kd_tree", "ball_tree")

Result = TypeVar("Result")


class Index:
    """Finds the k nearest of (n, d) finite `points`, whose `labels` are class numbers."""

    def __init__(self, points: Floats, labels: Ints, metric: Metric, k: int, algorithm: str) -> None:
        self.metric, self.k = metric, k
        if algorithm == "auto":
            algorithm = fastest_algorithm(len(points), points.shape[1], metric, k)
        self.algorithm = algorithm
        # Squares of extreme values overflow or vanish. Dividing by a power of two avoids that and is exact.
        peak = _peak(points)
        self._unit = 1.0 if metric.angular or 1e-60 < peak < 1e60 else math.ldexp(0.5, math.frexp(peak)[1])
        points = metric.embed(points if self._unit == 1 else points / self._unit, queries=False)
        rows = np.arange(len(points), dtype=np.int32)
        self.points, self.members = trim_copies(
            points, Members(rows, labels, np.ones_like(rows), int(labels.max()) + 1), k
        )

    def for_smaller_k(self, k: int) -> "Index":
        """An index of the same rows that does no more work than k needs."""
        index = copy.copy(self)
        vars(index).pop("_method", None)
        index.k, (index.points, index.members) = k, trim_copies(self.points, self.members, k)
        return index

    @cached_property
    def _method(self) -> BruteForce | Tree:
        if self.algorithm == "brute":
            return BruteForce(self.points, self.metric, self.k)
        return Tree(self.points, self.metric, self.k, Boxes if self.algorithm == "kd_tree" else Balls)

    def embed(self, queries: Floats) -> Floats:
        """Queries in the same space as `self.points`."""
        if not self.metric.angular and _peak(queries) > 1e140 * self._unit:
            raise KNNLabError("A row is so far from the training data that its distances cannot be computed.")
        return self.metric.embed(queries if self._unit == 1 else queries / self._unit, queries=True)

    def search(self, queries: Floats, use: Callable[[Neighbours], Result], progress: Progress = None) -> list[Result]:
        """Pass the neighbours of each block of queries to `use`, and return its results in order."""
        method = self._method

        def search_block(block: slice) -> list[Result]:
            pieces = in_halves(lambda piece: method.candidates(self.embed(queries[piece])), block)
            return [use(self.rank(candidates)) for _, candidates in pieces]

        size = min(method.block_size, (1 << 20) // self.members.class_count)
        if len(queries) > size:  # an equal number of blocks for each core
            size = -(-len(queries) // (CORES * -(-len(queries) // (CORES * size))))
        return [result for part in run_blocks(search_block, slices(len(queries), size), progress) for result in part]

    def rank(self, candidates: Candidates) -> Neighbours:
        distances = self.metric.distance(candidates.lengths) * self._unit
        return rank(candidates.owners, candidates.points, distances, self.members, self.k)


def _peak(values: Floats) -> float:
    return float(max(values.max(), -values.min()))
