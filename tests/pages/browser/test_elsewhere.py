"""Smoke tests in another browser, and framed under a path prefix as Community Cloud serves an app."""

import json
import shutil
import subprocess
import time
from contextlib import contextmanager, suppress

import pytest
from websockets.sync.client import connect

from knn_core import evaluate
from knn_core.tables.samples import bundled_file
from tests.support.browsing import LAPTOP, require, settle, text
from tests.support.servers import free_port, serve

pytestmark = [pytest.mark.browser, pytest.mark.server, pytest.mark.slow]

WINE = bundled_file("wine")
FOUND = f"{evaluate(WINE).correct} of {evaluate(WINE).total}"


def test_in_an_iframe_under_a_path_prefix(browser):
    with serve(env={"STREAMLIT_SERVER_BASE_URL_PATH": "~/+"}, prefix="/~/+") as server:
        page = browser.new_context(**LAPTOP).new_page()
        host = f"http://127.0.0.1:{server.port}/host"
        allowed = "allow-forms allow-modals allow-popups allow-same-origin allow-scripts allow-downloads"
        frame = f'<iframe src="{server.url}/?k=5" sandbox="{allowed}" style="width: 98vw; height: 95vh"></iframe>'
        page.route(host, lambda route: route.fulfill(body=frame, content_type="text/html"))
        page.goto(host)
        app = page.frames[1]
        settle(app)
        app.locator("input[type=file]").first.set_input_files(WINE)
        app.get_by_text(FOUND).wait_for()
        app.get_by_role("link", name="Evaluate").click()
        app.get_by_text("The model gets").wait_for()
        settle(app)
        app.evaluate("history.back()")
        app.get_by_text("Majority-class").wait_for()
        with app.expect_navigation():
            app.evaluate("location.reload()")
        settle(app)
        assert (FOUND in text(app), app.locator("[data-chart=regions] image").count()) == (True, 1)
        page.context.close()


@contextmanager
def firefox(profile):
    """Playwright drives only its own build, so this speaks WebDriver BiDi to the installed one."""
    port, program = free_port(), require(shutil.which("firefox-esr") or shutil.which("firefox"), "Firefox")
    command = [program, "--headless", "--no-remote", "--profile", profile, f"--remote-debugging-port={port}"]
    process = subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
    try:
        for _ in range(300):
            with suppress(OSError):
                socket = connect(f"ws://127.0.0.1:{port}/session", proxy=None)
                break
            time.sleep(0.2)

        def call(method, **params):
            socket.send(json.dumps({"id": 1, "method": method, "params": params}))
            while "id" not in (answer := json.loads(socket.recv(60))):
                pass
            return answer["result"]

        with socket:
            call("session.new", capabilities={})
            yield call
    finally:
        process.terminate()
        process.wait()


def test_in_firefox(tmp_path):
    with serve() as server, firefox(tmp_path) as call:
        tab = call("browsingContext.getTree")["contexts"][0]["context"]

        def value(script):
            return call("script.evaluate", expression=script, target={"context": tab}, awaitPromise=True).get(
                "result", {}
            )

        def wait_for(words):
            drawn = f"document.body.innerText.includes({words!r}) && !!document.querySelector('.knn-chart .main-svg')"
            assert any(value(drawn).get("value") or time.sleep(0.2) for _ in range(300)), words
            time.sleep(1)

        call("browsingContext.setViewport", context=tab, viewport=LAPTOP["viewport"])
        call("browsingContext.navigate", context=tab, url=server.url, wait="complete")
        wait_for("411 of 412")
        element = {"sharedId": value("document.querySelector('input[type=file]')")["sharedId"]}
        call("input.setFiles", context=tab, element=element, files=[str(WINE)])
        wait_for(FOUND)
        call("browsingContext.reload", context=tab, wait="complete")
        wait_for(FOUND)
        assert value("document.querySelectorAll('[data-chart=regions] image').length")["value"] == 1


def test_a_second_visit_fetches_next_to_nothing(visit):
    page = visit().context.new_page()
    page.goto(page.context.pages[0].url)
    settle(page)
    fetched = page.evaluate("performance.getEntries().map((entry) => [entry.name, entry.transferSize ?? 0])")
    assert any("plotly.min.js" in name for name, _ in fetched)
    assert sum(size for _, size in fetched) < 100_000
    assert page.locator("[data-chart=regions] image").count() == 1


def test_a_failed_fetch_of_the_charts_is_tried_again(browser, server):
    page = browser.new_context(**LAPTOP).new_page()
    page.route("**/plotly.min.js*", lambda route: route.abort(), times=2)
    page.goto(server.url)
    settle(page)
    assert page.locator("[data-chart=regions] image").count() == 1
    page.context.close()


def test_the_regions_and_points_are_shown_while_the_charts_load(browser, server):
    page = browser.new_context(**LAPTOP).new_page()
    page.route("**/plotly.min.js*", lambda route: route.abort())
    page.goto(f"{server.url}/?data=Moons")
    early = page.locator(".knn-preview image").get_attribute("href")
    assert sum(path.get_attribute("d").count("M") for path in page.locator(".knn-preview path").all()) == 400
    page.unroute("**/plotly.min.js*")
    settle(page)
    assert page.locator("[data-chart=regions] image").evaluate("image => image.href.baseVal") == early
    page.context.close()
