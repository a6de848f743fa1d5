"""A straight-line model on the same split, to show when neighbours are the wrong tool: linear discriminant analysis."""

import numpy as np

from knn_core.analysis.measures import BALANCED, row_weights
from knn_core.arrays import Floats, Ints
from knn_core.experiment import Experiment
from knn_core.features import Encoder


def class_shapes(points: Floats, labels: Ints) -> tuple[Floats, Floats, Floats]:
    """Each class's share of the rows and its centre, and the covariance that the rows have around their centres."""
    _, numbers, sizes = np.unique(labels, return_inverse=True, return_counts=True)
    centres = np.array([points[numbers == number].mean(axis=0) for number in range(len(sizes))])
    around = centres[numbers] - points
    covariance = around.T @ around / len(points)
    covariance[np.diag_indices_from(covariance)] += len(covariance) / len(points) / 10  # steadies a wide table
    return sizes / len(points), centres, covariance


def linear_predictions(experiment: Experiment, score: str) -> Ints:
    """For the test rows. Judged by balanced accuracy, it takes every class to be equally common."""
    dataset = experiment.dataset
    values, labels = dataset.take(experiment.train), dataset.labels[experiment.train]
    encoder = Encoder(values, dataset.features, "zscore")
    shares, centres, covariance = class_shapes(encoder.transform(values), labels)
    slopes = np.linalg.solve(covariance, centres.T)
    offsets = -0.5 * (centres.T * slopes).sum(axis=0) + (0 if score == BALANCED else np.log(shares))
    merits = encoder.transform(dataset.take(experiment.test)) @ slopes + offsets
    return np.unique(labels)[merits.argmax(axis=1)]


def linear_score(experiment: Experiment, score: str) -> float:
    truth = experiment.dataset.labels[experiment.test]
    return float(np.average(linear_predictions(experiment, score) == truth, weights=row_weights(score, truth)))
