"""Find the columns that give a table's classes away. A model that reads one has nothing left to predict.

Such a column is called a leak. It is left out only if hundreds of rows show that the label was computed from it.
A column that merely predicts very well may be a fair feature, so the user is asked about it.
"""

from itertools import pairwise
from typing import NamedTuple

import numpy as np

from knn_core.arrays import Floats, Ints
from knn_core.errors import listed, quoted
from knn_core.splits.plan import SAMPLE_ROWS, thinned
from knn_core.tables.cells.categories import MISSING
from knn_core.tables.cells.columns import Column
from knn_core.tables.guess.evidence import ENOUGH_ROWS, FEW_VALUES, MANY_ROWS

SOURCE = "the label follows from it (a leak)"
FLAGS = "flags that spell out the label (a leak)"

_ALL_BUT = 0.1  # a column all but gives the class if it leaves this share of the disagreement between rows
_SLIPS = 0.02  # of the rows outside the largest class; a computed label may have been corrected here and there
_WIDE_GAP = 8  # times the usual distance between neighbouring values
_PRESSED = 0.75  # a side's nearest quarter lies within this many of its interquartile ranges from the cut


class Leak(NamedTuple):
    columns: list[str]
    reason: str  # for leaving them out; empty unless the label seems to be computed from them
    evidence: str  # a sentence for the user


def find_leaks(columns: list[Column], labels: Ints) -> list[Leak]:
    """The columns that give the classes away, or all but do. `labels` are class numbers, or MISSING."""
    rows: Ints = np.flatnonzero(labels != MISSING)
    if len(rows) - np.bincount(labels[rows]).max() < ENOUGH_ROWS / 2:
        return []
    glance, rows = _of_each_class(rows, labels), thinned(rows, SAMPLE_ROWS)
    leaks = []
    for column in columns:
        agreement, chance = _agreement(column, glance, labels[glance])
        if 1 - agreement > _ALL_BUT * (1 - chance):
            continue
        named = [column.name, *_flags_of(column, columns, rows)]
        evidence = f"Rows that are alike in {quoted(column.name)} have the same class {agreement:.0%} of the time."
        if named[1:]:
            evidence += f" The columns {listed(named[1:], 3)} follow from it."
        if _is_source(column, rows, labels[rows]):
            leaks.append(Leak([column.name], SOURCE, evidence))
        elif len(rows) >= MANY_ROWS:
            leaks.append(Leak(named, "", evidence))
    if flags := _spelling_flags(columns, labels, glance, rows):
        leaks.append(Leak(flags, FLAGS, f"The columns {listed(flags, 3)} each mark one class."))
    return leaks


def is_copy(column: Column, other: Column) -> bool:
    """Whether each value of one column goes with just one value of the other, in a sample of the rows."""
    pairs = np.c_[column.values[:SAMPLE_ROWS], other.values[:SAMPLE_ROWS]]
    pairs = np.unique(pairs[~np.isnan(pairs).any(axis=1)], axis=0)
    return len(pairs) == len(np.unique(pairs[:, 0])) == len(np.unique(pairs[:, 1])) > 1


def _of_each_class(rows: Ints, labels: Ints) -> Ints:
    """Up to a few hundred rows in random order, in which a rare class is no longer rare."""
    classes = np.flatnonzero(np.bincount(labels[rows]))
    each = max(2 * MANY_ROWS // len(classes), ENOUGH_ROWS)
    taken = np.concatenate([thinned(rows[labels[rows] == number], each) for number in classes])
    return np.random.RandomState(0).permutation(taken)


def _agreement(column: Column, rows: Ints, labels: Ints) -> tuple[float, float]:
    """How often a row has the class of the next one in this column's order, and how often it would by chance."""
    values = np.nan_to_num(column.values[rows], nan=np.inf)  # a gap is one more value
    order = np.argsort(values, kind="stable")
    values, agrees = values[order], np.diff(labels[order]) == 0
    sizes = np.bincount(labels)
    chance = float(np.square(sizes / len(labels)).sum())
    if column.numbers is not None:  # the class has to change somewhere, so one change for each class is free
        return min((int(agrees.sum()) + np.count_nonzero(sizes) - 1) / len(agrees), 1), chance
    is_pair = values[1:] == values[:-1]
    return (float(agrees[is_pair].mean()) if is_pair.mean() > 0.5 else chance), chance


def _is_source(column: Column, rows: Ints, labels: Ints) -> bool:
    """Whether the class follows from the column's category, from its being empty, or from cuts in its numbers."""
    values = column.values[rows]
    is_gap = np.isnan(values)
    if _are_slips(labels, _commonest_class(is_gap.astype(int), labels)[is_gap.astype(int)]):
        return True
    levels, places = np.unique(values[~is_gap], return_inverse=True)
    if len(levels) < 2:
        return False
    if column.numbers is None and len(levels) > max(FEW_VALUES, labels.max() + 1):
        return False  # they may be subjects, each of whom has one class
    if column.numbers is None or len(levels) <= labels.max() + 1:
        return _are_slips(labels[~is_gap], _commonest_class(places, labels[~is_gap])[places])
    return is_cut_from(values[~is_gap], labels[~is_gap])


def _commonest_class(groups: Ints, labels: Ints) -> Ints:
    """For each group of rows."""
    classes = labels.max() + 1
    return np.bincount(groups * classes + labels, minlength=(groups.max() + 1) * classes).reshape(-1, classes).argmax(1)


def _are_slips(labels: Ints, predicted: Ints) -> bool:
    """Whether a rule's mistakes are so few that they must be slips in the file."""
    return bool(np.count_nonzero(labels != predicted) < _SLIPS * (len(labels) - np.bincount(labels).max()))


def is_cut_from(values: Floats, labels: Ints) -> bool:
    """Whether the classes were made by cutting these numbers at thresholds."""
    levels, places, counts = np.unique(values, return_inverse=True, return_counts=True)
    classes = _commonest_class(places, labels)
    is_lone = (classes[:-2] == classes[2:]) & (counts[1:-1] == 1)  # one row amid another class is no band of its own
    classes[1:-1][is_lone] = classes[:-2][is_lone]
    cuts = np.flatnonzero(np.diff(classes)) + 1
    # One cut more than the classes need allows for a band, such as daytime hours.
    if not 0 < len(cuts) <= len(np.unique(labels)) or not _are_slips(labels, classes[places]):
        return False
    runs = np.split(np.sort(values), np.cumsum(counts)[cuts - 1])
    return all(_meet(below, above, np.diff(levels).min()) for below, above in pairwise(runs))


def _meet(below: Floats, above: Floats, step: float) -> bool:
    """A threshold cuts through a crowd: it leaves no gap, and one side at least is pressed against it.

    Classes that are apart by nature thin out towards each other. `step` is the column's precision.
    """
    cut = (below[-1] + above[0]) / 2
    sides = cut - below[::-1], above - cut  # distances from the cut, ascending
    reach = min(len(below), len(above))
    spacing = sum(np.ptp(side[:reach]) for side in sides) / (2 * reach)
    has_gap = above[0] - below[-1] > step + _WIDE_GAP * spacing and not np.isclose(above[0] - below[-1], step)
    quartiles = [np.quantile(side, [0.25, 0.75]) for side in sides]
    return not has_gap and any(near - step <= _PRESSED * (far - near) for near, far in quartiles)


def _is_flag(column: Column, rows: Ints) -> bool:
    """Whether it has two values in these rows. A row without a label, such as a total, may hold another."""
    has_few = (column.numbers is None or column.whole is not None) and column.distinct <= FEW_VALUES
    return has_few and len(np.unique(column.values[rows])) == 2


def _follows_from(flags: Floats, groups: Ints) -> bool:
    """Whether each group of rows has just one value of the flag."""
    is_set = (flags == flags[0]).astype(int)
    return bool(is_set.min() < is_set.max() and (_commonest_class(groups, is_set)[groups] == is_set).all())


def _flags_of(column: Column, columns: list[Column], rows: Ints) -> list[str]:
    """The columns of two values that only repeat what this column's categories say."""
    levels, groups = np.unique(column.values[rows], return_inverse=True)
    if len(levels) > ENOUGH_ROWS:
        return []
    flags = [other for other in columns if other is not column and _is_flag(other, rows)]
    return [flag.name for flag in flags if _follows_from(flag.values[rows], groups)]


def _spelling_flags(columns: list[Column], labels: Ints, glance: Ints, rows: Ints) -> list[str]:
    """Columns that each mark one of three or more classes, if together they leave at most one class unmarked."""
    marked = {}
    for column in columns:
        if _is_flag(column, glance) and all(
            _follows_from(column.values[some], labels[some]) for some in (glance, rows)
        ):
            is_set = column.values[glance] == column.values[glance[0]]
            smaller = min((np.unique(labels[glance][side]) for side in (is_set, ~is_set)), key=len)
            if len(smaller) == 1:
                marked[column.name] = int(smaller[0])
    classes = len(np.unique(labels[glance]))
    return list(marked) if classes > 2 and len(set(marked.values())) >= classes - 1 else []
