"""The scores that K can be chosen by. Each is a weighted mean of what the single rows earn."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from knn_core.amounts import Unit
from knn_core.arrays import Array, Floats, Ints
from knn_core.errors import require_choice
from knn_core.experiment import Experiment, rare_class
from knn_core.runtime.parallel import Progress
from knn_core.search.ranking import Neighbours
from knn_core.settings import Settings
from knn_core.splits.plan import thinned

ACCURACY, BALANCED, AUC, RMSE = "accuracy", "balanced", "auc", "rmse"
SCORES = {ACCURACY: "Accuracy", BALANCED: "Balanced accuracy", AUC: "AUC"}  # for classes
TITLES = SCORES | {RMSE: "RMSE"}

_MOST_SHARES = 10_000_000  # held at once for AUC


def default_score(targets: Array) -> str:
    if targets.dtype.kind == "f":
        return RMSE
    return ACCURACY if rare_class(targets) is None else BALANCED


def checked_score(score: str | None, targets: Array) -> str:
    usual = default_score(targets)
    require_choice("The score", usual if score is None else score, [RMSE] if usual == RMSE else SCORES)
    return score or usual


def as_score(score: str, mean_earnings: Any) -> Any:
    """More is always better among earnings, so a row with a number earns minus its squared error."""
    return np.sqrt(np.abs(mean_earnings)) if score == RMSE else mean_earnings


def gain(score: str, before: Any, after: Any) -> Any:
    return before - after if score == RMSE else after - before


def written(score: str, value: float, unit: Unit) -> str:
    """A score for the user. `unit` is that of the number to predict, which only RMSE needs."""
    return unit.written(value) if score == RMSE else f"{value:.1%}"


def written_gain(score: str, change: float, unit: Unit) -> str:
    if score == RMSE:
        return f"{'−' if change >= 0 else '+'}{unit.written(abs(change))}"
    return f"{change * 100:+.1f} points"


@dataclass(frozen=True)
class Measure:
    """Scores every K under some rules of voting, from one search."""

    score: str
    rules: Sequence[Settings]  # of which only the weights and the cut-off count

    def answers(self, experiment: Experiment, neighbours: Neighbours) -> Array:
        """(rules, k, n) class numbers or numbers, or for AUC (rules, classes, k, n) shares of the vote."""
        if self.score == RMSE:
            averaging = experiment.regressor.averaging_
            return np.array([averaging.under(rule.ballots).means_each_k(neighbours) for rule in self.rules])
        voters = experiment.classifier.training_labels_.look_up(neighbours)
        classifier, rules = experiment.classifier, [experiment.voting(rule) for rule in self.rules]
        if self.score != AUC:
            return experiment.class_numbers(np.array([rule.winners_each_k(voters) for rule in rules]))
        shares = np.zeros((len(rules), len(experiment.dataset.classes), *voters.labels.T.shape), np.float32)
        shares[:, classifier.classes_] = [rule.shares_each_k(voters).round(6) for rule in rules]
        return shares

    def answers_for(self, experiment: Experiment, rows: Ints, progress: Progress = None) -> Array:
        blocks = experiment.search(experiment.points(rows), lambda found: self.answers(experiment, found), progress)
        return np.concatenate(blocks, axis=-1)

    def affordable(self, rows: Ints, labels: Ints, k: int) -> Ints:
        """The rows to score. AUC holds every share, so of a very large table it takes a sample of each class."""
        if self.score != AUC or len(rows) <= (most := _MOST_SHARES // (len(self.rules) * (labels.max() + 1) * k)):
            return rows
        classes = np.unique(labels[rows])
        return np.concatenate([thinned(rows[labels[rows] == number], most // len(classes)) for number in classes])

    def earnings(self, answers: Array, truth: Array) -> Array:
        """(rules, k, n): how right each row is, or for AUC the share of other classes' rows it outranks."""
        if self.score != AUC:
            return plain_earnings(answers, truth)
        earned = np.full((len(answers), *answers.shape[2:]), 0.5, np.float32)
        for number in np.unique(truth) if np.ptp(truth) else ():
            members = truth == number
            for rule, k in np.ndindex(earned.shape[:2]):
                shares = answers[rule, number, k]
                others, own = np.sort(shares[~members]), shares[members]
                below, up_to = (np.searchsorted(others, own, side) for side in ("left", "right"))
                earned[rule, k, members] = (below + up_to) / (2 * len(others))
        return earned

    def strata(self, truth: Array) -> Ints:
        """The sets of rows that count equally, however large each is."""
        return np.zeros(len(truth), int) if self.score in (ACCURACY, RMSE) else truth

    def guessing(self, truth: Array) -> float:
        """The score of always answering the commonest class, or the mean."""
        if self.score == RMSE:
            return float(truth.std())
        sizes = np.bincount(truth)
        return {ACCURACY: sizes.max() / len(truth), BALANCED: 1 / np.count_nonzero(sizes), AUC: 0.5}[self.score]


def worth(strata: Ints) -> Floats:
    """What each row can add to a score in which every stratum has the same total."""
    sizes = np.bincount(strata)
    return 1 / (sizes[strata] * np.count_nonzero(sizes))


def plain_earnings(predicted: Array, truth: Array) -> Array:
    return -((predicted - truth) ** 2) if truth.dtype.kind == "f" else predicted == truth


def row_weights(score: str, truth: Array) -> Floats:
    return np.ones(len(truth)) if score in (ACCURACY, RMSE) else worth(truth)


def score_of(score: str, predicted: Array, truth: Array) -> float:
    """Any score but AUC."""
    return float(as_score(score, np.average(plain_earnings(predicted, truth), weights=row_weights(score, truth))))


def total(earned: Array, worths: Floats) -> Floats:
    """(k, n) earnings -> (k,) scores. Line by line, so that the earnings are never all held as floats."""
    return np.array([line @ worths for line in earned]) / worths.sum()


def score_each_k(experiment: Experiment, rows: Ints, score: str, progress: Progress = None) -> Floats:
    """(k,) the score on these rows."""
    measure, labels = Measure(score, [experiment.settings]), experiment.dataset.targets
    rows = measure.affordable(rows, labels, experiment.settings.k)
    earned = measure.earnings(measure.answers_for(experiment, rows, progress), labels[rows])[0]
    return as_score(score, total(earned, row_weights(score, labels[rows])))
