"""The ranking, which turns candidates into neighbours. Every search method ends here, which is why they all agree."""

from typing import NamedTuple

import numpy as np

from knn_core.arrays import Floats, Ints
from knn_core.search.metrics import TIE
from knn_core.search.speed.ragged import rectangles

MAX_CANDIDATES = 1 << 19
"""A search that gathers more for one block of queries gives up, and is asked again with half the block."""

_CELLS = 1 << 16  # the most candidates to sort in one table


class Candidates(NamedTuple):
    """A list of (query, point) pairs that includes each query's K nearest points and all their ties.

    The three arrays have one entry for each pair, and are sorted by query.
    """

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


def rank(query_ids: Ints, rows: Ints, distances: Floats, k: int, small_job: bool = False) -> Neighbours:
    """Sort each query's candidates by distance, keep the first k, and settle ties.

    Args:
        query_ids: (candidates,) the query that each candidate belongs to, in ascending order.
        rows: (candidates,) the training row of each candidate.
        distances: (candidates,) its distance from its query.
        k: how many neighbours to keep. Every query must have at least k candidates.
        small_job: whether the candidates are few enough to sort in one table. The result is the same either way.

    Returns:
        The neighbours of every query.
    """
    counts = np.bincount(query_ids)
    if not small_job:
        return _rank_in_groups(counts, rows, distances, k)

    # The table has one line for each query. Short lines are padded with infinity, which sorts last.
    is_filled = np.arange(counts.max()) < counts[:, None]
    distance_table = np.full(is_filled.shape, np.inf)
    row_table = np.zeros(is_filled.shape, np.intp)
    distance_table[is_filled] = distances
    row_table[is_filled] = rows

    order = distance_table.argsort(axis=1)
    sorted_distances = np.take_along_axis(distance_table, order, axis=1)
    sorted_rows = np.take_along_axis(row_table, order, axis=1)
    return _settle_ties(sorted_distances, sorted_rows, k)


def _settle_ties(distances: Floats, rows: Ints, k: int) -> Neighbours:
    """Apply the rule for tied distances to (queries, candidates) tables that are sorted by distance.

    A tie group holds the rows whose distance is within TIE of the group's first. They all get that first distance,
    and are put in training order.
    """
    starts_group = np.ones(distances.shape, bool)
    starts_group[:, 1:] = distances[:, 1:] > distances[:, :-1] * (1 + TIE)
    while True:
        group_distances = np.maximum.accumulate(np.where(starts_group, distances, 0), axis=1)
        kth_distance = group_distances[:, k - 1, None]
        # A chain of near-ties can drift away from its start. The first row to do so starts a new group.
        drifted = (distances > group_distances * (1 + TIE)) & (group_distances <= kth_distance)
        if not drifted.any():
            break
        starts_group[:, 1:] |= drifted[:, 1:] & ~drifted[:, :-1]

    by_distance_then_row = np.lexsort((rows, group_distances))
    rows = np.take_along_axis(rows, by_distance_then_row, axis=1)
    in_overflow = group_distances[:, k:] == kth_distance
    overflow_query_ids = np.arange(len(rows)).repeat(in_overflow.sum(axis=1))
    return Neighbours(group_distances[:, :k], rows[:, :k], overflow_query_ids, rows[:, k:][in_overflow])


def _rank_in_groups(counts: Ints, rows: Ints, distances: Floats, k: int) -> Neighbours:
    """Do the work of `rank` for a large job, given each query's number of candidates.

    Queries with about as many candidates share a table, so that little of it is padding. Only the queries that have
    a tie among their first k + 1 candidates go through `_settle_ties`, because it would not change the others.
    """
    nearest_distances = np.empty((len(counts), k))
    nearest_rows = np.empty((len(counts), k), np.intp)
    overflow_query_ids: list[Ints] = [np.empty(0, np.intp)]
    overflow_rows: list[Ints] = [np.empty(0, np.intp)]
    distances, rows = np.append(distances, np.inf), np.append(rows, np.intp(0))  # the last entries are the padding

    for query_ids, positions in rectangles(counts, _CELLS, spare=1):
        order = distances.take(positions).argsort(axis=1)
        first_positions = np.take_along_axis(positions, order[:, : k + 1], axis=1)
        ascending = distances.take(first_positions)
        nearest_distances[query_ids] = ascending[:, :k]
        nearest_rows[query_ids] = rows.take(first_positions[:, :k])

        has_tie = (ascending[:, 1:] <= ascending[:, :-1] * (1 + TIE)).any(axis=1)
        if has_tie.any():
            tied_ids = query_ids[has_tie]
            all_positions = np.take_along_axis(positions[has_tie], order[has_tie], axis=1)
            settled = _settle_ties(distances.take(all_positions), rows.take(all_positions), k)
            nearest_distances[tied_ids] = settled.distances
            nearest_rows[tied_ids] = settled.rows
            overflow_query_ids.append(tied_ids.take(settled.overflow_query_ids))
            overflow_rows.append(settled.overflow_rows)
    return Neighbours(
        nearest_distances, nearest_rows, np.concatenate(overflow_query_ids), np.concatenate(overflow_rows)
    )
