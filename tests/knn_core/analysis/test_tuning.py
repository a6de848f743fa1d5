from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis

from knn_core import Settings, choose_k, evaluate, load_table, tune
from knn_core.analysis.linear import linear_predictions
from knn_core.analysis.tuning import outcomes, score_with_fewer, search
from knn_core.experiment import Experiment
from knn_core.tables.synthetic import arrays_csv
from knn_core.tasks.scores import ACCURACY, RMSE
from tests.support.traps import among_noise


def test_it_finds_the_features_that_matter_and_its_story_adds_up():
    data = load_table(among_noise())
    tuning = tune(data)
    assert sorted(tuning.matter[:2]) == ["f0", "f1"]
    assert len(tuning.matter) < 5
    assert evaluate(data, tuning.settings).accuracy > 0.88 > 0.75 > evaluate(data).accuracy
    assert "learned" in tuning.changes[0][0]
    assert sum(amount for _, amount in tuning.changes) == pytest.approx(tuning.after - tuning.before)
    for settings, score in ((Settings(), tuning.before), (tuning.settings, tuning.after)):
        assert choose_k(data, settings).scores[settings.k - 1] == pytest.approx(score)


@pytest.mark.parametrize("rows", [200, 2400])
def test_neither_the_test_rows_nor_the_starting_point_change_the_pick(rows):
    data = load_table(among_noise(rows, 3))
    values = data.values.copy()
    values[Experiment(data, Settings()).test] *= -1000
    first, second = tune(data), tune(replace(data, values=values), Settings(9, scale="none", metric="cosine"))
    assert (first.settings, first.after, first.weights) == (second.settings, second.after, second.weights)


def test_on_pure_noise_the_test_score_stays_near_chance():
    tables = [load_table(among_noise(300, 6, seed, signal=False)) for seed in range(6)]
    assert np.mean([evaluate(data, tune(data).settings).accuracy for data in tables]) == pytest.approx(0.5, abs=0.06)


def test_an_easy_table_keeps_the_plain_model():
    settings = tune("banknote").settings
    assert settings == Settings(settings.k)


def test_a_rare_class_gets_a_cutoff_unless_accuracy_is_asked_for():
    rng, labels = np.random.default_rng(0), (np.arange(1500) % 20 == 0).astype(int)
    data = load_table(arrays_csv(rng.normal(size=(1500, 2)) + labels[:, None], labels))
    assert evaluate(data).recall[1] < 0.25
    assert evaluate(data, tune(data).settings).recall[1] > 0.5
    assert tune(data, score="accuracy").settings.cutoff is None


@pytest.mark.parametrize("content", [b"x,class\n1.5,a\n2.5,a\n7.5,b\n8.5,b\n", b"w,class\n" + b"p,a\nq,b\nq,a\n" * 5])
@pytest.mark.parametrize("score", ["accuracy", "balanced", "auc"])
def test_tiny_tables_are_tuned_too(content, score):
    assert evaluate(content, tune(content, score=score).settings).total > 0


@pytest.mark.parametrize("sample", ["banknote", "iris", "wine", "breast_cancer"])
@pytest.mark.parametrize("score", ["accuracy", "balanced"])
def test_the_linear_model_agrees_with_scikit_learn(sample, score):
    experiment = Experiment(data := load_table(sample), Settings())
    priors = None if score == "accuracy" else np.ones(len(data.classes)) / len(data.classes)
    theirs = LinearDiscriminantAnalysis(priors=priors).fit(data.values[experiment.train], data.labels[experiment.train])
    agree = linear_predictions(experiment, score) == theirs.predict(data.values[experiment.test])
    assert agree.mean() > 0.975  # ours is slightly shrunk


@pytest.mark.parametrize("sample", ["iris", "wine", "moons", "wave"])
def test_settings_that_do_as_well_are_left_alone(sample):
    data, score = load_table(sample), RMSE if sample == "wave" else ACCURACY
    curve = choose_k(data, max_k=30).scores
    for k, tuning in enumerate(outcomes(data, Settings(30), score, search(data, Settings(), score)), 1):
        gains = [amount for _, amount in tuning.changes]
        assert tuning.before == pytest.approx(curve[k - 1])
        assert sum(gains) == pytest.approx(tuning.score.gain(tuning.before, tuning.after))
        assert min(gains) > 0 if gains else tuning.settings == Settings(k)


def test_the_score_with_fewer_features_rises_for_a_signal_and_not_for_noise():
    data, settings = load_table(among_noise()), Settings(7)
    assert score_with_fewer(data, settings, ACCURACY) > choose_k(data).scores[6] + 0.1
    rng = np.random.default_rng(0)
    noise = [load_table(pd.DataFrame(rng.normal(size=(80, 200))).assign(label=["a", "b"] * 40)) for _ in range(4)]
    assert np.mean([score_with_fewer(data, settings, ACCURACY) for data in noise]) == pytest.approx(0.5, abs=0.08)
