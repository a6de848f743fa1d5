"""Prices, similar rows, pictures and drawn digits, from upload to answer."""

import pytest

from knn_core import evaluate, load_table, predict, similar
from tests.support.browsing import (
    choose,
    click,
    downloaded,
    pixel,
    reload,
    settle,
    slider,
    text,
    upload,
    wait_until_live,
)
from tests.support.pictures import DIGITS, album, shape, shapes
from tests.support.traps import houses, unrelated

pytestmark = pytest.mark.server


def test_from_a_table_of_houses_to_downloaded_prices(visit, saved):
    page, new = visit(), houses(9, 1, with_price=False)
    upload(page, saved(houses()))
    click(page, "“price”")
    errors = evaluate(data := load_table(houses(), label="price"))
    assert f"{errors.rmse:,.0f}" in text(page)
    page.mouse.click(*pixel(page, errors.truth[0], errors.predicted[0], "[data-chart=confusion] .knn-chart"))
    page.get_by_text("the mean of 5 neighbours").wait_for()
    wait_until_live(page)
    slider(page, "K").press("ArrowRight")
    page.get_by_text("the mean of 6 neighbours").wait_for()
    slider(page, "K").press("ArrowLeft")
    settle(page)
    click(page, "Predict", "link")
    click(page, "Upload a file", "tab")
    upload(page, saved(new, "new.csv"), 2)
    assert downloaded(page, "Download predictions") == predict(data, new).csv()


def test_a_named_row_is_looked_up_in_a_table_with_no_label(visit, saved):
    page = visit()
    upload(page, saved(unrelated()))
    click(page, "Find similar rows")
    assert "A map of the rows" in text(page)
    click(page, "Explain", "link")
    choose(page, "Find rows like", "“Ci Town” (row 16)")
    assert "Most like “Ci Town”" in text(page)
    lines = downloaded(page, "Every row’s nearest").decode().splitlines()
    assert [line.split(",")[3] for line in lines if line.startswith("16,")] == [
        near.name for near in similar(unrelated(), "Ci Town").neighbours
    ]


def test_a_zip_of_pictures_is_classified(visit, saved):
    page = visit()
    upload(page, saved(album(shapes()), "shapes.zip"))
    assert "9 of 9" in text(page)
    click(page, "Explain", "link")
    assert page.locator('img[src^="data:image/jpeg"]').count() == 6
    click(page, "Predict", "link")
    upload(page, saved(shape("ring", 99), "new.png"), 2)
    assert "Predicted “ring”" in text(page)


def test_drawn_digits_are_recognised_and_survive_a_reload(visit):
    page = visit("predict?data=Digits")
    for digit in "047":
        if digit != "0":
            click(page, "Clear")
        box = page.locator(".knn-pad").bounding_box()
        for stroke in DIGITS[digit]:
            for step, (x, y) in enumerate(stroke):
                page.mouse.move(box["x"] + x * box["width"] / 100, box["y"] + y * box["height"] / 100, steps=3)
                if not step:
                    page.mouse.down()
            page.mouse.up()
        settle(page)
        assert f"Predicted “{digit}”" in text(page)
    reload(page)
    assert ("Predicted “7”" in text(page), page.locator(".knn-pad path").get_attribute("d").count("M")) == (True, 2)
