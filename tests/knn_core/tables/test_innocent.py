"""A table with nothing wrong in it is read as it was written."""

import numpy as np
import pytest

from knn_core import Settings, evaluate, load_table
from knn_core.experiment import Experiment
from tests.support.files import asked, columns, labels, read, table, table_csv

NAMES = ["time", "N", "S", "no", "number", "code", "date of use", "index", "key", "note", "name", "total", "day"]
WORDS = ["Outlet", "Gen", "Set", "Decile", "Market", "Mar", "Level", "Shop"]


def innocent_column(rng, truth):
    count = len(truth)
    makers = [
        lambda: (truth * rng.choice([1, 3, 20]) + rng.random(count)).round(2),  # the classes lie side by side
        lambda: truth * 20 + rng.integers(20, 40, count),
        lambda: rng.choice([9, 19, 29, 99], count),
        lambda: rng.choice([0.99, 1.99, 4.99, 9.99], count),
        lambda: rng.choice([199, 499, 999], count),
        lambda: rng.integers(10, 900, count) * 1000,
        lambda: rng.integers(10_500, 20_000, count),
        lambda: rng.integers(-40, 100, count),
        lambda: np.char.add(f"{rng.choice(WORDS)} ", rng.integers(1, 5, count).astype(str)),
        lambda: rng.choice(["red", "north", "small", "may"], count),
    ]
    return makers[rng.integers(len(makers))]().tolist()


@pytest.mark.parametrize("seed", range(300))
def test_no_value_is_changed_and_no_row_or_column_is_dropped(seed):
    rng = np.random.default_rng(seed)
    truth = np.arange(rng.integers(12, 120)) % rng.integers(2, 4)
    truth = np.sort(truth) if seed % 2 else rng.permutation(truth)
    features = {str(name): innocent_column(rng, truth) for name in rng.choice(NAMES, rng.integers(2, 6), False)}
    classes = np.take(["oak", "elm", "ash"], truth).tolist()
    data = Experiment(load_table(table_csv(features | {"class": classes})), Settings(1)).dataset
    assert (columns(data), labels(data)) == (features, classes)


@pytest.mark.parametrize("word", [*WORDS[:5], "1st"])
def test_a_numbered_word_is_a_category(word):
    names = ["1st Gen", "2nd Gen", "3rd Gen"] if word == "1st" else [f"{word} {n}" for n in (1, 2, 3)]
    assert read(table(zq=lambda i: names[i % 3])).features[1].categories == tuple(names)


def test_answers_to_a_survey_are_no_picture():
    rng = np.random.default_rng(0)
    answers = np.clip(rng.normal(3, 1, (200, 1)) + rng.normal(size=(200, 25)), 1, 5).round().astype(int)
    survey = {f"q{at}": column for at, column in enumerate(answers.T)} | {"class": np.arange(200) % 2}
    assert (load_table(table_csv(survey)).image_side, load_table("digits").image_side) == (None, 8)


def test_ten_salaries_are_a_number_to_predict_from_the_level():
    salaries = [45_000, 50_000, 60_000, 80_000, 110_000, 150_000, 200_000, 300_000, 500_000, 1_000_000]
    posts = [f"{letter} post" for letter in "ABCDEFGHIJ"]
    data = load_table(table_csv({"Position": posts, "Level": range(1, 11), "Salary": salaries}), label="Salary")
    assert (data.task, list(columns(data)), asked(data)) == ("regression", ["Level"], [])


@pytest.mark.parametrize(("cell", "unit"), [("${:.2f}", "$"), ("{:.1f}%", "%")])
def test_an_error_is_written_in_the_unit_of_the_target(cell, unit):
    x = np.random.default_rng(0).uniform(2, 9, 90).round(2)
    scores = evaluate(load_table(table_csv({"x": x, "rate": [cell.format(v + v % 1) for v in x]}), label="rate"))
    size = f"{scores.rmse * (100 if unit == '%' else 1):.3g}"
    assert (f"${size}" if unit == "$" else f"{size}%") in scores.verdict
