"""The dashboard as a visitor meets it, in Chromium."""

import csv
import io
import re
from urllib.parse import parse_qs, urlparse

import pytest

from knn_core import Settings, choose_k, load_table, predict
from knn_core.lessons.judging import SWEEP, k_panels
from knn_core.tables.samples import SAMPLES, bundled_file
from pages.ui.figures.lessons import sweep_figure
from pages.ui.navigation import TITLES
from tests.support.browsing import (
    PHONE,
    REGIONS,
    assert_panels_show,
    choose,
    click,
    nudge,
    picked,
    pixel,
    plot,
    query_point,
    set_role,
    settle,
    shown_k,
    text,
    upload,
)
from tests.support.files import (
    workbook,
)
from tests.support.servers import serve

pytestmark = [pytest.mark.server, pytest.mark.slow]

IRIS = bundled_file("iris").read_text()


def test_the_first_screen_needs_no_scrolling(visit):
    page = visit()
    parts = [*page.locator(".knn-chart").all(), page.get_by_text("2 of 4 features alone"), page.get_by_text("Advanced")]
    assert len(parts) == 5
    assert all(
        box["y"] + box["height"] <= 768 and box["x"] + box["width"] <= 1366 for box in (p.bounding_box() for p in parts)
    )


def test_samples_uploads_and_controls_give_the_commands_numbers(visit, cli, tmp_path):
    page, pictures = visit(), []
    for name, title in SAMPLES.items():
        choose(page, "Data", title)
        if (report := cli("evaluate", name))["task"] == "regression":
            assert plot(page, "accuracy", "plot.data[1].y[4]") == pytest.approx(report["results"][0]["rmse"])
        else:
            pictures.append(assert_panels_show(page, report))
    path = tmp_path / "mine.csv"
    path.write_bytes(bundled_file("wine").read_bytes())
    upload(page, path)
    assert assert_panels_show(page, cli("evaluate", path)) == pictures[2]
    frame = page.locator(REGIONS).bounding_box()
    nudge(page, "K")
    pictures.append(assert_panels_show(page, cli("evaluate", path, "--k", 6)))
    nudge(page, "Training share", "ArrowLeft")
    pictures.append(assert_panels_show(page, cli("evaluate", path, "--k", 6, "--train-share", 0.65)))
    page.get_by_text("Normalize", exact=True).click()
    settle(page)
    pictures.append(assert_panels_show(page, cli("evaluate", path, "--k", 6, "--train-share", 0.65, "--scale", "none")))
    assert len(set(pictures)) == len(pictures)
    assert page.locator(REGIONS).bounding_box() == frame


def test_messy_files_need_no_setting(visit, cli, tmp_path):
    page, (header, *lines) = visit(), IRIS.splitlines()
    rows = [[*map(float, line.split(",")[:4]), line.split(",")[4]] for line in lines]
    files = {
        "semicolons.csv": IRIS.replace(",", ";").replace(".", ",").encode(),
        "book.xlsx": workbook(Flowers=[["Iris"], [], header.split(","), *rows]),
        "train.data": "\n".join(lines[::2]).encode(),
        "test.data": "\n".join(lines[1::2]).encode(),
    }
    for name, content in files.items():
        (tmp_path / name).write_bytes(content)
    for name in ("semicolons.csv", "book.xlsx"):
        upload(page, tmp_path / name)
        assert assert_panels_show(page, cli("evaluate", "iris"))
        assert "data=Your+file" in page.url
    upload(page, tmp_path / "train.data")
    page.get_by_text("Separate test file").click()
    upload(page, tmp_path / "test.data", which=1)
    assert assert_panels_show(page, cli("evaluate", tmp_path / "train.data", "--test", tmp_path / "test.data"))

    stranger = visit(page.url.split("/", 3)[3])
    assert "A link does not carry uploaded data" in text(stranger)
    assert not stranger.locator(".knn-chart").count()


def test_from_a_messy_upload_to_downloaded_predictions(visit, tmp_path):
    table, new = tmp_path / "table.csv", tmp_path / "new.csv"
    table.write_text(bundled_file("penguins").read_text().replace("species", "bird").replace("sex", "class"))
    new.write_text(
        "tag,YEAR,bird,island,bill_length_mm,bill_depth_mm,flipper_length_mm,body_mass_g\n=2+2,2008,Gentoo,Biscoe,50,,230,5900\n"
    )
    data, page = load_table(table, label="class"), visit()
    best = choose_k(data).best_k
    upload(page, table)
    click(page, "“class”")
    click(page, "Choose K", "link")
    click(page, f"Use K = {best}")
    assert shown_k(page) == best

    click(page, "Evaluate", "link")
    page.mouse.click(*pixel(page, 0, 1, ".st-key-chart-cells .knn-chart"))
    settle(page)
    rows = page.get_by_test_id("stDataFrame").last
    rows.scroll_into_view_if_needed()
    page.mouse.click(rows.bounding_box()["x"] + 16, rows.bounding_box()["y"] + 50)
    page.get_by_text(re.compile("Predicted “female” with .* the truth is “male”")).wait_for()
    assert "/explain" in page.url

    click(page, "Predict", "link")
    click(page, "Upload a file", "tab")
    upload(page, new, which=2)
    with page.expect_download() as download:
        click(page, "Download predictions")
    assert download.value.path().read_bytes() == predict(data, new, Settings(best)).csv()
    assert "'=2+2,2008,Gentoo,Biscoe,50,,230,5900,male" in download.value.path().read_text(encoding="utf-8")


def test_a_column_can_be_left_out_on_the_data_page(visit, cli):
    page = visit("data?data=Iris")
    page.get_by_text("Change how it is read").click()
    settle(page)
    set_role(page, 0, "left out")
    assert "3 numeric" in text(page)
    click(page, "Playground", "link")
    expected = cli("evaluate", "iris", "--features", "sepal width,petal length,petal width")
    assert assert_panels_show(visit(page.url.split("/", 3)[3]), expected)


def test_a_click_drops_a_point_that_survives_changes_and_travels_in_the_link(visit):
    page = visit("?data=Wine")
    choose(page, "Feature on the x axis", "alcohol")
    choose(page, "Feature on the y axis", "hue")
    page.mouse.click(*pixel(page, 13, 1.5))
    settle(page)
    assert query_point(page) == pytest.approx([13, 1.5], abs=0.02)

    page.mouse.move(*pixel(page, 12, 1.3))
    page.mouse.down()
    page.mouse.move(*pixel(page, 13.5, 0.7), steps=5)
    page.mouse.up()
    settle(page)
    assert query_point(page) == pytest.approx([13, 1.5], abs=0.02)  # a drag is not a click
    page.mouse.click(*pixel(page, 12.5, 1))
    settle(page)
    nudge(page, "K")
    page.get_by_text("Advanced").click()
    settle(page)
    choose(page, "Metric", "Manhattan")
    assert plot(page, "regions", "plot._fullLayout.xaxis.range") == pytest.approx([12, 13.5], abs=0.03)
    assert query_point(page) == pytest.approx([12.5, 1], abs=0.01)

    click(page, "Evaluate", "link")
    click(page, "Playground", "link")
    assert parse_qs(urlparse(page.url).query)["k"] == ["6"]
    fresh = visit(page.url.split("/", 3)[3])
    assert query_point(fresh) == query_point(page)
    assert text(fresh) == text(page)
    assert "Your point" in text(fresh)


def test_a_tap_on_a_phone(visit):
    page = visit("?data=Moons", PHONE)
    if page.get_by_test_id("stSidebar").get_attribute("aria-expanded") == "true":
        pytest.fail("the sidebar hides the results")
    page.touchscreen.tap(*pixel(page, 1, 0.5))
    settle(page)
    assert query_point(page) == pytest.approx([1, 0.5], abs=0.05)
    assert page.evaluate("document.querySelector('[data-testid=stMain]').scrollWidth") <= 390


def test_the_keyboard_can_place_a_point(visit):
    page = visit("?data=Moons")
    page.get_by_role("button", name="View").press("Enter")
    settle(page)
    page.get_by_role("spinbutton", name="x").fill("0.25")
    page.get_by_role("spinbutton", name="y").fill("1")
    page.keyboard.press("Enter")
    settle(page)
    assert query_point(page) == [0.25, 1]


def test_drawing(visit):
    page = visit("?data=Draw+your+own")
    for pen, places in (("A", [(1, 1), (2, 2), (1, 3)]), ("B", [(8, 8), (9, 7), (7, 9), (5, 5)])):
        click(page, pen, "radio")
        for place in places:
            page.mouse.click(*pixel(page, *place))
            settle(page)
    click(page, "Undo")
    assert page.locator(f"{REGIONS} image").count() == 1
    with page.expect_download() as download:
        click(page, "CSV")
    rows = list(csv.reader(io.StringIO(download.value.path().read_text())))[1:]
    assert [(round(float(x)), round(float(y)), name) for x, y, name in rows[2:]] == [
        (1, 3, "A"),
        (8, 8, "B"),
        (9, 7, "B"),
        (7, 9, "B"),
    ]


@pytest.mark.parametrize("name", list(TITLES)[1:])
def test_each_page_opens_by_its_link_on_a_cold_server(visit, name):
    with serve() as cold:
        page = visit(f"{name}?data=Iris&k=9&lesson=3", url=cold.url)
        assert page.get_by_role("link", name=TITLES[name]).get_attribute("aria-current") == "page"
        assert shown_k(page) == 9
        assert page.locator(".knn-chart .main-svg").count()
        assert name != "learn" or "Why normalize?" in text(page)


def test_the_k_sweep_plays_in_the_browser(visit):
    page = visit("learn?lesson=2&show=Every+K")
    chart = page.locator(".knn-chart").first
    frames = list(sweep_figure(k_panels(SWEEP, 0, size=400)).frames.values())
    # A frame is gone again sooner than the test can look, so the page lists what it drew.
    chart.evaluate(
        """plot => {
          window.drawn = new Set();
          const note = () => drawn.add(plot.querySelector('image').href.baseVal);
          note();
          new MutationObserver(note).observe(plot, {subtree: true, childList: true, attributes: true});
        }"""
    )
    page.context.set_offline(True)
    page.get_by_role("button", name="Play").press("Enter")
    chart.get_by_text(frames[-1]["title"]["text"]).wait_for(timeout=120_000)
    assert page.evaluate("[...drawn]") == list(dict.fromkeys(frame["images"][0]["source"] for frame in frames))


HOSTILE = [
    "![x](http://127.0.0.1:9/y.png)",
    "<b>a</b>",
    "$5-$9",
    "%{x}",
    "=1+1",
    "www.a.io",
    ":smile:",
    "a -> b",
    "</script>",
    "&lt;*i*_j_",
]


def test_users_text_is_literal_on_every_page_and_in_the_report(visit, browser, tmp_path):
    path = tmp_path / "*my* `file`.csv"
    with path.open("w", newline="") as file:
        rows = ([n % 10 + n / 500, n % 7 + 0.5, n % 3 + 0.5, HOSTILE[n % 4 + 4], HOSTILE[n % 10]] for n in range(80))
        csv.writer(file).writerows([[*HOSTILE[:4], f"class {HOSTILE[5]} {HOSTILE[6]}"], *rows])
    page = visit()
    upload(page, path)
    assert f"class {HOSTILE[5]} {HOSTILE[6]}" in " ".join(text(page).split())
    click(page, "“class")
    assert picked(page, "Label") == f"class {HOSTILE[5]} {HOSTILE[6]}"
    ticks = page.locator("[data-chart=confusion] .ytick").all_text_contents()
    assert set(HOSTILE[1:]) <= set(ticks)
    for title in list(TITLES.values())[1:-1]:
        click(page, title, "link")
        assert not page.get_by_test_id("stMain").locator(".katex, img, em, b, a[href^=http], a[href^=mailto]").count()
    assert all(name in text(page) for name in HOSTILE[:4])

    click(page, "Evaluate", "link")
    verdict = page.get_by_text("The model gets").inner_text()
    click(page, "Take it away", "tab")
    with page.expect_download() as download:
        click(page, "Download the report")
    download.value.save_as(tmp_path / "report.html")
    offline = browser.new_context(offline=True)
    report = offline.new_page()
    report.goto((tmp_path / "report.html").as_uri())
    assert report.locator(".js-plotly-plot").count() == 6
    assert all(name in report.locator("body").inner_text() for name in [*HOSTILE, verdict, path.name])
    offline.close()
