import numpy as np
import pytest

from knn_core import KNNLabError, Settings, predict
from tests.support.files import (
    labels,
    notes,
    read,
)

TRAINING = "Size,colour,answer\n1.5,red,no\n2.5,blue,yes\n3.5,red,yes\n4.5,blue,no\n"


WEATHER = "Sunny,Hot,No\nRain,Mild,Yes\nSunny,Mild,No\nRain,Hot,Yes\nSunny,Hot,No\nRain,Hot,No\n"


def test_an_unknown_test_class_is_named():
    with pytest.raises(KNNLabError, match=r"unknown class “no\.”"):
        read(TRAINING, "Size,colour,answer\n1,red,no.\n2,red,yes\n3,red,yes\n")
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
