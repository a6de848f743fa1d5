"""Two linear models, to show when neighbours are the wrong tool: discriminant analysis and least squares."""

import numpy as np

from knn_core.arrays import Floats, Ints


def class_shapes(points: Floats, labels: Ints) -> tuple[Floats, Floats, Floats]:
    """Describe each class as a cloud of points.

    Returns:
        Each class's share of the rows, each class's centre, and the covariance of the rows around their centres.
    """
    _, numbers, sizes = np.unique(labels, return_inverse=True, return_counts=True)
    centres = np.array([points[numbers == number].mean(axis=0) for number in range(len(sizes))])
    around = centres[numbers] - points
    covariance = around.T @ around / len(points)
    covariance[np.diag_indices_from(covariance)] += len(covariance) / len(points) / 10  # this steadies a wide table
    return sizes / len(points), centres, covariance


def discriminant_analysis(points: Floats, labels: Ints, queries: Floats, has_equal_priors: bool) -> Ints:
    """Classify the queries by linear discriminant analysis (LDA). With equal priors, no class counts as commoner."""
    shares, centres, covariance = class_shapes(points, labels)
    slopes = np.linalg.solve(covariance, centres.T)
    offsets = -0.5 * (centres.T * slopes).sum(axis=0)
    if not has_equal_priors:
        offsets += np.log(shares)
    return np.unique(labels)[(queries @ slopes + offsets).argmax(axis=1)]


def least_squares(points: Floats, values: Floats, queries: Floats) -> Floats:
    """Predict a number for each query by linear regression."""
    _, (centre,), covariance = class_shapes(points, np.zeros(len(points), int))
    slopes = np.linalg.solve(covariance, points.T @ (values - values.mean()) / len(points))
    return (queries - centre) @ slopes + values.mean()
