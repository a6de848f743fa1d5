"""What one visitor waits for in Chromium, against baseline_app.py."""

import statistics
import tempfile
import time
from pathlib import Path

from benchmarks.datasets import measurements_csv
from benchmarks.timing import ms, ratio, row, table
from tests.support.browsing import LAPTOP, chromium, settle, slider, upload, wait_until_live
from tests.support.servers import ROOT, serve, streamlit_command

# The baseline starts outside the checkout, or it would pick up this project's Streamlit settings.
APPS = {
    "ours": {},
    "baseline": {"command": streamlit_command(ROOT / "benchmarks" / "baseline_app.py"), "cwd": tempfile.gettempdir()},
}

_PICTURE = "document.querySelector('.js-plotly-plot image')"
_WATCH = f"""() => {{
  const picture = () => {_PICTURE}?.href.baseVal, before = picture();
  window.redrawn = new Promise((resolve) => document.addEventListener('keydown', (press) => {{
    const look = () => picture() && picture() !== before
      ? setTimeout(() => resolve(performance.now() - press.timeStamp))  // once this frame is painted
      : performance.now() - press.timeStamp < 60000 ? requestAnimationFrame(look) : resolve(NaN);
    look();
  }}, {{once: true, capture: true}}));
}}"""
_TIME_PICTURES = f"""
  window.shownAt = {{}};
  const look = () => {{
    const found = {{picture: document.querySelector('.knn-preview image') ?? {_PICTURE}, chart: {_PICTURE}}};
    for (const name in found) if (found[name]) setTimeout(() => shownAt[name] ??= performance.now());  // once painted
    if (!found.chart) requestAnimationFrame(look);
  }};
  look();"""


def press(page, control, key="ArrowRight"):
    """Seconds from a key press to the frame that shows new regions."""
    control.focus()
    page.evaluate(_WATCH)
    page.keyboard.press(key)
    seconds = page.evaluate("window.redrawn") / 1000
    settle(page)
    return seconds


def first_picture(browser, server):
    page = browser.new_context(**LAPTOP).new_page()
    page.goto(server.url)
    page.wait_for_function(f"!!{_PICTURE}", timeout=120_000)
    return page


def cold_start(browser, app):
    start = time.perf_counter()
    with serve(**APPS[app]) as server:
        page = first_picture(browser, server)
        seconds = time.perf_counter() - start
        page.context.close()
    return seconds


def second_visit(page):
    """Seconds to the first picture, and to the chart with its axes, in a new tab of a browser that has been here."""
    tab = page.context.new_page()
    tab.add_init_script(_TIME_PICTURES)
    tab.goto(page.url.partition("?")[0])
    tab.wait_for_function("shownAt.chart", timeout=120_000, polling=200)
    shown = tab.evaluate("shownAt")
    settle(tab)
    tab.close()
    return shown["picture"] / 1000, shown["chart"] / 1000


def main():
    table("One visitor in Chromium", "Measure", "KNN Lab", "Baseline", "Ratio")

    def report(measure, ours, theirs):
        ours, theirs = statistics.median(ours), statistics.median(theirs)
        row(measure, ms(ours), ms(theirs), ratio(theirs, ours))

    with chromium() as browser:
        report(
            "Cold start to the chart with its axes",
            *zip(*([cold_start(browser, app) for app in APPS] for _ in range(5)), strict=True),
        )
        with serve() as ours, serve(**APPS["baseline"]) as theirs, tempfile.TemporaryDirectory() as folder:
            pages = [first_picture(browser, server) for server in (ours, theirs)]
            for page in pages:
                settle(page)
            visits = [[second_visit(page) for page in pages] for _ in range(7)]
            for at, measure in enumerate(("first picture", "the chart with its axes")):
                report(f"Second visit to {measure}", *([pair[app][at] for pair in visits] for app in (0, 1)))
            wait_until_live(pages[0])
            k_moves = list(zip(*([press(page, slider(page, "K")) for page in pages] for _ in range(15)), strict=True))
            report("K key press to redrawn regions", *k_moves)
            splits, toggles = [], []
            for _ in range(7):
                splits.append([press(page, slider(page, "Training share"), "ArrowLeft") for page in pages])
                toggles.append(press(pages[0], pages[0].get_by_role("switch", name="Normalize"), "Space"))
            report("Change of split", *zip(*splits, strict=True))
            report("Normalize (against the baseline's change of split)", toggles, [pair[1] for pair in splits])

            page = first_picture(browser, ours)
            upload(page, measurements_csv(Path(folder) / "large.csv", 100_000, 8))
            large = [press(page, slider(page, "K")) for _ in range(15)]
            ours, small = statistics.median(large), statistics.median(k_moves[0])
            print(f"\nK move on a 100,000 x 8 upload: {ms(ours)}, {ratio(ours, small)} BankNote's.")
