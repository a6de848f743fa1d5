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

    The options are `KNNClassifier`'s, without `balance`. A mean cannot be tied, so under every rule for `ties` but
    shared, the earlier training row gets a seat that two compete for.
    """

    def predict(self, X: ArrayLike, progress: Progress = None) -> Floats:
        """(n,) values."""

        def predict_block(queries: Floats) -> Floats:
            neighbours = self.index_.nearest(queries)
            return self.averaging_.means(neighbours, self.k)

        return np.concatenate(self.in_blocks(predict_block, X, progress))

    def predict_each_k(self, X: ArrayLike, progress: Progress = None) -> Floats:
        """(k, n) values from one search: line i is the prediction with K = i + 1."""
        blocks = self.in_blocks(lambda queries: self.averaging_.means_each_k(self.index_.nearest(queries)), X, progress)
        return np.concatenate(blocks, axis=1)

    def score(self, X: ArrayLike, y: ArrayLike, sample_weight: ArrayLike | None = None) -> float:
        """R²: 1 is perfect, and 0 is as good as always guessing the mean of y."""
        predicted = self.predict(X)
        truth, weights = as_values(y, len(predicted)), as_weights(sample_weight, len(predicted))
        return r_squared(truth, predicted, weights)

    def _remember_targets(self, y: Any, count: int) -> None:
        self._values = as_values(y, count)

    def _prepare_targets(self) -> int:
        self.averaging_ = Averaging(Ballots(WEIGHTS[self.weights], self.ties), self._values, self.index_.copies)
        return 1

    _estimator_type = "regressor"  # for scikit-learn before 1.6

    def __sklearn_tags__(self) -> Any:
        from sklearn.utils import InputTags, RegressorTags, Tags, TargetTags

        return Tags(
            "regressor", TargetTags(required=True), regressor_tags=RegressorTags(), input_tags=InputTags(sparse=True)
        )
