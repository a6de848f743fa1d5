import numpy as np
import pytest

from knn_core import load_table
from knn_core.tables.samples import bundled_file
from tests.support.files import asked, table_csv


def leaks(rng, labels, **columns):
    """The columns that are left out as leaks. In a table too small for that, those that are asked about."""
    table = {**columns, "x": rng.normal(size=len(labels)).round(3), "class": labels}
    origin = load_table(table_csv(table), label="class").origin
    if len(labels) >= 200:
        return origin.leaks
    assert not origin.leaks
    return [name for question in origin.questions for name in question.answers[1].options["drop"]]


COMPUTED = {
    "sign": lambda rng, n: ((v := rng.normal(size=n).round(5)), v > 0),
    "rounded afterwards": lambda rng, n: ((v := rng.normal(size=n)).round(2), v > 0),
    "grade": lambda rng, n: ((v := rng.integers(3, 9, n)), v >= 7),
    "tail": lambda rng, n: ((v := rng.lognormal(size=n).round(4)), v > 3),
    "bins": lambda rng, n: ((v := rng.uniform(0, 100, n).round(2)), np.digitize(v, [30, 60])),
    "band": lambda rng, n: ((v := rng.integers(0, 24, n)), (v >= 6) & (v < 18)),
    "category": lambda rng, n: ((v := rng.choice(list("ABCDE"), n)), v < "D"),
}


@pytest.mark.parametrize("rows", [190, 2000])
@pytest.mark.parametrize("kind", COMPUTED)
def test_the_column_that_the_label_was_computed_from_is_left_out_or_asked_about(kind, rows):
    found = []
    for seed in range(20):
        rng = np.random.default_rng(seed)
        values, labels = COMPUTED[kind](rng, rows)
        found += leaks(rng, labels, source=values)
    assert len(found) >= (19 if rows > 200 else 17)
    assert set(found) == {"source"}


@pytest.mark.parametrize("rows", [40, 300, 5000])
@pytest.mark.parametrize("apart", [3, 5, 7, 9, 20])
def test_a_strong_feature_is_fair(apart, rows):
    flagged = 0
    for seed in range(20):
        rng, labels = np.random.default_rng(seed), np.arange(rows) % 2
        flagged += len(leaks(rng, labels, strong=(rng.normal(size=rows) + apart * labels).round(2)))
    assert flagged <= (rows == 40) * 3  # forty rows that just happen not to overlap look like a threshold


def test_setosa_and_versicolor_keep_their_petals():
    assert len(load_table(b"\n".join(bundled_file("iris").read_bytes().splitlines()[:101])).features) == 4


def test_flags_are_a_leak_only_if_they_spell_out_every_class():
    rng, three, five = np.random.default_rng(0), np.resize(list("abc"), 90), np.resize(list("abcde"), 90)
    assert leaks(rng, three, is_a=1 * (three == "a"), not_b=np.where(three == "b", "no", "yes")) == ["is_a", "not_b"]
    assert leaks(rng, three[three != "c"], is_a=np.resize([1, 0], 60), is_b=np.resize([0, 1], 60)) == ["is_a", "is_b"]
    assert leaks(rng, five, is_a=1 * (five == "a"), is_b=1 * (five == "b")) == []
    assert leaks(rng, three, is_a=1 * (three == "a")) == []


def test_the_only_feature_stays_and_a_leak_can_be_kept():
    values = np.arange(300) / 35
    assert len(load_table(table_csv({"v": values, "class": values > 4})).features) == 1
    kept = load_table(table_csv({"v": values, "x": values % 1, "class": values > 4}), keep=["v"])
    assert (len(kept.features), "a leak" in kept.origin.warnings[0]) == (2, True)


def test_a_column_that_only_one_class_has():
    rng, gone = np.random.default_rng(0), np.arange(200) % 3 == 0
    refund = rng.uniform(10, 90, 200).round(1)
    assert leaks(rng, gone, refund=np.where(gone, refund, "")) == ["refund"]
    assert leaks(rng, gone, refund=np.where(np.arange(200) % 4 == 0, refund, "")) == []
    assert leaks(rng, np.arange(200) == 7, refund=np.where(np.arange(200) != 7, refund, "")) == []
    kept = load_table(table_csv({"refund": refund * gone, "x": refund % 1, "class": gone}))
    assert "refund" in [*kept.origin.leaks, *(column for _, column in asked(kept))]


RECODED = {
    "rounded logarithm": (lambda rng, price: np.log(price).round(1), True),
    "discount": (lambda rng, price: (-0.2 * price).round(), True),
    "above a mark": (lambda rng, price: 1 * (price > 150), True),
    "bands": (lambda rng, price: np.take(list("qbzk"), np.digitize(price, [100, 150, 220])), True),
    "rises with it": (lambda rng, price: rng.exponential(size=400).cumsum().round(3)[price.argsort().argsort()], False),
    "close estimate": (lambda rng, price: (price * rng.normal(1, 0.02, len(price))).round(2), False),
}


@pytest.mark.parametrize("kind", RECODED)
def test_a_recoding_of_the_number_to_predict(kind):
    recode, is_leak = RECODED[kind]
    for seed in range(10):
        rng = np.random.default_rng(seed)
        price = rng.lognormal(5, 0.5, 400).round(2)
        assert leaks(rng, price, other=recode(rng, price)) == ["other"] * is_leak


def test_the_parts_of_a_mean_or_of_two_sums_are_a_leak():
    rng = np.random.default_rng(0)
    a, b, c = rng.integers(300, 1000, (3, 300))
    assert leaks(rng, ((a + b + c) / 3).round(1), a=a, b=b, c=c) == ["a", "b", "c"]
    assert leaks(rng, a + b, a=a, b=b, c=c, d=a + b - c) == ["a", "b", "c", "d"]


def test_the_parts_of_a_sum_are_a_leak_but_causes_are_not():
    rng = np.random.default_rng(0)
    casual, regular, dear = rng.integers(0, 300, 300), rng.integers(0, 900, 300), rng.random(300) < 0.4
    assert leaks(rng, casual + regular, casual=casual, regular=regular) == ["casual", "regular"]
    assert leaks(rng, 2 * casual + regular, casual=casual, regular=regular) == []
    assert leaks(rng, (casual + regular + rng.normal(size=300)).round(1), casual=casual, regular=regular) == []
    assert leaks(rng, (9 * dear + rng.normal(size=300)).round(2), dear=1 * dear) == []
