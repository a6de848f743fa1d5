"""Readings that drift, so that each row resembles those just before and after it."""

from typing import NamedTuple

import numpy as np

from knn_core.arrays import Bools, Floats, Ints
from knn_core.dataset import Dataset
from knn_core.errors import KNNLabError, quoted
from knn_core.planning.evidence import Neighbourhoods
from knn_core.splits import LAST, Plan
from knn_core.tables.cells.dates import read_order
from knn_core.tables.names import CALENDAR_WORDS, STAMP_WORDS, TIME_WORDS, words

_MOST_TRIED = 2
_MANY_MOMENTS = 20


class _Clock(NamedTuple):
    names: list[str]  # of its columns, the coarsest first
    moments: Ints


def is_time(dataset: Dataset, name: str) -> bool:
    return _is_date(dataset, name) or (bool(found := words(name)) and found[0] in TIME_WORDS)


def find_order(dataset: Dataset) -> Plan | None:
    for names, moments in _clocks(dataset)[:_MOST_TRIED]:
        if _drifts(moments, Neighbourhoods(dataset, without=names)):
            return Plan(LAST, moments, names[0], "each row is much like those just before and after it")
    return None


def order_plan(dataset: Dataset, by: str | None) -> Plan:
    """By that column, or else by the table's own dates, or else in the order of the file."""
    if by is None:
        if not (clocks := _clocks(dataset)):
            return Plan(LAST, np.arange(len(dataset)))
        return Plan(LAST, clocks[0].moments, clocks[0].names[0])
    if not (moments := _ranks(_times(dataset, by))).any():
        raise KNNLabError(f"{quoted(by)} is the same in every row, so no rows come last.")
    return Plan(LAST, moments, by)


def _clocks(dataset: Dataset) -> list[_Clock]:
    """Dates, and columns named after time that never turn back. Finer ones come first."""
    target, found = dataset.target and dataset.target.name, []
    names = [name for name in dataset.origin.table.names if name != target and is_time(dataset, name)]
    for name in sorted(names, key=lambda name: not _is_date(dataset, name))[:5]:
        moments = _ranks(_times(dataset, name))
        if _is_date(dataset, name) or _is_one_way(moments):
            found.append(_Clock([name], moments))
    if not dataset.origin.dates and len(parts := _calendar(names)) > 1:
        moments = np.zeros(len(dataset), int)
        for name in parts:
            moments = _ranks(moments * len(dataset) + _ranks(_times(dataset, name)))
        if words(parts[0]) == ["year"] or _is_one_way(moments):
            found.append(_Clock(parts, moments))
    return sorted((clock for clock in found if clock.moments.max() >= 2), key=lambda clock: -clock.moments.max())


def _calendar(names: list[str]) -> list[str]:
    """The columns of one date, such as year, month and day, with no step left out."""
    by_words, parts = {" ".join(words(name)): name for name in names}, []
    for part in CALENDAR_WORDS:
        if part in by_words:
            parts.append(by_words[part])
        elif parts:
            break
    return parts


def _is_one_way(moments: Ints) -> bool:
    steps = np.diff(moments)
    return bool((steps >= 0).all() or (steps <= 0).all())


def _is_date(dataset: Dataset, name: str) -> bool:
    """A date's name is believed of identifiers, and of numbers as close as 198504 and 202011: not of sales to date."""
    if name in dataset.origin.dates:
        return True
    if STAMP_WORDS.isdisjoint(words(name)[:1] + words(name)[-1:]) or (dataset.target and name == dataset.target.name):
        return False
    times = _times(dataset, name)
    return name in dataset.origin.identifiers or bool(np.fmax.reduce(times) < 1.1 * np.fmin.reduce(times))


def _times(dataset: Dataset, name: str) -> Floats:
    for place in dataset.numeric:
        if dataset.features[place].name == name:
            return dataset.values[:, place]
    return read_order(dataset.origin.table.column(name))


def _ranks(times: Floats | Ints) -> Ints:
    """Rows without a time count as the earliest, so that they are never tested on."""
    return np.unique(np.nan_to_num(times, nan=-np.inf), return_inverse=True)[1]


def _drifts(moments: Ints, neighbourhoods: Neighbourhoods) -> bool:
    positions = np.empty(len(moments), int)
    positions[np.argsort(moments, kind="stable")] = np.arange(len(moments))
    window, many = max(len(moments) // 100, 2), moments.max() >= _MANY_MOMENTS

    def are_close(rows: Ints, others: Ints) -> Bools:
        return (np.abs(positions[rows] - positions[others]) <= window) | (many & (moments[rows] == moments[others]))

    return neighbourhoods.weigh(are_close).convinces
