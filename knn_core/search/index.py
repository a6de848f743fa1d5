"""The index, which holds the training rows and finds the nearest ones to a query.

A search has two steps. First, brute force or a tree gathers candidates: a few rows that are sure to include the
nearest. Then `ranking.rank` sorts them and settles ties.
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

_CELLS = 1 << 20  # the most totals that one block of queries may keep
_CACHED_CELLS = 1 << 15  # this many numbers fit in the CPU's cache
_TINY = 1e-130  # the gap between two numbers this small may vanish when it is squared


class Index:
    """Finds the k nearest training rows of any query.

    Its `points` are the ones that are searched, which leaves out surplus copies, and `rows` gives the training row
    of each.

    Args:
        points: (rows, d) finite training points.
        metric: how to measure.
        k: how many neighbours to find.
        algorithm: one of ALGORITHMS. With "auto", the one expected to be fastest is used.
    """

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
        self.points = points
        self.rows = np.arange(len(points), dtype=np.int32)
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
        """Find the neighbours of one block of queries.

        It raises BlockTooLargeError if their ties would not fit in memory. `in_blocks` then tries a smaller block.

        Args:
            queries: (n, d) points.

        Returns:
            The k nearest training rows of each query, and any further rows that are tied with the last.
        """
        if not len(queries):
            return self.rank(Candidates(np.empty(0, int), np.empty(0, int), np.empty(0)))
        small_job = len(queries) <= self._most_queries_in_small_job
        method = self._brute_force if small_job else self.method()
        candidates = method.candidates(self.embed(queries))
        return self.rank(candidates, small_job)

    def rank(self, candidates: Candidates, small_job: bool = False) -> Neighbours:
        """Turn candidates into neighbours, with training row numbers and the distances that users see."""
        distances = self.metric.distance(candidates.lengths) * self._unit
        return rank(candidates.query_ids, self.rows.take(candidates.point_ids), distances, self.k, small_job)

    def in_blocks(
        self, work: Callable[[Floats], Result], queries: Floats, cells_per_query: int = 1, progress: Progress = None
    ) -> list[Result]:
        """Apply a function to blocks of queries that are small enough for `nearest`.

        A small job is a single block, and runs on the caller's thread. A larger one uses all cores.

        Args:
            work: a function of one block.
            queries: (n, d) points.
            cells_per_query: how many totals `work` keeps for one query. More of them make the blocks smaller.
            progress: a function that is called with the share of the work done so far.

        Returns:
            The result of each block, in order.
        """
        if len(queries) <= self._most_queries_in_small_job:
            result = work(queries)
            if progress:
                progress(1.0)
            return [result]

        block_size = min(self.method().block_size, _CELLS // cells_per_query)

        def work_through(block: slice) -> list[Result]:
            return list(in_halves(lambda piece: work(queries[piece]), block))

        by_block = run_blocks(work_through, even_slices(len(queries), block_size), progress)
        return [result for results in by_block for result in results]

    def method(self) -> Method:
        """Return the search method for large jobs. It is built on first use, since drawing regions needs none."""
        if self._method is None:
            self._method = self._build_method()
        return self._method

    def _build_method(self) -> Method:
        points, metric, k = self.points, self.metric, self.k
        if self.algorithm == "brute":
            method = ScreenedBruteForce if screening_pays(points.size) else BruteForce
            return method(points, metric, k)
        if self.algorithm == "ball_tree":
            return Tree(points, metric, k, Balls)
        if screening_leaves_pays(len(points), points.shape[1], metric, k):
            screened = ScreenedTree(points, metric, k)
            if screened.is_precise_enough():
                return screened
        return Tree(points, metric, k, Boxes)

    def embed(self, queries: Floats) -> Floats:
        """Convert (n, d) queries to the same coordinates as `self.points`."""
        if self.metric.angular:
            return self.metric.embed(queries, queries=True)
        largest = float(max(queries.max(), -queries.min()))
        if largest > 1e140 * self._unit:
            raise KNNLabError(f"The value {largest:g} is too far from the training data to compute its distances.")
        return queries if self._unit == 1 else queries / self._unit


def _unit_for(points: Floats) -> float:
    """Return the number to divide all coordinates by, which is 1 unless they are extremely large or small.

    The squares of extreme values overflow or round to zero. Dividing by a power of two avoids that, and is exact.
    """
    largest = float(max(points.max(), -points.min()))
    if largest == 0 or 1e-60 < largest < 1e60:
        return 1.0
    return 2.0 ** math.floor(math.log2(largest) - 1e-9)


def _has_tiny_values(points: Floats) -> bool:
    """Say whether any coordinate is so near to zero that a squared difference could round to zero."""
    for part in slices(len(points), _CACHED_CELLS // points.shape[1]):
        sizes = np.abs(points[part])
        if ((sizes > 0) & (sizes < _TINY)).any():
            return True
    return False
