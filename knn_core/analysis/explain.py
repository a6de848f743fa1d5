"""Why one row got its class."""

import math
from dataclasses import dataclass

import numpy as np

from knn_core.arrays import Floats, Ints
from knn_core.errors import counted, listed, quoted
from knn_core.experiment import Experiment
from knn_core.search.metrics import TIE
from knn_core.voters import Voters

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
    ties: tuple[str, ...]  # each tie and how it was settled, and what a cut-off did, in words
    feature_shares: Floats  # (features,) mean share of the distance to the voters

    @property
    def share(self) -> float:
        return float(self.tally[self.winner] / self.tally.sum())


def explain(experiment: Experiment, k: int, values: Floats, voters: Voters | None = None) -> Explanation:
    """`values` is one row, (1, features). Pass its `voters` if they are already known."""
    point, voting = experiment.encoder.transform(values), experiment.classifier.voting_
    voters = voters or experiment.voters(point)
    distances, tally = voters.distances[0], voting.tally(voters, k)[:, 0]
    count = int(np.searchsorted(distances, distances[k - 1], "right")) if voting.ballots.shared else k
    listed_votes, _ = voting.ballots.cast(voters.distances, voters.overflow.sum(axis=0), k)
    votes = listed_votes[0] * voting.class_weights[voters.labels[0]]
    rows = experiment.train[voters.rows[0, :count]]
    winner = int(experiment.class_numbers(voting.winners(voters, k))[0])
    scale = k / tally.sum()
    tally = experiment.for_all_classes(tally[None] * scale)[0]
    ties = (*_distance_tie(voters, k, voting.ballots.ties), *_vote_tie(experiment, tally, winner, voters))
    ties += tuple(_cutoff(experiment, tally, winner))
    shares = _feature_shares(experiment, values, rows)
    return Explanation(rows, distances[:count], votes[:count] * scale, tally, winner, ties, shares)


def _distance_tie(voters: Voters, k: int, rule: str) -> list[str]:
    distances = voters.distances[0]
    edge = distances == distances[k - 1]
    unlisted = int(voters.overflow.sum()) if edge[-1] else 0
    tied, seats = int(edge.sum()) + unlisted, int(edge[:k].sum())
    if tied == seats:
        return []
    opening = f"{tied:,} rows are equally near and compete for {counted(seats, 'place')}"
    if rule != "shared":
        return [f"{opening}; the earliest in the training data got in."]
    hidden = f" ({unlisted:,} are not listed)" if unlisted else ""
    return [f"{opening}, so they share {'it' if seats == 1 else 'them'} equally{hidden}."]


def _vote_tie(experiment: Experiment, tally: Floats, winner: int, voters: Voters) -> list[str]:
    names, rule = experiment.dataset.classes, experiment.settings.ties
    trained = experiment.classifier.classes_
    leaders = trained[experiment.classifier.voting_.leading(tally[trained, None])[:, 0]]
    if len(leaders) == 1:
        return []
    reason = _TIE_BREAKS[rule]
    precedence = experiment.classifier.voting_.precedence(voters)[
        np.searchsorted(experiment.classifier.classes_, leaders), 0
    ]
    if rule == "shared" and np.count_nonzero(precedence == precedence.min()) > 1:
        reason = f"their nearest rows are equally near, and {_TIE_BREAKS['smallest']}"
    rivals = listed([names[number] for number in leaders])
    return [f"The vote is tied between {rivals}; {quoted(names[winner])} wins because {reason}."]


def _cutoff(experiment: Experiment, tally: Floats, winner: int) -> list[str]:
    if not experiment.classifier.cutoff:
        return []
    number, needed = experiment.classifier.cutoff
    name, outcome = quoted(experiment.dataset.classes[number]), "reaches" if number == winner else "is short of"
    return [f"{name} has {tally[number] / tally.sum():.0%} of the vote, which {outcome} its cut-off of {needed:.0%}."]


def _feature_shares(experiment: Experiment, values: Floats, rows: Ints) -> Floats:
    """A p-norm sums |gap|^p over the columns, so each column has a share of it. Chebyshev has only the largest."""
    metric, feature_of_column = experiment.model.index_.metric, experiment.encoder.feature_of_column
    point, neighbours = (experiment.encoder.unmixed(some) for some in (values, experiment.dataset.take(rows)))
    gaps = np.abs(metric.embed(neighbours, queries=False) - metric.embed(point, queries=True))
    gaps = gaps[gaps[:, : len(feature_of_column)].any(axis=1), : len(feature_of_column)]
    gaps /= gaps.max(axis=1, keepdims=True)
    parts = 1.0 * (gaps >= 1 - TIE) if metric.p == math.inf else gaps**metric.p
    return np.bincount(feature_of_column, (parts / parts.sum(axis=1, keepdims=True)).sum(axis=0)) / max(len(gaps), 1)
