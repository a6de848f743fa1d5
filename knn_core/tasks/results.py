"""What the test results of classification and of regression have in common."""

from abc import ABC, abstractmethod
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, ClassVar, Self

import numpy as np

from knn_core.arrays import Array
from knn_core.errors import counted
from knn_core.splits.plan import RANDOM

Z95 = 1.959963984540054
"""A 95% interval reaches this many standard errors to each side."""

PROVES_NOTHING = "says nothing about new rows. Give another test file, or none."


@dataclass(frozen=True, kw_only=True)
class Conditions:
    """How the model was tested."""

    independent_rows: int | None = None  # the effective sample size, if it is below the number of test rows
    split: str = RANDOM  # the kind of split
    tested_on: str = ""  # what was done and why, in one line
    notes: tuple[str, ...] = ()
    unseen: bool = True  # False when the model has seen all of the test file
    overlap: bool = False  # True when it has seen some of it
    questions: tuple[str, ...] = ()  # about the data, and still open; the verdict waits for their answers


@dataclass(frozen=True, repr=False)
class Result(Conditions, ABC):
    """How well the model does on the test rows."""

    example: ClassVar[str]
    """The text with which exported Python prints a result that is called `scores`."""

    def __repr__(self) -> str:
        how = [] if self.overlap else [self.tested_on]  # otherwise the verdict begins with it
        return "\n".join([self.verdict, *how, *self.questions, *self.notes])

    @property
    @abstractmethod
    def total(self) -> int:
        """The number of test rows."""

    @property
    @abstractmethod
    def baseline(self) -> float:
        """The score of always guessing the same answer."""

    @property
    @abstractmethod
    def clearly_better(self) -> bool:
        """Whether the model beats the baseline by more than luck can explain."""

    @property
    @abstractmethod
    def verdict(self) -> str:
        """The result and its comparison with the baseline, in words."""

    @abstractmethod
    def figures(self) -> dict[str, float]:
        """Return the main figures by their names, for one line of a table."""

    @classmethod
    @abstractmethod
    def text_table(cls, by_k: Mapping[int, Self]) -> list[str]:
        """Lay out the results for several Ks as lines of text."""

    def details(self) -> dict[str, Any]:
        """Return what the JSON report adds to the main figures."""
        return {}

    @property
    def usual_baseline(self) -> float:
        """The baseline in the score that the verdict rests on."""
        return self.baseline

    @property
    def needs_verdict(self) -> bool:
        """Whether the bare figures would mislead without the verdict beside them."""
        return self.overlap or bool(self.questions)

    @property
    def can_judge(self) -> bool:
        return self.unseen and not self.questions

    @property
    def _sample_size(self) -> int:
        return self.independent_rows or self.total

    @property
    def _waiting(self) -> str:
        return f"The verdict waits for your answer to {counted(len(self.questions), 'question')} about the data."

    def _comparison(self, is_ahead: bool) -> str:
        if not is_ahead:
            return "no better"
        return "clearly better" if self.clearly_better else "not clearly better"


def effective_sample_size(outcomes: Array) -> int:
    """Count how many independent rows a time series is worth, when good and bad outcomes come in spells."""
    deviations = outcomes - outcomes.mean()
    if not deviations.any():
        return len(deviations)
    deviations /= np.abs(deviations).max()
    # The Fourier transform gives the series' covariance with itself 0, 1, 2, ... rows later.
    spectrum = np.abs(np.fft.rfft(deviations, 2 * len(deviations))) ** 2
    autocovariances = np.fft.irfft(spectrum)[: len(deviations)]
    while_positive = autocovariances[: (autocovariances <= 0).argmax()]
    spell_length = 2 * while_positive.sum() / autocovariances[0] - 1
    return max(int(len(deviations) / max(spell_length, 1)), 1)
