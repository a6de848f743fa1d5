"""Answering the questions about a file, in a real browser."""

import pytest

from knn_core import evaluate, load_table
from tests.support.browsing import PHONE, back, click, picked, reload, settle, text, upload
from tests.support.traps import houses

pytestmark = pytest.mark.server


def test_an_answer_survives_a_reload_and_back_asks_again(visit, saved):
    page = visit()
    upload(page, saved(houses()))
    assert ("Which column should be predicted?" in text(page), "RMSE" in text(page)) == (True, False)
    click(page, "“kind”")
    back(page)
    assert "Which column should be predicted?" in text(page)
    click(page, "“price”")
    reload(page)
    assert f"{evaluate(load_table(houses(), label='price')).rmse:,.0f}" in text(page)


def test_the_features_are_changed_in_place_on_a_phone(visit, saved):
    page = visit("?data=Upload", PHONE)
    upload(page, saved(houses()))
    click(page, "“price”")
    click(page, "3 features")
    page.get_by_role("combobox", name="Features").press("Backspace")
    settle(page)
    assert (picked(page, "Label"), page.get_by_role("button", name="2 features").count()) == ("price", 1)
    assert f"{evaluate(load_table(houses(), label='price', drop='north')).rmse:,.0f}" in text(page)
