"""The oracle itself, on cases small enough to work out on paper."""

import numpy as np
import pytest
from scipy.spatial.distance import cdist

from knn_core import KNNClassifier, textbook
from tests.support.problems import METRICS, problem


def test_the_short_version_is_the_usual_hand_written_knn():
    for seed in range(10):
        train, labels, queries, k = problem("smooth", seed)
        expected = KNNClassifier(k, ties="nearest").fit(train, labels).predict(queries).tolist()
        assert [textbook.predict(train.tolist(), labels.tolist(), query, k) for query in queries.tolist()] == expected


@pytest.mark.parametrize(("metric", "p"), METRICS)
def test_distances_match_scipy(metric, p):
    a, b = np.random.default_rng(0).normal(size=(2, 1, 5))
    expected = cdist(a, b, metric.replace("manhattan", "cityblock"), **({"p": p} if metric == "minkowski" else {}))
    assert textbook.distance(a[0], b[0], metric, p) == pytest.approx(expected[0, 0])


def test_three_tied_rows_share_one_seat():
    cast = textbook.ballots(textbook.ranked([[1], [3], [-3], [3], [9]], [0]), k=2)
    assert {neighbour.row: worth for neighbour, worth in cast.items()} == {0: 1, 1: 1 / 3, 2: 1 / 3, 3: 1 / 3}
    assert textbook.vote(cast, list("abbab")) == ("a", pytest.approx([2 / 3, 1 / 3]))
    assert textbook.average(cast, [10, 3, 6, 9, 100]) == pytest.approx(8)
