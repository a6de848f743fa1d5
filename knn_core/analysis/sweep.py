"""The test rows' predictions at every K, from one search."""

from dataclasses import dataclass, replace

import numpy as np

from knn_core.analysis.measures import (
    ACCURACY,
    BALANCED,
    RMSE,
    Measure,
    default_score,
    plain_earnings,
    score_each_k,
    score_of,
)
from knn_core.arrays import Array, Floats, Ints
from knn_core.dataset import Quantity
from knn_core.errors import listed
from knn_core.experiment import Experiment, rare_class
from knn_core.runtime.lazy import cached_property
from knn_core.runtime.parallel import Progress
from knn_core.settings import Settings
from knn_core.splits.plan import COPIES, GROUP, LAST, SAMPLE_ROWS, sampled, thinned
from knn_core.tables.load import Data, with_settings
from knn_core.tasks.class_results import Scores, Tested, independent_rows
from knn_core.tasks.number_results import Errors

TRAINING_ROWS = SAMPLE_ROWS // 2

_MANY_TIES = 0.3  # of the votes


@dataclass(frozen=True)
class Sweep:
    experiment: Experiment
    predicted: Array  # (k, test rows) class numbers, or numbers

    @cached_property
    def truth(self) -> Array:
        return self.experiment.dataset.targets[self.experiment.test]

    @cached_property
    def correct(self) -> Ints:
        return (self.predicted == self.truth).sum(axis=1)

    @property
    def accuracy(self) -> Floats:
        return self.correct / len(self.experiment.test)

    def curve(self, score: str) -> Floats:
        """(k,) accuracy, balanced accuracy or RMSE."""
        return self.accuracy if score == ACCURACY else self._other_curve

    @cached_property
    def _other_curve(self) -> Floats:
        score = BALANCED if self.experiment.dataset.has_classes else RMSE
        return np.array([score_of(score, line, self.truth) for line in self.predicted])

    def result(self, k: int) -> Scores | Errors:
        return self.scores(k) if self.experiment.dataset.has_classes else self.errors(k)

    def scores(self, k: int) -> Scores:
        classes = self.experiment.dataset.classes
        confusion = np.bincount(self.truth * len(classes) + self.predicted[k - 1], minlength=len(classes) ** 2)
        tested = self._tested_with(self.predicted[k - 1] == self.truth)
        return Scores(classes, confusion.reshape(len(classes), -1), *self._commonest_and_rare, **vars(tested))

    def errors(self, k: int) -> Errors:
        target = self.experiment.dataset.target
        assert isinstance(target, Quantity)
        guess, predicted = float(self._guessed_from.mean()), self.predicted[k - 1]
        tested = self._tested_with((guess - self.truth) ** 2 - (predicted - self.truth) ** 2)
        return Errors(self.truth, predicted, guess, target.shown, **vars(tested))

    @property
    def _guessed_from(self) -> Array:
        """The targets behind the baseline. On later rows or other subjects, training's answer is too easy to beat."""
        experiment = self.experiment
        return self.truth if experiment.split_kind in (GROUP, LAST) else experiment.dataset.targets[experiment.train]

    @cached_property
    def _commonest_and_rare(self) -> tuple[int, int | None]:
        known = self.experiment.dataset.labels[self.experiment.train]
        return int(np.bincount(self._guessed_from).argmax()), rare_class(known)

    def _tested_with(self, outcomes: Array) -> Tested:
        if self.experiment.split_kind != LAST:
            return self._tested
        in_order = self.experiment.plan.in_order(self.experiment.test)
        return replace(self._tested, units=independent_rows(outcomes[in_order]))

    @cached_property
    def _tested(self) -> Tested:
        experiment, plan = self.experiment, self.experiment.plan
        return Tested(
            units=plan.count_units(experiment.test) if experiment.split_kind in (COPIES, GROUP) else None,
            split=experiment.split_kind,
            tested_on=experiment.tested_on,
            notes=class_notes(experiment) if experiment.dataset.has_classes else (),
            unseen=plan.seen is None or experiment.test[0] not in plan.seen,
            overlap=plan.seen is not None,
            questions=tuple(map(str, experiment.dataset.origin.questions)),
        )

    def worst_first(self, k: int) -> Ints:
        """Places among the test rows."""
        return np.argsort(plain_earnings(self.predicted[k - 1], self.truth), kind="stable")

    def in_cell(self, k: int, true: int, predicted: int) -> Ints:
        """The places among the test rows that one cell of the confusion table counts."""
        return np.flatnonzero((self.truth == true) & (self.predicted[k - 1] == predicted))

    def table(self, ks: range | None = None) -> list[dict[str, float]]:
        ks = ks or range(1, len(self.correct) + 1)
        if not self.experiment.dataset.has_classes:
            errors = {k: self.errors(k) for k in ks}
            return [{"k": k, "total": e.total, "rmse": e.rmse, "mae": e.mae, "r2": e.r2} for k, e in errors.items()]
        balanced, rows = self.curve(BALANCED).tolist(), len(self.experiment.test)
        return [
            {"k": k, "correct": right, "total": rows, "accuracy": right / rows, "balanced_accuracy": balanced[k - 1]}
            for k, right in zip(ks, self.correct[ks.start - 1 :].tolist(), strict=False)
        ]


def evaluate(data: Data, settings: Settings | None = None, progress: Progress = None) -> Scores | Errors:
    """Split, fit and score, as the dashboard does: `Scores` for classes, and `Errors` for a number."""
    dataset, settings = with_settings(data, settings)
    experiment = Experiment(dataset, settings)
    return sweep(experiment, progress).result(experiment.settings.k)


def sweep(experiment: Experiment, progress: Progress = None) -> Sweep:
    measure = Measure(default_score(experiment.dataset.targets[experiment.train]), [experiment.settings])
    return Sweep(experiment.without_model(), measure.answers_for(experiment, experiment.test, progress)[0])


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
    if not experiment.dataset.has_classes:
        return {}
    settings, voting = experiment.settings, experiment.classifier.voting_
    if settings.weights != "uniform" or settings.balance or settings.cutoff or settings.k < 2:
        return {}
    to_nearest = settings.ties in ("shared", "nearest")
    notes = {2: "acts as K = 1: the nearer row wins a tie"} if to_nearest else {}
    voters = experiment.voters(experiment.points(thinned(experiment.test, 100)))
    tied = (voting.leading(voting.shares_each_k(voters)).sum(axis=0) > 1).mean(axis=1)
    winner = "the nearest" if to_nearest else "one class"
    swamped = np.flatnonzero(np.minimum(tied[1:], tied[:-1]) > _MANY_TIES) + 2  # not just at an even K
    return dict.fromkeys(swamped.tolist(), f"many votes tie; {winner} wins") | notes
