"""Check the arrays given to an estimator. Some phrases are scikit-learn's, because its tools look for them."""

import warnings

import numpy as np
from numpy.typing import ArrayLike

from knn_core.arrays import Array, Floats, Ints
from knn_core.errors import KNNLabError, counted

_FEW_CLASSES = 20


class DataConversionWarning(UserWarning):
    """A warning that the input had to be reshaped. scikit-learn's checks look for this name."""


class _NotNumbersError(KNNLabError, TypeError):
    """An error for cells that are not numbers. It is a TypeError too, as scikit-learn expects."""


def column_names(X: ArrayLike) -> list[object]:
    """Return the column names of a DataFrame, or an empty list for a plain array."""
    return list(getattr(X, "columns", ()))


def as_points(X: ArrayLike, copy: bool | None = None) -> Floats:
    """Return X as a (rows, features) array of finite numbers. With `copy`, it never shares X's memory."""
    points = _as_numbers(X, "X", copy)
    if points.ndim != 2:
        raise KNNLabError(f"Reshape your data: X must have the shape (rows, features), not {points.shape}.")
    if not points.shape[1]:
        raise KNNLabError(f"X has 0 feature(s) (shape={points.shape}) while a minimum of 1 is required.")
    return points


def as_values(y: ArrayLike, count: int) -> Floats:
    """Return the targets of a regression as a (count,) array of finite numbers."""
    return _as_numbers(_one_for_each_row(y, count), "y", copy=True)


def as_weights(sample_weight: ArrayLike | None, count: int) -> Floats:
    """Return the (count,) weights of the rows in a score. They are all 1 if none are given."""
    weights = np.ones(count) if sample_weight is None else _as_numbers(sample_weight, "sample_weight", copy=None)
    if weights.shape != (count,) or not weights.sum() > 0:
        raise KNNLabError("sample_weight must hold one weight for each row, and their sum must be positive.")
    return weights


def as_classes(y: ArrayLike, count: int) -> tuple[Array, Ints]:
    """Check the labels, and number their classes.

    Args:
        y: one label for each row, either all numbers or all text.
        count: the number of rows.

    Returns:
        The (classes,) sorted labels, and the (count,) position of each row's label among them.
    """
    labels = _one_for_each_row(y, count)
    # NumPy turns a list of text and numbers, NaN included, into text.
    was_mixed = labels.dtype.kind == "U" and isinstance(y, list | tuple) and any(isinstance(v, int | float) for v in y)
    try:
        classes = np.unique(labels)
        has_gaps = any(label is None or label != label or label in (np.inf, -np.inf) for label in classes.tolist())
    except TypeError:  # text beside numbers or gaps cannot be sorted
        was_mixed = True
    if was_mixed or has_gaps:
        raise KNNLabError("The labels must be all numbers or all text, with none missing.")
    if classes.dtype.kind == "f" and len(classes) > max(count / 2, _FEW_CLASSES) and (classes % 1).any():
        raise KNNLabError("Unknown label type: y is continuous, not a set of classes; use KNNRegressor.")
    return classes, np.searchsorted(classes, labels)


def _one_for_each_row(y: ArrayLike, count: int) -> Array:
    """Return y as a (count,) array."""
    if y is None:
        raise KNNLabError("The model requires y to be passed, but the target y is None.")
    if not count:
        raise KNNLabError("X has no rows.")
    targets = np.asarray(y)
    if targets.shape == (count, 1):
        warnings.warn("A column-vector y was passed when a 1d array was expected.", DataConversionWarning, stacklevel=4)
        return targets[:, 0]
    if targets.shape != (count,):
        raise KNNLabError(f"y must hold one value for each of X's {counted(count, 'row')}, not {targets.shape}.")
    return targets


def _as_numbers(given: ArrayLike, name: str, copy: bool | None) -> Floats:
    """Return a dense array of finite floats. `name` is what an error message calls it."""
    if hasattr(given, "toarray"):
        given = given.toarray()  # the search needs dense arrays, so a sparse matrix gets its zeros written out
    try:
        array = np.asarray(given)
        if array.dtype.kind == "c":
            raise ValueError("Complex data not supported")
        numbers = np.array(array, dtype=float, order="C", copy=copy)
    except (TypeError, ValueError, OverflowError) as error:
        cause = " ".join(str(error).split())[:100]
        raise _NotNumbersError(f"{name} must hold real numbers ({cause}); load_table reads categories.") from None
    if not np.isfinite(array if array.dtype.kind in "mM" else numbers).all():
        raise KNNLabError(f"{name} has missing or infinite values (NaN or inf); load_table reads tables with gaps.")
    return numbers
