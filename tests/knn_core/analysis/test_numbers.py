"""A number to predict, through every analysis."""

import json
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from sklearn import metrics
from sklearn.linear_model import LinearRegression
from sklearn.model_selection import LeaveOneOut, cross_val_predict
from sklearn.neighbors import KNeighborsRegressor
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from knn_core import KNNLabError, Settings, choose_k, evaluate, load_table, predict, tune
from knn_core.analysis.explain import explain
from knn_core.analysis.linear import linear_score
from knn_core.analysis.regions import PAIR, make_view, surface
from knn_core.cli import main
from knn_core.experiment import Experiment
from knn_core.splits.plan import folds
from knn_core.tasks.scores import RMSE
from tests.support.traps import houses

HOUSES = load_table(houses(), label="price", drop="kind")


def theirs(k, weights="uniform"):
    return make_pipeline(StandardScaler(), KNeighborsRegressor(k, weights=weights))


@pytest.mark.parametrize("weights", ["uniform", "distance"])
@pytest.mark.parametrize("k", [1, 7])
def test_scores_equal_scikit_learns(k, weights):
    (train, test), ours = Experiment(HOUSES, Settings()).split, evaluate(HOUSES, Settings(k, weights=weights))
    predicted = theirs(k, weights).fit(HOUSES.values[train], HOUSES.targets[train]).predict(HOUSES.values[test])
    measures = metrics.root_mean_squared_error, metrics.mean_absolute_error, metrics.r2_score
    assert [ours.rmse, ours.mae, ours.r2] == pytest.approx(
        [of(HOUSES.targets[test], predicted) for of in measures], rel=1e-9
    )
    assert ours.clearly_better


@pytest.mark.parametrize("count", [5, "loo"])
def test_cross_validation_and_the_linear_model_equal_scikit_learns(count):
    experiment, ours = Experiment(HOUSES, Settings()), choose_k(HOUSES, folds=count, max_k=20)
    X, y = HOUSES.values[experiment.train], HOUSES.targets[experiment.train]
    splits = list(LeaveOneOut().split(X) if count == "loo" else folds(np.zeros(len(y), int), count, 0))
    assert ours.scores[3] == pytest.approx(
        metrics.root_mean_squared_error(y, cross_val_predict(theirs(4), X, y, cv=splits))
    )
    assert ours.best_score == ours.scores.min() <= ours.scores[ours.simplest_k - 1] <= ours.best_score + ours.best_error
    line = LinearRegression().fit(X, y).predict(HOUSES.values[experiment.test])
    expected = metrics.root_mean_squared_error(HOUSES.targets[experiment.test], line)
    assert linear_score(experiment, RMSE) == pytest.approx(expected, rel=0.01)


def test_the_picture_the_explanation_and_the_prediction_agree():
    experiment = Experiment(HOUSES, Settings(6, weights="distance"))
    view = make_view(experiment, PAIR, (0, 1))
    heights = surface(view, 6)
    corner = np.array([view.box[::2]]) + np.diff(view.box)[::2] / len(heights) / 2
    why = explain(experiment, 6, corner)
    assert why.mean == pytest.approx(heights[0, 0]) == pytest.approx(why.votes @ HOUSES.targets[why.rows] / 6)


def test_tune_lowers_the_error_in_any_unit():
    data = load_table(houses(), label="price")
    assert evaluate(data, (tuned := tune(data)).settings).rmse < 0.9 * evaluate(data).rmse
    assert tune(replace(data, target=replace(data.target, values=data.targets * 2.0**-40))).settings == tuned.settings


@pytest.mark.parametrize(
    ("values", "task"),
    [
        (lambda x: x.round(2), "regression"),
        (lambda x: (30 + 5 * x).round(), "regression"),
        (lambda x: (5 + x).round(), "classification"),
        (lambda x: pd.qcut(x, 26, labels=False), "classification"),
    ],
)
def test_the_values_decide_the_task_and_one_option_overrules_them(values, task):
    frame = pd.DataFrame(np.random.default_rng(0).normal(size=(900, 3)).round(3), columns=list("abc"))
    frame["d"] = values(frame.a + frame.b / 2)
    assert load_table(frame, label="d").task == task
    assert load_table(frame, label="d", task="regression").task == "regression"


def test_the_target_in_another_unit_is_left_out_and_rows_without_one_are_named():
    frame = pd.read_csv(pd.io.common.BytesIO(houses())).assign(log=lambda f: np.log(f.price))
    frame.loc[3, "price"] = np.nan
    data = load_table(frame, label="price")
    assert (data.origin.leaks, len(data), "Dropped 1 row" in repr(data)) == (["log"], 299, True)


@pytest.mark.parametrize(
    "fails",
    [
        lambda: choose_k(HOUSES, score="auc"),
        lambda: evaluate(HOUSES, Settings(cutoff="a=0.2")),
        lambda: load_table("iris", label="species", task="regression"),
        lambda: load_table(houses(), label="price", task="classification"),
    ],
)
def test_what_needs_the_other_kind_of_target_is_refused(fails):
    with pytest.raises(KNNLabError):
        fails()


def test_the_commands_with_a_test_file_and_a_saved_run(tmp_path, capsys, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for name, content in {"a.csv": houses(), "b.csv": houses(40, 1), "c.csv": houses(5, 2, with_price=False)}.items():
        (tmp_path / name).write_bytes(content)
    assert (
        main(["save", "a.csv", "--label", "price", "--test", "b.csv", "-o", "run.knnlab"])
        == main(["evaluate", "run.knnlab", "--cv", "5"])
        == 0
    )
    capsys.readouterr()
    main(["evaluate", "run.knnlab", "--json"])
    report, errors = json.loads(capsys.readouterr().out), evaluate(load_table("a.csv", "b.csv", label="price"))
    assert (report["task"], report["results"]) == (
        "regression",
        [{"k": 5, "total": 40, "rmse": errors.rmse, "mae": errors.mae, "r2": errors.r2}],
    )
    main(["predict", "a.csv", "c.csv", "--label", "price", "-o", "out.csv"])
    assert pd.read_csv("out.csv")["predicted price"].tolist() == pytest.approx(
        predict(load_table("a.csv", label="price"), "c.csv").labels
    )
