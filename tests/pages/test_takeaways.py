"""Each lesson's takeaway, at every position of its controls, against the numbers it rests on."""

import json
import re
import shlex

import numpy as np
import pytest

from knn_core.cli import main
from knn_core.lessons import judging, nearness, searching, smoothing
from pages.ui.choices import DECLARATIONS
from tests.support.pages import choose, figures


def positions(name):
    declared = DECLARATIONS[name]
    return list(declared.choices or range(declared.span[0], declared.span[1] + 1))


def takeaway(app, **values):
    said = choose(app, **values).markdown[-1].value.replace("**", "")
    assert not re.search(r"from (\d+%) (back )?to \1", said)
    return said


def percents(said):
    return [int(number) for number in re.findall(r"(\d+)%", said)]


def test_one_prediction(visit):
    app = visit("learn", lesson="1")
    for step, line in zip(positions("step"), ("distances = [", "sorted(", "Counter("), strict=True):
        pictures = set()
        for k in positions("voters"):
            said, result = takeaway(app, step=step, voters=k), nearness.one_prediction(k, (0.5, 0.3), 0)
            plane = next(iter(figures(app).values()))
            pictures.add(plane.to_json())
            votes = np.bincount(result.labels[np.argsort(result.distances)[:k]], minlength=2)
            assert {"Measure": "20 rows", "Sort": f"{result.distances.min():.2f}"}.get(
                step, f"{votes[0]} for A, {votes[1]} for B"
            ) in said
        assert (line in app.code[0].value, len(pictures)) == (True, 15)
    low, high = np.transpose([plane.layout.xaxis.range, plane.layout.yaxis.range])
    assert ((low < result.points) & (result.points < high)).all()


@pytest.mark.parametrize("sample", range(3))
def test_bias_and_variance(visit, sample):
    app, curves = visit("learn", lesson="2", sample=str(sample)), judging.error_curves(sample)
    assert f"{curves.bayes:.0%}" in takeaway(app)
    training, first, best, last = percents(takeaway(app, show="Every K"))
    assert training == 0 < best < first < last


def test_why_normalize(visit):
    app = visit("learn", lesson="3")
    for unit in positions("unit"):
        raw, scaled = percents(said := takeaway(app, unit=unit))
        assert ("drowns" in said) == (scaled - raw > 5)


def test_what_near_means(visit):
    app = visit("learn", lesson="4")
    for k in positions("near"):
        assert percents(takeaway(app, near=k, compare="metrics"))[0] > 0
        ordered, shared = percents(takeaway(app, compare="ties"))
        assert ordered > shared == 0
        panels = nearness.meanings_of_near("weights", k, 0)
        assert ("islands" in takeaway(app, compare="weights")) == (panels[0].differs_from(panels[2]) >= 0.015)


def test_many_features(visit):
    app, result = visit("learn", lesson="5"), nearness.curse(0)
    for place, extra in enumerate(positions("extra")):
        plain, cured = (takeaway(app, extra=extra, cure=cure) for cure in (False, True))
        assert ("falls" in plain) == (result.accuracy[place] <= result.accuracy[0] - 0.015)
        assert ("climbs" in cured) == (result.cured[place] >= result.accuracy[place] + 0.015)
        assert "no harm" not in cured or "falls" not in plain
        assert (f"{result.accuracy[place]:.0%}" in plain, f"{result.cured[place]:.0%}" in cured) == (True, True)


def test_misleading_scores(visit):
    app = visit("learn", lesson="6")
    for rows in positions("tested"):
        promised, given = percents(takeaway(app, tested=rows))
        assert promised > given
    for share in positions("rare"):
        always, plain, balanced, before = percents(takeaway(app, trap="rare", rare=share))
        assert (always, plain - always < 10, balanced > before) == (100 - share, True, True)
    for recordings in positions("recordings"):
        *mixed, apart = percents(takeaway(app, trap="subject", recordings=recordings))
        assert abs(apart - 50) < 10
        assert all(score > apart + 10 for score in mixed)


def test_searching_faster(visit):
    app = visit("learn", lesson="7")
    for rows in positions("rows"):
        measured = searching.one_search(rows, (0.52, 0.6), 0).visited["kd_tree"].sum()
        assert f"measures {measured} of the {rows:,}" in takeaway(app, rows=rows)
        assert measured < rows


def test_the_classic_table_is_that_of_the_command_it_shows(visit, capsys):
    app = visit("learn", lesson="8")
    for shuffle in positions("shuffle"):
        said = takeaway(app, shuffle=shuffle)
        main([*shlex.split(app.code[0].value)[1:], "--json"])
        correct = [line["correct"] for line in json.loads(capsys.readouterr().out)["results"]]
        assert [int(count) for count in next(iter(figures(app).values())).data[1].text] == correct
        assert f"{min(correct)} to {max(correct)} of 412" in said
    best, worst = map(float, re.findall(r"\d{3}\.\d", said))
    assert best > worst


def test_predicting_a_number(visit):
    app, result = visit("learn", lesson="9"), smoothing.smoothing(0)
    for k in positions("averaged"):
        own, straight = map(float, re.findall(r"\d\.\d\d", said := takeaway(app, averaged=k)))
        assert own == round(result.rmse[k - 1], 2)
        assert "follows the curve" not in said or own < straight
        assert "too flat" not in said or k > result.rmse.argmin()
    assert len(np.unique(result.curves[0])) <= smoothing.ROWS
    assert np.ptp(result.curves[-1]) < 1e-12
