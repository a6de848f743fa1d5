"""The project's own rules: the direction of imports, the packaging, and docs that run."""

import ast
import graphlib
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


# Each part may import only from itself and from those after it. A file's own entry counts before its folder's.
LAYERS = """
    __main__ __init__ cli lessons analysis experiment splits tables tasks dataset origin settings tasks.targets
    features splits.plan raster models search runtime textbook amounts arrays errors
""".split()  # noqa: SIM905
MODULES = {".".join(path.relative_to(ROOT).with_suffix("").parts): path for path in (ROOT / "knn_core").rglob("*.py")}


def imports(path, at_load=False):
    """What a module imports anywhere, or else only when it is loaded."""
    tree = ast.parse(path.read_text(encoding="utf-8"))
    for node in tree.body if at_load else ast.walk(tree):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            inner = [f"{node.module}.{alias.name}" for alias in node.names]
            yield from [name for name in inner if name in MODULES] or [node.module]


def layer_of(module):
    name = module.removeprefix("knn_core.")
    return LAYERS.index(name if name in LAYERS else name.split(".")[0])


def test_every_file_of_the_core_imports_downwards_and_in_no_circle():
    graph = {module: [n for n in imports(path) if n.startswith("knn_core.")] for module, path in MODULES.items()}
    assert [(user, used) for user in graph for used in graph[user] if layer_of(used) < layer_of(user)] == []
    assert len(list(graphlib.TopologicalSorter(graph).static_order())) >= len(MODULES)  # it raises on a circle


def test_the_core_imports_no_framework():
    arrays_only = {"numpy", "threadpoolctl", "knn_core", *sys.stdlib_module_names}
    plumbing = {"pyarrow", "chardet", "python_calamine", "PIL"}
    for module, path in MODULES.items():
        reads_tables = LAYERS[layer_of(module)] in ("tables", "splits", "origin")
        assert not {name.split(".")[0] for name in imports(path)} & {"streamlit", "plotly"}, path
        loaded = {name.split(".")[0] for name in imports(path, at_load=True)}
        assert loaded <= (arrays_only | plumbing if reads_tables else arrays_only), path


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
