"""The project's own rules: the direction of imports, the packaging, and docs that run."""

import ast
import re
import shlex
import shutil
import subprocess
import sys
import tomllib
from urllib.parse import parse_qsl, urlparse

import pytest
from harness import LAPTOP, ROOT, serve, settle
from test_pages import figures, visit, warm  # noqa: F401

from knn_core.cli import main
from knn_core.tables.limits import HOSTED, LOCAL

DOCS = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
LAYERS = [
    "cli",
    "analysis",
    "experiment",
    "settings",
    "features",
    "splits",
    "raster",
    "classifier",
    "voting",
    "search",
    "tables",
    "parallel",
    "arrays",
    "errors",
]


def imports(path):
    for node in ast.walk(ast.parse(path.read_text(encoding="utf-8"))):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            yield node.module


def test_the_core_imports_downwards_and_no_framework():
    arrays_only, plumbing = (
        {"numpy", "threadpoolctl", "knn_core", *sys.stdlib_module_names},
        {"pyarrow", "chardet", "python_calamine", "tqdm"},
    )
    for path in (ROOT / "knn_core").rglob("*.py"):
        layer = path.relative_to(ROOT / "knn_core").parts[0].removesuffix(".py")
        for name in imports(path):
            package, _, inner = name.partition(".")
            assert package in arrays_only | (plumbing if layer in ("tables", "cli") else set()), (path, name)
            if package == "knn_core" and layer in LAYERS:
                assert LAYERS.index(inner.split(".")[0]) >= LAYERS.index(layer), (path, name)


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


def test_the_teaching_links_are_understood(visit):  # noqa: F811
    links = re.findall(
        r"\]\((http://localhost:8501[^)]*)\)", (ROOT / "docs" / "teaching.md").read_text(encoding="utf-8")
    )
    assert len(links) > 10
    for link in map(urlparse, links):
        params = dict(parse_qsl(link.query))
        app = visit(link.path.strip("/") or "playground", **params)
        assert figures(app)
        assert {name: app.query_params.get(name) for name in params} in (
            params,
            {name: [value] for name, value in params.items()},
        ), link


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
