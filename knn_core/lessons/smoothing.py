"""Compute the lesson on regression: steps that smooth out as K grows, compared with a straight line."""

from dataclasses import dataclass, replace

import numpy as np

from knn_core.analysis.regions import PAIR, View, make_view, surface
from knn_core.analysis.sweep import sweep
from knn_core.arrays import Floats
from knn_core.experiment import Experiment
from knn_core.settings import Settings
from knn_core.splits.plan import Plan
from knn_core.tables.load import load_table
from knn_core.tables.synthetic import wave_csv
from knn_core.tasks.scores import RMSE

ROWS = 60


@dataclass(frozen=True)
class Smoothing:
    """This holds the predicted curve and its error for each K. Entry i is for K = i + 1.

    The error is the root mean squared error (RMSE) on the test rows.
    """

    view: View
    curves: list[Floats]
    rmse: Floats
    line: Floats  # slope and intercept
    line_rmse: float


def smoothing(seed: int) -> Smoothing:
    """Fit KNN with every K, and a least-squares line, to noisy points on a wave."""
    dataset = replace(load_table(wave_csv(ROWS, 0.4, 2 * seed), wave_csv(1000, 0.4, 2 * seed + 1)), plan=Plan())
    experiment = Experiment(dataset, Settings(ROWS))
    view = replace(make_view(experiment, PAIR, (0,)), train=np.arange(ROWS))
    x, y = view.spots.T
    line = np.polyfit(x[:ROWS], y[:ROWS], 1)
    line_rmse = RMSE.of(np.polyval(line, x[ROWS:]), y[ROWS:])
    curves = [surface(view, k) for k in range(1, ROWS + 1)]
    return Smoothing(view, curves, sweep(experiment).curve(RMSE), line, line_rmse)
