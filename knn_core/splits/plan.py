"""Deal rows into training and test rows, and into folds, without parting those that belong together.

RandomState is used because NumPy promises never to change its stream: a shared link keeps its numbers.
"""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from knn_core.arrays import Ints
from knn_core.errors import KNNLabError, counted, require_whole

AUTO, RANDOM, COPIES, GROUP, LAST = SPLITS = ("auto", "random", "copies", "group", "last")
FILE = "file"

SAMPLE_ROWS = 4000
"""A supporting curve of a larger table comes from a sample of about this many rows, and says so."""

Split = tuple[Ints, Ints]


@dataclass(frozen=True, eq=False)
class Plan:
    """Which rows stay on one side. `planning/` makes one from the settings and the evidence in the table."""

    kind: str = RANDOM
    units: Ints | None = None  # each row's number among the distinct rows, the groups, or the moments in order
    by: str | None = None  # the column that the units come from
    why: str = ""  # the evidence in sentences, if nobody asked for this kind
    seen: Ints | None = None  # the rows of a separate test file that the model has as good as seen
    seen_as: str = "have the same features as a training row"

    def hold_out(self, strata: Ints, share: float, seed: int) -> Split:
        """Training rows and test rows."""
        if self.units is None:
            return hold_out(strata, share, seed)
        if self.kind == LAST:
            starts = _starts(self.units)
            return _either_side(self.units, starts, 1 + int(np.abs(starts[1:] - share * len(strata)).argmin()))
        noun = "group" if self.kind == GROUP else "distinct row"
        training_units, _ = hold_out(_unit_strata(self.units, strata), share, seed, noun)
        shuffled = np.random.RandomState(seed).permutation(len(strata))
        is_training = np.isin(self.units, training_units)
        return shuffled[is_training[shuffled]], np.flatnonzero(~is_training)

    def folds(self, rows: Ints, strata: Ints, count: int, seed: int) -> Iterator[Split]:
        """(fitting, held-out) places among these training rows, for each fold."""
        if self.units is None:
            return folds(strata[rows], count, seed)
        _, units = np.unique(self.units[rows], return_inverse=True)
        require_whole("The number of folds", count, 2)
        if count > self.most_folds(rows):
            raise KNNLabError(
                f"With this split, the training rows are enough for {counted(self.most_folds(rows), 'fold')}."
            )
        if self.kind == LAST:
            return _forward_folds(units, count)
        return _as_folds(_dealt(_unit_strata(units, strata[rows]), count, seed)[units], count)

    def most_folds(self, rows: Ints) -> int:
        return self.count_units(rows) - (self.kind == LAST)  # the first moment has no past to learn from

    def subjects(self, rows: Ints) -> Ints | None:
        """Equal for those of the rows that may not be tested on each other."""
        return self.units[rows] if self.units is not None and self.kind != LAST else None

    def in_order(self, rows: Ints) -> Ints:
        """The places among these rows from the earliest to the latest."""
        return np.argsort(rows if self.units is None else self.units[rows], kind="stable")

    def count_units(self, rows: Ints) -> int:
        return len(rows) if self.units is None else len(np.unique(self.units[rows]))


def hold_out(labels: Ints, share: float, seed: int, noun: str = "row") -> Split:
    """Shuffled training rows, floor(share x n) of them, and test rows. Every class has a training row."""
    sizes = np.bincount(labels)
    wanted = math.floor(round(share * len(labels), 9))  # 0.7 x 90 must be 63, not 62.999...
    exact = sizes * wanted / len(labels)
    quotas = np.minimum(np.maximum(exact.astype(int), 1), sizes)
    while quotas.sum() < wanted:
        shortfall = np.where(quotas < sizes, exact - quotas, -np.inf)
        quotas[shortfall.argmax()] += 1
    while quotas.sum() > wanted and quotas.max() > 1:
        excess = np.where(quotas > 1, quotas - exact, -np.inf)
        quotas[excess.argmax()] -= 1
    if quotas.sum() == len(labels):
        raise KNNLabError(f"With only {counted(len(labels), noun)} none is left to test on; add rows or a test file.")

    shuffled, by_class = _shuffle(labels, seed)
    class_starts = np.cumsum(sizes) - sizes
    rank_in_class = np.arange(len(labels)) - class_starts.repeat(sizes)
    chosen = np.empty(len(labels), bool)
    chosen[by_class] = rank_in_class < quotas.repeat(sizes)
    return shuffled[chosen], np.sort(shuffled[~chosen])


def folds(labels: Ints, count: int, seed: int) -> Iterator[Split]:
    """(fitting, held-out) places for each fold, with the classes in proportion."""
    require_whole("The number of folds", count, 2)
    if count > len(labels):
        raise KNNLabError(f"{count} folds need at least as many training rows, but there are {len(labels)}.")
    return _as_folds(_dealt(labels, count, seed), count)


def thinned(rows: Ints, most: int) -> Ints:
    """At most `most` of the rows, the same ones every time, in their order."""
    if len(rows) <= most:
        return rows
    return rows[np.sort(np.random.RandomState(0).permutation(len(rows))[:most])]


def sampled(rows: Ints, strata: Ints, most: int) -> Ints:
    """About `most` of the rows, in their order, with each class in proportion and none left out."""
    if len(rows) <= most:
        return rows
    shuffled, by_class = _shuffle(strata[rows], seed=0)
    starts_class = np.diff(strata[rows][shuffled[by_class]], prepend=-1) > 0
    is_taken = np.diff(np.arange(len(rows)) * most // len(rows), prepend=-1) > 0
    return rows[np.sort(shuffled[by_class][starts_class | is_taken])]


def _shuffle(labels: Ints, seed: int) -> tuple[Ints, Ints]:
    """A random order of the rows, and the places in it class by class."""
    shuffled = np.random.RandomState(seed).permutation(len(labels))
    return shuffled, np.argsort(labels[shuffled], kind="stable")


def _dealt(labels: Ints, count: int, seed: int) -> Ints:
    """Each row's fold, when each class is shuffled and dealt out like cards."""
    shuffled, by_class = _shuffle(labels, seed)
    fold_of = np.empty(len(labels), int)
    fold_of[shuffled[by_class]] = np.arange(len(labels)) % count
    return fold_of


def _as_folds(fold_of: Ints, count: int) -> Iterator[Split]:
    return ((np.flatnonzero(fold_of != fold), np.flatnonzero(fold_of == fold)) for fold in range(count))


def _unit_strata(units: Ints, strata: Ints) -> Ints:
    """Each unit's class. Units that mostly mix classes are not stratified."""
    of_unit = strata[np.unique(units, return_index=True)[1]]
    return of_unit if (of_unit[units] == strata).mean() > 0.8 else np.zeros_like(of_unit)


def _starts(moments: Ints) -> Ints:
    """How many rows come before each moment."""
    sizes = np.bincount(moments)
    return np.cumsum(sizes) - sizes


def _either_side(moments: Ints, starts: Ints, boundary: int) -> Split:
    in_order = np.argsort(moments, kind="stable")
    return in_order[: starts[boundary]], np.sort(in_order[starts[boundary] :])


def _forward_folds(moments: Ints, count: int) -> Iterator[Split]:
    """The later half is cut into stretches, and each is predicted from all the rows before it."""
    total = int(moments.max()) + 1
    first = min(total // 2, total - count)
    edges = first + np.arange(count + 1) * (total - first) // count
    for start, stop in pairwise(edges):
        yield np.flatnonzero(moments < start), np.flatnonzero((moments >= start) & (moments < stop))
