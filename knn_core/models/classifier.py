"""K-nearest-neighbours classification on arrays."""

from dataclasses import dataclass
from numbers import Real
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from knn_core.arrays import Array, Floats, Ints
from knn_core.errors import KNNLabError
from knn_core.models.ballots import WEIGHTS, Ballots
from knn_core.models.estimator import Estimator
from knn_core.models.inputs import as_classes, as_weights
from knn_core.models.voters import TrainingLabels, Voters
from knn_core.models.voting import Voting
from knn_core.runtime.parallel import Progress


@dataclass(eq=False, repr=False)
class KNNClassifier(Estimator):
    """Gives a row the class most common among the K training rows nearest to it.

    Args:
        k: how many neighbours vote.
        metric: euclidean, manhattan, chebyshev, minkowski or cosine.
        p: the power of the Minkowski distance, at least 1. It also applies when `metric` is left at euclidean, so
            p=1 alone gives the Manhattan distance. The other metrics refuse any p but 2.
        weights: uniform, distance (1/d) or squared (1/d²).
        ties: shared, nearest, first_seen or smallest. Under shared, row order cannot change a result.
        algorithm: auto, brute, kd_tree or ball_tree. All are exact and return the same neighbours.
        balance: divide each class's votes by its number of training rows, so a rare class can win.
        cutoff: (class, share). That class is predicted when its share of the vote reaches this, and only then.

    Methods that search accept `progress`, a function called with the share done so far.
    """

    balance: bool = False
    cutoff: tuple[Any, float] | None = None

    def predict(self, X: ArrayLike, progress: Progress = None) -> Array:
        """Predict the class of each row of X.

        Args:
            X: (n, features) queries.
            progress: a function that is called with the share of the work done so far.

        Returns:
            (n,) labels.
        """

        def predict_block(queries: Floats) -> Ints:
            neighbours = self.index_.nearest(queries)
            voters = self.training_labels_.look_up(neighbours)
            return self.voting_.winners(voters, self.k)

        winners = np.concatenate(self.in_blocks(predict_block, X, progress))
        return self.classes_[winners]

    def predict_proba(self, X: ArrayLike, progress: Progress = None) -> Floats:
        """Estimate the probability of each class, as its share of the vote.

        Args:
            X: (n, features) queries.
            progress: a function that is called with the share of the work done so far.

        Returns:
            (n, classes) shares, in the order of `classes_`. Without a cut-off, the largest is the predicted class.
        """

        def share_block(queries: Floats) -> Floats:
            voters = self.voters(queries)
            shares, winners = self.voting_.shares(voters, self.k), self.voting_.winners(voters, self.k)
            if self.cutoff:
                return shares
            # argmax gives a tie to the first class. The smallest possible increase makes it agree with `predict`.
            disagreeing = np.flatnonzero(shares.argmax(axis=1) != winners)
            cells = disagreeing, winners[disagreeing]
            shares[cells] = np.nextafter(shares[cells], 1)
            return shares

        return np.concatenate(self.in_blocks(share_block, X, progress))

    def predict_each_k(self, X: ArrayLike, progress: Progress = None) -> Array:
        """Predict with every K from 1 to k, from a single search.

        Args:
            X: (n, features) queries.
            progress: a function that is called with the share of the work done so far.

        Returns:
            (k, n) labels, in which line i is the prediction with K = i + 1.
        """

        def predict_block(queries: Floats) -> Ints:
            return self.voting_.winners_each_k(self.voters(queries))

        winners = np.concatenate(self.in_blocks(predict_block, X, progress), axis=1)
        return self.classes_[winners]

    def score(self, X: ArrayLike, y: ArrayLike, sample_weight: ArrayLike | None = None) -> float:
        """Measure the accuracy of the predictions for X.

        Args:
            X: (n, features) queries.
            y: (n,) true labels.
            sample_weight: (n,) how much each row counts. By default all count the same.

        Returns:
            The share of rows that are predicted correctly.
        """
        predicted = self.predict(X)
        classes, labels = as_classes(y, len(predicted))
        if isinstance(classes[0], str) != isinstance(self.classes_[0], str):
            raise KNNLabError("The labels must be of one kind, text or numbers, in fit and in score.")
        return float(np.average(predicted == classes[labels], weights=as_weights(sample_weight, len(predicted))))

    def voters(self, queries: Floats) -> Voters:
        """Return the neighbours of one (n, features) block of queries, with their classes."""
        return self.training_labels_.look_up(self.index_.nearest(queries))

    def _remember_targets(self, y: Any, count: int) -> None:
        self.classes_, self._labels = as_classes(y, count)

    def _prepare_targets(self) -> int:
        self.training_labels_ = TrainingLabels(self._labels, len(self.classes_), self.index_.copies)
        sizes = np.bincount(self._labels)
        class_weights = sizes.mean() / sizes if self.balance else np.ones(len(sizes))
        self.voting_ = Voting(
            Ballots(WEIGHTS[self.weights], self.ties),
            class_weights,
            self.training_labels_.first_rows,
            self._numbered_cutoff(),
        )
        return len(self.classes_)

    def _numbered_cutoff(self) -> tuple[int, float] | None:
        """Check the cut-off, and replace its label by the number of that class."""
        if self.cutoff is None:
            return None
        is_pair = isinstance(self.cutoff, tuple | list) and len(self.cutoff) == 2
        label, share = self.cutoff if is_pair else (None, 0)
        if label not in self.classes_.tolist() or not isinstance(share, Real) or not 0 < float(share) <= 1:
            raise KNNLabError(
                "The cut-off must be a pair: a class of the training rows, and a share above 0 and up to 1."
            )
        return self.classes_.tolist().index(label), float(share)

    _estimator_type = "classifier"  # scikit-learn before 1.6 reads this in place of the tags

    def __sklearn_tags__(self) -> Any:
        from sklearn.utils import ClassifierTags, InputTags, Tags, TargetTags

        return Tags(
            "classifier", TargetTags(required=True), classifier_tags=ClassifierTags(), input_tags=InputTags(sparse=True)
        )
