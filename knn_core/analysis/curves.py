"""ROC and precision-recall curves: what happens as the vote share needed to call a class is lowered."""

from dataclasses import dataclass

import numpy as np

from knn_core.analysis.scores import Sweep
from knn_core.arrays import Bools, Floats


@dataclass(frozen=True)
class Curves:
    """One class against the rest. The arrays run from calling no row that class to calling all."""

    false_alarms: Floats
    recall: Floats
    precision: Floats

    @property
    def auc(self) -> float:
        return float(np.trapezoid(self.recall, self.false_alarms))

    @property
    def average_precision(self) -> float:
        return float(np.diff(self.recall) @ self.precision[1:])


def class_curves(sweep: Sweep, k: int) -> dict[int, Curves]:
    """For each class that the test rows have, along with some other class."""
    shares, truth = sweep.shares(k), sweep.truth
    present = np.unique(truth).tolist()
    return {number: _curves(shares[:, number], truth == number) for number in present if len(present) > 1}


def _curves(shares: Floats, positive: Bools) -> Curves:
    _, level = np.unique(-shares.round(12), return_inverse=True)  # rounding noise is not a threshold
    called, hits = np.cumsum(np.bincount(level)), np.cumsum(np.bincount(level, positive))
    misses = called - hits
    return Curves(np.r_[0, misses / misses[-1]], np.r_[0, hits / hits[-1]], np.r_[1, hits / called])
