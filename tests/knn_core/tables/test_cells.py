import pytest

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
    assert read("x,c\n1.5,a\n2,A", keep_case=True).classes == ("A", "a")


@pytest.mark.parametrize("repeats", [1, 12])
@pytest.mark.parametrize("cell", ["?", "n/a", "#DIV/0!", "inf", "7.3:"])
def test_a_bad_cell_is_a_named_gap(cell, repeats):
    data = read("x,c\n" + f"1,a\n{cell},b\n3,a\n" * repeats)
    assert columns(data) == {"x": [1, None, 3] * repeats}
    assert f"“{cell}”" in notes(data)


def test_digits_among_words_are_categories_and_units_are_not():
    data = read(table(doors=lambda i: ["2", "3", "4", "5more"][i % 4], mass=lambda i: f"{i % 7}.5 kg"))
    assert [feature.categories for feature in data.features] == [None, ("2", "3", "4", "5more"), None]


def test_an_ambiguous_number_is_not_guessed_silently():
    text = "x\tc\n1,200\ta\n950\tb\n3,400\ta\n"
    assert "“1,200”" in read(text).origin.warnings[0]
    assert columns(read(text, decimal="comma"))["x"] == [1.2, 950, 3.4]
    assert columns(read(text, decimal="point"))["x"] == [1200, 950, 3400]


def test_thousands_points_without_any_decimals():
    data = read("pay;c\n45.000;a\n950;b\n1.200;a\n")
    assert columns(data) == {"pay": [45_000, 950, 1200]}
    assert "“45.000”" in data.origin.warnings[0]
    assert not read("x\tc\n45.123\ta\n1.275\tb\n").origin.warnings
