"""Compute the lessons on judging a model: bias and variance, three scores that mislead, and the classic table."""

from dataclasses import dataclass, replace

import numpy as np

from knn_core.analysis.robustness import RESHUFFLES, reshuffled
from knn_core.analysis.sweep import sweep, training_curve
from knn_core.arrays import Floats, Ints
from knn_core.dataset import Dataset
from knn_core.experiment import Experiment
from knn_core.lessons.panels import Panel, Sample, as_dataset, panel
from knn_core.models.classifier import KNNClassifier
from knn_core.settings import Settings
from knn_core.splits.plan import GROUP, Plan
from knn_core.tables.load import load_table
from knn_core.tables.synthetic import arrays_csv, generate
from knn_core.tasks.scores import ACCURACY

SIDE_BY_SIDE = (1, 15, 100)
SWEEP = (1, 2, 3, 4, 5, 7, 9, 11, 13, 15, 19, 23, 27, 33, 41, 49, 59, 71, 85, 100, 120, 145, 175, 210, 240)
CLASSIC_K, CLASSIC_SHUFFLES = 15, 50
PEOPLE = 30
_SQUARE = (0.0, 1.0, 0.0, 1.0)


def bayes_boundary(x: Floats) -> Floats:
    """Return the height of the best possible boundary, the Bayes boundary, at each x.

    Above this curve class B is the likelier, so no classifier can do better than to follow it.
    """
    return 0.5 + 0.3 * np.sin(3 * np.pi * x)


def _chance_of_b(points: Floats) -> Floats:
    return 1 / (1 + np.exp(-8 * (points[:, 1] - bayes_boundary(points[:, 0]))))


def _waves(seed: int) -> Dataset:
    """Draw training rows and test rows of two classes that mix along the Bayes boundary."""
    random = np.random.RandomState(seed)

    def sample(count: int) -> Sample:
        points = random.rand(count, 2)
        return points, (random.rand(count) < _chance_of_b(points)).astype(int)

    return as_dataset(sample(SWEEP[-1]), sample(3000))


def k_panels(ks: tuple[int, ...], seed: int, size: int = 512) -> list[Panel]:
    """Make one panel for each K, on the same data. `size` is the resolution of the regions."""
    dataset = _waves(seed)
    return [panel(f"K = {k}", dataset, Settings(k, scale="none"), _SQUARE, size) for k in ks]


@dataclass(frozen=True)
class ErrorCurves:
    """These are the error rates on the training rows and the test rows. Entry i is for K = i + 1.

    `bayes` is the test error of the Bayes boundary, which no model can be expected to beat.
    """

    training: Floats
    test: Floats
    bayes: float

    @property
    def best_k(self) -> int:
        """Return the smallest K with the lowest test error."""
        return int(self.test.argmin()) + 1


def error_curves(seed: int) -> ErrorCurves:
    """Measure the training error and the test error for every K, up to the number of training rows."""
    experiment = Experiment(_waves(seed), Settings(SWEEP[-1], scale="none"))
    dataset, test = experiment.dataset, experiment.test
    bayes = float(((_chance_of_b(dataset.take(test)) > 0.5) != dataset.labels[test]).mean())
    return ErrorCurves(1 - training_curve(experiment), 1 - sweep(experiment).curve(ACCURACY), bayes)


@dataclass(frozen=True)
class Optimism:
    """This shows how a score misleads when K is chosen on the test rows. Each entry is one repeat."""

    reported: Floats  # the best test accuracy over all K
    fresh: Floats  # that K's accuracy on new rows


def tuning_on_test(test_rows: int, seed: int) -> Optimism:
    """Choose K on `test_rows` test rows, and then score that K on new rows. Repeat this many times."""
    outcomes = []
    for repeat in range(40):
        points, labels = generate("gaussians", 60 + test_rows + 400, 0.9, seed * 40 + repeat)
        right = KNNClassifier(40).fit(points[:60], labels[:60]).predict_each_k(points[60:]) == labels[60:]
        reported = right[:, :test_rows].mean(axis=1)
        outcomes.append((reported.max(), right[reported.argmax(), test_rows:].mean()))
    return Optimism(*np.array(outcomes).T)


def rare_class(percent: int, seed: int) -> list[Panel]:
    """Compare a plain vote with a balanced one, when only `percent` percent of the rows are in one class."""
    random = np.random.RandomState(seed)

    def sample(count: int) -> Sample:
        sides = (np.arange(count) % 100 < percent).astype(int)
        return random.normal(size=(count, 2)) + 1.2 * sides[:, None], sides

    dataset = as_dataset(sample(600), sample(3000))
    runs = (("Plain vote", False), ("Balanced vote", True))
    return [panel(title, dataset, Settings(25, balance=balance), (-3.5, 4.0, -3.5, 4.0)) for title, balance in runs]


def same_subject(recordings: int, seed: int) -> list[Panel]:
    """Show data leakage, by comparing a random split with one that keeps each person's rows together.

    Each person has `recordings` nearly equal rows. A person's class is unrelated to where those rows lie, so an
    honest score is no better than chance.
    """
    random = np.random.RandomState(seed)
    people = np.arange(PEOPLE).repeat(recordings)
    crowds = random.uniform(0.05, 0.95, (RESHUFFLES, PEOPLE, 2))[:, people]
    crowds += random.normal(scale=0.015, size=crowds.shape)
    dataset = load_table(arrays_csv(crowds[0], people % 2), features=("x", "y"))
    panels = []
    for title, plan in {"Rows split at random": Plan(), "People kept apart": Plan(GROUP, people)}.items():
        split = replace(dataset, plan=plan)
        # The score of one crowd is mostly luck, so the results of several are added up.
        runs = [sweep(Experiment(replace(split, values=crowd), Settings(1))).scores(1) for crowd in crowds]
        pooled = replace(runs[0], confusion=np.sum([run.confusion for run in runs], axis=0))
        panels.append(replace(panel(title, split, Settings(1), _SQUARE), scores=pooled))
    return panels


@dataclass(frozen=True)
class Classic:
    """This holds the number of correct test rows, out of `total`, for each shuffle and K of the classic exercise."""

    correct: Ints  # (shuffles, k); shuffle i has seed i
    total: int


def classic_command(seed: int) -> str:
    """Return the command that repeats one shuffle of the classic exercise."""
    return f"knn-lab evaluate banknote --k 1-{CLASSIC_K} --ties first_seen --seed {seed}"


def classic_experiment() -> Classic:
    """Run the classic exercise: BankNote, a 70/30 hold-out, z-score scaling and that exercise's tie rule."""
    dataset = load_table("banknote")
    runs = [
        sweep(Experiment(dataset, run)) for run in reshuffled(Settings(CLASSIC_K, ties="first_seen"), CLASSIC_SHUFFLES)
    ]
    return Classic(np.array([run.correct for run in runs]), len(runs[0].truth))
