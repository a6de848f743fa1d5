"""Compute the lessons on what makes a row near: one prediction, scaling, metrics, weights, ties and many dimensions."""

import inspect
import textwrap
from dataclasses import dataclass, replace

import numpy as np

from knn_core.arrays import Floats, Ints
from knn_core.features.learned_distance import Examples, learn
from knn_core.lessons.panels import Panel, Sample, as_dataset, panel
from knn_core.models.classifier import KNNClassifier
from knn_core.settings import Settings
from knn_core.tables.synthetic import generate
from knn_core.textbook import nearest_rows, predict

UNITS = {"dollars": 1.0, "thousands": 1e3, "millions": 1e6}
NOISE_FEATURES = (0, 1, 2, 5, 10, 20, 50, 100, 200, 500)
COMPARISONS = ("metrics", "weights", "ties")


@dataclass(frozen=True)
class OnePrediction:
    """This holds every step of one prediction: the distances, their order, the votes and the winner."""

    points: Floats
    labels: Ints
    query: tuple[float, float]
    distances: Floats  # in the order of the rows
    order: Ints  # nearest first
    tally: Floats
    winner: int


def one_prediction(k: int, query: tuple[float, float], seed: int) -> OnePrediction:
    """Classify the point `query` among a few random rows, and keep each step."""
    points, labels = generate("gaussians", 20, 0.3, seed)
    distances, order = KNNClassifier(len(points)).fit(points, labels).kneighbors([query])
    model = KNNClassifier(k).fit(points, labels)
    tally, winner = model.predict_proba([query])[0] * k, int(model.predict([query])[0])
    return OnePrediction(points, labels, query, distances[0][np.argsort(order[0])], order[0], tally, winner)


def textbook_lines(step: int) -> str:
    """Return the lines of textbook.py that measure (step 0), sort (step 1) or vote (step 2)."""
    # The first two lines of each function are its `def` and its docstring.
    search, vote = (inspect.getsourcelines(function)[0][2:] for function in (nearest_rows, predict))
    measuring, *sorting = search
    voting = vote[:2]
    lines_of_step = ([measuring], sorting, voting)
    return textwrap.dedent("".join(lines_of_step[step])).rstrip()


def scaling(unit: str, seed: int) -> list[Panel]:
    """Compare raw features with scaled ones, when income is given in `unit`, a key of UNITS.

    Age and income matter equally for the class, whatever their numbers look like.
    """
    random = np.random.RandomState(seed)

    def people(count: int) -> Sample:
        traits = random.rand(count, 2)
        sides = traits.sum(axis=1) + random.normal(scale=0.1, size=count) > 1
        return np.c_[18 + 50 * traits[:, 0], (15_000 + 135_000 * traits[:, 1]) / UNITS[unit]], sides.astype(int)

    dataset = as_dataset(people(150), people(1000), ("age", f"income in {unit}"))
    return [
        panel(title, dataset, Settings(scale=scale))
        for title, scale in (("Raw numbers", "none"), ("Normalized", "zscore"))
    ]


def meanings_of_near(comparison: str, k: int, seed: int) -> list[Panel]:
    """Make one panel for each metric, weighting or tie rule. `comparison` is one of COMPARISONS."""
    if comparison == "ties":
        return _tie_rules(k, seed)
    dataset = as_dataset(generate("gaussians", 60, 0.4, seed), generate("gaussians", 400, 0.4, seed + 1))
    choices = {
        "metrics": {
            name.title(): Settings(k, scale="none", metric=name) for name in ("euclidean", "manhattan", "chebyshev")
        },
        "weights": {
            title: Settings(k, scale="none", weights=name)
            for title, name in (("Equal votes", "uniform"), ("1 / distance", "distance"), ("1 / distance²", "squared"))
        },
    }
    return [
        panel(title, dataset, settings, (-1.3, 2.3, -1.55, 2.05)) for title, settings in choices[comparison].items()
    ]


def _tie_rules(k: int, seed: int) -> list[Panel]:
    """Compare two rules for tied distances, with the training rows in both orders.

    Answers on a scale of 1 to 4 pile up on the same spots, and files are often sorted by class.
    """
    random = np.random.RandomState(seed)
    points = random.randint(1, 5, (300, 2)).astype(float)
    sides = (points.sum(axis=1) + random.normal(scale=1.5, size=300) > 5).astype(int)
    order = np.argsort(sides, kind="stable")
    forward, backward = (as_dataset((points[rows], sides[rows]), (points, sides)) for rows in (order, order[::-1]))
    runs = [("Earliest rows win: A first", forward, "nearest"), ("Earliest rows win: B first", backward, "nearest")]
    runs += [("Shared votes: either order", dataset, "shared") for dataset in (forward, backward)]
    panels = [
        panel(title, dataset, Settings(k, scale="none", ties=ties), (0.5, 4.5, 0.5, 4.5))
        for title, dataset, ties in runs
    ]
    nudges = random.uniform(-0.22, 0.22, (600, 2))  # The spots are moved only so that the piles can be seen.
    return [replace(shown, view=replace(shown.view, spots=shown.view.spots + nudges)) for shown in panels]


@dataclass(frozen=True)
class Curse:
    """This shows the curse of dimensionality: with many features, all rows are about equally far away.

    Each field but `bins` has one entry for each count in NOISE_FEATURES.
    """

    accuracy: Floats
    nearest_to_farthest: Floats  # mean ratio over the queries
    histograms: Floats  # share of the distances in each bin
    bins: Floats  # centres, as a share of the mean distance
    cured: Floats  # the accuracy with learned weights
    weights: list[Floats]  # those weights, the largest being 1


def curse(seed: int) -> Curse:
    """Measure what happens to accuracy and to distances as useless features are added.

    Two features tell the classes apart. The others are pure noise of the same size.
    """
    random = np.random.RandomState(seed)
    labels, points = np.arange(600) % 2, random.normal(size=(600, 2 + NOISE_FEATURES[-1]))
    points[:, :2] = points[:, :2] * 0.5 + np.where(labels, 0.7, -0.7)[:, None]
    edges, accuracy, ratios, histograms = np.linspace(0, 2.5, 51), [], [], []
    cured, learned = [], []
    for extra in NOISE_FEATURES:
        train, test = points[:200, : 2 + extra], points[200:, : 2 + extra]
        accuracy.append(KNNClassifier(5).fit(train, labels[:200]).score(test, labels[200:]))
        distances, _ = KNNClassifier(200).fit(train, labels[:200]).kneighbors(test[:50])
        ratios.append((distances[:, 0] / distances[:, -1]).mean())
        histograms.append(np.histogram(distances / distances.mean(), edges)[0] / distances.size)
        weights = learn("weights", Examples(train, labels[:200]), np.arange(2 + extra), seed, {})
        cured.append(KNNClassifier(5).fit(train * weights, labels[:200]).score(test * weights, labels[200:]))
        learned.append(weights / weights.max())
    bins = (edges[1:] + edges[:-1]) / 2
    return Curse(np.array(accuracy), np.array(ratios), np.array(histograms), bins, np.array(cured), learned)
