from dataclasses import replace

import numpy as np
import pytest
from scipy.stats import binomtest
from sklearn import metrics
from sklearn.neighbors import KNeighborsClassifier

from knn_core.analysis.curves import class_curves
from knn_core.analysis.scores import Scores, sweep, training_accuracy
from knn_core.experiment import Experiment
from tests.support.samples import PLAIN, WINE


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
