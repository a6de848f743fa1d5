"""Rank the columns as the label. Each rule gives points for one kind of evidence.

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
_SKILL = 5  # for a column that the others predict perfectly
_SURE = 0.95  # the chance from which nobody is asked
_MOST_WEIGHED, _MOST_OFFERED = 12, 4


class Guess(NamedTuple):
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
    pool = [column for column in columns if column in usable or _by_name(column) == _NAMED]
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
    if ranked[0].numbers is not None and _by_name(ranked[0]) < _NAMED:  # names read better than their codes
        ranked[0] = next((column for column in copies if column.numbers is None), ranked[0])
    offered = [ranked[0], *likely][:_MOST_OFFERED]
    return Guess(offered, unfit or ("" if is_sure else "The file does not make it clear."))


def _is_customary(column: Column, pool: list[Column], classes: list[Column], has_names: bool) -> bool:
    """Whether the column is called something like "class", or is a set of classes after nothing but numbers."""
    if _by_name(column) == _NAMED:
        return True
    follows_numbers = column is pool[-1] and all(other.numbers is not None for other in pool[:-1])
    return follows_numbers and column in classes and not has_names


def _points(
    pool: list[Column], varied: list[Column], amounts: list[Column], classes: list[Column]
) -> dict[Column, float]:
    points = {column: _as_classes(column, varied) for column in classes}
    for column in amounts:  # most measurements are features, so the more there are, the less likely is each
        points[column] = -math.log(len(amounts))
    for column in points:
        points[column] += _by_name(column) + _by_place(column, pool, classes)
    # Skill takes time to measure, so it is measured only for the leaders.
    leaders = sorted(points, key=points.__getitem__, reverse=True)[:_MOST_WEIGHED]
    relations = Relations(varied) if varied else None
    return {
        column: points[column] + _by_skill(column, column in classes, relations, _copies_of(column, leaders))
        for column in leaders
        if relations
    }


def _meant_but_unfit(columns: list[Column], fit: list[Column], limits: Limits) -> str:
    """A sentence about a column that looks like the label by its name or place, but cannot be one."""
    if any(_by_name(column) == _NAMED for column in fit):
        return ""
    for column in columns:
        is_last_word = column is columns[-1] and column.numbers is None and column.distinct * 2 < column.filled
        if column not in fit and (is_last_word or _by_name(column) == _NAMED) and column.filled:
            problem = unfit_for_classes(column, limits) if _varies(column) else "it has only one class"
            if problem:
                return f"{quoted(column.name)} looks like the label, but {problem}."
    return ""


def _varies(column: Column) -> bool:
    """Counting a measurement's distinct values would take longer than reading it."""
    if column.numbers is None:
        return len(column.classes.names) > 1 if column.distinct == 1 else column.distinct > 1
    return column.distinct > 1 if column.whole else bool(column.filled)


def _by_name(column: Column) -> float:
    """Only a hint, in a few languages. Among other words, a telling one says less."""
    if LABEL_WORDS.intersection(column.words):
        return _NAMED if len(column.words) == 1 else _LIKELY_NAMED
    if LIKELY_LABEL_WORDS.intersection(column.words):
        return _LIKELY_NAMED
    return -_LIKELY_NAMED if FEATURE_WORDS.intersection(column.words) else 0


def _by_place(column: Column, pool: list[Column], classes: list[Column]) -> float:
    """The last place says little about one of several flags in a row.

    Features have to start somewhere, so a measurement gets nothing for being first if classes come last.
    """
    if column is pool[-1]:
        is_among_flags = all(other in classes and other.distinct == 2 for other in pool[-3:])
        return _LAST / 2 if is_among_flags else _LAST
    if column is pool[0] and (column in classes or pool[-1] not in classes):
        return _FIRST
    return 0


def _as_classes(column: Column, varied: list[Column]) -> float:
    """The one column of words among numbers stands out. Several numbers, or many words, are more often a feature."""
    if column.numbers is not None:
        return 0 if column.distinct == 2 else -1
    if all(other.numbers is not None and _by_name(other) < _NAMED for other in varied if other is not column):
        return _ONLY_WORDS
    return -1 if column.distinct > FEW_VALUES else 0


def _by_skill(column: Column, is_classes: bool, relations: Relations, copies: list[Column]) -> float:
    """A label is there to be predicted from the other columns. In a few rows, skill is often luck."""
    skill = relations.skill(column, column.classes.codes if is_classes else None, copies)
    return _SKILL * skill * min(column.filled / ENOUGH_ROWS, 1)


def _copies_of(column: Column, others: list[Column]) -> list[Column]:
    """The columns that hold the same classes under other names."""
    if column.numbers is not None and not column.whole:
        return []
    alike = [other for other in others if other is not column and (other.numbers is None or other.whole)]
    return [other for other in alike if other.distinct == column.distinct and is_copy(other, column)]
