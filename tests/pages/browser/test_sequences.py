"""Faults that lie in sequences: Back, reload, a second file, a slow rerun."""

import io
import random
import re

import numpy as np
import pytest
from PIL import Image

from benchmarks.datasets import measurements_csv
from knn_core import Settings, evaluate, load_table, predict
from knn_core.analysis.export import as_saved_run
from knn_core.tables.load import open_run, run_of
from knn_core.tables.samples import SAMPLES, bundled_file
from tests.support.browsing import (
    REGIONS,
    axes,
    back,
    chart_at,
    choose,
    click,
    downloaded,
    edit_cell,
    nudge,
    open_advanced,
    picked,
    pixel,
    plot,
    query_point,
    reload,
    set_role,
    settle,
    shown_k,
    slider,
    tap,
    text,
    upload,
)
from tests.support.files import workbook
from tests.support.traps import subjects

pytestmark = [pytest.mark.server, pytest.mark.slow]

IRIS, WINE, PENGUINS = (bundled_file(name).read_bytes() for name in ("iris", "wine", "penguins"))


def headline(data, settings=None):
    scores = evaluate(data, settings)
    return f"{scores.correct:,} of {scores.total:,}"


def test_a_link_survives_another_page_back_and_reload(visit):
    page = visit("?data=Iris&k=9&x=sepal+length&y=sepal+width&view=Slice&point=6.0,3.0")
    before = text(page), axes(page), query_point(page), page.evaluate("history.length")
    click(page, "Evaluate", "link")
    assert ("view=Slice" in page.url, page.evaluate("history.length")) == (True, before[3] + 1)
    for step in (back, reload):
        step(page)
        assert (text(page), axes(page), query_point(page)) == before[:3]


def test_back_undoes_a_sample_a_point_a_lesson_and_a_run_of_slider_moves(visit):
    page, seen = visit(), []
    steps = [
        lambda: choose(page, "Data", "Moons"),
        lambda: tap(page, 0.5, 0.2),
        lambda: tap(page, 1.5, -0.4),
        lambda: [nudge(page, "K") for _ in range(3)],
        lambda: click(page, "Learn", "link"),
        lambda: click(page, "Next"),
    ]
    for step in steps:
        seen.append((text(page), page.url))
        step()
    for expected in reversed(seen):
        back(page)
        assert (text(page), page.url) == expected
    assert shown_k(page) == 5


def test_back_undoes_a_choice_about_private_data_that_no_link_holds(visit, saved):
    page = visit()
    upload(page, saved(PENGUINS.replace(b"bill_", b"secret_")))
    before = text(page)
    choose(page, "Feature on the x axis", "secret_depth_mm")
    tap(page, 17, np.mean(plot(page, "regions", "plot.layout.yaxis.range")))
    choose(page, "Label", "island")
    assert not re.search("secret|island|point|table", page.url)
    back(page)
    assert (picked(page, "Label"), "Your point" in text(page)) == ("species", True)
    back(page)
    back(page)
    assert text(page) == before


def test_a_point_keeps_its_axes_or_goes(visit, saved):
    page = visit("?data=Wine")
    click(page, "View")
    click(page, "Place a point")
    before = axes(page), query_point(page)
    page.keyboard.press("Escape")
    for _ in range(4):
        click(page, "Reshuffle")
        assert (axes(page), query_point(page)) == before

    rows = [[n + 0.5, n % 7 + 0.5, "ab"[n % 2]] for n in range(30)]
    upload(page, saved(workbook(One=[["u", "v", "c"], *rows], Two=[["u", "v", "c"], *rows[:20]]), "book.xlsx"))
    tap(page, 10, 3)
    click(page, "Data", "link")
    page.get_by_text("Change how it is read").click()
    settle(page)
    choose(page, "Sheet", "Two")
    click(page, "Playground", "link")
    assert "Your point" not in text(page)


def test_new_rows_and_their_predictions_wait_for_a_return_and_a_reload(visit, saved):
    page = visit("predict?data=Iris")
    click(page, "Upload a file", "tab")
    upload(page, saved(IRIS, "new.csv"), which=2)
    click(page, "Data", "link")
    reload(page)
    click(page, "Predict", "link")
    assert downloaded(page, "Download predictions") == predict("iris", IRIS).csv()


def test_a_bad_test_file_leaves_the_label_alone_and_a_new_table_drops_the_old_test_file(visit, saved):
    (header, *lines), picture = IRIS.splitlines(), io.BytesIO()
    train, test = (b"\n".join([header, *lines[start::2]]) for start in (0, 1))
    Image.effect_noise((40, 40), 60).save(picture, "PNG")
    page = visit()
    upload(page, saved(train))
    page.get_by_text("Separate test file").click()
    upload(page, saved(picture.getvalue(), "photo.png"), which=1)
    assert "Test file:" in text(page)
    upload(page, saved(test, "test.csv"), which=1)
    assert (picked(page, "Label"), headline(load_table(train, test)) in text(page)) == ("species", True)
    reload(page)
    assert headline(load_table(train, test)) in text(page)
    upload(page, saved(WINE))
    assert headline(WINE) in text(page)


def test_a_column_stays_left_out_and_the_editor_stays_open_and_in_place(visit):
    page = visit("data?data=Penguins")
    page.get_by_text("Change how it is read").click()
    settle(page)
    grid = page.get_by_test_id("stDataFrame").first
    grid.evaluate("grid => grid.isTheSame = true")
    set_role(page, 0, "left out")
    assert grid.evaluate("grid => grid.isTheSame")
    for label in ("island", "species"):
        choose(page, "Label", label)
    assert "Left out “island”" in text(page)
    click(page, "6 features")
    choose(page, "Features", "island")
    assert ("Left out “island”" in text(page), "5 numeric and 2 categorical" in text(page)) == (False, True)


def test_a_slow_rerun_withdraws_the_old_results_and_can_be_stopped(visit, tmp_path):
    page = visit("choose_k")
    upload(page, measurements_csv(tmp_path / "large.csv", 25_000, 40, seed=random.randrange(10**6)))
    if page.get_by_role("button", name="Cross-validate").count():
        click(page, "Cross-validate")
    use, frame = page.get_by_role("button", name="Use K"), page.locator(".st-key-chart-validation")
    open_advanced(page)
    choose(page, "Metric", "Minkowski", wait=False)
    page.get_by_text("Faded results are old").wait_for()
    page.wait_for_function("frame => getComputedStyle(frame).opacity < 0.6", arg=frame.element_handle())
    assert not use.is_visible()

    page.get_by_role("button", name="Stop").click()
    page.get_by_role("button", name="Start again").wait_for()
    settle(page)
    assert not page.get_by_test_id("stProgress").count()
    choose(page, "Metric", "Euclidean")
    page.get_by_role("button", name="Tune").click()
    page.get_by_test_id("stProgress").wait_for()
    page.get_by_role("button", name="Stop").click()
    page.get_by_test_id("stProgress").wait_for(state="detached")
    settle(page)
    assert page.get_by_role("button", name="Tune").is_visible()


def test_one_point_of_each_class_gets_a_hint(visit):
    page = visit("?data=Draw+your+own")
    for number, pen in enumerate("ABCD", 1):
        click(page, pen, "radio")
        tap(page, 2 * number, 2 * number)
    assert "a second point for one of them" in text(page)
    tap(page, 7, 8)
    assert page.locator(f"{REGIONS} image").count() == 1


@pytest.mark.parametrize("size", [25_600_000, 28 << 20])
def test_a_file_over_the_limit_gets_a_sentence_in_place_of_the_results(visit, saved, size):
    page = visit()
    page.locator("input[type=file]").first.set_input_files(saved(b"1,a\n" * (size // 4), "big.csv"))
    page.get_by_text("“big.csv” is over the limit of 25 MB").wait_for()
    settle(page)
    assert not page.locator(".knn-chart, [data-testid=stFileChip]").count()


def test_a_typed_row_is_explained_by_the_model_that_predicted_it(visit):
    page = visit("predict?data=Iris&k=3")
    for name, value in zip(
        ("sepal length", "sepal width", "petal length", "petal width"), ("6", "2,7", "5.1", "1.6"), strict=True
    ):
        page.get_by_role("textbox", name=name).fill(value)
        page.keyboard.press("Enter")
        settle(page)
    expected = predict("iris", b"6,2.7,5.1,1.6\n", Settings(3))
    assert f"Predicted “{expected.labels[0]}” with {expected.shares.max():.0%}" in text(page)
    assert "The most similar training rows" in text(page)
    assert text(visit(page.url.split("/", 3)[3])) == text(page)
    click(page, "Explain", "link")
    assert not page.get_by_test_id("stMain").get_by_role("textbox").count()


def test_a_link_holds_the_zoom_the_explained_row_and_a_lessons_position(visit):
    page = visit("?data=Moons")
    page.mouse.move(*pixel(page, 0, 1))
    page.mouse.down()
    page.mouse.move(*pixel(page, 1, 0), steps=5)
    page.mouse.up()
    settle(page)
    click(page, "Explain", "link")
    page.get_by_role("combobox", name="Test row").click()
    page.get_by_role("option").nth(4).click()
    settle(page)
    fresh = visit(page.url.split("/", 3)[3])
    assert text(fresh) == text(page)
    click(fresh, "Playground", "link")
    assert plot(fresh, "regions", "plot._fullLayout.xaxis.range") == pytest.approx([0, 1], abs=0.02)

    page = visit("learn?lesson=2&show=Every+K")
    slider(page, "K in the picture").click()
    settle(page)
    title = page.locator(".gtitle").first.text_content()
    assert not title.startswith("K = 1:")
    assert visit(page.url.split("/", 3)[3]).locator(".gtitle").first.text_content() == title


def test_a_saved_run_comes_back_with_the_same_numbers(visit, saved):
    page = visit("evaluate?k=3&metric=Manhattan&tab=Take+it+away")
    upload(page, saved(subjects(3, "stem")))
    verdict = page.get_by_text("The model gets").inner_text()
    run = saved(downloaded(page, "Save the run"), "run.knnlab")
    assert evaluate(run).verdict == verdict
    other = visit("evaluate")
    upload(other, run)
    assert (other.get_by_text("The model gets").inner_text(), shown_k(other)) == (verdict, 3)
    nudge(other, "K")
    reload(other)
    assert shown_k(other) == 4


@pytest.mark.parametrize("seed", range(2))
def test_a_random_walk_always_shows_the_librarys_numbers_for_the_state_shown(visit, saved, seed):
    rng, page = random.Random(seed), visit()
    files = {"iris.csv": IRIS, "birds.csv": PENGUINS, "people.csv": subjects(0, "stem")}
    titles, start = {title: name for name, title in SAMPLES.items()}, page.evaluate("history.length")

    def give(name):
        upload(page, saved(files[name], name))

    def relabel():
        if "birds.csv" in page.get_by_test_id("stSidebar").inner_text():
            choose(
                page,
                "Label",
                rng.choice([name for name in ("species", "island", "sex") if name != picked(page, "Label")]),
            )

    def change(label, options):
        choose(page, label, rng.choice([option for option in options if option != picked(page, label)]))

    moves = [
        lambda: nudge(page, "K", rng.choice(["ArrowRight", "ArrowLeft"])),
        lambda: nudge(page, "Training share", "ArrowLeft"),
        lambda: click(page, "Reshuffle"),
        lambda: change("Metric", ["Euclidean", "Manhattan", "Cosine"]),
        lambda: change("Data", ["Iris", "Wine", "Moons"]),
        lambda: click(page, rng.choice(["Playground", "Evaluate"]), "link"),
        lambda: give(rng.choice(list(files))),
        relabel,
        lambda: reload(page),
        *[lambda: page.evaluate("navigation.canGoBack") and back(page)] * 2,
    ]
    open_advanced(page)
    for _ in range(30):
        rng.choice(moves)()
        open_advanced(page)
        data, sidebar = picked(page, "Data"), page.get_by_test_id("stSidebar").inner_text()
        if data == "Your file":
            table = load_table(next(files[name] for name in files if name in sidebar), label=picked(page, "Label"))
        else:
            table = load_table(titles[data])
        k, percent = shown_k(page), int(slider(page, "Training share").input_value())
        settings = Settings(
            k, percent / 100, int(re.search(r"seed (\d+)", sidebar)[1]), metric=picked(page, "Metric").lower()
        )
        assert headline(table, settings) in text(page)
    assert page.evaluate("history.length") > start


def test_a_ticked_mistake_is_explained_even_after_similar_rows(visit):
    page = visit("explain?data=Iris")
    click(page, "Similar rows", "tab")
    click(page, "Evaluate", "link")
    rows = page.get_by_test_id("stDataFrame").last
    rows.scroll_into_view_if_needed()
    first = rows.locator("tbody tr").first.locator("td").all_text_contents()
    page.mouse.click(rows.bounding_box()["x"] + 16, rows.bounding_box()["y"] + 50)
    page.get_by_text("the truth is").wait_for()
    settle(page)
    assert f"row {next(cell for cell in first if cell.isdigit())}," in picked(page, "Test row, mistakes first")


def test_a_click_on_a_predicted_number_shows_that_prediction(visit):
    page, errors = visit("?data=Cars"), evaluate("cars")
    place = int(errors.predicted.argmax())
    page.mouse.click(*pixel(page, errors.truth[place], errors.predicted[place], chart_at("confusion")))
    settle(page)
    assert re.search(rf"Row \d+ {errors.written(errors.predicted[place])} the mean of 5 neighbours", text(page))
    assert plot(page, "regions", "plot.data.at(-2).x.length") == 5
    assert text(visit(page.url.split("/", 3)[3])) == text(page)


def test_the_column_editor_stays_when_an_edit_is_wrong(visit):
    page = visit("data?data=Penguins&editing=true")
    edit_cell(page, 0, 0.9, "Dream < Biscoe < Torgerson")
    assert "Torgers" in page.get_by_test_id("stAlertContentError").inner_text()
    edit_cell(page, 0, 0.9, "Dream < Biscoe < Torgersen")
    assert not page.get_by_test_id("stAlertContentError").count()
    assert "Torgersen" in page.url


def test_leaving_out_the_only_chosen_feature_gets_a_sentence(visit):
    page = visit("data?data=Penguins&editing=true&features=island")
    set_role(page, 0, "left out")
    assert "No column is left to use as a feature" in text(page)
    set_role(page, 0, "category")
    assert "0 numeric and 1 categorical" in text(page)


def test_undoing_changes_to_a_saved_run_gives_the_run_as_saved(visit, saved):
    run = run_of("penguins", label="sex", drop="island")
    page = visit("data?editing=true")
    upload(page, saved(as_saved_run(run, open_run(run)), "run.knnlab"))
    before = text(page)
    assert "Undo my changes" not in before
    choose(page, "Label", "species")
    click(page, "Undo my changes")
    assert (picked(page, "Label"), text(page)) == ("sex", before)


@pytest.mark.parametrize("view", ["Components", "Learned+plane"])
@pytest.mark.parametrize("change", ["Normalize", "Reshuffle"])
def test_a_point_and_a_zoom_go_when_their_learned_axes_change(visit, view, change):
    page = visit(f"?data=Wine&view={view}&point=0.5,0.5&zoom=0,1,0,1")
    nudge(page, "K")
    assert ("Your point" in text(page), plot(page, "regions", "plot.layout.xaxis.range")) == (True, [0, 1])
    page.get_by_text(change).first.click()
    settle(page)
    assert not re.search("point=|zoom=|Your point", page.url + text(page))
    assert plot(page, "regions", "plot.layout.xaxis.range") == plot(page, "regions", "plot.home.slice(0, 2)")
