"""Files at and past the hosted limits, with the server's peak memory (Linux).

To try them under a real cap, run this inside a container or control group.
"""

import re
import tempfile
from pathlib import Path

import numpy as np
import pandas as pd

from benchmarks.crowd import crowd
from benchmarks.datasets import measurements_csv, pixels_csv
from benchmarks.pages import PAGES
from benchmarks.timing import ms, row, table
from tests.support.servers import serve
from tests.support.visitor import visiting


def files(path):
    rng = np.random.default_rng(0)
    yield "200,000 x 4", measurements_csv(path, 200_000, 3).read_bytes()
    header = ",".join(["label", *(f"pixel {number}" for number in range(784))])
    yield "3,100 x 785", f"{header}\n{pixels_csv(path, 3100).read_text()}".encode()
    answers = pd.DataFrame(rng.integers(0, 10, (25_000, 99))).add_prefix("q").assign(label=rng.integers(0, 100, 25_000))
    yield "25,000 x 100, 100 classes", answers.to_csv(index=False).encode()
    answers[:12_000].to_excel(path.with_suffix(".xlsx"), index=False)
    yield "12,000 x 100 workbook", path.with_suffix(".xlsx").read_bytes()
    yield "Too many cells", pixels_csv(path, 10_000).read_bytes()


def main():
    table("Two visitors upload at once and open every page", "File", "Playground", "Peak memory", "Outcome")
    with tempfile.TemporaryDirectory() as folder:
        for name, content in files(Path(folder) / "table.csv"):
            _report(name, content)


def _report(name, content):
    def behave(_):
        with visiting(server) as visitor:
            visitor.run()
            visitor.upload(content)
            seconds, alerts = visitor.run(600), visitor.alerts()
            for page in PAGES[1:]:
                visitor.page = page
                visitor.run(600)
            return seconds, visitor.errors or ["refused" for alert in alerts if "over the limit" in alert]

    with serve() as server:
        results, _ = crowd(server, behave, 2)
        peak = int(re.search(r"VmHWM:\s*(\d+)", Path(f"/proc/{server.pid}/status").read_text())[1]) / 1024
    outcomes = {outcome for _, found in results for outcome in found}
    row(name, ms(max(seconds for seconds, _ in results)), f"{peak:.0f} MB", ", ".join(outcomes) or "no errors")
