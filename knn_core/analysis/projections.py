"""Ways to get many features down to the two that a picture has room for, chosen on training rows only."""

from dataclasses import replace
from itertools import combinations

import numpy as np

from knn_core.arrays import Floats, Ints
from knn_core.classifier import KNNClassifier
from knn_core.dataset import Dataset, Feature
from knn_core.experiment import Experiment
from knn_core.features import Encoder
from knn_core.splits import thinned

_SHORTLIST = 5
_ROWS_TRIED = 600


def ranked_features(experiment: Experiment) -> list[int]:
    """Numeric features, by the share of their variance that lies between the classes."""
    points, labels = _standardized(experiment, max(min(5000, 500_000 // len(experiment.dataset.features)), 500))
    sizes = np.bincount(labels)
    sums = (labels == np.flatnonzero(sizes)[:, None]) @ points
    between = (sums**2 / sizes[sizes > 0, None]).sum(axis=0) - ~points.any(axis=0)  # constants go last
    return [experiment.dataset.numeric[place] for place in np.argsort(-between, kind="stable")]


def informative_pair(experiment: Experiment) -> tuple[int, ...]:
    """The two best single features, unless another pair classifies clearly better. In column order."""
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
    return tuple(sorted(pairs[int(np.argmax(accuracies)) if max(accuracies) > accuracies[0] + margin else 0]))


def principal_components(experiment: Experiment) -> tuple[Dataset, float]:
    """The rows along the two directions in which the scaled training rows vary most, and the variance kept."""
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
    directions *= np.sign(directions[np.abs(directions).argmax(axis=0), np.arange(directions.shape[1])])
    # einsum gives equal rows exactly equal results, which keeps their ties.
    values = np.einsum("ij,jk->ki", experiment.points(np.arange(len(experiment.dataset))) - centre, directions).T
    features = tuple(Feature(f"principal component {number + 1}") for number in range(values.shape[1]))
    kept = float(variances[-2:].sum() / variances.sum()) if variances.sum() > 0 else 1.0
    return replace(experiment.dataset, features=features, values=values), kept


def _standardized(experiment: Experiment, most: int) -> tuple[Floats, Ints]:
    dataset, rows = experiment.dataset, thinned(experiment.train, most)
    values = dataset.take(rows)[:, dataset.numeric]
    encoder = Encoder(values, [dataset.features[place] for place in dataset.numeric], "zscore")
    return encoder.transform(values), dataset.labels[rows]
