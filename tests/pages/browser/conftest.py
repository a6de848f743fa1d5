import pytest

from tests.support.browsing import (
    LAPTOP,
    settle,
)
from tests.support.relay import relay_to
from tests.support.servers import serve


@pytest.fixture(scope="module")
def server(browser):
    with serve() as running:
        yield running


@pytest.fixture
def visit(browser, server):
    """Opens a link in a fresh browser. Afterwards nothing may have failed, or have come from another host."""
    pages, faults = [], []

    def opened(path="", device=LAPTOP, url=server.url):
        page = browser.new_context(**device).new_page()
        page.on("pageerror", lambda error: faults.append(error))
        page.on("request", lambda sent: sent.url.startswith((url, "blob:", "data:")) or faults.append(sent.url))
        page.goto(f"{url}/{path}")
        settle(page)
        pages.append(page)
        return page

    yield opened
    for page in pages:
        faults += page.get_by_test_id("stException").all_inner_texts()
        page.context.close()
    assert not faults


@pytest.fixture
def relay(server):
    with relay_to(server) as running:
        yield running


@pytest.fixture
def saved(tmp_path):
    def save(content, name="table.csv"):
        (tmp_path / name).write_bytes(content)
        return tmp_path / name

    return save
