"""Leave-one-out cross-validation: predict each training row from all the others, scaled without it.

Refitting n times is slow, and mostly needless: leaving out one row usually just stretches each column a
little. So one search finds a generous shortlist for every row, and the shortlist is measured again with that
row's stretch. No distance shrinks by more than the smallest stretch, which tells whether a row outside the
shortlist could have got in. Rows for which it could, or whose absence changes more, are refitted in full.
A row's absence can also move the median that fills a column's gaps, but only to one of three values, so rows are
taken in groups that agree on the fills.
"""

from dataclasses import replace

import numpy as np

from knn_core.analysis.scorer import Scorer
from knn_core.arrays import Array, Floats, Ints
from knn_core.dataset import Dataset
from knn_core.experiment import Experiment
from knn_core.runtime.parallel import Progress, part_of, run_blocks, slices
from knn_core.search.metrics import METRICS
from knn_core.search.ranking import rank
from knn_core.settings import Settings

_CELLS = 1 << 21


def left_out_answers(
    data: Dataset, settings: Settings, train: Ints, asked: Ints, scorer: Scorer, progress: Progress = None
) -> Array:
    """Return the scorer's answers for the training rows at the positions `asked`, each left out in turn."""
    done: list[tuple[Ints, Array]] = []
    if _only_stretches(settings):
        gappy, fills, fill_of = _fills_without(data, train, asked)
        for number, fill in enumerate(fills):
            values = data.values.copy(order="K")
            values[:, gappy] = np.where(np.isnan(values[:, gappy]), fill, values[:, gappy])
            report = part_of(part_of(progress, 0, 2), number, len(fills))
            done += _from_shortlists(
                replace(data, values=values), settings, train, asked[fill_of == number], scorer, report
            )

    def refitted(row: int) -> tuple[Ints, Array]:
        fold = Experiment(data, settings, (np.delete(train, row), train[row : row + 1]))
        return np.array([row]), scorer.answers_for(fold, fold.test)

    left = np.setdiff1d(asked, np.concatenate([np.empty(0, int), *(rows for rows, _ in done)]))
    done += run_blocks(refitted, left.tolist(), part_of(progress, 1, 2))
    order = np.argsort(np.concatenate([rows for rows, _ in done]))
    return np.concatenate([answers for _, answers in done], axis=-1)[..., order]


def fits_needed(experiment: Experiment, rows: int) -> int:
    """Forecast roughly how many models must be fitted to leave out so many rows."""
    if not _only_stretches(experiment.settings):
        return rows
    features_with_gaps = int(np.isnan(experiment.dataset.values.min(axis=0)).sum())
    classes = int(experiment.dataset.strata.max()) + 1
    return min(rows, classes << features_with_gaps)  # each feature with gaps can double the ways to fill them


def _only_stretches(settings: Settings) -> bool:
    """Whether leaving out a row does no more than stretch the columns, and the distances with them."""
    is_plain_scaling = settings.scale != "whiten" and settings.learn == "none"
    # Balancing weighs the votes by the sizes of the classes, which change too.
    return is_plain_scaling and METRICS[settings.metric].scales_with_columns and not settings.balance


def _fills_without(data: Dataset, train: Ints, asked: Ints) -> tuple[Ints, Floats, Ints]:
    """Work out how missing values are imputed when each of the asked rows is left out.

    Returns:
        The features with gaps, the few different ways to fill them, and the way that goes with each asked row.
    """
    gappy = np.flatnonzero(np.isnan(data.values.min(axis=0)))
    each_row = np.zeros((len(asked), len(gappy)))
    for column, place in enumerate(gappy.tolist()):
        values = data.values[train, place]
        fill_without = _commonest_without if data.features[place].categories else _median_without
        each_row[:, column] = fill_without(values[~np.isnan(values)], values[asked])
    fills, fill_of = np.unique(each_row, axis=0, return_inverse=True)
    return gappy, fills, fill_of.ravel()


def _median_without(known: Floats, left_out: Floats) -> Floats:
    """Return the median of the known values, without each of the left-out values in turn."""
    ascending = np.append(np.sort(known), [0, 0])  # with nothing left, the fill is 0
    count = np.where(np.isnan(left_out), len(known), len(known) - 1)
    removed_at = np.searchsorted(ascending[:-2], left_out)
    middles = (count - 1) // 2, count // 2
    below, above = (ascending[np.where(middle >= removed_at, middle + 1, middle)] for middle in middles)
    return (below + above) / 2


def _commonest_without(known: Floats, left_out: Floats) -> Floats:
    """Return the commonest of the known categories, without each of the left-out values in turn."""
    counts = np.bincount(known.astype(int), minlength=1)
    without_one = (counts - np.eye(len(counts) + 1, len(counts))).argmax(axis=1)  # the last line leaves none out
    return without_one[np.nan_to_num(left_out, nan=-1).astype(int)].astype(float)


def _from_shortlists(
    data: Dataset, settings: Settings, train: Ints, asked: Ints, scorer: Scorer, progress: Progress
) -> list[tuple[Ints, Array]]:
    """Answer for those rows for which the shortlist is sure to be enough. `data` has no gaps."""
    whole = Experiment(data, replace(settings, k=min(settings.k * 3 // 2 + 20, len(train))), (train, train))
    points = whole.points(train)
    stretch = _stretch(whole, points)
    easy = asked[~np.isnan(stretch[asked]).any(axis=1)]

    def answer(part: slice) -> tuple[Ints, Array]:
        rows, metric = easy[part], whole.model.index_.metric
        distances, shortlist = whole.model.kneighbors(points[rows])
        query_ids, ranks = np.nonzero(shortlist != rows[:, None])
        left_out, others = rows[query_ids], shortlist[query_ids, ranks]
        gaps = (points[others] - points[left_out]) * stretch[left_out]
        neighbours = rank(query_ids, others, metric.norm(gaps.T), settings.k)
        nearest_outsider = distances[:, -1] * stretch[rows].min(axis=1)
        sure = (neighbours.distances[:, -1] * (1 + 1e-9) < nearest_outsider) | (whole.settings.k == len(train))
        return rows[sure], scorer.answers(whole, neighbours)[..., sure]

    return run_blocks(answer, slices(len(easy), min(_CELLS // (whole.settings.k * points.shape[1]), 256)), progress)


def _stretch(whole: Experiment, points: Floats) -> Floats:
    """Work out by what factor each column is stretched when each row is left out. NaN calls for a full refit."""
    encoder, count = whole.encoder, len(points)
    stretch = np.ones(points.shape)
    numbers, one_hot = points[:, : len(encoder.numeric)], points[:, len(encoder.numeric) :]
    if encoder.scale == "zscore":
        variance = count / (count - 1) * (1 - numbers**2 / (count - 1))  # of the other rows; that of all rows is 1
        stretch[:, : numbers.shape[1]] = np.where(variance > 0.5, variance, np.nan) ** -0.5
    elif encoder.scale == "minmax":
        for extreme in (numbers == numbers.min(axis=0), numbers == numbers.max(axis=0)):
            stretch[(extreme & (extreme.sum(axis=0) == 1)).any(axis=1)] = np.nan
    stretch[(one_hot * (one_hot.sum(axis=0) == 1)).any(axis=1)] = np.nan  # the only row of its category
    stretch[whole.task.rows_that_break_ties(whole.model)] = np.nan
    return stretch
