"""How much the score owes to each feature, and to the luck of the split."""

from dataclasses import dataclass, replace

import numpy as np

from knn_core.analysis.scores import evaluate
from knn_core.arrays import Floats
from knn_core.dataset import Dataset
from knn_core.experiment import Experiment
from knn_core.parallel import Progress, part_of
from knn_core.settings import MAX_SEED, Settings

RESHUFFLES = 30


@dataclass(frozen=True)
class Importance:
    names: tuple[str, ...]  # most important first
    drops: Floats  # (features, repeats) accuracy lost when the feature is shuffled among the test rows

    @property
    def mean(self) -> Floats:
        return self.drops.mean(axis=1)


def importance_repeats(experiment: Experiment) -> int:
    """Many test rows average out the luck of one shuffle by themselves, and many features make each dear."""
    return int(np.clip(40_000 // (len(experiment.test) * len(experiment.dataset.features)), 1, 5))


def permutation_importance(experiment: Experiment, progress: Progress = None) -> Importance:
    dataset, random = experiment.dataset, np.random.RandomState(experiment.settings.seed)
    values, truth = dataset.take(experiment.test), dataset.labels[experiment.test]
    right = experiment.classifier.predict(experiment.encoder.transform(values)) == truth
    orders = [random.permutation(len(truth)) for _ in range(importance_repeats(experiment))]
    drops = np.zeros((len(dataset.features), len(orders)))
    for step, (place, repeat) in enumerate(np.ndindex(drops.shape)):
        shuffled = values[orders[repeat], place]
        moved = np.flatnonzero(shuffled != values[:, place])  # the other rows keep their prediction
        rows = values[moved]
        rows[:, place] = shuffled[moved]
        predicted = experiment.classifier.predict(
            experiment.encoder.transform(rows), part_of(progress, step, drops.size)
        )
        drops[place, repeat] = (right[moved].sum() - (predicted == truth[moved]).sum()) / len(truth)
    order = np.argsort(-drops.mean(axis=1), kind="stable")
    return Importance(tuple(dataset.features[place].name for place in order), drops[order])


def reshuffled(settings: Settings, count: int) -> list[Settings]:
    """These settings, then the same with each following seed."""
    return [replace(settings, seed=(settings.seed + step) % (MAX_SEED + 1)) for step in range(count)]


def reshuffle_accuracies(dataset: Dataset, settings: Settings, progress: Progress = None) -> Floats:
    """(RESHUFFLES,) test accuracy, the current split first."""
    runs = enumerate(reshuffled(settings, RESHUFFLES))
    return np.array([evaluate(dataset, run, part_of(progress, step, RESHUFFLES)).accuracy for step, run in runs])
