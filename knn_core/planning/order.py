"""Readings that drift, so that each row resembles those just before and after it."""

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


def is_time(dataset: Dataset, name: str) -> bool:
    return _is_date(dataset, name) or (bool(found := words(name)) and found[0] in TIME_WORDS)


def find_order(dataset: Dataset) -> Plan | None:
    for names, moments in _candidates(dataset)[:_MOST_TRIED]:
        if _drifts(moments, Neighbourhoods(dataset, without=names)):
            return Plan(LAST, moments, names[0], "each row is much like those just before and after it")
    return None


def order_plan(dataset: Dataset, by: str | None) -> Plan:
    """By that column, or else by the table's own dates, or else in the order of the file."""
    if by is None:
        (by, *_), moments = next(iter(_candidates(dataset)), ([None], np.arange(len(dataset))))
    elif not (moments := _ranks(_times(dataset, by))).any():
        raise KNNLabError(f"{quoted(by)} is the same in every row, so no rows come last.")
    return Plan(LAST, moments, by)


def _candidates(dataset: Dataset) -> list[tuple[list[str], Ints]]:
    """Dates, in one column or in several, and columns named after time that never turn back. Finer ones come first."""
    target, found = dataset.target and dataset.target.name, []
    names = [name for name in dataset.origin.table.names if name != target and is_time(dataset, name)]
    clocks = [[name] for name in sorted(names, key=lambda name: not _is_date(dataset, name))[:5]]
    parts = [name for part in CALENDAR_WORDS for name in names if words(name) == [part]]
    for clock in clocks + [parts] * (len(parts) > 1):
        moments = np.zeros(len(dataset), int)
        for name in clock:
            moments = _ranks(moments * len(dataset) + _ranks(_times(dataset, name)))
        steps = np.diff(moments)
        is_one_way = bool((steps >= 0).all() or (steps <= 0).all())
        is_dated = _is_date(dataset, clock[0]) or (len(clock) > 1 and words(clock[0]) == ["year"])
        if moments.max() >= 2 and (is_dated or is_one_way):
            found.append((clock, moments))
    return sorted(found, key=lambda entry: -entry[1].max())


def _is_date(dataset: Dataset, name: str) -> bool:
    return name in dataset.origin.dates or not STAMP_WORDS.isdisjoint(words(name)[:1] + words(name)[-1:])


def _times(dataset: Dataset, name: str) -> Floats:
    for place in dataset.numeric:
        if dataset.features[place].name == name:
            return dataset.values[:, place]
    return read_order(dataset.origin.table.column(name))


def _ranks(times: Floats) -> Ints:
    """Rows without a time count as the earliest, so that they are never tested on."""
    return np.unique(np.nan_to_num(times, nan=-np.inf), return_inverse=True)[1]


def _drifts(moments: Ints, neighbourhoods: Neighbourhoods) -> bool:
    positions = np.empty(len(moments), int)
    positions[np.argsort(moments, kind="stable")] = np.arange(len(moments))
    window, many = max(len(moments) // 100, 2), moments.max() >= _MANY_MOMENTS

    def are_close(rows: Ints, others: Ints) -> Bools:
        return (np.abs(positions[rows] - positions[others]) <= window) | (many & (moments[rows] == moments[others]))

    return neighbourhoods.weigh(are_close).convinces
