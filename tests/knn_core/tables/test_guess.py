import numpy as np
import pandas as pd
import pytest

from knn_core import KNNLabError, Settings, evaluate, load_table, predict
from knn_core.tables.samples import BUNDLED, bundled_file
from tests.support.files import (
    asked,
    columns,
    labels,
    notes,
    offered,
    read,
    table,
    table_csv,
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
        CLEAN.replace("c\n", "c\n-;-;-\n"),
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
        ("person", lambda i: f"P{i * 13}", "identifier"),
        ("seen", lambda i: f"2024-03-{i % 5 + 1:02}", "date"),
        ("seen", lambda i: f"{i % 5 + 1} Jan 2024", "date"),
        ("seen", lambda i: 20240101 + i % 9, "date"),
        ("story", lambda i: f"it went well on try {i}", "free text"),
        ("extra", lambda i: "check" * (i == 3), "mostly empty"),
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
    assert load_table(first.encode()).label == "kind"
    with pytest.raises(KNNLabError, match="measurement"):
        read(first, label="w", task="classification")
    assert "tree" in offered(load_table(b"x,tree,y\n1.5,oak,2.5\n2,elm,3.5\n3,oak,4.5"))
    rng = np.random.default_rng(0)
    images = np.c_[np.arange(300) % 10, rng.integers(0, 17, (300, 64)) * (rng.random((300, 64)) < 0.5)]
    images[:, -1] *= rng.random(300) < 0.1
    for order, label in ((images, "column_1"), (images[:, ::-1], "column_65")):
        data = load_table("\n".join(",".join(map(str, row)) for row in order).encode())
        assert label in offered(data)


@pytest.mark.parametrize("header", ["Letter,1,2,3", "0,1,2,3", "group,2019,2020,2021"])
def test_headers_that_look_like_data(header):
    data = read(header + "\n" + "".join(f"{i % 2 + 5},{i}.25,{i * 3 % 7}.5,{i % 5}.1\n" for i in range(20)))
    assert (len(data), data.origin.table.names) == (20, tuple(header.split(",")))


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


def test_a_label_that_can_be_predicted_beats_the_last_column():
    rows = "".join(f"{10 * n},{int(n > 19)},{n * 7 % 3 % 2}\n" for n in range(40))
    assert offered(load_table(f"income,bought,online\n{rows}".encode()))[0] == "bought"


def test_a_table_filtered_to_one_class_is_not_scored_on_another_column():
    with pytest.raises(KNNLabError, match="only one class"):
        evaluate(("x,side,tree\n" + "".join(f"{n}.5,{'lr'[n > 9]},oak\n" for n in range(20))).encode())


@pytest.mark.parametrize(
    ("name", "make", "count", "reason"),
    [
        ("Billet", lambda i: f"PC {17599 + i * 7}" if i % 4 == 0 else 349909 + i * 613 % 977, 60, "identifier"),
        ("Datum", lambda i: f"{i % 12 + 1:02}.2023", 40, "date"),
        ("jour", lambda i: f"{i % 28 + 1} {['mars', 'août', 'février'][i % 3]} 2023", 40, "date"),
        ("lines of code", lambda i: 20 + i * 7919 % 9973, 40, None),
        ("part", lambda i: f"{1045 + i % 3 * 700}M10", 40, None),
        ("pipe ID", lambda i: round(2.0671 + i * 7 % 40 * 0.0137, 4), 40, None),
        ("mass", lambda i: f"{1 + i * 37 % 89 / 10}e24", 40, None),
        ("atomic number", lambda i: 1 + i * 37 % 118, 40, None),
        ("price", lambda i: 100_000 + i * 79 % 899 * 1000, 40, None),
    ],
)
def test_identifiers_and_dates_are_judged_by_their_values(name, make, count, reason):
    data = read(table(count, **{name: make}))
    assert (name in columns(data)) == (reason is None)
    assert reason is None or reason in data.origin.ignored[name]


@pytest.mark.parametrize(
    ("text", "label"),
    [
        ("x,y\na,5.1,3.5\na,4.9,3.0\nb,6.3,2.2\nb,6.5,2.8\n", "column_1"),
        (",1,2\nx,y,kind\n5.1,3.5,1\n4.9,3.0,1\n6.3,2.2,2\n6.5,2.8,2\n", "kind"),
        (
            "name\tk\tx\ty\nstring\td\tc\tc\nmeta\tclass\t\t\nn1\ta\t5.1\t3.5\nn2\ta\t4.9\t3\nn3\tb\t6.3\t2.2\nn4\tb\t6.5\t2.8\n",
            "k",
        ),
        (
            "first,,\nsee,the,notes\nmore,,\nx,y,kind\n5.1,3.5,a\n4.9,3,a\n6.3,2.2,b\n6.5,2.8,b\n,some note,here\n",
            "kind",
        ),
        ('x,y,note,c\n5.1,3.5,,a\n4.9,3,,a\n6.3,2.2,,b\n6.5,2.8,"one, two\nthree, four, five, six\n7,8,9,10",b\n', "c"),
    ],
)
def test_layouts_that_hide_the_header(text, label):
    chosen = {"label": label, "features": ["x", "y"]}
    for data in (read(text, **chosen), read(text, text, **chosen).training_file()):
        assert (columns(data), data.label) == ({"x": [5.1, 4.9, 6.3, 6.5], "y": [3.5, 3, 2.2, 2.8]}, label)
        assert data.labels.tolist() == [0, 0, 1, 1]


def own_tables(rng):
    """Each with its true label, which stands anywhere and depends on the features."""
    rows, width = int(rng.integers(80, 600)), int(rng.integers(2, 7))
    points = rng.normal(size=(rows, width))
    classes = np.digitize(
        points @ rng.normal(size=width) + rng.normal(size=rows) / 2, [0] if rng.random() < 0.6 else [-0.7, 0.7]
    )
    entries = [(f"measure {n}", column.round(3)) for n, column in enumerate(points.T)]
    entries += [("sex", rng.choice(["f", "m"], rows)), ("children", rng.integers(0, 4, rows))][: rng.integers(3)]
    entries = [entries[at] for at in rng.permutation(len(entries))]
    entries.insert(
        rng.choice([0, len(entries), rng.integers(len(entries))]),
        ("class", classes if rng.random() < 0.5 else np.array(list("pqr"))[classes]),
    )
    extras = [
        ("id", np.arange(rows) + 1),
        ("account number", rng.choice(899_999, rows, replace=False) + 100_000),
        ("date", np.datetime64("2021-03-01") + rng.integers(0, 900, rows)),
    ]
    return dict([extra for extra in extras if rng.random() < 0.5] + entries)


def test_meaningless_names_change_no_role_silently():
    samples = [pd.read_csv(bundled_file(name)).to_dict("list") for name in BUNDLED]
    rng, same = np.random.default_rng(0), 0
    for entries in [*samples, *(own_tables(rng) for _ in range(150))]:
        renamed = {"".join(rng.choice(list("bfgkmvz"), 9)): values for values in entries.values()}
        named, nameless = (load_table(table_csv(some)) for some in (entries, renamed))
        new_name = dict(zip(entries, renamed, strict=True))
        assert nameless.origin.label_question or nameless.label == new_name[named.label]
        if new_name[named.label] == nameless.label:
            doubted = {*nameless.origin.ignored, *(column for _, column in asked(nameless))}
            assert {new_name[name] for name in named.origin.ignored} <= doubted
            same += 1
    assert same >= 125


def test_sorted_amounts_in_the_range_of_unix_times_are_no_dates():
    sums = np.sort(np.random.default_rng(0).integers(1200, 1900, 40)) * 1_000_000
    assert "turnover" in columns(load_table(table_csv({"turnover": sums, "x": sums % 7 / 3, "class": ["a", "b"] * 20})))


@pytest.mark.parametrize("rows", [60, 100, 200, 400, 1000])
def test_many_whole_numbers_are_amounts_unless_they_look_like_numbered_classes(rows):
    for seed in range(10):
        rng = np.random.default_rng(seed)
        targets = {
            "regression": [rng.normal(70, 9, rows).round(), rng.integers(18, 65, rows), rng.binomial(80, 0.5, rows)],
            "classification": [np.arange(rows) % 15, rng.permutation(rows) % 14 + 1],
        }
        for task, kinds in targets.items():
            for values in kinds:
                assert load_table(table_csv({"x": rng.normal(size=rows), "zq": values}), label="zq").task == task
