"""A straight-line model on the same split, to show when neighbours are the wrong tool.

It is linear discriminant analysis for classes, and least squares for a number.
"""

import numpy as np

from knn_core.analysis.measures import BALANCED, score_of
from knn_core.arrays import Array, Floats, Ints
from knn_core.experiment import Experiment
from knn_core.features.encoder import Encoder


def class_shapes(points: Floats, labels: Ints) -> tuple[Floats, Floats, Floats]:
    """Each class's share of the rows and its centre, and the covariance that the rows have around their centres."""
    _, numbers, sizes = np.unique(labels, return_inverse=True, return_counts=True)
    centres = np.array([points[numbers == number].mean(axis=0) for number in range(len(sizes))])
    around = centres[numbers] - points
    covariance = around.T @ around / len(points)
    covariance[np.diag_indices_from(covariance)] += len(covariance) / len(points) / 10  # steadies a wide table
    return sizes / len(points), centres, covariance


def linear_predictions(experiment: Experiment, score: str) -> Array:
    """For the test rows. Judged by balanced accuracy, it takes every class to be equally common."""
    dataset = experiment.dataset
    values, targets = dataset.take(experiment.train), dataset.targets[experiment.train]
    encoder = Encoder(values, dataset.features, "zscore")
    points, queries = encoder.transform(values), encoder.transform(dataset.take(experiment.test))
    if not dataset.has_classes:
        _, (centre,), covariance = class_shapes(points, dataset.strata[experiment.train])
        slopes = np.linalg.solve(covariance, points.T @ (targets - targets.mean()) / len(points))
        return (queries - centre) @ slopes + targets.mean()
    shares, centres, covariance = class_shapes(points, targets)
    slopes = np.linalg.solve(covariance, centres.T)
    offsets = -0.5 * (centres.T * slopes).sum(axis=0) + (0 if score == BALANCED else np.log(shares))
    return np.unique(targets)[(queries @ slopes + offsets).argmax(axis=1)]


def linear_score(experiment: Experiment, score: str) -> float:
    return score_of(score, linear_predictions(experiment, score), experiment.dataset.targets[experiment.test])
