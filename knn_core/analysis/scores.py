"""How well the model does on the test rows."""

import copy
import math
from dataclasses import dataclass

import numpy as np

from knn_core.arrays import Floats, Ints
from knn_core.errors import quoted
from knn_core.experiment import Experiment
from knn_core.parallel import Progress
from knn_core.settings import Settings
from knn_core.tables.load import Data, as_dataset
from knn_core.voters import Voters

_Z95 = 1.959963984540054


@dataclass(frozen=True, repr=False)
class Scores:
    """Everything that follows from a confusion table. A ratio with nothing to count is NaN."""

    classes: tuple[str, ...]
    confusion: Ints  # (classes, classes): lines are the truth, columns the prediction
    majority: int  # the commonest class among the training rows

    def __repr__(self) -> str:
        found = zip(self.classes[:10], self.confusion.diagonal(), self.support, strict=False)
        lines = [f"  {quoted(name)}: {right:,} of {rows:,} found" for name, right, rows in found]
        more = [f"  and {len(self.classes) - 10} more classes"] if self.classes[10:] else []
        return "\n".join([self.verdict, *lines, *more])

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
    def baseline(self) -> float:
        """The accuracy of always answering the majority class."""
        return int(self.support[self.majority]) / self.total

    @property
    def interval(self) -> tuple[float, float]:
        """Wilson's 95% interval for the accuracy, which stays honest near 100%."""
        weight = self.total + _Z95**2
        middle = (self.correct + _Z95**2 / 2) / weight
        half = _Z95 * math.sqrt(self.correct * (1 - self.accuracy) + _Z95**2 / 4) / weight
        return max(middle - half, 0), min(middle + half, 1)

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

    @property
    def beats_baseline(self) -> bool:
        return self.interval[0] > self.baseline

    @property
    def verdict(self) -> str:
        low, high = self.interval
        comparison = "clearly better" if self.beats_baseline else "not clearly better"
        return (
            f"The model gets {self.correct:,} of {self.total:,} test rows right: {self.accuracy:.1%} (95% interval "
            f"{low:.1%} to {high:.1%}), {comparison if self.accuracy > self.baseline else 'no better'} than the "
            f"{self.baseline:.1%} from always guessing the commonest class."
        )


@dataclass(frozen=True)
class Sweep:
    """The test rows' predictions at every K, from one search."""

    experiment: Experiment
    predicted: Ints  # (k, test rows) class numbers
    correct: Ints  # (k,)
    voters: Voters | None  # kept when vote shares will be wanted

    @property
    def truth(self) -> Ints:
        return self.experiment.dataset.labels[self.experiment.test]

    @property
    def accuracy(self) -> Floats:
        return self.correct / len(self.experiment.test)

    def scores(self, k: int) -> Scores:
        dataset = self.experiment.dataset
        count = len(dataset.classes)
        confusion = np.bincount(self.truth * count + self.predicted[k - 1], minlength=count * count)
        majority = int(np.bincount(dataset.labels[self.experiment.train]).argmax())
        return Scores(dataset.classes, confusion.reshape(count, count), majority)

    def shares(self, k: int) -> Floats:
        """(test rows, classes) shares of the vote."""
        assert self.voters is not None
        return self.experiment.for_all_classes(self.experiment.classifier.voting_.shares(self.voters, k))

    def mistakes_first(self, k: int) -> tuple[Ints, int]:
        """Places among the test rows, and how many of them are mistakes."""
        right = self.predicted[k - 1] == self.truth
        return np.argsort(right, kind="stable"), int((~right).sum())

    def in_cell(self, k: int, true: int, predicted: int) -> Ints:
        """The places among the test rows that one cell of the confusion table counts."""
        return np.flatnonzero((self.truth == true) & (self.predicted[k - 1] == predicted))

    def table(self, ks: range | None = None) -> list[dict[str, float]]:
        total = len(self.experiment.test)
        counts = ((k, int(self.correct[k - 1])) for k in ks or range(1, len(self.correct) + 1))
        return [{"k": k, "correct": count, "total": total, "accuracy": count / total} for k, count in counts]


def sweep(experiment: Experiment, progress: Progress = None, keep_neighbours: bool = False) -> Sweep:
    voting = experiment.classifier.voting_
    parts = experiment.poll(
        experiment.points(experiment.test),
        lambda voters: (voting.winners_each_k(voters), voters if keep_neighbours else None),
        progress,
    )
    predicted = experiment.class_numbers(np.concatenate([winners for winners, _ in parts], axis=1))
    correct = (predicted == experiment.dataset.labels[experiment.test]).sum(axis=1)
    voters = Voters.join([voters for _, voters in parts if voters is not None]) if keep_neighbours else None
    return Sweep(experiment, predicted, correct, voters)


def training_accuracy(experiment: Experiment, progress: Progress = None) -> Floats:
    """(k,) accuracy on the training rows themselves. Each is its own nearest neighbour, so it flatters."""
    on_itself = copy.copy(experiment)
    on_itself.test = experiment.train
    return sweep(on_itself, progress).accuracy


def evaluate(data: Data, settings: Settings | None = None, progress: Progress = None) -> Scores:
    """Split, fit and score, as the dashboard does."""
    experiment = Experiment(as_dataset(data), settings or Settings())
    return sweep(experiment, progress).scores(experiment.settings.k)


def _ratio(top: Ints, bottom: Ints) -> Floats:
    return np.divide(top, bottom, out=np.full(len(top), np.nan), where=bottom > 0)
