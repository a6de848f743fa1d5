"""Every algorithm, metric, weighting and tie rule against the slow reference."""

import itertools
import threading
import tracemalloc

import numpy as np
import pytest
import reference
from sklearn.neighbors import KNeighborsClassifier
from threadpoolctl import threadpool_info

from knn_core import KNNClassifier
from knn_core.parallel import CORES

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


def problem(shape, seed, queries=12):
    rng = np.random.default_rng(seed)
    rows = int(rng.integers(3, 260))
    points = SHAPES[shape](rng, (rows + queries, int(rng.integers(1, 6))))
    points[-1] = points[0]
    k = int(rng.choice([1, 2, 5, 12, rows]).clip(max=rows))
    return points[:rows], rng.integers(0, 4, rows), points[rows:], k


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize(("metric", "p"), METRICS)
@pytest.mark.parametrize("shape", SHAPES)
def test_every_option_matches_the_reference(shape, metric, p, seed):
    if metric == "cosine" and shape in ("offset", "mixed scales"):
        shape, seed = "lattice", seed + 50  # angles of 1e-9 have too few digits for two programs to agree on
    train, labels, queries, k = problem(shape, seed * 31 + len(metric) + int(p))
    orders = [reference.ranked(train, query, metric, p) for query in queries]
    for algorithm in ALGORITHMS:
        distances, rows = KNNClassifier(k, metric, p, algorithm=algorithm).fit(train, labels).kneighbors(queries)
        assert rows.tolist() == [[row for _, row in order[:k]] for order in orders]
        np.testing.assert_allclose(distances, [[d for d, _ in order[:k]] for order in orders], rtol=1e-9)
    for number, (weights, ties) in enumerate(VOTES):
        balance = (number + seed) % 3 == 0
        winners, shares = zip(*(reference.vote(o, labels, k, weights, ties, balance) for o in orders), strict=True)
        for algorithm in ALGORITHMS:
            model = KNNClassifier(k, metric, p, weights, ties, algorithm, balance).fit(train, labels)
            assert model.predict(queries).tolist() == list(winners)
        proba = model.predict_proba(queries)
        np.testing.assert_allclose(proba, shares, atol=1e-9)
        assert (proba[np.arange(len(queries)), np.searchsorted(model.classes_, winners)] == proba.max(axis=1)).all()
        each_k = model.predict_each_k(queries)
        for smaller in {1, (k + 1) // 2, k}:
            expected = [reference.vote(order, labels, smaller, weights, ties, balance)[0] for order in orders]
            assert each_k[smaller - 1].tolist() == expected


@pytest.mark.parametrize(("metric", "p"), METRICS)
@pytest.mark.parametrize("shape", SHAPES)
def test_row_and_column_order_change_no_prediction(shape, metric, p):
    for seed, weights in enumerate(["uniform", "distance", "squared"]):
        train, labels, queries, k = problem(shape, seed, queries=60)
        rng = np.random.default_rng(seed)
        rows, columns = rng.permutation(len(train)), rng.permutation(train.shape[1])
        before = KNNClassifier(k, metric, p, weights).fit(train, labels).predict_each_k(queries)
        after = KNNClassifier(k, metric, p, weights).fit(train[rows][:, columns], labels[rows])
        assert (after.predict_each_k(queries[:, columns]) == before).all()


@pytest.mark.parametrize(("metric", "p"), METRICS)
@pytest.mark.parametrize("shape", SHAPES)
def test_algorithms_agree_across_many_blocks(shape, metric, p):
    rng = np.random.default_rng(5)
    points = SHAPES[shape](rng, (20_301, 3))
    points[-20:] *= 3  # queries outside the data
    labels = rng.integers(0, 3, 20_001)
    found = [
        KNNClassifier(7, metric, p, algorithm=algorithm).fit(points[:-300], labels).neighbours(points[-300:])
        for algorithm in ALGORITHMS
    ]
    for other in found[1:]:
        assert (other.rows == found[0].rows).all()
        assert (other.overflow == found[0].overflow).all()


@pytest.mark.parametrize("weights", ["uniform", "distance"])
@pytest.mark.parametrize(("metric", "p"), METRICS)
@pytest.mark.parametrize("features", [3, 40, 300])
def test_matches_scikit_learn_without_ties(features, metric, p, weights):
    rng = np.random.default_rng(features)
    train, queries, labels = rng.normal(size=(500, features)), rng.normal(size=(40, features)), rng.integers(0, 3, 500)
    ours = KNNClassifier(6, metric, p, weights, "smallest").fit(train, labels)
    theirs = KNeighborsClassifier(6, metric=metric, p=p, weights=weights).fit(train, labels)
    assert (ours.predict(queries) == theirs.predict(queries)).all()
    np.testing.assert_allclose(ours.predict_proba(queries), theirs.predict_proba(queries), atol=1e-9)


@pytest.mark.parametrize("algorithm", ALGORITHMS)
@pytest.mark.parametrize("size", [1e-200, 1e-30, 1e30, 1e200])
def test_extreme_magnitudes_keep_their_neighbours(size, algorithm):
    train, labels, queries, _ = problem("smooth", 1)
    distances, rows = KNNClassifier(3).fit(train, labels).kneighbors(queries)
    scaled = KNNClassifier(3, algorithm=algorithm).fit(train * size, labels).kneighbors(queries * size)
    assert (scaled[1] == rows).all()
    np.testing.assert_allclose(scaled[0], distances * size)


@pytest.mark.parametrize("algorithm", ALGORITHMS)
@pytest.mark.parametrize("case", ["identical rows", "all tied", "k near n"])
def test_memory_is_bounded_by_the_block(case, algorithm):
    rng = np.random.default_rng(0)
    angles = rng.random(20_000) * 2 * np.pi
    train, queries, k = {
        "identical rows": (np.ones((100_000, 3)), np.ones((20_000, 3)), 5),
        "all tied": (np.c_[np.cos(angles), np.sin(angles)], np.zeros((600, 2)), 5),
        "k near n": (rng.random((5000, 2)), rng.random((3000, 2)), 4990),
    }[case]
    labels = np.arange(len(train)) % 4 == 0
    tracemalloc.start()
    shares = KNNClassifier(k, algorithm=algorithm).fit(train, labels).predict_proba(queries)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    np.testing.assert_allclose(shares[:, 1], 0.25, atol=0.003)
    assert peak < 70e6 * max(CORES, 2)


def test_concurrent_searches_agree_and_restore_blas():
    rng = np.random.default_rng(0)
    train = rng.normal(size=(5000, 12))
    model = KNNClassifier().fit(train, rng.integers(0, 3, 5000))
    threads_before, results = [pool["num_threads"] for pool in threadpool_info()], []
    visitors = [threading.Thread(target=lambda: results.append(model.predict(train))) for _ in range(5)]
    for visitor in visitors:
        visitor.start()
    for visitor in visitors:
        visitor.join()
    assert len(results) == 5
    assert all((result == model.predict(train)).all() for result in results)
    assert [pool["num_threads"] for pool in threadpool_info()] == threads_before


def test_progress_rises_to_one_and_can_cancel():
    train = np.random.default_rng(0).normal(size=(9000, 12))
    model, seen = KNNClassifier().fit(train, train[:, 0] > 0), []
    model.predict(train, seen.append)
    assert len(seen) > 2
    assert seen == sorted(seen)
    assert seen[-1] == 1

    def cancel(_):
        raise InterruptedError

    with pytest.raises(InterruptedError):
        model.predict(train, cancel)
