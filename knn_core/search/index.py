"""Training rows made ready for search.

A search has two steps. Brute force or a tree gathers candidates, a few rows sure to include the nearest.
`ranking.rank` then orders them and settles ties.
"""

import math
from collections.abc import Callable
from dataclasses import replace
from typing import TypeVar

import numpy as np

from knn_core.arrays import Floats
from knn_core.errors import KNNLabError
from knn_core.runtime.parallel import Progress, even_slices, in_halves, run_blocks, slices
from knn_core.search.bounds import Balls, Boxes
from knn_core.search.brute import BruteForce
from knn_core.search.metrics import Metric
from knn_core.search.ranking import Candidates, Neighbours, rank
from knn_core.search.speed.copies import surplus_copies
from knn_core.search.speed.cost import fastest_algorithm, is_small_table, screening_leaves_pays, screening_pays
from knn_core.search.speed.screened import ScreenedBruteForce
from knn_core.search.speed.screened_tree import ScreenedTree
from knn_core.search.tree import Tree

ALGORITHMS = ("auto", "brute", "kd_tree", "ball_tree")

Method = BruteForce | ScreenedBruteForce | Tree | ScreenedTree
Result = TypeVar("Result")

_CELLS = 1 << 20
_CACHED_CELLS = 1 << 15
_TINY = 1e-130  # the gap between two numbers this small may vanish when it is squared


class Index:
    """Finds the k nearest of (n, d) finite training points."""

    def __init__(self, points: Floats, metric: Metric, k: int, algorithm: str = "auto") -> None:
        self.k, self.metric = k, metric
        self.algorithm = (
            fastest_algorithm(len(points), points.shape[1], metric, k) if algorithm == "auto" else algorithm
        )
        self._unit = 1.0 if metric.angular else _unit_for(points)
        if self._unit != 1:
            points = points / self._unit
        points = metric.embed(points, queries=False)
        if metric.p == 2 and not metric.angular and _has_tiny_values(points):
            self.metric = replace(metric, careful=True)
        self.copies = surplus_copies(points, k)
        self.points, self.rows = points, np.arange(len(points), dtype=np.int32)  # and the training row of each
        if len(self.copies.hidden):
            self.rows = np.delete(self.rows, self.copies.hidden)
            self.points = points[self.rows]
        self._method: Method | None = None

        # A small job is a small table with no more queries than plain brute force can measure in one go.
        self._most_queries_in_small_job = 0
        if self.algorithm == "brute" and is_small_table(len(points), points.shape[1]):
            self._brute_force = BruteForce(self.points, self.metric, k)
            self._most_queries_in_small_job = self._brute_force.block_size

    def nearest(self, queries: Floats) -> Neighbours:
        """The neighbours of one block of queries. Raises BlockTooLargeError if their ties would not fit in memory."""
        if not len(queries):
            return self.rank(Candidates(np.empty(0, int), np.empty(0, int), np.empty(0)))
        small_job = len(queries) <= self._most_queries_in_small_job
        method = self._brute_force if small_job else self.method()
        candidates = method.candidates(self.embed(queries))
        return self.rank(candidates, small_job)

    def rank(self, candidates: Candidates, small_job: bool = False) -> Neighbours:
        distances = self.metric.distance(candidates.lengths) * self._unit
        return rank(candidates.query_ids, self.rows.take(candidates.point_ids), distances, self.k, small_job)

    def in_blocks(
        self, work: Callable[[Floats], Result], queries: Floats, cells_a_query: int = 1, progress: Progress = None
    ) -> list[Result]:
        """`work` applied to blocks of queries that are small enough for `nearest`, on all cores and in order."""
        if len(queries) <= self._most_queries_in_small_job:
            result = work(queries)
            if progress:
                progress(1.0)
            return [result]

        block_size = min(self.method().block_size, _CELLS // cells_a_query)

        def work_through(block: slice) -> list[Result]:
            return list(in_halves(lambda piece: work(queries[piece]), block))

        by_block = run_blocks(work_through, even_slices(len(queries), block_size), progress)
        return [result for results in by_block for result in results]

    def method(self) -> Method:
        """Built at the first search, because drawing the regions needs none."""
        if self._method is None:
            self._method = self._built()
        return self._method

    def _built(self) -> Method:
        points, metric, k = self.points, self.metric, self.k
        if self.algorithm == "brute":
            method = ScreenedBruteForce if screening_pays(points.size) else BruteForce
            return method(points, metric, k)
        if self.algorithm == "ball_tree":
            return Tree(points, metric, k, Balls)
        if screening_leaves_pays(len(points), points.shape[1], metric, k):
            screened = ScreenedTree(points, metric, k)
            if screened.is_sharp():
                return screened
        return Tree(points, metric, k, Boxes)

    def embed(self, queries: Floats) -> Floats:
        """Queries in the same space as `self.points`."""
        if self.metric.angular:
            return self.metric.embed(queries, queries=True)
        peak = float(max(queries.max(), -queries.min()))
        if peak > 1e140 * self._unit:
            raise KNNLabError(f"The value {peak:g} is too far from the training data to compute its distances.")
        return queries if self._unit == 1 else queries / self._unit


def _unit_for(points: Floats) -> float:
    """Squares of extreme values overflow or vanish. Dividing by a power of two avoids that, and is exact."""
    peak = float(max(points.max(), -points.min()))
    if peak == 0 or 1e-60 < peak < 1e60:
        return 1.0
    return 2.0 ** math.floor(math.log2(peak) - 1e-9)


def _has_tiny_values(points: Floats) -> bool:
    for part in slices(len(points), _CACHED_CELLS // points.shape[1]):
        sizes = np.abs(points[part])
        if ((sizes > 0) & (sizes < _TINY)).any():
            return True
    return False
