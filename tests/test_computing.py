"""Small inputs that break KNN tools, each with its right answer."""

import numpy as np
import pandas as pd
import pytest
from scipy.spatial.distance import cdist
from sklearn.impute import SimpleImputer
from sklearn.preprocessing import MinMaxScaler, StandardScaler

from knn_core import KNNClassifier, KNNLabError, Settings, evaluate, load_table
from knn_core.experiment import Experiment
from knn_core.features import SCALES, Encoder
from knn_core.splits import folds, hold_out
from knn_core.tables.dataset import Feature

FRAME = pd.DataFrame({"a": [1, 2], "b": [4, 3]})


@pytest.fixture(params=["brute", "kd_tree", "ball_tree"])
def fit(request):
    def fitted(train, labels, k=1, **options):
        points = np.asarray(train).reshape(len(train), -1)
        return KNNClassifier(k, algorithm=request.param, **options).fit(points, list(labels))

    return fitted


def encoder(values, scale):
    return Encoder(np.array(values, float), [Feature("x")] * len(values[0]), scale)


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


@pytest.mark.parametrize("scale", ["zscore", "minmax", "whiten"])
def test_a_constant_column_contributes_nothing_and_a_tiny_one_counts(scale):
    fitted = encoder([[0.1, 1e-15], [0.1, 2e-15], [0.1, 3e-15]], scale)
    constant, tiny = fitted.transform(np.array([[0.2, 3e-15]]))[0]
    assert constant == 0
    assert tiny >= 0.99


def test_scaling_is_fitted_on_training_rows():
    assert encoder([[0], [2]], "zscore").transform(np.array([[100.0]])).tolist() == [[99]]


def test_scalings_match_their_references():
    rng = np.random.default_rng(0)
    train, test = np.split(rng.normal(size=(80, 4)) @ rng.normal(size=(4, 4)) * [1, 10, 1e3, 1e-3], [60])
    mahalanobis = cdist(test, train, "mahalanobis", VI=np.linalg.inv(np.cov(train.T, bias=True)))
    np.testing.assert_allclose(cdist(*map(encoder(train, "whiten").transform, (test, train))), mahalanobis)
    train[rng.random(train.shape) < 0.1] = test[0, 0] = np.nan
    filler = SimpleImputer(strategy="median").fit(train)
    for scale, scaler in (("zscore", StandardScaler()), ("minmax", MinMaxScaler())):
        expected = scaler.fit(filler.transform(train)).transform(filler.transform(test))
        np.testing.assert_allclose(encoder(train, scale).transform(test), expected, atol=1e-12)


@pytest.mark.parametrize("scale", SCALES)
def test_categories_are_unscaled_flags_learned_from_training_rows(scale):
    fitted = Encoder(np.array([[0], [2], [2], [np.nan]]), [Feature("c", ("p", "q", "r"))], scale)
    assert fitted.transform(np.array([[0], [1], [np.nan], [-1]])).tolist() == [[1, 0], [0, 0], [0, 1], [0, 0]]


@pytest.mark.parametrize(
    ("call", "cause"),
    [
        (lambda: KNNClassifier(15).fit(np.eye(4), range(4)), "K is 15, but there are only 4 training rows"),
        (lambda: KNNClassifier(0), "K must be"),
        (lambda: KNNClassifier(2.5), "K must be"),
        (lambda: KNNClassifier(metric="taxi"), "metric must be"),
        (lambda: KNNClassifier(metric="minkowski", p=0.5, algorithm="ball_tree"), "at least 1"),
        (lambda: KNNClassifier().predict([[1]]), "fit"),
        (lambda: KNNClassifier(1).fit([[np.nan]], [0]), "missing or infinite"),
        (lambda: KNNClassifier(1).fit([["a"]], [0]), "real numbers"),
        (lambda: KNNClassifier(1).fit([1, 2], [0, 1]), "shape"),
        (lambda: KNNClassifier(1).fit([[1], [2]], [0]), "one label for each"),
        (lambda: KNNClassifier(1).fit([[1], [2]], ["a", None]), "none missing"),
        (lambda: KNNClassifier(1).fit([[1], [2]], [0, 1]).predict([[1, 2]]), "fitted on 1 feature"),
        (lambda: KNNClassifier(1).fit([[1], [2]], ["a", np.nan]), "none missing"),
        (lambda: KNNClassifier(1).fit([[1], [2]], [0, 1]).score([[1]], ["0"]), "one kind"),
        (lambda: KNNClassifier(1).fit(FRAME, [0, 1]).predict(FRAME[["b", "a"]]), "same order"),
        (lambda: load_table(FRAME), "a path"),
        (lambda: load_table("iris", label=4), "by name"),
        (lambda: Settings(train_share=1), "between 0 and 1"),
        (lambda: Settings(seed=-1), "seed"),
    ],
)
def test_clear_errors(call, cause):
    with pytest.raises(KNNLabError, match=cause):
        call()


def test_the_model_keeps_its_own_copy_and_takes_no_rows():
    train = np.array([[0.0], [1.0]])
    model = KNNClassifier(1).fit(train, ["a", "b"])
    train[0] = 9
    assert model.score([[0], [1]], ["a", "a"]) == 0.5
    assert model.predict_proba(np.empty((0, 1))).shape == (0, 2)


@pytest.mark.parametrize("seed", range(20))
def test_splits_are_stratified_and_complete(seed):
    rng = np.random.default_rng(seed)
    labels = np.r_[rng.choice(3, 89, p=[0.6, 0.3, 0.1]), 3]
    percent = int(rng.choice([30, 50, 70, 90]))
    train, test = hold_out(labels, percent / 100, seed)
    assert len(train) == 90 * percent // 100
    assert sorted([*train, *test]) == list(range(90))
    assert 89 in train
    assert np.abs(np.bincount(labels[train]) - np.bincount(labels) * percent / 100).max() < 1.5
    held = [part for _, part in folds(labels, 5, seed)]
    assert sorted(np.concatenate(held)) == list(range(90))
    assert np.ptp([np.bincount(labels[part], minlength=4) for part in held], axis=0).max() <= 1


def test_banknote_and_wine():
    banknote, wine = load_table("banknote"), load_table("wine")
    np.testing.assert_allclose(banknote.values.sum(axis=0), [595.0848, 2637.4685, 1917.5444, -1634.9527], atol=1e-4)
    assert [len(rows) for rows in Experiment(banknote, Settings()).split] == [960, 412]
    assert min(evaluate(banknote, Settings(k)).correct for k in range(1, 16)) >= 403
    raw, scaled = (
        np.mean([evaluate(wine, Settings(seed=s, scale=scale)).accuracy for s in range(30)])
        for scale in ("none", "zscore")
    )
    assert 0.63 < raw < 0.73
    assert 0.94 < scaled < 0.98
