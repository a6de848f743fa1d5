"""Thresholds and statistics that are shared by the rules that guess a column's role."""

from collections.abc import Sequence

import numpy as np

from knn_core.arrays import Floats, Ints
from knn_core.runtime.lazy import cached_property
from knn_core.splits.plan import SAMPLE_ROWS, random_sample
from knn_core.tables.cells.columns import Column

ENOUGH_ROWS = 30
"""With fewer rows, a pattern is often luck. It is then no reason to act."""

MANY_ROWS = 200
"""A pattern that holds in so many rows is no accident."""

FEW_VALUES = 12
"""So many different values are grades or categories, whatever they look like."""

_MOST_COLUMNS = 60
_EXACT = 0.99  # A prediction that correlates so well means that the column is computed from others.
_RIDGE = 0.02  # the penalty of the ridge regression, for each row


class Relations:
    """Measures how strongly the columns of a table are related, on a sample of its rows and columns."""

    def __init__(self, columns: Sequence[Column]) -> None:
        self.rows = random_sample(np.arange(len(columns[0].cells)), SAMPLE_ROWS)
        self._columns = columns[:: len(columns) // _MOST_COLUMNS + 1]

    @cached_property
    def _scores(self) -> dict[Column, Floats]:
        """Each sampled column, encoded as numbers and standardised."""
        return {column: _z_scores(self._encoded(column)) for column in self._columns}

    def _encoded(self, column: Column) -> Floats:
        """Encode a column as a matrix: the ranks of its numbers, or its commonest categories one-hot.

        One-hot encoding gives each category a column that is 1 in the rows of that category and 0 elsewhere.
        """
        if column.numbers is not None:
            return _ranks(column.numbers[self.rows])[:, None]
        codes = column.categories.codes[self.rows] + 1
        commonest = np.argsort(-np.bincount(codes))[:FEW_VALUES]
        return (codes[:, None] == commonest).astype(float)

    def _others(self, *apart: Column) -> Floats:
        """Join all columns but those `apart` into one matrix. A column of zeros keeps it from being empty."""
        others = [scores for column, scores in self._scores.items() if column not in apart]
        return np.hstack([np.zeros((len(self.rows), 1)), *others])

    def closest(self, column: Column) -> float:
        """Return the strongest rank correlation of this column with any other, without its sign."""
        return float(np.abs(_z_scores(self._encoded(column)).T @ self._others(column)).max() / len(self.rows))

    def skill(self, target: Column, classes: Ints | None, copies: Sequence[Column] = ()) -> float:
        """Measure, from 0 to 1, how well the other columns predict the target.

        The measure is the correlation of the target with its leave-one-out prediction by ridge regression. That is
        small for a rare class, so for classes it is averaged with the Gini coefficient. A column that is an exact sum
        of others, as one of a set of one-hot columns is, proves nothing and gets a half.

        Args:
            classes: each row's class number, or None if the target is a number to predict.
            copies: columns that repeat the target, and so must not help to predict it.
        """
        X = self._others(target, *copies)
        if classes is None:
            Y = _z_scores(self._encoded(target))
        else:
            codes = classes[self.rows] + 1
            present = np.flatnonzero(np.bincount(codes))[:ENOUGH_ROWS]
            Y = (codes[:, None] == present).astype(float)
        centred = Y - Y.mean(axis=0)
        predicted = _leave_one_out_ridge(X, centred)
        lengths = np.linalg.norm(predicted) * np.linalg.norm(centred)
        correlation = max(float((predicted * centred).sum() / (lengths or 1)), 0)
        if correlation > _EXACT:
            return 0.5
        if classes is None:
            return correlation
        return (correlation + max(_gini_coefficient(predicted, Y), 0)) / 2


def _leave_one_out_ridge(X: Floats, Y: Floats) -> Floats:
    """Predict each row of the centred Y by a ridge regression on all the other rows.

    Ridge regression is least squares with a penalty on large coefficients. One fit is enough: a row's leverage is
    the weight of its own value in its prediction, so that part can be taken out afterwards.
    """
    penalty = _RIDGE * max(len(X), 10 * X.shape[1])
    solver = np.linalg.solve(X.T @ X + penalty * np.eye(X.shape[1]), X.T)
    leverage = (X * solver.T).sum(axis=1)[:, None] + 1 / len(X)
    return (X @ (solver @ Y) - leverage * Y) / np.maximum(1 - leverage, 1e-9)


def _gini_coefficient(predicted: Floats, one_hot: Floats) -> float:
    """Return 2 AUC - 1, averaged over the classes. It is 0 for guessing and 1 for a perfect prediction.

    The AUC (area under the ROC curve) is the chance that a member of a class scores higher than a row outside it.
    """
    members = one_hot.sum(axis=0)
    pairs = members * (len(one_hot) - members)
    ranks = np.column_stack([_ranks(scores) for scores in predicted.T])
    by_class = ((ranks - ranks.mean(axis=0)) * one_hot).sum(axis=0) / np.maximum(pairs / 2, 1)
    return float(np.average(by_class, weights=pairs + 1e-9))


def rank_correlation(first: Floats, second: Floats) -> float:
    """Return Spearman's rank correlation: 1 if both arrays put the rows in the same order, and -1 if in reverse."""
    ranks = _z_scores(np.c_[_ranks(first), _ranks(second)])
    return float((ranks[:, 0] * ranks[:, 1]).mean())


def _ranks(values: Floats) -> Floats:
    """Return each value's position in sorted order. Equal values share their mean rank."""
    _, codes, counts = np.unique(values, return_inverse=True, return_counts=True)
    return (np.cumsum(counts) - counts / 2)[codes]


def _z_scores(columns: Floats) -> Floats:
    """Standardise each column, so that its mean is 0 and its standard deviation is 1."""
    return (columns - columns.mean(axis=0)) / np.maximum(columns.std(axis=0), 1e-12)
