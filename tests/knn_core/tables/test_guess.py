import numpy as np
import pytest

from knn_core import KNNLabError, Settings, predict
from tests.support.files import (
    columns,
    labels,
    notes,
    read,
    table,
)

CLEAN = "x;y;c\n1.5;2;a\n3;4.5;b\n2;7;a\n5;1;b\n"


@pytest.mark.parametrize(
    "text",
    [
        "Survey of 2024, final\n" + CLEAN,
        "Survey;;\n;;\n" + CLEAN,
        "Exported;2024-01-05\nRows;4\n\n" + CLEAN,
        "\n\n" + CLEAN.replace("\n", "\n \n"),
        "sep=;\n" + CLEAN,
        CLEAN.replace("c\n", "c\ncm;kg;\n"),
        CLEAN.replace("c\n", "c\n(cm);(kg);(text)\n"),
        "Size;;Result\n" + CLEAN,
        CLEAN.replace("b\n2", "b\n\nPart two\nx;y;c\n2"),
        CLEAN.replace("b\n2", "b\n;;\n2") + ";;\n" * 50,
        CLEAN + "Total;14.5;\n",
        CLEAN + "\nSource: the lab\n",
        "```csv\n" + CLEAN + "```\n",
        "".join(f";{line}\n" for line in CLEAN.splitlines()),
    ],
)
def test_clutter_around_the_table_changes_nothing(text):
    data = read(text)
    assert columns(data) == columns(read(CLEAN))
    assert labels(data) == ["a", "b", "a", "b"]


def test_skipped_rows_are_reported_and_rows_keep_their_numbers():
    data = read("Survey\n\n" + CLEAN)
    assert "Survey" in notes(data)
    assert data.origin.row_numbers.tolist() == [4, 5, 6, 7]


@pytest.mark.parametrize(
    ("name", "make", "reason"),
    [
        ("Id", lambda i: i + 1, "identifier"),
        ("n", lambda i: i * 7 % 40, "identifier"),
        ("User ID", lambda i: 15_600_000 + i * 7919 % 9973, "identifier"),
        ("user_number", lambda i: 1000 + i * 7919 % 9973, "identifier"),
        ("person", lambda i: f"P{i * 13}", "identifier"),
        ("seen", lambda i: f"2024-03-{i % 5 + 1:02}", "date"),
        ("seen", lambda i: f"{i % 5 + 1} Jan 2024", "date"),
        ("seen", lambda i: 20240101 + i % 9, "date"),
        ("order date", lambda i: 45_000 + i * 3 % 11, "date"),
        ("story", lambda i: f"it went well on try {i}", "free text"),
        ("extra", lambda i: "check" * (i == 3), "mostly empty"),
        ("notes", lambda i: "see me" * (i % 9 == 0), "free text"),
        ("code", lambda i: 7 - i * 3 // 40, "copy of the label"),
        ("word", lambda i: ["low", "mid", "top"][i * 3 // 40], "copy of the label"),
    ],
)
def test_misleading_columns_are_left_out_with_the_reason(name, make, reason):
    data = read(table(**{name: make}))
    assert (list(columns(data)), data.label, len(data)) == (["x"], "c", 40)
    assert reason in data.origin.ignored[name]


def test_a_measurement_whose_values_all_differ_stays_in():
    assert list(columns(read(table(area=lambda i: 50_000 + i * 7919 % 9973)))) == ["x", "area"]


def test_the_label_is_found_wherever_it_stands():
    first = "kind,w\na,0.55\na,0.59\nb,0.81\nb,0.79"
    assert read(first).label == "kind"
    with pytest.raises(KNNLabError, match="measurement"):
        read(first, label="w")
    assert read("x,tree,y\n1.5,oak,2.5\n2,elm,3.5\n3,oak,4.5").label == "tree"
    rng = np.random.default_rng(0)
    images = np.c_[np.arange(300) % 10, rng.integers(0, 17, (300, 64)) * (rng.random((300, 64)) < 0.5)]
    images[:, -1] *= rng.random(300) < 0.1
    for order, label in ((images, "column_1"), (images[:, ::-1], "column_65")):
        data = read("\n".join(",".join(map(str, row)) for row in order))
        assert (data.label, data.image_side) == (label, 8)


def test_a_close_call_is_said():
    rows = "".join(f"{'pq'[i % 2]},{i * 7 % 11}.5,{'uvw'[i % 3]}\n" for i in range(30))
    assert "close call" in read(rows).origin.warnings[0]
    assert not read(rows, label="column_1").origin.warnings


@pytest.mark.parametrize("header", ["Letter,1,2,3", "0,1,2,3", "group,2019,2020,2021"])
def test_headers_that_look_like_data(header):
    data = read(header + "\n" + "".join(f"{i % 2 + 5},{i}.25,{i * 3 % 7}.5,{i % 5}.1\n" for i in range(20)))
    assert (len(data), data.label) == (20, header.split(",")[0])


def test_tables_of_words_with_and_without_a_header():
    rows = "".join(
        f"{['low', 'high'][i % 2]},{['red', 'blue', 'tan'][i % 3]},{['yes', 'no'][i % 5 == 0]}\n" for i in range(20)
    )
    assert len(read(rows)) == len(read("price,colour,bought\n" + rows)) == 20


def test_a_short_header_shifts_only_over_row_names():
    assert list(columns(read("x,y\n15,2,a\n35,4,b\n15,6,a\n75,8,b\n"))) == ["x", "y"]
    with pytest.raises(KNNLabError, match="Row 2 has 3 cells"):
        predict(read("age,pay,c\n30,9,a\n40,8,b\n"), b"age,pay\n30,87,000\n40,52,000\n", Settings(1))


@pytest.mark.parametrize(("name", "classes"), [("target", "01"), ("y", "01"), ("fruit", "pq")])
def test_a_pandas_header_over_two_features(name, classes):
    data = read(f"0,1,{name}\n" + "".join(f"{i}.5,{i % 7}.25,{classes[i % 2]}\n" for i in range(20)))
    assert (len(data), data.label, data.classes) == (20, name, tuple(classes))


@pytest.mark.parametrize(("name", "start"), [("Hours", 1), ("Age", 20), ("steps_per_day", 12_000), ("paid", 12_000)])
def test_measurements_in_a_classroom_table_stay_in(name, start):
    assert name in columns(read(table(12, **{name: lambda i: start + i})))
