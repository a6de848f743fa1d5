"""The task object, which holds everything that differs between predicting a class, a number, or nothing.

An Experiment looks up its task once. The analyses then call the task's methods, and never ask which task it is.
"""

import math
from collections.abc import Sequence
from typing import Any, ClassVar, Generic, NamedTuple, TypeVar

from knn_core.arrays import Array, Floats, Ints
from knn_core.errors import require_choice
from knn_core.models.estimator import Estimator
from knn_core.runtime.parallel import Progress
from knn_core.search.ranking import Neighbours
from knn_core.settings import Settings
from knn_core.tasks.results import Conditions, Result
from knn_core.tasks.scores import Score
from knn_core.tasks.targets import NoLabelError, Target

Model = TypeVar("Model", bound=Estimator)


class Decision(NamedTuple):
    """How the neighbours of one row arrived at its answer."""

    votes: Floats  # of each listed neighbour; they are scaled to add up to K, so a plain vote is worth 1
    overflow: int  # how many further rows are tied with the last listed neighbour
    tally: Floats  # the votes for each class; empty for a number
    winner: int = 0
    mean: float = math.nan  # the answer, if it is a number
    remarks: tuple[str, ...] = ()  # on a tied vote and on a cut-off


class Task(Generic[Model]):
    """The methods of every task. Those that predict raise NoLabelError here, and a task with a label replaces them.

    `model` is always one that `fitted_model` has returned. Rows are positions in the target.
    """

    scores: ClassVar[dict[str, Score]] = {}  # those that the user may choose, by their names
    ballot: ClassVar[str] = "weight"  # what a neighbour's say is called
    bytes_per_answer: ClassVar[int] = 8

    def __init__(self, target: Target) -> None:
        self.target = target

    # The model.

    def fitted_model(self, settings: Settings, points: Floats, rows: Ints) -> Model:
        """Make the estimator that the settings describe, and fit it on the points of these training rows."""
        raise NotImplementedError

    def can_learn_distance(self) -> bool:
        """Whether there is a label from which a distance can be learned."""
        return True

    def predict(self, model: Model, points: Floats, progress: Progress = None) -> Array:
        """Return the (n,) predictions for these points."""
        raise NoLabelError

    def answers(self, model: Model, neighbours: Neighbours, k: int) -> tuple[Array, Floats]:
        """Return the (n,) predictions, and the (n, classes) shares of the vote. A number has no classes."""
        raise NoLabelError

    def answers_each_k(
        self, model: Model, neighbours: Neighbours, rules: Sequence[Settings], as_shares: bool = False
    ) -> Array:
        """Predict with every K, under the weights and the cut-off of each of the rules.

        Returns:
            (rules, k, n) predictions, or with `as_shares` the (rules, classes, k, n) shares of the vote.
        """
        raise NoLabelError

    def decision(self, model: Model, neighbours: Neighbours, k: int) -> Decision:
        """Take the prediction for one row apart."""
        raise NoLabelError

    def rows_that_break_ties(self, model: Model) -> Ints | list[int]:
        """Return the training rows whose absence could change how a tie is settled."""
        return []

    def linear_predictions(self, points: Floats, rows: Ints, queries: Floats, score: Score) -> Array:
        """Predict the queries with a linear model that is fitted on the points of these rows."""
        raise NoLabelError

    # Judging it.

    def usual_score(self, train: Ints) -> Score:
        """Return the score that suits these training rows."""
        raise NoLabelError

    def score_named(self, name: str | None, train: Ints) -> Score:
        """Return the score with this name, or the usual one if there is no name."""
        usual = self.usual_score(train)
        if name is None:
            return usual
        require_choice("The score", name, self.scores)
        return self.scores[name]

    def result(self, predicted: Array, train: Ints, test: Ints, guessed_from: Ints, conditions: Conditions) -> Result:
        """Score the predictions for the test rows. The baseline takes its answer from the rows `guessed_from`."""
        raise NoLabelError

    def outcomes(self, predicted: Array, test: Ints, guessed_from: Ints) -> Array:
        """Return, for each test row, the quantity whose mean the verdict rests on."""
        raise NoLabelError

    def split_notes(self, train: Ints, test: Ints, has_test_file: bool) -> tuple[str, ...]:
        """Return sentences about what this split makes impossible."""
        return ()

    def tie_notes(self, model: Model, settings: Settings, points: Floats) -> dict[int, str]:
        """Say for which Ks the tie rule shapes the score, judging by these test points."""
        return {}

    # Showing it.

    def labels(self, answers: Array) -> list[Any]:
        """Turn predictions into what the user calls them: the names of classes, or numbers."""
        labels: list[Any] = answers.tolist()
        return labels

    def summary(self, answers: Array) -> str:
        """Sum up many predictions in a few words."""
        raise NoLabelError

    def cells(self, answers: Array, decimal: str) -> tuple[list[str], Ints | None]:
        """Write predictions for a file. Returns the texts, and each row's position in them if they are shared."""
        raise NoLabelError

    def both_scores(self, easier: float, stricter: float) -> str:
        """Compare two splits in words, given the mean of the rows' scores under each."""
        raise NoLabelError

    def heights(self, scattered: Floats) -> tuple[Floats, str]:
        """Return each row's height in a picture of one feature, and the axis' title. `scattered` is random."""
        return scattered, ""
