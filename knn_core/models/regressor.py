"""K-nearest-neighbours regression on arrays."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from knn_core.arrays import Floats
from knn_core.models.averaging import Averaging
from knn_core.models.ballots import WEIGHTS, Ballots
from knn_core.models.estimator import Estimator
from knn_core.models.inputs import as_values, as_weights
from knn_core.models.r_squared import r_squared
from knn_core.runtime.parallel import Progress


@dataclass(eq=False, repr=False)
class KNNRegressor(Estimator):
    """Gives a row the mean value of the K training rows nearest to it.

    The options are those of `KNNClassifier`, without `balance` and `cutoff`. A mean cannot be tied, so `ties` only
    decides what happens when two rows compete for a seat: under shared they split it, and under every other rule the
    earlier training row gets it.
    """

    def predict(self, X: ArrayLike, progress: Progress = None) -> Floats:
        """Predict a number for each row of X.

        Args:
            X: (n, features) queries.
            progress: a function that is called with the share of the work done so far.

        Returns:
            (n,) values.
        """

        def predict_block(queries: Floats) -> Floats:
            neighbours = self.index_.nearest(queries)
            return self.averaging_.means(neighbours, self.k)

        return np.concatenate(self.in_blocks(predict_block, X, progress))

    def predict_each_k(self, X: ArrayLike, progress: Progress = None) -> Floats:
        """Predict with every K from 1 to k, from a single search.

        Args:
            X: (n, features) queries.
            progress: a function that is called with the share of the work done so far.

        Returns:
            (k, n) values, in which line i is the prediction with K = i + 1.
        """

        def predict_block(queries: Floats) -> Floats:
            return self.averaging_.means_each_k(self.index_.nearest(queries))

        return np.concatenate(self.in_blocks(predict_block, X, progress), axis=1)

    def score(self, X: ArrayLike, y: ArrayLike, sample_weight: ArrayLike | None = None) -> float:
        """Measure the R² of the predictions for X.

        Args:
            X: (n, features) queries.
            y: (n,) true values.
            sample_weight: (n,) how much each row counts. By default all count the same.

        Returns:
            1 for perfect predictions, and 0 for ones as good as always guessing the mean of y.
        """
        predicted = self.predict(X)
        truth, weights = as_values(y, len(predicted)), as_weights(sample_weight, len(predicted))
        return r_squared(truth, predicted, weights)

    def _remember_targets(self, y: Any, count: int) -> None:
        self._values = as_values(y, count)

    def _prepare_targets(self) -> int:
        self.averaging_ = Averaging(Ballots(WEIGHTS[self.weights], self.ties), self._values, self.index_.copies)
        return 1

    _estimator_type = "regressor"  # scikit-learn before 1.6 reads this in place of the tags

    def __sklearn_tags__(self) -> Any:
        from sklearn.utils import InputTags, RegressorTags, Tags, TargetTags

        return Tags(
            "regressor", TargetTags(required=True), regressor_tags=RegressorTags(), input_tags=InputTags(sparse=True)
        )
