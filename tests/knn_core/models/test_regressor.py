import numpy as np
import pytest
from sklearn.metrics import r2_score
from sklearn.neighbors import KNeighborsRegressor

from knn_core import KNNRegressor, textbook
from knn_core.models.r_squared import r_squared
from tests.support.problems import ALGORITHMS, COMPARABLE, METRICS, VOTES, problem


@pytest.mark.parametrize("weights", ["uniform", "distance"])
@pytest.mark.parametrize(("metric", "p"), METRICS)
@pytest.mark.parametrize(("rows", "features"), [(40, 2), (3000, 3), (500, 40)])
def test_equals_scikit_learn_without_ties(rows, features, metric, p, weights):
    rng = np.random.default_rng(rows)
    train, queries = rng.normal(size=(rows, features)), rng.normal(size=(40, features))
    values, truth = train[:, 0] + rng.normal(size=rows), queries[:, 0]
    ours = KNNRegressor(6, metric, p, weights).fit(train, values)
    theirs = KNeighborsRegressor(6, metric=metric, p=p, weights=weights).fit(train, values)
    np.testing.assert_allclose(ours.predict(queries), theirs.predict(queries), atol=1e-9)
    assert ours.score(queries, truth) == pytest.approx(theirs.score(queries, truth))


@pytest.mark.parametrize("seed", range(2))
@pytest.mark.parametrize(("shape", "metric", "p"), COMPARABLE)
def test_every_option_matches_the_textbook(shape, metric, p, seed):
    train, _, queries, k = problem(shape, seed * 17 + len(metric) + int(p))
    values = np.random.default_rng(seed).normal(size=len(train))
    orders = [textbook.ranked(train.tolist(), query, metric, p) for query in queries]
    for number, (weights, ties) in enumerate(VOTES):
        model = KNNRegressor(k, metric, p, weights, ties, ALGORITHMS[number % 3]).fit(train, values)
        each_k = model.predict_each_k(queries)
        np.testing.assert_allclose(model.predict(queries), each_k[-1], atol=1e-9)
        for smaller in {1, (k + 1) // 2, k}:
            expected = [textbook.average(textbook.ballots(order, smaller, weights, ties), values) for order in orders]
            np.testing.assert_allclose(each_k[smaller - 1], expected, atol=1e-8)


def test_no_queries_and_a_constant_target():
    model = KNNRegressor(2).fit([[0], [1]], [3, 3])
    assert model.predict(np.empty((0, 1))).shape == (0,)
    assert model.predict_each_k(np.empty((0, 1))).shape == (2, 0)
    assert (model.score([[0], [5]], [3, 3]), model.score([[0], [5]], [4, 4])) == (1, 0)


@pytest.mark.parametrize("weights", [None, np.array([1.0, 2, 5])])
@pytest.mark.parametrize("truth", [np.array([1.0, 2, 4]), np.full(3, 2.0)])
def test_r_squared_is_scikit_learns(truth, weights):
    for predicted in (truth, truth + np.array([1, 0, -3])):
        assert r_squared(truth, predicted, weights) == pytest.approx(r2_score(truth, predicted, sample_weight=weights))
