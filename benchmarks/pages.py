"""Every page and command, timed on BankNote, two generated tables, and any files given."""

import subprocess
import sys
import tempfile
from pathlib import Path

from benchmarks.datasets import measurements_csv
from benchmarks.timing import ms, race, ratio, row, table
from tests.support.servers import ROOT, serve
from tests.support.visitor import visiting

PAGES = ("", "data", "choose_k", "evaluate", "explain", "predict")
ON_REQUEST = ("Cross-validate", "Tune", "Measure feature importance", "Reshuffle 30 times")

_USUAL_SCRIPT = """
import sys, pandas as pd
from sklearn.model_selection import train_test_split
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
table = pd.read_csv(sys.argv[1])
train, test, known, truth = train_test_split(table.iloc[:, :-1], table.iloc[:, -1], train_size=0.7)
print(make_pipeline(StandardScaler(), KNeighborsClassifier(n_jobs=-1)).fit(train, known).score(test, truth))
"""


def time_pages(path):
    """First visit / K move for each page, then the tabs and buttons. A star marks work that waited for a click."""
    cells = {}
    with serve() as server, visiting(server) as visitor:
        visitor.run()
        visitor.upload(path.read_bytes())

        def opened(name):
            seconds = visitor.run()
            buttons = [
                element.label for kind, element in visitor.elements if kind == "button" and element.label in ON_REQUEST
            ]
            cells[name] = ms(seconds)
            for label in buttons:
                cells[label if label == ON_REQUEST[1] else name] = (
                    f"{ms(seconds)}, then " if label != ON_REQUEST[1] else ""
                ) + f"{ms(visitor.run(900, label))}*"

        for k, page in enumerate(PAGES, 6):
            visitor.page = page
            opened(page or "playground")
            visitor.set("K", k)
            cells[page or "playground"] += f" / {ms(visitor.run())}"
        for tab in ("Curves", "Features", "Reshuffles", "Take it away"):
            visitor.page = "evaluate"
            visitor.choose_tab(tab)
            opened(f"evaluate: {tab}")
        assert not visitor.errors, visitor.errors
    return cells


def time_commands(path, folder, compare):
    def run(*words):
        return lambda: subprocess.run([sys.executable, *map(str, words)], check=True, capture_output=True)

    commands = {
        "inspect": [path],
        "evaluate": [path],
        "evaluate --cv 5": [path],
        "predict": [path, path, "-o", folder / "out.csv"],
    }
    contenders = {f"`{name}`": run("-m", "knn_core", *name.split(), *words) for name, words in commands.items()}
    times, _ = race(contenders | ({"usual": run("-c", _USUAL_SCRIPT, path)} if compare else {}), 3)
    usual = ratio(times.pop("usual", None), times["`evaluate`"])
    return {name: ms(seconds) for name, seconds in times.items()} | {"`evaluate` against a scikit-learn script": usual}


def main(*files):
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        own = [ROOT / "data" / "banknote.csv", measurements_csv(folder / "100,000 x 8", 100_000, 8)]
        paths = [*own, *map(Path, files)]
        columns = [time_pages(path) | time_commands(path, folder, path in own) for path in paths]
    table("Pages (first visit / K move, on the server) and commands", "", *(path.name for path in paths))
    for measure in columns[0]:
        row(measure, *(column[measure] for column in columns))

    with serve() as server:
        lessons = []
        for number in (1, *range(1, 10)):
            with visiting(server) as visitor:
                visitor.page, visitor.query = "learn", f"lesson={number}"
                lessons.append(visitor.run())
    print(f"\nLessons 1 to 9, first visit: {', '.join(map(ms, lessons[1:]))}.")
