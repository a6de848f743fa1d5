"""Cross-validation on the training rows alone, in folds of the same kind as the split."""

from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np

from knn_core.amounts import Unit
from knn_core.analysis.leave_one_out import fits_needed, left_out_answers
from knn_core.analysis.measures import (
    ACCURACY,
    AUC,
    RMSE,
    TITLES,
    Measure,
    as_score,
    checked_score,
    gain,
    total,
    worth,
    written,
)
from knn_core.arrays import Array, Floats, Ints
from knn_core.dataset import Dataset
from knn_core.errors import KNNLabError
from knn_core.experiment import Experiment, split_rows
from knn_core.runtime.parallel import Progress, part_of, run_blocks
from knn_core.settings import MAX_K, Settings
from knn_core.splits.choice import planned
from knn_core.splits.plan import RANDOM, Plan, Split, sampled
from knn_core.tables.load import Data, with_settings

LEAVE_ONE_OUT = "loo"

Fit = Callable[[Dataset, Settings, Split], Experiment]

_MOST_LEFT_OUT = 300  # each copy, group or moment left out needs a fit of its own; more of them share these folds
_SAME_SCORE = 1e-12


@dataclass(frozen=True, repr=False)
class CrossValidation:
    settings: Settings  # with the best K
    score: str
    scores: Floats  # (k,) entry i is for K = i + 1
    errors: Floats  # (k,) standard errors
    guessing: float
    rows: int  # how many were scored
    unit: Unit = Unit()  # of the number to predict

    def __repr__(self) -> str:
        return (
            f"Of K = 1 to {len(self.scores)}, K = {self.best_k} does best on held-out training rows "
            f"({TITLES[self.score]}: {written(self.score, self.best_score, self.unit)} ± "
            f"{written(self.score, self.best_error, self.unit)}). "
            f"The simplest within that is K = {self.simplest_k}."
        )

    @property
    def best_k(self) -> int:
        return self.settings.k

    @property
    def best_score(self) -> float:
        return float(self.scores[self.best_k - 1])

    @property
    def best_error(self) -> float:
        return float(self.errors[self.best_k - 1])

    @property
    def simplest_k(self) -> int:
        """Where the unbroken run of good scores ends: within one standard error of the best, and above guessing."""
        later = self.scores[self.best_k :]
        is_near = gain(self.score, later, self.best_score) <= self.best_error + _SAME_SCORE
        is_good = is_near & (gain(self.score, self.guessing, later) > 1e-9)
        return self.best_k + int(np.append(is_good, False).argmin())


@dataclass(frozen=True)
class HeldOut:
    """What each training row earned while it was held out."""

    earned: Array  # (rules, k, rows)
    rows: Ints
    truth: Array
    worths: Floats
    strata: Ints
    fold_of: Ints
    widen: int

    def standard_errors(self, earned: Array) -> Floats:
        """(k, rows) -> (k,), from how far each fold's rows earn more or less than is usual in their stratum.

        With folds of one size this is the standard deviation of their scores over √folds.
        """
        stratum_worths, count = np.maximum(np.bincount(self.strata, self.worths), 1e-300), self.fold_of.max() + 1
        errors = np.empty(len(earned))
        for k, line in enumerate(earned):
            usual = np.bincount(self.strata, line * self.worths) / stratum_worths
            deviations = np.bincount(self.fold_of, (line - usual[self.strata]) * self.worths)
            errors[k] = np.sqrt(deviations @ deviations * count / max(count - 1, 1))
        return self.widen * errors


def choose_k(
    data: Data,
    settings: Settings | None = None,
    folds: int | str = 5,
    score: str | None = None,
    max_k: int = MAX_K,
    progress: Progress = None,
    most_rows: int | None = None,
) -> CrossValidation:
    """Cross-validate every K up to `max_k`.

    `folds` is a number or "loo". `score` is accuracy, balanced or auc; left out, it is balanced when a class is rare.
    A number is always judged by its RMSE.
    With `most_rows`, every row is still trained on, but only a sample of that size is scored.
    """
    dataset, settings = with_settings(data, settings)
    settings = replace(settings, k=max_k)
    dataset = planned(dataset, settings)
    train, _ = split_rows(dataset, settings)
    measure = Measure(checked_score(score, dataset.targets[train]), [settings])
    held = hold_out_in_turn(dataset, settings, train, folds, measure, progress, most_rows)
    earned = total(held.earned[0], held.worths)
    best = replace(settings, k=int((earned >= earned.max() - _SAME_SCORE * abs(earned.max())).argmax()) + 1)
    scores, errors = as_score(measure.score, earned), held.standard_errors(held.earned[0])
    if measure.score == RMSE:  # a root moves half as much, in proportion
        errors /= np.maximum(2 * scores, 1e-300)
    return CrossValidation(
        best, measure.score, scores, errors, measure.guessing(held.truth), len(held.truth), dataset.unit
    )


def validation_seconds(experiment: Experiment, folds: int | str, most_rows: int) -> float:
    """A rough forecast for `choose_k`."""
    rows = min(len(experiment.train), most_rows)
    if isinstance(folds, int) or experiment.plan.kind != RANDOM:
        return experiment.seconds(rows, MAX_K, fits=_fold_count(experiment.plan, experiment.train, folds))
    return experiment.seconds(3 * rows, MAX_K, fits=fits_needed(experiment, rows))


def hold_out_in_turn(
    dataset: Dataset,
    settings: Settings,
    train: Ints,
    folds: int | str,
    measure: Measure,
    progress: Progress = None,
    most_rows: int | None = None,
    fit: Fit = Experiment,
) -> HeldOut:
    """One search a fold serves all the measure's rules, and every K up to `settings.k`."""
    plan = dataset.plan or Plan()
    if plan.most_folds(train) < 2:
        raise KNNLabError("Cross-validation needs at least two training rows, or groups of them, to hold out.")
    scored = measure.affordable(sampled(train, dataset.strata, most_rows or len(train)), dataset.strata, settings.k)
    if folds == LEAVE_ONE_OUT and plan.kind == RANDOM:
        settings = replace(settings, k=min(settings.k, len(train) - 1))
        rows, fold_of = train[np.isin(train, scored)], np.arange(len(scored))
        answers = left_out_answers(dataset, settings, train, np.flatnonzero(np.isin(train, scored)), measure, progress)
        by_fold = [answers]
    else:
        held, by_fold = _fold_answers(dataset, settings, train, scored, folds, measure, progress, fit)
        rows, fold_of = np.concatenate(held), np.arange(len(held)).repeat([len(some) for some in held])

    truth = dataset.targets[rows]
    truths = np.split(truth, np.cumsum([answers.shape[-1] for answers in by_fold])[:-1])
    if not all(np.ptp(some) for some in truths):  # AUC can rank within a fold only if it has two classes
        by_fold, truths = [np.concatenate(by_fold, axis=-1)], [truth]
    earned = np.concatenate([measure.earnings(*fold) for fold in zip(by_fold, truths, strict=True)], axis=-1)
    strata = measure.strata(truth)
    worths = worth(fold_of if measure.score in (ACCURACY, RMSE) and plan.kind == RANDOM else strata)
    # When rows are ranked across folds, each pair of rows is credited half to one fold and half to the other.
    widen = 2 if measure.score == AUC and len(by_fold) == 1 else 1
    return HeldOut(earned, rows, truth, worths, strata, fold_of, widen)


def _fold_count(plan: Plan, train: Ints, folds: int | str) -> int:
    return min(plan.most_folds(train), _MOST_LEFT_OUT) if folds == LEAVE_ONE_OUT else folds  # type: ignore[return-value]


def _fold_answers(
    dataset: Dataset,
    settings: Settings,
    train: Ints,
    scored: Ints,
    folds: int | str,
    measure: Measure,
    progress: Progress,
    fit: Fit,
) -> tuple[list[Ints], list[Array]]:
    """The held-out rows of each fold, and the answers for them."""
    plan, is_scored = dataset.plan or Plan(), np.isin(train, scored)
    splits = plan.folds(train, dataset.strata, _fold_count(plan, train, folds), settings.seed)
    masks = [(_mask(fitting, len(train)), train[held[is_scored[held]]]) for fitting, held in splits]
    masks = [(is_fitting, held) for is_fitting, held in masks if len(held)]
    settings = replace(settings, k=min(settings.k, *(int(is_fitting.sum()) for is_fitting, _ in masks)))

    def answer(step: int, report: Progress = None) -> Array:
        is_fitting, held = masks[step]
        return measure.answers_for(fit(dataset, settings, (train[is_fitting], held)), held, report)

    steps = range(len(masks))
    if dataset.values.size < 50_000:  # one small search cannot keep every core busy
        by_fold = run_blocks(answer, steps, progress)
    else:
        by_fold = [answer(step, part_of(progress, step, len(steps))) for step in steps]
    return [held for _, held in masks], by_fold


def _mask(places: Ints, count: int) -> Array:
    """An eighth of the memory, which matters with hundreds of folds."""
    mask = np.zeros(count, bool)
    mask[places] = True
    return mask
