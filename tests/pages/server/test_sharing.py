"""One server shared by several visitors."""

import sys
import time

import numpy as np
import psutil
import pytest

from benchmarks.datasets import measurements_csv
from tests.support.servers import serve
from tests.support.visitor import visiting

pytestmark = [pytest.mark.server, pytest.mark.slow]


def busy_seconds(process, wait):
    before = sum(process.cpu_times()[:2])
    time.sleep(wait)
    return sum(process.cpu_times()[:2]) - before


def offers(visitor, label):
    return any(kind == "button" and element.label == label for kind, element in visitor.elements)


def start_tuning(analyst, path):
    analyst.run()
    analyst.upload(measurements_csv(path, 30_000, 40).read_bytes())
    analyst.page = "choose_k"
    analyst.run()
    analyst.start(click="Tune")
    while analyst.next_element(60) != "progress":
        pass


def test_a_heavy_job_lets_others_through_and_stops_when_its_settings_change(tmp_path):
    with serve() as server, visiting(server) as analyst, visiting(server) as student:
        student.run()
        start_tuning(analyst, tmp_path / "secret.csv")
        student.set("Data", "Your file")
        student.run()
        assert student.alerts()[0].startswith("Upload a table")

        for ties in ("Nearest", "Shared"):  # had the job gone on, its result or its bar would be here
            analyst.set("Ties", ties)
            analyst.run()
            assert offers(analyst, "Tune")
        assert any(busy_seconds(psutil.Process(server.pid), 0.5) < 0.1 for _ in range(20))
        assert not analyst.errors + student.errors


def test_a_job_goes_on_while_k_moves_and_another_page_is_open(tmp_path):
    with serve() as server, visiting(server) as analyst:
        start_tuning(analyst, tmp_path / "table.csv")
        analyst.set("K", 9)
        for analyst.page in ("data", "choose_k"):
            analyst.run()
        assert offers(analyst, "Apply")
        assert not analyst.errors


@pytest.mark.skipif(sys.platform != "linux", reason="reads the server's memory through /proc")
@pytest.mark.parametrize("drops", [0, 1])
def test_an_upload_is_released_when_its_visitor_leaves(drops):
    padding = np.random.default_rng(0).bytes(10 << 20).hex().encode()
    content = b"x,c\n1.5,a\n2.5,b\n" + b"\n".join(
        b"# " + padding[start : start + 4000] for start in range(0, len(padding), 4000)
    )
    with serve(env={"STREAMLIT_SERVER_DISCONNECTED_SESSION_TTL": "6"}) as server:
        process = psutil.Process(server.pid)
        with visiting(server) as visitor:
            visitor.run()
            visitor.upload(content)
            visitor.run()
        for _ in range(drops):
            with visiting(server, resuming=visitor) as again:
                again.run()
                assert again.session == visitor.session
        time.sleep(1.5)  # for the memory that reading took to be handed back
        holding = process.memory_info().rss
        freed = (time.sleep(0.5) or holding - process.memory_info().rss for _ in range(60))
        assert any(amount > 0.4 * len(content) for amount in freed)  # it is held compressed
