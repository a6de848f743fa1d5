"""Choose the settings besides K by cross-validation."""

from dataclasses import replace
from itertools import product

from knn_core.analysis.measures import Measure, default_score
from knn_core.analysis.validation import CrossValidation, validate
from knn_core.ballots import WEIGHTS
from knn_core.dataset import Dataset
from knn_core.experiment import split_rows
from knn_core.features import SCALES
from knn_core.parallel import Progress, part_of
from knn_core.planning.choice import planned
from knn_core.settings import MAX_K, Settings

COMPARED_METRICS = ("euclidean", "manhattan", "chebyshev", "cosine")


def compare_settings(
    data: Dataset, settings: Settings, folds: int | str = 5, score: str | None = None, progress: Progress = None
) -> list[CrossValidation]:
    """Every scaling, metric and weighting at its best K, best first. Equal scores keep the plainer choice first."""
    data = planned(data, settings)
    train, _ = split_rows(data, settings)
    measure = Measure(score or default_score(data.labels[train]), list(WEIGHTS))
    spaces = list(product(SCALES if data.numeric else [settings.scale], COMPARED_METRICS))
    results = []
    for step, (scale, metric) in enumerate(spaces):
        tried = replace(settings, k=MAX_K, scale=scale, metric=metric)
        results += validate(data, tried, train, folds, measure, part_of(progress, step, len(spaces)))
    return sorted(results, key=lambda result: -round(result.best_score, 12))
