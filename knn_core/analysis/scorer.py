"""Score every K, under several rules of voting, from a single search."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from knn_core.arrays import Array, Floats, Ints
from knn_core.experiment import Experiment
from knn_core.runtime.parallel import Progress
from knn_core.search.ranking import Neighbours
from knn_core.settings import Settings
from knn_core.splits.plan import random_sample
from knn_core.tasks.scores import Score

_MOST_SHARES = 10_000_000  # held in memory at once for AUC


@dataclass(frozen=True)
class Scorer:
    """Gets from a model the answers that a score needs."""

    score: Score
    rules: Sequence[Settings]  # only their weights and their cut-offs matter

    def answers(self, experiment: Experiment, neighbours: Neighbours) -> Array:
        """Return the (rules, k, n) predictions, or for AUC the (rules, classes, k, n) shares of the vote."""
        return experiment.task.answers_each_k(experiment.model, neighbours, self.rules, self.score.needs_shares)

    def answers_for(self, experiment: Experiment, rows: Ints, progress: Progress = None) -> Array:
        """Find the neighbours of these rows, and return their `answers`."""
        blocks = experiment.search(experiment.points(rows), lambda found: self.answers(experiment, found), progress)
        return np.concatenate(blocks, axis=-1)

    def affordable(self, rows: Ints, strata: Ints, k: int) -> Ints:
        """Return the rows to score. AUC keeps every share, so from a very large table it samples each class."""
        if not self.score.needs_shares:
            return rows
        most = _MOST_SHARES // (len(self.rules) * (strata.max() + 1) * k)
        if len(rows) <= most:
            return rows
        classes = np.unique(strata[rows])
        return np.concatenate([random_sample(rows[strata[rows] == number], most // len(classes)) for number in classes])


def score_each_k(experiment: Experiment, rows: Ints, score: Score, progress: Progress = None) -> Floats:
    """Score the model on these rows. Entry i of the result is for K = i + 1."""
    scorer, dataset = Scorer(score, [experiment.settings]), experiment.dataset
    rows = scorer.affordable(rows, dataset.strata, experiment.settings.k)
    truth = dataset.targets[rows]
    (row_scores,) = score.row_scores(scorer.answers_for(experiment, rows, progress), truth)
    scores: Floats = score.from_mean(weighted_means(row_scores, score.row_weights(truth)))
    return scores


def weighted_means(row_scores: Array, weights: Floats) -> Floats:
    """Average each line of the (k, n) scores. Going line by line avoids holding them all as floats."""
    return np.array([line @ weights for line in row_scores]) / weights.sum()
