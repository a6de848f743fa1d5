"""The test result of regression: how far the predicted numbers are from the truth."""

import math
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Self

import numpy as np

from knn_core.amounts import Unit
from knn_core.arrays import Floats
from knn_core.models.r_squared import r_squared
from knn_core.tasks.results import PROVES_NOTHING, Z95, Result


@dataclass(frozen=True, repr=False)
class Errors(Result):
    """How well a number is predicted."""

    truth: Floats
    predicted: Floats
    guess: float  # the mean that the baseline always answers
    unit: Unit = Unit()

    example = "RMSE {scores.rmse}, R2 {scores.r2}"

    @property
    def total(self) -> int:
        return len(self.truth)

    @property
    def rmse(self) -> float:
        """The root of the mean squared error."""
        return math.sqrt(np.mean((self.predicted - self.truth) ** 2))

    @property
    def mae(self) -> float:
        """The mean absolute error."""
        return float(np.abs(self.predicted - self.truth).mean())

    @property
    def r2(self) -> float:
        """R², where 1 is perfect, and 0 is as good as always guessing the test rows' own mean."""
        return r_squared(self.truth, self.predicted)

    @property
    def baseline(self) -> float:
        """The RMSE of always guessing the mean."""
        return math.sqrt(np.mean((self.guess - self.truth) ** 2))

    @property
    def clearly_better(self) -> bool:
        """Whether the squared error is below the baseline's by more than its 95% margin, and R² is above 0."""
        gains = gains_over_guess(self.truth, self.predicted, self.guess)
        count = self._sample_size
        is_clear = count > 1 and bool(gains.mean() > Z95 * gains.std() / math.sqrt(count - 1))
        return self.can_judge and is_clear and self.r2 > 0

    def written(self, amount: float) -> str:
        return self.unit.written(amount)

    @property
    def verdict(self) -> str:
        if not self.unseen:
            return f"{self.tested_on} The error {PROVES_NOTHING}"
        said = f"On {self.total:,} test rows the model is off by {self.written(self.rmse)} (RMSE; R² {self.r2:.2f})"
        if self.questions:
            return f"{said}. {self._waiting}"
        said += (
            f", {self._comparison(self.rmse < self.baseline)} than the {self.written(self.baseline)} "
            "from always guessing the mean."
        )
        return f"{self.tested_on} {said}" if self.overlap else said

    def figures(self) -> dict[str, float]:
        return {"total": self.total, "rmse": self.rmse, "mae": self.mae, "r2": self.r2}

    @classmethod
    def text_table(cls, by_k: Mapping[int, Self]) -> list[str]:
        last = by_k[max(by_k)]

        def written(amount: float) -> str:
            return f"{last.unit.before}{amount * last.unit.factor:.6g}{last.unit.after}"

        lines = [f"{'K':>4} {'total':>8} {'RMSE':>12} {'MAE':>12} {'R2':>8}"]
        for k, errors in by_k.items():
            sizes = f"{written(errors.rmse):>12} {written(errors.mae):>12}"
            lines.append(f"{k:>4} {errors.total:>8} {sizes} {errors.r2:>8.4f}")
        return [*lines, f"Always guessing the mean has an RMSE of {written(last.baseline)}."]


def gains_over_guess(truth: Floats, predicted: Floats, guess: float) -> Floats:
    """Return how much smaller each row's squared error is than that of always answering `guess`."""
    return (guess - truth) ** 2 - (predicted - truth) ** 2
