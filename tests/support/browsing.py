"""A real browser, for the tests and the benchmarks."""

import os
import shutil
from contextlib import contextmanager

import pytest
from playwright.sync_api import TimeoutError as PlaywrightTimeoutError
from playwright.sync_api import sync_playwright

from pages.ui.choices import K_STOPS

CHROMIUM = shutil.which("chromium") or shutil.which("chromium-browser")


LAPTOP = {"viewport": {"width": 1366, "height": 768}}


PHONE = {"viewport": {"width": 390, "height": 844}, "has_touch": True, "is_mobile": True}


_SETTLED = """() => {
  const all = (selector) => [...document.querySelectorAll(selector)];
  const busy = document.querySelector('[data-testid=stApp]')?.dataset.testScriptState !== 'notRunning'
    || !document.querySelector('[data-testid=stMain] [data-testid=stElementContainer]')
    || performance.now() - window.unansweredSince < 5000
    || all('[data-testid=stSkeleton]').length
    || all('.st-key-no-data').some((notice) => notice.innerText.includes('Restoring'))
    || Number(document.body.dataset.unheard)
    || all('.knn-board[aria-busy=true]').length
    || all('[data-testid=stMain] :is([class*=st-key-chart-], .st-key-board)').some((frame) => {
      const charts = [...frame.querySelectorAll('.knn-chart')];
      return !charts.length || charts.some((chart) => !chart.ariaLabel || chart.dataset.drawn !== chart.ariaLabel);
    });
  // Looks are counted, not timed: a stalled browser has not yet sent what it holds back for a moment.
  window.quietLooks = busy ? 0 : window.quietLooks + 1;
  return window.quietLooks > 17;
}"""

# The page only says that it is running once the server has answered, which a busy one may be slow to do.
_START_WAITING = """() => {
  window.quietLooks = 0;
  if (window.plainSend) return;
  window.plainSend = WebSocket.prototype.send;
  WebSocket.prototype.send = function (message) {
    window.unansweredSince = performance.now();
    this.addEventListener('message', () => { window.unansweredSince = NaN; }, {once: true});
    return plainSend.call(this, message);
  };
}"""


def require(program, name):
    if not program:
        (pytest.fail if os.environ.get("KNN_LAB_NO_SKIPS") else pytest.skip)(f"no {name} on PATH")
    return program


@contextmanager
def chromium():
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=CHROMIUM, args=["--disable-background-networking"])
        yield browser
        browser.close()


def settle(page, timeout=90):
    """Wait until the script has finished and every chart is drawn, and it has stayed so for a moment."""
    page.evaluate(_START_WAITING)
    page.wait_for_function(_SETTLED, timeout=timeout * 1000, polling=25)


def wait_until_live(page):
    """Until the browser holds every frame that it will ask for."""
    settle(page)
    page.wait_for_function("document.body.dataset.missingFrames === '0'", timeout=120_000)
    settle(page)


def slider(page, label):
    return page.locator(f'input[type=range][aria-label="{label}"]').first


def shown_k(page):
    return int(slider(page, "K").get_attribute("aria-valuetext"))


def drag_k(page, *stops, release=True):
    """Take hold of K's thumb, and move it over these stops of the slider without waiting for anything."""
    track, thumb, k = page.evaluate(
        """() => {
          const input = document.querySelector('input[type=range][aria-label="K"]');
          const parts = [input.closest('[data-orientation]'), input.parentElement.parentElement];
          return [...parts.map((part) => part.getBoundingClientRect().toJSON()), Number(input.ariaValueText)];
        }"""
    )
    y, places = thumb["y"] + thumb["height"] / 2, sorted({*K_STOPS, k})
    page.mouse.move(thumb["x"] + thumb["width"] / 2, y)
    page.mouse.down()
    for k in stops:
        page.mouse.move(track["x"] + track["width"] * places.index(k) / (len(places) - 1), y, steps=8)
    if release:
        page.mouse.up()


def upload(page, path, which=0):
    """0 is the data, 1 the test file, and 2 the Predict page's new rows."""
    inlet = page.locator("input[type=file]").nth(which).element_handle()
    inlet.set_input_files(path)
    page.wait_for_function(
        "inlet => !inlet.isConnected", arg=inlet, timeout=90_000
    )  # it is renewed once the file is in
    settle(page)


def chart_at(key):
    """The selector of a chart, whether it is on the Playground's board or stands alone."""
    return f':is([data-chart="{key}"], .st-key-chart-{key}) .knn-chart'


REGIONS = chart_at("regions")


def choose(page, label, option, wait=True):
    box = page.get_by_role("combobox", name=label, exact=True).first
    wanted = page.get_by_role("option", name=option, exact=True)
    for tries_left in (2, 1, 0):  # the list closes if the page moves under it
        box.click()
        box.fill(option)
        try:
            wanted.click(timeout=5000)
            break
        except PlaywrightTimeoutError:
            assert tries_left, f"{label} does not offer {option}"
    if wait:
        settle(page)


def click(page, name, role="button"):
    page.get_by_role(role, name=name).first.click()
    settle(page)


def nudge(page, label, key="ArrowRight"):
    slider(page, label).press(key)
    settle(page)


def text(page):
    """What the page says. Plotly keeps its words in the order it drew them, so a chart gives its description."""
    return page.get_by_test_id("stMain").evaluate(
        """(main) => {
          const charts = [...main.querySelectorAll('.knn-chart')];
          const said = charts.reduce((all, chart) => all.replace(chart.innerText, ''), main.innerText);
          return [said.replace(/\\s+/g, ' '), ...charts.map((chart) => chart.getAttribute('aria-label'))].join('\\n');
        }"""
    )


def plot(page, key, expression):
    return page.locator(chart_at(key)).evaluate(f"plot => {expression}")


def pixel(page, x, y, selector=REGIONS):
    return page.locator(selector).evaluate(
        """(plot, [x, y]) => { const {xaxis, yaxis} = plot._fullLayout, frame = plot.getBoundingClientRect();
        return [frame.left + xaxis._offset + xaxis.d2p(x), frame.top + yaxis._offset + yaxis.d2p(y)] }""",
        [x, y],
    )


def query_point(page):
    return plot(page, "regions", "(found => [found.x[0], found.y[0]])(plot.data.find(trace => trace.name == 'query'))")


def assert_panels_show(page, report):
    (result,) = report["results"]
    assert f"{result['correct']:,} of {result['total']:,}" in text(page)
    assert f"{result['accuracy']:.1%}" in text(page)
    assert (
        plot(page, "confusion", "plot.data[0].customdata.reduce((sum, line, at) => sum + line[at], 0)")
        == result["correct"]
    )
    assert plot(page, "accuracy", f"plot.data[1].y[{result['k'] - 1}]") == result["accuracy"]
    assert plot(page, "accuracy", "plot.layout.shapes[0].x0") == result["k"]
    return page.locator(f"{REGIONS} image").get_attribute("href") or page.locator(f"{REGIONS} image").get_attribute(
        "xlink:href"
    )


def back(page):
    page.go_back()
    settle(page)


def reload(page):
    page.reload()
    settle(page)


def tap(page, x, y):
    page.mouse.click(*pixel(page, x, y))
    settle(page)


def axes(page):
    return plot(page, "regions", "[plot.layout.xaxis.title.text, plot.layout.yaxis.title.text]")


def picked(page, label):
    return page.get_by_role("combobox", name=label, exact=True).first.input_value()


def open_advanced(page):
    if not page.get_by_role("combobox", name="Metric").is_visible():
        page.get_by_text("Advanced").click()
        settle(page)


def downloaded(page, button):
    with page.expect_download() as download:
        page.get_by_role("button", name=button).first.click()
    return download.value.path().read_bytes()


def set_role(page, line, role):
    """In the column editor, which is a canvas: one click selects a cell, and another opens its list."""
    option = page.get_by_role("option", name=role).last
    grid = page.get_by_test_id("stDataFrame").first
    grid.scroll_into_view_if_needed()
    for _ in range(6):
        if not option.is_visible():
            box = grid.bounding_box()
            page.mouse.click(box["x"] + box["width"] * 0.33, box["y"] + 50 + 33 * line, delay=100)
            settle(page)
    option.click()
    settle(page)


def edit_cell(page, line, across, words):
    """Type into the column editor, at this share of its width."""
    grid = page.get_by_test_id("stDataFrame").first
    grid.scroll_into_view_if_needed()
    field = page.locator("#portal textarea")
    for _ in range(6):
        if not field.is_visible():
            box = grid.bounding_box()
            page.mouse.click(box["x"] + box["width"] * across, box["y"] + 50 + 33 * line, delay=100)
            settle(page)
    field.fill(words)
    field.press("Enter")
    settle(page)
