"""Find duplicate rows, so that a row and its copy stay on the same side of the split.

Equal rows are not always copies. If the features have few possible values, some rows are equal by chance.
"""

import math

import numpy as np

from knn_core.arrays import Floats, Ints
from knn_core.dataset import Dataset
from knn_core.search.speed.copies import first_copies
from knn_core.splits.plan import COPIES, Plan

_WORTH_GUARDING = 0.01  # A smaller share of the rows is too small to matter.


def copies_plan(dataset: Dataset) -> Plan:
    """Make the plan that keeps rows with equal features together."""
    return Plan(COPIES, np.unique(first_equal_rows(dataset.values), return_inverse=True)[1])


def possible_copies(dataset: Dataset) -> list[Plan]:
    """Return the plan that keeps copies together if there are far more than chance would give, or else no plan."""
    firsts = first_equal_rows(dataset.values)
    copies = _count_copies(firsts)
    if copies < _WORTH_GUARDING * len(dataset):
        return []
    # Shuffling each column by itself shows how many rows would be equal by chance.
    shuffled = np.random.default_rng(0).permuted(dataset.values, axis=0)
    if not _beyond_chance(copies, _count_copies(first_equal_rows(shuffled)), len(dataset)):
        return []
    why = f"{copies:,} of the {len(dataset):,} rows repeat an earlier one."
    return [Plan(COPIES, np.unique(firsts, return_inverse=True)[1], why=why)]


def seen_in_training(dataset: Dataset, has_copies: bool) -> Ints | None:
    """Find the rows of the test file that have the same features as a training row.

    Args:
        has_copies: whether repeats among the training rows were found to make the score too high.

    Returns:
        Those rows, or None if they are very few or natural. They are natural if the training rows repeat each other
            about as often, and those repeats do not raise the score.
    """
    start = dataset.test_start or 0
    firsts, test_rows = first_equal_rows(dataset.values), np.arange(start, len(dataset))
    seen = test_rows[firsts[start:] < start]
    if len(seen) <= _WORTH_GUARDING * len(test_rows):
        return None
    is_same_file = (
        np.array_equal(firsts[start:], firsts[:start]) and (dataset.strata[start:] == dataset.strata[:start]).all()
    )
    share_with_a_twin = float((np.bincount(firsts[:start])[firsts[:start]] > 1).mean())
    is_natural = not _beyond_chance(len(seen), share_with_a_twin * len(test_rows), len(test_rows))
    return None if is_natural and not has_copies and not is_same_file else seen


def first_equal_rows(values: Floats) -> Ints:
    """Return, for each row, the first row with the same features. Missing values count as equal to each other."""
    gaps = np.isnan(values)
    firsts = first_copies(np.where(gaps, np.pi, values) if gaps.any() else values)
    return np.arange(len(values)) if firsts is None else firsts


def _count_copies(firsts: Ints) -> int:
    return int(np.count_nonzero(firsts != np.arange(len(firsts))))


def _beyond_chance(equal: int, by_chance: float, rows: int) -> bool:
    """Return whether far more rows are equal than chance explains.

    That takes twice as many equal rows as chance gives, or half as many distinct rows, with room for luck.
    """
    far_more = equal > 2 * by_chance or (rows - equal) * 2 < rows - by_chance
    return far_more and equal - by_chance > 3 * math.sqrt(1 + by_chance * (1 - by_chance / rows))
