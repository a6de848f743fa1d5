"""Which column is the label. Each rule gives a column points for one kind of evidence, and the most points win.

Points are logarithms of odds: a column with one more is e times as likely to be the label.
"""

import math
from collections import Counter
from typing import NamedTuple

import numpy as np

from knn_core.arrays import Floats
from knn_core.dataset import CLASSIFICATION, REGRESSION
from knn_core.errors import KNNLabError, quoted
from knn_core.tables.cells.columns import Column
from knn_core.tables.guess.evidence import Relations
from knn_core.tables.guess.leaks import is_copy
from knn_core.tables.limits import Limits
from knn_core.tables.names import AMOUNT_WORDS, FEATURE_WORDS, LABEL_WORDS, MAYBE_LABEL_WORDS

_SKILL, _SKILL_OF_AN_AMOUNT = 5, 4  # for a column that the others predict perfectly
_SKILL_AT_AN_END, _SKILL_ELSEWHERE = 0.3, 0.75  # the least for an amount without a telling name
_NAMED, _FIRST, _LAST = 5, 2, 3
_SURE, _WORTH_OFFERING = 0.8, 0.03  # chances of being the label
_ROWS_FOR_CLASSES, _ROWS_FOR_AMOUNTS = 10, 50  # with fewer, skill is often luck and counts for less
_MOST_WEIGHED, _FEW_GRADES, _MOST_CLASSES, _FEWEST_OF_A_CLASS = 12, 12, 200, 4
_MEASUREMENT = "it is a measurement, not a set of classes"


class Guess(NamedTuple):
    label: Column | None  # none fits
    rivals: list[Column]  # those that came close


def guess_label(columns: list[Column], usable: list[Column], task: str | None, limits: Limits) -> Guess:
    """`usable` are the columns that were not left out."""
    table = _Table(usable or columns)
    classes, amounts = _candidates(columns, usable, table, task, limits)
    # Features have to start somewhere, so a measurement before a set of classes gets nothing for being first.
    ends = [table.last] if table.last in classes else [table.first, table.last]
    points = {column: table.by_place(column) + as_classes(column) for column in classes}
    points |= {
        column: table.by_place(column) * (column in ends) + as_amount(column, len(amounts)) for column in amounts
    }
    for column in points:
        points[column] += by_name(column) + by_gaps(column) + table.by_contrast(column)

    contenders = _contenders(points)
    if len(contenders) == 1 and contenders[0] in classes:
        return Guess(contenders[0], [])
    relations, totals = Relations(table.columns), {}
    copies = {column: [other for other in contenders if _pair_off(column, other)] for column in contenders}
    for column in contenders:
        if column in classes:
            totals[column] = points[column] + by_skill(column, relations, copies[column])
            continue
        skill = relations.skill(column, None)
        # A table of measurements may have no label at all.
        if task or _is_named_as_amount(column) or skill > (_SKILL_AT_AN_END if column in ends else _SKILL_ELSEWHERE):
            totals[column] = points[column] + _SKILL_OF_AN_AMOUNT * skill * min(column.filled / _ROWS_FOR_AMOUNTS, 1)
    return _decide(totals, copies) if totals else Guess(None, [])


def _contenders(points: dict[Column, float]) -> list[Column]:
    """Skill takes time to measure, so only for the columns that it could bring near the lead."""
    ranked = sorted(points, key=points.__getitem__, reverse=True)[:_MOST_WEIGHED]
    return [column for column in ranked if points[column] + _SKILL + 1 > points[ranked[0]]]


def _decide(points: dict[Column, float], copies: dict[Column, list[Column]]) -> Guess:
    winner, *others = sorted(points, key=points.__getitem__, reverse=True)
    odds = {column: math.exp(points[column] - points[winner]) for column in others if column not in copies[winner]}
    chance = 1 / (1 + sum(odds.values()))
    rivals = [column for column in odds if chance < _SURE and odds[column] * chance > _WORTH_OFFERING][:3]
    if winner.numbers is not None and by_name(winner) < _NAMED:  # names read better than their codes
        winner = next((column for column in copies[winner] if column.numbers is None), winner)
    return Guess(winner, rivals)


def _candidates(
    columns: list[Column], usable: list[Column], table: "_Table", task: str | None, limits: Limits
) -> tuple[list[Column], list[Column]]:
    """The columns that could be classes, and those that could be a number to predict."""
    named = [column for column in columns if by_name(column) >= _NAMED]
    varied = [c for c in dict.fromkeys([*usable, *named]) if _varies(c) or c in (table.last, *named)]
    numbers = [c for c in varied if c.numbers is not None and _varies(c) and task != CLASSIFICATION]
    amounts = [column for column in numbers if task == REGRESSION or is_measurement(column, limits)]
    measured = set(amounts)
    classes = [c for c in varied if task != REGRESSION and not unfit_for_classes(c, limits) and c not in measured]
    if classes or (amounts and (task or any(map(_is_named_as_amount, amounts)))):
        return classes, amounts
    # A measurement is no stand-in for classes that were plainly meant, but are too many.
    meant = [c for c in (columns[-1], *named) if c.numbers is None and c.distinct > 1]
    meant = [column for column in meant if column in named or 4 * column.distinct < column.filled]
    if task or (meant and unfit_for_classes(meant[-1], limits)):
        likeliest = (meant or named or usable or columns)[-1]
        problem = "it holds no numbers" if task == REGRESSION else unfit_for_classes(likeliest, limits) or "it is empty"
        raise KNNLabError(f"No column looks like the label; as for {quoted(likeliest.name)}, {problem}.")
    return [], amounts if named or len(table.columns) > 1 else []


def _varies(column: Column) -> bool:
    """Counting a measurement's distinct values would take longer than reading it."""
    if column.numbers is None or column.whole:
        return column.distinct > 1
    return bool(np.fmin.reduce(column.numbers) < np.fmax.reduce(column.numbers))


def by_name(column: Column) -> float:
    """Only a hint in a few languages: the other rules must manage without it."""
    name = column.words
    if name == ["y"] and column.numbers is not None and column.distinct > 2:  # may be just a coordinate
        return 0
    for vocabulary, points in ((LABEL_WORDS, _NAMED), (FEATURE_WORDS, -3), (MAYBE_LABEL_WORDS, 3)):
        if vocabulary.intersection(name):
            return points if len(name) == 1 else points / 2
    return 0


def by_gaps(column: Column) -> float:
    """A table is collected for its label, so that is seldom missing."""
    return -1.0 * (column.filled < len(column.cells))


def as_classes(column: Column) -> float:
    """Classes are few and recur. Whole numbers with many values, or nearly all zero, are more often counts."""
    if column.numbers is None:  # towns or makes trail off into values that hardly occur
        return -1.5 * (column.distinct > _FEW_GRADES and int(np.bincount(column.classes.codes + 1)[1:].min()) < 3)
    if column.distinct < 3:
        return 0
    if column.whole is None:
        return -1.5
    if by_name(column) >= _NAMED:
        return -0.5
    whole = column.whole
    has_holes = whole.high - whole.low >= 2 * column.distinct
    is_mostly_blank = whole.at_low > 0.85 * whole.filled
    return -0.5 - (column.distinct > 10) - has_holes - 2 * is_mostly_blank - 2 * (column.distinct * 2 > whole.filled)


def as_amount(column: Column, amounts: int) -> float:
    """Most measurements are features: the more there are, the less likely is each."""
    return _NAMED * bool(AMOUNT_WORDS.intersection(column.words[-1:])) - 0.5 - math.log(amounts)


def _is_named_as_amount(column: Column) -> bool:
    return bool(AMOUNT_WORDS.intersection(column.words[-1:])) or by_name(column) >= _NAMED


def by_skill(column: Column, relations: Relations, copies: list[Column]) -> float:
    """A label is there to be predicted. One that was filtered to a single class cannot show it, and is believed."""
    if len(column.classes.names) < 2:
        return _SKILL
    benefit_of_doubt = 0.5 * (by_name(column) >= _NAMED)
    as_grades = relations.skill(column, None, copies) if column.numbers is not None and column.distinct > 2 else 0
    skill = max(relations.skill(column, column.classes.codes, copies), 0.8 * as_grades)
    return _SKILL * max(skill * min(column.filled / _ROWS_FOR_CLASSES, 1), benefit_of_doubt)


class _Table:
    def __init__(self, columns: list[Column]) -> None:
        self.columns, self._alike = columns, Counter(map(_scale, columns))
        varying = [column for column in columns if _scale(column) != "constant"] or columns
        # One constant at the end may be a label with one class. Among several it is just another blank column.
        self.last = columns[-1] if columns[-1].numbers is None or self._alike["constant"] == 1 else varying[-1]
        self._has_named = any(by_name(column) >= _NAMED for column in columns)
        self.first, self._texts = varying[0], sum(column.numbers is None for column in varying)

    def by_place(self, column: Column) -> float:
        """Last place says less when the column only continues a run of its own kind."""
        if column is not self.last:
            return _FIRST * (column is self.first)
        before = self.columns[: self.columns.index(column)][-2:]
        continues = len(before) == 2 and all(_scale(other) == _scale(column) for other in before)
        return _LAST / 2 if continues else _LAST

    def by_contrast(self, column: Column) -> float:
        """The one column of words among numbers stands out. One of many on the same scale, like a pixel, does not."""
        if column.numbers is None and self._texts == 1:
            return 0 if self._has_named else 2
        return -1.0 * (self._alike[_scale(column)] > max(2, len(self.columns) / 3) or self._alike[_scale(column)] > 8)


def _scale(column: Column) -> object:
    if column.numbers is None:
        return column.categories.names if len(column.classes.names) > 1 else "constant"
    if column.whole is None:
        return column.name
    return (column.whole.low, column.whole.high) if column.distinct > 1 else "constant"


def _pair_off(column: Column, other: Column) -> bool:
    return (
        column is not other
        and column.distinct == other.distinct <= _MOST_CLASSES
        and is_copy(other, column.classes.codes, len(column.classes.names))
    )


def is_measurement(column: Column, limits: Limits) -> bool:
    """Many numbered classes start at 0 or 1, skip few numbers, all recur, and do not thin out towards an end."""
    if column.numbers is None or (whole := column.whole) is None:
        return column.numbers is not None and bool(column.filled) and not _are_ratings(column.numbers)
    if unfit_for_classes(column, limits):
        return True
    has_gaps = whole.high - whole.low > 2 * column.distinct
    if column.distinct <= _FEW_GRADES or set(column.words) & (LABEL_WORDS - {"target", "outcome"}):
        return has_gaps and column.distinct > 4 * _FEW_GRADES
    if has_gaps:
        return True
    counts = np.bincount((column.numbers[~np.isnan(column.numbers)] - whole.low).astype(int))
    if counts.min() > 1 and np.ptp(counts) <= 1:  # so even that they were collected class by class
        return False
    if whole.low not in (0, 1) or whole.filled < _FEWEST_OF_A_CLASS * column.distinct:
        return True
    fifth = len(counts) // 5
    return bool(min(counts[:fifth].mean(), counts[-fifth:].mean()) < counts.mean() / 2)


def unfit_for_classes(column: Column, limits: Limits) -> str | None:
    rows = len(column.cells)
    # Whole numbers may be classes, and so may ratings such as 3.5 that recur.
    if column.numbers is not None and not column.whole and not _are_ratings(column.numbers):
        return _MEASUREMENT
    scattered = column.distinct * 2 > rows and column.distinct > 12
    if column.numbers is not None and scattered:
        return _MEASUREMENT
    if column.distinct > limits.classes:
        return f"its {column.distinct:,} different values are over the limit of {limits.classes} classes"
    return "nearly every row has its own value" if scattered and column.distinct > 0.9 * rows else None


def _are_ratings(numbers: Floats) -> bool:
    are_halves = not (numbers[:20] * 2 % 1 > 0).any() and not (numbers * 2 % 1 > 0).any()
    return are_halves and len(np.unique(numbers)) <= min(len(numbers) / 2, 21)
