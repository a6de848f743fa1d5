"""Why one row got its class, or its number."""

import math
from dataclasses import dataclass, replace

import numpy as np

from knn_core.arrays import Floats, Ints
from knn_core.errors import counted, listed, percent, quoted
from knn_core.experiment import Experiment
from knn_core.models.voters import Voters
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
    ties: tuple[str, ...]  # each tie and how it was settled, and what a cut-off did, in words
    feature_shares: Floats  # (features,) mean share of the distance to the voters
    tally: Floats  # (classes,); empty for a number
    winner: int = 0
    mean: float = math.nan  # the answer, if it is a number

    @property
    def share(self) -> float:
        return float(self.tally[self.winner] / self.tally.sum())


def explain(experiment: Experiment, k: int, values: Floats, found: Neighbours | None = None) -> Explanation:
    """`values` is one row, (1, features). Pass the neighbours if they are already `found`."""
    found, ballots = found or experiment.neighbours(values), experiment.settings.ballots
    distances = found.distances[0]
    count = int(np.searchsorted(distances, distances[k - 1], "right")) if ballots.shared else k
    rows = experiment.train[found.rows[0, :count]]

    def described(unlisted: Ints, worths: Floats | float, total: float | None = None) -> Explanation:
        listed_votes, each_unlisted = ballots.cast(found.distances, unlisted, k)
        votes = listed_votes[0] * worths * k / (total or float(listed_votes.sum() + each_unlisted @ unlisted))
        ties = tuple(_distance_tie(distances, int(unlisted[0]), k, ballots.ties))
        return Explanation(
            rows, distances[:count], votes[:count], ties, _feature_shares(experiment, values, rows), np.empty(0)
        )

    if not experiment.dataset.has_classes:
        averaging = experiment.regressor.averaging_
        return replace(described(averaging.overflow(found)[0], 1.0), mean=float(averaging.means(found, k)[0]))
    voting, voters = experiment.classifier.voting_, experiment.classifier.training_labels_.look_up(found)
    tally, winner = voting.tally(voters, k)[:, 0], int(experiment.class_numbers(voting.winners(voters, k))[0])
    result = described(voters.overflow.sum(axis=0), voting.class_weights[voters.labels[0]], tally.sum())
    tally = experiment.for_all_classes(tally[None] * (k / tally.sum()))[0]
    ties = (*result.ties, *_vote_tie(experiment, tally, winner, voters), *_cutoff(experiment, tally, winner))
    return replace(result, ties=ties, tally=tally, winner=winner)


def _distance_tie(distances: Floats, overflow: int, k: int, rule: str) -> list[str]:
    edge = distances == distances[k - 1]
    unlisted = overflow if edge[-1] else 0
    tied, seats = int(edge.sum()) + unlisted, int(edge[:k].sum())
    if tied == seats:
        return []
    opening = f"{tied:,} rows are equally near and compete for {counted(seats, 'place')}"
    if rule != "shared":
        return [f"{opening}; the earliest in the training data got in."]
    hidden = f" ({unlisted:,} not listed)" if unlisted else ""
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
    share = percent(tally[number] / tally.sum())
    return [f"{name} has {share} of the vote, which {outcome} its cut-off of {percent(needed)}."]


def _feature_shares(experiment: Experiment, values: Floats, rows: Ints) -> Floats:
    """A p-norm sums |gap|^p over the columns, so each column has a share of it. Chebyshev has only the largest."""
    metric, feature_of_column = experiment.model.index_.metric, experiment.encoder.feature_of_column
    point, neighbours = (experiment.encoder.unmixed(some) for some in (values, experiment.dataset.take(rows)))
    gaps = np.abs(metric.embed(neighbours, queries=False) - metric.embed(point, queries=True))
    gaps = gaps[gaps[:, : len(feature_of_column)].any(axis=1), : len(feature_of_column)]
    gaps /= gaps.max(axis=1, keepdims=True)
    parts = 1.0 * (gaps >= 1 - TIE) if metric.p == math.inf else gaps**metric.p
    return np.bincount(feature_of_column, (parts / parts.sum(axis=1, keepdims=True)).sum(axis=0)) / max(len(gaps), 1)
