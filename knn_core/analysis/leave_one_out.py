"""Predict each training row from all the others, with the features refitted without it.

Refitting n times is slow, and mostly needless: leaving out one row usually just stretches each column a
little. So one search finds a generous shortlist for every row, and the shortlist is measured again with that
row's stretch. No distance shrinks by more than the smallest stretch, which tells whether a row outside the
shortlist could have got in. Rows for which it could, or whose absence changes more, are refitted in full.
"""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from knn_core.arrays import Floats, Ints
from knn_core.dataset import Dataset
from knn_core.experiment import Experiment
from knn_core.parallel import Progress, part_of, run_blocks, slices
from knn_core.search.ranking import rank
from knn_core.settings import Settings

_CELLS = 1 << 21


def left_out_predictions(
    data: Dataset, settings: Settings, train: Ints, weightings: Sequence[str], progress: Progress = None
) -> Ints:
    """(weightings, k, training rows) class numbers."""
    predicted = np.full((len(weightings), settings.k, len(train)), -1, np.int16)
    whole = Experiment(data, replace(settings, k=min(settings.k * 3 // 2 + 20, len(train))), (train, train))
    points = whole.points(train)
    stretch = _stretch(whole, points)
    easy = np.flatnonzero(~np.isnan(stretch).any(axis=1))

    def from_shortlist(part: slice) -> None:
        rows, metric = easy[part], whole.model.index_.metric
        distances, shortlist = whole.model.kneighbors(points[rows])
        query_ids, ranks = np.nonzero(shortlist != rows[:, None])
        left_out, others = rows[query_ids], shortlist[query_ids, ranks]
        gaps = (points[others] - points[left_out]) * stretch[left_out]
        neighbours = rank(query_ids, others, metric.norm(gaps.T), settings.k)
        nearest_outsider = distances[:, -1] * stretch[rows].min(axis=1)
        sure = (neighbours.distances[:, -1] * (1 + 1e-9) < nearest_outsider) | (whole.settings.k == len(train))
        voters = whole.classifier.roll_.look_up(neighbours)
        predicted[:, :, rows[sure]] = whole.vote_each(voters, weightings)[:, :, sure]

    def refitted(row: int) -> None:
        fold = Experiment(data, settings, (np.delete(train, row), train[row : row + 1]))
        predicted[:, :, row : row + 1] = fold.predict_each(weightings)

    blocks = slices(len(easy), min(_CELLS // (whole.settings.k * points.shape[1]), 256))
    run_blocks(from_shortlist, blocks, part_of(progress, 0, 2))
    run_blocks(refitted, np.flatnonzero(predicted[0, 0] < 0).tolist(), part_of(progress, 1, 2))
    return predicted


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
