"""Every algorithm, metric, weighting and tie rule against the textbook, and small inputs that break KNN tools."""

import numpy as np
import pytest
from sklearn.neighbors import KNeighborsClassifier

from knn_core import KNNClassifier, textbook
from tests.support.problems import ALGORITHMS, COMPARABLE, METRICS, SHAPES, VOTES, problem


def by_the_book(order, labels, k, weights, ties, balance):
    return textbook.vote(textbook.ballots(order, k, weights, ties), labels.tolist(), ties, balance)


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize(("shape", "metric", "p"), COMPARABLE)
def test_every_option_matches_the_textbook(shape, metric, p, seed):
    train, labels, queries, k = problem(shape, seed * 31 + len(metric) + int(p))
    orders = [textbook.ranked(train.tolist(), query, metric, p) for query in queries]
    for algorithm in ALGORITHMS:
        distances, rows = KNNClassifier(k, metric, p, algorithm=algorithm).fit(train, labels).kneighbors(queries)
        assert rows.tolist() == [[row for _, row in order[:k]] for order in orders]
        np.testing.assert_allclose(distances, [[d for d, _ in order[:k]] for order in orders], rtol=1e-9)
    for number, (weights, ties) in enumerate(VOTES):
        balance = (number + seed) % 3 == 0
        winners, shares = zip(*(by_the_book(order, labels, k, weights, ties, balance) for order in orders), strict=True)
        for algorithm in ALGORITHMS:
            model = KNNClassifier(k, metric, p, weights, ties, algorithm, balance).fit(train, labels)
            assert model.predict(queries).tolist() == list(winners)
        proba = model.predict_proba(queries)
        np.testing.assert_allclose(proba, shares, atol=1e-9)
        assert model.classes_[proba.argmax(axis=1)].tolist() == list(winners)
        each_k = model.predict_each_k(queries)
        for smaller in {1, (k + 1) // 2, k}:
            expected = [by_the_book(order, labels, smaller, weights, ties, balance)[0] for order in orders]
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


@pytest.fixture(params=["brute", "kd_tree", "ball_tree"])
def fit(request):
    def fitted(train, labels, k=1, **options):
        points = np.asarray(train).reshape(len(train), -1)
        return KNNClassifier(k, algorithm=request.param, **options).fit(points, list(labels))

    return fitted


def test_large_offsets(fit):
    model = fit([1700000003, 1700000001], ["far", "near"], k=2)
    assert model.predict([[1700000000]]) == ["near"]
    assert model.kneighbors([[1700000000]])[0].tolist() == [[1, 3]]
    assert fit([16777217, 16777216], "ab").predict([[16777216]]) == ["b"]


def test_small_integer_types_do_not_wrap(fit):
    assert fit(np.uint8([16, 3]), "ab").predict(np.uint8([[0]])) == ["b"]


def test_the_order_of_a_sum_breaks_no_tie(fit):
    model = fit([[0.1, 0.2, 0.3], [0.3, 0.2, 0.1]], "ab", metric="manhattan")
    assert model.predict_proba([[0, 0, 0]]).tolist() == [[0.5, 0.5]]


def test_a_chain_of_near_ties_is_cut_where_it_drifts(fit):
    model = fit(1 + np.arange(9)[::-1] * 0.4e-12, range(9), k=4)
    assert model.kneighbors([[0]])[1].tolist() == [[6, 7, 8, 3]]


@pytest.mark.parametrize("weights", ["distance", "squared"])
def test_distance_zero_takes_the_whole_vote(fit, weights):
    assert fit([0, 1, 1], "abb", k=3, weights=weights).predict_proba([[0]]).tolist() == [[1, 0]]


@pytest.mark.parametrize(
    ("ties", "winner"), [("shared", "z"), ("nearest", "z"), ("first_seen", "z"), ("smallest", "a")]
)
def test_tie_rules(fit, ties, winner):
    assert fit([1, 5], "za", k=2, ties=ties).predict([[0]]) == [winner]
    each_k = fit([-1, 1, 1, -1], "abba", k=4, ties=ties).predict_each_k([[0]])
    assert each_k.tolist() == [fit([-1, 1, 1, -1], "abba", k, ties=ties).predict([[0]]).tolist() for k in range(1, 5)]


def test_cosine_puts_a_zero_vector_at_distance_one(fit):
    model = fit([[0, 0], [1, 1]], "ab", k=2, metric="cosine")
    assert model.predict([[2, 2]]) == ["b"]
    np.testing.assert_allclose(model.kneighbors([[2, 2], [0, 0]])[0], [[0, 1], [1, 1]])


@pytest.mark.parametrize("metric", ["euclidean", "manhattan", "minkowski"])
@pytest.mark.parametrize(("size", "outlier"), [(1, 1e165), (1, -1e300), (1e-170, 1)])
@pytest.mark.parametrize("rows", [3, 700])
def test_one_absurd_value_hides_no_distance(fit, rows, size, outlier, metric):
    values = np.random.default_rng(0).permutation(rows) + 1.0
    model = fit([*values * size, outlier], [*values.astype(int), 0], k=2, metric=metric)
    distances, found = model.kneighbors([[2.25 * size]])
    assert values[found].tolist() == [[2, 3]]
    np.testing.assert_allclose(distances, [[0.25 * size, 0.75 * size]])


@pytest.mark.parametrize("share", [0.1, 0.2, 0.5, 0.8, 1])
@pytest.mark.parametrize("shape", ["smooth", "lattice"])
def test_a_cutoff_calls_its_class_exactly_when_the_share_is_reached(shape, share):
    for seed, (weights, ties) in enumerate(VOTES):
        train, labels, queries, k = problem(shape, seed, queries=40)
        model = KNNClassifier(k, weights=weights, ties=ties, cutoff=(labels[0], share)).fit(train, labels)
        number = model.classes_.tolist().index(labels[0])
        assert (model.predict_each_k(queries)[-1] == model.predict(queries)).all()
        for query, winner in zip(queries, model.predict(queries), strict=True):
            _, shares = by_the_book(textbook.ranked(train.tolist(), query), labels, k, weights, ties, False)
            assert (winner == labels[0]) == (shares[number] >= share - 1e-12)
            if winner != labels[0]:
                assert shares[model.classes_.tolist().index(winner)] == pytest.approx(max(np.delete(shares, number)))
