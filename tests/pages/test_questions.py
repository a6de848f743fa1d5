"""The line that says what is predicted, and the questions about a file."""

import numpy as np
import pytest

from knn_core import evaluate, load_table
from tests.support.files import table_csv
from tests.support.pages import box, chosen, figures, headline, healthy, press, words
from tests.support.traps import houses


def picker(app):
    return next(widget for widget in app.multiselect if widget.label == "Features")


def features(app):
    return [feature.name for feature in app.session_state.session.lab.dataset.features]


def patients():
    rng, truth = np.random.default_rng(0), np.arange(300) % 2
    ages = np.where(np.arange(300) % 70 == 3, 999, rng.integers(21, 66, 300))
    return table_csv({"age": ages, "x": (rng.normal(size=300) + 2 * truth).round(2), "class": truth})


@pytest.mark.parametrize("page", ["playground", "choose_k", "evaluate", "explain", "predict"])
def test_a_close_call_shows_the_first_rows_and_no_score(visit, page):
    app = visit(page, file=houses())
    assert ("Which column should be predicted?" in words(app), figures(app), len(app.error)) == (True, {}, 0)
    assert len(app.dataframe[0].value) == 8
    assert "Find similar rows" in [button.label for button in app.button]
    assert "Which column" not in words(press(app, "“price”"))
    assert box(app, "Label").value == "price"


def test_the_line_changes_the_features_and_the_label_and_neither_changes_the_other(visit):
    app = press(visit(file=houses()), "“price”")
    healthy(picker(app).set_value(["area"]).run())
    assert (features(app), box(app, "Label").value) == (["area"], "price")
    expected = evaluate(load_table(houses(), label="price", features=["area"]))
    assert headline(app)[0].value == f"{expected.rmse:,.0f}"
    assert "map" in figures(healthy(box(app, "Label").set_value("").run()))


def test_a_sample_has_the_feature_picker_too(visit):
    app = visit(data="Iris")
    kept = picker(app).value[2:]
    healthy(picker(app).set_value(kept).run())
    assert (features(app), len(kept)) == (kept, 2)


@pytest.mark.parametrize(("answer", "gaps"), [("Yes", 5), ("No", 0)])
def test_a_doubt_shows_the_results_and_holds_back_the_verdict_until_one_click(visit, answer, gaps):
    app = visit("evaluate", file=patients())
    assert ("Does 999 mean" in words(app), len(app.success), bool(figures(app))) == (True, 0, True)
    press(app, answer)
    assert ("Does 999 mean" in words(app), len(app.success)) == (False, 1)
    assert np.isnan(app.session_state.session.lab.dataset.values).sum() == gaps
    assert chosen(app).get("missing")
