from dataclasses import replace

import numpy as np
import pytest
from PIL import Image

from knn_core import KNNLabError, Settings, evaluate, load_table, predict
from knn_core.analysis.export import as_saved_run
from knn_core.splits.choice import with_split_plan
from knn_core.tables.ink import drawn
from knn_core.tables.limits import HOSTED
from knn_core.tables.load import run_of
from tests.support.pictures import DIGITS, album, encoded, shape, shapes


def test_a_zip_a_folder_and_a_saved_run_are_one_data_set(tmp_path):
    files = shapes() | {
        "__MACOSX/shapes/ring/._a.png": b"x",
        "shapes/ring/Thumbs.db": b"x",
        "shapes/ring/torn.png": b"\x89PNG",
    }
    for name, content in files.items():
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_bytes(content)
    data = load_table(album(files))
    assert (len(data), data.classes, evaluate(data).accuracy, evaluate(data).split) == (
        30,
        ("cross", "ring"),
        1,
        "random",
    )
    remarks = " ".join(data.origin.remarks)
    assert ("torn.png" in remarks, "Thumbs" in remarks, "small, centred" in remarks) == (True, False, True)
    for same in (tmp_path / "shapes", as_saved_run(run_of(album(files)), data)):
        assert np.array_equal(load_table(same).values, data.values)


def test_orientation_transparency_and_depth_do_not_matter():
    levels = np.tile(np.linspace(0, 255, 64).astype(np.uint8), (48, 1))
    plain, turn = Image.fromarray(levels), Image.Exif()
    turn[0x0112] = 6
    same = [
        encoded(plain),
        encoded(plain.rotate(90, expand=True), "JPEG", exif=turn, quality=98),
        encoded(Image.fromarray(levels.astype(np.uint16) * 257)),
        encoded(Image.merge("LA", [Image.new("L", plain.size), Image.fromarray(255 - levels)])),
    ]
    data = load_table(album({f"{'ab'[at % 2]}/{at}.png": content for at, content in enumerate(same)}))
    assert (data.values.shape, np.ptp(data.values, axis=0).max() <= 2) == ((4, 256), True)


def test_new_pictures_are_predicted_alone_or_zipped_and_can_be_a_test_file():
    data, fresh = load_table(album(shapes())), {f"{kind}/new.png": shape(kind, 99) for kind in ("cross", "ring")}
    assert predict(data, fresh["ring/new.png"]).labels == ["ring"]
    assert predict(data, album(fresh)).csv().decode().splitlines()[1].startswith("cross/new.png,cross,cross,")
    assert evaluate(load_table(album(shapes()), album(fresh))).correct == 2
    with pytest.raises(KNNLabError, match="not all the pixels"):
        predict("iris", fresh["ring/new.png"])


@pytest.mark.parametrize(
    ("files", "said"),
    [
        (lambda: shapes(11), "limit of 20 pictures"),
        (lambda: shapes(2) | {"ring/vast.png": encoded(Image.new("1", (5000, 5000)))}, "limit of 16 megapixels"),
    ],
)
def test_what_is_too_much_is_refused(files, said, monkeypatch):
    content = album(files())
    monkeypatch.setattr("PIL.ImageFile.ImageFile.load", lambda _: pytest.fail("a picture was decoded"))
    with pytest.raises(KNNLabError, match=said):
        load_table(content, limits=replace(HOSTED, pictures=20))


@pytest.mark.parametrize("shrink", [1, 2])
def test_drawn_digits_are_recognised_wherever_they_are_drawn(shrink):
    pictures = {
        f"{digit}.png": encoded(drawn([[(x // shrink, y // shrink) for x, y in stroke] for stroke in strokes]))
        for digit, strokes in DIGITS.items()
    }
    said = predict("digits", album(pictures), Settings()).labels
    assert sum(map(str.__eq__, said, DIGITS)) >= 9, said


@pytest.mark.parametrize("path", ["{kind}/{part}/{seed}.png", "{part}/{kind}/{seed}.png"])
def test_train_and_test_folders_are_no_classes(path):
    files = {
        path.format(kind=kind, part=part, seed=seed): shape(kind, seed)
        for kind in ("ring", "cross")
        for seed, part in enumerate(["train", "train", "test"])
    }
    assert load_table(album(files)).classes == ("cross", "ring")


@pytest.mark.parametrize("path", ["{part}/{kind}/{n}.png", "{kind}/{part}/{n}.png", "{kind}/{part}_{n}.png"])
def test_the_parts_of_a_class_are_no_subjects(path):
    digits = load_table("digits")
    files = {
        path.format(part=("train", "test")[n >= 200], kind=digits.labels[n], n=n): encoded(
            Image.fromarray(15 * digits.values[n].reshape(8, 8).astype(np.uint8))
        )
        for n in range(300)
    }
    scores = evaluate(album(files))
    assert (scores.split, len(scores.tested)) == ("random", 10)


def portrait(subject, take):
    """Pictures of one subject are nearly equal, and say nothing about the class."""
    own, noise = (np.random.default_rng(seed).integers(0, 128, (16, 16)) for seed in (subject, 100 + take))
    return encoded(Image.fromarray((own + noise // 16).astype(np.uint8)))


@pytest.mark.parametrize("path", ["{kind}/S{subject}_{n}.png", "{kind}/S{subject}/{n}.png"])
def test_a_subjects_pictures_stay_together(path):
    files = {f"{kind}/S99_0.png": shape(kind, 99) for kind in ("cross", "ring")}
    for subject, n in np.ndindex(24, 6):
        kind = ("cross", "ring")[subject % 2]
        files[path.format(kind=kind, subject=subject, n=n)] = portrait(subject, n)
    assert evaluate(album(files)).split == "group"


@pytest.mark.parametrize("path", ["{kind}/{more}{n}.png", "set/{part}/{kind}/{more}{n}.png"])
def test_a_folder_is_read_to_any_depth(tmp_path, path):
    for n in range(12):
        kind = ("cross", "ring")[n % 2]
        file = tmp_path / path.format(kind=kind, more="more/" * (n % 3), part=("train", "test")[n > 5], n=n)
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_bytes(shape(kind, n))
    data = load_table(tmp_path)
    assert (len(data), data.classes) == (12, ("cross", "ring"))


def test_a_lookup_compares_pixels_and_not_folders():
    assert load_table(album(shapes()), task="similar").features == load_table(album(shapes())).features


def test_a_subjects_folder_is_not_taken_for_a_class_of_the_same_name():
    rows = "".join(f"{subject}/{n}.png,{subject + n / 50},{subject // 3 % 2}\n" for subject, n in np.ndindex(12, 4))
    data = with_split_plan(load_table(f"file,x,class\n{rows}".encode(), keep="x"), Settings(split="group", by="file"))
    assert np.array_equal(data.plan.groups, np.arange(12).repeat(4))
