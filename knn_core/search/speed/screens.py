"""Screens, which are cheap approximate distances with a known worst error. They are used to rule rows out.

A screen scores every (query, row) pair. Given a score that K rows are known to reach, `limit` returns a
score that no true neighbour can exceed. Only rows within that limit get an exact distance.
"""

import math
from collections.abc import Callable
from typing import Literal, NamedTuple

import numpy as np

from knn_core.arrays import Array, Floats, Ints
from knn_core.runtime.parallel import run_blocks, slices
from knn_core.search.metrics import TIE, Metric

_CELLS = 1 << 17
_MOST_CELLS_KEPT = 1 << 25


class Scorer(NamedTuple):
    """The two functions with which a screen scores one block of queries."""

    fill: Callable[[slice, Array], None]  # writes the (queries, rows) scores of a slice of rows
    limit: Callable[[Array], Array]  # turns scores that K rows reach into scores that no true neighbour exceeds


class ProductScreen:
    """Approximates the squared Euclidean distance as |q|² + |x|² - 2 q·x, with one float32 matrix product.

    Here q is a query and x is a training row. The rounding error is at most c (|q| + |x|)², where c is about d times
    the float32 epsilon. Because |x| <= |q| + distance, that is under 8c |q|² + 2c distance², whatever outliers the
    data has. Centring on the median keeps |q| small.

    Args:
        points: (rows, d) training points.
        metric: the metric of the search.
        stretch: the factor by which to widen the limit when that metric is not Euclidean.
    """

    dtype: type = np.float32
    worst: float = np.inf
    order: Literal["C", "F"] = "F"  # the layout of scores that this screen fills fastest

    def __init__(self, points: Floats, metric: Metric, stretch: float = 1) -> None:
        count, width = points.shape
        self.tied_with_zero = metric.widen(np.zeros(1))
        sample = points[:: max(count // 32, 1)]
        self._centre = np.sort(sample, axis=0)[len(sample) // 2]
        # `error` is the c above, and `growth` widens a squared radius to allow for it, for ties and for the stretch.
        self.error = (width + 8) * 2.0**-24
        self.growth = (stretch * (1 + 8 * TIE)) ** 2 * (1 + 2 * self.error) / max(1 - 2 * self.error, 1e-9)
        self._points, self.scale = points, 1.0
        # A very large table is converted chunk by chunk during each search, instead of being held twice.
        self._rows = np.empty((count, width + 1), np.float32) if points.size <= _MOST_CELLS_KEPT else None
        if not 1e-12 < self._load() < 1e24:  # the squares left float32's comfortable range
            extent = np.maximum(points.max(axis=0) - self._centre, self._centre - points.min(axis=0))
            self.scale = 1 / (float(extent.max()) or 1)
            self._load()

    def _load(self) -> float:
        """Convert every row, and return the largest squared length."""
        parts = slices(len(self._points), 4 * _CELLS // self._points.shape[1])
        return max(run_blocks(lambda part: float(self._converted(part)[:, -1].max()), parts))

    def _converted(self, part: slice) -> Array:
        """Convert some rows to centred float32, each followed by its squared length."""
        points = self._points[part]
        rows = np.empty((len(points), points.shape[1] + 1), np.float32) if self._rows is None else self._rows[part]
        self.centred(points, rows[:, :-1])
        rows[:, -1] = np.einsum("ij,ij->i", rows[:, :-1], rows[:, :-1])  # einsum makes no squared copy of the table
        return rows

    def centred(self, points: Floats, out: Array) -> None:
        """Write the (n, d) points into `out`, centred and scaled in the same way as the training rows."""
        with np.errstate(over="ignore"):
            if self.scale == 1:
                np.subtract(points, self._centre, out=out)
            else:
                np.multiply(points - self._centre, self.scale, out=out)

    def rows(self, part: slice) -> Array:
        """Return some converted rows, as a (rows, d + 1) array."""
        return self._converted(part) if self._rows is None else self._rows[part]

    def scorer(self, queries: Floats) -> "ProductScorer":
        """Return the scorer for one (n, d) block of queries."""
        return ProductScorer(self, queries)


class ProductScorer:
    """Scores one block of queries against the rows of a `ProductScreen`.

    A score is the squared distance minus |q|². That term is the same for all of one query's pairs, so leaving it out
    does not change their order.
    """

    def __init__(self, screen: ProductScreen, queries: Floats) -> None:
        self._screen = screen
        self._block = block = np.ones((len(queries), queries.shape[1] + 1), np.float32)
        screen.centred(queries, block[:, :-1])
        self._query_squares = query_squares = np.square(block[:, :-1], dtype=float).sum(axis=1)
        too_far = query_squares > 1e30  # float32 cannot hold these queries, so every row passes
        block[too_far, :-1], query_squares[too_far] = 0, 0
        block[:, :-1] *= -2
        least = (screen.tied_with_zero * screen.scale) ** 2 + 1e-27
        self._error_margin = np.where(too_far, np.inf, 8 * screen.error * query_squares + least)

    def fill(self, rows: slice, out: Array) -> None:
        """Write the (queries, rows) scores of a slice of rows into `out`."""
        np.matmul(self._screen.rows(rows), self._block.T, out=out.T)

    def scores(self, query_ids: Ints, rows: slice) -> Array:
        """Return the (queries, rows) scores of some queries against a slice of rows."""
        return self._block.take(query_ids, axis=0) @ self._screen.rows(rows).T

    def limit(self, reached: Array) -> Array:
        """Return the (n,) scores that no true neighbour exceeds, given (n,) scores that K rows reach."""
        bound: Array = np.minimum(
            self._squared_radius(reached) + self._error_margin - self._query_squares, 1e38
        ).astype(np.float32)
        return np.nextafter(bound, np.float32(np.inf))

    def radius(self, reached: Array) -> Floats:
        """Return (n,) upper bounds on the true distance of a row that has the score `reached`."""
        return np.sqrt(self._squared_radius(reached)) / self._screen.scale

    def resolution(self) -> Floats:
        """Return the (n,) distances below which rounding makes all rows look equally near."""
        return self.radius(-self._query_squares)

    def _squared_radius(self, reached: Array) -> Floats:
        return (reached + self._query_squares + self._error_margin) * self._screen.growth


class GridScreen:
    """Approximates the Manhattan or Chebyshev distance on a grid of 16-bit integers, where NumPy is fastest.

    Rounding moves each coordinate's gap by at most one step. A query outside the data is moved onto its
    bounding box, which shortens all its Manhattan distances alike and its Chebyshev ones by at most the move.
    """

    dtype: type = np.int16
    worst: float = 32767
    order: Literal["C", "F"] = "C"

    def __init__(self, points: Floats, stretch: float, p: float) -> None:
        self._is_manhattan, self._stretch = p == 1, stretch * (1 + 8 * TIE)
        self._low, self._high = points.min(axis=0), points.max(axis=0)
        extent = self._high - self._low
        self._error = np.count_nonzero(extent) if self._is_manhattan else 1
        self._step = float(extent.sum() if self._is_manhattan else extent.max()) / 32000 or 1.0
        self._columns = np.empty(points.shape[::-1], np.int16)
        for part in slices(len(points), _CELLS // points.shape[1]):
            self._columns[:, part] = self._on_grid(points[part]).T

    def _on_grid(self, points: Floats) -> Array:
        cells: Array = ((points - self._low) / self._step).astype(np.int16)
        return cells

    def scorer(self, queries: Floats) -> Scorer:
        """Return the scorer for one (n, d) block of queries."""
        inside = queries.clip(self._low, self._high)
        moves = np.abs(queries - inside) / self._step
        moved = moves.sum(axis=1) if self._is_manhattan else moves.max(axis=1)
        block = self._on_grid(inside).T[:, :, None]
        combine = np.add if self._is_manhattan else np.maximum

        def fill(rows: slice, out: Array) -> None:
            for part in slices(len(out), _CELLS // out.shape[1]):
                scores, scratch = out[part], np.empty_like(out[part])
                scores.fill(0)
                for column, values in zip(self._columns[:, rows], block[:, part], strict=True):
                    np.subtract(column, values, out=scratch)
                    np.abs(scratch, out=scratch)
                    combine(scores, scratch, out=scores)

        def limit(reached: Array) -> Array:
            # The move shortens all Manhattan distances alike, so there only the stretched part of it matters.
            move_factor = self._stretch - 1 if self._is_manhattan else self._stretch
            margin = moved * move_factor + self._error + 1
            bound: Array = (reached.astype(float) + self._error) * self._stretch + margin
            return np.minimum(bound, self.worst - 1).astype(np.int16)

        return Scorer(fill, limit)


def screen_for(points: Floats, metric: Metric) -> ProductScreen | GridScreen:
    """Build the screen whose norm is closest to the metric's, for the (rows, d) training points.

    Two norms differ by a factor of at most d^|1/p - 1/q|, so stretching the limit by it loses no neighbour.
    """
    closest = min((2, 1, math.inf), key=lambda q: abs(1 / metric.p - 1 / q))
    stretch = points.shape[1] ** abs(1 / metric.p - 1 / closest)
    if closest == 2:
        return ProductScreen(points, metric, stretch)
    return GridScreen(points, stretch, closest)
