"""Random tables in random dialects, and random damage."""

import contextlib
import csv
import io
import random

import pytest

from knn_core import KNNLabError, Settings, evaluate, load_table, predict, textbook
from knn_core.experiment import Experiment
from knn_core.tables.samples import bundled_file
from tests.support.files import (
    columns,
    labels,
    workbook,
)

WORDS = ["oak", "red elm", "Föhre", "it's", 'a "b"', "p,q", "r;s", "u|v", "None", "=1+1"]


def write_number(value, decimal, grouped):
    text = f"{value:{',' if grouped else ''}.2f}"
    return text.translate(str.maketrans(".,", ",.")) if decimal == "," else text


@pytest.mark.parametrize("seed", range(300))
def test_random_tables_read_back_equal(seed):
    rng = random.Random(seed)
    count, separator, decimal = rng.randint(12, 60), rng.choice(",;\t| "), rng.choice(".,")
    has_header, grouped = rng.random() < 0.7, rng.random() < 0.3
    table = [
        [round(rng.gauss(0, scale), 2) for _ in range(count)]
        for scale in rng.choices([1, 50, 9000], k=rng.randint(1, 5))
    ]
    for _ in range(rng.randint(0, 2)):
        kinds = rng.sample(WORDS, 3)
        table.append(kinds * 2 + rng.choices(kinds, k=count - 6))
    for column in table:
        column[rng.randrange(6, count)] = None
    classes = rng.choice([["yes", "no"], ["1", "2", "10"], rng.sample(WORDS, 2)])
    truth = [name for name in classes for _ in range(2)]
    truth += rng.choices(classes, k=count - len(truth))
    at = rng.randint(0, len(table))
    table.insert(at, truth)
    names = [f"field {chr(97 + place)}" if has_header else f"column_{place + 1}" for place in range(len(table))]
    if has_header:
        names[at] = "class"

    ending, gap, text = rng.choice(["\n", "\r\n"]), rng.choice(["?", "NA"] + [""] * (separator != " ")), io.StringIO()
    writer = csv.writer(
        text, delimiter=separator, lineterminator=ending, quoting=rng.choice([csv.QUOTE_MINIMAL, csv.QUOTE_ALL])
    )
    text.write(rng.choice(["", "", f"# made by a program{ending}", f"Results{ending}{ending}"]))
    writer.writerows([names] * has_header)
    for row in zip(*table, strict=True):
        writer.writerow(
            gap if c is None else write_number(c, decimal, grouped) if isinstance(c, float) else c for c in row
        )
        text.write(ending * (rng.random() < 0.05))

    data = load_table(text.getvalue().encode(rng.choice(["utf-8", "utf-8-sig", "utf-16"])), label=names[at])
    assert labels(data) == table.pop(at)
    assert data.label == names.pop(at)
    assert columns(data) == dict(zip(names, table, strict=True))


def correct_by_the_book(experiment):
    train, test = (experiment.points(rows).tolist() for rows in experiment.split)
    known, truth = (experiment.dataset.labels[rows].tolist() for rows in experiment.split)
    winners = (textbook.vote(textbook.ballots(textbook.ranked(train, query), 1), known)[0] for query in test)
    return sum(winner == label for winner, label in zip(winners, truth, strict=True))


def first_equal_rows():
    penguins = bundled_file("penguins").read_bytes()[:3000] + b"\nGentoo,Biscoe,46.1,13.2,211,4500,female,2007\n" * 9
    iris = b"\n".join(bundled_file("iris").read_bytes().splitlines()[::5])
    rows = [line.split(",") for line in iris.decode().splitlines()]
    attributes = b"".join(b"@attribute f%d real\n" % number for number in range(4))
    arff = (
        b"@relation iris\n"
        + attributes
        + b"@attribute class {setosa,versicolor,virginica}\n@data\n"
        + iris.split(b"\n", 1)[1]
    )
    return [
        penguins,
        iris,
        iris.replace(b",", b";").replace(b".", b","),
        iris.replace(b",", b"  "),
        arff,
        workbook(Data=rows),
        iris[:120],
    ]


JUNK = [
    b'"',
    b",",
    b";",
    b"\n",
    b"\r",
    b"\0",
    b"\xff",
    b"\t",
    b" ",
    b"#",
    b"1e999",
    b"1e-320",
    b"1e140",
    b"-",
    b"{",
    b"'",
    b"nan",
    "²٣".encode(),
    b"9" * 400,
]


@pytest.mark.parametrize("seed", range(14))
def test_damaged_files_are_read_or_refused_cleanly(seed):
    rng, original = random.Random(seed), first_equal_rows()[seed % 7]
    clean, survivors = load_table(first_equal_rows()[1]), 0
    for _ in range(40):
        content = bytearray(original)
        for _ in range(rng.choice([1, 1, 3, 20])):
            start = rng.randrange(rng.choice([len(content), 60]) + 1)
            piece = rng.choice([rng.choice(JUNK), rng.choice(JUNK), b"", rng.randbytes(2), content[start // 2 :][:90]])
            content[start : start + rng.choice([0, 1, 1, 8, 200])] = piece
        with contextlib.suppress(KNNLabError):
            predict(clean, bytes(content)).csv()
        try:
            data = load_table(bytes(content))
            scores = evaluate(data, Settings(k=1))
            if data.task == "classification":  # the damage may have moved a measurement under the label's name
                assert scores.correct == correct_by_the_book(Experiment(data, Settings(k=1)))
                survivors += 1
        except KNNLabError as error:
            message = str(error)
            assert message.endswith(".")
            assert "\n" not in message
    assert survivors or seed % 7 > 4  # a damaged archive, or three rows, rarely survives
