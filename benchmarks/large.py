"""Large tables: each page against an earlier commit's, leave-one-out with a gap, and the search at K = 100."""

import tempfile
from dataclasses import replace
from pathlib import Path

import numpy as np
from pykdtree.kdtree import KDTree

from benchmarks.datasets import clustered, measurements_csv, uniform
from benchmarks.release import FIRST_RELEASE, ROOT, checkout
from benchmarks.timing import ms, race, ratio, row, table
from knn_core import KNNClassifier, choose_k, load_table
from tests.support.servers import serve, streamlit_command
from tests.support.visitor import visiting

# job: (page, tab, the buttons that it may wait for)
JOBS = {
    "Upload to the complete Playground": ("", None, []),
    "Choose K": ("choose_k", None, ["Cross-validate"]),
    "Tune": ("choose_k", None, ["Tune", "Find the best settings"]),
    "Evaluate": ("evaluate", None, []),
    "Features": ("evaluate", "Features", ["Measure feature importance"]),
    "Reshuffles": ("evaluate", "Reshuffles", ["Reshuffle 30 times"]),
}


def time_jobs(folder, content):
    with serve(streamlit_command(folder / "app.py"), folder, {"PYTHONPATH": str(folder)}) as server:
        with visiting(server) as visitor:
            visitor.run()
            visitor.upload(content)
            times = []
            for visitor.page, tab, buttons in JOBS.values():
                if tab:
                    visitor.choose_tab(tab)
                times.append(visitor.run())
                for button in {element.label for kind, element in visitor.elements if kind == "button"} & {*buttons}:
                    times[-1] += visitor.run(900, button)
        assert not visitor.errors, visitor.errors
    return times


def pages(commit, path):
    with checkout(commit) as folder:
        times = [time_jobs(version, path.read_bytes()) for version in (folder, ROOT)]
    table(f"{path.name} against {commit}, at the websocket", "Job", "Then", "Now", "Ratio")
    for job, then, now in zip(JOBS, *times, strict=True):
        row(job, ms(then), ms(now), ratio(then, now))


def gap(path):
    clean = load_table(path)
    values = clean.values.copy(order="K")
    values[:10, 0] = np.nan
    tables = {"clean": clean, "gaps": replace(clean, values=values)}
    times, _ = race({name: lambda data=data: choose_k(data, folds="loo") for name, data in tables.items()}, 1)
    print(
        f"\nLeave-one-out: {ms(times['clean'])}, and with empty cells {ratio(times['gaps'], times['clean'])} as long."
    )


def search():
    table("Fit and find 100 neighbours", "Data (training x features, queries)", "KNN Lab", "pykdtree")
    for make in (clustered, uniform):
        for rows, features in ((140_000, 4), (70_000, 6), (70_000, 8)):
            points, labels = make(rows + 30_000, features)
            train, known, queries = points[:rows], labels[:rows], points[rows:]
            contenders = {
                "ours": lambda t=train, y=known, q=queries: KNNClassifier(100).fit(t, y).kneighbors(q),
                "pykdtree": lambda t=train, q=queries: KDTree(t).query(q, 100),
            }
            times, _ = race(contenders, 3)
            data = f"{make.__name__}, {rows:,} x {features}, 30,000"
            row(data, ms(times["ours"]), ratio(times["pykdtree"], times["ours"]))


def main(commit=FIRST_RELEASE, *files):
    with tempfile.TemporaryDirectory() as folder:
        path = measurements_csv(Path(folder) / "100,000 x 8", 100_000, 8)
        for timed in (path, *map(Path, files)):
            pages(commit, timed)
        gap(path)
    search()
