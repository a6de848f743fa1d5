"""The default score must be true: near chance where there is nothing to learn, and untouched where all is well."""

import re

import numpy as np
import pytest

from knn_core import KNNLabError, Settings, choose_k, evaluate, load_table, predict
from knn_core.experiment import Experiment
from knn_core.splits.plan import hold_out
from knn_core.tables.samples import SAMPLES, bundled_file
from tests.support.files import table_csv
from tests.support.traps import TAGS, copied, drifting, subjects, with_features

SPELLINGS = ["%Y-%m-%d %H:%M", "%d.%m.%Y %H:%M:%S", "%m/%d/%y %I:%M %p", "%d %b %Y %H:%M", "%Y-%m-%d"]
TRAPS = {
    "copies": ("copies", copied),
    "copies with ids": ("copies", lambda seed: copied(seed, ids=True)),
    "pairs": ("copies", lambda seed: copied(seed, 150, 2)),
    **{f"subjects by {tag}": ("group", lambda seed, tag=tag: subjects(seed, tag, shuffled=seed % 2)) for tag in TAGS},
    "many subjects": ("group", lambda seed: subjects(seed, "code" if seed % 2 else "number", 101, 3, seed % 3)),
    "drift": ("last", lambda seed: drifting(seed, SPELLINGS[seed % 5], features=3 + seed % 4)),
    "shuffled drift": ("last", lambda seed: drifting(seed, SPELLINGS[seed % 4], shuffled=True)),
}


@pytest.mark.parametrize("trap", TRAPS)
def test_an_unrelated_label_scores_near_chance(trap):
    kind, make = TRAPS[trap]
    tables = [load_table(make(seed)) for seed in range(30)]
    honest, plain = ([evaluate(data, Settings(1, split=split)) for data in tables] for split in ("auto", "random"))
    assert {scores.split for scores in honest} == {kind}
    assert np.mean([scores.accuracy for scores in honest]) == pytest.approx(0.5, abs=0.12)
    assert np.mean([scores.accuracy for scores in plain]) > 0.72
    assert sum(scores.clearly_better for scores in honest) <= 2
    for folds in (5, "loo"):
        assert np.mean([choose_k(data, folds=folds, max_k=1).scores[0] for data in tables[:6]]) < (
            0.62 if folds == 5 or kind != "last" else 0.85
        )


@pytest.mark.parametrize("tag", TAGS)
def test_the_groups_are_the_subjects_and_neither_finer_nor_coarser(tag):
    assert Experiment(load_table(subjects(0, tag)), Settings()).plan.groups.max() + 1 == 30


@pytest.mark.parametrize(
    ("name", "ids"),
    [
        ("id", lambda n: f"{n // 8 + 1}.{n % 8 + 1}"),
        ("id", lambda n: "" if n % 8 else n // 8 + 1),
        ("who", lambda n: f"Patient {n // 8} (visit {n % 8})"),
    ],
)
def test_subjects_written_as_decimals_in_words_or_only_once(name, ids):
    rng, subject = np.random.default_rng(0), np.arange(240) // 8
    points = rng.normal(size=(30, 4))[subject] + rng.normal(scale=0.05, size=(240, 4))
    data = load_table(with_features(points, {name: [*map(ids, range(240))]}, **{"class": subject % 2}))
    assert (Experiment(data, Settings()).plan.groups == subject).all()


@pytest.mark.parametrize(
    "moment",
    [
        lambda n: 1_700_000_000 + 60 * n,
        lambda n: f"{1850 + n // 4}Q{n % 4 + 1}",
        lambda n: f"{2010 + n // 52}-W{n % 52 + 1:02}",
    ],
)
def test_time_is_known_by_its_values(moment):
    points = np.random.default_rng(0).normal(size=(600, 5)).cumsum(axis=0)
    data = load_table(with_features(points, {"zq": [*map(moment, range(600))]}, **{"class": np.arange(600) // 25 % 2}))
    assert (Experiment(data, Settings()).plan.groups == np.arange(600)).all()


@pytest.mark.parametrize(
    "spellings",
    [
        {"zq": "%a %b %d %Y %H:%M:%S GMT+0100 (Central European Time)"},
        {"zq": "%a %b %d %H:%M:%S CET %Y"},
        {"zq": "%Y. %m. %d."},
        {"export date": "%Y%m%d_%H%M%S"},
        {"day": "%d", "month": "%m", "year": "%Y"},
        {"Year": "%Y", "Month": "%b", "Day": "%d"},
    ],
)
def test_shuffled_days_are_put_in_order(spellings):
    rng = np.random.default_rng(0)
    order, points = rng.permutation(500), rng.normal(size=(500, 5)).cumsum(axis=0)
    days = (np.datetime64("2020-06-01") + order).tolist()
    times = {name: [day.strftime(spelling) for day in days] for name, spelling in spellings.items()}
    data = load_table(with_features(points[order], times, **{"class": order // 25 % 2}))
    assert (Experiment(data, Settings()).plan.groups == order).all()


def test_one_impossible_date_does_not_swap_days_and_months():
    days = (np.datetime64("2021-01-01") + np.arange(400)).astype(str)
    days[50] = "2021-13-45"
    points = np.random.default_rng(0).normal(size=(400, 5)).cumsum(axis=0)
    plan = Experiment(load_table(with_features(points, {"date": days}, c=np.arange(400) // 25 % 2)), Settings()).plan
    assert (np.diff(np.delete(plan.groups, 50)) > 0).all()


@pytest.mark.parametrize("as_target", [lambda walk: walk > np.median(walk), np.around])
def test_a_drifting_target_is_clearly_predicted_only_when_the_features_hold_it(as_target):
    praised, days = np.zeros(2, int), np.datetime64("2020-01-01") + np.arange(800)
    for seed in range(30):
        rng = np.random.default_rng(seed)
        walks, tide = rng.normal(size=(800, 4)).cumsum(axis=0), 20 * np.sin(np.arange(800) / 9)
        for is_real, (points, signal) in enumerate([(walks[:, 1:], walks[:, 0]), (np.c_[tide, walks[:, 1]], tide)]):
            target = as_target(signal + rng.normal(size=800))
            names = [f"f{at}" for at in range(points.shape[1])]
            task = "classification" if target.dtype == bool else "regression"
            data = load_table(with_features(points, {"date": days}, target=target), task=task, features=names)
            praised[is_real] += evaluate(data, Settings(split="last")).clearly_better
    assert (praised[0] <= 2, praised[1] >= 27) == (True, True)


def test_other_subjects_baseline_is_their_own_commonest_class():
    for seed in range(10):
        scores = evaluate(subjects(seed, "code", people=13), Settings(seed=seed, train_share=0.6))
        assert (scores.split, scores.baseline) == ("group", scores.support.max() / scores.total)


def test_subjects_are_found_when_their_visits_lie_far_apart():
    rng, subject = np.random.default_rng(0), np.tile(np.arange(5000), 2)
    points = rng.normal(size=(5000, 6))[subject] + rng.normal(scale=0.01, size=(10_000, 6))
    tags = [f"S{who}_{row // 5000}" for row, who in enumerate(subject)]
    assert evaluate(with_features(points, {"tag": tags}, **{"class": subject % 2})).split == "group"


def innocent(seed):
    rng = np.random.default_rng(seed)
    labels, few = rng.integers(0, 2, 600), rng.integers(0, 3, (3, 600))
    points, ages = rng.normal(size=(600, 3)) + labels[:, None], np.sort(rng.integers(20, 60, 600))
    days = np.datetime64("2020-01-01") + np.arange(600)
    makes = np.sort(rng.choice(12, 600, p=np.arange(1, 13) ** 2 / 650))
    return {
        "few ways to differ": table_csv({"u": few[0], "v": few[1], "w": few[2], "class": (few.sum(0) + labels) > 3}),
        "dates without drift": with_features(points, {"date": days}, **{"class": labels}),
        "ids that repeat by chance": with_features(
            points, {"customer id": rng.integers(1, 200, 600)}, **{"class": labels}
        ),
        "a category": with_features(points, {"job": rng.choice(list("abcdefghijkl"), 600)}, **{"class": labels}),
        "sorted by a category": with_features(
            points + rng.normal(scale=4, size=(12, 3))[makes],
            {"make": np.take(list("abcdefghijkl"), makes)},
            **{"class": labels},
        ),
        "sorted by a measurement": table_csv({"id": np.arange(600), "age": ages, "born": 2020 - ages, "class": labels}),
        "a measurement named like an identifier": table_csv(
            {"sun": ages + points[:, 0] / 9, "shade": -ages, "UV index": ages // 4, "class": labels}
        ),
        "a calendar without drift": with_features(
            points, {"year": 2000 + np.arange(600) // 12, "month": np.arange(600) % 12 + 1}, **{"class": labels}
        ),
        "an amount named like a date": table_csv(
            {"spend to date": np.exp(points[:, 0]), "visits": points[:, 0] + points[:, 1] / 99, "class": labels}
        ),
        "harmless copies": with_features(
            (points + 9 * labels[:, None])[np.arange(600) % 500], **{"class": labels[np.arange(600) % 500]}
        ),
    }


@pytest.mark.parametrize("name", innocent(0))
def test_an_innocent_table_keeps_the_random_split_row_for_row(name):
    for seed in range(8):
        data = load_table(innocent(seed)[name], label="class")
        experiment = Experiment(data, Settings(seed=seed))
        assert (experiment.split_kind, experiment.dataset.features) == ("random", data.features)
        assert (experiment.train == hold_out(data.labels, 0.7, seed)[0]).all()


def test_the_samples_are_split_at_random():
    assert {evaluate(name).split for name in SAMPLES} == {"random"}


@pytest.mark.parametrize("trap", TRAPS)
def test_nothing_that_belongs_together_is_parted_in_the_split_or_a_fold(trap):
    experiment = Experiment(load_table(TRAPS[trap][1](1)), Settings())
    plan, train = experiment.plan, experiment.train
    folds = [(train[a], train[b]) for a, b in plan.folds(train, experiment.dataset.strata, 5, 0)]
    assert sorted([*train, *experiment.test]) == list(range(len(experiment.dataset)))
    for fitting, held in (experiment.split, *folds):
        assert len(held)
        assert not set(plan.groups[fitting]) & set(plan.groups[held])
        assert plan.kind != "last" or plan.groups[fitting].max() < plan.groups[held].min()


def test_the_interval_counts_subjects_and_not_rows():
    scores = evaluate(load_table(subjects(0, "stem")), Settings(1))
    assert (scores.total, scores.independent_rows) == (72, 9)
    assert np.ptp(scores.interval) > 0.45


def test_the_boundary_moves_to_the_nearest_change_and_its_column_is_no_feature():
    years = np.repeat([2003, 2001, 2002], [20, 45, 35])
    data = load_table(table_csv({"Year": years, "x": np.arange(100) % 7 + 0.5, "c": ["a", "b"] * 50}))
    for share, tested in ((0.7, {2003}), (0.55, {2002, 2003}), (0.99, {2003})):
        experiment = Experiment(data, Settings(1, share, split="last", by="year"))
        assert set(years[experiment.test]) == tested
    assert [feature.name for feature in experiment.dataset.features] == ["x"]
    assert predict(data, b"x\n0.5\n", Settings(1, by="Year")).labels in (["a"], ["b"])
    assert evaluate(data, Settings(1, split="last")).tested_on == "Tested on the last 30 rows of the file."


@pytest.mark.parametrize(
    ("settings", "cause"),
    [
        ({"split": "group"}, "choose the column"),
        ({"by": "species"}, "is the label"),
        ({"by": "nothing"}, "no column"),
        ({"cutoff": "rose=0.2"}, "the classes are"),
    ],
)
def test_a_split_that_cannot_be_made_is_refused(settings, cause):
    with pytest.raises(KNNLabError, match=cause):
        evaluate("iris", Settings(**settings))


@pytest.mark.parametrize("tag", ["code", "stem"])
def test_trained_subjects_in_a_test_file_do_not_count(tag):
    header, *lines = subjects(0, tag).splitlines()
    train, same, more = (b"\n".join([header, *some]) for some in (lines[:160:2], lines[1:160:2], lines[1::2]))
    assert not evaluate(load_table(train, same)).clearly_better
    scores = evaluate(load_table(train, more))
    assert (scores.total, "80 of the test file's 120 rows belong to groups of “tag”" in scores.verdict) == (40, True)
    assert evaluate(load_table(train, more), Settings(split="random")).total == 120
    assert evaluate(load_table(train, subjects(1, tag))).total == 240  # other people under the same numbers


def test_training_rows_in_a_test_file_do_not_count():
    header, *lines = bundled_file("wine").read_bytes().splitlines()
    train, unseen, mixed = (b"\n".join([header, *some]) for some in (lines[::2], lines[1::2], lines))
    same, part = (evaluate(load_table(train, test)) for test in (train, mixed))
    assert not same.clearly_better
    assert same.verdict.startswith("All the rows of the test file have the same features as a training row")
    assert part.verdict.startswith("89 of the test file's 178 rows have the same features as a training row")
    assert (part.confusion == evaluate(load_table(train, unseen)).confusion).all()
    assert evaluate(load_table(train, mixed), Settings(split="random")).total == 178
    natural = [innocent(seed)["few ways to differ"] for seed in (0, 1)]
    assert evaluate(load_table(*natural)).total == 600
    assert not evaluate(load_table(natural[0], natural[0])).unseen


def test_a_stricter_split_shows_both_figures_and_says_what_a_group_is():
    said = evaluate(load_table(subjects(0, "stem"))).tested_on
    assert "A group is the rows whose “tag” has one stem, as “S00_1” and “S00_2” do." in said
    random, strict = map(int, re.search(r"it scores (\d+)%, and this split (\d+)%", said).groups())
    assert random > 90 > 70 > strict


def test_a_price_that_wanders_is_tested_on_its_last_days():
    for seed in range(10):
        rng = np.random.default_rng(seed)
        walks, days = rng.normal(size=(2000, 5)).cumsum(axis=0), np.datetime64("2010-01-01") + np.arange(2000)
        rises_in_a_month = np.roll(walks[:, 0], -30) > walks[:, 0]
        assert evaluate(with_features(walks, {"day": days}, **{"class": rises_in_a_month})).split == "last"


def test_a_test_file_with_other_ids_and_naturally_equal_scores_is_scored_whole():
    rng = np.random.default_rng(0)
    scores = np.minimum(rng.geometric(0.6, (700, 5)), 10)
    labels = scores.sum(axis=1) + rng.normal(size=700) > 9
    header, *lines = with_features(scores, {"id": np.arange(700) + 1}, **{"class": labels}).splitlines()
    train, test = (b"\n".join([header, *some]) for some in (lines[:500], lines[500:]))
    assert evaluate(load_table(train, test)).total == 200
