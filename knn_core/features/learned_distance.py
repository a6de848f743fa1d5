"""Learn a distance under which rows lie near others of their class, by neighbourhood components analysis (NCA).

Imagine that each row picks one neighbour at random, and near rows far more often than distant ones. The probabilities
are the softmax of the negative squared distances: each is exp(-distance²), divided by the row's sum of these. The loss
is small when a row is likely to pick a neighbour that agrees with its own target.

Gradient descent lowers the loss by changing a "stretch". That is either a weight for each column, or a linear map
(a matrix) that also mixes the columns.
"""

import hashlib
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from knn_core.arrays import Array, Floats, Ints
from knn_core.runtime.host import BlasLimit

LEARNERS = ("none", "weights", "map")
MOST_MIXED = 64
"""A table with more columns is first reduced to this many by principal component analysis (PCA)."""

LEARNING_SECONDS = 0.06  # this is a rough forecast of the time that learning takes

_MOST_ROWS = 5000
_BATCH_ROWS = 384  # each step of gradient descent looks at a random batch of this many rows
_QUERY_ROWS = 128  # the first rows of a batch are the queries, which pick their neighbours from the whole batch
_STEPS = 60
_PROBABILITY_FLOOR = 0.05  # this is added to a row's probability, so that a mislabelled row cannot bend the distance
_NEVER_PICKED = -1e30  # the softmax turns this score into a probability of practically 0

# A learning rate sets the size of the steps of gradient descent.
_WEIGHT_LEARNING_RATE = 0.12
_MAP_LEARNING_RATE = 0.03
_PLANE_LEARNING_RATE = 0.2


@dataclass(frozen=True)
class Examples:
    """The training rows that a distance is learned from.

    Attributes:
        points: (rows, columns) encoded values.
        targets: (rows,) class numbers as integers, or the numbers to predict as floats.
        groups: (rows,) group numbers. Rows of one group, such as copies or one person's rows, may not pick each other.
    """

    points: Floats
    targets: Array
    groups: Ints | None = None

    def __len__(self) -> int:
        return len(self.points)

    def __getitem__(self, rows: Ints) -> "Examples":
        groups = None if self.groups is None else self.groups[rows]
        return Examples(self.points[rows], self.targets[rows], groups)

    def through(self, stretch: Floats) -> "Examples":
        """Return the same rows with a stretch applied to their points."""
        return Examples(apply_stretch(self.points, stretch), self.targets, self.groups)


def apply_stretch(points: Floats, stretch: Floats) -> Floats:
    """Apply a stretch to (rows, columns) points. It is either (columns,) weights or a (columns, outputs) map."""
    if stretch.ndim == 1:
        return points * stretch
    return np.einsum("ij,jk->ik", points, stretch)  # unlike @, einsum keeps equal rows exactly equal


def learn(kind: str, rows: Examples, feature_of_column: Ints, seed: int, known: dict[bytes, Floats]) -> Floats:
    """Learn a stretch by NCA.

    Args:
        kind: "weights" for a weight for each column, or "map" for a linear map that starts from those weights.
        rows: The training rows.
        feature_of_column: (columns,) the feature that each column comes from. A feature's columns share one weight.
        seed: The seed of the random samples and batches.
        known: A cache of weights, which this function adds to. Tuning needs the same weights for several candidates.

    Returns:
        (columns,) weights or a (columns, outputs) map, for use with `stretched`.
    """
    with BlasLimit():
        examples, size = _standard_sample(rows, seed)
        key = _digest(examples.points, examples.targets, examples.groups, feature_of_column, seed)
        if key not in known:
            known[key] = _fit_weights(examples, feature_of_column, seed)
        weights = known[key]
        if kind == "weights":
            return weights / size
        start = weights[:, None] * _principal_directions(examples.points * weights)
        mixing = _fit_map(examples.through(start), np.eye(start.shape[1]), _MAP_LEARNING_RATE, seed)
        return start @ mixing / size


def learn_plane(rows: Examples, start_from: Callable[[Examples], Floats], seed: int) -> Floats:
    """Learn by NCA a projection onto two dimensions, for drawing the rows.

    Args:
        rows: The training rows.
        start_from: A function that gives the (columns, 2) map to start from, for the examples that it is given.
        seed: The seed of the random samples and batches.

    Returns:
        A (columns, 2) map.
    """
    with BlasLimit():
        examples, size = _standard_sample(rows, seed)
        basis = _principal_directions(examples.points)
        examples = examples.through(basis)
        return basis @ _fit_map(examples, start_from(examples), _PLANE_LEARNING_RATE, seed) / size


def loss_and_gradient(batch: Examples, stretch: Floats) -> tuple[float, Floats]:
    """Compute the NCA loss of a batch, and its gradient.

    Args:
        batch: The rows. The first of them are the queries.
        stretch: (columns,) weights or a (columns, outputs) map.

    Returns:
        The loss, which is the mean negative logarithm of a query's probability of picking a neighbour that agrees.
        The gradient, which has the shape of `stretch` and says how fast the loss grows with each of its numbers.
    """
    is_weights = stretch.ndim == 1
    points = batch.points * stretch if is_weights else batch.points @ stretch
    queries = slice(_QUERY_ROWS)

    # A score is the negative squared distance plus a constant for each query, which the softmax cancels.
    scores = 2 * points[queries] @ points.T - (points**2).sum(axis=1)
    np.fill_diagonal(scores, _NEVER_PICKED)
    if batch.groups is not None:
        scores[batch.groups[queries, None] == batch.groups] = _NEVER_PICKED
    probabilities = _softmax(scores)  # the shape is (queries, rows)
    agreeing = probabilities * _agreement(batch.targets[queries, None], batch.targets)
    success = agreeing.sum(axis=1, keepdims=True)  # this is each query's probability of picking a row that agrees
    loss = -float(np.log(success + _PROBABILITY_FLOOR).mean())

    # The chain rule leads from the gradient by each squared distance to that by each point, and then by the stretch.
    by_distance = (agreeing - probabilities * success) / (len(probabilities) * (success + _PROBABILITY_FLOOR))
    by_point = by_distance.sum(axis=0)[:, None] * points - by_distance.T @ points[queries]
    by_point[queries] -= by_distance @ points
    by_stretch = (batch.points * by_point).sum(axis=0) if is_weights else batch.points.T @ by_point
    return loss, 2 * by_stretch  # the 2 comes from the derivative of a square


def _softmax(scores: Floats) -> Floats:
    """Turn each row of scores into probabilities that add up to 1."""
    # Subtracting the largest score prevents overflow, and the floor of -50 prevents underflow.
    probabilities = np.exp(np.maximum(scores - scores.max(axis=1, keepdims=True), -50))
    probabilities /= probabilities.sum(axis=1, keepdims=True)
    return probabilities


def _fit_map(examples: Examples, start: Floats, learning_rate: float, seed: int) -> Floats:
    """Learn a linear map by gradient descent from the map `start`."""

    def gradient_at(batch: Examples, linear_map: Floats) -> Floats:
        _, gradient = loss_and_gradient(batch, linear_map)
        # This penalty (L2 regularization) pulls the map back to its start, so that a few rows cannot move it far.
        return gradient + (linear_map - start) / len(examples)

    return _adam(gradient_at, start, learning_rate, examples, seed)


def _agreement(first: Array, second: Array) -> Array:
    """Say how well targets agree, from 0 to 1. Classes agree or do not, and numbers agree more when they are closer."""
    if first.dtype.kind == "f":
        return 1 / (1 + 4 * (first - second) ** 2)
    return first == second


def _fit_weights(examples: Examples, feature_of_column: Ints, seed: int) -> Floats:
    """Learn a weight for each feature, and return it for each of the feature's columns.

    The steps are taken in the weights' logarithms, so that a weight can fade to nothing but never change sign.
    """
    spreads = examples.points.std(axis=0)

    def gradient_at(batch: Examples, log_weights: Floats) -> Floats:
        weights = np.exp(log_weights)[feature_of_column]
        _, gradient = loss_and_gradient(batch, weights)
        # This penalty (L1 regularization) shrinks a weight unless its feature helps more than chance does.
        by_weight = gradient + spreads / len(examples)
        # The chain rule gives the gradient by each logarithm, and bincount adds up the columns of each feature.
        return np.bincount(feature_of_column, by_weight * weights).astype(float)

    start = np.zeros(feature_of_column.max() + 1)
    log_weights = _adam(gradient_at, start, _WEIGHT_LEARNING_RATE, examples, seed)
    return np.exp(log_weights)[feature_of_column]


def _adam(
    gradient_at: Callable[[Examples, Floats], Floats],
    start: Floats,
    learning_rate: float,
    examples: Examples,
    seed: int,
) -> Floats:
    """Lower a loss with Adam, a form of gradient descent, and return the parameters that it ends with.

    Adam follows a running mean of the recent gradients. It divides that by their typical size, so that every parameter
    moves in steps of a similar size.
    """
    random = np.random.RandomState(seed)
    parameters = start.copy()
    mean, mean_square = np.zeros_like(start), np.zeros_like(start)
    for step in range(1, _STEPS + 1):
        batch = examples[random.permutation(len(examples))[:_BATCH_ROWS]]
        gradient = gradient_at(batch, parameters)
        mean += 0.2 * (gradient - mean)
        mean_square += 0.05 * (gradient**2 - mean_square)
        # Both means start at 0, so they are too small in the first steps. The divisions correct this bias.
        direction = mean / (1 - 0.8**step)
        typical_size = np.sqrt(mean_square / (1 - 0.95**step)) + 1e-9
        decay = min(1, 2 * (1 - step / (_STEPS + 1)))  # the steps shrink during the second half
        parameters -= learning_rate * decay * (direction / typical_size)
    return parameters


def _standard_sample(rows: Examples, seed: int) -> tuple[Examples, float]:
    """Draw a random sample of the rows, centre it, and bring it to a standard size.

    Returns:
        The sample, and the number that its points were divided by.
    """
    random = np.random.RandomState(seed)
    # The rows are first sorted by their content, so that their order in the file cannot change the sample.
    fingerprints = np.einsum("ij,j->i", rows.points, random.rand(rows.points.shape[1]))
    sort_keys = [rows.targets, fingerprints]
    if rows.groups is not None:
        sort_keys.insert(0, rows.groups)
    in_order = np.lexsort(sort_keys)
    sample = rows[in_order[random.permutation(len(rows))[:_MOST_ROWS]]]

    centred = sample.points - sample.points.mean(axis=0)
    largest = np.abs(centred).max() or 1.0  # dividing by this first keeps the squares from overflowing
    total_variance = (centred / largest).var(axis=0).sum()
    size = largest * (np.sqrt(total_variance / 4) or 1.0)
    targets = sample.targets
    if targets.dtype.kind == "f":
        targets = targets / (targets.std() or 1)
    return Examples(centred / size, targets, sample.groups), size


def _digest(*parts: Array | int | None) -> bytes:
    """Hash the contents of the parts, to make a key for the cache."""
    return hashlib.sha256(b"|".join(np.asarray(part).tobytes() for part in parts if part is not None)).digest()


def _principal_directions(points: Floats) -> Floats:
    """Return a (columns, directions) matrix that reduces centred points to at most MOST_MIXED columns.

    A narrow table keeps its columns as they are. A wider one is reduced by PCA, which keeps the directions in which the
    points vary most. They are approximated by power iteration.
    """
    if points.shape[1] <= MOST_MIXED:
        return np.eye(points.shape[1])
    directions = points[:MOST_MIXED].T
    for _ in range(4):  # each round turns them further towards the directions of most variance
        directions, _ = np.linalg.qr(points.T @ (points @ directions))
    return directions
