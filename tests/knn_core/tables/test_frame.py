import numpy as np
import pandas as pd
import pytest

from knn_core import KNNLabError, Settings, choose_k, evaluate, load_table, predict
from knn_core.tables.samples import BUNDLED, bundled_file
from tests.support.files import columns


@pytest.mark.parametrize("name", BUNDLED)
def test_a_frame_gives_what_its_file_gives(name):
    frame, data = pd.read_csv(bundled_file(name)), load_table(name)
    ours = load_table(frame, label=data.label, keep=list(columns(data)))
    assert columns(ours) == columns(data)
    settings = Settings(split="random")  # as a sample always is
    assert repr(evaluate(ours, settings)) == repr(evaluate(data))
    assert (choose_k(ours, settings).scores == choose_k(data).scores).all()
    assert predict(ours, frame.iloc[::-3, ::-1], settings).labels == predict(data, name).labels[::-3]


def test_every_kind_of_column():
    frame = pd.DataFrame(
        {
            0: [0.1 + 0.2, 1e-300, np.nan, 1234.125],
            "count": pd.array([1, None, 3, 1200], dtype="Int64"),
            "flag": [True, False, True, True],
            "grade": pd.Categorical([1, 2, None, 1]),
            "mixed": [1.5, "2", None, "n/a"],
            "when": pd.date_range("2024-01-01", periods=4),
            7: list("aabb"),
        }
    )
    data = load_table(frame, label=7)
    assert columns(data) == {
        "0": [0.1 + 0.2, 1e-300, None, 1234.125],
        "count": [1, None, 3, 1200],
        "flag": ["True", "False", "True", "True"],
        "grade": ["1", "2", None, "1"],
        "mixed": [1.5, 2, None, None],
    }
    assert data.origin.ignored == {"when": "a date or time"}


@pytest.mark.parametrize("index", [["tag"], ["tag", "side"]])
def test_an_index_is_no_feature(index):
    frame = pd.DataFrame({"tag": [0.5, 2.5, 1.5, 1.5], "side": list("lrlr"), "x": [1.5, 2, 8, 9], "c": list("aabb")})
    assert list(load_table(frame.set_index(index)).origin.ignored) == index


def test_every_row_of_a_frame_is_predicted():
    new = pd.DataFrame({"name": ["Total", None, "# 3"], "x": [1.5, None, 9]})
    assert len(predict(pd.DataFrame({"x": [1.5, 2, 3, 8, 9], "c": list("aaabb")}), new).labels) == 3
    with pytest.raises(KNNLabError, match="empty"):
        load_table(new[:0])


def test_any_kind_of_number_or_duration_is_a_number():
    numbers = np.random.default_rng(0).integers(-9000, 9000, 40) + 0.5
    kinds = [pd.arrays.SparseArray(numbers), numbers.astype(">f8"), pd.to_timedelta(numbers, unit="s")]
    for column in kinds:
        assert np.array_equal(load_table(pd.DataFrame({"x": column, "class": ["a", "b"] * 20})).values[:, 0], numbers)
    with pytest.raises(KNNLabError, match="“x” holds bytes"):
        load_table(pd.DataFrame({"x": [b"\xff"] * 4, "class": ["a", "b"] * 2}))


def test_versions_stay_apart_as_a_category_and_are_otherwise_merged_aloud():
    frame = pd.DataFrame({"x": np.arange(30) % 7 + 0.5, "version": ["3.1", "3.10", "beta"] * 10})
    assert load_table(frame.astype({"version": "category"}), label="version").classes == ("3.1", "3.10", "beta")
    assert "“3.10” into “3.1”" in " ".join(load_table(frame, label="version").origin.notes)
