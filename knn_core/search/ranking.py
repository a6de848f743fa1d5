"""From candidates to neighbours. Every search method ends here, which is why they all agree."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from knn_core.arrays import Floats, Ints
from knn_core.search.metrics import TIE
from knn_core.search.ragged import rectangles

MAX_CANDIDATES = 1 << 19
"""A search that gathers more for one block of queries gives up, and is asked again with half the block."""

_CELLS = 1 << 16


class Candidates(NamedTuple):
    """(query, point) pairs, sorted by query, that include each query's K nearest points and all their ties."""

    owners: Ints
    points: Ints
    lengths: Floats


class Members(NamedTuple):
    """What each searched point stands for in the training data."""

    rows: Ints
    labels: Ints
    copies: Ints
    class_count: int


@dataclass(frozen=True)
class Neighbours:
    """The K nearest training rows of n queries, ordered by distance and then by row."""

    distances: Floats  # (n, k); tied distances are exactly equal
    rows: Ints  # (n, k)
    labels: Ints  # (n, k) class numbers
    overflow: Ints  # (n, classes): further rows tied with the K-th, for which there was no room

    def __len__(self) -> int:
        return len(self.rows)

    def __getitem__(self, queries: slice | Ints) -> "Neighbours":
        return Neighbours(self.distances[queries], self.rows[queries], self.labels[queries], self.overflow[queries])

    @staticmethod
    def join(parts: Sequence["Neighbours"]) -> "Neighbours":
        return Neighbours(*(np.concatenate(arrays) for arrays in zip(*(vars(p).values() for p in parts), strict=True)))


def rank(owners: Ints, points: Ints, distances: Floats, members: Members, k: int) -> Neighbours:
    """Sort each query's candidates and keep the first k."""
    counts = np.bincount(owners)
    nearest = np.empty((len(counts), k))
    chosen = np.empty((len(counts), k), np.intp)
    overflow = np.zeros((len(counts), members.class_count), np.int32)
    distances, points = np.append(distances, np.inf), np.append(points, np.intp(0))
    for queries, positions in rectangles(counts, _CELLS, spare=1):
        order = distances.take(positions).argsort(axis=1)
        order += np.arange(0, order.size, order.shape[1])[:, None]
        first = positions.take(order[:, : k + 1])
        ahead = distances.take(first)
        nearest[queries], chosen[queries] = ahead[:, :k], points.take(first[:, :k])
        tied = np.flatnonzero((ahead[:, 1:] <= ahead[:, :-1] * (1 + TIE)).any(axis=1))
        if len(tied):
            whole, queries = positions.take(order[tied]), queries[tied]
            nearest[queries], chosen[queries], overflow[queries] = _settle_ties(
                distances.take(whole), points.take(whole), members, k
            )
    return Neighbours(nearest, members.rows.take(chosen), members.labels.take(chosen), overflow)


def _settle_ties(distances: Floats, points: Ints, members: Members, k: int) -> tuple[Floats, Ints, Ints]:
    """Give tied rows one distance, put them in training order, and count those beyond the K-th."""
    distances = _level_ties(distances, k)
    edge = distances == distances[:, k - 1, None]
    group = np.cumsum(np.diff(distances.clip(max=np.finfo(float).max), axis=1, prepend=0) > 0, axis=1)
    points = np.sort(group << 32 | points, axis=1) & 0xFFFFFFFF
    line, place = np.nonzero(edge)
    tied = points[line, place]
    unlisted = members.copies[tied] - (place < k)
    classes = members.class_count
    overflow = np.bincount(line * classes + members.labels[tied], unlisted, len(points) * classes)
    return distances[:, :k], points[:, :k], overflow.reshape(-1, classes).astype(np.int32)


def _level_ties(distances: Floats, k: int) -> Floats:
    """Replace each sorted distance by the first of its tie group: those within TIE of that first one."""
    opens = np.ones(distances.shape, bool)
    opens[:, 1:] = distances[:, 1:] > distances[:, :-1] * (1 + TIE)
    while True:
        levelled = np.maximum.accumulate(np.where(opens, distances, 0), axis=1)
        # A chain of near-ties can drift away from its start; the first to do so opens a new group.
        drifted = (distances > levelled * (1 + TIE)) & (levelled <= levelled[:, k - 1, None])
        if not drifted.any():
            return levelled
        opens[:, 1:] |= drifted[:, 1:] & ~drifted[:, :-1]
