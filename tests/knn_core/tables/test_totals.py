"""Rows that a spreadsheet adds to the data, and values that it leaves out."""

import statistics

import numpy as np
import pytest

from knn_core import load_table, predict
from tests.support.files import columns, labels, notes, read

ROWS = [[("North", "South", "West")[n // 8], n % 5 + 1.5, n * 7 % 11, "ab"[n % 2]] for n in range(24)]


def text(rows):
    return "\n".join(",".join(map(str, row)) for row in [["area", "x", "y", "class"], *rows])


def sums(name, rows):
    return [name, sum(row[1] for row in rows), sum(row[2] for row in rows), ""]


def described(name, statistic):
    return [name, *(round(statistic([row[at] for row in ROWS]), 2) for at in (1, 2)), ""]


def with_subtotals(wording, grand):
    blocks = [ROWS[start : start + 8] for start in (0, 8, 16)]
    return [row for block in blocks for row in (*block, sums(wording.format(block[0][0]), block))] + grand


@pytest.mark.parametrize(
    "rows",
    [
        [*ROWS, sums("", ROWS)],
        [*ROWS, sums("Yhteensä", ROWS)],
        [sums("World", ROWS), *ROWS],
        [*ROWS, sums("Yhteensä", ROWS), described("Keskiarvo", np.mean), described("Hajonta", np.std)],
        [*ROWS, described("Mean", np.mean), described("SD", statistics.stdev), ["N", 24, 24, ""]],
        with_subtotals("{} Total", [sums("Grand Total", ROWS)]),
        with_subtotals("Total {}", []),
        [[area if n % 8 == 0 else "", *rest] for n, (area, *rest) in enumerate(ROWS)],
    ],
)
def test_a_spreadsheets_layout_gives_the_plain_tables_rows(rows):
    data, plain = read(text(rows)), read(text(ROWS))
    assert (columns(data), labels(data)) == (columns(plain), labels(plain))
    assert "Skipped" in notes(data) or "copied" in notes(data)
    assert "Dropped" not in notes(data)


def test_blanks_in_the_last_column_or_among_new_rows_are_never_filled():
    data = read(text([[*row[:3], "pqr"[n // 8] * (n % 8 == 0)] for n, row in enumerate(ROWS)]), label="class")
    assert (labels(data), "written once for each block" in data.origin.warnings[0]) == (list("pqr"), True)
    new = text([[area * (n % 8 == 0), *rest] for n, (area, *rest) in enumerate(ROWS)])
    assert predict(text(ROWS).encode(), new.encode()).gaps.sum() == 21
    prices = "price,x\n" + "".join(f"{'' if n % 3 else 100 + n},{n % 7}.5\n" for n in range(60))
    assert len(read(prices, label="price")) == 20


def test_a_class_may_be_called_total():
    kinds = ["hip", "hip total", "knee", "total knee"]
    assert read(text([[*row[:3], kinds[n // 6]] for n, row in enumerate(ROWS)]), label="class").classes == tuple(kinds)
    assert (
        len(read("x,c\n" + "".join(f"{x},{'ab'[n % 2]}\n" for n, x in enumerate([1, 2, 1, 3, 1, 2, 1, 1, 2, 14]))))
        == 10
    )


@pytest.mark.parametrize("last", [["West", 9000, 7000, "a"], ["Total Recall", 2, 3, "a"]])
def test_an_odd_last_row_is_data(last):
    assert len(read(text([*ROWS, last]))) == 25


def test_a_sum_or_a_statistic_by_luck_is_data():
    counts = "".join(f"n{n},{count},,{'ab'[n % 2]}\n" for n, count in enumerate([14, 5, 4, 3, 2, 0, 0, 0]))
    assert len(read(f"name,count,note,class\n{counts}")) == 8
    assert (
        len(read(text([*([*row[:3], n % 2] for n, row in enumerate(ROWS)), ["Max", 3, 7, 1], ["Zoe", "", "", 1]])))
        == 26
    )


def test_a_sum_among_new_rows_is_predicted_and_pointed_out():
    result = predict(text(ROWS).encode(), text([*ROWS, sums("", ROWS)]).encode())
    assert (len(result.labels), "Row 26 looks like a total" in repr(result)) == (25, True)


def test_scattered_gaps_are_not_filled_down():
    for seed in range(200):
        rng = np.random.default_rng(seed)
        rows = [[rng.integers(1, 9) if rng.random() < 0.35 else "", *row[1:]] for row in ROWS * 2]
        assert "copied" not in notes(load_table(text(rows).encode(), label="class"))
