import io

import numpy as np
import openpyxl
import pytest

from knn_core import KNNLabError, Settings, load_table, predict
from knn_core.tables.matching import typed_row
from tests.support.files import (
    labels,
    notes,
    read,
    workbook,
)

TRAINING = "Size,colour,answer\n1.5,red,no\n2.5,blue,yes\n3.5,red,yes\n4.5,blue,no\n"


WEATHER = "Sunny,Hot,No\nRain,Mild,Yes\nSunny,Mild,No\nRain,Hot,Yes\nSunny,Hot,No\nRain,Hot,No\n"


def test_an_unknown_test_class_is_named():
    with pytest.raises(KNNLabError, match="unknown class “0”, “1”"):
        read(TRAINING, "Size,colour,answer\n1,red,0\n2,red,1\n3,red,yes\n")
    data = read(TRAINING, "Size,colour,answer\n1,red,maybe\n2,red,YES\n3,red,no\n")
    assert labels(data) == ["no", "yes", "yes", "no", "maybe", "yes", "no"]
    assert "“maybe”" in data.origin.warnings[0]


def test_a_second_file_is_matched_by_name():
    data = read(TRAINING, "ANSWER;extra;Colour;size\nno;9;Blue;7,5\nyes;9;green;8\n")
    assert data.values[4:].tolist() == [[7.5, 0], [8, -1]]
    assert "“green”" in notes(data)
    assert "“extra”" in notes(data)
    with pytest.raises(KNNLabError, match="lacks the feature “colour”"):
        read(TRAINING, "Size,answer\n1,no\n")


@pytest.mark.parametrize("new", ["2.4,blue\n", "2.4,blue,no\n", "colour,size\nblue,2.4\n"])
def test_new_rows_with_or_without_header_and_label(new):
    assert predict(read(TRAINING), new.encode(), Settings(k=1)).labels == ["yes"]


@pytest.mark.parametrize(
    ("training", "new", "values"),
    [
        (WEATHER, "Rain,Mild\nSunny,Hot\nSunny,Hot\nSunny,Hot\n", [[0, 1], [1, 0], [1, 0], [1, 0]]),
        ("sky,heat,play\n" + WEATHER, "Sunny,Hot\n", [[1, 0]]),
        ("sky,heat,play\n" + WEATHER, "Sunny,\nRain,Hot\n", [[1, np.nan], [0, 0]]),
        ("city,c\nNew York,a\nSan Jose,b\nSan Jose,a\n", "city\nSan Jose\nNew York\n", [[1], [0]]),
        ("Petal Length,c\n1.5,a\n2,b\n", "Petal Length\n1.5\n2.5\n", [[1.5], [2.5]]),
        ("x;c\n1,5;a\n2;b\n", "1,5\n2,5\n", [[1.5], [2.5]]),
        ("m,c\n55 kg,a\n60 kg,b\n70 kg,b\n", "m\n58 kg\n", [[58]]),
        ("x,c\n1.5,a\n2,b\n", "name,x\nAnn,1\nMax,2\n", [[1], [2]]),
        ("x,y,c\n1.5,1,a\n2,3,b\n", "x;y\n1,125;2,250\n", [[1.125, 2.25]]),
    ],
)
def test_small_files_of_new_rows_lose_nothing(training, new, values):
    np.testing.assert_array_equal(predict(read(training), new.encode(), Settings(1)).rows.values, values)


def test_another_unit_is_refused():
    with pytest.raises(KNNLabError, match="should hold numbers"):
        predict(read("m,c\n55 kg,a\n60 kg,b\n70 kg,b\n"), b"m\n120 lb\n130 lb\n140 lb\n", Settings(1))


def test_a_class_spelled_a_little_differently_is_matched_and_said():
    data = read("x,c\n1.5,<=50K\n2,>50K\n3,very_low\n", "x,c\n1,<=50K.\n2.5,>50K.\n3.5,Very Low\n")
    assert labels(data)[3:] == labels(data)[:3]
    assert "“<=50K.” as “<=50K”" in notes(data)


def test_each_file_has_its_own_sheet_and_does_not_default_to_the_training_one():
    rows = [[n + 0.5, "ab"[n > 9]] for n in range(20)]
    book = workbook(
        New=[["x"], *([n / 3] for n in range(16))], Train=[["x", "c"], *rows], Test=[["x", "c"], [0.1, "a"], [19, "b"]]
    )
    data = load_table(book, book)
    assert (data.test_start, len(data), len(predict(data, book).labels)) == (20, 22, 16)
    assert len(load_table(book, book, sheet="Test", test_sheet="Train")) == 22
    assert len(predict(data, book, sheet="Test").labels) == 2


def test_each_file_is_read_on_its_own_evidence():
    training = "Größe;Art\n1,5;grün\n2,5;grün\n7,5;weiß\n".encode("cp1252")
    data = load_table(training, encoding="cp1252", decimal="comma", separator=";")
    result = predict(data, "Größe,Art\n7.25,weiß\n".encode(), Settings(1))
    assert (result.labels, result.gaps.tolist()) == (["weiß"], [0])


@pytest.mark.parametrize("last", ["Max,6.9,,2.1", "Total,1,2,3", "Ida,,,", "Mean,,,\n\nSum,4,,", "n/a,some,words,here"])
def test_every_new_row_comes_back(last):
    data = read("name,u,v,w,c\nAl,1.5,2,3,a\nBo,2.5,3,4,b\nCy,7,1,1,b\n")
    new = f"name,u,v,w\nEd,1,2,3\nFay,2,2,2\nGil,3,1,2\n{last}\n"
    assert len(predict(data, new.encode(), Settings(1)).labels) == 3 + len(last.split())


def test_typed_values_are_read_as_the_files_cells_are():
    data = read("size;rate;c\n1,5;10%;a\n2,5;20%;b\n3,25;30%;b\n")
    assert typed_row({"size": "3,5", "rate": "15%"}, data).tolist() == [[3.5, 0.15]]
    with pytest.raises(KNNLabError, match="“lots” is not a number"):
        typed_row({"size": "lots"}, data)


@pytest.mark.parametrize("header", ["", "sepal_length,sepal_width,petal_length,petal_width\n"])
@pytest.mark.parametrize("first", ["5.1,3.5,<1,<0.1", "5.1,tbd,tbd,0.2"])
def test_an_odd_first_row_and_a_row_of_separators_come_back(header, first):
    new = f"{header}{first}\n6.1,3,4.6,1.4\n,,,\n7.1,3,5.9,2.1\n" + "5,3,1.5,0.2\n" * 9
    assert len(predict("iris", new.encode()).labels) == 13


def test_new_rows_are_shown_as_written_and_are_numbers_in_the_workbook():
    data = read("pay;rent;c\n1.500,50;700,25;a\n4.100,00;2.300,75;b\n")
    result = predict(data, b"pay;rent\n4.200;2.553,95\n1.400;650\n", Settings(1))
    assert (result.rows.values[0].tolist(), b'4.200;"2.553,95";b' in result.csv()) == ([4200, 2553.95], True)
    sheet = openpyxl.load_workbook(io.BytesIO(result.xlsx())).active
    assert [cell.value for cell in sheet[2]][:3] == [4200, 2553.95, "b"]


@pytest.mark.parametrize("new", ["w,h\nn/a,NA\n60,160\n70,170\n", "61\n60,160\n70,170\n"])
def test_a_first_new_row_with_gaps_comes_back(new):
    data = read("w,h,class\n55.5,150,a\n80,190,b\n")
    assert len(predict(data, new.encode(), Settings(1)).labels) == 3


def test_an_answer_about_thousands_holds_for_a_second_file_whatever_its_other_columns_show():
    data = read("w;class\n1,100;low\n25,200;high\n", thousands=["w"])
    assert predict(data, b"W;note\n25,100;1,5\n", Settings(1)).rows.values.tolist() == [[25_100]]
