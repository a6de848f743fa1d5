"""Measure how much the score owes to each feature, and to the luck of the split.

If there are very many test rows, a sample of them is scored.
"""

from dataclasses import dataclass, replace

import numpy as np

from knn_core.arrays import Floats
from knn_core.dataset import Dataset
from knn_core.experiment import Experiment, split_rows
from knn_core.runtime.parallel import Progress, part_of
from knn_core.settings import MAX_SEED, Settings
from knn_core.splits.choice import with_split_plan
from knn_core.splits.plan import SAMPLE_ROWS, stratified_sample
from knn_core.tasks.scores import Score

RESHUFFLES = 30


@dataclass(frozen=True)
class Importance:
    """The permutation importance of each feature."""

    names: tuple[str, ...]  # most important first
    score: Score
    drops: Floats  # (features, repeats) how much worse it gets when the feature is shuffled among the test rows

    @property
    def mean(self) -> Floats:
        return self.drops.mean(axis=1)


def importance_repeats(experiment: Experiment) -> int:
    """Decide how often to shuffle each feature. A large table needs fewer repeats, and each takes longer."""
    return int(np.clip(40_000 // (min(len(experiment.test), SAMPLE_ROWS) * len(experiment.dataset.features)), 1, 5))


def permutation_importance(experiment: Experiment, progress: Progress = None) -> Importance:
    """Shuffle one feature at a time among the test rows, and measure how much worse the score gets."""
    dataset, random = experiment.dataset, np.random.RandomState(experiment.settings.seed)
    test = stratified_sample(experiment.test, dataset.strata, SAMPLE_ROWS)
    values, truth = dataset.take(test), dataset.targets[test]
    before, score = experiment.predict(values), experiment.usual_score
    orders = [random.permutation(len(truth)) for _ in range(importance_repeats(experiment))]
    drops = np.zeros((len(dataset.features), len(orders)))
    for step, (place, repeat) in enumerate(np.ndindex(drops.shape)):
        shuffled = values[orders[repeat], place]
        moved = np.flatnonzero(shuffled != values[:, place])  # the other rows keep their prediction
        rows = values[moved]
        rows[:, place] = shuffled[moved]
        after = before.copy()
        after[moved] = experiment.predict(rows, part_of(progress, step, drops.size))
        drops[place, repeat] = score.gain(score.of(after, truth), score.of(before, truth))
    order = np.argsort(-drops.mean(axis=1), kind="stable")
    return Importance(tuple(dataset.features[place].name for place in order), score, drops[order])


def reshuffled(settings: Settings, count: int) -> list[Settings]:
    """Return these settings, and then the same with each following seed."""
    return [replace(settings, seed=(settings.seed + step) % (MAX_SEED + 1)) for step in range(count)]


def reshuffle_scores(dataset: Dataset, settings: Settings, score: Score, progress: Progress = None) -> Floats:
    """Return the test scores of RESHUFFLES different splits, beginning with the current one."""
    dataset, results = with_split_plan(dataset, settings), []
    for step, run in enumerate(reshuffled(settings, RESHUFFLES)):
        split = split_rows(dataset, run)
        experiment = Experiment(dataset, replace(run, k=min(run.k, len(split[0]))), split)  # groups differ in size
        test = stratified_sample(experiment.test, dataset.strata, SAMPLE_ROWS)
        predicted = experiment.predict(dataset.take(test), part_of(progress, step, RESHUFFLES))
        results.append(score.of(predicted, dataset.targets[test]))
    return np.array(results)
