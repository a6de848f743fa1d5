"""Small files that break KNN tools, each with its right reading."""

import datetime
import io
import zipfile
from dataclasses import replace

import numpy as np
import openpyxl
import pytest

from knn_core import KNNLabError, Settings, load_table, predict
from knn_core.tables.limits import HOSTED


def read(text, test=None, **options):
    return load_table(text.encode(), test and test.encode(), **options)


def columns(data):
    """Feature name -> values, with None for a gap."""
    return {
        feature.name: [None if np.isnan(v) else feature.categories[int(v)] if feature.categories else v for v in values]
        for feature, values in zip(data.features, data.values.T.tolist(), strict=True)
    }


def labels(data):
    return [data.classes[number] for number in data.labels]


def notes(data):
    return " ".join(data.origin.remarks)


def workbook(**sheets):
    book = openpyxl.Workbook()
    book.remove(book.active)
    for name, rows in sheets.items():
        sheet = book.create_sheet(name)
        for row in rows:
            sheet.append(row)
    buffer = io.BytesIO()
    book.save(buffer)
    return buffer.getvalue()


def table(count=40, **extra):
    """A measurement x, any extra columns, and a label."""
    rng = np.random.default_rng(0)
    lines = [
        [f"{rng.normal():.4f}", *(make(i) for make in extra.values()), "abc"[i * 3 // count]] for i in range(count)
    ]
    return "\n".join(",".join(map(str, line)) for line in [["x", *extra, "c"], *lines])


@pytest.mark.parametrize("repeats", [1, 12])
@pytest.mark.parametrize(
    ("header", "rows", "expected"),
    [
        ("", "1.5,2,a\n3,4,b\n", {"column_1": [1.5, 3], "column_2": [2, 4]}),
        ("\ufeff", "1.5,2,a\n3,4,b\n", {"column_1": [1.5, 3], "column_2": [2, 4]}),
        ("x,y,c\n", "1,2,a,\n3,4,b,\n", {"x": [1, 3], "y": [2, 4]}),
        ("x,c\n", '"1",5.1,a\n"2",6.3,b\n', {"x": [5.1, 6.3]}),
        (",x,c\n", "1,5.1,a\n2,6.3,b\n", {"x": [5.1, 6.3]}),
        ("x,x,c\n", "1,2,a\n3,4,b\n", {"x": [1, 3], "x_2": [2, 4]}),
        ("x;y;c\n", "1,5;2,5;a\n3,5;4,5;b\n", {"x": [1.5, 3.5], "y": [2.5, 4.5]}),
        ("", "5,4 3,7 a\n4,9 3,1 b\n", {"column_1": [5.4, 4.9], "column_2": [3.7, 3.1]}),
        ("x,c\n", '"1,200.5",a\n"13,000",b\n', {"x": [1200.5, 13000]}),
        ("x;c\n", "1.200,5;a\n13.000;b\n", {"x": [1200.5, 13000]}),
        ("x,c\n", "−1.5,a\n2,b\n", {"x": [-1.5, 2]}),
        ("x|y|c\n", "12.5%|$3|a\n7%|($4.50)|b\n", {"x": [0.125, 0.07], "y": [3, -4.5]}),
        ("x  y   c\n", '  1\t 2.5   "a"\n3   4.5 b\n', {"x": [1, 3], "y": [2.5, 4.5]}),
        ("x, t, c\n", '1.5, "p, q", a\n3.5, "r", b\n', {"x": [1.5, 3.5], "t": ["p, q", "r"]}),
        ("x,y,c\r", "1,2,a\r3,4,b\r", {"x": [1, 3], "y": [2, 4]}),
        ("# x,y,c\n", "1,2,a\n# a remark\n3,4,b\n", {"x": [1, 3], "y": [2, 4]}),
    ],
)
def test_dialects(header, rows, expected, repeats):
    data = read(header + rows * repeats)
    assert columns(data) == {name: values * repeats for name, values in expected.items()}
    assert labels(data) == ["a", "b"] * repeats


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
    assert data.row_numbers.tolist() == [4, 5, 6, 7]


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


def test_digits_among_words_are_categories_and_units_are_not():
    data = read(table(doors=lambda i: ["2", "3", "4", "5more"][i % 4], mass=lambda i: f"{i % 7}.5 kg"))
    assert [feature.categories for feature in data.features] == [None, ("2", "3", "4", "5more"), None]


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


def test_an_ambiguous_number_is_not_guessed_silently():
    text = "x\tc\n1,200\ta\n950\tb\n3,400\ta\n"
    assert "“1,200”" in read(text).origin.warnings[0]
    assert columns(read(text, decimal="comma"))["x"] == [1.2, 950, 3.4]
    assert columns(read(text, decimal="point"))["x"] == [1200, 950, 3400]


TRAINING = "Size,colour,answer\n1.5,red,no\n2.5,blue,yes\n3.5,red,yes\n4.5,blue,no\n"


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
    ("content", "cause"),
    [
        (b"", "empty"),
        (b" \n\n", "empty"),
        (b"x,y,c\n", "header but no rows"),
        (b"x,y,c\n1,2,a\n", "only one row"),
        (b"x,y,c\n1,2,a\n3,4,a\n1,4,a\n", "only one class"),
        (b"1.5,2.5,0\n3.5,4.5,0\n", "only one class"),
        (b"x,y\n1.5,2.1\n3.2,4.7\n", "No column looks like a class label"),
        (b"x\n1\n2\n", "only one column"),
        (b"\x89PNG\r\n\x1a\n" + bytes(range(256)), "picture"),
        (b"PK\x03\x04 broken", "damaged"),
        (b"x,y,c\n1,2,a\n3,4,b\n5,6,7,a\n1,1,b\n", "Row 4 has 4 cells"),
        (b'x,y,c\n1,2,a\n3,4,"b\n5,6,a\n1,1,b\n2,2,a\n', "Row 3 opens a quote"),
    ],
)
def test_bad_files_get_one_sentence(content, cause):
    with pytest.raises(KNNLabError, match=cause) as caught:
        load_table(content)
    assert "\n" not in str(caught.value)


@pytest.mark.parametrize(
    ("encoding", "names"),
    [
        ("utf-16", ["Größe", "été", "雪"]),
        ("utf-8-sig", ["Größe", "été", "雪"]),
        ("cp1252", ["Größe der Blüte", "été à la forêt", "hiver glacé"]),
        ("cp1251", ["размер цветка", "большой", "маленький"]),
    ],
)
def test_encodings(encoding, names):
    text = f"{names[0]},c\n" + f"1.5,{names[1]}\n2.5,{names[2]}\n" * 5
    for given in (None, encoding):
        data = load_table(text.encode(encoding), encoding=given)
        assert (data.features[0].name, labels(data)[:2]) == (names[0], names[1:])


def test_overrides():
    text = table(Id=lambda i: i, grade=lambda i: i % 4)
    data = read(text, features=["id", "grade"], categorical=["grade"])
    assert [(f.name, f.categories) for f in data.features] == [("Id", None), ("grade", ("0", "1", "2", "3"))]
    assert read(text, label="grade").classes == ("0", "1", "2", "3")
    assert len(read(CLEAN, header=False, label="column_3")) == 5
    assert columns(read("x:c\n1.5:a\n2:b", separator=":")) == {"x": [1.5, 2]}
    assert columns(read("x,c\n1,a\nlots,b\nfew,a", numeric=["x"])) == {"x": [1, None, None]}
    with pytest.raises(KNNLabError, match="no column “z”"):
        read(text, label="z")


def test_workbooks():
    rows = [
        ["Title"],
        [],
        ["x", "when", "ok"],
        *([i + 0.125, datetime.date(2024, 1, i + 1), i % 2 == 0] for i in range(6)),
    ]
    content = workbook(About=[["Read me"]], Data=rows, Small=[["v", "c"], [1.5, 2], [2.5, 3]])
    data = load_table(content)
    assert (columns(data)["x"][:2], data.classes, data.row_numbers[0]) == ([0.125, 1.125], ("FALSE", "TRUE"), 4)
    assert list(data.origin.ignored) == ["when"]
    assert load_table(content, sheet="small").classes == ("2", "3")
    with pytest.raises(KNNLabError, match="no sheet “Other”"):
        load_table(content, sheet="Other")


@pytest.mark.parametrize(
    "rows", ["1.5,'dark red',0\n% remark\n?,blue,1\n0,blue,0\n", "{0 1.5, 1 'dark red'}\n{0 ?, 2 1}\n{}\n"]
)
def test_arff(rows):
    head = (
        "% about\n@RELATION r\n@attribute 'my x' real\n@attribute hue {blue,'dark red'}\n@attribute class "
        "{0,1}\n@data\n"
    )
    data = read(head + rows)
    assert columns(data) == {"my x": [1.5, None, 0], "hue": ["dark red", "blue", "blue"]}
    assert labels(data) == ["0", "1", "0"]


@pytest.mark.parametrize(
    ("limits", "message"),
    [
        ({"file_megabytes": 0}, "0 MB"),
        ({"rows": 20}, "20 rows"),
        ({"columns": 2}, "2 columns"),
        ({"cells": 50}, "50 cells"),
        ({"classes": 2}, "2 classes"),
    ],
)
def test_a_limit_is_named(limits, message):
    with pytest.raises(KNNLabError, match=f"limit of {message}"):
        read(table(y=lambda i: i / 7), limits=replace(HOSTED, **limits))


def test_a_small_workbook_that_unpacks_to_a_huge_one_is_refused():
    bomb = io.BytesIO(workbook(Data=[["x", "c"], [1, "a"]]))
    with zipfile.ZipFile(bomb, "a", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("xl/worksheets/sheet2.xml", b" " * (70 << 20))
    with pytest.raises(KNNLabError, match="MB when unpacked"):
        load_table(bomb.getvalue(), limits=HOSTED)
    book, far = openpyxl.Workbook(), io.BytesIO()
    book.active["A1"] = book.active["BBB1000000"] = 1
    book.save(far)
    with pytest.raises(KNNLabError, match="over the limit"):
        load_table(far.getvalue())


def test_a_short_header_shifts_only_over_row_names():
    assert list(columns(read("x,y\n15,2,a\n35,4,b\n15,6,a\n75,8,b\n"))) == ["x", "y"]
    with pytest.raises(KNNLabError, match="Row 2 has 3 cells"):
        predict(read("age,pay,c\n30,9,a\n40,8,b\n"), b"age,pay\n30,87,000\n40,52,000\n", Settings(1))


WEATHER = "Sunny,Hot,No\nRain,Mild,Yes\nSunny,Mild,No\nRain,Hot,Yes\nSunny,Hot,No\nRain,Hot,No\n"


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


def test_thousands_points_without_any_decimals():
    data = read("pay;c\n45.000;a\n950;b\n1.200;a\n")
    assert columns(data) == {"pay": [45_000, 950, 1200]}
    assert "“45.000”" in data.origin.warnings[0]
    assert not read("x\tc\n45.123\ta\n1.275\tb\n").origin.warnings


@pytest.mark.parametrize(("name", "classes"), [("target", "01"), ("y", "01"), ("fruit", "pq")])
def test_a_pandas_header_over_two_features(name, classes):
    data = read(f"0,1,{name}\n" + "".join(f"{i}.5,{i % 7}.25,{classes[i % 2]}\n" for i in range(20)))
    assert (len(data), data.label, data.classes) == (20, name, tuple(classes))


@pytest.mark.parametrize(("name", "start"), [("Hours", 1), ("Age", 20), ("steps_per_day", 12_000), ("paid", 12_000)])
def test_measurements_in_a_classroom_table_stay_in(name, start):
    assert name in columns(read(table(12, **{name: lambda i: start + i})))


def test_doubled_tabs_and_trailing_arff_comments():
    assert columns(read("1.5\t2.5\t1\n2.5\t3.5\t1\n3.5\t\t4.5\t2\n4.5\t5.5\t2\n"))["column_2"] == [2.5, 3.5, 4.5, 5.5]
    assert read("@relation r\n@attribute x real\n@attribute c {a,b}\n@data\n1.5,a\n2,b % odd\n").classes == ("a", "b")


def test_a_decimal_override_leaves_a_workbooks_numbers_alone():
    data = load_table(workbook(Data=[["x", "y", "c"], [1.125, "1,250", "a"], [2.5, "2,500", "b"]]), decimal="comma")
    assert columns(data) == {"x": [1.125, 2.5], "y": [1.25, 2.5]}
