"""Reduce many features to the two axes that a picture has room for, looking only at the training rows.

The axes can be the two best features, two principal components (PCA), or a plane that is learned from the labels.
"""

from dataclasses import replace
from itertools import combinations
from typing import NamedTuple

import numpy as np

from knn_core.analysis.trials import Bench
from knn_core.arrays import Floats, Ints
from knn_core.dataset import Dataset
from knn_core.experiment import Experiment
from knn_core.features.encoder import Encoder
from knn_core.features.feature import Feature
from knn_core.features.learned_distance import Examples, apply_stretch, learn_plane
from knn_core.models.classifier import KNNClassifier
from knn_core.settings import Settings
from knn_core.splits.plan import Plan, random_sample, stratified_sample
from knn_core.tasks.linear import class_shapes
from knn_core.tasks.lookup import task_for

_SHORTLIST = 5
_ROWS_TRIED, _ROWS_COMPARED = 600, 1500
_ARROWS = 8


class Arrow(NamedTuple):
    """How far a row moves on a plane when a feature grows by its standard deviation."""

    name: str
    across: float
    up: float


def ranked_features(experiment: Experiment) -> list[int]:
    """Rank the numeric features by the share of their variance that lies between the classes, the best first."""
    points, labels = _standardized(experiment, max(min(5000, 500_000 // len(experiment.dataset.features)), 500))
    sizes = np.bincount(labels)
    sums = (labels == np.flatnonzero(sizes)[:, None]) @ points
    between = (sums**2 / sizes[sizes > 0, None]).sum(axis=0)
    between[~points.any(axis=0)] = -1  # a constant feature goes last
    return [experiment.dataset.numeric[place] for place in np.argsort(-between, kind="stable")]


def informative_pair(experiment: Experiment) -> tuple[int, ...]:
    """Choose two features to plot: the two best single ones, unless another pair classifies clearly better."""
    best, numeric = ranked_features(experiment)[:_SHORTLIST], experiment.dataset.numeric
    points, labels = _standardized(experiment, _ROWS_TRIED)
    if len(best) < 3 or len(labels) < 20:
        return tuple(sorted(best[:2]))
    pairs, accuracies = list(combinations(best, 2)), []
    for pair in pairs:
        plane = points[:, [numeric.index(place) for place in pair]]
        accuracies.append(KNNClassifier(5).fit(plane[::2], labels[::2]).score(plane[1::2], labels[1::2]))
    # The luckiest of ten pairs looks better than it is, so it has to lead by a wide margin.
    margin = 2 * np.sqrt(max(accuracies[0] * (1 - accuracies[0]), 0.09) / (len(labels) // 2))
    is_clear = max(accuracies) > accuracies[0] + margin
    return tuple(sorted(pairs[int(np.argmax(accuracies)) if is_clear else 0]))


def pair_falls_short(dataset: Dataset, train: Ints, pair: tuple[int, ...]) -> bool:
    """Whether these features trail the full model by over ten points, or 0.1 of R², on held-out training rows."""
    rows = stratified_sample(train, dataset.strata, _ROWS_COMPARED)
    if len(pair) == len(dataset.features) or (dataset.plan or Plan()).most_folds(rows) < 5:
        return False
    score = task_for(dataset.target).usual_score(rows)
    full, flat = (Bench(data, rows, score, 5).each_k(Settings())[-1] for data in (dataset, dataset.only_features(pair)))
    return score.trails_far(flat, behind=full, truth=dataset.targets[rows])


def learned_plane(experiment: Experiment) -> tuple[Dataset, list[Arrow]]:
    """Project the rows onto the plane that best keeps the classes apart.

    Returns:
        The dataset with the plane's axes as its features, and an arrow for each of the main features.
    """
    examples, encoder, dataset = experiment.examples(), experiment.encoder, experiment.dataset

    def first_guess(sample: Examples) -> Floats:
        bands = replace(dataset.target, values=sample.targets).bands(np.arange(len(sample)))
        return _discriminant_axes(sample.points, bands)

    plane = learn_plane(examples, first_guess, experiment.settings.seed)
    values = apply_stretch(encoder.scaled(dataset.values), plane)
    values -= values[experiment.train].mean(axis=0)
    features = tuple(Feature(f"learned axis {number + 1}") for number in range(values.shape[1]))
    pushes = np.pad(plane * examples.points.std(axis=0)[:, None], [(0, 0), (0, 2 - values.shape[1])])
    strongest = np.argsort(-np.hypot(*pushes.T), kind="stable")[:_ARROWS].tolist()
    names = encoder.column_names(dataset.features)
    arrows = [Arrow(names[at], *pushes[at].tolist()) for at in strongest if pushes[at].any()]
    return replace(dataset, features=features, values=np.asfortranarray(values)), arrows


def _discriminant_axes(points: Floats, labels: Ints) -> Floats:
    """Find, by LDA, the two directions along which the classes' centres lie farthest apart for their spread."""
    shares, centres, covariance = class_shapes(points, labels)
    variances, directions = np.linalg.eigh(covariance)
    whitening = directions / np.sqrt(variances)
    apart = np.sqrt(shares)[:, None] * centres @ whitening
    # Two classes have only one such direction; the small addition makes the widest one the second.
    _, axes = np.linalg.eigh(apart.T @ apart + np.diag(1e-3 * variances / variances.max()))
    return _facing_forward(whitening @ axes[:, :-3:-1])


def _facing_forward(directions: Floats) -> Floats:
    """Make each direction's largest entry positive. Its sign is arbitrary, so the picture could otherwise flip."""
    return directions * np.sign(directions[np.abs(directions).argmax(axis=0), np.arange(directions.shape[1])])


def principal_components(experiment: Experiment) -> tuple[Dataset, float]:
    """Project the rows onto the two directions in which the scaled training rows vary most. This is PCA.

    Returns:
        The dataset with those directions as its features, and the share of the variance that they keep.
    """
    points = experiment.points(experiment.train)
    centre = points.mean(axis=0)
    points -= centre
    if len(points) < points.shape[1]:  # the smaller of the two square matrices has the same leading directions
        variances, mixes = np.linalg.eigh(points @ points.T)
        directions = points.T @ mixes[:, :-3:-1]
        directions /= np.maximum(np.linalg.norm(directions, axis=0), 1e-300)
    else:
        variances, directions = np.linalg.eigh(points.T @ points)
        directions = directions[:, :-3:-1]
    centred = experiment.points(np.arange(len(experiment.dataset))) - centre
    values = np.asfortranarray(apply_stretch(centred, _facing_forward(directions)))
    features = tuple(Feature(f"principal component {number + 1}") for number in range(values.shape[1]))
    kept = float(variances[-2:].sum() / variances.sum()) if variances.sum() > 0 else 1.0
    return replace(experiment.dataset, features=features, values=values), kept


def _standardized(experiment: Experiment, most: int) -> tuple[Floats, Ints]:
    """Return the z-scores of the numeric features for a sample of the training rows, and those rows' classes."""
    dataset, rows = experiment.dataset, random_sample(experiment.train, most)
    values = dataset.take(rows)[:, dataset.numeric]
    encoder = Encoder(values, [dataset.features[place] for place in dataset.numeric], "zscore")
    return encoder.transform(values), dataset.target.bands(rows)
