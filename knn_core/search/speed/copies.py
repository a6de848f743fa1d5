"""Find equal rows, and keep heavily repeated ones from slowing the search."""

from typing import NamedTuple

import numpy as np

from knn_core.arrays import Floats, Ints
from knn_core.runtime.parallel import slices

_CELLS = 1 << 17


class Copies(NamedTuple):
    """Training rows that are not searched, and for each an equal row that is."""

    hidden: Ints
    stand_ins: Ints


def surplus_copies(points: Floats, k: int) -> Copies:
    """Tied rows are listed in training order, so only the first K copies of a row can ever be listed.

    The later ones matter only in the overflow, and there the first of them can stand in for the rest.
    """
    firsts = first_copies(points, more_than=k + 1)
    if firsts is None:
        return Copies(np.empty(0, np.intp), np.empty(0, np.intp))
    count = len(points)
    originals, rows = np.divmod(np.sort(firsts * count + np.arange(count)), count)  # sorted by original, then by row
    sizes = np.bincount(originals)
    stand_in_at = (np.cumsum(sizes) - sizes + k)[originals]
    is_hidden = np.arange(count) > stand_in_at
    return Copies(rows[is_hidden], rows[stand_in_at[is_hidden]])


def first_copies(points: Floats, more_than: int = 1, share: float = 0) -> Ints | None:
    """For each row, the first row equal to it.

    None when at most `share` of the rows are copies beyond the first `more_than` of their kind, which a
    plain sort shows quickly.
    """
    # Equal rows get equal fingerprints; a BLAS product would not promise that. Unequal rows are told apart below.
    fingerprints = np.einsum("ij,j->i", points, np.sin(np.arange(1.0, points.shape[1] + 1)))
    ascending = np.sort(fingerprints)
    if np.count_nonzero(ascending[more_than:] == ascending[:-more_than]) <= share * len(points):
        return None
    order = fingerprints.argsort()
    opens_group = np.ones(len(points), bool)
    opens_group[1:] = ascending[1:] != ascending[:-1]
    suspects = np.flatnonzero(~opens_group)
    for part in slices(len(suspects), _CELLS // points.shape[1]):
        some = suspects[part]
        opens_group[some] = (points[order[some]] != points[order[some - 1]]).any(axis=1)
    first_of_group = np.minimum.reduceat(order, np.flatnonzero(opens_group))
    firsts = np.empty(len(points), np.intp)
    firsts[order] = first_of_group[np.cumsum(opens_group) - 1]
    return firsts
