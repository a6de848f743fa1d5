from dataclasses import replace

import numpy as np
import pytest
from scipy.stats import binomtest
from sklearn import metrics
from sklearn.neighbors import KNeighborsClassifier

from knn_core import Settings, choose_k, evaluate, load_table
from knn_core.analysis.curves import class_curves
from knn_core.analysis.sweep import sweep, tie_notes, training_curve
from knn_core.experiment import Experiment
from knn_core.tasks.class_results import Scores
from tests.support.files import table_csv
from tests.support.samples import PLAIN, WINE
from tests.support.traps import rare


def test_scores_and_curves_match_scikit_learn():
    experiment = Experiment(WINE, replace(PLAIN, k=20))
    (train, test), result = experiment.split, sweep(experiment)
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
    assert training_curve(experiment)[6] == peer.score(WINE.values[train], WINE.labels[train])
    for number in range(3):
        curves = class_curves(experiment.at(7), number)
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


def test_a_rare_class_is_judged_by_balanced_accuracy():
    scores = evaluate(load_table(rare(0)), Settings(25))
    assert (scores.accuracy > 0.93, scores.clearly_better) == (True, False)
    assert "It finds 0 of 18 rare “buyer”" in scores.verdict
    eager = evaluate(load_table(rare(0)), Settings(25, cutoff=("buyer", 0.06)))
    assert (eager.accuracy < eager.baseline, eager.clearly_better) == (True, True)
    assert choose_k(load_table(rare(0))).score.name == "balanced"
    assert choose_k(WINE).score.name == "accuracy"


def test_the_balanced_interval_covers_the_truth_about_19_times_in_20():
    rng, covered = np.random.default_rng(0), 0
    for _ in range(1000):
        common, scarce = rng.binomial(300, 0.97), rng.binomial(15, 0.3)
        low, high = Scores(
            ("a", "b"), np.array([[common, 300 - common], [15 - scarce, scarce]]), 0, 1
        ).balanced_interval
        covered += low <= 0.635 <= high
    assert 930 < covered < 985


def test_a_class_that_is_never_tested_is_named():
    data = load_table(table_csv({"x": [1.5, 2, 3, 7, 8, 9, 20], "c": "aaabbbc"}))
    assert evaluate(data, Settings(1)).notes == ("The class “c” is never tested: no test row has it.",)


def test_ties_are_explained_where_they_shape_the_curve():
    iris, banknote = (tie_notes(Experiment.for_every_k(load_table(name), Settings())) for name in ("iris", "banknote"))
    assert "acts as K = 1" in iris[2]
    assert (100 in iris, 50 in iris, list(banknote)) == (True, False, [2])
