"""Choosing K for a number to predict, against scikit-learn."""

import numpy as np
import pandas as pd
from sklearn.model_selection import GridSearchCV
from sklearn.neighbors import KNeighborsRegressor
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from benchmarks.timing import ms, race, ratio, row, table
from knn_core import Settings, choose_k, load_table
from knn_core.experiment import Experiment
from knn_core.splits.plan import folds


def main():
    """K = 1 to 50 in five folds, with the scaling refitted in each."""
    table("Cross-validating a number", "Data", "KNN Lab", "GridSearchCV", "Largest difference in RMSE")
    for rows, features in ((1000, 4), (5000, 8)):
        points = np.random.default_rng(rows).normal(size=(rows, features + 1))
        points[:, -1] = np.sin(points[:, 0]) + points[:, 1] + points[:, -1] / 3
        data = load_table(pd.DataFrame(points), label=features)
        train = Experiment(data, Settings()).train
        grid = GridSearchCV(
            make_pipeline(StandardScaler(), KNeighborsRegressor()),
            {"kneighborsregressor__n_neighbors": range(1, 51)},
            scoring="neg_mean_squared_error",
            cv=list(folds(data.strata[train], 5, 0)),
            refit=False,
            n_jobs=-1,
        )
        contenders = {
            "ours": lambda d=data: choose_k(d, max_k=50).scores,
            "theirs": lambda d=data, t=train, g=grid: np.sqrt(
                -g.fit(d.values[t], d.targets[t]).cv_results_["mean_test_score"]
            ),
        }
        times, answers = race(contenders, 3)
        difference = f"{np.abs(answers['ours'] - answers['theirs']).max():.1e}"
        row(f"{rows:,} x {features}", ms(times["ours"]), ratio(times["theirs"], times["ours"]), difference)
