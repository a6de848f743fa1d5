"""What each trick in the engine is worth: the same job with the trick swapped for its plain form."""

from unittest.mock import patch

import numpy as np

from benchmarks.datasets import clustered
from benchmarks.release import graded
from benchmarks.timing import ms, race, ratio, row, table
from knn_core import KNNClassifier
from knn_core.search.speed.copies import Copies


def _plain_norm(_metric, differences):
    return np.sqrt(np.square(differences, out=differences).sum(axis=0))


# trick: (the name under knn_core.search, its plain form, the data, K)
TRICKS = {
    "Screening": ("index.screening_pays", lambda _: False, clustered(6000, 16), 5),
    "Screening a KD-tree's leaves": ("speed.cost._screened_tree_cost", lambda *_: np.inf, clustered(50_000, 6), 100),
    "Stand-ins for copies": ("index.surplus_copies", lambda *_: Copies(*np.empty((2, 0), int)), graded(30_000, 2), 5),
    "Sums of squares by einsum": ("metrics.Metric.norm", _plain_norm, clustered(6000, 16), 100),
}


def main():
    table("Fit and predict without one trick", "Trick", "Data", "K", "With it", "Without / with")
    for trick, (name, plain, (points, labels), k) in TRICKS.items():
        _report(trick, f"knn_core.search.{name}", plain, points, labels, k)


def _report(trick, name, plain, points, labels, k):
    def run():
        count = len(points) // 5
        return KNNClassifier(k).fit(points[count:], labels[count:]).predict(points[:count])

    def run_plainly():
        with patch(name, plain):
            return run()

    times, answers = race({"with": run, "without": run_plainly}, 7)
    assert (answers["with"] == answers["without"]).all()
    row(trick, f"{len(points):,} x {points.shape[1]}", k, ms(times["with"]), ratio(times["without"], times["with"]))
