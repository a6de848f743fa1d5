import json

import pytest

from knn_core.cli import main
from tests.support.browsing import CHROMIUM, chromium, require


@pytest.fixture
def cli(capsys):
    """Run `knn-lab ... --json` and return what it printed."""

    def run(*words):
        capsys.readouterr()
        assert main([*map(str, words), "--json"]) == 0
        return json.loads(capsys.readouterr().out)

    return run


@pytest.fixture(scope="session")
def browser():
    require(CHROMIUM, "Chromium")
    with chromium() as launched:
        yield launched


def pytest_collection_modifyitems(items):
    """`pytest -m "not browser and not server"` is the quick run."""
    for item in items:
        if "browser" in item.fixturenames:
            item.add_marker(pytest.mark.browser)
