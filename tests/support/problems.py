"""Random arrays that are hard on a search, and every option to try on them."""

import itertools

import numpy as np

ALGORITHMS = ["brute", "kd_tree", "ball_tree"]


METRICS = [("euclidean", 2), ("manhattan", 2), ("chebyshev", 2), ("cosine", 2)]
METRICS += [("minkowski", p) for p in (1.2, 3, 7)]


VOTES = list(itertools.product(["uniform", "distance", "squared"], ["shared", "nearest", "first_seen", "smallest"]))


SHAPES = {
    "smooth": lambda rng, size: rng.normal(size=size),
    "lattice": lambda rng, size: rng.integers(-3, 4, size) * 0.1,
    "duplicates": lambda rng, size: rng.normal(size=(6, size[1]))[rng.integers(0, 6, size[0])],
    "offset": lambda rng, size: 1.7e9 + rng.integers(0, 40, size),
    "mixed scales": lambda rng, size: rng.normal(size=size) * 10.0 ** rng.integers(-6, 7, size[1]),
    "outliers": lambda rng, size: rng.normal(size=size) * np.where(rng.random((size[0], 1)) < 0.05, 1e14, 1),
}


# Angles of 1e-9 have too few digits for two programs to agree on. The algorithms are still compared with each other.
COMPARABLE = [
    (shape, metric, p)
    for shape in SHAPES
    for metric, p in METRICS
    if not (metric == "cosine" and shape in ("offset", "mixed scales"))
]


def problem(shape, seed, queries=12):
    rng = np.random.default_rng(seed)
    rows = int(rng.integers(3, 260))
    points = SHAPES[shape](rng, (rows + queries, int(rng.integers(1, 6))))
    points[-1] = points[0]
    k = int(rng.choice([1, 2, 5, 12, rows]).clip(max=rows))
    return points[:rows], rng.integers(0, 4, rows), points[rows:], k
