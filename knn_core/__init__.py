"""Exact K-nearest neighbours, from scratch in NumPy. To learn how it works, start with `textbook.py`."""

from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from knn_core.analysis.predict import predict
    from knn_core.analysis.similar import similar
    from knn_core.analysis.sweep import evaluate
    from knn_core.analysis.tuning import tune
    from knn_core.analysis.validation import choose_k
    from knn_core.errors import KNNLabError
    from knn_core.models.classifier import KNNClassifier
    from knn_core.models.regressor import KNNRegressor
    from knn_core.settings import Settings
    from knn_core.tables.load import load_table

__all__ = [
    "KNNClassifier",
    "KNNLabError",
    "KNNRegressor",
    "Settings",
    "choose_k",
    "evaluate",
    "load_table",
    "predict",
    "similar",
    "tune",
]

# Each loads on first use, so that the estimators do not bring in Arrow, which only reading tables needs.
_HOMES = {
    "KNNClassifier": "knn_core.models.classifier",
    "KNNLabError": "knn_core.errors",
    "KNNRegressor": "knn_core.models.regressor",
    "Settings": "knn_core.settings",
    "choose_k": "knn_core.analysis.validation",
    "evaluate": "knn_core.analysis.sweep",
    "load_table": "knn_core.tables.load",
    "predict": "knn_core.analysis.predict",
    "similar": "knn_core.analysis.similar",
    "tune": "knn_core.analysis.tuning",
}


def __getattr__(name: str) -> object:
    if name not in _HOMES:
        raise AttributeError(f"module 'knn_core' has no attribute {name!r}")
    return getattr(import_module(_HOMES[name]), name)


def __dir__() -> list[str]:
    return __all__
