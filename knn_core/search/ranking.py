"""From candidates to neighbours. Every search method ends here, which is why they all agree."""

from typing import NamedTuple

import numpy as np

from knn_core.arrays import Floats, Ints
from knn_core.search.metrics import TIE
from knn_core.search.speed.ragged import rectangles

MAX_CANDIDATES = 1 << 19
"""A search that gathers more for one block of queries gives up, and is asked again with half the block."""

_CELLS = 1 << 16


class Candidates(NamedTuple):
    """(query, point) pairs, sorted by query, that include each query's K nearest points and all their ties."""

    query_ids: Ints
    point_ids: Ints
    lengths: Floats


class Neighbours(NamedTuple):
    """The K nearest training rows of n queries, ordered by distance and then by row.

    The overflow is the further rows that are tied with a query's K-th, as (query, row) pairs.
    """

    distances: Floats  # (n, k); tied distances are exactly equal
    rows: Ints  # (n, k)
    overflow_query_ids: Ints
    overflow_rows: Ints


def rank(query_ids: Ints, rows: Ints, distances: Floats, k: int) -> Neighbours:
    """Sort each query's candidates and keep the first k."""
    counts = np.bincount(query_ids)
    nearest, nearest_rows = np.empty((len(counts), k)), np.empty((len(counts), k), np.intp)
    overflow_query_ids: list[Ints] = [np.empty(0, np.intp)]
    overflow_rows: list[Ints] = [np.empty(0, np.intp)]
    distances, rows = np.append(distances, np.inf), np.append(rows, np.intp(0))  # the last entries are the padding

    for some, positions in rectangles(counts, _CELLS, spare=1):  # a line of candidates for each of some queries
        order = distances.take(positions).argsort(axis=1)
        first = np.take_along_axis(positions, order[:, : k + 1], axis=1)
        ascending = distances.take(first)
        nearest[some], nearest_rows[some] = ascending[:, :k], rows.take(first[:, :k])

        has_tie = (ascending[:, 1:] <= ascending[:, :-1] * (1 + TIE)).any(axis=1)
        if has_tie.any():
            tied, whole = some[has_tie], np.take_along_axis(positions[has_tie], order[has_tie], axis=1)
            levelled, in_order = _settle_ties(distances.take(whole), rows.take(whole), k)
            nearest[tied], nearest_rows[tied] = levelled[:, :k], in_order[:, :k]
            overflows = levelled[:, k:] == levelled[:, k - 1, None]
            overflow_query_ids.append(tied.repeat(overflows.sum(axis=1)))
            overflow_rows.append(in_order[:, k:][overflows])
    return Neighbours(nearest, nearest_rows, np.concatenate(overflow_query_ids), np.concatenate(overflow_rows))


def _settle_ties(distances: Floats, rows: Ints, k: int) -> tuple[Floats, Ints]:
    """Give the tied rows of each sorted line one distance, and put them in training order."""
    distances = _level_ties(distances, k)
    return distances, np.take_along_axis(rows, np.lexsort((rows, distances)), axis=1)


def _level_ties(distances: Floats, k: int) -> Floats:
    """Replace each sorted distance by the first of its tie group: those within TIE of that first one."""
    opens_group = np.ones(distances.shape, bool)
    opens_group[:, 1:] = distances[:, 1:] > distances[:, :-1] * (1 + TIE)
    while True:
        levelled = np.maximum.accumulate(np.where(opens_group, distances, 0), axis=1)
        # A chain of near-ties can drift away from its start; the first to do so opens a new group.
        drifted = (distances > levelled * (1 + TIE)) & (levelled <= levelled[:, k - 1, None])
        if not drifted.any():
            return levelled
        opens_group[:, 1:] |= drifted[:, 1:] & ~drifted[:, :-1]
