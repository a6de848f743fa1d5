from dataclasses import replace

import numpy as np
import pytest

from knn_core import Settings, evaluate
from knn_core.analysis.robustness import permutation_importance, reshuffle_scores
from knn_core.experiment import Experiment
from knn_core.tasks.scores import ACCURACY
from tests.support.samples import IRIS, PLAIN, WINE


def test_importance_is_the_accuracy_lost_to_a_shuffle():
    experiment = Experiment(IRIS, Settings())
    result, order = permutation_importance(experiment), np.random.RandomState(0).permutation(len(experiment.test))
    values = IRIS.values.copy()
    values[experiment.test, 3] = values[experiment.test[order], 3]
    lost = evaluate(IRIS).accuracy - evaluate(replace(IRIS, values=values)).accuracy
    assert result.drops[result.names.index("petal width"), 0] == pytest.approx(lost)
    assert set(result.names[:2]) == {"petal length", "petal width"}


def test_reshuffles_follow_the_seed():
    assert reshuffle_scores(WINE, PLAIN, ACCURACY)[[0, 3]].tolist() == [
        evaluate(WINE, replace(PLAIN, seed=s)).accuracy for s in (0, 3)
    ]
