"""A class uploads its own files to one hosted server, while one visitor on BankNote keeps moving K (Linux)."""

import itertools
import re
import tempfile
import threading
import time
from pathlib import Path

import numpy as np
import pandas as pd

from benchmarks.crowd import crowd
from benchmarks.datasets import clustered, measurements_csv
from benchmarks.timing import ms, row, table
from pages.ui.choices import K_STOPS
from tests.support.servers import serve
from tests.support.visitor import visiting

_MOST_SECONDS = 900


def categories(path, seed):
    rng = np.random.default_rng(seed)
    columns = {name: np.char.add(name[0], rng.integers(0, 50, 24_000).astype(str)) for name in ("shop", "item")}
    return pd.DataFrame(columns | {"class": rng.choice(["bought", "returned"], 24_000)}).to_csv(index=False).encode()


def many_classes(path, seed):
    points, labels = clustered(199_000, 3, classes=100, seed=seed)
    return pd.DataFrame(points.round(3)).add_prefix("f").assign(label=labels).to_csv(index=False).encode()


def measurements(rows, features):
    return lambda path, seed: measurements_csv(path, rows, features, seed).read_bytes()


def open_curves(visitor):
    visitor.page = "evaluate"
    visitor.run(_MOST_SECONDS)
    visitor.choose_tab("Curves")
    visitor.run(_MOST_SECONDS)


def tune(visitor):
    visitor.page = "choose_k"
    visitor.run(_MOST_SECONDS)
    visitor.run(_MOST_SECONDS, click="Tune")


def every_page(visitor):
    for visitor.page in ("data", "choose_k", "evaluate", "explain", "predict"):
        visitor.run(_MOST_SECONDS)


# name: (visitors, the file of each, what they do after the Playground)
LOADS = {
    "30 x 0.4 MB, two columns of 50 categories": (30, categories, None),
    "30 x 5 MB": (30, measurements(75_000, 8), None),
    "6 x 20 MB": (6, measurements(190_000, 12), None),
    "1,240 x 2,000, every page": (1, measurements(1240, 1999), every_page),
    "Curves on 199,000 rows of 100 classes": (1, many_classes, open_curves),
    "Two tune on 100,000 x 8": (2, measurements(100_000, 8), tune),
}


def run_load(visitors, make, then):
    """Seconds until each has a Playground, the bystander's K moves, the peak in MB, and what went wrong."""
    with tempfile.TemporaryDirectory() as folder:
        files = [make(Path(folder) / "table.csv", seed) for seed in range(visitors)]
    ready, finished, moves = threading.Barrier(visitors + 1), [], []

    def behave(number):
        with visiting(server) as visitor:
            visitor.run()
            ready.wait(120)
            if number == visitors:
                return 0, stand_by(visitor)
            try:
                began = time.perf_counter()
                visitor.upload(files[number])
                visitor.run(_MOST_SECONDS)
                seconds = time.perf_counter() - began
                faults = [] if visitor.board else visitor.alerts() or ["no Playground"]
                visitor.idle(_MOST_SECONDS, until=lambda: not visitor.missing_ks())
                if then:
                    then(visitor)
                return seconds, faults + visitor.errors
            finally:
                finished.append(number)

    def stand_by(visitor):
        for k in itertools.islice(itertools.cycle(K_STOPS), 2 * _MOST_SECONDS):
            if len(finished) == visitors:
                break
            visitor.set("K", k)
            moves.append(visitor.run())
            visitor.idle(0.5)
        return visitor.errors

    with serve() as server:
        results, _ = crowd(server, behave, visitors + 1)
        peak = int(re.search(r"VmHWM:\s*(\d+)", Path(f"/proc/{server.pid}/status").read_text())[1]) / 1024
    return [seconds for seconds, _ in results[:-1]], moves, peak, {fault for _, faults in results for fault in faults}


def main(*numbers):
    table(
        "Own files on one server", "Load", "Playground: first, last", "Bystander's K move, p95", "Peak memory", "Faults"
    )
    for number, (name, load) in enumerate(LOADS.items()):
        if not numbers or str(number) in numbers:
            seconds, moves, peak, faults = run_load(*load)
            waits = f"{min(seconds):.1f} s, {max(seconds):.1f} s"
            row(name, waits, ms(np.quantile(moves, 0.95)), f"{peak:.0f} MB", "; ".join(faults) or "none")
