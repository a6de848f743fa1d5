import pytest
from streamlit.runtime.pages_manager import PagesManager
from streamlit.testing.v1 import AppTest

from tests.support.pages import healthy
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
            app.file_uploader(key="file").set_value(("table.csv", file, "text/csv")).run()
        if page != "playground":
            app.switch_page(f"pages/{page}.py").query_params.update({} if file else params)
            app.run()
        return healthy(app)

    return opened
