"""The test rows' predictions at every K, from one search."""

from dataclasses import dataclass, replace

import numpy as np

from knn_core.analysis.measures import ACCURACY, BALANCED, score_each_k, total, worth
from knn_core.analysis.scores import Scores
from knn_core.arrays import Floats, Ints
from knn_core.errors import listed
from knn_core.experiment import Experiment, rare_class
from knn_core.lazy import cached_property
from knn_core.parallel import Progress
from knn_core.settings import Settings
from knn_core.splits import COPIES, GROUP, SAMPLE_ROWS, sampled, thinned
from knn_core.tables.load import Data, as_dataset

TRAINING_ROWS = SAMPLE_ROWS // 2

_MANY_TIES = 0.3  # of the votes


@dataclass(frozen=True)
class Sweep:
    experiment: Experiment
    predicted: Ints  # (k, test rows) class numbers
    correct: Ints  # (k,)

    @property
    def truth(self) -> Ints:
        return self.experiment.dataset.labels[self.experiment.test]

    @property
    def accuracy(self) -> Floats:
        return self.correct / len(self.experiment.test)

    def curve(self, score: str) -> Floats:
        """(k,) accuracy or balanced accuracy."""
        return self.accuracy if score == ACCURACY else self._balanced

    @cached_property
    def _balanced(self) -> Floats:
        return total(self.predicted == self.truth, worth(self.truth))

    def scores(self, k: int) -> Scores:
        count = len(self.experiment.dataset.classes)
        confusion = np.bincount(self.truth * count + self.predicted[k - 1], minlength=count * count)
        return replace(self._for_any_k, confusion=confusion.reshape(count, count))

    @cached_property
    def _for_any_k(self) -> Scores:
        experiment, dataset, plan = self.experiment, self.experiment.dataset, self.experiment.plan
        known = dataset.labels[experiment.train]
        in_units = experiment.split_kind in (COPIES, GROUP)
        return Scores(
            dataset.classes,
            np.empty((0, 0), int),
            majority=int(np.bincount(known).argmax()),
            rare=rare_class(known),
            units=plan.count_units(experiment.test) if in_units else None,
            split=experiment.split_kind,
            tested_on=experiment.tested_on,
            notes=class_notes(experiment),
            unseen=plan.seen is None or experiment.test[0] not in plan.seen,
            overlap=plan.seen is not None,
        )

    def mistakes_first(self, k: int) -> tuple[Ints, int]:
        """Places among the test rows, and how many of them are mistakes."""
        right = self.predicted[k - 1] == self.truth
        return np.argsort(right, kind="stable"), int((~right).sum())

    def in_cell(self, k: int, true: int, predicted: int) -> Ints:
        """The places among the test rows that one cell of the confusion table counts."""
        return np.flatnonzero((self.truth == true) & (self.predicted[k - 1] == predicted))

    def table(self, ks: range | None = None) -> list[dict[str, float]]:
        ks = ks or range(1, len(self.correct) + 1)
        balanced, rows = self.curve(BALANCED).tolist(), len(self.experiment.test)
        return [
            {"k": k, "correct": right, "total": rows, "accuracy": right / rows, "balanced_accuracy": balanced[k - 1]}
            for k, right in zip(ks, self.correct[ks.start - 1 :].tolist(), strict=False)
        ]


def evaluate(data: Data, settings: Settings | None = None, progress: Progress = None) -> Scores:
    """Split, fit and score, as the dashboard does."""
    dataset = as_dataset(data)
    experiment = Experiment(dataset, settings or dataset.origin.settings)
    return sweep(experiment, progress).scores(experiment.settings.k)


def sweep(experiment: Experiment, progress: Progress = None) -> Sweep:
    blocks = experiment.poll(experiment.points(experiment.test), experiment.classifier.voting_.winners_each_k, progress)
    predicted = experiment.class_numbers(np.concatenate(blocks, axis=1))
    return Sweep(
        experiment.without_model(), predicted, (predicted == experiment.dataset.labels[experiment.test]).sum(axis=1)
    )


def training_curve(experiment: Experiment, score: str = ACCURACY, progress: Progress = None) -> Floats:
    """(k,) the score on a sample of the training rows. Each is its own nearest neighbour, so it flatters."""
    return score_each_k(
        experiment, sampled(experiment.train, experiment.dataset.strata, TRAINING_ROWS), score, progress
    )


def class_notes(experiment: Experiment) -> tuple[str, ...]:
    """Classes that the split has left on one side only."""
    dataset = experiment.dataset
    trained, tested = (set(np.unique(dataset.labels[rows]).tolist()) for rows in experiment.split)
    notes = []
    if untested := [dataset.classes[number] for number in sorted(trained - tested)]:
        notes.append(f"The class {listed(untested)} is never tested: no test row has it.")
    if dataset.test_start is None and (untrained := [dataset.classes[number] for number in sorted(tested - trained)]):
        notes.append(f"The class {listed(untrained)} cannot be predicted: no training row has it.")
    return tuple(notes)


def tie_notes(experiment: Experiment) -> dict[int, str]:
    """K -> why the tie rule shapes the curve there. It is judged on a sample of the test rows."""
    settings, voting = experiment.settings, experiment.classifier.voting_
    if settings.weights != "uniform" or settings.balance or settings.cutoff or settings.k < 2:
        return {}
    to_nearest = settings.ties in ("shared", "nearest")
    notes = {2: "acts as K = 1: the nearer row wins a tie"} if to_nearest else {}
    voters = experiment.voters(experiment.points(thinned(experiment.test, 100)))
    tied = (voting.leading(voting.shares_each_k(voters)).sum(axis=0) > 1).mean(axis=1)
    winner = "the nearest class" if to_nearest else "one fixed class"
    swamped = np.flatnonzero(np.minimum(tied[1:], tied[:-1]) > _MANY_TIES) + 2  # not just at an even K
    return dict.fromkeys(swamped.tolist(), f"many votes tie, and go to {winner}") | notes
