"""Choose K by cross-validation.

The training rows are dealt into folds, and each fold is held out in turn and predicted from the others. The folds
keep rows together in the same way as the split does. The test rows play no part.
"""

from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np

from knn_core.amounts import Unit
from knn_core.analysis.leave_one_out import fits_needed, left_out_answers
from knn_core.analysis.scorer import Scorer, weighted_means
from knn_core.arrays import Array, Floats, Ints
from knn_core.dataset import Dataset
from knn_core.errors import KNNLabError
from knn_core.experiment import Experiment, split_rows
from knn_core.runtime.parallel import Progress, part_of, run_blocks
from knn_core.settings import MAX_K, Settings
from knn_core.splits.choice import with_split_plan
from knn_core.splits.plan import RANDOM, Plan, Split, stratified_sample
from knn_core.tables.load import Data, with_settings
from knn_core.tasks.lookup import task_for
from knn_core.tasks.scores import Score, equal_totals, first_best

LEAVE_ONE_OUT = "loo"

Fit = Callable[[Dataset, Settings, Split], Experiment]

_MOST_LEFT_OUT = 300  # each copy, group or moment left out needs a fit of its own; more of them share these folds
_SAME_SCORE = 1e-12


@dataclass(frozen=True, repr=False)
class CrossValidation:
    """The cross-validated score of every K."""

    settings: Settings  # with the best K
    score: Score
    scores: Floats  # (k,) entry i is for K = i + 1
    errors: Floats  # (k,) standard errors
    guessing: float  # the score of always giving the same answer
    rows: int  # how many were scored
    unit: Unit = Unit()  # of the number to predict

    def __repr__(self) -> str:
        return (
            f"Of K = 1 to {len(self.scores)}, K = {self.best_k} does best on held-out training rows "
            f"({self.score.title}: {self.score.written(self.best_score, self.unit)} ± "
            f"{self.score.written(self.best_error, self.unit)}). "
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
        """The largest K up to which all scores stay within one standard error of the best, and above guessing."""
        later = self.scores[self.best_k :]
        is_near = self.score.gain(later, self.best_score) <= self.best_error + _SAME_SCORE
        is_good = is_near & (self.score.gain(self.guessing, later) > 1e-9)
        return self.best_k + int(np.append(is_good, False).argmin())


@dataclass(frozen=True)
class HeldOut:
    """The score that each training row got while it was held out."""

    row_scores: Array  # (rules, k, rows)
    rows: Ints
    truth: Array
    weights: Floats  # how much each row counts; they add up to 1
    strata: Ints
    fold_of: Ints
    error_factor: int  # 2 where the folds' scores vary only half as much as the true error, and otherwise 1

    def standard_errors(self, row_scores: Array) -> Floats:
        """Estimate the standard error of the mean of each line of the (k, rows) scores.

        It follows from how far each fold's rows score above or below what is usual in their stratum. With folds of one
        size, this is the standard deviation of the folds' scores divided by √folds.
        """
        stratum_weights, folds = np.maximum(np.bincount(self.strata, self.weights), 1e-300), self.fold_of.max() + 1
        errors = np.empty(len(row_scores))
        for k, line in enumerate(row_scores):
            usual = np.bincount(self.strata, line * self.weights) / stratum_weights
            deviations = np.bincount(self.fold_of, (line - usual[self.strata]) * self.weights)
            errors[k] = np.sqrt(deviations @ deviations * folds / max(folds - 1, 1))
        return self.error_factor * errors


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

    Args:
        data: a dataset, or anything that `load_table` takes.
        settings: all of them count except K.
        folds: a number, or "loo" to leave one out.
        score: accuracy, balanced or auc. Left out, it is balanced when a class is rare. A number goes by its RMSE.
        max_k: the largest K to try.
        progress: a function that is called with the share of the work done.
        most_rows: if given, only a sample of this size is scored. Every row is still trained on.
    """
    dataset, settings = with_settings(data, settings)
    settings = replace(settings, k=max_k)
    dataset = with_split_plan(dataset, settings)
    train, _ = split_rows(dataset, settings)
    chosen = task_for(dataset.target).score_named(score, train)
    held = hold_out_in_turn(dataset, settings, train, folds, Scorer(chosen, [settings]), progress, most_rows)
    (row_scores,) = held.row_scores
    means = weighted_means(row_scores, held.weights)
    scores = chosen.from_mean(means)
    errors = chosen.standard_errors(scores, held.standard_errors(row_scores))
    best = replace(settings, k=first_best(means) + 1)
    return CrossValidation(best, chosen, scores, errors, chosen.guessing(held.truth), len(held.truth), dataset.unit)


def validation_seconds(experiment: Experiment, folds: int | str, most_rows: int) -> float:
    """Forecast roughly how long `choose_k` takes."""
    rows = min(len(experiment.train), most_rows)
    if isinstance(folds, int) or experiment.plan.kind != RANDOM:
        return experiment.seconds(rows, MAX_K, fits=_fold_count(experiment.plan, experiment.train, folds))
    return experiment.seconds(3 * rows, MAX_K, fits=fits_needed(experiment, rows))


def hold_out_in_turn(
    dataset: Dataset,
    settings: Settings,
    train: Ints,
    folds: int | str,
    scorer: Scorer,
    progress: Progress = None,
    most_rows: int | None = None,
    fit: Fit = Experiment,
) -> HeldOut:
    """Score the rows `train` fold by fold.

    One search in each fold serves all the scorer's rules, and every K up to `settings.k`. `fit` makes a fold's model.
    """
    plan = dataset.plan or Plan()
    if plan.most_folds(train) < 2:
        raise KNNLabError("Cross-validation needs at least two training rows, or groups of them, to hold out.")
    scored = scorer.affordable(
        stratified_sample(train, dataset.strata, most_rows or len(train)), dataset.strata, settings.k
    )
    if folds == LEAVE_ONE_OUT and plan.kind == RANDOM:
        settings = replace(settings, k=min(settings.k, len(train) - 1))
        rows, fold_of = train[np.isin(train, scored)], np.arange(len(scored))
        answers = left_out_answers(dataset, settings, train, np.flatnonzero(np.isin(train, scored)), scorer, progress)
        by_fold = [answers]
    else:
        held, by_fold = _fold_answers(dataset, settings, train, scored, folds, scorer, progress, fit)
        rows, fold_of = np.concatenate(held), np.arange(len(held)).repeat([len(some) for some in held])

    truth = dataset.targets[rows]
    truths = np.split(truth, np.cumsum([answers.shape[-1] for answers in by_fold])[:-1])
    if not all(np.ptp(some) for some in truths):  # AUC can rank within a fold only if it has two classes
        by_fold, truths = [np.concatenate(by_fold, axis=-1)], [truth]
    score = scorer.score
    row_scores = np.concatenate([score.row_scores(*fold) for fold in zip(by_fold, truths, strict=True)], axis=-1)
    strata = score.strata(truth)
    is_mean_of_folds = plan.kind == RANDOM and not score.weighs_classes_equally
    weights = equal_totals(fold_of if is_mean_of_folds else strata)
    # When AUC ranks rows across folds, each pair of rows is credited half to one fold and half to the other.
    error_factor = 2 if score.needs_shares and len(by_fold) == 1 else 1
    return HeldOut(row_scores, rows, truth, weights, strata, fold_of, error_factor)


def _fold_count(plan: Plan, train: Ints, folds: int | str) -> int:
    return min(plan.most_folds(train), _MOST_LEFT_OUT) if folds == LEAVE_ONE_OUT else folds  # type: ignore[return-value]


def _fold_answers(
    dataset: Dataset,
    settings: Settings,
    train: Ints,
    scored: Ints,
    folds: int | str,
    scorer: Scorer,
    progress: Progress,
    fit: Fit,
) -> tuple[list[Ints], list[Array]]:
    """Return the held-out rows of each fold, and the answers for them."""
    plan, is_scored = dataset.plan or Plan(), np.isin(train, scored)
    splits = plan.folds(train, dataset.strata, _fold_count(plan, train, folds), settings.seed)
    masks = [(_mask(fitting, len(train)), train[held[is_scored[held]]]) for fitting, held in splits]
    masks = [(is_fitting, held) for is_fitting, held in masks if len(held)]
    settings = replace(settings, k=min(settings.k, *(int(is_fitting.sum()) for is_fitting, _ in masks)))

    def answer(step: int, report: Progress = None) -> Array:
        is_fitting, held = masks[step]
        return scorer.answers_for(fit(dataset, settings, (train[is_fitting], held)), held, report)

    steps = range(len(masks))
    if dataset.values.size < 50_000:  # one small search cannot keep every core busy
        by_fold = run_blocks(answer, steps, progress)
    else:
        by_fold = [answer(step, part_of(progress, step, len(steps))) for step in steps]
    return [held for _, held in masks], by_fold


def _mask(places: Ints, count: int) -> Array:
    """Turn positions into a mask. It takes an eighth of the memory, which matters with hundreds of folds."""
    mask = np.zeros(count, bool)
    mask[places] = True
    return mask
