import numpy as np
import pandas as pd
import pytest
from sklearn.base import clone
from sklearn.model_selection import GridSearchCV, cross_val_score
from sklearn.neighbors import KNeighborsClassifier, KNeighborsRegressor
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder, StandardScaler
from sklearn.utils.estimator_checks import check_estimator

from knn_core import KNNClassifier, KNNLabError, KNNRegressor, Settings, load_table

FRAME = pd.DataFrame({"a": [1, 2], "b": [4, 3]})


@pytest.mark.parametrize(
    ("call", "cause"),
    [
        (lambda: KNNClassifier(15).fit(np.eye(4), range(4)), "K is 15, but there are only 4 training rows"),
        (lambda: KNNClassifier(0).fit([[1]], [0]), "K must be"),
        (lambda: KNNClassifier(2.5).fit([[1]], [0]), "K must be"),
        (lambda: Settings(metric="taxi"), "metric must be"),
        (lambda: KNNClassifier(metric="minkowski", p=0.5, algorithm="ball_tree").fit([[1]], [0]), "at least 1"),
        (lambda: KNNClassifier().predict([[1]]), "fit"),
        (lambda: KNNClassifier().kneighbors([[1]], 2), "fit"),
        (lambda: KNNClassifier(1).fit([[1]], [0]).kneighbors([[1]], 0), "n_neighbors must be"),
        (lambda: KNNClassifier(1).fit([[1]], [0]).kneighbors([[1]], 2), "only one sample"),
        (lambda: KNNClassifier(1, "manhattan", p=1).fit([[1]], [0]), "manhattan metric takes no p"),
        (lambda: KNNClassifier(1, "chebyshev", p=3).fit([[1]], [0]), "chebyshev metric takes no p"),
        (lambda: KNNRegressor(1, "cosine", p=3).fit([[1]], [0]), "cosine metric takes no p"),
        (lambda: KNNClassifier(1).fit([[np.nan]], [0]), "missing or infinite"),
        (lambda: KNNClassifier(1).fit(np.array([["NaT"]], "m8[s]"), [0]), "missing or infinite"),
        (lambda: KNNClassifier(1, cutoff=0.2).fit([[0]], [0]), "must be a pair"),
        (lambda: KNNClassifier(1).fit([["a"]], [0]), "real numbers"),
        (lambda: KNNClassifier(1).fit([1, 2], [0, 1]), "shape"),
        (lambda: KNNClassifier(1).fit([[1], [2]], [0]), "one value for each"),
        (lambda: KNNClassifier(1).fit([[1], [2]], ["a", None]), "none missing"),
        (lambda: KNNClassifier(1).fit([[1], [2]], [0, 1]).predict([[1, 2]]), "expecting 1 feature"),
        (lambda: KNNClassifier(1).fit([[1], [2]], ["a", np.nan]), "none missing"),
        (lambda: KNNClassifier(1).fit([[1], [2]], [0, 1]).score([[1]], ["0"]), "one kind"),
        (lambda: KNNClassifier(1).fit(FRAME, [0, 1]).predict(FRAME[["b", "a"]]), "same order"),
        (lambda: load_table([1]), "a path"),
        (lambda: KNNClassifier().set_params(n_neighbors=3), "no option “n_neighbors”"),
        (lambda: KNNClassifier(1).fit(np.eye(30), np.arange(30) / 7), "use KNNRegressor"),
        (lambda: KNNRegressor(1).fit([[1]], ["a"]), "real numbers"),
        (lambda: KNNRegressor(1).fit([[1]], [0]).set_params(k=2).predict([[1]]), "K is 2"),
        (lambda: load_table("iris", label=4), "no column “4”"),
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


@pytest.mark.filterwarnings("ignore:.*does not inherit from", "ignore::sklearn.exceptions.SkipTestWarning")
@pytest.mark.parametrize("model", [KNNClassifier(), KNNRegressor(), KNNClassifier(3, "manhattan", weights="distance")])
def test_scikit_learns_own_checks(model):
    results = check_estimator(model, on_fail=None)
    failed = {result["check_name"]: result["exception"] for result in results if result["status"] == "failed"}
    assert len(results) > 40
    assert list(failed) == ["check_estimators_unfitted"], failed  # it wants scikit-learn's NotFittedError


@pytest.mark.parametrize(
    ("ours", "theirs", "scoring"),
    [
        (KNNClassifier(ties="smallest"), KNeighborsClassifier(), "roc_auc"),
        (KNNRegressor(), KNeighborsRegressor(), "neg_mean_absolute_error"),
    ],
)
def test_pipelines_and_searches_give_what_they_give_for_scikit_learns_estimators(ours, theirs, scoring):
    rng = np.random.default_rng(0)
    X = pd.DataFrame(rng.normal(size=(200, 3)) * [1, 10, 100], columns=list("abc"))
    y = 1 * (X.a + rng.normal(size=200) > 0)

    def results(model, name):
        pipeline = make_pipeline(StandardScaler(), clone(model))
        grid = GridSearchCV(pipeline, {f"{pipeline.steps[1][0]}__{name}": [1, 4, 9]}, scoring=scoring).fit(X, y)
        return [*cross_val_score(pipeline, X, y), *grid.cv_results_["mean_test_score"], grid.score(X, y)]

    np.testing.assert_allclose(results(ours, "k"), results(theirs, "n_neighbors"))


@pytest.mark.parametrize("kind", [KNNClassifier, KNNRegressor])
@pytest.mark.parametrize(
    "change", [{"k": 12}, {"k": 1}, {"metric": "cosine"}, {"weights": "squared"}, {"ties": "nearest"}]
)
def test_an_option_changed_after_fitting_takes_effect(kind, change):
    rng = np.random.default_rng(0)
    train, labels, queries = rng.integers(1, 9, (60, 2)), rng.integers(0, 3, 60), rng.integers(1, 9, (80, 2))
    before, expected = (kind(**{"k": 4} | options).fit(train, labels).predict(queries) for options in ({}, change))
    assert (before != expected).any()
    model = kind(4).fit(train, labels)
    for name, value in change.items():
        setattr(model, name, value)
    assert (model.predict(queries) == expected).all()
    assert (kind(4).fit(train, labels).set_params(**change).predict(queries) == expected).all()


def test_ratings_are_classes_and_scores_take_weights():
    model = KNNClassifier(1).fit([[0], [1], [2]], [0.5, 1.5, 2.5])
    assert model.score([[0], [1]], [0.5, 2.5], sample_weight=[3, 1]) == 0.75
    assert repr(model) == "KNNClassifier(k=1)"


@pytest.mark.parametrize("p", [1, 2, 3, np.inf])
def test_p_alone_chooses_the_distance_as_in_scikit_learn(p):
    X = np.random.default_rng(0).normal(size=(80, 3))
    ours, theirs = (kind(p=p).fit(X[:60], X[:60, 0]) for kind in (KNNRegressor, KNeighborsRegressor))
    np.testing.assert_allclose(ours.kneighbors(X[60:]), theirs.kneighbors(X[60:]))


@pytest.mark.parametrize("kind", [KNNClassifier, KNNRegressor])
def test_sparse_input_gives_what_dense_input_gives(kind):
    rng = np.random.default_rng(0)
    X, y = rng.integers(0, 6, (90, 3)), rng.integers(0, 3, 90)
    sparse, dense = (make_pipeline(OneHotEncoder(sparse_output=flag), kind()).fit(X, y) for flag in (True, False))
    assert np.array_equal(sparse.predict(X), dense.predict(X))


def test_kneighbors_takes_scikit_learns_arguments():
    X = np.random.default_rng(0).normal(size=(80, 3))
    ours, theirs = (kind(4).fit(X[:60], X[:60, 0]) for kind in (KNNRegressor, KNeighborsRegressor))
    for arguments in [(), (2,), (9,), (None, False), (9, False)]:
        np.testing.assert_allclose(ours.kneighbors(X[60:], *arguments), theirs.kneighbors(X[60:], *arguments))
    assert ours.k == 4
