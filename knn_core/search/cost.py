"""Rough costs of a search, fitted to the benchmarks. They choose a method and never affect a result."""

from knn_core.search.metrics import Metric


def fastest_algorithm(rows: int, features: int, metric: Metric, k: int) -> str:
    """A tree reads more rows with every added feature; brute force reads all of them, but each far faster."""
    return "kd_tree" if _tree(features, metric, k) < _brute(rows, features, metric, k) else "brute"


def search_seconds(rows: int, features: int, metric: Metric, k: int) -> float:
    """For one query, on two cores."""
    return min(_tree(features, metric, k), _brute(rows, features, metric, k))


def _brute(rows: int, features: int, metric: Metric, k: int) -> float:
    per_row = 0.3e-9 + features * 0.012e-9 if metric.p == 2 else 0.3e-9 + features * 0.08e-9
    return 0.6e-6 + rows * per_row + k * (0.08e-6 + features * 0.5e-9)


def _tree(features: int, metric: Metric, k: int) -> float:
    return (0.3e-6 + k * 0.025e-6) * 1.7 ** min(features, 100) + k * 0.04e-6
