"""This checkout against an earlier commit: the same numbers, and the time each takes.

python -m benchmarks release [COMMIT]. Each version runs in a process of its own, and they take turns.
"""

import io
import itertools
import pickle
import statistics
import subprocess
import sys
import tarfile
import tempfile
import time
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path

import numpy as np

from benchmarks.datasets import clustered, uniform
from benchmarks.timing import ms, row, table

ROOT = Path(__file__).resolve().parents[1]
FIRST_RELEASE, LAST_RELEASE = "2fd39ea", "e6a5efb"

_WORKER = """
import pickle, sys
sys.path[:0] = sys.argv[1:]
from benchmarks import release
while True:
    try:
        name, arguments = pickle.load(sys.stdin.buffer)
    except EOFError:
        break
    pickle.dump(getattr(release, name)(*arguments), sys.stdout.buffer)
    sys.stdout.flush()
"""


@contextmanager
def checkout(commit):
    """The folder of that commit, without its own benchmarks."""
    archive = subprocess.run(["git", "archive", commit], cwd=ROOT, check=True, capture_output=True).stdout
    with tempfile.TemporaryDirectory() as folder, tarfile.open(fileobj=io.BytesIO(archive)) as files:
        files.extractall(folder, [file for file in files if not file.name.startswith("benchmarks")], filter="data")
        yield Path(folder)


@contextmanager
def worker(folder):
    """Calls functions of this module with the `knn_core` that is in `folder`."""
    command = [sys.executable, "-c", _WORKER, folder, ROOT]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as process:

        def call(function, *arguments):
            pickle.dump((function.__name__, arguments), process.stdin)
            process.stdin.flush()
            return pickle.load(process.stdout)

        yield call


def samples():
    from knn_core.tables.samples import SAMPLES

    return list(SAMPLES)


def numbers(sample):
    """The confusion table, the cross-validation and some predictions under every combination of settings."""
    from knn_core import Settings, choose_k, evaluate, load_table, predict, tune

    data, found = load_table(sample), []
    choices = itertools.product(
        ["zscore", "minmax", "whiten", "none"],
        ["euclidean", "manhattan", "chebyshev", "minkowski", "cosine"],
        ["uniform", "distance", "squared"],
        ["shared", "nearest", "first_seen", "smallest"],
        [False, True],
    )
    for number, (scale, metric, weights, ties, balance) in enumerate(choices):
        k, share = (1, 2, 5, 16, 41)[number % 5], (0.7, 0.5, 0.9)[number % 7 % 3]
        settings = Settings(k, share, number % 11, scale, metric, 3, weights, ties, balance)
        scores = evaluate(data, settings)
        found.append(scores.confusion.tolist() if data.task == "classification" else round(scores.rmse, 9))
        if number % 13 == 0:
            found.append(choose_k(data, settings).scores.round(9).tolist())
            found.append(predict(data, sample, settings).csv())
        if number % 97 == 0:
            found.append(repr(tune(data, settings).settings))
            found.append(evaluate(data, replace(settings, learn=("weights", "map")[number % 2])).verdict)
    return found


def seconds(job, make, rows, features, queries, k, metric):
    from knn_core import KNNClassifier
    from knn_core.raster.painter import paint
    from knn_core.raster.plane import Plane

    points, labels = make(rows + queries, features)
    train, known, asked = points[queries:], labels[queries:], points[:queries]

    def run():
        model = KNNClassifier(k, metric).fit(train, known)
        if job == "regions":
            return paint(model, Plane(train.min(axis=0), *np.diag(np.ptp(train, axis=0) / 511), 512))
        return getattr(model, job)(asked)

    laps, began = [], time.perf_counter()
    while not laps or time.perf_counter() - began < 0.25:
        start = time.perf_counter()
        run()
        laps.append(time.perf_counter() - start)
    return statistics.median(laps)


def graded(rows, features):
    """Answers on a scale of 1 to 5: copies and ties everywhere."""
    points, labels = clustered(rows, features)
    return points.round().clip(-2, 2), labels


JOBS = [
    ("predict", clustered, 1000, 4, 400, 5, "euclidean"),
    ("predict", clustered, 1257, 64, 540, 5, "euclidean"),
    ("predict", uniform, 15_000, 16, 5000, 5, "euclidean"),
    ("predict", uniform, 15_000, 16, 5000, 5, "manhattan"),
    ("predict", clustered, 60_000, 16, 10_000, 5, "euclidean"),
    ("predict", clustered, 30_000, 100, 5000, 5, "euclidean"),
    ("predict", uniform, 15_000, 784, 2000, 5, "euclidean"),
    ("predict", clustered, 60_000, 784, 5000, 5, "euclidean"),
    ("predict", uniform, 100_000, 2, 30_000, 5, "euclidean"),
    ("predict", clustered, 100_000, 4, 30_000, 5, "euclidean"),
    ("predict", uniform, 1_000_000, 2, 200_000, 5, "euclidean"),
    ("predict", clustered, 1_000_000, 4, 200_000, 5, "euclidean"),
    ("predict", graded, 50_000, 4, 10_000, 5, "euclidean"),
    ("predict_each_k", clustered, 800, 8, 200, 50, "euclidean"),
    ("predict_each_k", uniform, 800, 4, 200, 50, "euclidean"),
    ("predict_each_k", graded, 20_000, 6, 5000, 100, "euclidean"),
    ("regions", clustered, 1000, 2, 0, 5, "euclidean"),
    ("regions", uniform, 1000, 2, 0, 15, "euclidean"),
    ("regions", clustered, 50_000, 2, 0, 5, "euclidean"),
    ("regions", uniform, 50_000, 2, 0, 15, "euclidean"),
    ("regions", graded, 5000, 2, 0, 15, "euclidean"),
]


def main(commit=LAST_RELEASE, part="both"):
    with checkout(commit) as folder, worker(folder) as then, worker(ROOT) as now:
        if part != "times":
            table(f"The same numbers as {commit}", "Sample", "Results", "That differ")
            for sample in then(samples):
                pairs = list(zip(then(numbers, sample), now(numbers, sample), strict=True))
                row(sample, len(pairs), sum(old != new for old, new in pairs))
        if part != "numbers":
            table(f"Time against {commit}", "Job", "Data", "K", "Now", "Now / then")
            for job in JOBS:
                name, make, rows, features, _, k, metric = job
                laps = [(then(seconds, *job), now(seconds, *job)) for _ in range(7)]
                slower = statistics.median(new / old for old, new in laps)
                data = f"{make.__name__}, {rows:,} x {features}" + (", Manhattan" if metric == "manhattan" else "")
                row(name, data, k, ms(statistics.median(new for _, new in laps)), f"{slower:.2f}")
