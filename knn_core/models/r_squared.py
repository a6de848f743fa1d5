"""R², the coefficient of determination, which scores predictions of a number."""

import numpy as np

from knn_core.arrays import Floats


def r_squared(truth: Floats, predicted: Floats, weights: Floats | None = None) -> float:
    """Return the share of the variation in the true values that the predictions explain.

    Args:
        truth: (n,) true values.
        predicted: (n,) predicted values.
        weights: (n,) how much each row counts. By default all rows count the same.

    Returns:
        1 for perfect predictions, 0 for ones as good as always guessing the mean, and less for worse ones.
        If the true values have no variation, it is 1 for perfect predictions and otherwise 0, as in scikit-learn.
    """
    if weights is None:
        weights = np.ones(len(truth))
    squared_error = weights @ (truth - predicted) ** 2
    variation = weights @ (truth - np.average(truth, weights=weights)) ** 2
    if variation == 0:
        return 1.0 if squared_error == 0 else 0.0
    return float(1 - squared_error / variation)
