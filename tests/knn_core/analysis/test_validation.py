from dataclasses import replace

import numpy as np
import pytest
from sklearn.metrics import balanced_accuracy_score, roc_auc_score
from sklearn.model_selection import GridSearchCV, LeaveOneOut, cross_val_predict
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from knn_core import Settings, choose_k, load_table, tune
from knn_core.analysis.leave_one_out import left_out_answers
from knn_core.analysis.projections import informative_pair
from knn_core.analysis.scorer import Scorer
from knn_core.analysis.sweep import evaluate
from knn_core.experiment import Experiment
from knn_core.models.ballots import TIES, WEIGHTS
from knn_core.splits.plan import folds
from knn_core.tasks.scores import ACCURACY, AUC
from tests.support.files import table_csv
from tests.support.samples import IRIS, PENGUINS, WINE


@pytest.mark.parametrize("weights", ["uniform", "distance"])
@pytest.mark.parametrize(("count", "score"), [(5, "accuracy"), (4, "accuracy"), ("loo", "accuracy")])
def test_cross_validation_matches_scikit_learn(count, score, weights):
    settings = Settings(ties="smallest", weights=weights)
    train, ks = Experiment(WINE, settings).train, [1, 4, 25]
    splits = LeaveOneOut() if count == "loo" else list(folds(WINE.labels[train], count, 0))
    pipeline = make_pipeline(StandardScaler(), KNeighborsClassifier(weights=weights))
    grid = GridSearchCV(pipeline, {"kneighborsclassifier__n_neighbors": ks}, cv=splits, scoring=score).fit(
        WINE.values[train], WINE.labels[train]
    )
    ours, at = choose_k(WINE, settings, count, score), np.array(ks) - 1
    np.testing.assert_allclose(ours.scores[at], grid.cv_results_["mean_test_score"])
    np.testing.assert_allclose(ours.errors[at], grid.cv_results_["std_test_score"] / np.sqrt(grid.n_splits_ - 1))
    assert ours.best_score == pytest.approx(ours.scores.max())
    floor = ours.best_score - ours.errors[ours.best_k - 1]
    assert (ours.scores[ours.best_k - 1 : ours.simplest_k] >= floor - 1e-9).all()
    assert ours.scores[ours.simplest_k] < floor


@pytest.mark.parametrize("scale", ["zscore", "minmax", "none", "whiten"])
@pytest.mark.parametrize("seed", range(4))
def test_the_leave_one_out_shortcut_equals_refitting(scale, seed):
    rng = np.random.default_rng(seed)
    amounts = np.where(rng.random(90) < 0.9, rng.lognormal(size=90), np.nan).round(1 + seed % 2 * 3)
    words = rng.choice(["p", "q", "q", ""] + ["p"] * (seed % 2), 90)
    rows = [f"{rng.integers(5)},{v},{w},{rng.choice(list('abc'))}" for v, w in zip(amounts, words, strict=True)]
    data = load_table("\n".join(["u,v,w,class", *rows, "40,2.5,r,d"]).encode())
    settings = Settings(
        8, scale=scale, metric=["euclidean", "manhattan", "chebyshev", "euclidean"][seed], ties=TIES[seed]
    )
    train = np.arange(len(data))
    measure = Scorer(AUC if seed == 3 else ACCURACY, [replace(settings, weights=name) for name in WEIGHTS])
    refits = [
        measure.answers_for(Experiment(data, settings, (np.delete(train, row), train[[row]])), train[[row]])
        for row in train
    ]
    np.testing.assert_allclose(
        left_out_answers(data, settings, train, train, measure), np.concatenate(refits, axis=-1), atol=2e-6
    )


def test_changing_the_test_rows_changes_no_recommendation():
    values, test = PENGUINS.values.copy(), Experiment(PENGUINS, Settings()).test
    values[np.ix_(test, PENGUINS.numeric)] = (
        np.random.default_rng(0).normal(size=(len(test), len(PENGUINS.numeric))) * 1e6
    )

    def advice(data):
        return tune(data), choose_k(data, folds="loo").scores.tolist(), informative_pair(Experiment(data, Settings()))

    assert advice(PENGUINS) == advice(replace(PENGUINS, values=values))


@pytest.mark.parametrize("count", [4, "loo"])
def test_balanced_accuracy_and_auc_match_scikit_learn(count):
    settings = Settings(ties="smallest", scale="none", train_share=0.8)
    train = Experiment(IRIS, settings).train  # 40 of each class, so the folds are alike
    X, y = IRIS.values[train, :2] + np.random.default_rng(0).normal(size=(120, 2)) / 50, IRIS.labels[train]
    values = IRIS.values[:, :2].copy()
    values[train] = X
    data = replace(IRIS.only_features([0, 1]), values=values)
    splits = list(LeaveOneOut().split(X) if count == "loo" else folds(y, count, 0))
    shares = cross_val_predict(KNeighborsClassifier(7), X, y, cv=splits, method="predict_proba")
    parts = [slice(None)] if count == "loo" else [held for _, held in splits]
    auc = np.mean([roc_auc_score(y[held], shares[held], multi_class="ovr") for held in parts])
    assert choose_k(data, settings, count, "auc").scores[6] == pytest.approx(auc)
    assert choose_k(data, settings, count, "balanced").scores[6] == pytest.approx(
        balanced_accuracy_score(y, shares.argmax(1))
    )


@pytest.mark.parametrize("count", [5, 10])
def test_a_class_with_fewer_rows_than_folds_does_not_inflate_balanced_accuracy(count):
    noise = np.random.default_rng(0).normal(size=(2, 300)).round(3)
    data = load_table(table_csv({"x": noise[0], "z": noise[1], "class": ["healthy"] * 297 + ["ill"] * 3}))
    result = choose_k(data, folds=count)
    assert (result.score.name, result.scores[10]) == ("balanced", pytest.approx(0.5))


def test_the_simplest_k_is_never_a_guess():
    for seed in range(6):
        data = load_table("circles", size=100)
        result = choose_k(data, Settings(seed=seed))
        assert result.scores[result.simplest_k - 1] > 0.75
        assert evaluate(data, Settings(result.simplest_k, seed=seed)).accuracy > 0.7
