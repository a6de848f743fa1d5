"""Regression: the prediction is the mean of the neighbours' numbers."""

from collections.abc import Sequence
from typing import ClassVar

import numpy as np

from knn_core.arrays import Array, Floats, Ints
from knn_core.errors import KNNLabError
from knn_core.models.regressor import KNNRegressor
from knn_core.runtime.parallel import Progress
from knn_core.search.ranking import Neighbours
from knn_core.settings import Settings
from knn_core.tasks.base import Decision, Task
from knn_core.tasks.linear import least_squares
from knn_core.tasks.number_results import Errors, gains_over_guess
from knn_core.tasks.results import Conditions
from knn_core.tasks.scores import RMSE, Score


class Regression(Task[KNNRegressor]):
    """The task of predicting a number. `Task` describes each method."""

    scores: ClassVar[dict[str, Score]] = {RMSE.name: RMSE}

    def fitted_model(self, settings: Settings, points: Floats, rows: Ints) -> KNNRegressor:
        if settings.cutoff:
            raise KNNLabError(f"A cut-off needs classes, but {self.target}.")
        return KNNRegressor(**settings.model_options).fit(points, self.target.values[rows])

    def predict(self, model: KNNRegressor, points: Floats, progress: Progress = None) -> Array:
        return model.predict(points, progress)

    def answers(self, model: KNNRegressor, neighbours: Neighbours, k: int) -> tuple[Array, Floats]:
        means = model.averaging_.means(neighbours, k)
        return means, np.empty((len(means), 0))

    def answers_each_k(
        self, model: KNNRegressor, neighbours: Neighbours, rules: Sequence[Settings], as_shares: bool = False
    ) -> Array:
        return np.array([model.averaging_.under(rule.ballots).means_each_k(neighbours) for rule in rules])

    def decision(self, model: KNNRegressor, neighbours: Neighbours, k: int) -> Decision:
        overflow_sizes, _ = model.averaging_.overflow(neighbours)
        listed, each_unlisted = model.averaging_.ballots.cast(neighbours.distances, overflow_sizes, k)
        total = float(listed.sum() + each_unlisted @ overflow_sizes)
        mean = float(model.averaging_.means(neighbours, k)[0])
        return Decision(listed[0] * k / total, int(overflow_sizes[0]), tally=np.empty(0), mean=mean)

    def linear_predictions(self, points: Floats, rows: Ints, queries: Floats, score: Score) -> Array:
        return least_squares(points, self.target.values[rows], queries)

    def usual_score(self, train: Ints) -> Score:
        return RMSE

    def result(self, predicted: Array, train: Ints, test: Ints, guessed_from: Ints, conditions: Conditions) -> Errors:
        values = self.target.values
        return Errors(values[test], predicted, float(values[guessed_from].mean()), self.target.unit, **vars(conditions))

    def outcomes(self, predicted: Array, test: Ints, guessed_from: Ints) -> Array:
        values = self.target.values
        return gains_over_guess(values[test], predicted, float(values[guessed_from].mean()))

    def summary(self, answers: Array) -> str:
        return f"from {self.target.unit.written(answers.min())} to {self.target.unit.written(answers.max())}"

    def cells(self, answers: Array, decimal: str) -> tuple[list[str], None]:
        # A spreadsheet reads 5.12% as a number, but would take most other units for text.
        unit = self.target.unit
        sign = "%" if unit.after == "%" else ""
        return [f"{number * unit.factor:.12g}{sign}".replace(".", decimal) for number in answers.tolist()], None

    def both_scores(self, easier: float, stricter: float) -> str:
        small, large = (self.target.unit.written(RMSE.from_mean(mean)) for mean in (easier, stricter))
        return f"it is off by {small}, and this split by {large}"

    def heights(self, scattered: Floats) -> tuple[Floats, str]:
        return self.target.values, self.target.name
