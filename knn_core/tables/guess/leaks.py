"""Find the columns that give a table's classes away. A model that reads one has nothing left to predict.

This is called data leakage, and such a column is a leak.
It is left out only if hundreds of rows show that the label was computed from it.
A column that merely predicts very well may be a fair feature, so the user is asked about it.
"""

from itertools import pairwise
from typing import NamedTuple

import numpy as np

from knn_core.arrays import Floats, Ints
from knn_core.errors import listed, quoted
from knn_core.splits.plan import SAMPLE_ROWS, random_sample
from knn_core.tables.cells.categories import MISSING
from knn_core.tables.cells.columns import Column
from knn_core.tables.guess.evidence import ENOUGH_ROWS, FEW_VALUES, MANY_ROWS

SOURCE = "the label follows from it (a leak)"
FLAGS = "flags that spell out the label (a leak)"

_DISAGREEMENT_LEFT = 0.1  # A column that leaves at most this share of the chance disagreement is suspect.
_MISTAKE_SHARE = 0.02  # of the rows outside the largest class; a computed label may have been corrected here and there
_WIDE_GAP = 8  # times the usual distance between neighbouring values
_PRESSED = 0.75  # a side's nearest quarter lies within this many of its interquartile ranges from the cut


class Leak(NamedTuple):
    """One or more columns that give away what is to be predicted, and the evidence for that."""

    columns: list[str]
    reason: str  # for leaving them out; empty unless the label seems to be computed from them
    evidence: str  # a sentence for the user


def find_leaks(columns: list[Column], labels: Ints) -> list[Leak]:
    """Return the columns that give the classes away, or nearly do. `labels` are class numbers, or MISSING."""
    rows: Ints = np.flatnonzero(labels != MISSING)
    if len(rows) - np.bincount(labels[rows]).max() < ENOUGH_ROWS / 2:
        return []
    sample = _balanced_sample(rows, labels)
    rows = random_sample(rows, SAMPLE_ROWS)
    leaks = []
    for column in columns:
        agreement, chance = _agreement(column, sample, labels[sample])
        if 1 - agreement > _DISAGREEMENT_LEFT * (1 - chance):
            continue
        derived = _flags_of(column, columns, rows)
        evidence = f"Rows that are alike in {quoted(column.name)} have the same class {agreement:.0%} of the time."
        if derived:
            evidence += f" The columns {listed(derived, 3)} follow from it."
        if _is_source(column, rows, labels[rows]):
            leaks.append(Leak([column.name], SOURCE, evidence))
        elif len(rows) >= MANY_ROWS:
            leaks.append(Leak([column.name, *derived], "", evidence))
    if flags := _one_hot_label(columns, labels, sample, rows):
        leaks.append(Leak(flags, FLAGS, f"The columns {listed(flags, 3)} each mark one class."))
    return leaks


def is_copy(column: Column, other: Column) -> bool:
    """Whether each value of one column goes with just one value of the other, in a sample of the rows."""
    pairs = np.c_[column.values[:SAMPLE_ROWS], other.values[:SAMPLE_ROWS]]
    pairs = np.unique(pairs[~np.isnan(pairs).any(axis=1)], axis=0)
    return len(pairs) == len(np.unique(pairs[:, 0])) == len(np.unique(pairs[:, 1])) > 1


def _balanced_sample(rows: Ints, labels: Ints) -> Ints:
    """Return up to a few hundred rows in random order, chosen so that a rare class is no longer rare."""
    classes = np.flatnonzero(np.bincount(labels[rows]))
    each = max(2 * MANY_ROWS // len(classes), ENOUGH_ROWS)
    taken = np.concatenate([random_sample(rows[labels[rows] == number], each) for number in classes])
    return np.random.RandomState(0).permutation(taken)


def _agreement(column: Column, rows: Ints, labels: Ints) -> tuple[float, float]:
    """Sort the rows by this column, and measure how often a row has the same class as the next one.

    Returns:
        That share, and the share that would be expected by chance.
    """
    values = np.nan_to_num(column.values[rows], nan=np.inf)  # Being missing counts as one more value.
    order = np.argsort(values, kind="stable")
    values, agrees = values[order], np.diff(labels[order]) == 0
    sizes = np.bincount(labels)
    chance = float(np.square(sizes / len(labels)).sum())
    if column.numbers is not None:  # the class has to change somewhere, so one change for each class is free
        return min((int(agrees.sum()) + np.count_nonzero(sizes) - 1) / len(agrees), 1), chance
    is_pair = values[1:] == values[:-1]
    if is_pair.mean() > 0.5:
        return float(agrees[is_pair].mean()), chance
    return chance, chance  # Too few categories repeat to show anything.


def _is_source(column: Column, rows: Ints, labels: Ints) -> bool:
    """Whether the class follows from the column's category, from its being empty, or from cuts in its numbers."""
    values = column.values[rows]
    is_gap = np.isnan(values)
    gap_groups = is_gap.astype(int)
    if _has_few_mistakes(labels, _commonest_class(gap_groups, labels)[gap_groups]):
        return True
    levels, places = np.unique(values[~is_gap], return_inverse=True)
    if len(levels) < 2:
        return False
    if column.numbers is None and len(levels) > max(FEW_VALUES, labels.max() + 1):
        return False  # they may be subjects, each of whom has one class
    if column.numbers is None or len(levels) <= labels.max() + 1:
        return _has_few_mistakes(labels[~is_gap], _commonest_class(places, labels[~is_gap])[places])
    return is_cut_from(values[~is_gap], labels[~is_gap])


def _commonest_class(groups: Ints, labels: Ints) -> Ints:
    """Return the commonest class in each group. `groups` holds the group number of each row."""
    classes = labels.max() + 1
    counts = np.bincount(groups * classes + labels, minlength=(groups.max() + 1) * classes)
    return counts.reshape(-1, classes).argmax(axis=1)


def _has_few_mistakes(labels: Ints, predicted: Ints) -> bool:
    """Whether a rule's mistakes are so few that they must be errors or corrections in the file."""
    return bool(np.count_nonzero(labels != predicted) < _MISTAKE_SHARE * (len(labels) - np.bincount(labels).max()))


def is_cut_from(values: Floats, labels: Ints) -> bool:
    """Whether the classes were made by cutting these numbers at thresholds."""
    levels, places, counts = np.unique(values, return_inverse=True, return_counts=True)
    classes = _commonest_class(places, labels)
    is_lone = (classes[:-2] == classes[2:]) & (counts[1:-1] == 1)  # one row amid another class is no band of its own
    classes[1:-1][is_lone] = classes[:-2][is_lone]
    cuts = np.flatnonzero(np.diff(classes)) + 1
    # One cut more than the classes need allows for a band, such as daytime hours.
    if not 0 < len(cuts) <= len(np.unique(labels)) or not _has_few_mistakes(labels, classes[places]):
        return False
    runs = np.split(np.sort(values), np.cumsum(counts)[cuts - 1])
    return all(_meet_at_threshold(below, above, np.diff(levels).min()) for below, above in pairwise(runs))


def _meet_at_threshold(below: Floats, above: Floats, step: float) -> bool:
    """Whether two neighbouring classes look as if one group of values had been cut at a threshold.

    A threshold leaves no gap, and on at least one side many values lie close to it. Classes that are apart by nature
    thin out towards each other. `below` and `above` are sorted, and `step` is the column's precision.
    """
    cut = (below[-1] + above[0]) / 2
    sides = cut - below[::-1], above - cut  # distances from the cut, ascending
    reach = min(len(below), len(above))
    spacing = sum(np.ptp(side[:reach]) for side in sides) / (2 * reach)
    has_gap = above[0] - below[-1] > step + _WIDE_GAP * spacing and not np.isclose(above[0] - below[-1], step)
    quartiles = [np.quantile(side, [0.25, 0.75]) for side in sides]
    return not has_gap and any(near - step <= _PRESSED * (far - near) for near, far in quartiles)


def _is_flag(column: Column, rows: Ints) -> bool:
    """Whether the column is a flag, which means that it has just two values in these rows.

    A row without a label, such as a total, may hold another value.
    """
    has_few = (column.numbers is None or column.whole is not None) and column.distinct <= FEW_VALUES
    return has_few and len(np.unique(column.values[rows])) == 2


def _follows_from(flags: Floats, groups: Ints) -> bool:
    """Whether each group of rows has just one value of the flag."""
    is_set = (flags == flags[0]).astype(int)
    return bool(is_set.min() < is_set.max() and (_commonest_class(groups, is_set)[groups] == is_set).all())


def _flags_of(column: Column, columns: list[Column], rows: Ints) -> list[str]:
    """Return the names of the flags that only repeat what this column's categories say."""
    levels, groups = np.unique(column.values[rows], return_inverse=True)
    if len(levels) > ENOUGH_ROWS:
        return []
    flags = [other for other in columns if other is not column and _is_flag(other, rows)]
    return [flag.name for flag in flags if _follows_from(flag.values[rows], groups)]


def _one_hot_label(columns: list[Column], labels: Ints, sample: Ints, rows: Ints) -> list[str]:
    """Return the names of the columns that are a one-hot encoding of the label, if there are such.

    Each of them marks one of three or more classes, and together they leave at most one class unmarked.
    """
    marked = {}
    for column in columns:
        if not _is_flag(column, sample):
            continue
        if not all(_follows_from(column.values[subset], labels[subset]) for subset in (sample, rows)):
            continue
        is_set = column.values[sample] == column.values[sample[0]]
        smaller = min((np.unique(labels[sample][side]) for side in (is_set, ~is_set)), key=len)
        if len(smaller) == 1:
            marked[column.name] = int(smaller[0])
    classes = len(np.unique(labels[sample]))
    return list(marked) if classes > 2 and len(set(marked.values())) >= classes - 1 else []
