"""Cross-validate candidate settings for Tune, and pick the plainest candidate that no other clearly beats."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from knn_core.analysis.scorer import Scorer
from knn_core.analysis.validation import Fit, HeldOut, hold_out_in_turn
from knn_core.arrays import Floats, Ints
from knn_core.dataset import Dataset
from knn_core.experiment import Experiment
from knn_core.runtime.parallel import Progress
from knn_core.settings import Cutoff, Settings
from knn_core.splits.plan import SAMPLE_ROWS, Plan
from knn_core.tasks.classification import rare_class
from knn_core.tasks.scores import BALANCED, Score, first_best

_FOLDS = 5
_CUTOFF_PRICE = 0.05  # of balanced accuracy, for the false alarms that it brings
_SMOOTHING_WIDTH = 0.3  # in the logarithm of K


@dataclass(frozen=True, eq=False)
class Trial:
    """One candidate's settings and its cross-validated score."""

    settings: Settings
    score: float
    contributions: Floats  # each row's or subject's part of the score, averaged over the nearest Ks
    rows: int

    @property
    def steady_score(self) -> float:
        """The score averaged over the nearest Ks. Candidates are compared by it, as it owes less to luck."""
        return float(self.contributions.sum())

    def clearly_beats(self, other: "Trial", errors: float) -> bool:
        """Whether it leads the other by so many standard errors of the difference, and by one row more."""
        leads = self.contributions - other.contributions
        standard_error, one_row = leads.std() * np.sqrt(len(leads)), abs(self.steady_score) / self.rows
        return bool(leads.sum() > errors * standard_error + one_row)


def plainest(trials: Sequence[Trial], errors: float = 0.5) -> Trial:
    """Return the first trial that the best does not clearly beat. The trials must be listed from the plainest."""
    best = max(trials, key=lambda trial: trial.steady_score)
    return next(trial for trial in trials if not best.clearly_beats(trial, errors))


@dataclass(frozen=True)
class Bench:
    """Cross-validates candidates on the same rows and in the same folds, so that they can be compared."""

    dataset: Dataset
    rows: Ints
    score: Score
    most_k: int
    fit: Fit = Experiment

    def best(self, distance: Settings, progress: Progress = None) -> Trial:
        """Find the weights, the cut-off and the K that best suit this way of measuring distance."""
        rules = [
            replace(distance, k=self.most_k, weights=weights, cutoff=cutoff)
            for cutoff in self._cutoffs()
            for weights in ("uniform", "distance", "squared")
        ]
        held, trials = self._held_out(rules, progress), []
        subjects, weights = (self.dataset.plan or Plan()).subjects(held.rows), held.weights
        for rule, row_scores in zip(rules, held.row_scores, strict=True):
            smoothing = _smoothing(len(row_scores))
            line = first_best(smoothing @ (row_scores @ weights))
            contributions = (smoothing[line] @ row_scores) * weights
            if rule.cutoff:
                contributions -= _CUTOFF_PRICE / len(weights)
            if subjects is not None:  # a subject's rows are right or wrong together
                contributions = np.bincount(np.unique(subjects, return_inverse=True)[1], contributions)
            best = replace(rule, k=line + 1)
            if best.k == 1:  # one neighbour has all the weight anyway
                best = replace(best, weights="uniform")
            score = float(self.score.from_mean(row_scores[line] @ weights))
            trials.append(Trial(best, score, contributions, len(weights)))
        plain = plainest([trial for trial in trials if not trial.settings.cutoff])
        with_cutoff = [trial for trial in trials if trial.settings.cutoff]
        return plainest([plain, plainest(with_cutoff, errors=0)]) if with_cutoff else plain

    def each_k(self, settings: Settings) -> list[float]:
        """Return the score of these settings with every K up to theirs."""
        held = self._held_out([settings])
        scores = [float(self.score.from_mean(line @ held.weights)) for line in held.row_scores[0]]
        return scores + scores[-1:] * (settings.k - len(scores))  # a fold may have fewer rows than K

    def _held_out(self, rules: list[Settings], progress: Progress = None) -> HeldOut:
        folds = min(_FOLDS, (self.dataset.plan or Plan()).most_folds(self.rows))
        scorer = Scorer(self.score, rules)
        return hold_out_in_turn(self.dataset, rules[0], self.rows, folds, scorer, progress, SAMPLE_ROWS, self.fit)

    def _cutoffs(self) -> list[Cutoff | None]:
        """List the cut-offs to try, down to the rare class's share of the rows, where balanced accuracy should peak."""
        labels = self.dataset.strata[self.rows]
        if self.score is not BALANCED or (rare := rare_class(labels)) is None:
            return [None]
        sizes = np.bincount(labels)
        least = sizes[rare] / (sizes[rare] + sizes.max())
        return [
            None,
            *(Cutoff(self.dataset.classes[rare], float(f"{share:.2g}")) for share in np.geomspace(0.5, least, 4)[1:]),
        ]


def _smoothing(count: int) -> Floats:
    """Make a (k, k) matrix that averages over nearby Ks. Each line is a bell curve with a spike at its own K."""
    logs = np.log(np.arange(2, count + 2))
    bells = np.exp(-0.5 * ((logs[:, None] - logs) / _SMOOTHING_WIDTH) ** 2) / np.exp(logs)
    return 0.75 * bells / bells.sum(axis=1, keepdims=True) + 0.25 * np.eye(count)
