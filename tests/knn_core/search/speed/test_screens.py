import tracemalloc

import numpy as np
import pytest

from knn_core import KNNClassifier
from knn_core.runtime.host import CORES
from knn_core.search.brute import BruteForce
from knn_core.search.index import Index
from knn_core.search.metrics import Metric
from knn_core.search.speed.screened import ScreenedBruteForce
from knn_core.search.speed.screened_tree import ScreenedTree
from knn_core.search.tree import Tree
from tests.support.problems import SHAPES


def listed(index, method, queries):
    found = index.rank(method(index.points, index.metric, index.k).candidates(index.embed(queries)))
    overflow = sorted(zip(found.overflow_query_ids.tolist(), found.overflow_rows.tolist(), strict=True))
    return found.rows.tolist(), overflow


@pytest.mark.parametrize("metric", ["euclidean", "cosine"])
@pytest.mark.parametrize("shape", SHAPES)
def test_the_screens_find_what_plain_brute_force_finds(shape, metric):
    for seed in range(12):
        rng = np.random.default_rng(seed)
        rows, k = int(rng.integers(300, 9000)), int(rng.choice([1, 5, 100, 300]))
        points = SHAPES[shape](rng, (rows + 30, int(rng.integers(1, 9)))) * rng.choice([1, 1e-20, 1e20])
        points[-1], points[-2], points[-3] = points[0], 3 * points[1], 1e25 * points[2]
        index = Index(points[:rows], Metric.named(metric), k)
        for method in (ScreenedBruteForce, ScreenedTree):
            assert listed(index, method, points[rows:]) == listed(index, BruteForce, points[rows:])


def test_tight_clusters_far_apart_get_the_plain_tree():
    rng = np.random.default_rng(0)
    points = rng.normal(size=(20_000, 6))
    assert isinstance(Index(points, Metric(2), 50).method(), ScreenedTree)
    points[:, 0] += 1e6 * rng.integers(0, 4, len(points))
    assert isinstance(Index(points, Metric(2), 50).method(), Tree)


def test_massive_ties_stay_within_the_block():
    rng = np.random.default_rng(0)
    train = rng.normal(size=(20_000, 6))
    model = KNNClassifier().fit(train / np.linalg.norm(train, axis=1)[:, None], np.arange(len(train)) % 4 == 0)
    assert isinstance(model.index_.method(), ScreenedTree)
    tracemalloc.start()
    shares = model.predict_proba(np.zeros((600, 6)))
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    np.testing.assert_allclose(shares[:, 1], 0.25)
    assert peak < 70e6 * max(CORES, 2)
