"""Why one row got its class."""

import math
from dataclasses import dataclass

import numpy as np

from knn_core.arrays import Floats, Ints
from knn_core.errors import counted, listed, quoted
from knn_core.experiment import Experiment
from knn_core.search.metrics import TIE
from knn_core.search.ranking import Neighbours

_TIE_BREAKS = {
    "shared": "it has the nearest row",
    "nearest": "it is met first among the neighbours",
    "first_seen": "it comes first in the training data",
    "smallest": "it is the smallest label",
}


@dataclass(frozen=True)
class Explanation:
    """The voters, nearest first. Votes are scaled to add up to K, so a plain vote is worth 1."""

    rows: Ints  # dataset rows
    distances: Floats
    votes: Floats
    tally: Floats  # (classes,)
    winner: int
    ties: tuple[str, ...]  # each tie and how it was settled, in words
    feature_shares: Floats  # (features,) mean share of the distance to the voters

    @property
    def share(self) -> float:
        return float(self.tally[self.winner] / self.tally.sum())


def explain(experiment: Experiment, k: int, values: Floats, found: Neighbours | None = None) -> Explanation:
    """`values` is one row, (1, features). Pass its neighbours as `found` if they are already known."""
    point, voting = experiment.encoder.transform(values), experiment.classifier.voting
    found = found or experiment.classifier.neighbours(point)
    distances, tally = found.distances[0], voting.tally(found, k)[:, 0]
    count = int(np.searchsorted(distances, distances[k - 1], "right")) if voting.ties == "shared" else k
    votes = voting.ballots(found, k)[0][0] * voting.class_weights[found.labels[0]]
    rows = experiment.train[found.rows[0, :count]]
    winner = int(experiment.class_numbers(voting.winners(found, k))[0])
    scale = k / tally.sum()
    tally = experiment.for_all_classes(tally[None] * scale)[0]
    ties = (*_distance_tie(found, k, voting.ties), *_vote_tie(experiment, tally, winner, found))
    shares = _feature_shares(experiment, point, rows)
    return Explanation(rows, distances[:count], votes[:count] * scale, tally, winner, ties, shares)


def _distance_tie(found: Neighbours, k: int, rule: str) -> list[str]:
    distances = found.distances[0]
    edge = distances == distances[k - 1]
    unlisted = int(found.overflow.sum()) if edge[-1] else 0
    tied, places = int(edge.sum()) + unlisted, int(edge[:k].sum())
    if tied == places:
        return []
    opening = f"{tied:,} rows are equally near and compete for {counted(places, 'place')}"
    if rule != "shared":
        return [f"{opening}; the earliest in the training data got in."]
    hidden = f" ({unlisted:,} are not listed)" if unlisted else ""
    return [f"{opening}, so they share {'it' if places == 1 else 'them'} equally{hidden}."]


def _vote_tie(experiment: Experiment, tally: Floats, winner: int, found: Neighbours) -> list[str]:
    names, rule = experiment.dataset.classes, experiment.settings.ties
    leaders = np.flatnonzero(tally == tally.max())
    if len(leaders) == 1:
        return []
    reason = _TIE_BREAKS[rule]
    precedence = experiment.classifier.voting.precedence(found)[
        0, np.searchsorted(experiment.classifier.classes_, leaders)
    ]
    if rule == "shared" and np.count_nonzero(precedence == precedence.min()) > 1:
        reason = f"their nearest rows are equally near, and {_TIE_BREAKS['smallest']}"
    rivals = listed([names[number] for number in leaders])
    return [f"The vote is tied between {rivals}; {quoted(names[winner])} wins because {reason}."]


def _feature_shares(experiment: Experiment, point: Floats, rows: Ints) -> Floats:
    """A p-norm sums |gap|^p over the columns, so each column has a share of it. Chebyshev has only the largest."""
    metric, owners = experiment.classifier.index.metric, experiment.encoder.owners
    gaps = np.abs(metric.embed(experiment.points(rows), queries=False) - metric.embed(point, queries=True))
    gaps = gaps[gaps[:, : len(owners)].any(axis=1), : len(owners)]
    gaps /= gaps.max(axis=1, keepdims=True)
    parts = 1.0 * (gaps >= 1 - TIE) if metric.p == math.inf else gaps**metric.p
    return np.bincount(owners, (parts / parts.sum(axis=1, keepdims=True)).sum(axis=0)) / max(len(gaps), 1)
