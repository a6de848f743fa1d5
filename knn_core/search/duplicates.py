"""Keep heavily repeated rows from slowing the search."""

import numpy as np

from knn_core.arrays import Floats, Ints
from knn_core.parallel import slices
from knn_core.search.ranking import Members


def first_copies(points: Floats, more_than: int, share: float = 0) -> Ints | None:
    """For each row, the first row equal to it.

    None when at most `share` of the rows are copies beyond the first `more_than` of their kind, which a
    plain sort shows quickly.
    """
    # Equal rows get equal prints. Unequal ones rarely do, and are told apart below.
    prints = np.einsum("ij,j->i", points, np.sin(np.arange(1.0, points.shape[1] + 1)))
    ascending = np.sort(prints)
    if np.count_nonzero(ascending[more_than:] == ascending[:-more_than]) <= share * len(points):
        return None
    order = prints.argsort()
    opens = np.ones(len(points), bool)
    opens[1:] = ascending[1:] != ascending[:-1]
    suspects = np.flatnonzero(~opens)
    for part in slices(len(suspects), (1 << 17) // points.shape[1]):
        places = suspects[part]
        opens[places] = (points[order[places]] != points[order[places - 1]]).any(axis=1)
    firsts = np.empty(len(points), np.intp)
    firsts[order] = np.minimum.reduceat(order, np.flatnonzero(opens))[np.cumsum(opens) - 1]
    return firsts


def trim_copies(points: Floats, members: Members, k: int) -> tuple[Floats, Members]:
    """The points worth searching, in order, and what each stands for.

    Tied rows are listed in training order, so copies of a row beyond the K-th can never be listed. They only
    count in a shared vote, and for that one of each class can stand for the rest.
    """
    firsts = first_copies(points, more_than=k)
    if firsts is None:
        return points, members
    grouped, order = np.divmod(np.sort(firsts * len(points) + np.arange(len(points))), len(points))
    surplus = order[k:][grouped[k:] == grouped[:-k]]
    kinds = firsts[surplus] * members.class_count + members.labels[surplus]
    _, delegates, kind_of = np.unique(kinds, return_index=True, return_inverse=True)
    copies = members.copies.copy()
    copies[surplus] = 0
    copies[surplus[delegates]] = np.bincount(kind_of, members.copies[surplus])
    kept = np.flatnonzero(copies)
    return points[kept], Members(members.rows[kept], members.labels[kept], copies[kept], members.class_count)
