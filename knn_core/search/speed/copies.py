"""Find equal rows, and keep heavily repeated ones from slowing the search."""

from typing import NamedTuple

import numpy as np

from knn_core.arrays import Floats, Ints
from knn_core.runtime.parallel import slices

_CELLS = 1 << 17


class Copies(NamedTuple):
    """The training rows that the search leaves out, and for each its stand-in: an equal row that is searched."""

    hidden: Ints
    stand_ins: Ints


def surplus_copies(points: Floats, k: int) -> Copies:
    """Find the copies that a search for k neighbours can leave out of the (rows, d) points.

    Tied rows are listed in training order, so only the first K copies of a row can ever be listed. The later ones
    matter only in the overflow, and there the first of them can stand in for the rest.
    """
    firsts = first_copies(points, more_than=k + 1)
    if firsts is None:
        return Copies(np.empty(0, np.intp), np.empty(0, np.intp))
    count = len(points)
    # Packing two numbers into one sorts the rows by their first copy, and then by their own number.
    packed = np.sort(firsts * count + np.arange(count))
    originals, rows = np.divmod(packed, count)
    sizes = np.bincount(originals)
    group_starts = np.cumsum(sizes) - sizes
    stand_in_at = group_starts[originals] + k
    is_hidden = np.arange(count) > stand_in_at
    return Copies(rows[is_hidden], rows[stand_in_at[is_hidden]])


def first_copies(points: Floats, more_than: int = 1, share: float = 0) -> Ints | None:
    """Find, for each row, the first row that is equal to it.

    Args:
        points: (rows, d) points.
        more_than: how many equal rows are expected. Only the copies beyond this number count as surplus.
        share: the share of the rows that may be surplus and still be ignored.

    Returns:
        (rows,) row numbers, or None if there is no more surplus than that. One quick sort is enough to tell.
    """
    # Equal rows get equal fingerprints; a BLAS product would not promise that. Unequal rows are told apart below.
    fingerprints = np.einsum("ij,j->i", points, np.sin(np.arange(1.0, points.shape[1] + 1)))
    ascending = np.sort(fingerprints)
    surplus = np.count_nonzero(ascending[more_than:] == ascending[:-more_than])
    if surplus <= share * len(points):
        return None
    order = fingerprints.argsort()
    starts_group = np.ones(len(points), bool)
    starts_group[1:] = ascending[1:] != ascending[:-1]
    possible_copies = np.flatnonzero(~starts_group)
    for part in slices(len(possible_copies), _CELLS // points.shape[1]):
        some = possible_copies[part]
        starts_group[some] = (points[order[some]] != points[order[some - 1]]).any(axis=1)
    first_of_group = np.minimum.reduceat(order, np.flatnonzero(starts_group))
    firsts = np.empty(len(points), np.intp)
    firsts[order] = first_of_group[np.cumsum(starts_group) - 1]
    return firsts
