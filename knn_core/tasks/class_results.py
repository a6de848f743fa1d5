"""The test result of classification: the confusion table, and all the scores that follow from it."""

import math
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, Self

import numpy as np

from knn_core.arrays import Floats, Ints
from knn_core.errors import quoted
from knn_core.tasks.results import PROVES_NOTHING, Z95, Result

_MOST_LISTED = 10  # classes


@dataclass(frozen=True, repr=False)
class Scores(Result):
    """How well classes are predicted. A ratio with nothing to count is NaN."""

    classes: tuple[str, ...]
    confusion: Ints  # (classes, classes): lines are the truth, columns the prediction
    majority: int  # the class that the baseline always answers
    rare: int | None = None  # the rarest among the training rows, if it is rare

    example = "{scores.correct} of {scores.total} correct"

    def __repr__(self) -> str:
        found = zip(self.classes[:_MOST_LISTED], self.confusion.diagonal(), self.support, strict=False)
        lines = [f"  {quoted(name)}: {right:,} of {rows:,} found" for name, right, rows in found]
        if len(self.classes) > _MOST_LISTED:
            lines.append(f"  and {len(self.classes) - _MOST_LISTED} more classes")
        return "\n".join([super().__repr__(), *lines])

    @property
    def correct(self) -> int:
        return int(self.confusion.trace())

    @property
    def total(self) -> int:
        return int(self.confusion.sum())

    @property
    def accuracy(self) -> float:
        return self.correct / self.total

    @property
    def support(self) -> Ints:
        """The number of test rows in each class."""
        return self.confusion.sum(axis=1)

    @property
    def tested(self) -> list[int]:
        """The classes that the test rows have."""
        return np.flatnonzero(self.support).tolist()

    @property
    def baseline(self) -> float:
        """The accuracy of always answering the majority class."""
        return int(self.support[self.majority]) / self.total

    @property
    def balanced_baseline(self) -> float:
        """The balanced accuracy of always answering the majority class."""
        return 1 / len(self.tested) if self.support[self.majority] else 0.0

    @property
    def interval(self) -> tuple[float, float]:
        """The 95% interval of the accuracy. Copies of a row, or the rows of one group, count as one row."""
        return _wilson(self.accuracy, self._sample_size)

    @property
    def precision(self) -> Floats:
        """For each class: of the rows that were given it, the share that truly have it."""
        return _ratio(self.confusion.diagonal(), self.confusion.sum(axis=0))

    @property
    def recall(self) -> Floats:
        """For each class: of the rows that truly have it, the share that were found."""
        return _ratio(self.confusion.diagonal(), self.support)

    @property
    def f1(self) -> Floats:
        """For each class, the harmonic mean of its precision and its recall."""
        return _ratio(2 * self.confusion.diagonal(), self.support + self.confusion.sum(axis=0))

    @property
    def balanced_accuracy(self) -> float:
        """The mean recall of the classes that the test rows have."""
        return float(np.nanmean(self.recall))

    @property
    def mcc(self) -> float:
        """Matthews' correlation between truth and prediction: 1 is perfect, 0 is guessing."""
        true, said = self.support / self.total, self.confusion.sum(axis=0) / self.total
        spread = math.sqrt(max((1 - true @ true) * (1 - said @ said), 0))
        return float(self.accuracy - true @ said) / spread if spread > 1e-12 else 0.0

    def filled_cells(self) -> list[tuple[int, int]]:
        """List the (true, predicted) cells that hold rows, the commonest mistake first."""
        cells = [(true, said) for true, said in np.argwhere(self.confusion).tolist()]
        return sorted(cells, key=lambda cell: (cell[0] == cell[1], -self.confusion[cell]))

    def outcomes(self, number: int) -> tuple[int, int, int]:
        """Count, for one class, the rows caught, the rows missed, and the false alarms."""
        caught = int(self.confusion[number, number])
        return caught, int(self.support[number]) - caught, int(self.confusion[:, number].sum()) - caught

    @property
    def rare_tested(self) -> int | None:
        """The rare class, if the test rows have it."""
        return self.rare if self.rare is not None and self.support[self.rare] else None

    @property
    def balanced_interval(self) -> tuple[float, float]:
        """The 95% interval of the balanced accuracy. It combines the classes' intervals as independent errors."""
        tested = self.tested
        recalls = self.recall[tested]
        ends = np.array([_wilson(self.recall[at], self.support[at] * self._independence) for at in tested])
        below, above = np.linalg.norm(ends - recalls[:, None], axis=0) / len(tested)
        return self.balanced_accuracy - float(below), self.balanced_accuracy + float(above)

    @property
    def _independence(self) -> float:
        return self._sample_size / self.total

    @property
    def _judged(self) -> tuple[float, tuple[float, float], float]:
        """The score that the verdict rests on, its interval, and what guessing gets."""
        if self.rare is None:
            return self.accuracy, self.interval, self.baseline
        return self.balanced_accuracy, self.balanced_interval, self.balanced_baseline

    @property
    def clearly_better(self) -> bool:
        _, (low, _), guessing = self._judged
        return self.can_judge and bool(low > guessing + 1e-12)

    @property
    def verdict(self) -> str:
        score, (low, high), guessing = self._judged
        if not self.unseen:
            return f"{self.tested_on} {self.correct:,} of {self.total:,} right {PROVES_NOTHING}"
        said = f"The model gets {self.correct:,} of {self.total:,} test rows right: {self.accuracy:.1%}"
        if (rare := self.rare_tested) is not None:
            said += f". It finds {self.outcomes(rare)[0]:,} of {self.support[rare]:,} rare {quoted(self.classes[rare])}"
        if self.rare is not None:
            said += f". With every class counting the same, it scores {score:.1%}"
        if self.questions:
            return f"{said}. {self._waiting}"
        said += (
            f" (95% interval {low:.1%} to {high:.1%}), {self._comparison(score > guessing + 1e-12)} "
            f"than the {guessing:.1%} from always guessing the commonest class."
        )
        return f"{self.tested_on} {said}" if self.overlap else said

    @property
    def usual_baseline(self) -> float:
        return self._judged[2]

    @property
    def needs_verdict(self) -> bool:
        return super().needs_verdict or self.rare is not None

    def figures(self) -> dict[str, float]:
        return {
            "correct": self.correct,
            "total": self.total,
            "accuracy": self.accuracy,
            "balanced_accuracy": self.balanced_accuracy,
        }

    def details(self) -> dict[str, Any]:
        return {"recall": {self.classes[number]: float(self.recall[number]) for number in self.tested}}

    @classmethod
    def text_table(cls, by_k: Mapping[int, Self]) -> list[str]:
        """With a rare class, accuracy alone would mislead, so the table then has two more columns."""
        last = by_k[max(by_k)]
        rare, lines = last.rare_tested, [f"{'K':>4} {'correct':>8} {'total':>8} {'accuracy':>9}"]
        if rare is not None:
            lines[0] += f" {'balanced':>9}  {quoted(last.classes[rare])} found"
        for k, scores in by_k.items():
            line = f"{k:>4} {scores.correct:>8} {scores.total:>8} {scores.accuracy:>9.4f}"
            if rare is not None:
                line += f" {scores.balanced_accuracy:>9.4f}  {scores.outcomes(rare)[0]} of {scores.support[rare]}"
            lines.append(line)
        return [*lines, f"Always guessing the commonest class scores {last.baseline:.4f}."]


def _wilson(share: float, count: float) -> tuple[float, float]:
    """Return Wilson's 95% interval for a share, which stays accurate near 0% and 100%."""
    weight = count + Z95**2
    middle = (share * count + Z95**2 / 2) / weight
    half = Z95 * math.sqrt(count * share * (1 - share) + Z95**2 / 4) / weight
    return max(middle - half, 0), min(middle + half, 1)


def _ratio(top: Ints, bottom: Ints) -> Floats:
    return np.divide(top, bottom, out=np.full(len(top), np.nan), where=bottom > 0)
