"""Thirty visitors on one server: response times, and memory over ten minutes."""

import random
import statistics
import tempfile
import threading
import time
from concurrent.futures import ThreadPoolExecutor, wait
from pathlib import Path

import numpy as np
import psutil

from benchmarks.browser import APPS
from benchmarks.datasets import measurements_csv
from benchmarks.timing import ms, row, table
from pages.ui.choices import K_STOPS
from tests.support.servers import serve
from tests.support.visitor import NEAR, visiting

VISITORS, PAUSE, PATIENCE = 30, 2, 15


def crowd(server, behave, visitors):
    """Run `behave(number)` for each visitor. Returns their results, and the server's memory in MB twice a second."""
    memory, process = [], psutil.Process(server.pid)
    with ThreadPoolExecutor(visitors) as pool:
        futures = [pool.submit(behave, number) for number in range(visitors)]
        while wait(futures, 0.5).not_done:
            memory.append(process.memory_info().rss / 2**20)
    return [future.result() for future in futures], memory


def move_k(app, visitors, moves=20):
    """Each visitor has a rhythm of their own, and goes through K values in an order of their own."""

    def behave(number):
        rng, times = random.Random(number), []
        with visiting(server) as visitor:
            time.sleep(number * 0.2)
            visitor.run(timeout=300)
            visitor.idle(rng.random() * PAUSE)
            try:
                for k in rng.sample([k for k in K_STOPS if 5 < k <= 50], moves):
                    visitor.set("K", k)
                    times.append(visitor.run(timeout=PATIENCE))
                    visitor.idle(PAUSE - times[-1] if visitors > 1 else 0)
            except TimeoutError:
                return times, 1
            return times, len(visitor.errors)

    with serve(**APPS[app]) as server:
        results, memory = crowd(server, behave, visitors)
    return [seconds for times, _ in results for seconds in times], sum(errors for _, errors in results), max(memory)


def go_live(query):
    """Everyone opens a link at once, each with a seed of their own. Times are from that moment."""

    def behave(number):
        with visiting(server) as visitor:
            visitor.query = f"{query(number)}&seed={number + 1}"
            ready.wait(120)
            began = time.perf_counter()
            page = visitor.run(timeout=300)
            visitor.idle(300, until=lambda: min(map(len, visitor.frames.values())) >= NEAR)
            near = time.perf_counter() - began
            visitor.idle(300, until=lambda: not visitor.missing_ks(), quiet=0)
            assert not visitor.errors, visitor.errors
            return page, near, time.perf_counter() - began, visitor.frame_bytes

    ready = threading.Barrier(VISITORS)
    with serve() as server:
        with visiting(server) as teacher:  # a class does not meet a cold server
            teacher.run()
        results, memory = crowd(server, behave, VISITORS)
    return *np.max(results, axis=0), max(memory)


def live():
    samples = ["BankNote", "Iris", "Wine", "Penguins", "Moons", "Cars"]
    loads = {
        "BankNote": lambda _: "data=BankNote",
        "BankNote, with a point": lambda _: "data=BankNote&point=0.5,2",
        "Moons, shaded": lambda _: "data=Moons&shade=true",
        "Six samples": lambda number: f"data={samples[number % len(samples)]}",
    }
    columns = "Page", "The 5 nearest Ks", "All Ks", "Frames received", "Peak memory"
    table(f"{VISITORS} visitors on their own seeds: the last of them", "Link", *columns)
    for name, query in loads.items():
        *seconds, size, memory = go_live(query)
        row(name, *(f"{each:.1f} s" for each in seconds), f"{size / 1000:.0f} KB", f"{memory:.0f} MB")


def main():
    table(
        "Moving K every 2 s, measured at the websocket",
        "App",
        "Visitors",
        "Median",
        "p95",
        "Errors or over 15 s",
        "Peak memory",
    )
    for app, visitors in (("baseline", 1), ("ours", 1), ("ours", VISITORS), ("baseline", VISITORS)):
        times, errors, memory = move_k(app, visitors, moves=5 if (app, visitors) == ("baseline", VISITORS) else 20)
        waits = (ms(statistics.median(times)), ms(np.quantile(times, 0.95))) if times else ("–", "–")
        row({"ours": "KNN Lab"}.get(app, app), visitors, *waits, errors, f"{memory:.0f} MB")


def soak(minutes=10):
    """Visitors come and go, change every setting, walk the pages, and upload tables of up to 20,000 rows."""
    choices = {
        "K": K_STOPS,
        "Training share": range(50, 95, 5),
        "Normalize": [True, False],
        "Metric": ["Euclidean", "Manhattan", "Cosine"],
        "Weights": ["Uniform", "Distance"],
        "Data": ["BankNote", "Iris", "Wine", "Digits", "Penguins", "Moons"],
    }

    def behave(number):
        rng, times, errors = random.Random(number), [], []
        time.sleep(number * 0.2)
        while time.monotonic() < end:
            with visiting(server) as visitor:
                visitor.run()
                for _ in range(rng.randint(10, 40)):
                    visitor.idle(rng.uniform(2, 8))
                    if time.monotonic() > end:
                        break
                    if (move := rng.random()) < 0.05:
                        visitor.upload(rng.choice(files))
                    elif move < 0.2:
                        visitor.page = rng.choice(
                            ["", "", "data", "choose_k", "evaluate", "explain", "predict", "learn"]
                        )
                    else:
                        label = rng.choice(["K"] * 4 + list(choices))
                        visitor.set(label, rng.choice(choices[label]))
                    times.append(visitor.run())
                errors += visitor.errors
        return times, errors

    with tempfile.TemporaryDirectory() as folder, serve() as server:
        files = [
            measurements_csv(Path(folder) / "t.csv", rows, 8, rows).read_bytes() for rows in (300, 1000, 5000, 20_000)
        ]
        end = time.monotonic() + 60 * minutes
        results, memory = crowd(server, behave, VISITORS)
    times, errors = ([item for result in results for item in result[part]] for part in (0, 1))
    table(
        f"{minutes} minutes of mixed use by {VISITORS} visitors",
        "Reruns",
        "Errors",
        "Median",
        "p95",
        "Peak MB in each fifth of the run",
    )
    peaks = ", ".join(f"{part.max():.0f}" for part in np.array_split(memory, 5))
    row(f"{len(times):,}", len(errors), ms(statistics.median(times)), ms(np.quantile(times, 0.95)), peaks)
    assert not errors, errors[:3]
