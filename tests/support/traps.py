"""Tables on which a plain random split and plain accuracy give a score that is not true."""

import datetime

import numpy as np

from tests.support.files import table_csv

TAGS = {
    "number": lambda subject, _: 101 + subject,
    "code": lambda subject, _: f"P{subject * 37 % 101:03}",
    "stem": lambda subject, take: f"S{subject:02}_{take + 1}",
    "file": lambda subject, take: f"rec-{subject}-day{take % 2}-{take}.wav",
    "nested": lambda subject, take: f"sub-{subject:02}_ses-{take // 4}_run-{take % 4}",
    "middle": lambda subject, take: f"v{take}_P{subject:02}_left",
    "name": lambda subject, _: f"{'ABCDEFGHIJ'[subject % 10]}o {'KLM'[subject // 10]}ay",
}


def with_features(points, before=None, **after):
    return table_csv((before or {}) | {f"f{n}": column.round(4) for n, column in enumerate(points.T)} | after)


def copied(seed, rows=20, times=8, ids=False):
    rng = np.random.default_rng(seed)
    order = rng.permutation(np.arange(rows).repeat(times))
    points, labels = rng.normal(size=(rows, 4)), rng.permutation(np.resize(["yes", "no"], rows))
    return with_features(points[order], {"id": np.arange(len(order)) + 1} if ids else None, **{"class": labels[order]})


def subjects(seed, tag, people=30, takes=8, shuffled=False):
    rng = np.random.default_rng(seed)
    subject, take = np.divmod(rng.permutation(people * takes) if shuffled else np.arange(people * takes), takes)
    points = rng.normal(size=(people, 4))[subject] + rng.normal(scale=0.05, size=(len(subject), 4))
    labels = rng.permutation(np.resize(["ill", "well"], people))[subject]
    return with_features(points, {"tag": list(map(TAGS[tag], subject, take))}, **{"class": labels})


def drifting(seed, spelling="%Y-%m-%d %H:%M", rows=1200, features=4, shuffled=False):
    rng = np.random.default_rng(seed)
    hours = rng.permutation(rows) if shuffled else np.arange(rows)
    times = [
        (datetime.datetime(2023, 12, 20) + datetime.timedelta(hours=int(hour))).strftime(spelling) for hour in hours
    ]
    labels = np.where(hours % 24 // 6 % 3 == 0, "night", "day")
    return with_features(rng.normal(size=(rows, features)).cumsum(axis=0)[hours], {"when": times}, **{"class": labels})


def leaky(seed, rows=300):
    change, x, z = np.random.default_rng(seed).normal(size=(3, rows)).round(3)
    return table_csv({"change": change, "x": x, "z": z, "direction": np.where(change >= 0, "up", "down")})


def rare(seed, rows=1000):
    buys = np.arange(rows) % 50 < 3
    points = np.random.default_rng(seed).normal(size=(rows, 3)) + 0.6 * buys[:, None]
    return with_features(points, **{"class": np.where(buys, "buyer", "other")})


def among_noise(rows=400, noise=12, seed=0, signal=True):
    """Two features decide the class, and only together."""
    rng = np.random.default_rng(seed)
    values = rng.normal(size=(rows, 2 + noise)).round(4)
    labels = values[:, 0] * values[:, 1] > 0 if signal else rng.random(rows) < 0.5
    lines = [",".join([*map(str, row), "ab"[int(label)]]) for row, label in zip(values, labels, strict=True)]
    return "\n".join([",".join([*(f"f{at}" for at in range(2 + noise)), "class"]), *lines]).encode()


def houses(rows=300, seed=0, with_price=True):
    """A price in the middle of the table, a name for each row, and a category."""
    rng = np.random.default_rng(seed)
    area, north, kind = rng.uniform(50, 250, rows).round(2), rng.normal(size=rows).round(3), rng.integers(0, 3, rows)
    price = (1500 * area + 20_000 * np.sin(2 * north) + 15_000 * kind + rng.normal(0, 9000, rows)).round()
    streets = ["".join(rng.choice(list("abcdefghik"), 7)).title() + " House" for _ in range(rows)]
    columns = {"name": streets, "area": area, "kind": np.take(["flat", "terrace", "villa"], kind)}
    columns |= {"price": price.astype(int)} if with_price else {}
    columns |= {"north": north}
    lines = [",".join(map(str, row)) for row in zip(*columns.values(), strict=True)]
    return "\n".join([",".join(columns), *lines]).encode()


def unrelated(rows=60):
    """Names and measurements, none of which predicts another."""
    values = np.random.default_rng(0).normal(size=(rows, 3)).round(3)
    names = [f"{first}{second} Town" for first in "ABCDEFGHIJ" for second in ("a", "e", "i", "o", "u", "y")]
    return "\n".join(
        ["town,rain,sun,wind", *(",".join([n, *map(str, row)]) for n, row in zip(names, values, strict=False))]
    ).encode()
