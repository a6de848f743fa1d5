import os
import shlex
import subprocess
import sys
from dataclasses import replace

from knn_core import Settings, evaluate, load_table
from knn_core.analysis.export import as_command, as_python
from tests.support.files import (
    AWKWARD,
    write_awkward,
)


def test_exported_code_gives_the_same_numbers(tmp_path):
    name = "-my data's.csv"
    write_awkward(tmp_path / name)
    reading = {"label": AWKWARD[-1], "features": tuple(AWKWARD[:3]), "separator": "comma", "header": True}
    settings = Settings(9, 0.55, 3, "none", "minkowski", 1.5, "distance", "nearest", True)
    scores = evaluate(load_table(tmp_path / name, **reading), settings)

    def run(*words):
        environment = os.environ | {"PYTHONPATH": os.pathsep.join(sys.path)}
        return subprocess.run(words, cwd=tmp_path, env=environment, capture_output=True, text=True, check=True).stdout

    assert (
        run(sys.executable, "-c", as_python(name, reading, settings, replace(scores, tested_on="Tested on\nraise 1")))
        == f"{scores.correct} of {scores.total} correct\n"
    )
    command = as_command(name, reading, settings).replace("knn-lab", f"{shlex.quote(sys.executable)} -m knn_core", 1)
    assert run("sh", "-c", command).splitlines()[2].split()[:3] == ["9", str(scores.correct), str(scores.total)]
    assert len(list(tmp_path.iterdir())) == 1
