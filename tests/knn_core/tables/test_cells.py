import pytest

from knn_core import KNNLabError, Settings, predict
from knn_core.tables.matching import typed_row
from tests.support.files import (
    columns,
    labels,
    notes,
    read,
    table,
)


def test_none_and_na_are_classes():
    data = read("x,c\n1,None\n2,Mild\n3,NA\n4,")
    assert labels(data) == ["None", "Mild", "NA"]
    assert "1 row with no label" in notes(data)


def test_one_class_for_each_spelling():
    data = read("x,c\n1.5,a\n2, a\n3,A\n4,b\n5,é\n6,e\u0301")
    assert labels(data) == ["a", "a", "a", "b", "é", "é"]
    assert "“A” into “a”" in notes(data)
    assert labels(read("x,c\n1.5,1\n2,1.0\n3,10\n4,2\n5,NA")) == ["1", "1", "10", "2"]
    assert read("x,c\n1.5,1\n3,10\n4,2").classes == ("1", "2", "10")


def test_classes_that_differ_only_by_case_stay_apart():
    letters = "abcdefghijklmnopqrstuvwxyz"
    assert (
        len(read("x,c\n" + "".join(f"{i}.5,{c}\n" for i, c in enumerate((letters + letters.upper()) * 3))).classes)
        == 52
    )
    assert read("x,c\n1.5,AA\n2,Aa\n3,aa").classes == ("AA", "Aa", "aa")
    assert read("x,c\n1.5,a\n2,A", label="c", keep_case=True).classes == ("A", "a")


@pytest.mark.parametrize("repeats", [1, 12])
@pytest.mark.parametrize("cell", ["?", "n/a", "#DIV/0!", "inf", "7.3:"])
def test_a_bad_cell_is_a_named_gap(cell, repeats):
    data = read("x,c\n" + f"1,a\n{cell},b\n3,a\n" * repeats)
    assert columns(data) == {"x": [1, None, 3] * repeats}
    assert f"“{cell}”" in notes(data)


def test_digits_among_words_are_categories_and_units_are_not():
    data = read(table(doors=lambda i: ["2", "3", "4", "5more"][i % 4], mass=lambda i: f"{i % 7}.5 kg"))
    assert [feature.categories for feature in data.features] == [None, ("2", "3", "4", "5more"), None]


@pytest.mark.parametrize(
    ("cells", "values"),
    [
        (["850", "3.5K", "12k"], [850, 3500, 12_000]),
        (["€0", "€565K", "€110.5M"], [0, 565_000, 110_500_000]),
        (["$900M", "$1.2B", "$3 bn"], [9e8, 1.2e9, 3e9]),
        (["1,5K", "2,25M", "7,5"], [1500, 2_250_000, 7.5]),
        (["5.921,-", "€ 40,–", "7,50"], [5921, 40, 7.5]),
        (["Rs. 73.418,5", "R$ 12", "USD 9"], [73_418.5, 12, 9]),
        (["3%", "1", "8 %", "0,5%", "0,5"], [0.03, 0.01, 0.08, 0.005, 0.005]),
        (["91%", "1,2", "83%"], [0.91, 1.2, 0.83]),
        (["1 200 m²", "−3\u00a0m²", "475  m²"], [1200, -3, 475]),
        (["105kg", "58 KG", "53", "61,5 kg"], [105, 58, 53, 61.5]),
        (["1 year", "12 years", "3 Years"], [1, 12, 3]),
        (["1h 28m", "2 days 01:00:00.5", "3h 5m", "45 min"], [5280, 176_400.5, 11_100, 2700]),
        (["59:10", "1:02:03", "4:48"], [3550, 3723, 288]),
        (["290K", "300K", "310K"], [290, 300, 310]),
        (["1.7M", "1.8M", "1.9M"], [1.7, 1.8, 1.9]),
    ],
)
def test_amounts_are_read_as_their_column_writes_them(cells, values):
    data = read("x;class\n" + "".join(f"{cell};{name}\n" for cell, name in zip(cells, "abcde", strict=False)))
    assert columns(data)["x"] == values
    for cell, value in zip(cells[:3], values, strict=False):
        assert typed_row({"x": cell}, data)[0, 0] == value
        assert predict(data, f"id;x\n1;{cell}\n".encode(), Settings(1)).rows.values[0, 0] == value


@pytest.mark.parametrize(
    "cells",
    [
        "1 2 2a 3a 4 1a",
        "10mW 15MW 20mW 50MW",
        "2700K 3000K 4000K 5000",
        "296K 290K 301K 295",
        "5B 16K 7B",
        "720 1080 4K 8K",
        "1h30m 2:15 2h",
    ],
)
def test_codes_and_mixed_units_stay_categories(cells):
    cells = cells.split()
    assert set(read(table(zq=lambda i: cells[i % len(cells)])).features[1].categories) == set(cells)


def test_a_time_of_day_is_a_duration_only_when_asked():
    text = table(lap=lambda i: f"{i % 7 + 1}:{i + 10}")
    assert read(text).origin.dates == ["lap"]
    assert read(table(seen=lambda i: f"{i % 28 + 1} March")).origin.dates == ["seen"]
    assert columns(read(text, numeric=["lap"]))["lap"][:2] == [70, 131]


@pytest.mark.parametrize("tick", ["x", "✓", "Yes", "1"])
def test_a_blank_beside_ticks_is_the_other_answer(tick):
    text = table(smokes=lambda i: tick * (i % 9 == 0))
    data = read(text, text)
    assert columns(data)["smokes"] == [tick if i % 9 == 0 else "(blank)" for i in range(40)] * 2
    assert labels(read(text, text, label="smokes")).count(tick) == 10
    assert predict(data, b"x,smokes\n1,no\n2,0\n3,\n").rows.values[:, 1].tolist() == [data.values[1, 1]] * 3
    with pytest.raises(KNNLabError, match="is empty; use Predict"):
        read(text, table(smokes=lambda _: ""), label="smokes")


def test_a_column_of_mostly_codes_says_why_it_is_empty():
    assert "counting “999” as missing" in notes(read(table(days=lambda i: 999 if i % 9 else i), missing="999"))


def test_an_ambiguous_number_is_not_guessed_silently():
    text = "x\tc\n1,200\ta\n950\tb\n3,400\ta\n"
    assert "“1,200”" in read(text).origin.questions[0].text
    assert columns(read(text, decimal="comma"))["x"] == [1.2, 950, 3.4]
    assert columns(read(text, decimal="point"))["x"] == [1200, 950, 3400]


def test_thousands_points_without_any_decimals():
    data = read("pay;c\n45.000;a\n950;b\n1.200;a\n")
    assert columns(data) == {"pay": [45_000, 950, 1200]}
    assert "“45.000”" in data.origin.questions[0].text
    assert not read("x\tc\n45.123\ta\n1.275\tb\n").origin.questions


def test_na_beside_one_other_word_is_a_class():
    assert read("x,c\n1,NA\n2,EU\n3,NA\n").classes == ("EU", "NA")


@pytest.mark.parametrize("missing", [{"Pressure": [0], "side": "refused"}, ["pressure=0.0", "REFUSED"]])
def test_any_value_can_be_declared_missing(missing):
    data = read("pressure,visits,side,c\n0,0,l,a\n70,1,refused,a\n80,0,r,b\n90,3,l,b\n", missing=missing, label="c")
    assert columns(data) == {"pressure": [None, 70, 80, 90], "visits": [0, 1, 0, 3], "side": ["l", None, "r", "l"]}
    assert predict(data, b"pressure,visits,side\n0,0,refused\n", Settings(1)).gaps.tolist() == [2]


def test_a_category_can_be_given_an_order():
    text = "size,x,c\nlow,1.5,a\nHigh,2,b\nmedium,3,a\n,4,b\n"
    data = read(text, order={"size": ["low", "medium", "high"]})
    assert columns(data)["size"] == [0, 2, 1, None]
    assert predict(data, b"size,x\nhigh,1\nlow,1\n", Settings(1)).rows.values[:, 0].tolist() == [2, 0]
    for order, cause in (("size=low<high", "leaves out “medium”"), ("weight=a<b", "column's name")):
        with pytest.raises(KNNLabError, match=cause):
            read(text, order=order)


def test_an_accounting_zero_and_a_guarded_cell_are_numbers():
    data = read('x,y,c\n $-  ,"=""48""",a\n$3.50,"=""27""",b\n$1.25,"=""30""",a\n')
    assert columns(data) == {"x": [0, 3.5, 1.25], "y": [48, 27, 30]}


def test_ones_and_zeros_match_true_and_false():
    result = predict(read("on,c\nTRUE,a\nFALSE,b\nTRUE,b\nTRUE,a", label="c"), b"on\n1\n0\n", Settings(1))
    assert result.labels == ["a", "b"]
