"""Warn where a run in format version 1 is now read differently from when it was saved.

That format recorded the features, but not the guesses about their values. Two of those guesses have been mended.
"""

import re

import numpy as np

from knn_core.arrays import Floats
from knn_core.dataset import Dataset
from knn_core.errors import listed
from knn_core.tables.cells.numbers import currency_around, decimal_evidence

_NINES = [sign * (10.0**digits - 1) for digits in range(2, 10) for sign in (1, -1)]


def warnings_about(dataset: Dataset) -> list[str]:
    """Return one warning that lists what is now read differently in this dataset, or no warning if nothing is."""
    origin, changes = dataset.origin, []
    columns = {dataset.features[at].name: dataset.values[:, at] for at in dataset.numeric}
    columns |= dict.fromkeys(dataset.target.decimals, dataset.target.values)  # This adds the label if it is a number.
    if origin.thumbnails:
        names = origin.table.cells[0].to_pylist()
        if len(origin.notes) > 1 or not all(re.search(r"\.(png|jpe?g)$", name, re.IGNORECASE) for name in names):
            changes.append("More kinds of picture and folder are understood now.")
    else:
        guessed = [name for name in columns if not origin.options.missing_in(name)]
        if nines := [name for name in guessed if _had_far_nines(columns[name][: len(origin.table)])]:
            changes.append(f"In {listed(nines)}, a run of nines no longer counts as missing unless you say so.")
        for code, names in origin.found_codes.items():
            if float(code) not in _NINES and columns.keys() & set(names):
                changes.append(f"The value {code} now counts as missing.")
        if not origin.options.decimal and (prices := [name for name in columns if _has_large_prices(dataset, name)]):
            changes.append(f"In {listed(prices)}, the mark in a price is now read as separating thousands.")
    opening = "This run was saved by version 2.0.0, and its score may differ from the one that was saved."
    return [" ".join([opening, *changes])] if changes else []


def _had_far_nines(numbers: Floats) -> bool:
    """Return whether version 2.0.0 would have taken the lowest or highest value, such as 999, for "no answer"."""
    distinct = np.unique(numbers[~np.isnan(numbers)])
    ends = [end for end in distinct[[0, -1]] if end in _NINES]
    rest = np.setdiff1d(distinct, ends)
    return len(rest) > 1 and any(np.abs(rest - end).min() > 2 * np.ptp(rest) for end in ends)


def _has_large_prices(dataset: Dataset, name: str) -> bool:
    """Return whether every price has a mark that could be either, and the file's own commas do not settle it."""
    texts = [text for text in dataset.origin.table.column(name)[:200].to_pylist() if text.strip()]
    marks = "." if dataset.origin.separator in (",", None) else ".,"
    are_marked = all(any(currency_around(text)) and re.search(rf"\d[{marks}]\d", text) for text in texts)
    return are_marked and decimal_evidence(texts) is None
