"""Rough costs of a search, fitted to the benchmarks. They choose a method and never affect a result."""

from knn_core.search.metrics import Metric


def fastest_algorithm(rows: int, features: int, metric: Metric, k: int) -> str:
    """A tree reads more rows with every added feature; brute force reads all of them, but each far faster."""
    tree_pays = rows > 1200 and _tree(rows, features, metric, k) < _brute(rows, features, metric, k)
    return "kd_tree" if tree_pays else "brute"


def screening_pays(cells: int) -> bool:
    """Whether brute force over so many training values is faster with a screen."""
    return cells > 64


def search_seconds(rows: int, features: int, metric: Metric, k: int) -> float:
    """For one query, on two cores."""
    return min(_tree(rows, features, metric, k), _brute(rows, features, metric, k)) / 1e6


def fit_seconds(rows: int, features: int) -> float:
    return 1e-3 + rows * (2e-7 + features * 1e-8)


def _brute(rows: int, features: int, metric: Metric, k: int) -> float:
    """Microseconds a query."""
    per_row = 0.35 + features * (0.012 if metric.p == 2 else 0.11)
    return 3 + rows * per_row / 1000 + k * (0.07 + features / 2000)


def _tree(rows: int, features: int, metric: Metric, k: int) -> float:
    growth = 2.2 if metric.p >= 2 else 2.45  # a diamond cuts more boxes than a ball of its volume
    return (0.25 + 0.008 * k) * growth ** min(features, 100) * (rows / 32_000) ** 0.2 + k * 0.04
