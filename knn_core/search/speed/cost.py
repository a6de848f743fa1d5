"""Rough costs of a search, fitted to the benchmarks. They choose a method and never affect a result."""

import math

from knn_core.search.metrics import Metric


def fastest_algorithm(rows: int, features: int, metric: Metric, k: int) -> str:
    """Return "kd_tree" or "brute", whichever is expected to be faster for a table of this size.

    A tree reads more rows with every added feature. Brute force reads all of them, but each one far faster.
    """
    job = rows, features, metric, k
    tree_pays = rows > 1200 and min(_tree_cost(*job), _screened_tree_cost(*job)) < _brute_force_cost(*job)
    return "kd_tree" if tree_pays else "brute"


def is_small_table(rows: int, features: int) -> bool:
    """Say whether plain brute force answers a few queries on this table so fast that no trick is worth its set-up."""
    return rows < 1000 and rows * features <= 8192


def screening_pays(cells: int) -> bool:
    """Say whether a screen makes brute force faster on a table with this many values."""
    return cells > 64


def screening_leaves_pays(rows: int, features: int, metric: Metric, k: int) -> bool:
    """Say whether `ScreenedTree` is expected to be faster than a plain KD-tree."""
    return _screened_tree_cost(rows, features, metric, k) < _tree_cost(rows, features, metric, k)


def search_seconds(rows: int, features: int, metric: Metric, k: int) -> float:
    """Estimate the seconds that one query takes, on two cores."""
    return min(cost(rows, features, metric, k) for cost in (_brute_force_cost, _tree_cost, _screened_tree_cost)) / 1e6


def fit_seconds(rows: int, features: int) -> float:
    """Estimate the seconds that building the index takes."""
    return 1e-3 + rows * (2e-7 + features * 1e-8)


def _brute_force_cost(rows: int, features: int, metric: Metric, k: int) -> float:
    """Estimate the microseconds for one query by screened brute force."""
    per_row = 0.35 + features * (0.012 if metric.p == 2 else 0.11)
    return 3 + rows * per_row / 1000 + k * (0.07 + features / 2000)


def _tree_cost(rows: int, features: int, metric: Metric, k: int) -> float:
    """Estimate the microseconds for one query in a KD-tree."""
    growth = 2.2 if metric.p >= 2 else 2.45  # a diamond cuts more boxes than a ball of its volume
    return (0.25 + 0.008 * k) * growth ** min(features, 100) * (rows / 32_000) ** 0.2 + k * 0.04


def _screened_tree_cost(rows: int, features: int, metric: Metric, k: int) -> float:
    """Estimate the microseconds for one query in a `ScreenedTree`, or infinity if it does not apply."""
    if metric.p != 2 or rows < max(8000, 20 * k):
        return math.inf
    share_read = (features / 16) ** 2
    return 5 + rows / 13_000 + k * 0.07 + share_read * _brute_force_cost(rows, features, metric, k)
