"""The project's own rules: the direction of imports, the packaging, and docs that run."""

import ast
import re
import shlex
import shutil
import subprocess
import sys
import tomllib
from pathlib import Path

import pytest

from knn_core import KNNClassifier
from knn_core.cli import main
from knn_core.tables.limits import HOSTED, LOCAL
from tests.support.browsing import (
    LAPTOP,
    settle,
)
from tests.support.servers import ROOT, serve

DOCS = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


LAYERS = re.findall(
    r"\w+",
    "cli lessons analysis experiment planning tables settings features learning dataset amounts splits raster "
    "classifier regressor estimator inputs voting averaging voters ballots search parallel host lazy textbook arrays "
    "errors",
)


def imports(path):
    """What a module imports when it is loaded: not for type checking alone, nor inside a function."""
    for node in ast.parse(path.read_text(encoding="utf-8")).body:
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            yield node.module


def test_the_core_imports_downwards_and_no_framework():
    arrays_only = {"numpy", "threadpoolctl", "knn_core", *sys.stdlib_module_names}
    plumbing = {"pyarrow", "chardet", "python_calamine", "PIL"}
    for path in (ROOT / "knn_core").rglob("*.py"):
        layer = path.relative_to(ROOT / "knn_core").parts[0].removesuffix(".py")
        assert not re.search(r"(import|from) (streamlit|plotly)", path.read_text(encoding="utf-8")), path
        for name in imports(path):
            package, _, inner = name.partition(".")
            assert package in arrays_only | (plumbing if layer in ("tables", "planning") else set()), (path, name)
            if package == "knn_core" and not layer.startswith("__"):
                assert LAYERS.index(inner.split(".")[0]) >= LAYERS.index(layer), (path, name)


def test_the_textbook_stands_alone_and_the_search_knows_no_labels():
    assert {name.split(".")[0] for name in imports(ROOT / "knn_core" / "textbook.py")} <= sys.stdlib_module_names
    for path in (ROOT / "knn_core" / "search").rglob("*.py"):
        assert not re.search(r"label|\bclasses|class_", path.read_text(encoding="utf-8")), path


def test_the_road_in_the_map_of_the_code_is_the_one_a_prediction_takes():
    road = (ROOT / "docs" / "code.md").read_text(encoding="utf-8").split("## ")[1]
    steps = re.findall(r"^\d+\. `([\w.]+)` in `([\w/.]+)`", road, re.MULTILINE)
    model, calls = KNNClassifier(3).fit([[0, 0], [0, 1], [5, 5], [5, 6]], list("aabb")), []
    sys.setprofile(lambda frame, *_: calls.append((frame.f_code.co_qualname, Path(frame.f_code.co_filename))))
    model.predict([[4, 4]])
    sys.setprofile(None)
    first_calls = [calls.index((name, ROOT / "knn_core" / file)) for name, file in steps]
    assert 6 < len(steps) <= 12
    assert first_calls == sorted(first_calls)


def test_pages_do_not_import_each_other_and_figures_know_no_streamlit():
    for path in (ROOT / "pages").rglob("*.py"):
        for name in imports(path):
            assert not name.startswith("pages") or name.startswith("pages.ui"), (path, name)
            assert path.parent.name != "figures" or not name.startswith("streamlit"), (path, name)


def test_limits_are_the_same_in_code_config_and_docs():
    config = tomllib.loads((ROOT / ".streamlit" / "config.toml").read_text(encoding="utf-8"))
    assert config["server"]["maxUploadSize"] == HOSTED.file_megabytes
    docs = (ROOT / "docs" / "data.md").read_text(encoding="utf-8").replace(" MB", "")
    for name, hosted in vars(HOSTED).items():
        assert name == "advice" or f"| {hosted:,} | {getattr(LOCAL, name):,} |" in docs, name


@pytest.mark.parametrize("page", DOCS, ids=lambda path: path.name)
def test_examples_in_the_docs_run_and_links_lead_somewhere(page, tmp_path, monkeypatch, capsys):
    content = page.read_text(encoding="utf-8")
    monkeypatch.chdir(tmp_path)
    shutil.copy(ROOT / "data" / "penguins.csv", "table.csv")
    shutil.copy(ROOT / "data" / "penguins.csv", "new.csv")
    for code in re.findall(r"```python\n(.*?)```", content, re.DOTALL):
        exec(code, {})
        assert capsys.readouterr().out.splitlines() == re.findall(r"^print\(.*  # (.*)$", code, re.MULTILINE)
    for command, shown in re.findall(r"^\$ knn-lab (.*)\n((?:[^$`\n].*\n)*)", content, re.MULTILINE):
        assert main(shlex.split(command)) == 0
        assert capsys.readouterr().out.startswith(shown)
    for target in re.findall(r"\]\((?!http)([^)#]+)", content):
        assert (page.parent / target).exists(), target


def test_the_wheel_serves_the_dashboard_outside_the_checkout(browser, tmp_path):
    target = tmp_path / "site"
    subprocess.run(
        [sys.executable, "-m", "hatchling", "build", "-t", "wheel", "-d", tmp_path],
        cwd=ROOT,
        check=True,
        capture_output=True,
    )
    shutil.unpack_archive(next(tmp_path.glob("*.whl")), target, "zip")
    command = [sys.executable, "-m", "knn_core", "--no-browser", "--port"]
    with serve(lambda port: [*command, str(port)], cwd=tmp_path, env={"PYTHONPATH": str(target)}) as server:
        page = browser.new_context(**LAPTOP).new_page()
        page.goto(f"{server.url}/?data=Penguins")
        settle(page)
        assert page.locator(".knn-chart .main-svg").count() >= 3
        assert f"{LOCAL.file_megabytes}MB" in page.get_by_test_id("stSidebar").inner_text()
        assert page.evaluate("getComputedStyle(document.documentElement).fontSize") == "15px"
        page.context.close()
    assert [path.name for path in target.iterdir() if not path.name.endswith("-info")] == ["knn_core"]


def test_an_editable_install_exposes_only_the_library(tmp_path):
    build = "import sys, hatchling.build; print(hatchling.build.build_editable(sys.argv[1]))"
    subprocess.run([sys.executable, "-c", build, tmp_path], cwd=ROOT, check=True, capture_output=True)
    shutil.unpack_archive(next(tmp_path.glob("*.whl")), tmp_path / "site", "zip")
    look = (
        "import site, importlib.util; site.addsitedir('site');"
        "print([name for name in 'knn_core tests docs benchmarks pages app'.split() if importlib.util.find_spec(name)])"
    )
    done = subprocess.run([sys.executable, "-I", "-c", look], cwd=tmp_path, check=True, capture_output=True, text=True)
    assert done.stdout.strip() == "['knn_core']"


def test_one_module_touches_session_state_and_the_address():
    sources = {path: path.read_text(encoding="utf-8") for path in (ROOT / "app.py", *(ROOT / "pages").rglob("*.py"))}

    def holding(pattern):
        return [path.relative_to(ROOT).as_posix() for path, source in sources.items() if re.search(pattern, source)]

    assert holding("session_state|query.params|persist_state") == ["pages/ui/state.py"]
    assert holding(r"streamlit\.runtime|import runtime") == ["pages/ui/browser/internals.py"]
