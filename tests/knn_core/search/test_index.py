import tracemalloc

import numpy as np
import pytest

from knn_core import KNNClassifier, KNNRegressor, textbook
from knn_core.models.voters import Voters
from knn_core.runtime.host import CORES
from knn_core.search.index import Index
from knn_core.search.metrics import Metric
from knn_core.search.partition import partition
from tests.support.problems import ALGORITHMS, METRICS, SHAPES, problem


@pytest.mark.parametrize(("metric", "p"), METRICS)
@pytest.mark.parametrize("shape", SHAPES)
def test_algorithms_agree_across_many_blocks(shape, metric, p):
    rng = np.random.default_rng(5)
    points = SHAPES[shape](rng, (20_301, 3))
    points[-20:] *= 3  # queries outside the data
    labels = rng.integers(0, 3, 20_001)
    labels[:50] = np.arange(50)  # a tied row is then told from most others by its class
    models = [KNNClassifier(7, metric, p, algorithm=algorithm).fit(points[:-300], labels) for algorithm in ALGORITHMS]
    found = [Voters.join(model.in_blocks(model.voters, points[-300:])) for model in models]
    for other in found[1:]:
        assert (other.rows == found[0].rows).all()
        assert (other.overflow == found[0].overflow).all()


@pytest.mark.parametrize("leaf_size", [3, 32, 400])
def test_padding_comes_last_however_the_processor_orders_a_leaf(leaf_size):
    rng = np.random.default_rng(0)
    for count in rng.integers(500, 9000, 20):
        points = rng.normal(size=(count, 2))
        tree = partition(points, leaf_size)
        assert np.array_equal(np.sort(tree.order[:count]), np.arange(count))
        assert np.array_equal(tree.columns[:, :count].T, points[tree.order[:count]])


@pytest.mark.parametrize("algorithm", ALGORITHMS)
def test_hundreds_of_neighbours_are_the_nearest(algorithm):
    rng = np.random.default_rng(0)
    for count in rng.integers(3000, 9000, 4):
        train, queries = rng.normal(size=(count, 2)), 2 * rng.normal(size=(100, 2))
        nearest = np.abs(queries[:, None] - train).sum(axis=2).argsort(axis=1)[:, :700]
        assert np.array_equal(Index(train, Metric(1), 700, algorithm).nearest(queries).rows, nearest)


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
    means = KNNRegressor(k, algorithm=algorithm).fit(train, labels).predict(queries)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    np.testing.assert_allclose([shares[:, 1], means], 0.25, atol=0.003)
    assert peak < 70e6 * max(CORES, 2)


@pytest.mark.parametrize("algorithm", ALGORITHMS)
@pytest.mark.parametrize("shape", ["lattice", "duplicates"])
def test_the_overflow_and_hidden_copies_are_exactly_the_further_tied_rows(shape, algorithm):
    for seed in range(10):
        train, _, queries, k = problem(shape, seed)
        index = Index(train, Metric(2), k, algorithm)
        found, copies = index.nearest(queries), index.copies
        for number, query in enumerate(queries):
            order = textbook.ranked(train.tolist(), query)
            overflow = found.overflow_rows[found.overflow_query_ids == number]
            behind = copies.hidden[np.isin(copies.stand_ins, overflow)]
            assert sorted([*overflow, *behind]) == [row for d, row in order[k:] if d == order[k - 1].distance]
