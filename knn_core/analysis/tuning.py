"""Choose K and the other settings by cross-validation, on the training rows alone."""

from dataclasses import dataclass, replace
from itertools import product

import numpy as np

from knn_core.analysis.leave_one_out import is_quick, left_out_predictions
from knn_core.arrays import Bools, Floats, Ints
from knn_core.ballots import WEIGHTS
from knn_core.dataset import Dataset
from knn_core.errors import KNNLabError, require_choice
from knn_core.experiment import Experiment, split_rows
from knn_core.features import SCALES
from knn_core.parallel import Progress, part_of, run_blocks
from knn_core.settings import MAX_K, Settings
from knn_core.splits import folds as make_folds
from knn_core.tables.load import Data, as_dataset

LEAVE_ONE_OUT = "loo"
SCORES = ("accuracy", "balanced")
COMPARED_METRICS = ("euclidean", "manhattan", "chebyshev", "cosine")

_SAME_SCORE = 1e-12


@dataclass(frozen=True, repr=False)
class CrossValidation:
    settings: Settings  # with the best K
    scores: Floats  # (k,) entry i is for K = i + 1
    errors: Floats  # (k,) standard errors

    def __repr__(self) -> str:
        return (
            f"Of K = 1 to {len(self.scores)}, K = {self.best_k} does best on held-out training rows: "
            f"{self.best_score:.1%} ± {self.errors[self.best_k - 1]:.1%}. "
            f"The simplest within that is K = {self.simplest_k}."
        )

    @property
    def best_k(self) -> int:
        return self.settings.k

    @property
    def best_score(self) -> float:
        return float(self.scores[self.best_k - 1])

    @property
    def simplest_k(self) -> int:
        """The largest K, and so the smoothest boundary, within one standard error of the best."""
        return int(np.flatnonzero(self.scores >= self.best_score - self.errors[self.best_k - 1] - _SAME_SCORE)[-1]) + 1


def choose_k(
    data: Data,
    settings: Settings | None = None,
    folds: int | str = 5,
    score: str = "accuracy",
    max_k: int = MAX_K,
    progress: Progress = None,
) -> CrossValidation:
    """Cross-validate every K up to `max_k`. `folds` is a number or "loo"; `score` is accuracy or balanced."""
    settings = replace(settings or Settings(), k=max_k)
    return _validate(as_dataset(data), settings, [settings.weights], folds, score, progress)[0]


def compare_settings(
    data: Dataset, settings: Settings, folds: int | str = 5, score: str = "accuracy", progress: Progress = None
) -> list[CrossValidation]:
    """Every scaling, metric and weighting at its best K, best first. Equal scores keep the plainer choice first."""
    spaces = list(product(SCALES if data.numeric else [settings.scale], COMPARED_METRICS))
    results = []
    for step, (scale, metric) in enumerate(spaces):
        tried = replace(settings, k=MAX_K, scale=scale, metric=metric)
        results += _validate(data, tried, list(WEIGHTS), folds, score, part_of(progress, step, len(spaces)))
    return sorted(results, key=lambda result: -round(result.best_score, 12))


def validation_seconds(experiment: Experiment, folds: int | str) -> float:
    """A rough forecast for `choose_k`."""
    rows = len(experiment.train)
    if isinstance(folds, int):
        return experiment.seconds(rows, MAX_K, fits=folds)
    return experiment.seconds(3 * rows, MAX_K, fits=len(experiment.dataset.classes) if is_quick(experiment) else rows)


def _validate(
    data: Dataset, settings: Settings, weightings: list[str], folds: int | str, score: str, progress: Progress
) -> list[CrossValidation]:
    """One search a fold serves every K and every weighting."""
    require_choice("The score", score, SCORES)
    train = split_rows(data, settings)[0]
    truth = data.labels[train]
    if len(train) < 2:
        raise KNNLabError("Cross-validation needs at least two training rows.")
    if folds == LEAVE_ONE_OUT:
        settings = replace(settings, k=min(settings.k, len(train) - 1))
        right = left_out_predictions(data, settings, train, weightings, progress) == truth
        scores, errors = zip(*(_pooled(lines, _worth(truth, score)) for lines in right), strict=True)
    else:
        splits = list(make_folds(truth, folds, settings.seed))  # type: ignore[arg-type]
        settings = replace(settings, k=min(settings.k, *(len(fitting) for fitting, _ in splits)))

        def fold_scores(step: int, report: Progress = None) -> Floats:
            fitting, held = splits[step]
            right = (
                Experiment(data, settings, (train[fitting], train[held])).predict_each(weightings, report)
                == truth[held]
            )
            return right @ _worth(truth[held], score)

        steps = range(len(splits))
        if data.values.size < 50_000:  # one small search cannot keep every core busy
            by_fold = np.array(run_blocks(fold_scores, steps, progress))
        else:
            by_fold = np.array([fold_scores(step, part_of(progress, step, len(steps))) for step in steps])
        scores, errors = by_fold.mean(axis=0), by_fold.std(axis=0, ddof=1) / np.sqrt(len(splits))
    return [
        CrossValidation(
            replace(settings, k=int((line >= line.max() - _SAME_SCORE).argmax()) + 1, weights=weights), line, error
        )
        for weights, line, error in zip(weightings, scores, errors, strict=True)
    ]


def _worth(truth: Ints, score: str) -> Floats:
    """What each row adds to the score when it is right. Balanced accuracy gives every class the same total."""
    sizes = np.bincount(truth)
    return 1 / (sizes[truth] * np.count_nonzero(sizes)) if score == "balanced" else np.full(len(truth), 1 / len(truth))


def _pooled(right: Bools, worth: Floats) -> tuple[Floats, Floats]:
    """Score and standard error from (k, rows) outcomes, when each fold is a single row."""
    scores = np.array([outcomes @ worth for outcomes in right])
    squares = np.array(
        [(((outcomes - score) * worth) ** 2).sum() for outcomes, score in zip(right, scores, strict=True)]
    )
    return scores, np.sqrt(squares * len(worth) / (len(worth) - 1))
