"""Rows that were copied, as against rows that are equal because there are few ways to differ."""

import math

import numpy as np

from knn_core.arrays import Floats, Ints
from knn_core.dataset import Dataset
from knn_core.planning.evidence import Neighbourhoods, agreement
from knn_core.search.speed.copies import first_copies
from knn_core.splits import COPIES, Plan, thinned

_WORTH_GUARDING = 0.01  # of the score
_ROWS_ASKED = 400


def copies_plan(dataset: Dataset) -> Plan:
    return Plan(COPIES, np.unique(originals(dataset.values), return_inverse=True)[1])


def find_copies(dataset: Dataset) -> Plan | None:
    firsts = originals(dataset.values)
    copies = np.flatnonzero(firsts != np.arange(len(dataset)))
    if len(copies) < _WORTH_GUARDING / 2 * len(dataset):
        return None
    with_a_copy = len(copies) + len(np.unique(firsts[copies]))
    if _advantage(dataset, copies, firsts) * with_a_copy / len(dataset) <= _WORTH_GUARDING:
        return None
    by_chance = int((originals(_shuffled(dataset.values)) != np.arange(len(dataset))).sum())
    if not _beyond_chance(len(copies), by_chance, len(dataset)):
        return None
    why = f"{len(copies):,} of the {len(dataset):,} rows repeat an earlier one"
    return Plan(COPIES, np.unique(firsts, return_inverse=True)[1], why=why)


def seen_in_training(dataset: Dataset) -> Ints | None:
    """The rows of the test file that were taken from the training file, if they are enough to matter."""
    start = dataset.test_start or 0
    firsts, test_rows = originals(dataset.values), np.arange(start, len(dataset))
    seen = test_rows[firsts[start:] < start]
    if len(seen) <= _WORTH_GUARDING * len(test_rows):
        return None
    if np.array_equal(firsts[start:], firsts[:start]) and (dataset.strata[start:] == dataset.strata[:start]).all():
        return seen  # the same file twice
    by_chance = int((originals(_shuffled(dataset.values))[start:] < start).sum())
    if not _beyond_chance(len(seen), by_chance, len(test_rows)):
        return None
    share = len(seen) / len(test_rows)
    is_mostly_training = share > 0.2 and agreement(dataset, seen, firsts[seen]).mean() > 0.99
    return seen if is_mostly_training or share * _advantage(dataset, seen, firsts) > _WORTH_GUARDING else None


def originals(values: Floats) -> Ints:
    """For each row, the first with the same features. Gaps are equal to each other."""
    gaps = np.isnan(values)
    firsts = first_copies(np.where(gaps, np.pi, values) if gaps.any() else values)
    return np.arange(len(values)) if firsts is None else firsts


def _shuffled(values: Floats) -> Floats:
    """Each column shuffled by itself, so that rows are equal only by chance."""
    return np.random.default_rng(0).permuted(values, axis=0)


def _beyond_chance(equal: int, by_chance: int, rows: int) -> bool:
    """Twice the equal rows that chance gives, or half the distinct ones, with room for luck."""
    far_more = equal > 2 * by_chance or (rows - equal) * 2 < rows - by_chance
    return far_more and equal - by_chance > 2 + 3 * math.sqrt(by_chance * (1 - by_chance / rows))


def _advantage(dataset: Dataset, copies: Ints, firsts: Ints) -> float:
    """How much better a copy is predicted by its original than by the nearest different row; 0 if luck could do it."""
    copies = thinned(copies, _ROWS_ASKED)
    two_nearest = Neighbourhoods(dataset, among=np.flatnonzero(firsts == np.arange(len(firsts)))).nearest(copies, 2)
    different = np.where(two_nearest[:, 0] == firsts[copies], two_nearest[:, -1], two_nearest[:, 0])
    gains = agreement(dataset, copies, firsts[copies]) - agreement(dataset, copies, different)
    return float(gains.mean()) if gains.mean() > 2.5 * gains.std() / math.sqrt(len(gains)) else 0.0
