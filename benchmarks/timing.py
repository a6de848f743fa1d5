"""Timing and printing, shared by every benchmark."""

import random
import statistics
import time


def race(contenders, rounds):
    """Median seconds and last answer of each function, taking turns so that all meet the same machine."""
    times, answers = {name: [] for name in contenders}, {}
    order = list(contenders.items())
    for _ in range(rounds):
        random.shuffle(order)  # whoever follows a memory-hungry peer pays for fresh pages
        for name, run in order:
            time.sleep(0.12)  # the last contender's OpenMP or BLAS threads spin for a while
            laps, began = [], time.perf_counter()
            while not laps or time.perf_counter() - began < 0.1:
                start = time.perf_counter()
                answers[name] = run()
                laps.append(time.perf_counter() - start)
            times[name].append(statistics.median(laps))
    return {name: statistics.median(laps) for name, laps in times.items()}, answers


def table(title, *columns):
    print(f"\n### {title}\n")
    row(*columns)
    row(*["---"] * len(columns))


def row(*cells):
    print("| " + " | ".join(map(str, cells)) + " |", flush=True)


def ms(seconds):
    return f"{seconds * 1000:,.{1 if seconds < 0.02 else 0}f} ms"


def ratio(theirs, ours):
    return (
        "–" if theirs is None else f"{theirs / ours:,.{2 if theirs < 2 * ours else 1 if theirs < 50 * ours else 0}f}x"
    )
