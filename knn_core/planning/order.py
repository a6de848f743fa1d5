"""Readings that drift, so that each row resembles those just before and after it."""

import numpy as np

from knn_core.arrays import Bools, Floats, Ints
from knn_core.dataset import Dataset
from knn_core.errors import KNNLabError, quoted
from knn_core.planning.evidence import Neighbourhoods
from knn_core.splits import LAST, Plan
from knn_core.tables.cells.dates import read_order
from knn_core.tables.names import TIME_WORDS, words

_MOST_TRIED = 2
_MANY_MOMENTS = 20


def is_time(dataset: Dataset, name: str) -> bool:
    return name in dataset.origin.dates or (bool(found := words(name)) and found[0] in TIME_WORDS)


def find_order(dataset: Dataset) -> Plan | None:
    for name, moments in _candidates(dataset)[:_MOST_TRIED]:
        if _drifts(moments, Neighbourhoods(dataset, without=name)):
            return Plan(LAST, moments, name, "each row is much like those just before and after it")
    return None


def order_plan(dataset: Dataset, by: str | None) -> Plan:
    """By that column, or else by the table's own dates, or else in the order of the file."""
    if by is None:
        by, moments = next(iter(_candidates(dataset)), (None, np.arange(len(dataset))))
    elif not (moments := _ranks(_times(dataset, by))).any():
        raise KNNLabError(f"{quoted(by)} is the same in every row, so no rows come last.")
    return Plan(LAST, moments, by)


def _candidates(dataset: Dataset) -> list[tuple[str, Ints]]:
    """Dates, and then columns named after time that never turn back. Finer ones come first."""
    target, dates, found = dataset.target and dataset.target.name, dataset.origin.dates, []
    names = [name for name in dataset.origin.table.names if name != target and is_time(dataset, name)]
    for name in sorted(names, key=lambda name: name not in dates)[:5]:
        moments = _ranks(_times(dataset, name))
        steps = np.diff(moments)
        is_one_way = bool((steps >= 0).all() or (steps <= 0).all())
        if moments.max() >= 2 and (name in dates or is_one_way):
            found.append((name, moments))
    return sorted(found, key=lambda entry: -entry[1].max())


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
