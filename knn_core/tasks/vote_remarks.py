"""Sentences that tell the user how a tied vote was settled, and what a cut-off did."""

import numpy as np

from knn_core.arrays import Floats
from knn_core.errors import listed, percent, quoted
from knn_core.models.classifier import KNNClassifier
from knn_core.models.voters import Voters
from knn_core.settings import Settings

_TIE_BREAKS = {
    "shared": "it has the nearest row",
    "nearest": "it is met first among the neighbours",
    "first_seen": "it comes first in the training data",
    "smallest": "it is the smallest label",
}
_MANY_TIES = 0.3  # of the votes


def on_tied_vote(model: KNNClassifier, names: tuple[str, ...], tally: Floats, winner: int, voters: Voters) -> list[str]:
    """Say why the winner won, if one row's vote was tied. `tally` has the votes for each of the named classes."""
    trained = model.classes_
    is_leader = model.voting_.leading(tally[trained, None])[:, 0]
    if np.count_nonzero(is_leader) == 1:
        return []
    reason = _TIE_BREAKS[model.ties]
    precedence = model.voting_.precedence(voters)[is_leader, 0]
    if model.ties == "shared" and np.count_nonzero(precedence == precedence.min()) > 1:
        reason = f"their nearest rows are equally near, and {_TIE_BREAKS['smallest']}"
    rivals = listed([names[number] for number in trained[is_leader]])
    return [f"The vote is tied between {rivals}; {quoted(names[winner])} wins because {reason}."]


def on_cutoff(model: KNNClassifier, names: tuple[str, ...], tally: Floats, winner: int) -> list[str]:
    """Say whether the class with a cut-off reached it, if there is such a class."""
    if not model.cutoff:
        return []
    number, needed = model.cutoff
    outcome = "reaches" if number == winner else "is short of"
    share = percent(tally[number] / tally.sum())
    return [f"{quoted(names[number])} has {share} of the vote, which {outcome} its cut-off of {percent(needed)}."]


def on_common_ties(model: KNNClassifier, settings: Settings, points: Floats) -> dict[int, str]:
    """Return a few words for each K at which the votes for these points often tie."""
    if settings.weights != "uniform" or settings.balance or settings.cutoff or settings.k < 2:
        return {}
    voters = Voters.join(model.in_blocks(model.voters, points))
    leaders = model.voting_.leading(model.voting_.shares_each_k(voters)).sum(axis=0)
    share_tied = (leaders > 1).mean(axis=1)
    # Ties are common at any even K. They shape the curve only where they are common at two Ks in a row.
    ks = np.flatnonzero(np.minimum(share_tied[1:], share_tied[:-1]) > _MANY_TIES) + 2
    if settings.ties not in ("shared", "nearest"):
        return dict.fromkeys(ks.tolist(), "many votes tie; one class wins")
    notes = dict.fromkeys(ks.tolist(), "many votes tie; the nearest wins")
    return notes | {2: "acts as K = 1: the nearer row wins a tie"}
