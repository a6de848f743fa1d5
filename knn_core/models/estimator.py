"""The base class of the classifier and the regressor. It holds their options, the training rows and the search."""

import copy
from collections.abc import Callable
from dataclasses import dataclass, fields
from typing import Any, Literal, Self, TypeVar, overload

import numpy as np
from numpy.typing import ArrayLike

from knn_core.arrays import Floats, Ints
from knn_core.errors import KNNLabError, listed, quoted, require_choice, require_whole
from knn_core.models.ballots import TIES, WEIGHTS
from knn_core.models.inputs import as_points, column_names
from knn_core.runtime.parallel import Progress
from knn_core.search.index import ALGORITHMS, Index
from knn_core.search.metrics import Metric

Result = TypeVar("Result")

_NOT_FITTED = "The model is not fitted yet; call fit(X, y) before asking for predictions."


@dataclass(eq=False, repr=False)
class Estimator:
    """A model that finds the nearest training rows. Its subclasses turn those into predictions.

    `KNNClassifier` describes the options. As in scikit-learn, they are checked by `fit`, and the attributes that
    `fit` creates have names that end in `_`.
    """

    k: int = 5
    metric: str = "euclidean"
    p: float = 2
    weights: str = "uniform"
    ties: str = "shared"
    algorithm: str = "auto"

    def fit(self, X: ArrayLike, y: Any = None) -> Self:
        """Remember the training rows. KNN has nothing else to learn.

        Args:
            X: (n, features) numbers. A sparse matrix is made dense.
            y: (n,) labels or values to predict.

        Returns:
            The model itself.
        """
        points = as_points(X, copy=True)
        self._remember_targets(y, len(points))
        self._points = points
        self._names = column_names(X)
        self.n_features_in_ = points.shape[1]
        vars(self).pop("feature_names_in_", None)  # an earlier fit may have left its names
        if self._names and all(isinstance(name, str) for name in self._names):
            self.feature_names_in_ = np.array(self._names, dtype=object)
        self._prepare()
        return self

    @overload
    def kneighbors(
        self,
        X: ArrayLike,
        n_neighbors: int | None = None,
        return_distance: Literal[True] = True,
        progress: Progress = None,
    ) -> tuple[Floats, Ints]: ...

    @overload
    def kneighbors(
        self,
        X: ArrayLike,
        n_neighbors: int | None = None,
        return_distance: Literal[False] = ...,
        progress: Progress = None,
    ) -> Ints: ...

    def kneighbors(
        self, X: ArrayLike, n_neighbors: int | None = None, return_distance: bool = True, progress: Progress = None
    ) -> tuple[Floats, Ints] | Ints:
        """Find the training rows nearest to each row of X.

        Args:
            X: (n, features) queries.
            n_neighbors: how many neighbours to find, if not the model's K. The model itself does not change.
            return_distance: whether to return the distances as well as the rows.
            progress: a function that is called with the share of the work done so far.

        Returns:
            (n, k) distances and (n, k) training row numbers, ordered by distance and then by row.
            Without `return_distance`, only the row numbers.
        """
        model = self
        if n_neighbors is not None:
            require_whole("n_neighbors", n_neighbors, 1)
            if n_neighbors != self.k:
                model = self.with_k(n_neighbors)

        def search_block(queries: Floats) -> tuple[Floats, Ints]:
            neighbours = model.index_.nearest(queries)
            return neighbours.distances, neighbours.rows

        distances, rows = zip(*model.in_blocks(search_block, X, progress), strict=True)
        if not return_distance:
            return np.concatenate(rows)
        return np.concatenate(distances), np.concatenate(rows)

    def in_blocks(self, work: Callable[[Floats], Result], X: ArrayLike, progress: Progress = None) -> list[Result]:
        """Check the queries, and apply a function to them block by block.

        Working in blocks means that the neighbours of all the queries are never in memory together. The blocks of a
        large job run on all cores.

        Args:
            work: a function of one (block size, features) block.
            X: (n, features) queries.
            progress: a function that is called with the share of the work done so far.

        Returns:
            The result of each block, in order.
        """
        queries = self._checked_queries(X)
        if self.get_params() != self._prepared_for:  # an option has changed since `fit`
            self._prepare()
        return self.index_.in_blocks(work, queries, self._cells_per_query, progress)

    def with_k(self, k: int) -> Self:
        """Return a fitted model that has the same training rows and another K."""
        if not hasattr(self, "index_"):
            raise KNNLabError(_NOT_FITTED)
        model = copy.copy(self)
        model.k = k
        model._prepare()
        return model

    def check_options(self) -> None:
        """Raise KNNLabError if an option has a value that is not allowed."""
        require_whole("K", self.k, 1)
        self._chosen_metric()
        require_choice("The weights", self.weights, WEIGHTS)
        require_choice("The tie rule", self.ties, TIES)
        require_choice("The algorithm", self.algorithm, ALGORITHMS)

    def _chosen_metric(self) -> Metric:
        """Return the metric that `metric` and `p` ask for together. As in scikit-learn, p=1 alone means Manhattan."""
        metric = Metric.named(self.metric, self.p)  # this also checks both options
        if self.p == 2 or self.metric == "minkowski":
            return metric
        if self.metric == "euclidean":
            return Metric.named("minkowski", self.p)
        raise KNNLabError(
            f"The {self.metric} metric takes no p, but p is {self.p}; leave p out, or use the minkowski metric."
        )

    def _remember_targets(self, y: Any, count: int) -> None:
        """Check and keep y. Subclasses do this, because a plain search has no targets."""

    def _prepare(self) -> None:
        """Build everything that depends on the options. This runs again if one changes after `fit`."""
        self._prepared_for = None
        self.check_options()
        rows = len(self._points)
        if self.k > rows:
            there_are = (
                "there is only one sample to train on" if rows == 1 else f"there are only {rows:,} training rows"
            )
            raise KNNLabError(f"K is {self.k}, but {there_are}.")
        self.index_ = Index(self._points, self._chosen_metric(), int(self.k), self.algorithm)
        self._cells_per_query = self._prepare_targets()
        self._prepared_for = self.get_params()

    def _prepare_targets(self) -> int:
        """Prepare for voting or averaging. Return how many sums one query needs, such as one for each class."""
        return 1

    def _checked_queries(self, X: ArrayLike) -> Floats:
        """Return X as (n, features) numbers, after checking that it has the columns used in `fit`."""
        if not hasattr(self, "index_"):
            raise KNNLabError(_NOT_FITTED)
        queries, names = as_points(X), column_names(X)
        if queries.shape[1] != self.n_features_in_:
            raise KNNLabError(
                f"X has {queries.shape[1]} features, but {type(self).__name__} is expecting "
                f"{self.n_features_in_} features as input."
            )
        if names and self._names and names != self._names:
            raise KNNLabError(f"The columns must be those used in fit, in the same order: {listed(self._names)}.")
        return queries

    # scikit-learn asks every estimator for the methods below.

    def get_params(self, deep: bool = True) -> dict[str, Any]:
        """Return the options by name. `deep` has no effect, because no option is an estimator."""
        options = {}
        for option in fields(self):
            options[option.name] = getattr(self, option.name)
        return options

    def set_params(self, **options: Any) -> Self:
        """Change options by name, and return the model itself."""
        known = self.get_params()
        if unknown := options.keys() - known:
            raise KNNLabError(f"There is no option {quoted(min(unknown))}; the options are {', '.join(known)}.")
        vars(self).update(options)
        return self

    def __repr__(self) -> str:
        defaults = type(self)().get_params()
        chosen = (
            f"{name}={value!r}" for name, value in self.get_params().items() if repr(value) != repr(defaults[name])
        )
        return f"{type(self).__name__}({', '.join(chosen)})"

    def __sklearn_is_fitted__(self) -> bool:
        return hasattr(self, "index_")
