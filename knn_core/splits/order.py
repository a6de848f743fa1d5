"""Find the order of the rows in time, so that the model is trained on the past and tested on the future."""

import numpy as np

from knn_core.arrays import Floats, Ints
from knn_core.dataset import Dataset
from knn_core.errors import KNNLabError, quoted
from knn_core.origin.names import CALENDAR_WORDS, TIME_WORDS, words
from knn_core.splits.plan import LAST, Plan
from knn_core.splits.trial import MOST_TRIED
from knn_core.tables.cells.dates import sort_keys


def is_time(dataset: Dataset, name: str) -> bool:
    """Return whether a column holds dates, or its name begins or ends with a word for time."""
    if name in dataset.origin.dates:
        return True
    name_words = words(name)
    if not name_words:
        return False
    return name_words[0] in TIME_WORDS or name_words[-1] in TIME_WORDS


def possible_orders(dataset: Dataset) -> list[Plan]:
    """Return the plan for the clock with the most distinct times, or no plan if the table has no clock.

    A clock is a date, a calendar in several columns, or a column that is named after time and never turns back.
    """
    names = [name for name in dataset.origin.table.names if name != dataset.target.name and is_time(dataset, name)]
    left_out = [*dataset.origin.dates, *dataset.origin.identifiers]
    clocks: dict[str, Ints] = {}
    for name in sorted(names, key=lambda name: name not in left_out)[:MOST_TRIED]:
        moments = _ranks(_times(dataset, name))
        if name in left_out or _is_one_way(moments):
            clocks[name] = moments
    if not dataset.origin.dates and len(parts := _calendar(names)) > 1:
        moments = np.zeros(len(dataset), int)
        for name in parts:
            moments = _ranks(moments * len(dataset) + _ranks(_times(dataset, name)))
        if words(parts[0]) == ["year"] or _is_one_way(moments):
            clocks[parts[0]] = moments
    finest = max(clocks, key=lambda name: clocks[name].max(), default=None)
    return [Plan(LAST, clocks[finest], finest)] if finest and clocks[finest].max() > 1 else []


def order_plan(dataset: Dataset, by: str | None) -> Plan:
    """Make the plan that tests on the last rows: by the column `by`, or else by a clock, or else in file order."""
    if by is None:
        return next(iter(possible_orders(dataset)), Plan(LAST, np.arange(len(dataset))))
    if not (moments := _ranks(_times(dataset, by))).any():
        raise KNNLabError(f"{quoted(by)} is the same in every row, so no rows come last.")
    return Plan(LAST, moments, by)


def _calendar(names: list[str]) -> list[str]:
    """Find the columns that make up one date, such as year, month and day, with no step left out."""
    by_words, parts = {" ".join(words(name)): name for name in names}, []
    for part in CALENDAR_WORDS:
        if part in by_words:
            parts.append(by_words[part])
        elif parts:
            break
    return parts


def _is_one_way(moments: Ints) -> bool:
    """Return whether the times never fall, or never rise."""
    steps = np.diff(moments)
    return bool((steps >= 0).all() or (steps <= 0).all())


def _times(dataset: Dataset, name: str) -> Floats:
    for place in dataset.numeric:
        if dataset.features[place].name == name:
            return dataset.values[:, place]
    return sort_keys(dataset.origin.table.column(name))


def _ranks(times: Floats | Ints) -> Ints:
    """Number the distinct times in order. Rows without a time count as the earliest, so they are never tested on."""
    return np.unique(np.nan_to_num(times, nan=-np.inf), return_inverse=True)[1]
