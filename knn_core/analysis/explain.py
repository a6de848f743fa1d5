"""Explain why one row got its class, or its number."""

import math
from dataclasses import dataclass

import numpy as np

from knn_core.arrays import Floats, Ints
from knn_core.errors import counted
from knn_core.experiment import Experiment
from knn_core.search.metrics import TIE
from knn_core.search.ranking import Neighbours


@dataclass(frozen=True)
class Explanation:
    """The neighbours of one row, nearest first, and the answer that they give."""

    rows: Ints  # of the dataset
    distances: Floats
    votes: Floats  # they add up to K, so a plain vote is worth 1
    ties: tuple[str, ...]  # sentences on each tie and how it was settled, and on what a cut-off did
    feature_shares: Floats  # each feature's mean share of the distance to the neighbours
    tally: Floats  # the votes for each class; empty for a number
    winner: int = 0
    mean: float = math.nan  # the answer, if it is a number

    @property
    def share(self) -> float:
        """The winner's share of the vote."""
        return float(self.tally[self.winner] / self.tally.sum())


def explain(experiment: Experiment, k: int, values: Floats, found: Neighbours | None = None) -> Explanation:
    """Explain the prediction for one row.

    Args:
        experiment: the fitted model.
        k: the number of neighbours, up to the experiment's K.
        values: the row, with the shape (1, features).
        found: its neighbours, if they have been searched for already.
    """
    found, tie_rule = found or experiment.neighbours(values), experiment.settings.ties
    decision = experiment.task.decision(experiment.model, found, k)
    distances = found.distances[0]
    count = k
    if tie_rule == "shared":  # the rows that are tied with the K-th get a share of its seat
        count = int(np.searchsorted(distances, distances[k - 1], "right"))
    rows = experiment.train[found.rows[0, :count]]
    return Explanation(
        rows,
        distances[:count],
        decision.votes[:count],
        (*_on_tied_distances(distances, decision.overflow, k, tie_rule), *decision.remarks),
        _feature_shares(experiment, values, rows),
        decision.tally,
        decision.winner,
        decision.mean,
    )


def _on_tied_distances(distances: Floats, overflow: int, k: int, tie_rule: str) -> list[str]:
    """Say who got the last seats, if more rows lie at the K-th distance than there are seats for."""
    is_at_edge = distances == distances[k - 1]
    unlisted = overflow if is_at_edge[-1] else 0
    tied, seats = int(is_at_edge.sum()) + unlisted, int(is_at_edge[:k].sum())
    if tied == seats:
        return []
    opening = f"{tied:,} rows are equally near and compete for {counted(seats, 'place')}"
    if tie_rule != "shared":
        return [f"{opening}; the earliest in the training data got in."]
    hidden = f" ({unlisted:,} not listed)" if unlisted else ""
    return [f"{opening}, so they share {'it' if seats == 1 else 'them'} equally{hidden}."]


def _feature_shares(experiment: Experiment, values: Floats, rows: Ints) -> Floats:
    """Work out each feature's share of the distance, averaged over these neighbours.

    A p-norm sums |gap|^p over the columns, so each column has a share of it. Under Chebyshev, the largest gap has all.
    """
    metric, feature_of_column = experiment.model.index_.metric, experiment.encoder.feature_of_column
    point, neighbours = (
        experiment.encoder.transform_without_mixing(some) for some in (values, experiment.dataset.take(rows))
    )
    gaps = np.abs(metric.embed(neighbours, queries=False) - metric.embed(point, queries=True))
    gaps = gaps[:, : len(feature_of_column)]  # cosine adds two columns that belong to no feature
    gaps = gaps[gaps.any(axis=1)]  # an identical neighbour has no distance to share out
    gaps /= gaps.max(axis=1, keepdims=True)
    parts = (gaps >= 1 - TIE).astype(float) if metric.p == math.inf else gaps**metric.p
    column_shares = (parts / parts.sum(axis=1, keepdims=True)).sum(axis=0)
    return np.bincount(feature_of_column, column_shares) / max(len(gaps), 1)
