"""ROC and precision-recall curves: what happens as the vote share needed to call a class is lowered."""

from dataclasses import dataclass

import numpy as np

from knn_core.arrays import Bools, Floats
from knn_core.experiment import Experiment
from knn_core.runtime.parallel import Progress


@dataclass(frozen=True)
class Curves:
    """One class against the rest. The arrays run from calling no row that class to calling all."""

    cutoffs: Floats
    false_alarms: Floats
    recall: Floats
    precision: Floats

    @property
    def auc(self) -> float:
        return float(np.trapezoid(self.recall, self.false_alarms))

    @property
    def average_precision(self) -> float:
        return float(np.diff(self.recall) @ self.precision[1:])


def class_curves(experiment: Experiment, number: int, progress: Progress = None) -> Curves | None:
    """None unless the test rows have this class and some other."""
    positive = experiment.dataset.labels[experiment.test] == number
    if positive.all() or not positive.any():
        return None
    voting, k = experiment.classifier.voting_, experiment.settings.k
    blocks = experiment.poll(
        experiment.points(experiment.test),
        lambda voters: experiment.for_all_classes(voting.shares(voters, k))[:, number].copy(),
        progress,
    )
    return _curves(np.concatenate(blocks), positive)


def _curves(shares: Floats, positive: Bools) -> Curves:
    levels, level = np.unique(-shares.round(12), return_inverse=True)  # rounding noise is not a threshold
    called, hits = np.cumsum(np.bincount(level)), np.cumsum(np.bincount(level, positive))
    misses = called - hits
    return Curves(np.r_[1, -levels], np.r_[0, misses / misses[-1]], np.r_[0, hits / hits[-1]], np.r_[1, hits / called])
