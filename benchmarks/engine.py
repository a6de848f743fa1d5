"""Fit and predict against scikit-learn, SciPy, pykdtree and faiss, each with all cores."""

import tracemalloc

import faiss
import numpy as np
from pykdtree.kdtree import KDTree
from scipy.spatial import cKDTree
from sklearn.model_selection import GridSearchCV
from sklearn.neighbors import KNeighborsClassifier

from benchmarks.datasets import clustered, uniform
from benchmarks.timing import ms, race, ratio, row, table
from knn_core import KNNClassifier, load_table
from knn_core.raster.painter import paint
from knn_core.raster.plane import Plane
from knn_core.splits.plan import folds


def sample(name):
    data = load_table(name)
    order = np.random.default_rng(0).permutation(len(data))
    values = data.values[order]
    return np.ascontiguousarray((values - values.mean(0)) / np.where(values.std(0) > 0, values.std(0), 1)), data.labels[
        order
    ]


def vote(labels, rows):
    """What a user of a bare index has to add."""
    neighbours = labels.astype(np.int8).take(rows.T)
    return np.argmax([(neighbours == label).sum(axis=0, dtype=np.int16) for label in range(labels.max() + 1)], axis=0)


def flat_index(train, queries, k, metric):
    index = faiss.IndexFlat(train.shape[1], faiss.METRIC_L1 if metric == "manhattan" else faiss.METRIC_L2)
    index.add(train.astype(np.float32))
    return index.search(queries.astype(np.float32), k)[1]


def peers(train, labels, queries, k, metric="euclidean"):
    def scikit_learn(jobs):
        return lambda: KNeighborsClassifier(k, metric=metric, n_jobs=jobs).fit(train, labels).predict(queries)

    # On small jobs scikit-learn is faster without its thread pool, so it gets the better of the two.
    found = {"scikit-learn": scikit_learn(-1 if len(queries) > 2000 else None)}
    if train.shape[1] <= 4:
        found["cKDTree"] = lambda: vote(labels, cKDTree(train).query(queries, k, workers=-1)[1])
        found["pykdtree"] = lambda: vote(labels, KDTree(train).query(queries, k)[1])
    if len(train) * len(queries) < 1e9:
        found["faiss"] = lambda: vote(labels, flat_index(train, queries, k, metric))
    return found


def check(answers, ours):
    """Peers settle distance ties their own way, and faiss rounds to float32, so a few rows may differ."""
    agreement = min((answer == answers[ours]).mean() for answer in answers.values())
    assert agreement > 0.995, agreement
    return f"{agreement:.2%}"


PEERS = ("scikit-learn", "cKDTree", "pykdtree", "faiss")


def predictions():
    table(
        "Fit and predict, K = 5",
        "Data (training x features, queries)",
        "KNN Lab",
        *PEERS,
        "auto / our best",
        "Agree",
        "Extra memory",
    )
    jobs = [
        ("BankNote", lambda: sample("banknote"), 412, "euclidean"),
        ("Digits", lambda: sample("digits"), 540, "euclidean"),
    ]
    sizes = [
        (1000, 4, 400),
        (15_000, 16, 5000),
        (60_000, 16, 10_000),
        (30_000, 100, 5000),
        (15_000, 784, 2000),
        (60_000, 784, 5000),
    ]
    sizes += [(100_000, 2, 30_000), (100_000, 4, 30_000), (1_000_000, 2, 200_000), (1_000_000, 4, 200_000)]
    for rows, features, queries, metric in [(*size, "euclidean") for size in sizes] + [(15_000, 16, 5000, "manhattan")]:
        for make in (clustered, uniform):
            name = make.__name__ + (", Manhattan" if metric == "manhattan" else "")
            jobs.append((name, lambda make=make, size=(rows + queries, features): make(*size), queries, metric))
    for name, make, count, metric in jobs:
        points, labels = make()
        _predict_row(name, points[count:], labels[count:], points[:count], metric)


def _predict_row(name, train, labels, queries, metric):
    def ours(algorithm):
        return lambda: (
            KNNClassifier(5, metric, ties="smallest", algorithm=algorithm).fit(train, labels).predict(queries)
        )

    # A method that is hopeless at this size (brute force on a million rows, a tree in 784 dimensions) is not run.
    methods = ["brute"] * (len(train) <= 100_000) + ["kd_tree", "ball_tree"] * (train.shape[1] <= 4)
    contenders = {method: ours(method) for method in ["auto", *methods]} | peers(train, labels, queries, 5, metric)
    times, answers = race(contenders, 3)
    tracemalloc.start()
    contenders["auto"]()
    extra = max(tracemalloc.get_traced_memory()[1] - train.nbytes, 0)
    tracemalloc.stop()
    row(
        f"{name}, {len(train):,} x {train.shape[1]}, {len(queries):,}",
        ms(times["auto"]),
        *(ratio(times.get(peer), times["auto"]) for peer in PEERS),
        f"{times['auto'] / min(times[method] for method in methods):.2f}",
        check(answers, "auto"),
        f"{extra / 2**20:.0f} MB",
    )


def regions():
    table("512 x 512 regions", "Data", "K", "KNN Lab", *PEERS[:3], "Agree")
    banknote, classes = sample("banknote")
    sets = {"BankNote, 1,000": (np.ascontiguousarray(banknote[:1000, :2]), classes[:1000])}
    sets |= {f"{make.__name__}, {rows:,}": make(rows, 2) for rows in (1000, 50_000) for make in (clustered, uniform)}
    for name, (train, labels) in sets.items():
        for k in (5, 15):
            _regions_row(name, train, labels, k)


def _regions_row(name, train, labels, k):
    plane = Plane(train.min(axis=0), *np.diag(np.ptp(train, axis=0) / 511), 512)
    pixels = np.ascontiguousarray(plane.at(*np.indices((512, 512)).reshape(2, -1)))
    contenders = {"ours": lambda: paint(KNNClassifier(k, ties="smallest").fit(train, labels), plane)[0].ravel()}
    contenders |= {peer: run for peer, run in peers(train, labels, pixels, k).items() if peer != "faiss"}
    times, answers = race(contenders, 3)
    row(name, k, ms(times["ours"]), *(ratio(times[peer], times["ours"]) for peer in PEERS[:3]), check(answers, "ours"))


def cross_validation():
    table(
        "5-fold cross-validation, K = 1..50",
        "Data",
        "KNN Lab",
        "GridSearchCV",
        "One `kneighbors` a fold",
        "Largest difference",
    )
    for name, (points, labels) in {
        "BankNote": sample("banknote"),
        "clustered": clustered(1000, 8),
        "uniform": uniform(1000, 4),
    }.items():
        _validation_row(f"{name}, 1,000 x {points.shape[1]}", points[:1000], labels[:1000])


def _validation_row(name, points, labels):
    splits = list(folds(labels, 5, 0))

    def validate(each_k):
        return lambda: np.mean(
            [(each_k(points[a], labels[a], points[b]) == labels[b]).mean(axis=1) for a, b in splits], axis=0
        )

    def by_hand(train, known, queries):
        rows = KNeighborsClassifier(50).fit(train, known).kneighbors(queries, return_distance=False)
        return (known[rows][:, :, None] == np.arange(labels.max() + 1)).cumsum(axis=1).argmax(axis=2).T

    grid = GridSearchCV(KNeighborsClassifier(), {"n_neighbors": range(1, 51)}, cv=splits, n_jobs=-1, refit=False)
    contenders = {
        "ours": validate(
            lambda train, known, queries: KNNClassifier(50, ties="smallest").fit(train, known).predict_each_k(queries)
        ),
        "grid": lambda: grid.fit(points, labels).cv_results_["mean_test_score"],
        "by hand": validate(by_hand),
    }
    times, answers = race(contenders, 5)
    gap = max(np.abs(answer - answers["ours"]).max() for answer in answers.values())
    assert gap < 0.003, gap
    row(
        name,
        ms(times["ours"]),
        ratio(times["grid"], times["ours"]),
        ratio(times["by hand"], times["ours"]),
        f"{gap:.4f}",
    )


def main():
    cross_validation()
    regions()
    predictions()
