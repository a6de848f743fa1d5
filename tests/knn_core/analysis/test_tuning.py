from dataclasses import replace

import numpy as np
import pytest
from sklearn.model_selection import GridSearchCV, LeaveOneOut
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from knn_core import Settings, choose_k, load_table
from knn_core.analysis.leave_one_out import left_out_predictions
from knn_core.analysis.projections import informative_pair
from knn_core.analysis.tuning import compare_settings
from knn_core.ballots import TIES, WEIGHTS
from knn_core.experiment import Experiment
from knn_core.splits import folds
from tests.support.samples import PENGUINS, WINE


@pytest.mark.parametrize("weights", ["uniform", "distance"])
@pytest.mark.parametrize(("count", "score"), [(5, "accuracy"), (4, "balanced"), ("loo", "accuracy")])
def test_cross_validation_matches_scikit_learn(count, score, weights):
    settings = Settings(ties="smallest", weights=weights)
    train, ks = Experiment(WINE, settings).train, [1, 4, 25]
    splits = LeaveOneOut() if count == "loo" else list(folds(WINE.labels[train], count, 0))
    pipeline = make_pipeline(StandardScaler(), KNeighborsClassifier(weights=weights))
    scoring = {"accuracy": "accuracy", "balanced": "balanced_accuracy"}[score]
    grid = GridSearchCV(pipeline, {"kneighborsclassifier__n_neighbors": ks}, cv=splits, scoring=scoring).fit(
        WINE.values[train], WINE.labels[train]
    )
    ours, at = choose_k(WINE, settings, count, score), np.array(ks) - 1
    np.testing.assert_allclose(ours.scores[at], grid.cv_results_["mean_test_score"])
    np.testing.assert_allclose(ours.errors[at], grid.cv_results_["std_test_score"] / np.sqrt(grid.n_splits_ - 1))
    assert ours.best_score == pytest.approx(ours.scores.max())
    floor = ours.best_score - ours.errors[ours.best_k - 1]
    assert ours.scores[ours.simplest_k - 1] >= floor - 1e-9
    assert (ours.scores[ours.simplest_k :] < floor).all()


@pytest.mark.parametrize("scale", ["zscore", "minmax", "none", "whiten"])
@pytest.mark.parametrize("seed", range(4))
def test_the_leave_one_out_shortcut_equals_refitting(scale, seed):
    rng = np.random.default_rng(seed)
    rows = [
        f"{rng.integers(5)},{rng.lognormal():.1f},{rng.choice(['p', 'q', 'q', 'q', ''])},{rng.choice(list('abc'))}"
        for _ in range(90)
    ]
    data = load_table("\n".join(["u,v,w,class", *rows, "40,2.5,r,d"]).encode())
    settings = Settings(
        8, scale=scale, metric=["euclidean", "manhattan", "chebyshev", "euclidean"][seed], ties=TIES[seed]
    )
    train = np.arange(len(data))
    refits = [
        Experiment(data, settings, (np.delete(train, row), train[[row]])).predict_each(list(WEIGHTS)) for row in train
    ]
    assert (left_out_predictions(data, settings, train, list(WEIGHTS)) == np.concatenate(refits, axis=2)).all()


def test_changing_the_test_rows_changes_no_recommendation():
    values, test = PENGUINS.values.copy(), Experiment(PENGUINS, Settings()).test
    values[np.ix_(test, PENGUINS.numeric)] = (
        np.random.default_rng(0).normal(size=(len(test), len(PENGUINS.numeric))) * 1e6
    )

    def advice(data):
        ranking = [(entry.settings, entry.scores.tolist()) for entry in compare_settings(data, Settings())]
        return ranking, choose_k(data, folds="loo").scores.tolist(), informative_pair(Experiment(data, Settings()))

    assert advice(PENGUINS) == advice(replace(PENGUINS, values=values))


def test_the_ranking_is_sorted_and_each_entry_can_be_repeated():
    ranking = compare_settings(WINE, Settings())
    assert len(ranking) == 48
    assert np.diff([entry.best_score for entry in ranking]).max() < 1e-9
    for entry in ranking[::9]:
        np.testing.assert_allclose(choose_k(WINE, entry.settings).scores, entry.scores)
