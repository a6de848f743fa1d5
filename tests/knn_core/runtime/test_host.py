"""What the library does to the process that it runs in. Each script gets a fresh one."""

import os
import subprocess
import sys

import pytest

from knn_core.runtime.host import usable_cores
from tests.support.servers import ROOT

_SEARCHING = """
import os, signal, threading, numpy as np
from threadpoolctl import threadpool_info, threadpool_limits
from knn_core import KNNClassifier

def counts():
    return {library["num_threads"] for library in threadpool_info() if library["user_api"] == "blas"}

X = np.random.default_rng(0).normal(size=(3000, 12))
search = lambda progress=None: KNNClassifier().fit(X, X[:, 0] > 0).predict(X, progress)
"""


def run(script):
    environment = os.environ | {"OPENBLAS_NUM_THREADS": "2"}
    command = [sys.executable, "-W", "ignore", "-c", script]
    done = subprocess.run(command, cwd=ROOT, env=environment, capture_output=True, text=True, timeout=200)
    assert done.returncode == 0, done.stderr
    return done.stdout.strip()


def test_the_estimators_load_no_other_library_and_importing_changes_nothing():
    script = """
import os, sys, threading, warnings, numpy as np
from threadpoolctl import threadpool_info
state = lambda: (dict(os.environ), threading.active_count(), np.geterr(), warnings.filters[:], threadpool_info())
before = state()
from knn_core import KNNClassifier, KNNRegressor, Settings
assert state() == before
for kind in KNNClassifier, KNNRegressor:
    kind(1).fit([[0], [1]], [0, 1]).predict([[2]])
print(sorted({"pyarrow", "pandas", "sklearn", "scipy", "chardet", "streamlit"} & sys.modules.keys()))
"""
    assert run(script) == "[]"


def test_blas_is_restored_when_the_first_search_in_is_not_the_last_out():
    script = """
before, first_in, second_in, first_out, finish = counts(), *(threading.Event() for _ in range(4))

def first():
    search(lambda _: (first_in.set(), second_in.wait()))
    first_out.set()
    finish.wait()  # threadpoolctl goes on obeying this thread for as long as it lives

threading.Thread(target=first, daemon=True).start()
first_in.wait()
during = counts()
search(lambda _: (second_in.set(), first_out.wait()))
after = counts()
with threadpool_limits(1):
    print(during, after == before, counts())
"""
    assert run(_SEARCHING + script) == "{1} True {1}"


@pytest.mark.skipif(not hasattr(os, "fork"), reason="no fork on this system")
def test_a_child_forked_during_a_search_can_search():
    script = """
before, expected, stop = counts(), search(), threading.Event()

def keep_searching():
    while not stop.is_set():
        search()

searcher = threading.Thread(target=keep_searching)
searcher.start()
statuses = set()
for _ in range(40):
    stop.wait(0.003)
    if not (child := os.fork()):
        signal.alarm(20)
        os._exit(int(counts() != before or (search() != expected).any()))
    statuses.add(os.waitpid(child, 0)[1])
stop.set()
searcher.join()
print(statuses, counts() == before)
"""
    assert run(_SEARCHING + script) == "{0} True"


@pytest.mark.parametrize(
    ("groups", "files", "cores"),
    [
        ("0::/", {"cpu.max": "150000 100000"}, 2),
        ("0::/", {"cpu.max": "max 100000"}, 16),
        ("0::/a/b", {"a/b/cpu.max": "max 100000", "a/cpu.max": "50000 100000"}, 1),
        (
            "4:cpu,cpuacct:/docker/1",
            {"cpu,cpuacct/cpu.cfs_quota_us": "300000", "cpu,cpuacct/cpu.cfs_period_us": "100000"},
            3,
        ),
        ("1:cpu:/", {"cpu/cpu.cfs_quota_us": "-1", "cpu/cpu.cfs_period_us": "100000"}, 16),
        (None, {}, 16),
    ],
)
def test_a_containers_quota_caps_the_cores(groups, files, cores, tmp_path, monkeypatch):
    monkeypatch.setattr(os, "sched_getaffinity", lambda _: range(16), raising=False)
    contents = {f"sys/fs/cgroup/{name}": text for name, text in files.items()}
    for name, text in (contents | ({"proc/self/cgroup": groups} if groups else {})).items():
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text(f"{text}\n")
    assert usable_cores(tmp_path) == cores


@pytest.mark.parametrize("earlier", ["", "search()"])
@pytest.mark.parametrize("start", ["atexit.register(late)", "threading.Thread(target=after_main).start()"])
def test_a_search_works_after_the_main_thread_has_ended(start, earlier):
    script = f"""
import atexit

def late():
    print(len(search(lambda _: None)))

def after_main():
    threading.main_thread().join()
    late()

{earlier}
{start}
"""
    assert run(_SEARCHING + script) == "3000"
