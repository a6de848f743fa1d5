"""Guess which column is the label. Each rule gives a column points for one kind of evidence.

Points are logarithms of odds: a column with one more is e times as likely to be the label. The user is asked unless
one column is far ahead and the file follows a known custom. The ranking then only decides which columns are offered.
"""

import math
from typing import NamedTuple

from knn_core.errors import KNNLabError, quoted
from knn_core.origin.names import FEATURE_WORDS, LABEL_WORDS, LIKELY_LABEL_WORDS
from knn_core.tables.cells.columns import Column
from knn_core.tables.guess.evidence import ENOUGH_ROWS, FEW_VALUES, Relations
from knn_core.tables.guess.leaks import is_copy
from knn_core.tables.guess.target import is_measurement, unfit_for_classes
from knn_core.tables.limits import Limits
from knn_core.tasks.targets import CLASSIFICATION, REGRESSION

_NAMED, _LIKELY_NAMED = 5, 3
_FIRST, _LAST, _ONLY_WORDS = 2, 3, 2
_SKILL = 5  # A column that the others predict perfectly gets this many points.
_SURE = 0.95  # Below this probability, the user is asked.
_MOST_WEIGHED, _MOST_OFFERED = 12, 4


class Guess(NamedTuple):
    """A guess lists the columns that could be the label, and says whether the user must be asked."""

    ranked: list[Column]  # the likeliest first
    doubt: str = ""  # a sentence that says why the user must be asked; empty if the first is sure


def guess_label(
    columns: list[Column], usable: list[Column], has_names: bool, task: str | None, limits: Limits
) -> Guess:
    """Rank the columns that could be the label.

    Args:
        usable: the columns that are not left out.
        has_names: whether a column names the rows, as it does in a table for looking things up.
        task: the kind of label, if the user has said so.
    """
    pool = [column for column in columns if column in usable or _name_points(column) == _NAMED]
    varied = [column for column in pool if _varies(column)]
    amounts, classes = [], []
    for column in varied:
        if column.numbers is not None and task != CLASSIFICATION and (task or is_measurement(column, limits)):
            amounts.append(column)
        elif task != REGRESSION and not unfit_for_classes(column, limits):
            classes.append(column)
    unfit = _meant_but_unfit(columns, [*amounts, *classes], limits)
    if task and not amounts and not classes:
        raise KNNLabError(f"No column can be the label for {task}. {unfit}".strip())

    points = _points(pool, varied, amounts, classes)
    ranked = sorted(points, key=points.__getitem__, reverse=True)
    if not ranked:
        return Guess([], unfit or "No column has values that could be predicted.")
    copies = _copies_of(ranked[0], ranked)
    rivals = [points[column] for column in ranked[1:] if column not in copies]
    chance = 1 / (1 + sum(math.exp(rival - points[ranked[0]]) for rival in rivals))
    is_sure = chance >= _SURE and (bool(task and not rivals) or _is_customary(ranked[0], pool, classes, has_names))
    likely = [column for column in ranked[1:] if points[column] + _SKILL > points[ranked[0]] and column not in copies]
    if ranked[0].numbers is not None and _name_points(ranked[0]) < _NAMED:  # Names read better than their codes.
        ranked[0] = next((column for column in copies if column.numbers is None), ranked[0])
    offered = [ranked[0], *likely][:_MOST_OFFERED]
    if unfit:
        return Guess(offered, unfit)
    if is_sure:
        return Guess(offered)
    return Guess(offered, "The file does not make it clear.")


def _is_customary(column: Column, pool: list[Column], classes: list[Column], has_names: bool) -> bool:
    """Return whether the column is called something like "class", or is a set of classes after nothing but numbers."""
    if _name_points(column) == _NAMED:
        return True
    follows_numbers = column is pool[-1] and all(other.numbers is not None for other in pool[:-1])
    return follows_numbers and column in classes and not has_names


def _points(
    pool: list[Column], varied: list[Column], amounts: list[Column], classes: list[Column]
) -> dict[Column, float]:
    """Add up the points of the candidates, and return those of the leading ones.

    Args:
        pool: the columns that are considered, in the order of the file.
        varied: those of them whose values differ.
        amounts: those that could be a number to predict.
        classes: those that could be a set of classes.
    """
    points = {column: _class_points(column, varied) for column in classes}
    for column in amounts:  # Most measurements are features, so the more there are, the less likely each is.
        points[column] = -math.log(len(amounts))
    for column in points:
        points[column] += _name_points(column) + _place_points(column, pool, classes)
    # Skill takes time to measure, so it is measured only for the leaders.
    leaders = sorted(points, key=points.__getitem__, reverse=True)[:_MOST_WEIGHED]
    if not leaders:
        return {}
    relations = Relations(varied)
    totals: dict[Column, float] = {}
    for column in leaders:
        best_case = points[column] + _SKILL
        if totals and best_case + _SKILL < max(totals.values()):  # Even with perfect skill, it would be far behind.
            break
        skill = _skill_points(column, column in classes, relations, _copies_of(column, leaders))
        totals[column] = points[column] + skill
    return totals


def _meant_but_unfit(columns: list[Column], fit: list[Column], limits: Limits) -> str:
    """Describe a column that looks like the label by its name or place, but cannot be one. Return "" if none does."""
    if any(_name_points(column) == _NAMED for column in fit):
        return ""
    for column in columns:
        is_last_word = column is columns[-1] and column.numbers is None and column.distinct * 2 < column.filled
        if column not in fit and (is_last_word or _name_points(column) == _NAMED) and column.filled:
            problem = unfit_for_classes(column, limits) if _varies(column) else "it has only one class"
            if problem:
                return f"{quoted(column.name)} looks like the label, but {problem}."
    return ""


def _varies(column: Column) -> bool:
    """Return whether the column has more than one value.

    A measurement is assumed to, because counting its distinct values would take longer than reading it.
    """
    if column.numbers is None:
        return len(column.classes.names) > 1 if column.distinct == 1 else column.distinct > 1
    return column.distinct > 1 if column.whole else bool(column.filled)


def _name_points(column: Column) -> float:
    """Give points for a name that suggests a label, and take some away for one that suggests a feature.

    A name is only a hint, and only a few languages are known. A telling word says less among other words.
    """
    if LABEL_WORDS.intersection(column.words):
        return _NAMED if len(column.words) == 1 else _LIKELY_NAMED
    if LIKELY_LABEL_WORDS.intersection(column.words):
        return _LIKELY_NAMED
    return -_LIKELY_NAMED if FEATURE_WORDS.intersection(column.words) else 0


def _place_points(column: Column, pool: list[Column], classes: list[Column]) -> float:
    """Give points for being the last column or the first.

    The last place says little about one of several yes-or-no columns in a row. Features have to start somewhere,
    so a measurement gets nothing for being first if classes come last.
    """
    if column is pool[-1]:
        is_among_flags = all(other in classes and other.distinct == 2 for other in pool[-3:])
        return _LAST / 2 if is_among_flags else _LAST
    if column is pool[0] and (column in classes or pool[-1] not in classes):
        return _FIRST
    return 0


def _class_points(column: Column, varied: list[Column]) -> float:
    """Give points for how much the values look like classes.

    The one column of words among numbers stands out. Several numbers, or many words, are more often a feature.
    """
    if column.numbers is not None:
        return 0 if column.distinct == 2 else -1
    if all(other.numbers is not None and _name_points(other) < _NAMED for other in varied if other is not column):
        return _ONLY_WORDS
    return -1 if column.distinct > FEW_VALUES else 0


def _skill_points(column: Column, is_classes: bool, relations: Relations, copies: list[Column]) -> float:
    """Give points for skill, which is how well the other columns predict this one.

    A label is there to be predicted from the other columns. In a few rows, skill is often luck.
    """
    skill = relations.skill(column, column.classes.codes if is_classes else None, copies)
    return _SKILL * skill * min(column.filled / ENOUGH_ROWS, 1)


def _copies_of(column: Column, others: list[Column]) -> list[Column]:
    """Find the columns that hold the same classes under other names."""
    if column.numbers is not None and not column.whole:
        return []
    alike = [other for other in others if other is not column and (other.numbers is None or other.whole)]
    return [other for other in alike if other.distinct == column.distinct and is_copy(other, column)]
