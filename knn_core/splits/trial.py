"""Score one split against another, to see whether the easier one makes the model look better than it is."""

from collections.abc import Collection
from typing import NamedTuple

import numpy as np

from knn_core.arrays import Floats, Ints
from knn_core.dataset import Dataset
from knn_core.features.encoder import Encoder
from knn_core.settings import Settings
from knn_core.splits.plan import LAST, SAMPLE_ROWS, Plan, Split, random_sample
from knn_core.tasks.lookup import task_for

KS = (5, 1)
"""A trial uses the usual K, and the one that gains most from a near relative among the training rows."""

MOST_TRIED = 6
"""Scoring takes time, so only this many candidates of each kind are tried."""

_FOLDS = 3  # Each fold then trains on about the usual share of the rows.
_STANDARD_ERRORS = 3  # A smaller difference could be luck.
# This is a share of the rows outside the largest class. A mere change of folds can cause a smaller fall.
_WORTH_GUARDING = 0.05


class Outcome(NamedTuple):
    """An outcome holds the score of each tested row under one split.

    A row scores 1 or 0 for a right or wrong class, and minus its squared error for a number.
    """

    plan: Plan
    rows: Ints
    row_scores: Floats  # (len(KS), rows)


class Trial:
    """A trial scores the default model on one dataset, under one plan after another.

    Its seeds are fixed, so that the choice of split does not depend on the settings.
    """

    def __init__(self, dataset: Dataset, without: Collection[str] = ()) -> None:
        """Scale the features once for all the plans. The columns in `without` are not used as features."""
        dataset = dataset.only_features([at for at, f in enumerate(dataset.features) if f.name not in without])
        self._dataset, self._rows = dataset, np.arange(len(dataset))
        self._task = task_for(dataset.target)
        self._tested = random_sample(self._rows, SAMPLE_ROWS)
        encoder = Encoder(dataset.take(self._tested), dataset.features, "zscore")
        self._points = encoder.transform(dataset.values)
        self._outcomes: dict[int, Outcome] = {}

    def run(self, plan: Plan) -> Outcome:
        """Score a plan, or return its outcome if it was scored before.

        A plan is recognized by its groups, which are None for the random one.
        """
        if id(plan.groups) not in self._outcomes:
            self._outcomes[id(plan.groups)] = self._scored(plan)
        return self._outcomes[id(plan.groups)]

    def clear_fall(self, easier: Outcome, stricter: Outcome) -> int | None:
        """Return the index in KS of a K at which the stricter split scores clearly lower, or None.

        The fall is compared with its standard error, which says how much it would vary by luck alone. That error
        is paired, row for row, where both splits test the same rows. The rows of one of the easier split's groups
        count as one observation.
        """
        rows = np.r_[easier.rows, stricter.rows]
        groups = easier.plan.subjects(rows)
        clusters = rows if groups is None else groups
        # If the easier split already keeps groups together, a smaller drop is enough to prefer larger groups.
        enough = _STANDARD_ERRORS if groups is None else _STANDARD_ERRORS - 1
        least = _WORTH_GUARDING * (1 - np.bincount(self._dataset.strata).max() / len(self._rows))
        for k_index in range(len(KS)):
            high, low = easier.row_scores[k_index], stricter.row_scores[k_index]
            deviations = np.r_[(high - high.mean()) / len(high), (low.mean() - low) / len(low)]
            error = np.linalg.norm(np.bincount(clusters, deviations))
            if high.mean() - low.mean() > max(enough * error, least):
                return k_index
        return None

    def _scored(self, plan: Plan) -> Outcome:
        rows, row_scores = [], []
        for train, test in self._splits(plan):
            if len(test):
                rows.append(test)
                row_scores.append(self._row_scores(train, test))
        return Outcome(plan, np.concatenate(rows), np.hstack(row_scores))

    def in_words(self, easier: Outcome, stricter: Outcome, k_index: int) -> str:
        """Put the scores of both splits into words, for the K at this index of KS."""
        means = float(easier.row_scores[k_index].mean()), float(stricter.row_scores[k_index].mean())
        return f"in a separate trial at K = {KS[k_index]} {self._task.both_scores(*means)}"

    def _splits(self, plan: Plan) -> list[Split]:
        """List the splits to score: one hold-out for a split by time, and otherwise one for each fold."""
        strata = self._dataset.strata
        if plan.kind == LAST:
            train, test = plan.hold_out(strata, 1 - 1 / _FOLDS, seed=0)
            return [(train, random_sample(test, SAMPLE_ROWS))]
        folds = plan.folds(self._rows, strata, _FOLDS, seed=0)
        return [(train, np.intersect1d(test, self._tested)) for train, test in folds]

    def _row_scores(self, train: Ints, test: Ints) -> Floats:
        """Fit on the training rows and score each test row. The result has one line for each K in KS."""
        ks = np.minimum(KS, len(train))
        model = self._task.fitted_model(Settings(int(ks.max())), self._points[train], train)
        predicted = model.predict_each_k(self._points[test])[ks - 1]
        return self._task.usual_score(train).row_scores(predicted, self._dataset.targets[test]).astype(float)
