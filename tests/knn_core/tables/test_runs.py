import io
import json
import random
import zipfile
from dataclasses import replace

import numpy as np
import pytest

from knn_core import KNNLabError, Settings, choose_k, evaluate, load_table, predict, similar
from knn_core.cli import main
from knn_core.tables.limits import HOSTED
from knn_core.tables.load import open_run, run_of
from knn_core.tables.runs import run_bytes
from knn_core.tables.samples import bundled_file
from tests.support.servers import ROOT

# Users keep files like this one. It must open, with these numbers, in every later release: never make it again.
VERSION_1 = ROOT / "tests" / "support" / "version-1.knnlab"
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
        (lambda: rewritten(lambda index: index | {"version": 2}), "newer KNN Lab"),
        (lambda: rewritten(lambda index: index | {"test_name": "gone.csv"}), "damaged"),
        (lambda: rewritten(lambda index: [index]), "damaged"),
        (lambda: rewritten(lambda index: index | {"settings": {"kay": 1}}), "damaged"),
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
    assert load_table(run_bytes(run, open_run(run)), **given).features == load_table("penguins", **given).features


def test_another_label_or_test_file_sheds_what_was_saved_about_the_old_one():
    rows = bundled_file("penguins").read_bytes()
    run = run_of(rows, rows.replace(b",", b";"), test_separator=";", features=["sex", "body_mass_g"])
    run = replace(run, settings=Settings(cutoff="Gentoo=0.2"))
    data = load_table(run_bytes(run, open_run(run)), rows, label="sex")
    assert (data.origin.settings.cutoff, [feature.name for feature in data.features]) == (None, ["body_mass_g"])


def test_a_lookup_compares_the_same_columns_in_a_saved_run():
    rng = np.random.default_rng(0)
    rows = zip(rng.normal(size=80).round(2), rng.uniform(100, 900, 80).round(1), strict=True)
    table = ("x,net,price\n" + "".join(f"{x},{net},{2 * net}\n" for x, net in rows)).encode()
    data = load_table(table)
    assert list(data.origin.leaks) == ["net"]
    assert similar(run_bytes(run_of(table), data), row=2).neighbours == similar(data, row=2).neighbours
