import io
import json
import random
import zipfile
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from knn_core import KNNLabError, Settings, choose_k, evaluate, load_table, predict, similar
from knn_core.analysis.export import as_saved_run
from knn_core.cli import main
from knn_core.tables.limits import HOSTED
from knn_core.tables.load import open_run, run_of
from knn_core.tables.samples import bundled_file
from tests.support.servers import ROOT
from tests.support.traps import houses, subjects

# Users keep files like these. They must open, with these numbers, in every later release: never make them again.
VERSION_1 = ROOT / "tests" / "support" / "version-1.knnlab"
VERSION_2 = ROOT / "tests" / "support" / "version-2.knnlab"
CONFUSION = [[47, 14], [2, 61]]


def rewritten(change=lambda index: index, **members):
    buffer = io.BytesIO()
    with zipfile.ZipFile(VERSION_1) as old, zipfile.ZipFile(buffer, "w", zipfile.ZIP_DEFLATED) as new:
        new.writestr("knn-lab-run.json", json.dumps(change(json.loads(old.read("knn-lab-run.json")))))
        new.writestr("table", members.get("table", old.read("table")))
    return buffer.getvalue()


def test_version_1_opens_whole():
    data = load_table(VERSION_1)
    assert data.origin.settings == Settings(
        7, 0.63, 4321, "minmax", "minkowski", 1.25, "distance", "nearest", True, "copies", None, ("male", 0.4)
    )
    assert (len(data), data.label, data.features[-1].categories) == (333, "sex", ("2007", "2008", "2009"))
    assert "island" in data.origin.ignored
    assert evaluate(data).confusion.tolist() == CONFUSION


def test_a_run_gives_the_same_numbers_everywhere(cli, tmp_path):
    header, *lines = bundled_file("wine").read_text().replace(",", ";").replace(".", ",").splitlines()
    train, test, run, again = (tmp_path / name for name in ("train.csv", "test.csv", "run.knnlab", "again.knnlab"))
    train.write_text("\n".join([header, *lines[::2]]))
    test.write_text("\n".join([header, *lines[1::2]]))
    words = [str(train), "--test", str(test), "--features", "ash,hue", "--k", "9", "--metric", "cosine", "--balance"]
    assert main(["save", *words, "-o", str(run)]) == main(["save", str(run), "-o", str(again)]) == 0
    assert cli("evaluate", run) == cli("evaluate", *words)
    assert run.read_bytes() == again.read_bytes()
    assert cli("evaluate", run, "--k", 2, "--no-balance") == cli("evaluate", *words[:5], "--k", 2, "--metric", "cosine")
    data, settings = load_table(train, test, features=["ash", "hue"]), Settings(9, metric="cosine", balance=True)
    assert (choose_k(load_table(run)).scores == choose_k(data, settings).scores).all()
    assert predict(run, test).csv() == predict(data, test, settings).csv()


def test_the_saved_columns_outlast_a_change_in_the_guesses():
    columns = {"features": ["island", "year"], "numeric": [], "categorical": ["island", "year"]}
    data = load_table(rewritten(lambda index: index | {"columns": columns, "reading": {"label": "sex"}}))
    assert [(feature.name, bool(feature.categories)) for feature in data.features] == [("island", True), ("year", True)]


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (lambda: VERSION_1.read_bytes()[:900], "damaged"),
        (lambda: rewritten(lambda index: index | {"version": 3}), "newer KNN Lab"),
        (lambda: rewritten(lambda index: index | {"test_name": "gone.csv"}), "damaged"),
        (lambda: rewritten(lambda index: [index]), "damaged"),
        (lambda: rewritten(lambda index: index | {"settings": {"kay": 1}}), "damaged"),
        (lambda: rewritten(lambda index: index | {"settings": {"balance": "false"}}), "balance"),
        (lambda: rewritten(table=b"0" * (26 << 20)), "limit of 25 MB"),
    ],
)
def test_a_damaged_newer_or_oversized_run_gets_a_sentence(content, cause):
    with pytest.raises(KNNLabError, match=cause):
        load_table(content(), limits=HOSTED)


def test_a_flipped_byte_is_noticed_or_harmless():
    rng, original = random.Random(0), VERSION_1.read_bytes()
    for _ in range(200):
        content = bytearray(original)
        content[rng.choice([rng.randrange(4, 600), rng.randrange(4, len(content)), -rng.randrange(1, 150)])] ^= 0x55
        try:
            data = load_table(bytes(content))
        except KNNLabError:
            continue
        assert evaluate(data).confusion.tolist() == CONFUSION


def test_a_run_is_read_under_the_limits_of_any_upload():
    with pytest.raises(KNNLabError, match="limit of 100 rows"):
        load_table(VERSION_1, limits=replace(HOSTED, rows=100))


@pytest.mark.parametrize(
    ("saved", "given"),
    [
        ({"drop": ["island"]}, {"keep": ["Island"]}),
        ({"drop": ["island"], "keep": ["year"]}, {"features": ["island", "sex"]}),
        ({"order": {"sex": ["male", "female"]}}, {"categorical": ["sex"]}),
        ({"numeric": ["year"]}, {"categorical": ["year"]}),
        ({"categorical": ["year"]}, {"numeric": ["year"]}),
    ],
)
def test_a_saved_option_does_not_undo_a_given_one(saved, given):
    run = run_of("penguins", **saved)
    assert load_table(as_saved_run(run, open_run(run)), **given).features == load_table("penguins", **given).features


def test_another_label_or_test_file_sheds_what_was_saved_about_the_old_one():
    rows = bundled_file("penguins").read_bytes()
    run = run_of(rows, rows.replace(b",", b";"), test_separator=";", features=["sex", "body_mass_g"])
    run = replace(run, settings=Settings(cutoff="Gentoo=0.2"))
    data = load_table(as_saved_run(run, open_run(run)), rows, label="sex")
    assert (data.origin.settings.cutoff, [feature.name for feature in data.features]) == (None, ["body_mass_g"])


def test_a_lookup_compares_the_same_columns_in_a_saved_run():
    rng = np.random.default_rng(0)
    rows = zip(rng.normal(size=280).round(2), rng.uniform(100, 900, 280).round(1), strict=True)
    table = ("x,net,price\n" + "".join(f"{x},{net},{2 * net}\n" for x, net in rows)).encode()
    data = load_table(table, label="price")
    assert list(data.origin.leaks) == ["net"]
    assert (
        similar(as_saved_run(run_of(table, label="price"), data), row=2).neighbours == similar(data, row=2).neighbours
    )


def test_version_2_opens_whole():
    data = load_table(VERSION_2)
    scores = evaluate(data)
    assert (len(data), data.label, data.origin.settings.k, data.origin.warnings) == (240, "class", 3, ())
    assert (scores.split, scores.correct, scores.total, int(np.isnan(data.values).sum())) == ("group", 48, 72, 4)


def test_a_run_that_was_zipped_again_opens():
    buffer = io.BytesIO()
    with zipfile.ZipFile(VERSION_1) as old, zipfile.ZipFile(buffer, "w") as new:
        for name in reversed(old.namelist()):
            new.writestr(f"my run/{name}", old.read(name))
    assert evaluate(buffer.getvalue()).confusion.tolist() == CONFUSION


def test_a_saved_run_does_not_depend_on_later_guesses(monkeypatch):
    frame = pd.read_csv(io.BytesIO(subjects(0, "stem")))
    frame.loc[::9, ["f0", "f1", "f2"]] = -200
    run = run_of(frame.to_csv(index=False).encode())
    saved, before = as_saved_run(run, open_run(run)), evaluate(open_run(run))
    monkeypatch.setattr("knn_core.tables.conversion.find_far_values", lambda _: [])
    monkeypatch.setattr("knn_core.splits.choice._stricter_plans", lambda _: [])
    assert (before.split, evaluate(open_run(run)).split) == ("group", "random")
    assert repr(evaluate(saved)) == repr(before)
    assert np.isnan(load_table(saved).values).sum() == 3 * 27


def test_a_run_is_not_saved_before_its_label_is_settled():
    run = run_of(houses())
    with pytest.raises(KNNLabError, match="--label"):
        as_saved_run(run, open_run(run))


@pytest.mark.parametrize(
    ("fees", "said"),
    [([9, 19, 29, 99], "run of nines"), (["$582,000", "$323,200"], "separating thousands"), ([9, 19, 29, 39], None)],
)
def test_a_version_1_run_says_where_a_mended_guess_changes_its_score(fees, said, tmp_path, capsys):
    rows = "".join(f"{fees[n % len(fees)]}\t{n * 7 % 31}.5\t{'ab'[n % 3 == 0]}\n" for n in range(60))
    columns = {"features": ["fee", "age"], "numeric": ["fee", "age"], "categorical": []}
    index = {"columns": columns, "reading": {"label": "c"}, "settings": {}, "sample": False}
    (path := tmp_path / "old.knnlab").write_bytes(rewritten(lambda old: old | index, table=f"fee\tage\tc\n{rows}"))
    assert (len(load_table(path)), main(["evaluate", str(path)])) == (60, 0)
    printed = "".join(capsys.readouterr())
    assert said in printed if said else "may differ" not in printed
