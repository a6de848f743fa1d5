"""Predict each training row from all the others, with the features refitted without it.

Refitting n times is slow, and mostly needless: leaving out one row usually just stretches each column a
little. So one search finds a generous shortlist for every row, and the shortlist is measured again with that
row's stretch. No distance shrinks by more than the smallest stretch, which tells whether a row outside the
shortlist could have got in. Rows for which it could, or whose absence changes more, are refitted in full.
"""

from dataclasses import replace

import numpy as np

from knn_core.analysis.measures import Measure
from knn_core.arrays import Array, Floats, Ints
from knn_core.dataset import Dataset
from knn_core.experiment import Experiment
from knn_core.parallel import Progress, part_of, run_blocks, slices
from knn_core.search.ranking import rank
from knn_core.settings import Settings

_CELLS = 1 << 21


def left_out_answers(
    data: Dataset, settings: Settings, train: Ints, asked: Ints, measure: Measure, progress: Progress = None
) -> Array:
    """The measure's answers for the training rows at the places `asked`, along the last axis."""
    whole = Experiment(data, replace(settings, k=min(settings.k * 3 // 2 + 20, len(train))), (train, train))
    points = whole.points(train)
    stretch = _stretch(whole, points)
    easy = asked[~np.isnan(stretch[asked]).any(axis=1)]

    def from_shortlist(part: slice) -> tuple[Ints, Array]:
        rows, metric = easy[part], whole.model.index_.metric
        distances, shortlist = whole.model.kneighbors(points[rows])
        query_ids, ranks = np.nonzero(shortlist != rows[:, None])
        left_out, others = rows[query_ids], shortlist[query_ids, ranks]
        gaps = (points[others] - points[left_out]) * stretch[left_out]
        neighbours = rank(query_ids, others, metric.norm(gaps.T), settings.k)
        nearest_outsider = distances[:, -1] * stretch[rows].min(axis=1)
        sure = (neighbours.distances[:, -1] * (1 + 1e-9) < nearest_outsider) | (whole.settings.k == len(train))
        return rows[sure], measure.answers(whole, whole.classifier.roll_.look_up(neighbours))[..., sure]

    def refitted(row: int) -> tuple[Ints, Array]:
        fold = Experiment(data, settings, (np.delete(train, row), train[row : row + 1]))
        return np.array([row]), measure.answers_for(fold, fold.test)

    blocks = slices(len(easy), min(_CELLS // (whole.settings.k * points.shape[1]), 256))
    done = run_blocks(from_shortlist, blocks, part_of(progress, 0, 2))
    left = np.setdiff1d(asked, np.concatenate([asked[:0], *(rows for rows, _ in done)]))
    done += run_blocks(refitted, left.tolist(), part_of(progress, 1, 2))
    order = np.argsort(np.concatenate([rows for rows, _ in done]))
    return np.concatenate([answers for _, answers in done], axis=-1)[..., order]


def is_quick(experiment: Experiment) -> bool:
    """Whether the shortlist can serve. Whitening and cosine do more than stretch; balancing changes the votes."""
    settings, encoder = experiment.settings, experiment.encoder
    if settings.scale == "whiten" or settings.metric == "cosine" or settings.balance:
        return False
    values = experiment.dataset.take(experiment.train)
    for place in np.flatnonzero(np.isnan(values).any(axis=0)):
        known = np.sort(values[:, place][~np.isnan(values[:, place])])
        if place in encoder.flags:
            counts = np.sort(np.bincount(known.astype(int), minlength=2))
            steady = counts[-1] - counts[-2] > 1
        else:
            steady = len(known) > 4 and known[(len(known) - 1) // 2 - 1] == known[len(known) // 2 + 1]
        if not steady:  # the value that fills this column's gaps would change
            return False
    return True


def _stretch(whole: Experiment, points: Floats) -> Floats:
    """(rows, columns): how each column's scale changes without the row, or NaN where a refit is needed."""
    encoder, count = whole.encoder, len(points)
    stretch = np.ones(points.shape)
    if not is_quick(whole):
        return stretch * np.nan
    numbers, flags = points[:, : len(encoder.numeric)], points[:, len(encoder.numeric) :]
    if encoder.scale == "zscore":
        variance = count / (count - 1) * (1 - numbers**2 / (count - 1))  # of the others, all rows' being 1
        stretch[:, : numbers.shape[1]] = np.where(variance > 0.5, variance, np.nan) ** -0.5
    elif encoder.scale == "minmax":
        for extreme in (numbers == numbers.min(axis=0), numbers == numbers.max(axis=0)):
            stretch[(extreme & (extreme.sum(axis=0) == 1)).any(axis=1)] = np.nan
    stretch[(flags * (flags.sum(axis=0) == 1)).any(axis=1)] = np.nan  # the only row of its category
    stretch[whole.classifier.voting_.first_rows] = np.nan  # the first of its class, which a tie rule may use
    return stretch
