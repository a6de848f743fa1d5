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
        cutoff: (class, share). That class is called when its share of the vote reaches this, and only then.

    Methods that search accept `progress`, a function called with the share done so far.
    """

    balance: bool = False
    cutoff: tuple[Any, float] | None = None

    def predict(self, X: ArrayLike, progress: Progress = None) -> Array:
        """(n,) labels."""

        def predict_block(queries: Floats) -> Ints:
            neighbours = self.index_.nearest(queries)
            voters = self.training_labels_.look_up(neighbours)
            return self.voting_.winners(voters, self.k)

        winners = np.concatenate(self.in_blocks(predict_block, X, progress))
        return self.classes_[winners]

    def predict_proba(self, X: ArrayLike, progress: Progress = None) -> Floats:
        """(n, classes) shares of the vote, in the order of `classes_`. Without a cut-off, the largest wins."""

        def share_block(queries: Floats) -> Floats:
            voters = self.voters(queries)
            shares, winners = self.voting_.shares(voters, self.k), self.voting_.winners(voters, self.k)
            overlooked = np.flatnonzero(shares.argmax(axis=1) != winners)  # argmax gives a tie to the first class
            overlooked = overlooked[:0] if self.cutoff else overlooked
            cells = overlooked, winners[overlooked]
            shares[cells] = np.nextafter(shares[cells], 1)
            return shares

        return np.concatenate(self.in_blocks(share_block, X, progress))

    def predict_each_k(self, X: ArrayLike, progress: Progress = None) -> Array:
        """(k, n) labels from one search: line i is the prediction with K = i + 1."""
        blocks = self.in_blocks(lambda queries: self.voting_.winners_each_k(self.voters(queries)), X, progress)
        return self.classes_[np.concatenate(blocks, axis=1)]

    def score(self, X: ArrayLike, y: ArrayLike, sample_weight: ArrayLike | None = None) -> float:
        """The share of rows predicted correctly."""
        predicted = self.predict(X)
        classes, labels = as_classes(y, len(predicted))
        if isinstance(classes[0], str) != isinstance(self.classes_[0], str):
            raise KNNLabError("The labels must be of one kind, text or numbers, in fit and in score.")
        return float(np.average(predicted == classes[labels], weights=as_weights(sample_weight, len(predicted))))

    def voters(self, queries: Floats) -> Voters:
        """The neighbours of one block of queries, with their classes. They can decide any K up to k."""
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
        if self.cutoff is None:
            return None
        label, share = self.cutoff if isinstance(self.cutoff, tuple | list) and len(self.cutoff) == 2 else (None, 0)
        if label not in self.classes_.tolist() or not isinstance(share, Real) or not 0 < float(share) <= 1:
            raise KNNLabError(
                "The cut-off must be a pair: a class of the training rows, and a share above 0 and up to 1."
            )
        return self.classes_.tolist().index(label), float(share)

    _estimator_type = "classifier"  # for scikit-learn before 1.6

    def __sklearn_tags__(self) -> Any:
        from sklearn.utils import ClassifierTags, InputTags, Tags, TargetTags

        return Tags(
            "classifier", TargetTags(required=True), classifier_tags=ClassifierTags(), input_tags=InputTags(sparse=True)
        )
