"""Scores, curves, cross-validation, regions and explanations against independent references."""

from dataclasses import replace

import numpy as np
import pytest
import reference
from scipy.stats import binomtest
from sklearn import metrics
from sklearn.decomposition import PCA
from sklearn.model_selection import GridSearchCV, LeaveOneOut
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from knn_core import Settings, choose_k, evaluate, load_table, predict
from knn_core.analysis.curves import class_curves
from knn_core.analysis.explain import explain
from knn_core.analysis.leave_one_out import left_out_predictions
from knn_core.analysis.overview import dominance_note, duplicates_note
from knn_core.analysis.probe import probe
from knn_core.analysis.projections import informative_pair
from knn_core.analysis.regions import COMPONENTS, PAIR, SLICE, make_view, regions
from knn_core.analysis.robustness import permutation_importance, reshuffle_accuracies
from knn_core.analysis.scores import Scores, sweep, training_accuracy
from knn_core.analysis.tuning import compare_settings
from knn_core.experiment import Experiment
from knn_core.splits import folds
from knn_core.voting import TIES, WEIGHTS

WINE, IRIS, PENGUINS = map(load_table, ("wine", "iris", "penguins"))
PLAIN = Settings(k=7, ties="smallest", scale="none")


def test_scores_and_curves_match_scikit_learn():
    experiment = Experiment(WINE, replace(PLAIN, k=20))
    (train, test), result = experiment.split, sweep(experiment, keep_neighbours=True)
    peer = KNeighborsClassifier(7).fit(WINE.values[train], WINE.labels[train])
    truth, said, shares = WINE.labels[test], peer.predict(WINE.values[test]), peer.predict_proba(WINE.values[test])
    scores = result.scores(7)
    assert (scores.confusion == metrics.confusion_matrix(truth, said)).all()
    np.testing.assert_allclose(
        [scores.precision, scores.recall, scores.f1, scores.support],
        metrics.precision_recall_fscore_support(truth, said),
    )
    assert scores.balanced_accuracy == pytest.approx(metrics.balanced_accuracy_score(truth, said))
    assert scores.mcc == pytest.approx(metrics.matthews_corrcoef(truth, said))
    assert scores.interval == pytest.approx(
        tuple(binomtest(scores.correct, scores.total).proportion_ci(method="wilson"))
    )
    assert training_accuracy(experiment)[6] == peer.score(WINE.values[train], WINE.labels[train])
    for number, curves in class_curves(result, 7).items():
        false_alarms, recall, _ = metrics.roc_curve(truth == number, shares[:, number], drop_intermediate=False)
        np.testing.assert_allclose([curves.false_alarms, curves.recall], [false_alarms, recall])
        assert curves.auc == pytest.approx(metrics.roc_auc_score(truth == number, shares[:, number]))
        assert curves.average_precision == pytest.approx(
            metrics.average_precision_score(truth == number, shares[:, number])
        )


@pytest.mark.parametrize(
    ("confusion", "phrase"),
    [
        ([[90, 0], [10, 0]], ", no better than"),
        ([[90, 0], [9, 1]], "not clearly better"),
        ([[90, 0], [0, 10]], ", clearly better"),
    ],
)
def test_the_verdict_is_plain_about_the_baseline(confusion, phrase):
    assert phrase in Scores(("a", "b"), np.array(confusion), 0).verdict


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


def test_iris_starts_on_the_petals():
    assert {informative_pair(Experiment(IRIS, Settings(seed=seed))) for seed in range(30)} == {(2, 3)}


@pytest.mark.parametrize("kind", [PAIR, SLICE, COMPONENTS])
@pytest.mark.parametrize(
    "settings",
    [
        Settings(9),
        Settings(9, scale="whiten", weights="distance"),
        Settings(9, metric="cosine"),
        Settings(9, scale="none", metric="manhattan"),
    ],
)
def test_region_pixels_equal_predict_at_their_centres(kind, settings):
    view = make_view(Experiment(PENGUINS, settings), kind, (1, 4))
    left, right, bottom, top = view.box
    up, across = (np.indices((128, 128)).reshape(2, -1) + 0.5) / 128
    places = np.c_[left + across * (right - left), bottom + up * (top - bottom)]
    model = Experiment(view.experiment.dataset, replace(view.experiment.settings, k=4), view.experiment.split)
    assert (regions(view, 4, size=128).classes.ravel() == model.classifier.predict(view.points_at(places))).all()


def test_components_match_scikit_learn():
    experiment = Experiment(WINE, Settings())
    view, peer = make_view(experiment, COMPONENTS, ()), PCA(2).fit(experiment.points(experiment.train))
    np.testing.assert_allclose(np.abs(view.places), np.abs(peer.transform(experiment.points(np.arange(len(WINE))))))
    assert view.variance_kept == pytest.approx(peer.explained_variance_ratio_.sum())


@pytest.mark.parametrize("metric", ["euclidean", "manhattan", "chebyshev", "minkowski", "cosine"])
def test_the_outline_runs_at_the_kth_distance(metric):
    view = make_view(Experiment(WINE, Settings(7, metric=metric, p=3)), PAIR, (0, 12))
    found = probe(view, 7, (13.6, 900.0))
    query = view.points_at(np.array([found.place]))[0]
    distances = np.array([reference.distance(point, query, metric, 3) for point in view.points_at(found.outline)])
    on_the_edge = np.isclose(distances, found.explanation.distances[-1], rtol=1e-3)
    assert on_the_edge.mean() > (0.9 if metric == "cosine" else 0.999)  # a wedge runs off the picture


def test_an_explanation_adds_up_and_names_its_ties():
    data = load_table(b"x,y,c\n0,1,a\n3,0,b\n-3,0,b\n0,3,a\n9,9,a\n", b"x,y,c\n0,0,a\n")
    result = explain(Experiment(data, Settings(5, scale="none")), 2, data.values[-1:])
    assert data.row_numbers[result.rows].tolist() == [2, 3, 4, 5]
    np.testing.assert_allclose([result.distances, result.votes], [[1, 3, 3, 3], [1, 1 / 3, 1 / 3, 1 / 3]])
    np.testing.assert_allclose([result.tally, result.feature_shares], [[4 / 3, 2 / 3], [0.5, 0.5]])
    assert "3 rows are equally near and compete for 1 place" in result.ties[0]
    tied = explain(Experiment(data, Settings(5, scale="none", ties="nearest")), 2, data.values[-1:])
    assert "“a” wins because it is met first" in tied.ties[1]


def test_importance_is_the_accuracy_lost_to_a_shuffle():
    experiment = Experiment(IRIS, Settings())
    result, order = permutation_importance(experiment), np.random.RandomState(0).permutation(len(experiment.test))
    values = IRIS.values.copy()
    values[experiment.test, 3] = values[experiment.test[order], 3]
    lost = evaluate(IRIS).accuracy - evaluate(replace(IRIS, values=values)).accuracy
    assert result.drops[result.names.index("petal width"), 0] == pytest.approx(lost)
    assert set(result.names[:2]) == {"petal length", "petal width"}


def test_reshuffles_follow_the_seed():
    assert reshuffle_accuracies(WINE, PLAIN)[[0, 3]].tolist() == [
        evaluate(WINE, replace(PLAIN, seed=s)).accuracy for s in (0, 3)
    ]


def test_duplicates_and_a_dominant_column_are_pointed_out():
    assert "2 rows with the same features as an earlier row, 1 of them" in duplicates_note(
        load_table(b"x,c\n.5,a\n.5,a\n.5,b\n2,b")
    )
    assert duplicates_note(WINE) is None
    assert "“proline”" in dominance_note(Experiment(WINE, PLAIN))
    assert dominance_note(Experiment(WINE, Settings())) is None


def test_predictions_keep_the_input_and_run_no_formula():
    data = load_table(b"x,c\n1,=1+1\n2,=1+1\n3,-1\n4,-1\n")
    new = 'id,x,+note\n007,1.50,"@SUM(A1), ok"\n008,,-2\n009,400,\n'
    assert predict(data, new.encode(), Settings(1)).csv().decode().splitlines() == [
        "\ufeffid,x,'+note,predicted c,share -1,share =1+1,far from training data,features filled in",
        "007,1.50,\"'@SUM(A1), ok\",'=1+1,0,1,no,0",
        "008,,-2,-1,0.5,0.5,no,1",
        "009,400,,-1,1,0,yes,0",
    ]
    assert predict(data, b"n;x\na;2,5\n", Settings(1)).csv().decode().splitlines()[1] == 'a;"2,5";-1;"0,5";"0,5";no'
