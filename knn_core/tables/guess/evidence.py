"""What the rules that guess a column's role have in common."""

from collections.abc import Sequence

import numpy as np

from knn_core.arrays import Floats, Ints
from knn_core.runtime.lazy import cached_property
from knn_core.splits.plan import SAMPLE_ROWS, thinned
from knn_core.tables.cells.columns import Column

ENOUGH_ROWS = 30
"""With fewer rows, a pattern is often luck. It is then no reason to act."""

MANY_ROWS = 200
"""A pattern that holds in so many rows is no accident."""

FEW_VALUES = 12
"""So many different values are grades or categories, whatever they look like."""

_COLUMNS = 60
_EXACT = 0.99
_RIDGE = 0.02  # for each row


class Relations:
    """How the columns go together, judged on a sample of them and of the rows."""

    def __init__(self, columns: Sequence[Column]) -> None:
        self.rows = thinned(np.arange(len(columns[0].cells)), SAMPLE_ROWS)
        self._columns = columns[:: len(columns) // _COLUMNS + 1]

    @cached_property
    def _scores(self) -> dict[Column, Floats]:
        """(rows, some) z-scores for each column: of its ranks, or of flags for its commonest categories."""
        return {column: _standard(self._raw(column)) for column in self._columns}

    def _raw(self, column: Column) -> Floats:
        if column.numbers is not None:
            return _ranks(column.numbers[self.rows])[:, None]
        codes = column.categories.codes[self.rows] + 1
        return 1.0 * (codes[:, None] == np.argsort(-np.bincount(codes))[:FEW_VALUES])

    def _others(self, *apart: Column) -> Floats:
        others = [scores for column, scores in self._scores.items() if column not in apart]
        return np.hstack([np.zeros((len(self.rows), 1)), *others])

    def closest(self, column: Column) -> float:
        """The strongest rank correlation of this column with any other."""
        return float(np.abs(_standard(self._raw(column)).T @ self._others(column)).max() / len(self.rows))

    def skill(self, target: Column, classes: Ints | None, copies: Sequence[Column] = ()) -> float:
        """From 0 to 1, how well the other columns predict this one, for rows left out of a ridge regression.

        It is the correlation with the prediction. That is small for a rare class, so for classes it is averaged with
        2 AUC - 1. A column that is an exact sum of others, as one of a set of flags is, proves nothing and gets a half.
        """
        X = self._others(target, *copies)
        if classes is None:
            Y = _standard(self._raw(target))
        else:
            codes = classes[self.rows] + 1
            Y = 1.0 * (codes[:, None] == np.flatnonzero(np.bincount(codes))[:ENOUGH_ROWS])
        centred = Y - Y.mean(axis=0)
        solver = np.linalg.solve(X.T @ X + _RIDGE * max(len(X), 10 * X.shape[1]) * np.eye(X.shape[1]), X.T)
        leverage = (X * solver.T).sum(axis=1)[:, None] + 1 / len(X)
        left_out = (X @ (solver @ centred) - leverage * centred) / np.maximum(1 - leverage, 1e-9)
        correlation = max(
            float((left_out * centred).sum() / (np.linalg.norm(left_out) * np.linalg.norm(centred) or 1)), 0
        )
        if correlation > _EXACT:
            return 0.5
        if classes is None:
            return correlation
        members, ranks = Y.sum(axis=0), np.column_stack([_ranks(scores) for scores in left_out.T])
        lifts = ((ranks - ranks.mean(axis=0)) * Y).sum(axis=0) / np.maximum(members * (len(Y) - members) / 2, 1)
        return (correlation + max(float(np.average(lifts, weights=members * (len(Y) - members) + 1e-9)), 0)) / 2


def rank_correlation(first: Floats, second: Floats) -> float:
    ranks = _standard(np.c_[_ranks(first), _ranks(second)])
    return float((ranks[:, 0] * ranks[:, 1]).mean())


def _ranks(values: Floats) -> Floats:
    """Equal values share their mean rank."""
    _, codes, counts = np.unique(values, return_inverse=True, return_counts=True)
    return (np.cumsum(counts) - counts / 2)[codes]


def _standard(columns: Floats) -> Floats:
    return (columns - columns.mean(axis=0)) / np.maximum(columns.std(axis=0), 1e-12)
