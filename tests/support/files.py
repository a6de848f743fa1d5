"""Making files for the reader, and looking at what it made of them."""

import csv
import io

import numpy as np
import openpyxl

from knn_core import load_table
from knn_core.tables.samples import bundled_file

AWKWARD = ["a, b", 'say "hi"', "$(touch x) `y`", "it's\\n", "-label %s"]


def write_awkward(path):
    with path.open("w", newline="", encoding="utf-8") as file:
        csv.writer(file).writerows([AWKWARD, *csv.reader(bundled_file("iris").read_text().splitlines()[1:])])


def read(text, test=None, **options):
    """If the label is asked for, the answer is the last column."""
    files = text.encode(), test and test.encode()
    data = load_table(*files, **options)
    return load_table(*files, **options, label=data.origin.table.names[-1]) if data.origin.label_question else data


def asked(data):
    """The kind and the column of each open question."""
    return [(question.kind, question.column) for question in data.origin.questions]


def offered(data):
    """The columns that the question about the label offers."""
    return [answer.text for answer in data.origin.label_question.answers[:-1]]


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


def table_csv(columns):
    lines = [list(columns), *zip(*columns.values(), strict=True)]
    return "\n".join(",".join(map(str, line)) for line in lines).encode()


def odd_tables():
    rng = np.random.default_rng(0)
    letters = np.repeat([chr(65 + number) for number in range(26)], 8)
    return {
        "one feature": table_csv({"x": rng.normal(size=40).round(2), "c": ["a", "b"] * 20}),
        "26 classes": table_csv(
            {"x": np.arange(208) // 8 % 5 + rng.random(208), "y": np.arange(208) // 40 + rng.random(208), "c": letters}
        ),
        "six rows": b"x,y,c\n1.5,2,a\n2,1,a\n3,3.5,a\n7,8,b\n8,6,b\n9,9,b\n",
        "784 columns": table_csv(
            {"digit": np.arange(30) % 3} | {f"p{n}": rng.integers(0, 256, 30) for n in range(784)}
        ),
        "only categories": table_csv(
            {"u": rng.choice(list("pqr"), 60), "v": rng.choice(list("st"), 60), "class": rng.choice(list("ab"), 60)}
        ),
        "constants and gaps": table_csv(
            {"x": [1.5] * 20, "y": [0] * 20, "z": ["", 2.5, 1, 4] * 5, "class": ["a"] * 19 + ["b"]}
        ),
        "empty": b"",
    }
