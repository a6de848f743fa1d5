"""Hold-out and folds, both stratified.

RandomState is used because NumPy promises never to change its stream: a shared link keeps its numbers.
"""

import math
from collections.abc import Iterator

import numpy as np

from knn_core.arrays import Ints
from knn_core.errors import KNNLabError, counted, require_whole


def hold_out(labels: Ints, share: float, seed: int) -> tuple[Ints, Ints]:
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
        raise KNNLabError(f"With only {counted(len(labels), 'row')} none is left to test on; add rows or a test file.")

    shuffled, by_class = _shuffle(labels, seed)
    chosen = np.empty(len(labels), bool)
    class_starts = np.cumsum(sizes) - sizes
    rank_in_class = np.arange(len(labels)) - class_starts.repeat(sizes)
    chosen[by_class] = rank_in_class < quotas.repeat(sizes)
    return shuffled[chosen], np.sort(shuffled[~chosen])


def folds(labels: Ints, count: int, seed: int) -> Iterator[tuple[Ints, Ints]]:
    """(fitting, held-out) positions for each fold. Each class is shuffled and dealt out like cards."""
    require_whole("The number of folds", count, 2)
    if count > len(labels):
        raise KNNLabError(f"{count} folds need at least as many training rows, but there are {len(labels)}.")
    shuffled, by_class = _shuffle(labels, seed)
    fold_of = np.empty(len(labels), int)
    fold_of[shuffled[by_class]] = np.arange(len(labels)) % count
    return ((np.flatnonzero(fold_of != fold), np.flatnonzero(fold_of == fold)) for fold in range(count))


def thinned(rows: Ints, most: int) -> Ints:
    """At most `most` of the rows, the same ones every time, in their order."""
    if len(rows) <= most:
        return rows
    return rows[np.sort(np.random.RandomState(0).permutation(len(rows))[:most])]


def _shuffle(labels: Ints, seed: int) -> tuple[Ints, Ints]:
    """A random order of the rows, and the places in it class by class."""
    shuffled = np.random.RandomState(seed).permutation(len(labels))
    return shuffled, np.argsort(labels[shuffled], kind="stable")
