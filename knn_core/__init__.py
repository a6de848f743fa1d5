"""Exact K-nearest-neighbours classification, from scratch in NumPy."""

from knn_core.analysis.predict import predict
from knn_core.analysis.scores import evaluate
from knn_core.analysis.tuning import choose_k
from knn_core.classifier import KNNClassifier
from knn_core.errors import KNNLabError
from knn_core.settings import Settings
from knn_core.tables.load import load_table

__all__ = ["KNNClassifier", "KNNLabError", "Settings", "choose_k", "evaluate", "load_table", "predict"]
