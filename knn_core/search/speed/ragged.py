"""Tools for ragged arrays, which are lists of different lengths that are stored end to end.

NumPy is fast only on rectangular arrays, so lists of similar length are padded and handled together.
"""

from collections.abc import Iterator

import numpy as np

from knn_core.arrays import Floats, Ints

_CHEAP_PADDING = 1 << 13  # this many wasted cells cost less than another round of NumPy calls


def stable_order(numbers: Ints, most: int) -> Ints:
    """Return a stable argsort of numbers from 0 to `most`. It uses short integers, which sort fastest."""
    return numbers.astype(np.min_scalar_type(most)).argsort(kind="stable")


def rectangles(counts: Ints, cells: int, spare: int = 0) -> Iterator[tuple[Ints, Ints]]:
    """Group lists of similar length into padded tables.

    Args:
        counts: (lists,) the length of each list.
        cells: about the most entries that one table may have.
        spare: the least padding that each line must have.

    Returns:
        For each table, the (m,) numbers of its lists, and the (m, width) positions of their items in the end-to-end
        storage. Padding has the position -1.
    """
    starts = np.cumsum(counts) - counts
    by_length = stable_order(counts, counts.max(initial=0))
    widths = counts[by_length] + spare
    first = 0
    while first < len(by_length):
        taken = _lists_that_fit(widths[first:], cells)
        lists, steps = by_length[first : first + taken], np.arange(widths[first + taken - 1])
        positions = starts[lists, None] + steps
        np.putmask(positions, steps >= counts[lists, None], -1)
        yield lists, positions
        first += taken


def _lists_that_fit(widths: Ints, cells: int) -> int:
    """Count how many of these ever wider lists make a table that is neither too large nor mostly padding."""
    widths = widths[: cells // int(widths[0]) + 1]
    area, used = widths * np.arange(1, len(widths) + 1), np.cumsum(widths)
    fits = (area <= cells) & (area <= used * 1.2 + _CHEAP_PADDING)
    return len(widths) if fits.all() else max(int(fits.argmin()), 1)


def kth_smallest(values: Floats, counts: Ints, k: int) -> Floats:
    """Return the k-th smallest value of each list. The lists have the lengths `counts`, all at least k."""
    values, kth = np.append(values, np.inf), np.empty(len(counts))
    for lists, positions in rectangles(counts, 1 << 16):
        kth[lists] = kth_in_lines(values.take(positions), k)
    return kth


def kth_in_lines(lengths: Floats, k: int) -> Floats:
    """Return the (n,) k-th smallest values of the lines of an (n, width) table."""
    return np.partition(lengths, k - 1, axis=1)[:, k - 1]
