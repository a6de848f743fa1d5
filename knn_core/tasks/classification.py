"""Classification: the neighbours vote, and the class with the most votes is the prediction."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from typing import Any, ClassVar

import numpy as np

from knn_core.arrays import Array, Floats, Ints
from knn_core.errors import listed, quoted
from knn_core.models.classifier import KNNClassifier
from knn_core.models.voting import Voting
from knn_core.runtime.parallel import Progress
from knn_core.search.ranking import Neighbours
from knn_core.settings import Settings
from knn_core.tasks import vote_remarks
from knn_core.tasks.base import Decision, Task
from knn_core.tasks.class_results import Scores
from knn_core.tasks.linear import discriminant_analysis
from knn_core.tasks.results import Conditions
from knn_core.tasks.scores import ACCURACY, BALANCED, CLASS_SCORES, Score

_RARE = 4  # times fewer rows than the commonest class
_MOST_NAMED = 8


class Classification(Task[KNNClassifier]):
    """The task of predicting a class. `Task` describes each method."""

    scores: ClassVar[dict[str, Score]] = CLASS_SCORES
    ballot = "vote"
    bytes_per_answer = 2

    @property
    def _names(self) -> tuple[str, ...]:
        return self.target.class_names

    def fitted_model(self, settings: Settings, points: Floats, rows: Ints) -> KNNClassifier:
        labels = self.target.values[rows]
        cutoff = settings.cutoff.numbered(self._names) if settings.cutoff else None
        if cutoff and cutoff[0] not in labels:  # a class without training rows never gets a vote
            cutoff = None
        return KNNClassifier(**settings.model_options, balance=settings.balance, cutoff=cutoff).fit(points, labels)

    def predict(self, model: KNNClassifier, points: Floats, progress: Progress = None) -> Array:
        return model.predict(points, progress)

    def answers(self, model: KNNClassifier, neighbours: Neighbours, k: int) -> tuple[Array, Floats]:
        voters = model.training_labels_.look_up(neighbours)
        winners, shares = model.voting_.winners(voters, k), model.voting_.shares(voters, k)
        return class_numbers(model, winners), self._for_all_classes(model, shares)

    def answers_each_k(
        self, model: KNNClassifier, neighbours: Neighbours, rules: Sequence[Settings], as_shares: bool = False
    ) -> Array:
        voters = model.training_labels_.look_up(neighbours)
        votings = [self._voting(model, rule) for rule in rules]
        if not as_shares:
            return class_numbers(model, np.array([voting.winners_each_k(voters) for voting in votings]))
        shares = np.zeros((len(rules), len(self._names), *voters.labels.T.shape), np.float32)
        shares[:, model.classes_] = [voting.shares_each_k(voters).round(6) for voting in votings]
        return shares

    def decision(self, model: KNNClassifier, neighbours: Neighbours, k: int) -> Decision:
        voting, voters = model.voting_, model.training_labels_.look_up(neighbours)
        overflow_sizes = voters.overflow.sum(axis=0)
        ballots, _ = voting.ballots.cast(neighbours.distances, overflow_sizes, k)
        raw_tally = voting.tally(voters, k)[:, 0]
        votes = ballots[0] * voting.class_weights[voters.labels[0]] * k / raw_tally.sum()
        tally = self._for_all_classes(model, raw_tally[None] * (k / raw_tally.sum()))[0]
        winner = int(class_numbers(model, voting.winners(voters, k))[0])
        remarks = (
            *vote_remarks.on_tied_vote(model, self._names, tally, winner, voters),
            *vote_remarks.on_cutoff(model, self._names, tally, winner),
        )
        return Decision(votes, int(overflow_sizes[0]), tally, winner, remarks=remarks)

    def rows_that_break_ties(self, model: KNNClassifier) -> Ints:
        return model.voting_.first_rows

    def linear_predictions(self, points: Floats, rows: Ints, queries: Floats, score: Score) -> Array:
        return discriminant_analysis(points, self.target.values[rows], queries, has_equal_priors=score is BALANCED)

    def usual_score(self, train: Ints) -> Score:
        return ACCURACY if rare_class(self.target.values[train]) is None else BALANCED

    def result(self, predicted: Array, train: Ints, test: Ints, guessed_from: Ints, conditions: Conditions) -> Scores:
        labels, count = self.target.values, len(self._names)
        confusion = np.bincount(labels[test] * count + predicted, minlength=count**2).reshape(count, count)
        majority = int(np.bincount(labels[guessed_from]).argmax())
        return Scores(self._names, confusion, majority, rare_class(labels[train]), **vars(conditions))

    def outcomes(self, predicted: Array, test: Ints, guessed_from: Ints) -> Array:
        """Return whether each row is predicted correctly."""
        return ACCURACY.row_scores(predicted, self.target.values[test])

    def split_notes(self, train: Ints, test: Ints, has_test_file: bool) -> tuple[str, ...]:
        trained, tested = (set(np.unique(self.target.values[rows]).tolist()) for rows in (train, test))
        untested = [self._names[number] for number in sorted(trained - tested)]
        untrained = [self._names[number] for number in sorted(tested - trained)]
        notes = []
        if untested:
            notes.append(f"The class {listed(untested)} is never tested: no test row has it.")
        if untrained and not has_test_file:  # the reader has already warned about a test file
            notes.append(f"The class {listed(untrained)} cannot be predicted: no training row has it.")
        return tuple(notes)

    def tie_notes(self, model: KNNClassifier, settings: Settings, points: Floats) -> dict[int, str]:
        return vote_remarks.on_common_ties(model, settings, points)

    def labels(self, answers: Array) -> list[Any]:
        return [self._names[number] for number in answers.tolist()]

    def summary(self, answers: Array) -> str:
        counts = Counter(self.labels(answers)).most_common()
        shown = [f"{count:,} {quoted(name)}" for name, count in counts[:_MOST_NAMED]]
        if len(counts) > _MOST_NAMED:
            shown.append("…")
        return ", ".join(shown)

    def cells(self, answers: Array, decimal: str) -> tuple[list[str], Ints]:
        return list(self._names), answers

    def both_scores(self, easier: float, stricter: float) -> str:
        return f"it scores {easier:.0%}, and this split {stricter:.0%}"

    def _voting(self, model: KNNClassifier, rule: Settings) -> Voting:
        """Return the model's voting, with the weights and the cut-off of other settings."""
        trained, cutoff = model.classes_.tolist(), None
        if rule.cutoff:
            number, share = rule.cutoff.numbered(self._names)
            if number in trained:
                cutoff = trained.index(number), share
        return replace(model.voting_, ballots=rule.ballots, cutoff=cutoff)

    def _for_all_classes(self, model: KNNClassifier, shares: Floats) -> Floats:
        """Add columns of zeros to the (n, trained classes) shares, for the classes without training rows."""
        every = np.zeros((len(shares), len(self._names)))
        every[:, model.classes_] = shares
        return every


def class_numbers(model: KNNClassifier, winners: Ints) -> Ints:
    """Turn the model's class numbers into the dataset's. The model numbers only the classes it was trained on."""
    return model.classes_.astype(np.int16)[winners]


def rare_class(labels: Ints) -> int | None:
    """Find the class with the fewest rows, if it has so few that accuracy would reward ignoring it."""
    sizes = np.bincount(labels)
    rarest = int(np.where(sizes > 1, sizes, np.inf).argmin())  # a single row is a slip, or too few to judge by
    return rarest if 1 < sizes[rarest] < sizes.max() / _RARE else None
