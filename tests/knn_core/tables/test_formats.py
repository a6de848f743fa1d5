import datetime
import io
import zipfile
from dataclasses import replace

import openpyxl
import pytest

from knn_core import KNNLabError, load_table
from knn_core.tables.limits import HOSTED
from tests.support.files import (
    columns,
    labels,
    notes,
    read,
    table,
    workbook,
)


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
        ('"x,y,c"\r\n', '"1,2,a"\r\n"3,4,b"\r\n', {"x": [1, 3], "y": [2, 4]}),
        ("x,t,c\n", '"1.5,""p, q"",a"\n3.5,r,b\n', {"x": [1.5, 3.5], "t": ["p, q", "r"]}),
        ("x,t,c;;\n", '"1.5,""p, q"",a";;\n3.5,r,b;;\n', {"x": [1.5, 3.5], "t": ["p, q", "r"]}),
        ('"Birds, by size"\nx,y,c\n', "1,2,a\n3,4,b\n", {"x": [1, 3], "y": [2, 4]}),
        ("x,y,c\r", "1,2,a\r3,4,b\r", {"x": [1, 3], "y": [2, 4]}),
        ("# x,y,c\n", "1,2,a\n# a remark\n3,4,b\n", {"x": [1, 3], "y": [2, 4]}),
    ],
)
def test_dialects(header, rows, expected, repeats):
    data = read(header + rows * repeats)
    assert columns(data) == {name: values * repeats for name, values in expected.items()}
    assert labels(data) == ["a", "b"] * repeats


@pytest.mark.parametrize(
    ("encoding", "names"),
    [
        ("utf-16", ["Größe", "été", "雪"]),
        ("utf-8-sig", ["Größe", "été", "雪"]),
        ("cp1252", ["Größe der Blüte", "été à la forêt", "hiver glacé"]),
        ("cp1252", ["Surface m²", "été", "£52 déjà"]),
        ("cp949", ["꽃잎 길이", "서울특별시", "부산광역시"]),
        ("cp1254", ["Uzunluğu", "çalışıyor", "değişmiş"]),
        ("cp1251", ["размер цветка", "большой", "маленький"]),
    ],
)
def test_encodings(encoding, names):
    text = f"{names[0]},c\n" + f"1.5,{names[1]}\n2.5,{names[2]}\n" * 5
    for given in (None, encoding):
        data = load_table(text.encode(encoding), encoding=given)
        assert (data.features[0].name, labels(data)[:2]) == (names[0], names[1:])


def test_workbooks():
    rows = [
        ["Title"],
        [],
        ["x", "when", "ok"],
        *([i + 0.125, datetime.date(2024, 1, i + 1), i % 2 == 0] for i in range(6)),
    ]
    content = workbook(About=[["Read me"]], Data=rows, Small=[["v", "c"], [1.5, 2], [2.5, 3]])
    data = load_table(content)
    assert (columns(data)["x"][:2], data.classes, data.origin.row_numbers[0]) == ([0.125, 1.125], ("FALSE", "TRUE"), 4)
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
        read(table(y=lambda i: i / 7), label="c", limits=replace(HOSTED, **limits))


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


def test_doubled_tabs_and_trailing_arff_comments():
    assert columns(read("1.5\t2.5\t1\n2.5\t3.5\t1\n3.5\t\t4.5\t2\n4.5\t5.5\t2\n"))["column_2"] == [2.5, 3.5, 4.5, 5.5]
    assert read("@relation r\n@attribute x real\n@attribute c {a,b}\n@data\n1.5,a\n2,b % odd\n").classes == ("a", "b")


def test_a_decimal_override_leaves_a_workbooks_numbers_alone():
    data = load_table(workbook(Data=[["x", "y", "c"], [1.125, "1,250", "a"], [2.5, "2,500", "b"]]), decimal="comma")
    assert columns(data) == {"x": [1.125, 2.5], "y": [1.25, 2.5]}


@pytest.mark.parametrize("encoding", [None, "cp1252", "cp1250", "cp1251"])
def test_numbers_do_not_depend_on_how_their_unit_was_decoded(encoding):
    text = "price,area,c\n" + "".join(f"£{n}.10,{n * 3} m²,{'ab'[n % 2]}\n" for n in range(50, 60))
    data = load_table(text.encode("cp1252"), encoding=encoding)
    assert data.values[2].tolist() == [52.1, 156]
    assert ("The encoding is a guess" in notes(data)) == (encoding is None)


def test_arff_as_its_specification_has_it():
    head = "@relation r\n@attribute x real\n@attribute area {NA,EU,'a b',5\\%}\n@attribute c {hid,hId}\n@data\n"
    data = read(head + "{0 1.5, 1 EU}\n2,NA,hId % note\n3\t'a b'\thid\n4,5\\%,hId,{5}\n{0 5},{2}\n?,?,hId\n")
    assert columns(data) == {"x": [1.5, 2, 3, 4, 5, None], "area": ["EU", "NA", "a b", "5%", "NA", None]}
    assert (labels(data), "weights" in notes(data)) == (["hid", "hId"] * 3, True)


def test_years_can_be_the_headings():
    rows = "".join(f"c{n}q,{n * 7 % 31},{n * 5 % 29},{n * 3 % 37},{n * n}\n" for n in range(30))
    assert read(f"country,2018,2019,2020,2021\n{rows}").origin.table.names[1:] == ("2018", "2019", "2020", "2021")


def test_semicolons_that_a_spreadsheet_left_at_the_line_ends_are_dropped():
    assert read("x,c;;\r\n1.5,a;;\r\n2.5,b;;\r\n3.5,a;;").classes == ("a", "b")


def test_a_space_inside_a_cell_between_spaces_is_refused():
    with pytest.raises(KNNLabError, match="Row 2 has 4 cells where the table has 3"):
        read("name x class\n" + "".join(f"item {n}x {n}.5 {'ab'[n % 2]}\n" for n in range(20)))
    assert read("x y\n" + "".join(f"{n % 7}.5 {n % 3}.5 {'ab'[n % 2]}\n" for n in range(20))).label == "column_3"


def test_arff_may_have_a_mistyped_comment():
    text = "% about\n$ more, of it\n@relation r\n@attribute x numeric\n@attribute c {a,b}\n@data\n1.5,a\n2.5,b\n"
    assert read(text).origin.table.names == ("x", "c")


@pytest.mark.parametrize(("line", "mark"), [("{},5 {}", " "), ("{},5 kg;{}", ";")])
def test_a_decimal_comma_is_no_separator(line, mark):
    data = read(f"x{mark}c\n" + "\n".join(line.format(n * n % 17, ("pear", "lemon")[n % 2]) for n in range(30)))
    assert (data.classes, data.values[2, 0]) == (("lemon", "pear"), 4.5)


def test_files_pasted_together_must_keep_their_order_of_columns():
    rows = "".join(f"{n}.5,{n % 7}.25,{'ab'[n % 2]}\n" for n in range(20))
    assert len(read(f"width,height,kind\n{rows}Width,Height,Kind\n{rows}")) == 40
    with pytest.raises(KNNLabError, match="Row 22 repeats the header in another order"):
        read(f"width,height,kind\n{rows}height,width,kind\n{rows}")
