"""Split rows into training rows and test rows, without parting the rows that belong together.

A hold-out split sets some rows aside once, for testing. Cross-validation cuts the rows into parts called folds,
and holds out each fold in turn. A split is stratified if every class has about the same share on each side.
`strata` gives the class of each row for that purpose.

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
"""A split is the training rows and the test rows."""


@dataclass(frozen=True, eq=False)
class Plan:
    """A plan says which rows must stay on the same side of a split. `choice.py` makes one for a table.

    Rows that stay together form a group: a row and its copies, the rows of one subject, or those of one moment in
    time. The random plan has no groups, and treats each row by itself.
    """

    kind: str = RANDOM
    groups: Ints | None = None  # the number of each row's group; moments are numbered in order of time
    by: str | None = None  # the column that the groups come from
    why: str = ""  # the evidence in sentences, if nobody asked for this kind
    seen: Ints | None = None  # the rows of a separate test file that repeat a training row or group
    seen_as: str = "have the same features as a training row"

    def hold_out(self, strata: Ints, share: float, seed: int) -> Split:
        """Return the training rows and the test rows. About `share` of the rows, or of the groups, are for training."""
        if self.groups is None:
            return hold_out(strata, share, seed)
        if self.kind == LAST:
            starts = _starts(self.groups)
            # The first moment cannot be the boundary, because no row would be left to train on.
            boundary = 1 + int(np.abs(starts[1:] - share * len(strata)).argmin())
            return _either_side(self.groups, starts, boundary)
        noun = "group" if self.kind == GROUP else "distinct row"
        training_groups, _ = hold_out(_group_strata(self.groups, strata), share, seed, noun)
        shuffled = np.random.RandomState(seed).permutation(len(strata))
        is_training = np.isin(self.groups, training_groups)
        return shuffled[is_training[shuffled]], np.flatnonzero(~is_training)

    def folds(self, rows: Ints, strata: Ints, count: int, seed: int) -> Iterator[Split]:
        """Cut the training rows `rows` into `count` folds for cross-validation.

        Returns:
            For each fold, the positions in `rows` to fit on and the positions to hold out.
        """
        if self.groups is None:
            return folds(strata[rows], count, seed)
        _, groups = np.unique(self.groups[rows], return_inverse=True)
        require_whole("The number of folds", count, 2)
        if count > self.most_folds(rows):
            raise KNNLabError(
                f"With this split, the training rows are enough for {counted(self.most_folds(rows), 'fold')}."
            )
        if self.kind == LAST:
            return _forward_folds(groups, count)
        return _as_folds(_dealt(_group_strata(groups, strata[rows]), count, seed)[groups], count)

    def most_folds(self, rows: Ints) -> int:
        """Return the largest number of folds that these rows can be cut into."""
        groups = self.count_groups(rows)
        if self.kind == LAST:
            return groups - 1  # The first moment has no past to learn from.
        return groups

    def subjects(self, rows: Ints) -> Ints | None:
        """Return the group of each row, or None if the plan has no groups or copies.

        A row must not be tested on a model that was trained on a row of the same group.
        """
        return self.groups[rows] if self.groups is not None and self.kind != LAST else None

    def in_order(self, rows: Ints) -> Ints:
        """Return the positions in `rows`, from the earliest row to the latest."""
        return np.argsort(rows if self.groups is None else self.groups[rows], kind="stable")

    def count_groups(self, rows: Ints) -> int:
        """Count the groups among these rows. In the random plan, each row counts as one."""
        return len(rows) if self.groups is None else len(np.unique(self.groups[rows]))


def hold_out(labels: Ints, share: float, seed: int, noun: str = "row") -> Split:
    """Make a stratified hold-out split, in which every class has at least one training row.

    Args:
        share: the share of the rows to train on. Their number is rounded down.
        noun: what an error message calls a row.

    Returns:
        The training rows, shuffled, and the test rows, in order.
    """
    sizes = np.bincount(labels)
    wanted = math.floor(round(share * len(labels), 9))  # 0.7 x 90 must be 63, not 62.999...
    # A class's quota is its number of training rows. Quotas are rounded, and then adjusted until they add up.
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
    """Make `count` stratified folds. Return the positions to fit on and the positions to hold out, for each fold."""
    require_whole("The number of folds", count, 2)
    if count > len(labels):
        raise KNNLabError(f"{count} folds need at least as many training rows, but there are {len(labels)}.")
    return _as_folds(_dealt(labels, count, seed), count)


def random_sample(rows: Ints, most: int) -> Ints:
    """Return a random sample of at most `most` rows. It is the same every time, and keeps their order."""
    if len(rows) <= most:
        return rows
    return rows[np.sort(np.random.RandomState(0).permutation(len(rows))[:most])]


def stratified_sample(rows: Ints, strata: Ints, most: int) -> Ints:
    """Return a stratified sample of about `most` rows. It keeps their order, and leaves no class out."""
    if len(rows) <= most:
        return rows
    shuffled, by_class = _shuffle(strata[rows], seed=0)
    starts_class = np.diff(strata[rows][shuffled[by_class]], prepend=-1) > 0
    is_taken = np.diff(np.arange(len(rows)) * most // len(rows), prepend=-1) > 0
    return rows[np.sort(shuffled[by_class][starts_class | is_taken])]


def _shuffle(labels: Ints, seed: int) -> tuple[Ints, Ints]:
    """Return a random order of the rows, and the positions that sort that order by class."""
    shuffled = np.random.RandomState(seed).permutation(len(labels))
    return shuffled, np.argsort(labels[shuffled], kind="stable")


def _dealt(labels: Ints, count: int, seed: int) -> Ints:
    """Return each row's fold, when each class is shuffled and dealt out like cards."""
    shuffled, by_class = _shuffle(labels, seed)
    fold_of = np.empty(len(labels), int)
    fold_of[shuffled[by_class]] = np.arange(len(labels)) % count
    return fold_of


def _as_folds(fold_of: Ints, count: int) -> Iterator[Split]:
    return ((np.flatnonzero(fold_of != fold), np.flatnonzero(fold_of == fold)) for fold in range(count))


def _group_strata(groups: Ints, strata: Ints) -> Ints:
    """Return the class of each group. If the groups mix classes too much, all get one class and are not stratified."""
    of_group = strata[np.unique(groups, return_index=True)[1]]
    return of_group if (of_group[groups] == strata).mean() > 0.8 else np.zeros_like(of_group)


def _starts(moments: Ints) -> Ints:
    """Count the rows that come before each moment."""
    sizes = np.bincount(moments)
    return np.cumsum(sizes) - sizes


def _either_side(moments: Ints, starts: Ints, boundary: int) -> Split:
    """Split the rows into those before the moment `boundary` and the rest."""
    in_order = np.argsort(moments, kind="stable")
    return in_order[: starts[boundary]], np.sort(in_order[starts[boundary] :])


def _forward_folds(moments: Ints, count: int) -> Iterator[Split]:
    """Make time-series folds: the later half is cut into stretches, each predicted from all the rows before it."""
    total = int(moments.max()) + 1
    first = min(total // 2, total - count)
    edges = first + np.arange(count + 1) * (total - first) // count
    for start, stop in pairwise(edges):
        yield np.flatnonzero(moments < start), np.flatnonzero((moments >= start) & (moments < stop))
