"""Learn a distance under which rows lie near others of their class: neighbourhood components analysis.

Each row picks a neighbour at random, near ones far more often. Gradient descent stretches the columns, or mixes them,
until that neighbour is likely to agree with it.
"""

import hashlib
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from knn_core.arrays import Array, Floats, Ints
from knn_core.runtime.host import BlasLimit

LEARNERS = ("none", "weights", "map")
MOST_MIXED = 64
"""A map of a wider table mixes only this many principal components."""

LEARNING_SECONDS = 0.06  # a rough forecast

_MOST_ROWS = 5000
_ASKING, _BATCH = 128, 384  # in each step, so many rows pick among so many
_STEPS = 60
_HOPELESS = 0.05  # added to a row's chance, so that a mislabelled one cannot bend the distance
_WEIGHT_RATE, _MAP_RATE, _PLANE_RATE = 0.12, 0.03, 0.2


@dataclass(frozen=True)
class Examples:
    """Training rows to learn from."""

    points: Floats
    targets: Array  # class numbers, or a number to predict
    units: Ints | None = None  # copies, and rows of one subject, may not pick each other

    def __len__(self) -> int:
        return len(self.points)

    def __getitem__(self, rows: Ints) -> "Examples":
        return Examples(self.points[rows], self.targets[rows], None if self.units is None else self.units[rows])

    def through(self, stretch: Floats) -> "Examples":
        return Examples(stretched(self.points, stretch), self.targets, self.units)


def stretched(points: Floats, stretch: Floats) -> Floats:
    """`stretch` is (columns,) weights or a (columns, outputs) map. Unlike @, einsum keeps equal rows exactly equal."""
    return points * stretch if stretch.ndim == 1 else np.einsum("ij,jk->ik", points, stretch)


def learn(kind: str, rows: Examples, feature_of_column: Ints, seed: int, known: dict[bytes, Floats]) -> Floats:
    """A weight for each column, equal within a feature, or a map that starts from those weights.

    Tune needs the same weights for several of its candidates, so they are noted in `known`.
    """
    with BlasLimit():
        examples, size = _prepared(rows, seed)
        if (inputs := _digest(*vars(examples).values(), feature_of_column, seed)) not in known:
            known[inputs] = _weights(examples, feature_of_column, seed)
        weights = known[inputs]
        if kind == "weights":
            return weights / size
        start = weights[:, None] * _main_directions(examples.points * weights)
        return start @ _map(examples.through(start), np.eye(start.shape[1]), _MAP_RATE, seed) / size


def learn_plane(rows: Examples, start_from: Callable[[Examples], Floats], seed: int) -> Floats:
    """A (columns, 2) map."""
    with BlasLimit():
        examples, size = _prepared(rows, seed)
        basis = _main_directions(examples.points)
        examples = examples.through(basis)
        return basis @ _map(examples, start_from(examples), _PLANE_RATE, seed) / size


def loss_and_slope(batch: Examples, stretch: Floats) -> tuple[float, Floats]:
    """How unlikely the batch's first rows are to pick a neighbour that agrees, and its gradient by the stretch."""
    points = batch.points * stretch if stretch.ndim == 1 else batch.points @ stretch
    asking = slice(_ASKING)
    nearness = 2 * points[asking] @ points.T - (points**2).sum(axis=1)  # minus the squared distance, plus a constant
    np.fill_diagonal(nearness, -1e30)
    if batch.units is not None:
        nearness[batch.units[asking, None] == batch.units] = -1e30
    picks = np.exp(np.maximum(nearness - nearness.max(axis=1, keepdims=True), -50))
    picks /= picks.sum(axis=1, keepdims=True)
    good_picks = picks * _agreement(batch.targets[asking, None], batch.targets)
    chances = good_picks.sum(axis=1, keepdims=True)

    pulls = (good_picks - picks * chances) / (len(picks) * (chances + _HOPELESS))  # the slope by each squared distance
    by_point = pulls.sum(axis=0)[:, None] * points - pulls.T @ points[asking]
    by_point[asking] -= pulls @ points
    slope = (batch.points * by_point).sum(axis=0) if stretch.ndim == 1 else batch.points.T @ by_point
    return -float(np.log(chances + _HOPELESS).mean()), 2 * slope


def _map(examples: Examples, start: Floats, rate: float, seed: int) -> Floats:
    def slope(batch: Examples, linear_map: Floats) -> Floats:
        return loss_and_slope(batch, linear_map)[1] + (linear_map - start) / len(
            examples
        )  # few rows may not move it far

    return _descend(slope, start, rate, examples, seed)


def _agreement(first: Array, second: Array) -> Array:
    return first == second if first.dtype.kind != "f" else 1 / (1 + 4 * (first - second) ** 2)


def _weights(examples: Examples, feature_of_column: Ints, seed: int) -> Floats:
    """The steps are taken in the weights' logarithms, so that a weight can fade to nothing but never change sign."""
    spreads = examples.points.std(axis=0)

    def slope(batch: Examples, logs: Floats) -> Floats:
        weights = np.exp(logs)[feature_of_column]
        # Every weight has a price, which a feature can only pay by helping more than chance does.
        by_weight = loss_and_slope(batch, weights)[1] + spreads / len(examples)
        return np.bincount(feature_of_column, by_weight * weights).astype(float)

    logs = _descend(slope, np.zeros(feature_of_column.max() + 1), _WEIGHT_RATE, examples, seed)
    return np.exp(logs)[feature_of_column]


def _descend(
    slope_at: Callable[[Examples, Floats], Floats], start: Floats, rate: float, examples: Examples, seed: int
) -> Floats:
    """Adam: follow the recent slopes, in steps of a similar size for every number, which shrink towards the end."""
    random, place = np.random.RandomState(seed), start.copy()
    direction, size = np.zeros_like(start), np.zeros_like(start)
    for step in range(1, _STEPS + 1):
        slope = slope_at(examples[random.permutation(len(examples))[:_BATCH]], place)
        direction += 0.2 * (slope - direction)
        size += 0.05 * (slope**2 - size)
        move = direction / (1 - 0.8**step) / (np.sqrt(size / (1 - 0.95**step)) + 1e-9)
        place -= rate * min(1, 2 * (1 - step / (_STEPS + 1))) * move
    return place


def _prepared(rows: Examples, seed: int) -> tuple[Examples, float]:
    """A sample that the order of the rows cannot change, centred and of a standard size, and what it was divided by."""
    random = np.random.RandomState(seed)
    fingerprints = np.einsum("ij,j->i", rows.points, random.rand(rows.points.shape[1]))
    in_order = np.lexsort([*([] if rows.units is None else [rows.units]), rows.targets, fingerprints])
    sample = rows[in_order[random.permutation(len(rows))[:_MOST_ROWS]]]
    centred = sample.points - sample.points.mean(axis=0)
    largest = np.abs(centred).max() or 1.0  # first, so that no square overflows
    size = largest * (np.sqrt((centred / largest).var(axis=0).sum() / 4) or 1.0)
    targets = sample.targets / (sample.targets.std() or 1) if sample.targets.dtype.kind == "f" else sample.targets
    return Examples(centred / size, targets, sample.units), size


def _digest(*parts: Array | int | None) -> bytes:
    return hashlib.sha256(b"|".join(np.asarray(part).tobytes() for part in parts if part is not None)).digest()


def _main_directions(points: Floats) -> Floats:
    """(columns, directions): all the columns as they are, or of too many the leading principal components."""
    if points.shape[1] <= MOST_MIXED:
        return np.eye(points.shape[1])
    directions = points[:MOST_MIXED].T
    for _ in range(4):  # each round turns them further towards the directions of most variance
        directions, _ = np.linalg.qr(points.T @ (points @ directions))
    return directions
