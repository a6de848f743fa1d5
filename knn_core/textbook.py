"""K-nearest neighbours in plain Python. Start reading here.

The first three functions are the whole idea. The rest adds KNN Lab's full rules: other distances, weights and ties.
The package gives the same answers much faster. The tests hold it to this file, so the two share no code.
"""

import math
from collections import Counter
from collections.abc import Sequence
from typing import Any, NamedTuple

Point = Sequence[float]
Label = Any


def euclidean(a: Point, b: Point) -> float:
    """The length of the straight line between two points."""
    return math.sqrt(sum((x - y) ** 2 for x, y in zip(a, b, strict=True)))


def nearest_rows(train: Sequence[Point], query: Point, k: int) -> list[int]:
    """Measure the distance to every training row, sort, and keep the first k."""
    distances = [euclidean(point, query) for point in train]
    rows = sorted(range(len(train)), key=lambda row: distances[row])
    return rows[:k]


def predict(train: Sequence[Point], labels: Sequence[Label], query: Point, k: int) -> Label:
    """The nearest rows vote, and the commonest label wins."""
    votes = Counter(labels[row] for row in nearest_rows(train, query, k))
    winner, _ = votes.most_common(1)[0]
    return winner


# The full rules.


class Neighbour(NamedTuple):
    distance: float
    row: int


def distance(a: Point, b: Point, metric: str = "euclidean", p: float = 2) -> float:
    if metric == "cosine":
        return cosine_distance(a, b)
    gaps = [abs(x - y) for x, y in zip(a, b, strict=True)]
    if metric == "chebyshev":
        return max(gaps)
    power = {"euclidean": 2, "manhattan": 1, "minkowski": p}[metric]
    return math.fsum(gap**power for gap in gaps) ** (1 / power)


def cosine_distance(a: Point, b: Point) -> float:
    """1 - cos, as half the squared chord between the two directions, which stays accurate for small angles."""
    length_a, length_b = math.hypot(*a), math.hypot(*b)
    if length_a == 0 or length_b == 0:  # a zero vector has no direction
        return 1.0
    chord = math.dist([x / length_a for x in a], [y / length_b for y in b])
    return 0.0 if chord < 1e-14 else chord**2 / 2


def ranked(train: Sequence[Point], query: Point, metric: str = "euclidean", p: float = 2) -> list[Neighbour]:
    """Every training row, nearest first. Distances that differ only by rounding are made equal."""
    measured = sorted(Neighbour(distance(point, query, metric, p), row) for row, point in enumerate(train))
    levelled = measured[:1]
    for neighbour in measured[1:]:
        previous = levelled[-1].distance
        is_tied = neighbour.distance <= previous * (1 + 1e-12)
        levelled.append(Neighbour(previous, neighbour.row) if is_tied else neighbour)
    return sorted(levelled)


def ballots(order: list[Neighbour], k: int, weights: str = "uniform", ties: str = "shared") -> dict[Neighbour, float]:
    """The neighbours that vote, nearest first, and what each vote is worth."""
    seats = dict.fromkeys(order[:k], 1.0)
    if ties == "shared":  # the rows at the k-th distance split the seats that nearer rows have left
        edge = order[k - 1].distance
        nearer = [neighbour for neighbour in order if neighbour.distance < edge]
        tied = [neighbour for neighbour in order if neighbour.distance == edge]
        seats = dict.fromkeys(nearer, 1.0) | dict.fromkeys(tied, (k - len(nearer)) / len(tied))

    power = {"uniform": 0, "distance": 1, "squared": 2}[weights]
    if power > 0 and order[0].distance == 0:  # 1 / 0 outweighs everything else
        return {neighbour: seat for neighbour, seat in seats.items() if neighbour.distance == 0}
    return {neighbour: seat / neighbour.distance**power for neighbour, seat in seats.items()}


def vote(
    cast: dict[Neighbour, float], labels: Sequence[Label], ties: str = "shared", balance: bool = False
) -> tuple[Label, list[float]]:
    """Classification: the winning label, and the share of the vote of each label in sorted order."""
    sizes = Counter(labels)
    tally: dict[Label, float] = {}
    nearest: dict[Label, float] = {}
    for neighbour, worth in cast.items():
        label = labels[neighbour.row]
        tally[label] = tally.get(label, 0) + (worth / sizes[label] if balance else worth)
        nearest.setdefault(label, neighbour.distance)

    leaders = [label for label in tally if tally[label] >= max(tally.values()) * (1 - 1e-11)]
    if ties == "shared":
        winner = min(leaders, key=lambda label: (nearest[label], label))
    elif ties == "nearest":
        winner = leaders[0]
    elif ties == "first_seen":
        winner = min(leaders, key=list(labels).index)
    else:
        winner = min(leaders)
    return winner, [tally.get(label, 0) / sum(tally.values()) for label in sorted(sizes)]


def average(cast: dict[Neighbour, float], values: Sequence[float]) -> float:
    """Regression: the mean of the neighbours' values, weighted by the same ballots."""
    return sum(worth * values[neighbour.row] for neighbour, worth in cast.items()) / sum(cast.values())
