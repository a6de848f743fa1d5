"""How well the model does on the test rows."""

import math
from dataclasses import dataclass

import numpy as np

from knn_core.arrays import Array, Floats, Ints
from knn_core.errors import counted, quoted
from knn_core.splits.plan import RANDOM

Z95 = 1.959963984540054
PROVES_NOTHING = "says nothing about new rows. Give another test file, or none."


@dataclass(frozen=True, kw_only=True)
class Tested:
    """What the test rows were."""

    units: int | None = None  # how many of the rows are independent, if not all: distinct rows, groups or spells
    split: str = RANDOM  # the kind used
    tested_on: str = ""  # what was done and why, in one line
    notes: tuple[str, ...] = ()
    unseen: bool = True  # False when the model has seen all of the test file
    overlap: bool = False  # it has seen some
    questions: tuple[str, ...] = ()  # about the data, and still open; the verdict waits for their answers

    @property
    def can_judge(self) -> bool:
        return self.unseen and not self.questions

    @property
    def _waiting(self) -> str:
        return f"The verdict waits for your answer to {counted(len(self.questions), 'question')} about the data."


@dataclass(frozen=True, repr=False)
class Scores(Tested):
    """Everything that follows from a confusion table. A ratio with nothing to count is NaN."""

    classes: tuple[str, ...]
    confusion: Ints  # (classes, classes): lines are the truth, columns the prediction
    majority: int  # the class that the baseline always answers
    rare: int | None = None  # the rarest among the training rows, if it is rare

    def __repr__(self) -> str:
        found = zip(self.classes[:10], self.confusion.diagonal(), self.support, strict=False)
        lines = [f"  {quoted(name)}: {right:,} of {rows:,} found" for name, right, rows in found]
        more = [f"  and {len(self.classes) - 10} more classes"] if self.classes[10:] else []
        return "\n".join(
            [self.verdict, *[self.tested_on] * (not self.overlap), *self.questions, *self.notes, *lines, *more]
        )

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
        """The balanced accuracy of that answer."""
        return bool(self.support[self.majority]) / len(self.tested)

    @property
    def interval(self) -> tuple[float, float]:
        """For the accuracy, counting copies of a row, or the rows of a group, as one."""
        return _wilson(self.accuracy, self.units or self.total)

    @property
    def precision(self) -> Floats:
        return _ratio(self.confusion.diagonal(), self.confusion.sum(axis=0))

    @property
    def recall(self) -> Floats:
        return _ratio(self.confusion.diagonal(), self.support)

    @property
    def f1(self) -> Floats:
        return _ratio(2 * self.confusion.diagonal(), self.support + self.confusion.sum(axis=0))

    @property
    def balanced_accuracy(self) -> float:
        return float(np.nanmean(self.recall))

    @property
    def mcc(self) -> float:
        """Matthews' correlation between truth and prediction: 1 is perfect, 0 is guessing."""
        true, said = self.support / self.total, self.confusion.sum(axis=0) / self.total
        spread = math.sqrt(max((1 - true @ true) * (1 - said @ said), 0))
        return float(self.accuracy - true @ said) / spread if spread > 1e-12 else 0.0

    def filled_cells(self) -> list[tuple[int, int]]:
        """The (true, predicted) cells that hold rows, the commonest mistake first."""
        cells = [(true, said) for true, said in np.argwhere(self.confusion).tolist()]
        return sorted(cells, key=lambda cell: (cell[0] == cell[1], -self.confusion[cell]))

    def outcomes(self, number: int) -> tuple[int, int, int]:
        """Of one class: the rows caught, the rows missed, and the false alarms."""
        caught = int(self.confusion[number, number])
        return caught, int(self.support[number]) - caught, int(self.confusion[:, number].sum()) - caught

    @property
    def rare_tested(self) -> int | None:
        """The rare class, if the test rows have it."""
        return self.rare if self.rare is not None and self.support[self.rare] else None

    @property
    def balanced_interval(self) -> tuple[float, float]:
        """Each class's Wilson interval, combined as independent errors are."""
        tested = self.tested
        recalls = self.recall[tested]
        ends = np.array([_wilson(self.recall[at], self.support[at] * self._independence) for at in tested])
        below, above = np.linalg.norm(ends - recalls[:, None], axis=0) / len(tested)
        return self.balanced_accuracy - float(below), self.balanced_accuracy + float(above)

    @property
    def _independence(self) -> float:
        return (self.units or self.total) / self.total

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
        comparison = "clearly better" if self.clearly_better else "not clearly better"
        said += (
            f" (95% interval {low:.1%} to {high:.1%}), {comparison if score > guessing + 1e-12 else 'no better'} "
            f"than the {guessing:.1%} from always guessing the commonest class."
        )
        return f"{self.tested_on} {said}" if self.overlap else said


def independent_rows(outcomes: Array) -> int:
    """How many independent rows a series is worth, when right and wrong come in spells: its effective sample size."""
    swings = outcomes - outcomes.mean()
    if not swings.any():
        return len(swings)
    swings /= np.abs(swings).max()
    spectrum = np.abs(np.fft.rfft(swings, 2 * len(swings))) ** 2
    covariances = np.fft.irfft(spectrum)[: len(swings)]  # with the series itself, 0, 1, 2, ... rows later
    lasting = covariances[: (covariances <= 0).argmax()]
    spell = 2 * lasting.sum() / covariances[0] - 1
    return max(int(len(swings) / max(spell, 1)), 1)


def _wilson(share: float, count: float) -> tuple[float, float]:
    """A 95% interval that stays honest near 0 and 100%."""
    weight = count + Z95**2
    middle = (share * count + Z95**2 / 2) / weight
    half = Z95 * math.sqrt(count * share * (1 - share) + Z95**2 / 4) / weight
    return max(middle - half, 0), min(middle + half, 1)


def _ratio(top: Ints, bottom: Ints) -> Floats:
    return np.divide(top, bottom, out=np.full(len(top), np.nan), where=bottom > 0)
