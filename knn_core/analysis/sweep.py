"""Test the model: predict the test rows with every K, from one search, and score those predictions."""

from dataclasses import dataclass, field, replace
from typing import cast

import numpy as np

from knn_core.analysis.scorer import Scorer, score_each_k
from knn_core.arrays import Array, Floats, Ints
from knn_core.experiment import Experiment
from knn_core.runtime.lazy import cached_property
from knn_core.runtime.parallel import Progress
from knn_core.settings import Settings
from knn_core.splits.plan import COPIES, GROUP, LAST, SAMPLE_ROWS, random_sample, stratified_sample
from knn_core.tables.load import Data, with_settings
from knn_core.tasks.class_results import Scores
from knn_core.tasks.number_results import Errors
from knn_core.tasks.results import Conditions, Result, effective_sample_size
from knn_core.tasks.scores import ACCURACY, Score

TRAINING_ROWS = SAMPLE_ROWS // 2
"""The training curve is scored on a sample of this many rows."""

_ROWS_FOR_TIES = 100


@dataclass(frozen=True)
class Sweep:
    """The test rows' predictions at every K. In all its arrays, entry i is for K = i + 1."""

    experiment: Experiment
    predicted: Array  # (k, test rows) class numbers, or numbers
    _curves: dict[Score, Floats] = field(default_factory=dict)

    @cached_property
    def truth(self) -> Array:
        return self.experiment.dataset.targets[self.experiment.test]

    @cached_property
    def correct(self) -> Ints:
        """The number of test rows that each K gets right."""
        return (self.predicted == self.truth).sum(axis=1)

    def curve(self, score: Score) -> Floats:
        """Return the score at each K. It cannot be AUC, which needs more than the predictions."""
        if score not in self._curves:
            self._curves[score] = np.array([score.of(line, self.truth) for line in self.predicted])
        return self._curves[score]

    def result(self, k: int) -> Result:
        """Return the full result for one K."""
        experiment, predicted, conditions = self.experiment, self.predicted[k - 1], self._conditions
        # On later rows or other subjects, the training rows' commonest answer is too easy to beat.
        guessed_from = experiment.test if experiment.split_kind in (GROUP, LAST) else experiment.train
        if experiment.split_kind == LAST:
            outcomes = experiment.task.outcomes(predicted, experiment.test, guessed_from)
            in_time_order = outcomes[experiment.plan.in_order(experiment.test)]
            conditions = replace(conditions, independent_rows=effective_sample_size(in_time_order))
        return experiment.task.result(predicted, experiment.train, experiment.test, guessed_from, conditions)

    def scores(self, k: int) -> Scores:
        """Return the result, for a caller that knows the target to be classes."""
        return cast(Scores, self.result(k))

    def errors(self, k: int) -> Errors:
        """Return the result, for a caller that knows the target to be a number."""
        return cast(Errors, self.result(k))

    def worst_first(self, k: int) -> Ints:
        """Order the positions among the test rows from the worst prediction to the best."""
        row_scores = self.experiment.usual_score.row_scores(self.predicted[k - 1], self.truth)
        return np.argsort(row_scores, kind="stable")

    def in_cell(self, k: int, true: int, predicted: int) -> Ints:
        """Return the positions among the test rows that one cell of the confusion table counts."""
        return np.flatnonzero((self.truth == true) & (self.predicted[k - 1] == predicted))

    def table(self) -> list[dict[str, float]]:
        """Return the main figures for each K."""
        return [{"k": k, **self.result(k).figures()} for k in range(1, len(self.predicted) + 1)]

    @cached_property
    def _conditions(self) -> Conditions:
        experiment, plan, dataset = self.experiment, self.experiment.plan, self.experiment.dataset
        return Conditions(
            independent_rows=plan.count_groups(experiment.test) if experiment.split_kind in (COPIES, GROUP) else None,
            split=experiment.split_kind,
            tested_on=experiment.tested_on,
            notes=experiment.task.split_notes(*experiment.split, has_test_file=dataset.test_start is not None),
            unseen=plan.seen is None or experiment.test[0] not in plan.seen,
            overlap=plan.seen is not None,
            questions=tuple(map(str, dataset.origin.questions)),
        )


def evaluate(data: Data, settings: Settings | None = None, progress: Progress = None) -> Scores | Errors:
    """Split the rows, fit the model and score it on the test rows, as the dashboard does.

    Args:
        data: a dataset, or anything that `load_table` takes.
        settings: left out, they are the defaults, or those of a saved run.
        progress: a function that is called with the share of the work done.

    Returns:
        `Scores` for classes, and `Errors` for a number.
    """
    dataset, settings = with_settings(data, settings)
    experiment = Experiment(dataset, settings)
    return cast(Scores | Errors, sweep(experiment, progress).result(settings.k))


def sweep(experiment: Experiment, progress: Progress = None) -> Sweep:
    """Predict the test rows with every K up to the experiment's."""
    scorer = Scorer(experiment.usual_score, [experiment.settings])
    (predicted,) = scorer.answers_for(experiment, experiment.test, progress)
    return Sweep(experiment.without_model(), predicted)


def training_curve(experiment: Experiment, score: Score = ACCURACY, progress: Progress = None) -> Floats:
    """Score each K on a sample of the training rows. Each is its own nearest neighbour, so the scores flatter."""
    rows = stratified_sample(experiment.train, experiment.dataset.strata, TRAINING_ROWS)
    return score_each_k(experiment, rows, score, progress)


def tie_notes(experiment: Experiment) -> dict[int, str]:
    """Return a few words for each K at which the tie rule shapes the curve, judging by a sample of the test rows."""
    points = experiment.points(random_sample(experiment.test, _ROWS_FOR_TIES))
    return experiment.task.tie_notes(experiment.model, experiment.settings, points)
