"""Try ways of measuring distance on held-out training rows, and pick the plainest that none clearly beats."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from knn_core.analysis.measures import BALANCED, Measure, as_score
from knn_core.analysis.validation import Fit, HeldOut, hold_out_in_turn
from knn_core.arrays import Floats, Ints
from knn_core.dataset import Dataset
from knn_core.experiment import Experiment, rare_class
from knn_core.runtime.parallel import Progress
from knn_core.settings import Cutoff, Settings
from knn_core.splits.plan import SAMPLE_ROWS, Plan

_FOLDS = 5
_CUTOFF_PRICE = 0.05  # of balanced accuracy, for the false alarms that it brings
_BLUR = 0.3  # in the logarithm of K


@dataclass(frozen=True, eq=False)
class Trial:
    settings: Settings
    score: float
    credits: Floats  # each row's or subject's part of the score, blurred over the nearest Ks
    rows: int

    @property
    def steady_score(self) -> float:
        """What picks go by, since the score of a single K owes more to luck."""
        return float(self.credits.sum())

    def clearly_beats(self, other: "Trial", errors: float) -> bool:
        """By a row more than so many standard errors of the difference."""
        leads = self.credits - other.credits
        return bool(leads.sum() > errors * leads.std() * np.sqrt(len(leads)) + abs(self.steady_score) / self.rows)


def plainest(trials: Sequence[Trial], errors: float = 0.5) -> Trial:
    """`trials` are of the same rows, and plainer ones come first."""
    best = max(trials, key=lambda trial: trial.steady_score)
    return next(trial for trial in trials if not best.clearly_beats(trial, errors))


@dataclass(frozen=True)
class Bench:
    """Rows on which all trials meet the same folds."""

    dataset: Dataset
    rows: Ints
    score: str
    most_k: int
    fit: Fit = Experiment

    def best(self, space: Settings, progress: Progress = None) -> Trial:
        """These settings with the weights, the cut-off and the K that suit them."""
        rules = [
            replace(space, k=self.most_k, weights=weights, cutoff=cutoff)
            for cutoff in self._cutoffs()
            for weights in ("uniform", "distance", "squared")
        ]
        held, trials = self._held_out(rules, progress), []
        subjects, worths = (self.dataset.plan or Plan()).subjects(held.rows), held.worths
        for rule, earned in zip(rules, held.earned, strict=True):
            blur = _blur(len(earned))
            line = int(_first_best(blur @ (earned @ worths)))
            rule = rule if line else replace(rule, weights="uniform")  # one neighbour has all the weight anyway
            credits = (blur[line] @ earned) * worths - _CUTOFF_PRICE * bool(rule.cutoff) / len(worths)
            if subjects is not None:  # a subject's rows are right or wrong together
                credits = np.bincount(np.unique(subjects, return_inverse=True)[1], credits)
            score = float(as_score(self.score, earned[line] @ worths))
            trials.append(Trial(replace(rule, k=line + 1), score, credits, len(worths)))
        plain = plainest([trial for trial in trials if not trial.settings.cutoff])
        with_cutoff = [trial for trial in trials if trial.settings.cutoff]
        return plainest([plain, plainest(with_cutoff, errors=0)]) if with_cutoff else plain

    def each_k(self, settings: Settings) -> list[float]:
        """The score of these settings with every K up to theirs."""
        held = self._held_out([settings])
        scores = [float(as_score(self.score, line @ held.worths)) for line in held.earned[0]]
        return scores + scores[-1:] * (settings.k - len(scores))  # a fold may have fewer rows than K

    def _held_out(self, rules: list[Settings], progress: Progress = None) -> HeldOut:
        folds = min(_FOLDS, (self.dataset.plan or Plan()).most_folds(self.rows))
        measure = Measure(self.score, rules)
        return hold_out_in_turn(self.dataset, rules[0], self.rows, folds, measure, progress, SAMPLE_ROWS, self.fit)

    def _cutoffs(self) -> list[Cutoff | None]:
        """From none down to the rare class's own share of the rows, where balanced accuracy should peak."""
        labels = self.dataset.strata[self.rows]
        if self.score != BALANCED or (rare := rare_class(labels)) is None:
            return [None]
        sizes = np.bincount(labels)
        least = sizes[rare] / (sizes[rare] + sizes.max())
        return [
            None,
            *(Cutoff(self.dataset.classes[rare], float(f"{share:.2g}")) for share in np.geomspace(0.5, least, 4)[1:]),
        ]


def _first_best(scores: Floats) -> np.intp:
    return (scores >= scores.max() - 1e-12 * abs(scores.max())).argmax()


def _blur(count: int) -> Floats:
    """(k, k): each line is a bell curve around one K, with a spike at that K itself."""
    logs = np.log(np.arange(2, count + 2))
    bells = np.exp(-0.5 * ((logs[:, None] - logs) / _BLUR) ** 2) / np.exp(logs)
    return 0.75 * bells / bells.sum(axis=1, keepdims=True) + 0.25 * np.eye(count)
