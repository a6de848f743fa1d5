"""What the Playground's picture says about itself."""

import re

import numpy as np
import pytest

from knn_core.tables.samples import SAMPLES
from pages.ui.figures.base import short_names
from tests.support.pages import box, choose, figures, headline, press, words


@pytest.mark.parametrize(
    ("data", "title", "least"),
    [
        ("BankNote", "2 of 4 features alone", 90),
        ("Iris", "2 of 4 features alone", 90),
        ("Digits", "A learned plane alone", 70),
    ],
)
def test_the_first_picture_is_a_fair_one_and_has_its_own_score(visit, data, title, least):
    figure = figures(visit(data=data))["regions"]
    name, score = figure.layout.title.text.split(": ")
    assert (name, float(score[:-1]) > least) == (title, True)
    assert "this picture’s mistake" in [trace.name for trace in figure.data]
    assert any(note.ax is not None for note in figure.layout.annotations) == (data == "Digits")


@pytest.mark.parametrize("seed", range(1, 6))
@pytest.mark.parametrize("data", ["BankNote", "Iris"])
def test_banknote_and_iris_keep_their_real_axes(visit, data, seed):
    assert figures(visit(data=data, seed=str(seed)))["regions"].layout.title.text.startswith("2 of 4")


def test_stacked_rows_are_counted_and_every_class_is_in_the_legend(visit):
    names = [f"kind {letter}" for letter in "abcdefghijklmn"]
    content = "u,v,class\n" + "".join(f"{row % 3},{row % 2},{names[row % 14]}\n" for row in range(420))
    traces = figures(choose(visit(file=content.encode()), split="random"))["regions"].data
    assert [trace.name for trace in traces if trace.showlegend][:14] == names
    said = [words for trace in traces[:28] for words in trace.customdata]
    assert sum(int(str(words).split()[0]) if str(words).endswith("rows") else 1 for words in said) == 420
    spots = [spot for trace in traces[:28] for spot in zip(trace.x, trace.y, strict=True)]
    assert len(set(spots)) == len(spots) < 100


@pytest.mark.parametrize("data", ["BankNote", "Iris", "Moons", "Penguins"])
def test_no_name_sits_on_a_point(visit, data):
    figure = figures(visit(data=data))["regions"]
    spots = np.array([spot for trace in figure.data[:-2] for spot in zip(trace.x, trace.y, strict=True)])
    sides = np.ptp([figure.layout.xaxis.range, figure.layout.yaxis.range], axis=1)
    names = [note for note in figure.layout.annotations if note.text.strip()]
    assert names
    for note in names:
        assert not (np.abs(spots - [note.x, note.y]) / sides < [0.011 * len(note.text) + 0.02, 0.03]).all(axis=1).any()


def test_the_votes_are_named_and_add_up(visit):
    app = visit(data="Digits", view="Components", k="25", point="1.0,0.5")
    votes = re.findall(r"([\d.]+) for (“\d”|others)", headline(app)[-1].detail)
    assert (sum(float(count) for count, _ in votes), len(votes)) == (25, 4)


def test_the_pickers_name_what_is_plotted(visit):
    app = visit(data="iris", x="sepal length", y="sepal length")
    layout = figures(app)["regions"].layout
    assert [box(app, f"Feature on the {side} axis").value for side in "xy"] == [
        layout.xaxis.title.text,
        layout.yaxis.title.text,
    ]
    assert layout.xaxis.title.text == "sepal length"


def test_long_names_stay_distinct():
    for names in (["Obesity_Type_II", "Obesity_Type_III"], ["x" * 30 + mark + "y" * 30 for mark in "ab"]):
        assert len(set(short_names(names, 14))) == 2


def test_columns_of_numbers_sort_as_numbers_and_codes_stay_as_typed(visit):
    content = b"size;zip;class\n" + b"".join(
        b"%d,5;0%d;%c\n" % (row * 7 % 23, row % 4, b"ab"[row % 2]) for row in range(40)
    )
    shown = visit("data", file=content).dataframe[-1].value
    assert (shown["size"].max(), shown["zip"][1]) == (22.5, "01")


def test_a_number_with_a_thousands_point_is_shown_as_it_was_written(visit):
    content = b"pay;size;class\n" + b"".join(b"1.%d00;%d,5;%c\n" % (row % 9, row, b"ab"[row % 2]) for row in range(40))
    assert visit("data", file=content).dataframe[-1].value["pay"][2] == "1.200"


def test_the_answer_is_hidden_until_revealed(visit):
    app = visit(data="Moons", quiz="true", point="0.5,0.25")

    def gives_it_away():
        return [bool(figures(app)["regions"].layout.images), "Your point" in [line.title for line in headline(app)]]

    assert gives_it_away() == [False, False]
    press(app, "Reveal")
    assert gives_it_away() == [True, True]
    choose(app, point=(1.0, 0.0))
    assert gives_it_away() == [False, False]


@pytest.mark.parametrize("data", SAMPLES)
def test_the_first_screen_says_what_the_data_is_and_what_to_try(visit, data):
    assert re.search(r"\w\. Drag K", words(visit(data=data)))
