"""One server shared by several visitors."""

import sys
import time

import numpy as np
import psutil
import pytest

from benchmarks.datasets import measurements_csv
from tests.support.servers import serve
from tests.support.visitor import visiting

pytestmark = pytest.mark.server


def busy_seconds(process, wait):
    before = sum(process.cpu_times()[:2])
    time.sleep(wait)
    return sum(process.cpu_times()[:2]) - before


def test_a_heavy_job_lets_others_through_and_stops_when_its_settings_change(tmp_path):
    with serve() as server, visiting(server) as analyst, visiting(server) as student:
        analyst.run()
        analyst.upload(measurements_csv(tmp_path / "secret.csv", 30_000, 20).read_bytes())
        analyst.page = "choose_k"
        analyst.run()
        analyst.start(click="Find the best settings")
        while analyst.next_element(60) != "progress":
            pass

        student.run()
        student.set("Data", "Your file")
        student.run()
        assert student.alerts()[0].startswith("Upload a table")

        analyst.set("Ties", "Nearest")
        analyst.run()
        assert any(kind == "button" and element.label == "Find the best settings" for kind, element in analyst.elements)
        # Left running, the job would keep the cores busy for minutes.
        assert any(busy_seconds(psutil.Process(server.pid), 0.5) < 0.1 for _ in range(20))
        assert not analyst.errors + student.errors


@pytest.mark.skipif(sys.platform != "linux", reason="reads the server's memory through /proc")
def test_an_upload_is_released_when_its_visitor_leaves():
    padding = np.random.default_rng(0).bytes(10 << 20).hex().encode()
    content = b"x,c\n1.5,a\n2.5,b\n" + b"\n".join(
        b"# " + padding[start : start + 4000] for start in range(0, len(padding), 4000)
    )
    with serve(env={"STREAMLIT_SERVER_DISCONNECTED_SESSION_TTL": "4"}) as server:
        process = psutil.Process(server.pid)
        with visiting(server) as visitor:
            visitor.run()
            visitor.upload(content)
            visitor.run()
            holding = process.memory_info().rss
        freed = (time.sleep(0.5) or holding - process.memory_info().rss for _ in range(60))
        assert any(amount > 0.9 * len(content) for amount in freed)
