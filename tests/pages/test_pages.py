"""The pages, driven without a browser."""

import random
import re
from urllib.parse import parse_qsl, urlparse

import pytest
from streamlit.testing.v1 import AppTest

from knn_core import Settings, choose_k, evaluate, load_table, tune
from knn_core.analysis.export import as_saved_run
from knn_core.search.index import Index
from knn_core.settings import DECLARED
from knn_core.tables.load import open_run, run_of
from pages.ui import lab
from pages.ui.link import to_link
from pages.ui.navigation import TITLES
from tests.support.files import (
    odd_tables,
    workbook,
    write_awkward,
)
from tests.support.pages import (
    box,
    choose,
    chosen,
    figures,
    give,
    headline,
    healthy,
    option_value,
    picture_of,
    press,
    slider,
    words,
)
from tests.support.servers import ROOT
from tests.support.traps import among_noise, leaky, rare, subjects


@pytest.mark.parametrize("page", TITLES)
def test_a_cold_server_runs_the_router_before_any_page(page):
    app = healthy(AppTest.from_file(ROOT / "app.py", default_timeout=60).switch_page(f"pages/{page}.py").run())
    assert app.sidebar.select_slider[0].label == "K"
    assert figures(app)


@pytest.mark.parametrize("name", list(odd_tables())[:-1])
def test_odd_tables_work_on_every_page(visit, name):
    app = visit(file=odd_tables()[name])
    if name == "784 columns":
        press(app, "“digit”")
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
            give(app, rng.choice(tables))
        elif move < 0.45:
            tab = rng.choice(["Classes", "Curves", "Features", "Reshuffles", "Take it away"])
            choose(app, tab=tab, point=(rng.gauss(0, 3), rng.gauss(0, 3)))
        elif widget.type == "slider":
            widget.set_value(type(widget.value)(rng.choice([widget.min, widget.max, widget.min + widget.step])))
        elif widget.type == "toggle":
            widget.set_value(not widget.value)
        elif widget.type == "button":
            widget.click()
        else:
            widget.set_value(option_value(widget, rng.choice(widget.options)))
        healthy(app.run())


@pytest.mark.parametrize(("content", "cause"), [(b"", "The file is empty."), (b"x,c\n1.5,a\n", "only one row")])
def test_bad_input_gets_one_sentence_and_settings_survive(visit, content, cause):
    app = visit(file=content, k="9", metric="Manhattan")
    assert len(app.error) == 1
    assert cause in app.error[0].value
    box(app, "Data").set_value("iris").run()
    assert headline(app)[0].value == f"{evaluate(load_table('iris'), Settings(9, metric='manhattan')).accuracy:.1%}"


def test_k_above_the_training_rows_is_lowered_and_said(visit):
    app = visit(file=odd_tables()["six rows"], k="15")
    assert "K is 4, not 15: there are only 4 training rows." in words(app)
    assert slider(app, "K").value == 15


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
    assert headline(visit(**junk)) == headline(visit())
    for page in ("learn", "choose_k", "evaluate"):
        assert figures(visit(page, lesson="99", query="1,", sample="²", folds="", tab="none", score="x"))


@pytest.mark.parametrize("data", ["Your file", "Draw your own"])
def test_a_link_to_private_data_shows_no_other_results(visit, data):
    app = visit(data=data)
    assert "A link does not carry" in words(app)
    assert "confusion" not in figures(app)


def test_a_link_carries_a_samples_label_and_features(visit):
    app = visit(data="Penguins", label="sex", features=["body_mass_g", "species"])
    assert (
        headline(app)[0].value
        == f"{evaluate(load_table('penguins', label='sex', features=['body_mass_g', 'species'])).accuracy:.1%}"
    )


def test_files_that_differ_in_one_cell_share_no_result(visit):
    rows = [f"{number % 997}.5,{'ab'[number % 2]}" for number in range(60_000)]
    first, second = ("\n".join(["x,c", *rows[:31_234], f"1.5,{label}", *rows[31_234:]]).encode() for label in "ab")
    app = visit("data", file=first)
    give(app, second)
    counts = [figures(page)["balance"].data[0].x for page in (visit("data", file=first), app)]
    assert counts == [(30_001, 30_000), (30_000, 30_001)]


def test_moving_k_repeats_no_search(visit, monkeypatch):
    app, searches, search = visit(data="Wine", seed="77"), [], Index.nearest
    for page in ("playground", "choose_k", "evaluate", "explain"):
        app.switch_page(f"pages/{page}.py").run()
        with monkeypatch.context() as patch:
            patch.setattr(Index, "nearest", lambda *arguments: searches.append(1) or search(*arguments))
            healthy(slider(app, "K").set_value(slider(app, "K").value + 1).run())
    assert not searches


def test_recommendations_can_be_applied(visit):
    app, choice = (
        visit("choose_k", data="Wine", normalize="false"),
        choose_k(load_table("wine"), Settings(scale="none")),
    )

    def click(label):
        healthy(next(button for button in app.button if button.label.startswith(label)).click().run())

    click("Use K")
    assert slider(app, "K").value == choice.best_k
    click("Tune")
    click("Apply")
    assert app.sidebar.toggle[0].value
    assert slider(app, "K").value == tune("wine").settings.k


def test_slow_work_waits_for_its_button(visit, monkeypatch):
    monkeypatch.setattr(lab, "_UNASKED_SECONDS", 0)
    app = visit("choose_k", seed="78")
    assert "validation" not in figures(app)
    next(button for button in app.button if button.label == "Cross-validate").click().run()
    assert [trace.name for trace in figures(app)["validation"].data if trace.name] == ["cross-validated"]
    app.toggle(key="peek").set_value(True).run()
    assert [trace.name for trace in figures(app)["validation"].data if trace.name] == ["cross-validated", "test"]


def test_the_exported_python_gets_the_pages_numbers(visit, tmp_path, monkeypatch, capsys):
    write_awkward(tmp_path / "table.csv")
    app = visit("evaluate", file=(tmp_path / "table.csv").read_bytes(), k="8", share="55", tab="Take it away")
    monkeypatch.chdir(tmp_path)
    exec(app.code[0].value, {})
    assert f"gets {capsys.readouterr().out.removesuffix(' correct' + chr(10))} test rows" in app.success[0].value


def test_guesses_can_be_overridden(visit):
    app = visit("data", file=b"x\ty\tc\n1,200\t1\ta\n950\t1\tb\n3,400\t2\ta\n7\t2\tb\n8\t2\tb\n")
    box(app, "Decimal mark").set_value(",").run()
    box(app, "Label").set_value("y").run()
    data = open_run(app.session_state.session.lab.source.run())
    assert (data.label, data.values[0, 0], box(app, "Label").value) == ("y", 1.2, "y")
    box(app, "Separator").set_value(";").run()
    assert "only one column" in app.error[0].value
    next(button for button in app.button if button.label == "Undo my changes").click().run()
    assert not healthy(app).error


@pytest.mark.parametrize("lesson", range(1, 9))
def test_every_view_of_every_lesson(visit, lesson):
    app = visit("learn")
    app.selectbox(key="lesson").set_value(lesson).run()
    assert figures(healthy(app))
    for group in [group for group in app.button_group if group.key != "lesson"]:
        for option in group.options:
            assert figures(healthy(app.button_group(key=group.key).set_value(option_value(group, option)).run()))


def test_overrides_stay_with_their_own_data(visit):
    app = visit("data", file=(ROOT / "data" / "penguins.csv").read_bytes())
    choose(app, label="species", features=("island", "sex"))
    for label in ("island", "species"):
        assert not box(app, "Label").set_value(label).run().error
    assert not box(app, "Data").set_value("iris").run().error
    assert "label" not in app.query_params
    assert "0 numeric and 2 categorical" in words(box(app, "Data").set_value("upload").run())


def test_the_teaching_links_are_understood(visit):
    links = re.findall(
        r"\]\((http://localhost:8501[^)]*)\)", (ROOT / "docs" / "teaching.md").read_text(encoding="utf-8")
    )
    assert len(links) > 10
    for link in map(urlparse, links):
        params = dict(parse_qsl(link.query))
        app = visit(link.path.strip("/") or "playground", **params)
        assert figures(app.run())
        assert {name: to_link(chosen(app)).get(name) for name in params} == {name: [params[name]] for name in params}


def test_an_honest_split_is_said_and_the_random_one_is_a_click_away(visit):
    app, data = visit(file=subjects(1, "code")), load_table(subjects(1, "code"))
    assert "Tested on 9 groups that the model has never seen" in words(app)
    assert headline(app)[0].value == f"{evaluate(data).accuracy:.1%}"
    press(app, "Split at random")
    assert headline(app)[0].value == f"{evaluate(data, Settings(split='random')).accuracy:.1%}"
    assert "The score may be too high" in words(app)
    assert "never seen" in words(press(app, "Use the honest split"))
    box(app, DECLARED["split"].title).set_value("last").run()
    box(app, "Split by").set_value("f0").run()
    assert headline(app)[0].value == f"{evaluate(data, Settings(split='last', by='f0')).accuracy:.1%}"
    choose(app.switch_page("pages/evaluate.py"), tab="Take it away")
    assert "# Tested on the last 72 rows by “f0”." in app.code[0].value


def test_a_leak_is_said_and_can_be_put_back(visit):
    app = visit(file=leaky(0))
    assert "Left out “change”" in words(app)
    kept = evaluate(load_table(leaky(0), keep="change")).accuracy
    assert headline(press(app, "Put it back"))[0].value == f"{kept:.1%}"
    assert kept > 0.85
    assert "Left out “change”" in words(press(app, "Leave it out again"))


def test_choices_that_hide_in_other_places_are_said_beside_the_score(visit):
    app = visit(data="Wine", learn="Map", drop="alcohol")
    assert ("a learned map" in words(app), "You left out 1 column" in words(app)) == (True, True)
    press(press(app, "Switch off"), "Use all")
    assert (dict(app.query_params), headline(app)[0].value) == ({"data": "Wine"}, f"{evaluate('wine').accuracy:.1%}")


def test_a_fine_cutoff_is_shown_as_it_is(visit):
    app = choose(visit(file=rare(0), k="25").switch_page("pages/evaluate.py"), tab="Curves")
    healthy(app.main.slider[0].set_value(3.3).run())
    assert (chosen(app).settings.cutoff, app.main.slider[0].value) == (("buyer", 0.033), 3.3)
    assert "3.3%" in words(app).replace("\\", "")


def test_the_cutoff_is_a_setting_like_any_other(visit):
    app, data = visit(file=rare(0), k="25"), load_table(rare(0))
    assert [(line.title, line.value) for line in headline(app)[2:]] == [
        ("Rare “buyer” found", "0 of 18"),
        ("Balanced accuracy", f"{evaluate(data, Settings(25)).balanced_accuracy:.1%}"),
    ]
    assert figures(app)["accuracy"].layout.title.text == "Balanced accuracy against K"
    before = picture_of(figures(app)["regions"])
    choose(app.switch_page("pages/evaluate.py"), tab="Curves")
    healthy(app.main.slider[0].set_value(8).run())
    expected = evaluate(data, Settings(25, cutoff=("buyer", 0.08)))
    assert [int(metric.value) for metric in app.metric[3:]] == list(expected.outcomes(0))
    assert "--cutoff buyer=0.08" in choose(app, tab="Take it away").code[1].value
    for page in ("explain", "predict"):
        assert "its cut" in words(app.switch_page(f"pages/{page}.py").run())
    assert picture_of(figures(app.switch_page("pages/playground.py").run())["regions"]).tobytes() != before.tobytes()
    assert chosen(press(app, "Remove the cut-off")).settings == Settings(25)


def test_a_saved_run_brings_back_its_reading_and_settings(visit):
    content = (ROOT / "tests" / "support" / "version-1.knnlab").read_bytes()
    app, expected = visit(file=content), evaluate(load_table(content))
    assert chosen(app).settings == load_table(content).origin.settings
    assert (slider(app, "Training share").value, headline(app)[0].value) == (63, f"{expected.accuracy:.1%}")
    assert "damaged" in give(app, content[:-30]).error[0].value


def test_code_for_a_saved_run_starts_from_a_new_one_once_its_reading_was_changed(visit):
    run = run_of("wine", drop="alcohol")
    app = choose(visit("evaluate", file=as_saved_run(run, open_run(run))), tab="Take it away")
    assert "load_table('table.csv'" in app.code[0].value
    assert "load_table('run.knnlab')" in press(app, "Use all").code[0].value


def test_a_test_file_has_its_own_sheet_and_its_rows_are_shown_apart(visit):
    sheets = {
        name: [["x", "c"], *([n + shift, "ab"[n % 2]] for n in range(rows))]
        for name, rows, shift in (("A", 30, 0.5), ("B", 20, 0.25), ("C", 10, 0.1))
    }
    app = give(visit("data", file=workbook(**sheets)), workbook(**sheets), which=1)
    assert "The test file has 20 rows" in words(app)
    assert "The test file has 10 rows" in words(box(app, "Sheet").set_value("C").run())


def test_tune_tells_its_story_and_applies_it(visit):
    app = press(visit("choose_k", file=(content := among_noise())), "Tune")
    tuning = tune(content)
    assert [metric.value for metric in app.metric] == [f"{tuning.before:.1%}", f"{tuning.after:.1%}"]
    assert list(figures(app)["weights"].layout.yaxis.ticktext) == list(tuning.weights)
    press(app, "Apply")
    assert chosen(app).settings == tuning.settings
    assert [metric.value for metric in app.metric] == [f"{tuning.before:.1%}", f"{tuning.after:.1%}"]
    press(app, "Apply with only the top")
    assert [feature.name for feature in app.session_state.session.lab.dataset.features] == sorted(tuning.matter)


@pytest.mark.parametrize("page", ["playground", "data", "choose_k", "evaluate", "explain", "predict"])
@pytest.mark.parametrize("learn", ["Weights", "Map"])
def test_every_page_works_with_a_learned_distance(visit, page, learn):
    app = visit(page, data="Penguins", learn=learn, view="Slice", point="40,15")
    assert app.session_state.session.lab.scores.correct == evaluate("penguins", Settings(learn=learn.lower())).correct
