"""python -m benchmarks tuning [TABLE ...]: test scores after Tune against a random forest's, and Tune's time."""

import time
from pathlib import Path

import numpy as np
from sklearn.ensemble import RandomForestClassifier
from sklearn.metrics import accuracy_score

from benchmarks.timing import ms, row, table
from knn_core import Settings, evaluate, load_table, tune
from knn_core.experiment import Experiment

SEEDS = range(3)
SAMPLES = ("banknote", "iris", "wine", "breast_cancer", "penguins", "moons", "digits")


def measure(data, seed):
    plain = Settings(seed=seed)
    experiment = Experiment(data, plain)
    (train, known), (test, truth) = ((experiment.points(rows), data.labels[rows]) for rows in experiment.split)
    forest = RandomForestClassifier(n_jobs=-1, random_state=seed).fit(train, known)
    start = time.perf_counter()
    tuning = tune(data, plain)
    seconds = time.perf_counter() - start
    before, after = evaluate(data, plain), evaluate(data, tuning.settings)
    for_accuracy = after if tuning.score.name == "accuracy" else evaluate(data, tune(data, plain, "accuracy").settings)
    accuracies = before.accuracy, accuracy_score(truth, forest.predict(test)), for_accuracy.accuracy, after.accuracy
    return *accuracies, before.balanced_accuracy, after.balanced_accuracy, seconds


def main(*sources):
    accuracies = "Default", "Random forest", "Tuned for accuracy", "Tuned"
    table("Test accuracy, mean of three seeds", "Table", *accuracies, "Balanced: default", "Balanced: tuned", "Tune")
    lines = []
    for source in sources or SAMPLES:
        data = load_table(source, label=load_table(source).label)  # the likeliest label, if it is in doubt
        lines.append(np.mean([measure(data, seed) for seed in SEEDS], axis=0))
        row(Path(source).name, *(f"{score:.3f}" for score in lines[-1][:-1]), ms(lines[-1][-1]))
    row(f"Mean of {len(lines)}", *(f"{score:.3f}" for score in np.mean(lines, axis=0)[:-1]), "")
