"""The pages with a number to predict, with nothing to predict, and with pictures."""

import pytest
import streamlit as st

from knn_core import evaluate, load_table
from knn_core.cli import main
from pages.ui.tasks.regression import RegressionPages
from tests.support.pages import choose, chosen, figures, give, headline, press, slider, words
from tests.support.pictures import album, shapes
from tests.support.traps import houses, unrelated

PAGES = ["playground", "data", "choose_k", "evaluate", "explain", "predict"]
SOURCES = {
    "cars": {"data": "Cars"},
    "wave": {"data": "Wave"},
    "houses": {"file": houses()},
    "pictures": {"file": album(shapes())},
}


@pytest.mark.parametrize("source", SOURCES)
def test_every_page_tab_and_view_works(visit, source):
    app = visit(**SOURCES[source])
    if source == "houses":
        press(app, "“price”")
    for view in ("pair", "slice", "components", "learned"):
        choose(app, view=view, x=None, y=None)
        assert "Your point" in [line.title for line in headline(choose(app, point=(1.0, 1.0)))]
    for page in PAGES[1:]:
        app.switch_page(f"pages/{page}.py")
        for values in {
            "evaluate": [{"tab": tab} for tab in app.session_state.session.lab.task.tabs],
            "explain": [{}, {"explain": "similar"}],
        }.get(page, [{}]):
            assert not choose(app, **values).error
            figures(app)
        if page == "choose_k":
            press(app, "Tune")
            assert "weights" in figures(app)


def test_a_number_is_headlined_by_its_error_and_can_be_made_classes(visit):
    app, errors = press(visit(file=houses()), "“price”"), evaluate(load_table(houses(), label="price"))
    assert [line.value for line in headline(app)] == [
        f"{errors.rmse:,.0f}",
        f"{errors.baseline:,.0f}",
    ]
    assert headline(choose(app, label="kind"))[0].title == "Test accuracy"
    assert "map" in figures(choose(app, task="similar"))


@pytest.mark.parametrize("page", PAGES)
def test_without_a_label_a_page_works_or_says_so(visit, page):
    app = press(visit(page, file=unrelated()), "Find similar rows")
    assert not app.error
    assert ("needs a label" in words(app)) == (page in ("choose_k", "evaluate", "predict")) == (not figures(app))


def test_a_long_table_is_searched(visit):
    content = houses(2100)
    name = content.splitlines()[-1].split(b",")[0].decode()
    app = choose(visit("explain", file=content), task="similar", explain="similar", find=name.lower())
    assert name in app.header[0].value
    assert "row 17" in choose(app, find="17").header[0].value


def test_balance_is_offered_for_classes_alone(visit):
    for data, is_offered in (("Iris", True), ("Cars", False)):
        assert ("Balance classes" in [toggle.label for toggle in visit(data=data).toggle]) == is_offered


def test_a_test_file_waits_while_similar_rows_are_found(visit):
    app = choose(give(visit(file=houses()), houses(20, 1), 1), task="similar")
    assert ("map" in figures(app), "test file is not used" in words(app)) == (True, True)
    assert "tested on" in words(choose(app, label="price", task=None))


def test_a_saved_runs_test_file_replaces_the_split(visit, tmp_path):
    train, test, run = (tmp_path / name for name in ("train.csv", "later.csv", "run.knnlab"))
    train.write_bytes(houses())
    test.write_bytes(houses(20, 1))
    main(["save", str(train), "--label", "price", "--test", str(test), "-o", str(run)])
    app = visit(file=run.read_bytes())
    assert (slider(app, "Training share").disabled, "later" in words(app)) == (True, True)
    assert not slider(give(app, houses()), "Training share").disabled


def test_a_corrected_file_keeps_its_label_and_another_table_does_not(visit):
    app = give(choose(visit(file=houses()), label="kind", drop=("area",)), houses(200, 1))
    assert (chosen(app).get("label"), chosen(app).get("drop")) == ("kind", ("area",))
    assert chosen(give(app, unrelated())).get("label") is None


def test_a_tab_that_one_task_lists_is_drawn_and_linked_for_that_task_alone(visit, monkeypatch):
    monkeypatch.setitem(RegressionPages.tabs, "Residuals", lambda lab: st.markdown(f"Residuals at K = {lab.k}"))
    assert "Residuals at K = 5" in words(visit("evaluate", data="Cars", tab="Residuals"))
    assert "Residuals" not in words(visit("evaluate", data="Iris", tab="Residuals"))
