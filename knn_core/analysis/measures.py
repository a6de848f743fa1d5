"""The three scores that K can be chosen by. Each is a weighted mean of what the single rows earn."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from knn_core.arrays import Array, Floats, Ints
from knn_core.errors import require_choice
from knn_core.experiment import Experiment, rare_class
from knn_core.parallel import Progress
from knn_core.settings import Settings
from knn_core.splits import thinned
from knn_core.voters import Voters

ACCURACY, BALANCED, AUC = "accuracy", "balanced", "auc"
SCORES = {ACCURACY: "Accuracy", BALANCED: "Balanced accuracy", AUC: "AUC"}

_MOST_SHARES = 10_000_000  # held at once for AUC


def default_score(labels: Ints) -> str:
    return ACCURACY if rare_class(labels) is None else BALANCED


@dataclass(frozen=True)
class Measure:
    """Scores every K under some rules of voting, from one search."""

    score: str
    rules: Sequence[Settings]  # of which only the weights and the cut-off count

    def __post_init__(self) -> None:
        require_choice("The score", self.score, SCORES)

    def answers(self, experiment: Experiment, voters: Voters) -> Array:
        """(rules, k, n) class numbers, or for AUC (rules, classes, k, n) shares of the vote."""
        classifier, rules = experiment.classifier, [experiment.voting(rule) for rule in self.rules]
        if self.score != AUC:
            return experiment.class_numbers(np.array([rule.winners_each_k(voters) for rule in rules]))
        shares = np.zeros((len(rules), len(experiment.dataset.classes), *voters.labels.T.shape), np.float32)
        shares[:, classifier.classes_] = [rule.shares_each_k(voters).round(6) for rule in rules]
        return shares

    def answers_for(self, experiment: Experiment, rows: Ints, progress: Progress = None) -> Array:
        blocks = experiment.poll(experiment.points(rows), lambda voters: self.answers(experiment, voters), progress)
        return np.concatenate(blocks, axis=-1)

    def affordable(self, rows: Ints, labels: Ints, k: int) -> Ints:
        """The rows to score. AUC holds every share, so of a very large table it takes a sample of each class."""
        classes = np.unique(labels[rows])
        most = _MOST_SHARES // (len(self.rules) * (labels.max() + 1) * k)
        if self.score != AUC or len(rows) <= most:
            return rows
        return np.concatenate([thinned(rows[labels[rows] == number], most // len(classes)) for number in classes])

    def earnings(self, answers: Array, truth: Ints) -> Array:
        """(rules, k, n): whether each row is right, or for AUC the share of other classes' rows it outranks."""
        if self.score != AUC:
            return answers == truth
        earned = np.full((len(answers), *answers.shape[2:]), 0.5, np.float32)
        for number in np.unique(truth) if np.ptp(truth) else ():
            members = truth == number
            for rule, k in np.ndindex(earned.shape[:2]):
                shares = answers[rule, number, k]
                others, own = np.sort(shares[~members]), shares[members]
                below, up_to = (np.searchsorted(others, own, side) for side in ("left", "right"))
                earned[rule, k, members] = (below + up_to) / (2 * len(others))
        return earned

    def strata(self, truth: Ints) -> Ints:
        """The sets of rows that count equally, however large each is."""
        return np.zeros_like(truth) if self.score == ACCURACY else truth

    def guessing(self, truth: Ints) -> float:
        """The score of always answering the commonest class."""
        sizes = np.bincount(truth)
        return {ACCURACY: sizes.max() / len(truth), BALANCED: 1 / np.count_nonzero(sizes), AUC: 0.5}[self.score]


def worth(strata: Ints) -> Floats:
    """What each row can add to a score in which every stratum has the same total."""
    sizes = np.bincount(strata)
    return 1 / (sizes[strata] * np.count_nonzero(sizes))


def row_weights(score: str, truth: Ints) -> Floats:
    return np.ones(len(truth)) if score == ACCURACY else worth(truth)


def total(earned: Array, worths: Floats) -> Floats:
    """(k, n) earnings -> (k,) scores. Line by line, so that the earnings are never all held as floats."""
    return np.array([line @ worths for line in earned]) / worths.sum()


def score_each_k(experiment: Experiment, rows: Ints, score: str, progress: Progress = None) -> Floats:
    """(k,) the score on these rows."""
    measure, labels = Measure(score, [experiment.settings]), experiment.dataset.labels
    rows = measure.affordable(rows, labels, experiment.settings.k)
    earned = measure.earnings(measure.answers_for(experiment, rows, progress), labels[rows])[0]
    return total(earned, row_weights(score, labels[rows]))
