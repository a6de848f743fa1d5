"""The browser keeps a visitor's work through a reload, an outage and a restart, and for nobody else."""

import time

import psutil
import pytest

from benchmarks.datasets import measurements_csv
from knn_core import evaluate
from knn_core.tables.samples import bundled_file
from tests.support.browsing import (
    LAPTOP,
    choose,
    click,
    downloaded,
    nudge,
    picked,
    reload,
    settle,
    shown_k,
    tap,
    text,
    upload,
)
from tests.support.relay import relay_to
from tests.support.servers import serve

pytestmark = [pytest.mark.server, pytest.mark.slow]

SECRET = bundled_file("penguins").read_bytes().replace(b"Torgersen", b"Hideaway")
VISITOR = "JSON.parse(sessionStorage['knn-kept']).visitor"


def work_on_a_file(page, saved):
    upload(page, saved(SECRET))
    choose(page, "Label", "island")
    nudge(page, "K")


def work_on_a_drawing(page, _):
    choose(page, "Data", "Draw your own")
    for pen, spots in (("A", [(1, 1), (2, 3), (3, 2)]), ("B", [(8, 8), (9, 6), (6, 9)])):
        click(page, pen, "radio")
        for spot in spots:
            tap(page, *spot)


def wait_for_connection(page, connected):
    state = "document.querySelector('[data-testid=stApp]').dataset.testConnectionState"
    page.wait_for_function(f"({state} === 'CONNECTED') === {str(connected).lower()}", timeout=120_000)


def assert_alive(page, before):
    """It shows the same, and the server behind it has the data."""
    settle(page)
    assert text(page) == before
    k = shown_k(page)
    nudge(page, "K", "ArrowLeft")
    assert (shown_k(page), page.locator(".knn-chart").count()) == (k - 1, 3)
    nudge(page, "K")
    assert text(page) == before


def test_a_reload_and_a_restart_lose_nothing(visit, saved):
    with serve() as first:
        pages = [visit(url=first.url) for _ in range(2)]
        for page, work in zip(pages, (work_on_a_file, work_on_a_drawing), strict=True):
            work(page, saved)
        before, drawing = [text(page) for page in pages], downloaded(pages[1], "CSV")
        for page, shown in zip(pages, before, strict=True):
            reload(page)
            assert_alive(page, shown)
    for page in pages:
        wait_for_connection(page, False)
    with serve(port=first.port):
        for page, shown in zip(pages, before, strict=True):
            wait_for_connection(page, True)
            assert_alive(page, shown)
        assert downloaded(pages[1], "CSV") == drawing


def test_an_outage_of_three_minutes_loses_nothing(visit, saved):
    """The server waits 2 s here instead of 120, so 3 s of outage stand for three minutes."""
    with serve(env={"STREAMLIT_SERVER_DISCONNECTED_SESSION_TTL": "2"}) as server, relay_to(server) as relay:
        pages = [visit(url=relay.url) for _ in range(2)]
        for page, work in zip(pages, (work_on_a_file, work_on_a_drawing), strict=True):
            work(page, saved)
        before = [(text(page), page.evaluate(VISITOR)) for page in pages]
        with relay.outage():
            time.sleep(3)
        for page, (shown, visitor) in zip(pages, before, strict=True):
            page.wait_for_function(f"old => {VISITOR} !== old", arg=visitor, timeout=120_000)
            assert_alive(page, shown)


def test_a_brief_outage_stops_no_job(visit, tmp_path):
    with serve() as server, relay_to(server) as relay:
        page, process = visit("evaluate?tab=Reshuffles&metric=Manhattan", url=relay.url), psutil.Process(server.pid)
        upload(page, measurements_csv(tmp_path / "large.csv", 20_000, 24))
        page.get_by_role("button", name="Reshuffle 30 times").click()
        page.get_by_test_id("stProgress").wait_for()
        with relay.outage():
            wait_for_connection(page, False)
            assert any(process.cpu_percent(0.5) < 10 for _ in range(200))  # it runs to its end unwatched
        page.get_by_text("Over 30 splits").wait_for(timeout=120_000)


def test_the_next_person_finds_nothing(visit, saved):
    page = visit()
    work_on_a_file(page, saved)
    other = page.context.new_page()
    other.goto(page.url)
    settle(other)
    assert "A link does not carry uploaded data" in text(other)
    stored = other.evaluate(
        """async () => {
          const opening = indexedDB.open("knn-lab");
          await new Promise((resolve) => opening.onsuccess = resolve);
          const all = opening.result.transaction("files").objectStore("files").getAll();
          await new Promise((resolve) => all.onsuccess = resolve);
          const files = all.result.map((bytes) => new TextDecoder().decode(bytes));
          return [JSON.stringify([localStorage, sessionStorage]), ...files];
        }"""
    )
    assert len(stored) == 2
    assert not any(word in part for part in stored for word in ("Hideaway", "island", "table.csv"))
    click(page, "table.csv")
    assert not [name for name in page.evaluate("Object.keys(sessionStorage)") if "file" in name]


def score_of(content):
    scores = evaluate(content)
    return f"{scores.correct} of {scores.total}"


def test_a_corrected_file_of_the_same_name_and_size_survives_a_reload(visit, saved):
    first = bundled_file("iris").read_bytes()
    corrected = first.replace(b"virginica", b"VIRGINICA").replace(b",1.", b",2.")
    assert (len(first), score_of(first) != score_of(corrected)) == (len(corrected), True)
    page = visit("predict")
    upload(page, saved(first))
    click(page, "Upload a file", "tab")
    upload(page, saved(first), which=2)
    upload(page, saved(corrected))
    click(page, "Playground", "link")
    reload(page)
    assert (score_of(corrected) in text(page), "VIRGINICA" in text(page)) == (True, True)


def test_a_duplicated_tab_does_not_take_the_file_from_the_first(visit, saved):
    page, wine = visit(), bundled_file("wine").read_bytes()
    upload(page, saved(SECRET))
    with page.expect_popup() as opened:  # it gets a copy of the tab's storage, as a duplicate does
        page.evaluate("void open(location.href)")
    twin = opened.value
    twin.get_by_text(score_of(SECRET)).wait_for()
    upload(twin, saved(wine, "wine.csv"))
    for tab, content in ((page, SECRET), (twin, wine)):
        reload(tab)
        assert score_of(content) in text(tab)


def test_a_file_with_a_quote_in_its_name_survives_a_reload(visit):
    page = visit()
    upload(page, {"name": '5" screens.csv', "mimeType": "text/csv", "buffer": SECRET})
    reload(page)
    assert (score_of(SECRET) in text(page), page.get_by_text('5" screens.csv').first.is_visible()) == (True, True)


def test_a_file_given_in_the_first_moment_survives_a_reload(browser, server, saved):
    page, held = browser.new_context(**LAPTOP).new_page(), []
    page.route("**/BidiComponent*.js", lambda route: held.append(route))  # our scripts cannot start without it
    page.goto(server.url)
    with page.expect_request("**/upload_file/**"):
        page.locator("input[type=file]").first.set_input_files(saved(SECRET))
    page.get_by_role("combobox", name="Label").wait_for()
    page.unroute("**/BidiComponent*.js")
    page.get_by_text(score_of(SECRET)).wait_for()
    settle(page)
    reload(page)
    assert score_of(SECRET) in text(page)
    page.context.close()


@pytest.mark.parametrize("is_socket_cut", [False, True])
def test_restoring_resumes_after_the_network_was_lost(visit, relay, saved, is_socket_cut):
    page = visit(url=relay.url)
    work_on_a_file(page, saved)
    before = text(page)
    page.route("**/upload_file/**", lambda route: route.abort())
    with page.expect_event("requestfailed"):
        page.reload()
    if is_socket_cut:
        with relay.outage():
            wait_for_connection(page, False)
    assert "Restoring" in text(page)
    page.unroute("**/upload_file/**")
    page.get_by_text("Test accuracy").wait_for()
    assert_alive(page, before)


def test_a_file_that_the_browser_has_lost_is_asked_for_and_keeps_its_choices(visit, saved):
    page = visit()
    work_on_a_file(page, saved)
    page.evaluate("new Promise((resolve) => indexedDB.deleteDatabase('knn-lab').onsuccess = resolve)")
    reload(page)
    assert "This browser could not keep “table.csv”" in text(page)
    upload(page, saved(SECRET))
    reload(page)
    assert (picked(page, "Label"), "Test accuracy" in text(page)) == ("island", True)
