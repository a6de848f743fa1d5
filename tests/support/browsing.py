"""A real browser, for the tests and the benchmarks."""

import shutil
from contextlib import contextmanager

from playwright.sync_api import sync_playwright

CHROMIUM = shutil.which("chromium") or shutil.which("chromium-browser")


LAPTOP = {"viewport": {"width": 1366, "height": 768}}


PHONE = {"viewport": {"width": 390, "height": 844}, "has_touch": True, "is_mobile": True}


_SETTLED = """() => {
  const all = (selector) => [...document.querySelectorAll(selector)];
  const busy = document.querySelector('[data-testid=stApp]')?.dataset.testScriptState !== 'notRunning'
    || !document.querySelector('[data-testid=stMain] [data-testid=stElementContainer]')
    || all('[data-testid=stSkeleton]').length
    || all('[data-testid=stMain] [class*=st-key-chart-]').some((frame) => {
      const chart = frame.querySelector('.knn-chart');
      return !chart?.dataset.drawn || chart.dataset.drawn !== chart.getAttribute('aria-label');
    });
  if (busy) window.quietSince = performance.now();
  return performance.now() - window.quietSince > 450;
}"""


@contextmanager
def chromium():
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=CHROMIUM, args=["--disable-background-networking"])
        yield browser
        browser.close()


def settle(page, timeout=90):
    """Wait until the script has finished and every chart is drawn, and it has stayed so for a moment."""
    page.evaluate("window.quietSince = performance.now()")
    page.wait_for_function(_SETTLED, timeout=timeout * 1000, polling=25)


def slider(page, label):
    return page.locator(f'input[type=range][aria-label="{label}"]')


def upload(page, path, which=0):
    """0 is the data, 1 the test file, and 2 the Predict page's new rows."""
    with page.expect_response(lambda response: "upload_file" in response.url and response.request.method == "PUT"):
        page.locator("input[type=file]").nth(which).set_input_files(path)
    settle(page)


REGIONS = ".st-key-chart-regions .knn-chart"


def choose(page, label, option):
    box = page.get_by_role("combobox", name=label, exact=True).first
    box.click()
    box.fill(option)
    page.get_by_role("option", name=option, exact=True).click()
    settle(page)


def click(page, name, role="button"):
    page.get_by_role(role, name=name).first.click()
    settle(page)


def nudge(page, label, key="ArrowRight"):
    slider(page, label).press(key)
    settle(page)


def text(page):
    return page.get_by_test_id("stMain").inner_text()


def plot(page, key, expression):
    return page.locator(f".st-key-chart-{key} .knn-chart").evaluate(f"plot => {expression}")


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
