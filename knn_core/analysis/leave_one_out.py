"""Predict each training row from all the others, with the features refitted without it.

Refitting n times is slow, and mostly needless: leaving out one row usually just stretches each column a
little. So one search finds a generous shortlist for every row, and the shortlist is measured again with that
row's stretch. No distance shrinks by more than the smallest stretch, which tells whether a row outside the
shortlist could have got in. Rows for which it could, or whose absence changes more, are refitted in full.
A row's absence can also move the median that fills a column's gaps, but only to one of three values, so rows are
taken in groups that agree on the fills.
"""

from dataclasses import replace

import numpy as np

from knn_core.analysis.measures import Measure
from knn_core.arrays import Array, Floats, Ints
from knn_core.dataset import Dataset
from knn_core.experiment import Experiment
from knn_core.runtime.parallel import Progress, part_of, run_blocks, slices
from knn_core.search.ranking import rank
from knn_core.settings import Settings

_CELLS = 1 << 21


def left_out_answers(
    data: Dataset, settings: Settings, train: Ints, asked: Ints, measure: Measure, progress: Progress = None
) -> Array:
    """The measure's answers for the training rows at the places `asked`, along the last axis."""
    done: list[tuple[Ints, Array]] = []
    if _only_stretches(settings):
        gappy, fills, fill_of = _fills_without(data, train, asked)
        for number, fill in enumerate(fills):
            values = data.values.copy(order="K")
            values[:, gappy] = np.where(np.isnan(values[:, gappy]), fill, values[:, gappy])
            report = part_of(part_of(progress, 0, 2), number, len(fills))
            done += _from_shortlists(
                replace(data, values=values), settings, train, asked[fill_of == number], measure, report
            )

    def refitted(row: int) -> tuple[Ints, Array]:
        fold = Experiment(data, settings, (np.delete(train, row), train[row : row + 1]))
        return np.array([row]), measure.answers_for(fold, fold.test)

    left = np.setdiff1d(asked, np.concatenate([asked[:0], *(rows for rows, _ in done)]))
    done += run_blocks(refitted, left.tolist(), part_of(progress, 1, 2))
    order = np.argsort(np.concatenate([rows for rows, _ in done]))
    return np.concatenate([answers for _, answers in done], axis=-1)[..., order]


def fits_needed(experiment: Experiment, rows: int) -> int:
    """A rough forecast."""
    gappy = int(np.isnan(experiment.dataset.values.min(axis=0)).sum())
    return (
        min(rows, (int(experiment.dataset.strata.max()) + 1) * 2**gappy)
        if _only_stretches(experiment.settings)
        else rows
    )


def _only_stretches(settings: Settings) -> bool:
    """Whitening, cosine and learning do more than stretch, and balancing changes the votes."""
    return not (
        settings.scale == "whiten" or settings.metric == "cosine" or settings.learn != "none" or settings.balance
    )


def _fills_without(data: Dataset, train: Ints, asked: Ints) -> tuple[Ints, Floats, Ints]:
    """The features with gaps, the few different ways to fill them, and which way goes with leaving out each row."""
    gappy = np.flatnonzero(np.isnan(data.values.min(axis=0)))
    each_row = np.zeros((len(asked), len(gappy)))
    for column, place in enumerate(gappy.tolist()):
        values = data.values[train, place]
        fill_without = _commonest_without if data.features[place].categories else _median_without
        each_row[:, column] = fill_without(values[~np.isnan(values)], values[asked])
    fills, fill_of = np.unique(each_row, axis=0, return_inverse=True)
    return gappy, fills, fill_of.ravel()


def _median_without(known: Floats, left_out: Floats) -> Floats:
    ascending = np.append(np.sort(known), [0, 0])  # with nothing left, the fill is 0
    count = len(known) - ~np.isnan(left_out)
    removed_at = np.searchsorted(ascending[:-2], left_out)
    below, above = (ascending[middle + (middle >= removed_at)] for middle in ((count - 1) // 2, count // 2))
    return (below + above) / 2


def _commonest_without(known: Floats, left_out: Floats) -> Floats:
    counts = np.bincount(known.astype(int), minlength=1)
    without_one = (counts - np.eye(len(counts) + 1, len(counts))).argmax(axis=1)  # the last line leaves none out
    return without_one[np.nan_to_num(left_out, nan=-1).astype(int)].astype(float)


def _from_shortlists(
    data: Dataset, settings: Settings, train: Ints, asked: Ints, measure: Measure, progress: Progress
) -> list[tuple[Ints, Array]]:
    """The answers of those rows for which the shortlist is sure to be enough. `data` has no gaps."""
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
        return rows[sure], measure.answers(whole, neighbours)[..., sure]

    return run_blocks(answer, slices(len(easy), min(_CELLS // (whole.settings.k * points.shape[1]), 256)), progress)


def _stretch(whole: Experiment, points: Floats) -> Floats:
    """(rows, columns): how each column's scale changes without the row, or NaN where a refit is needed."""
    encoder, count = whole.encoder, len(points)
    stretch = np.ones(points.shape)
    numbers, flags = points[:, : len(encoder.numeric)], points[:, len(encoder.numeric) :]
    if encoder.scale == "zscore":
        variance = count / (count - 1) * (1 - numbers**2 / (count - 1))  # of the others, all rows' being 1
        stretch[:, : numbers.shape[1]] = np.where(variance > 0.5, variance, np.nan) ** -0.5
    elif encoder.scale == "minmax":
        for extreme in (numbers == numbers.min(axis=0), numbers == numbers.max(axis=0)):
            stretch[(extreme & (extreme.sum(axis=0) == 1)).any(axis=1)] = np.nan
    stretch[(flags * (flags.sum(axis=0) == 1)).any(axis=1)] = np.nan  # the only row of its category
    if whole.dataset.has_classes:
        stretch[whole.classifier.voting_.first_rows] = np.nan  # the first of its class, which a tie rule may use
    return stretch
