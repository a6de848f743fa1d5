"""What a file cannot say is asked, and the data stays as it was written until the answer comes."""

import shlex

import numpy as np
import pytest

from knn_core import KNNLabError, Settings, evaluate, load_table, predict
from knn_core.cli import main
from knn_core.origin.options import as_options
from tests.support.files import asked, columns, labels, offered, read, table, table_csv
from tests.support.traps import houses


def answered(content, answer, **options):
    """The table after the yes (0) or the no (1) to its only question."""
    (question,) = load_table(content, **options).origin.questions
    return load_table(content, **options, **question.answers[answer].options)


def laptops(price_first=False):
    rng = np.random.default_rng(0)
    kind, memory = rng.integers(0, 3, 300), rng.choice([4, 8, 16], 300)
    price = {"Price (USD)": (300 + 60 * memory + 200 * kind + rng.normal(0, 80, 300)).round(2)}
    others = {"memory": memory, "maker": rng.choice(list("pqrs"), 300), "form": np.take(["thin", "big", "fast"], kind)}
    return table_csv(price | others if price_first else others | price)


@pytest.mark.parametrize("price_first", [False, True])
def test_a_close_call_is_asked_and_not_scored(price_first, tmp_path, capsys, cli):
    (path := tmp_path / "laptops.csv").write_bytes(laptops(price_first))
    assert "Price (USD)" in offered(load_table(path))
    with pytest.raises(KNNLabError, match="label=NAME"):
        evaluate(path)
    assert main(["evaluate", str(path)]) == 2
    assert "--label NAME" in capsys.readouterr().err
    assert [question["kind"] for question in cli("inspect", path)["questions"]] == ["label"]
    assert cli("evaluate", path, "--label", "Price (USD)")["results"][0]["r2"] > 0.8


@pytest.mark.parametrize(
    "text", [table(), table().replace(",c\n", ",zq\n"), table(town=lambda i: "uvw"[i % 3]).replace(",c\n", ",class\n")]
)
def test_a_file_that_follows_a_custom_raises_no_question(text):
    assert asked(load_table(text.encode())) == []


def test_a_remark_after_a_named_label_raises_no_question():
    text = "\n".join(f"{line},ok" for line in table().replace(",c\n", ",class\n").splitlines())
    assert (load_table(text.encode()).label, asked(load_table(text.encode()))) == ("class", [])


@pytest.mark.parametrize("choice", [{"features": ["area"]}, {"categorical": ["rooms"]}, {"drop": ["area"]}])
def test_no_other_choice_changes_the_label(choice):
    rng = np.random.default_rng(0)
    area, rooms = rng.uniform(40, 200, 300).round(1), rng.integers(1, 3, 300)
    price = (area * rooms + rng.normal(size=300)).round(2)
    content = table_csv({"area": area, "rooms": rooms, "age": rng.integers(0, 80, 300), "worth": price})
    assert load_table(content, **choice).label == load_table(content).label == "worth"


@pytest.mark.parametrize("label", ["class", "fee"])
def test_a_fee_of_99_stays(label):
    fees = np.resize([9, 19, 29, 99], 300)
    content = table_csv({"fee": fees, "x": np.arange(300) * 7 % 31 / 4, "class": np.resize(list("abb"), 300)})
    data = load_table(content, label=label)
    assert (len(data), asked(data)) == (300, [])
    assert [*map(float, labels(data) if label == "fee" else columns(data)["fee"])] == fees.tolist()


def test_a_far_value_is_used_as_written_but_holds_back_the_verdict():
    rng, truth = np.random.default_rng(0), np.arange(300) % 2
    ages = np.where(np.arange(300) % 70 == 3, 999, rng.integers(21, 66, 300))
    content = table_csv({"age": ages, "x": (rng.normal(size=300) + 2 * truth).round(2), "class": truth})
    data, yes, no = load_table(content), answered(content, 0), answered(content, 1)
    assert [asked(some) for some in (data, yes, no)] == [[("missing", "age")], [], []]
    assert [columns(some)["age"][3] for some in (data, yes, no)] == [999, None, 999]
    assert [evaluate(some).clearly_better for some in (data, yes, no)] == [False, True, True]
    assert predict(yes, b"age,x\n999,1\n").gaps.tolist() == [1]


def test_a_code_in_many_columns_is_missing_in_all_of_them():
    rng = np.random.default_rng(0)
    readings = rng.uniform(0, [2, 30, 10, 1500], (400, 4)).round(2)
    readings[::20] = -200
    content = table_csv(dict(zip("abcd", readings.T, strict=True)))
    data = load_table(content, label="a")
    assert (len(data), asked(data), data.origin.found_codes) == (380, [], {"-200": tuple("abcd")})
    assert evaluate(data).r2 < 0.1


def test_a_declared_code_may_have_a_decimal_comma(cli, tmp_path):
    text = "u;v;c\n-9,9;9;a\n1,5;-9;b\n2,5;3;a\n3,5;4;b\n"
    assert columns(read(text, missing=["-9", "9"])) == {"u": [None, 1.5, 2.5, 3.5], "v": [9, -9, 3, 4]}
    (path := tmp_path / "commas.csv").write_text(text)
    assert "Filled 1 missing cell in “u”" in " ".join(cli("inspect", path, "--label=c", "--missing=-9,9")["notes"])


@pytest.mark.parametrize("name", ["Kundennummer", "Código", "zq"])
def test_rising_long_numbers_in_the_first_column_are_asked_about(name):
    rng = np.random.default_rng(0)
    numbers = 10_000 + rng.integers(1, 300, 80).cumsum()
    content = table_csv({name: numbers, "x": rng.normal(size=80).round(2), "class": np.arange(80) % 2})
    assert asked(load_table(content)) == [("identifier", name)]
    assert [name in columns(answered(content, answer)) for answer in (0, 1)] == [False, True]


@pytest.mark.parametrize(
    ("separator", "prices"),
    [("\t", ["$582,000", "$323,200", "$99,500"]), (";", ["582.000 €", "323.200 €", "99.500 €"])],
)
def test_a_price_has_thousands(separator, prices):
    lines = [("area", "price"), *zip(("3188", "2266", "900"), prices, strict=True)]
    data = read("\n".join(map(separator.join, lines)), label="price", task="regression")
    assert (data.targets.tolist(), asked(data)) == ([582_000, 323_200, 99_500], [])


def test_a_doubtful_mark_in_the_target_is_asked_about():
    content, options = (
        b"area\tworth\n3188\t582,000\n2266\t323,200\n900\t99,500\n",
        {"label": "worth", "task": "regression"},
    )
    assert asked(load_table(content, **options)) == [("thousands", "worth")]
    assert [answered(content, answer, **options).targets[1] for answer in (0, 1)] == [323_200, 323.2]


def test_a_drawing_keeps_its_x():
    rng, truth = np.random.default_rng(0), np.arange(18) // 6
    content = table_csv({"x": (truth + rng.uniform(0, 1, 18)).round(3), "y": rng.random(18).round(3), "class": truth})
    assert (list(columns(load_table(content))), asked(load_table(content))) == (["x", "y"], [])


def test_one_slip_does_not_hide_the_column_that_the_label_was_cut_from():
    today, lag = np.random.default_rng(0).normal(size=(2, 1250)).round(3)
    is_up = (today >= 0) ^ (np.arange(1250) == 700)
    data = load_table(table_csv({"Lag": lag, "Today": today, "Direction": np.where(is_up, "Up", "Down")}))
    assert (data.origin.leaks, evaluate(data).clearly_better) == (["Today"], False)


def test_a_column_that_all_but_gives_the_answer_is_asked_about_with_its_flags(tmp_path, cli):
    rng = np.random.default_rng(0)
    pattern = rng.integers(0, 6, 900)
    state = np.where(rng.random(900) < 0.02, rng.integers(0, 3, 900), pattern // 2)
    flags = {f"is {letter}": 1 * (pattern == at) for at, letter in enumerate("ABCDEF")}
    content = table_csv({"x": rng.normal(size=900).round(2), **flags, "pattern": pattern, "class": state})
    data = load_table(content)
    assert (asked(data), evaluate(data).accuracy > 0.9) == ([("leak", "pattern")], True)
    assert not evaluate(data).clearly_better
    assert (list(columns(answered(content, 1))), evaluate(answered(content, 0)).clearly_better) == (["x"], True)
    (path := tmp_path / "states.csv").write_bytes(content)
    words = as_options(data.origin.questions[0].answers[1].options)
    assert shlex.join(words) in str(data.origin.questions[0])
    assert cli("inspect", path, *words)["questions"] == []


def test_new_rows_without_a_feature_are_offered_to_leave_it_out():
    data = load_table(houses(), label="price")
    with pytest.raises(KNNLabError, match="--drop north") as caught:
        predict(data, b"area,kind\n80,flat\n")
    without = load_table(houses(), label="price", **caught.value.remedy[1])
    assert len(predict(without, b"area,kind\n80,flat\n", Settings(3)).labels) == 1
