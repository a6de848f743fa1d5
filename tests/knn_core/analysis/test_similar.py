import io
import json

import numpy as np
import pandas as pd
import pytest
from sklearn.neighbors import NearestNeighbors
from sklearn.preprocessing import scale

from knn_core import KNNLabError, Settings, evaluate, load_table, similar
from knn_core.cli import main
from tests.support.files import table_csv
from tests.support.traps import houses, unrelated

TOWNS = pd.read_csv(io.BytesIO(unrelated()))


def test_a_table_needs_no_label():
    data = load_table(unrelated(), task="similar")
    assert (data.task, data.origin.name_column, len(data.features)) == ("similar", "town", 3)
    with pytest.raises(KNNLabError, match="needs a label"):
        evaluate(data)


def test_python_the_command_and_the_download_agree_with_scikit_learn(tmp_path, capsys):
    distances, rows = NearestNeighbors(n_neighbors=4).fit(scale(TOWNS.iloc[:, 1:])).kneighbors()
    (path := tmp_path / "towns.csv").write_bytes(unrelated())
    found = similar(path, "bE town", k=4).neighbours
    assert [(near.row, near.name) for near in found] == [(row + 2, TOWNS.town[row]) for row in rows[7]]
    for which in (["--to", "Be Town"], ["--row", "9"]):
        main(["similar", str(path), *which, "--k", "4", "--json"])
        assert json.loads(capsys.readouterr().out)["neighbours"] == [near._asdict() for near in found]
    main(["similar", str(path), "--k", "4", "-o", str(tmp_path / "all.csv")])
    everyone = pd.read_csv(tmp_path / "all.csv")
    assert everyone["similar row"].tolist() == (rows.ravel() + 2).tolist()
    assert everyone["distance"].tolist() == pytest.approx(distances.ravel(), abs=1e-6)


def test_a_guessed_measurement_is_a_feature_and_a_chosen_one_is_not():
    guessed, chosen, nothing = (
        similar(load_table(houses(), **options), row=5) for options in ({}, {"label": "price"}, {"task": "similar"})
    )
    assert ("price" in guessed.alike, "price" in chosen.alike) == (True, False)
    assert [near.row for near in guessed.neighbours] == [near.row for near in nothing.neighbours]


def test_copies_are_listed_but_the_row_itself_is_not():
    data = load_table(b"u,v\n" + b"1.5,2.5\n" * 8 + b"3.5,0.5\n", task="similar")
    assert [[near.row for near in similar(data, row=row, k=2).neighbours] for row in (2, 9)] == [[3, 4], [2, 3]]


@pytest.mark.parametrize(
    ("asked", "said"),
    [
        ({"to": "town"}, "fits 60 rows"),
        ({"to": "Paris"}, "No row has"),
        ({"row": 1}, "numbered 2 to 61"),
        ({}, "either"),
    ],
)
def test_an_unclear_row_is_refused(asked, said):
    with pytest.raises(KNNLabError, match=said):
        similar(unrelated(), **asked)


def test_a_row_without_a_label_is_found_and_listed():
    labelled = TOWNS.assign(kind=["a", "b", None] * 20).to_csv(index=False).encode()
    labelled = load_table(labelled, label="kind")
    for name in TOWNS.town[:6]:
        assert similar(labelled, name).neighbours == similar(unrelated(), name).neighbours
    assert len(similar(labelled, TOWNS.town[2], settings=Settings(7, learn="map")).neighbours) == 7


def test_a_lookup_keeps_the_parts_of_a_guessed_total_and_drops_the_column_to_split_by():
    content = TOWNS.assign(total=(TOWNS.rain + TOWNS.sun).round(3)).to_csv(index=False).encode()
    assert set(similar(content, row=2).alike) == {"rain", "sun", "wind", "total"}
    assert set(similar(content, row=2, settings=Settings(by="wind")).alike) == {"rain", "sun", "total"}


def test_a_distance_is_learned_only_from_a_label_that_was_named():
    guessed, chosen, plain = (
        similar(load_table(houses(), label=name), row=5, settings=Settings(learn=learn)).neighbours
        for name, learn in ((None, "map"), ("price", "map"), (None, "none"))
    )
    assert guessed == plain != chosen


FILMS = [
    f"{first} {second}" for first in ("Dark", "Red", "Last", "Big", "Old") for second in ("Sea", "Sky", "Day", "Run")
]


def test_a_lookup_compares_the_genre_and_ignores_a_constant_label():
    rng = np.random.default_rng(0)
    films = {"title": FILMS, "minutes": rng.integers(80, 180, 20), "genre": ["drama", "comedy"] * 10}
    for table in (films, films | {"Label": [0] * 20}):
        assert load_table(table_csv(table)).origin.label_question
        assert {"genre", "minutes"} <= set(similar(table_csv(table), "Red Sky").alike)


@pytest.mark.parametrize(
    "before",
    [
        {"food": FILMS[:8]},
        {"id": [f"s{1559 + n}" for n in range(20)], "title": FILMS},
        {"player": [name for name in FILMS for _ in range(3)], "season": [1, 2, 3] * 20},
    ],
)
def test_rows_go_by_their_names(before):
    name = next(name for name in before if name != "id")
    u, v = np.random.default_rng(0).normal(size=(2, len(before[name]))).round(2)
    content = table_csv(before | {"u": u, "v": v})
    found = similar(content, row=2, k=2)
    assert (name not in found.alike, {near.name for near in found.neighbours} <= set(FILMS)) == (True, True)
    assert load_table(content, task="similar", names="u").origin.name_column == "u"


def test_a_name_is_found_without_its_accents():
    content = table_csv({"name": ["Müller", "crème", *FILMS[:8]], "u": np.arange(10) ** 2 / 7, "v": np.arange(10) % 3})
    assert [similar(content, name).neighbours for name in ("muller", "creme")] == [
        similar(content, row=row).neighbours for row in (2, 3)
    ]
