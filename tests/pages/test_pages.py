"""The pages, driven without a browser."""

import random
import re
from urllib.parse import parse_qsl, urlparse

import pytest
from streamlit.testing.v1 import AppTest

from knn_core import Settings, choose_k, evaluate, load_table
from knn_core.search.index import Index
from pages.ui.navigation import TITLES
from pages.ui.server import cached
from tests.support.files import (
    odd_tables,
    write_awkward,
)
from tests.support.pages import figures, healthy, option_value
from tests.support.servers import ROOT


@pytest.mark.parametrize("page", TITLES)
def test_a_cold_server_runs_the_router_before_any_page(page):
    app = healthy(AppTest.from_file(ROOT / "app.py", default_timeout=60).switch_page(f"pages/{page}.py").run())
    assert app.slider(key="k").label == "K"
    assert figures(app)


@pytest.mark.parametrize("name", list(odd_tables())[:-1])
def test_odd_tables_work_on_every_page(visit, name):
    app = visit(file=odd_tables()[name])
    assert set(figures(app)) == {"regions", "accuracy", "confusion"}
    for page in list(TITLES)[1:-1]:
        assert not healthy(app.switch_page(f"pages/{page}.py").run()).error
        figures(app)


@pytest.mark.parametrize("seed", range(7))
def test_a_random_walk_meets_no_traceback(visit, seed):
    rng, tables = random.Random(seed), list(odd_tables().values())
    app = visit(file=tables[seed])
    for _ in range(45):
        widgets = [
            *app.slider,
            *app.toggle,
            *app.selectbox,
            *app.radio,
            *app.button,
            *app.button_group,
            *app.select_slider,
        ]
        widget, move = rng.choice([w for w in widgets if not w.disabled]), rng.random()
        if move < 0.25:
            app.switch_page(f"pages/{rng.choice(list(TITLES))}.py")
        elif move < 0.3:
            app.file_uploader(key="file").set_value(("table.csv", rng.choice(tables), "text/csv"))
        elif move < 0.45:
            app.session_state.tab = rng.choice(["Classes", "Curves", "Features", "Reshuffles", "Take it away"])
            app.session_state.point = rng.gauss(0, 3), rng.gauss(0, 3)
        elif widget.type == "slider":
            widget.set_value(type(widget.value)(rng.choice([widget.min, widget.max, widget.min + widget.step])))
        elif widget.type == "toggle":
            widget.set_value(not widget.value)
        elif widget.type == "button":
            widget.click()
        else:
            widget.set_value(option_value(widget, rng.choice(widget.options)))
        healthy(app.run())


@pytest.mark.parametrize(("content", "cause"), [(b"", "The file is empty."), (b"x,c\n1.5,a\n2,a\n", "only one class")])
def test_bad_input_gets_one_sentence_and_settings_survive(visit, content, cause):
    app = visit(file=content, k="9", metric="Manhattan")
    assert len(app.error) == 1
    assert cause in app.error[0].value
    app.selectbox(key="data").set_value("iris").run()
    assert app.metric[0].value == f"{evaluate(load_table('iris'), Settings(9, metric='manhattan')).accuracy:.1%}"


def test_k_above_the_training_rows_is_lowered_and_said(visit):
    app = visit(file=odd_tables()["six rows"], k="15")
    assert app.info[0].value == "K is 4, not 15: there are only 4 training rows."
    assert app.slider(key="k").value == 15


def test_a_mangled_link_falls_back_to_defaults(visit):
    junk = {
        "data": "../x",
        "k": "inf",
        "share": "7e9",
        "seed": "-1",
        "metric": "?",
        "x": "z",
        "point": "nan,1",
        "label": "q",
        "view": "",
    }
    assert visit(**junk).metric[0].value == visit().metric[0].value
    for page in ("learn", "choose_k", "evaluate"):
        assert figures(visit(page, lesson="99", query="1,", sample="²", folds="", tab="none", score="x"))


@pytest.mark.parametrize("data", ["Your file", "Draw your own"])
def test_a_link_to_private_data_shows_no_other_results(visit, data):
    app = visit(data=data)
    assert "A link does not carry" in [*app.error, *app.info][0].value
    assert "confusion" not in figures(app)


def test_a_link_carries_a_samples_label_and_features(visit):
    app = visit(data="Penguins", label="sex", features=["body_mass_g", "species"])
    assert (
        app.metric[0].value
        == f"{evaluate(load_table('penguins', label='sex', features=['body_mass_g', 'species'])).accuracy:.1%}"
    )


def test_files_that_differ_in_one_cell_share_no_result(visit):
    rows = [f"{number % 997}.5,{'ab'[number % 2]}" for number in range(60_000)]
    first, second = ("\n".join(["x,c", *rows[:31_234], f"1.5,{label}", *rows[31_234:]]).encode() for label in "ab")
    app = visit("data", file=first)
    app.file_uploader(key="file").set_value(("table.csv", second, "text/csv")).run()
    counts = [figures(page)["balance"].data[0].x for page in (visit("data", file=first), app)]
    assert counts == [(30_001, 30_000), (30_000, 30_001)]


def test_moving_k_repeats_no_search(visit, monkeypatch):
    app, searches, search = visit(data="Wine", seed="77"), [], Index.nearest
    app.session_state.row = int(app.session_state.lab.experiment.test[0])
    for page, tab in (
        ("playground", ""),
        ("choose_k", ""),
        ("evaluate", "Classes"),
        ("evaluate", "Curves"),
        ("explain", ""),
    ):
        app.session_state.tab = tab or "Classes"
        app.switch_page(f"pages/{page}.py").run()
        with monkeypatch.context() as patch:
            patch.setattr(Index, "nearest", lambda *arguments: searches.append(1) or search(*arguments))
            healthy(app.slider(key="k").set_value(app.slider(key="k").value + 1).run())
    assert not searches


def test_recommendations_can_be_applied(visit):
    app, choice = (
        visit("choose_k", data="Wine", normalize="false"),
        choose_k(load_table("wine"), Settings(scale="none")),
    )

    def click(label):
        healthy(next(button for button in app.button if button.label.startswith(label)).click().run())

    click("Use K")
    assert app.slider(key="k").value == choice.best_k
    click("Find the best")
    best = app.dataframe[0].value.iloc[0]
    click("Use the winner")
    assert app.toggle(key="normalize").value
    assert (app.slider(key="k").value, app.selectbox(key="metric").value) == (best["K"], best["Metric"].lower())


def test_slow_work_waits_for_its_button(visit, monkeypatch):
    monkeypatch.setattr(cached, "_UNASKED_SECONDS", 0)
    app = visit("choose_k", seed="78")
    assert len(figures(app)["validation"].data) == 2
    next(button for button in app.button if button.label == "Cross-validate").click().run()
    assert len(figures(app)["validation"].data) > 2


def test_the_exported_python_gets_the_pages_numbers(visit, tmp_path, monkeypatch, capsys):
    write_awkward(tmp_path / "table.csv")
    app = visit("evaluate", file=(tmp_path / "table.csv").read_bytes(), k="8", share="55", tab="Take it away")
    app.session_state.tab = "Take it away"
    app.run()
    monkeypatch.chdir(tmp_path)
    exec(app.code[0].value, {})
    assert f"gets {capsys.readouterr().out.removesuffix(' correct' + chr(10))} test rows" in app.success[0].value


def test_guesses_can_be_overridden(visit):
    app = visit("data", file=b"x\ty\tc\n1,200\t1\ta\n950\t1\tb\n3,400\t2\ta\n7\t2\tb\n8\t2\tb\n")
    app.selectbox(key="read decimal").set_value(2).run()
    app.selectbox(key="read label page").set_value(1).run()
    data = app.session_state.lab.source.load()
    assert (data.label, data.values[0, 0], app.selectbox(key="read label sidebar").value) == ("y", 1.2, 1)
    app.selectbox(key="read separator").set_value(2).run()
    assert "only one column" in app.error[0].value
    next(button for button in app.button if button.label == "Undo my changes").click().run()
    assert not healthy(app).error


@pytest.mark.parametrize("lesson", range(1, 9))
def test_every_view_of_every_lesson(visit, lesson):
    app = visit("learn")
    app.button_group(key="lesson").set_value(lesson).run()
    assert figures(healthy(app))
    for group in [group for group in app.button_group if group.key != "lesson"]:
        for option in group.options:
            assert figures(healthy(app.button_group(key=group.key).set_value(option).run()))


def test_overrides_stay_with_their_own_data(visit):
    app = visit("data", file=(ROOT / "data" / "penguins.csv").read_bytes())
    app.session_state.reading = {"label": "species", "features": ("island", "sex")}
    app.run()
    for place in (1, 0):  # island, then species again
        app.selectbox(key="read label page").set_value(place).run()
    assert set(app.session_state.reading["features"]) == {"island", "sex"}
    assert not app.selectbox(key="data").set_value("iris").run().error
    assert "label" not in app.query_params
    app.selectbox(key="data").set_value("upload").run()
    assert len(app.session_state.lab.source.load().features) == 2


def test_the_teaching_links_are_understood(visit):
    links = re.findall(
        r"\]\((http://localhost:8501[^)]*)\)", (ROOT / "docs" / "teaching.md").read_text(encoding="utf-8")
    )
    assert len(links) > 10
    for link in map(urlparse, links):
        params = dict(parse_qsl(link.query))
        app = visit(link.path.strip("/") or "playground", **params)
        assert figures(app)
        assert {name: app.query_params.get(name) for name in params} in (
            params,
            {name: [value] for name, value in params.items()},
        ), link
