"""How far the model's numbers are from the truth on the test rows."""

import math
from dataclasses import dataclass

import numpy as np

from knn_core.amounts import Unit
from knn_core.arrays import Floats
from knn_core.tasks.class_results import PROVES_NOTHING, Z95, Tested


@dataclass(frozen=True, repr=False)
class Errors(Tested):
    truth: Floats
    predicted: Floats
    guess: float  # the mean that the baseline always answers
    unit: Unit = Unit()

    def __repr__(self) -> str:
        return "\n".join([self.verdict, *[self.tested_on] * (not self.overlap), *self.questions, *self.notes])

    @property
    def total(self) -> int:
        return len(self.truth)

    @property
    def rmse(self) -> float:
        return math.sqrt(np.mean((self.predicted - self.truth) ** 2))

    @property
    def mae(self) -> float:
        return float(np.abs(self.predicted - self.truth).mean())

    @property
    def r2(self) -> float:
        """1 is perfect, and 0 is as good as always guessing the test rows' own mean."""
        spread = float(self.truth.var())
        return 1 - self.rmse**2 / spread if spread else float(self.rmse == 0)

    @property
    def baseline(self) -> float:
        """The RMSE of always guessing the mean."""
        return math.sqrt(np.mean((self.guess - self.truth) ** 2))

    @property
    def clearly_better(self) -> bool:
        """Whether the squared error is lower by more than its 95% margin, row for row, and than any constant's."""
        gains = (self.guess - self.truth) ** 2 - (self.predicted - self.truth) ** 2
        count = self.units or self.total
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
        comparison = "clearly better" if self.clearly_better else "not clearly better"
        said += (
            f", {comparison if self.rmse < self.baseline else 'no better'} than the {self.written(self.baseline)} "
            "from always guessing the mean."
        )
        return f"{self.tested_on} {said}" if self.overlap else said
