"""ROC and precision-recall curves: what happens as the vote share needed to call a class is lowered."""

from dataclasses import dataclass

import numpy as np

from knn_core.arrays import Bools, Floats
from knn_core.experiment import Experiment
from knn_core.runtime.parallel import Progress
from knn_core.search.ranking import Neighbours


@dataclass(frozen=True)
class Curves:
    """The curves of one class against the rest. The arrays run from the highest cut-off down to the lowest."""

    cutoffs: Floats
    false_alarms: Floats
    recall: Floats
    precision: Floats

    @property
    def auc(self) -> float:
        """The area under the ROC curve."""
        return float(np.trapezoid(self.recall, self.false_alarms))

    @property
    def average_precision(self) -> float:
        return float(np.diff(self.recall) @ self.precision[1:])


def class_curves(experiment: Experiment, number: int, progress: Progress = None) -> Curves | None:
    """Work out the curves of the class with this number. There are none unless the test rows have it and another."""
    positive = experiment.dataset.labels[experiment.test] == number
    if positive.all() or not positive.any():
        return None

    def shares_of_class(found: Neighbours) -> Floats:
        _, shares = experiment.task.answers(experiment.model, found, experiment.settings.k)
        return shares[:, number].copy()

    blocks = experiment.search(experiment.points(experiment.test), shares_of_class, progress)
    return _curves(np.concatenate(blocks), positive)


def _curves(shares: Floats, positive: Bools) -> Curves:
    """Lower the cut-off past each distinct share in turn, and count the true and false positives so far."""
    negated_cutoffs, step_of_row = np.unique(-shares.round(12), return_inverse=True)  # rounding noise is no cut-off
    called = np.cumsum(np.bincount(step_of_row))
    true_positives = np.cumsum(np.bincount(step_of_row, positive))
    false_positives = called - true_positives
    return Curves(
        cutoffs=np.r_[1, -negated_cutoffs],
        false_alarms=np.r_[0, false_positives / false_positives[-1]],
        recall=np.r_[0, true_positives / true_positives[-1]],
        precision=np.r_[1, true_positives / called],
    )
