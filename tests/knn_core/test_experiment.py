from dataclasses import replace

import numpy as np
import pytest
from sklearn.neighbors import KNeighborsRegressor

from knn_core import KNNLabError, Settings, choose_k, evaluate, load_table, predict
from knn_core.experiment import Experiment
from knn_core.tasks.targets import NoTarget, Quantity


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


def test_a_dataset_may_have_a_number_to_predict_or_nothing():
    wine = load_table("wine")
    hue = Quantity("hue", wine.values[:, 10])
    regression, lookup = (
        Experiment(replace(wine, target=target), Settings()) for target in (hue, NoTarget.for_rows(len(wine)))
    )
    train, test = map(regression.points, regression.split)
    peer = KNeighborsRegressor().fit(train, hue.values[regression.train])
    np.testing.assert_allclose(regression.model.predict(test), peer.predict(test))
    assert (lookup.model.kneighbors(test)[1] == peer.kneighbors(test)[1]).all()
    for experiment, lacks in ((regression, "needs classes"), (lookup, "needs a label")):
        with pytest.raises(KNNLabError, match=lacks):
            experiment.dataset.target.as_classes()


def test_results_print_as_short_summaries():
    data = load_table("penguins")
    results = [data, evaluate(data), choose_k(data), predict(data, "penguins")]
    phrases = ["344 rows; the label is “species”", "“Gentoo”: 37 of 37 found", "does best", "344 rows predicted"]
    for result, phrase in zip(results, phrases, strict=True):
        assert phrase in repr(result)
        assert len(repr(result)) < 500
