"""Rough costs of a search, fitted to the benchmarks. They choose a method and never affect a result."""

import math

from knn_core.search.metrics import Metric


def fastest_algorithm(rows: int, features: int, metric: Metric, k: int) -> str:
    """A tree reads more rows with every added feature; brute force reads all of them, but each far faster."""
    job = rows, features, metric, k
    tree_pays = rows > 1200 and min(_tree(*job), _screened_tree(*job)) < _brute(*job)
    return "kd_tree" if tree_pays else "brute"


def is_small_table(rows: int, features: int) -> bool:
    """Say whether plain brute force answers a few queries on this table so fast that no trick is worth its set-up."""
    return rows < 1000 and rows * features <= 8192


def screening_pays(cells: int) -> bool:
    """Whether brute force over so many training values is faster with a screen."""
    return cells > 64


def screening_leaves_pays(rows: int, features: int, metric: Metric, k: int) -> bool:
    return _screened_tree(rows, features, metric, k) < _tree(rows, features, metric, k)


def search_seconds(rows: int, features: int, metric: Metric, k: int) -> float:
    """For one query, on two cores."""
    return min(cost(rows, features, metric, k) for cost in (_brute, _tree, _screened_tree)) / 1e6


def fit_seconds(rows: int, features: int) -> float:
    return 1e-3 + rows * (2e-7 + features * 1e-8)


def _brute(rows: int, features: int, metric: Metric, k: int) -> float:
    """Microseconds a query."""
    per_row = 0.35 + features * (0.012 if metric.p == 2 else 0.11)
    return 3 + rows * per_row / 1000 + k * (0.07 + features / 2000)


def _tree(rows: int, features: int, metric: Metric, k: int) -> float:
    growth = 2.2 if metric.p >= 2 else 2.45  # a diamond cuts more boxes than a ball of its volume
    return (0.25 + 0.008 * k) * growth ** min(features, 100) * (rows / 32_000) ** 0.2 + k * 0.04


def _screened_tree(rows: int, features: int, metric: Metric, k: int) -> float:
    if metric.p != 2 or rows < max(8000, 20 * k):
        return math.inf
    share_read = (features / 16) ** 2
    return 5 + rows / 13_000 + k * 0.07 + share_read * _brute(rows, features, metric, k)
