"""K-nearest-neighbours classification on arrays."""

import copy
from collections.abc import Callable
from typing import Self

import numpy as np
from numpy.typing import ArrayLike

from knn_core.arrays import Array, Floats, Ints
from knn_core.errors import KNNLabError, counted, listed, require_choice, require_whole
from knn_core.parallel import Progress
from knn_core.search.index import ALGORITHMS, Index, Result
from knn_core.search.metrics import Metric
from knn_core.search.ranking import Candidates, Neighbours
from knn_core.voting import TIES, WEIGHTS, Voting


class KNNClassifier:
    """Gives a row the class most common among the K training rows nearest to it.

    Args:
        k: how many neighbours vote.
        metric: euclidean, manhattan, chebyshev, minkowski or cosine.
        p: Minkowski's power, at least 1.
        weights: uniform, distance (1/d) or squared (1/d²).
        ties: shared, nearest, first_seen or smallest. Under shared, row order cannot change a result.
        algorithm: auto, brute, kd_tree or ball_tree. All are exact and return the same neighbours.
        balance: divide each class's votes by its number of training rows, so a rare class can win.

    Methods that search accept `progress`, a function called with the share done so far.
    """

    classes_: Array
    index: Index
    voting: Voting

    def __init__(
        self,
        k: int = 5,
        metric: str = "euclidean",
        p: float = 2,
        weights: str = "uniform",
        ties: str = "shared",
        algorithm: str = "auto",
        balance: bool = False,
    ) -> None:
        self.k, self.metric, self.p, self.weights = k, metric, p, weights
        self.ties, self.algorithm, self.balance = ties, algorithm, balance
        self._check_options()

    def fit(self, X: ArrayLike, y: ArrayLike) -> Self:
        """Remember the (n, features) training rows X and their (n,) labels y."""
        metric = self._check_options()
        points = _as_points(X, copy=True)
        classes, labels = _as_labels(y, len(points))
        if self.k > len(points):
            raise KNNLabError(f"K is {self.k}, but there are only {counted(len(points), 'training row')}.")
        sizes = np.bincount(labels)
        first_rows = np.full(len(classes), len(labels))
        np.minimum.at(first_rows, labels, np.arange(len(labels)))
        class_weights = sizes.mean() / sizes if self.balance else np.ones(len(classes))
        self.classes_, self._width, self._names = classes, points.shape[1], _column_names(X)
        self.index = Index(
            points, labels.astype(np.min_scalar_type(-len(classes))), metric, int(self.k), self.algorithm
        )
        self.voting = Voting(WEIGHTS[self.weights], self.ties, class_weights, first_rows)
        return self

    def with_smaller_k(self, k: int) -> Self:
        """This fitted model for a K no larger than its own, without fitting again."""
        model = copy.copy(self)
        model.k, model.index = k, self.index.for_smaller_k(k)
        return model

    def predict(self, X: ArrayLike, progress: Progress = None) -> Array:
        """(n,) labels."""
        parts = self.search(X, lambda found: self.voting.winners(found, self.index.k), progress)
        return self.classes_.take(np.concatenate(parts))

    def predict_proba(self, X: ArrayLike, progress: Progress = None) -> Floats:
        """(n, classes) shares of the vote, in the order of `classes_`."""
        return np.concatenate(self.search(X, lambda found: self.voting.shares(found, self.index.k), progress))

    def predict_each_k(self, X: ArrayLike, progress: Progress = None) -> Array:
        """(k, n) labels from one search: line i is the prediction with K = i + 1."""
        parts = self.search(X, lambda found: self.voting.winners_each_k(found), progress)
        labels: Array = self.classes_[np.concatenate(parts, axis=1)]
        return labels

    def score(self, X: ArrayLike, y: ArrayLike) -> float:
        """The share of rows predicted correctly."""
        predicted = self.predict(X)
        if not len(predicted):
            raise KNNLabError("There are no rows to score.")
        classes, labels = _as_labels(y, len(predicted))
        if isinstance(classes[0], str) != isinstance(self.classes_[0], str):
            raise KNNLabError("The labels must be of one kind, text or numbers, in fit and in score.")
        return float(np.mean(predicted == classes[labels]))

    def kneighbors(self, X: ArrayLike, progress: Progress = None) -> tuple[Floats, Ints]:
        """(n, k) distances and (n, k) training rows, ordered by distance and then by row."""
        distances, rows = zip(*self.search(X, lambda found: (found.distances, found.rows), progress), strict=True)
        return np.concatenate(distances), np.concatenate(rows, dtype=np.intp)

    def neighbours(self, X: ArrayLike, progress: Progress = None) -> Neighbours:
        """The whole search result, from which `voting` can decide any K up to k."""
        return Neighbours.join(self.search(X, lambda found: found, progress))

    def search(self, X: ArrayLike, use: Callable[[Neighbours], Result], progress: Progress = None) -> list[Result]:
        """`use` applied to the neighbours of each block of rows, so that they are never all held at once."""
        if not hasattr(self, "index"):
            raise KNNLabError("Call fit(X, y) before asking for predictions.")
        queries = _as_points(X, copy=None)
        if queries.shape[1] != self._width:
            raise KNNLabError(f"The model was fitted on {counted(self._width, 'feature')}, not {queries.shape[1]}.")
        names = _column_names(X)
        if names and self._names and names != self._names:
            raise KNNLabError(f"The columns must be those used in fit, in the same order: {listed(self._names)}.")
        if not len(queries):
            nothing = np.empty(0, np.intp)
            return [use(self.index.rank(Candidates(nothing, nothing, np.empty(0))))]
        return self.index.search(queries, use, progress)

    def _check_options(self) -> Metric:
        require_whole("K", self.k, 1)
        require_choice("The weights", self.weights, WEIGHTS)
        require_choice("The tie rule", self.ties, TIES)
        require_choice("The algorithm", self.algorithm, ALGORITHMS)
        return Metric.named(self.metric, self.p)


def _column_names(X: ArrayLike) -> list[object]:
    return list(getattr(X, "columns", ()))


def _as_points(X: ArrayLike, copy: bool | None) -> Floats:
    try:
        if np.iscomplexobj(X):
            raise TypeError
        points = np.array(X, dtype=float, order="C", copy=copy)
    except (TypeError, ValueError, OverflowError):
        raise KNNLabError("X must be a table of real numbers; load_table reads tables with categories.") from None
    if points.ndim != 2 or not points.shape[1]:
        raise KNNLabError(f"X must have the shape (rows, features), not {points.shape}.")
    if points.size and not (np.isfinite(points.min()) and np.isfinite(points.max())):
        raise KNNLabError("X has missing or infinite values; load_table reads tables with gaps.")
    return points


def _as_labels(y: ArrayLike, count: int) -> tuple[Array, Ints]:
    """The sorted classes, and each row's number among them."""
    labels = np.asarray(y)
    labels = labels[:, 0] if labels.shape == (count, 1) else labels
    if labels.shape != (count,):
        raise KNNLabError(f"y must hold one label for each of the {count:,} rows, but has the shape {labels.shape}.")
    try:
        classes = np.unique(labels)
        # NumPy turns a list of text and numbers, NaN included, into text.
        mixed = labels.dtype.kind == "U" and isinstance(y, list | tuple) and any(isinstance(v, int | float) for v in y)
        if mixed or (classes != classes).any() or None in classes.tolist():
            raise TypeError
    except TypeError:
        raise KNNLabError("The labels must be all numbers or all text, with none missing.") from None
    return classes, np.searchsorted(classes, labels)
