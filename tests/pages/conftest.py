import pytest
from streamlit.runtime.pages_manager import PagesManager
from streamlit.testing.v1 import AppTest

from tests.support.pages import give, healthy
from tests.support.servers import ROOT


@pytest.fixture
def warm(monkeypatch):
    """AppTest is always a cold server, which would run each page without app.py."""
    monkeypatch.setattr(PagesManager, "is_pages_directory_enabled", False)


@pytest.fixture
def visit(warm):
    def opened(page="playground", file=None, **params):
        app = AppTest.from_file(ROOT / "app.py", default_timeout=120)
        app.query_params.update(params)
        app.run()
        if file is not None:
            give(app, file)
        if page != "playground":
            app.switch_page(f"pages/{page}.py").run()
        return healthy(app)

    return opened
