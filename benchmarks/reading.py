"""Reading a clean file, against plain pandas.read_csv."""

import subprocess
import sys
import tempfile
from pathlib import Path

import pandas as pd

from benchmarks.datasets import measurements_csv, pixels_csv
from benchmarks.timing import ms, race, ratio, row, table
from knn_core import load_table

# A process of its own, because the peak counts from the start and includes what Arrow allocates.
_PEAK = """
import sys, knn_core
peak = lambda: int(next(line for line in open("/proc/self/status") if "VmHWM" in line).split()[1])
knn_core.load_table("x,c\\n1.5,é\\n2,b".encode())
before = peak()
knn_core.load_table(sys.argv[1])
print((peak() - before) // 1024)
"""


def main():
    table("Reading a clean file", "Table", "File", "KNN Lab", "pandas", "Our time / theirs", "Our peak memory")
    with tempfile.TemporaryDirectory() as folder:
        for rows, columns in (
            (100_000, 20),
            (1_000_000, 20),
            (2000, 785),
            (20_000, 785),
            (60_000, 785),
            (200_000, 785),
        ):
            path = Path(folder) / "table.csv"
            measurements_csv(path, rows, columns - 1) if columns < 100 else pixels_csv(path, rows)
            _report(path, rows, columns)


def _report(path, rows, columns):
    header = 0 if columns < 100 else None
    times, answers = race(
        {"ours": lambda: len(load_table(path)), "pandas": lambda: len(pd.read_csv(path, header=header))}, 5
    )
    assert answers["ours"] == answers["pandas"] == rows
    peak = subprocess.run([sys.executable, "-c", _PEAK, path], capture_output=True, text=True).stdout.strip() or "?"
    size = f"{path.stat().st_size / 2**20:.0f} MB"
    row(
        f"{rows:,} x {columns}",
        size,
        ms(times["ours"]),
        ms(times["pandas"]),
        ratio(times["ours"], times["pandas"]),
        f"{peak} MB",
    )
