"""Archives of pictures, as people's phones and computers really make them."""

import io
import struct

import numpy as np
import pytest
from PIL import Image

from knn_core import KNNLabError, load_table
from knn_core.tables.limits import HOSTED
from tests.support.pictures import album, encoded, shape


def sorted_into(path="{kind}/{n}.png", form="PNG"):
    return {path.format(kind=kind, n=n): shape(kind, n, form) for kind in ("cross", "ring") for n in range(3)}


def test_names_in_utf_8_without_the_flag_and_with_backslashes():
    names = {b"AAAAAA": "Äpfel".encode(), b"BBB": "猫".encode()}
    content = album({f"{kind.decode()}/{n}.png": shape("ring", n) for kind in names for n in range(2)})
    for plain, real in names.items():
        content = content.replace(plain + b"/", real + b"/")
    assert load_table(content).classes == ("Äpfel", "猫")
    assert load_table(album(sorted_into("all\\{kind}\\{n}.png"))).classes == ("cross", "ring")


def test_a_mistyped_exif_tag_does_not_stop_the_turn():
    levels = Image.fromarray(np.tile(np.linspace(0, 255, 64).astype(np.uint8), (48, 1)))
    turn, resolution_as_text = struct.pack("<HHII", 0x112, 3, 1, 6), struct.pack("<HHI4s", 0x11A, 2, 3, b"72\0\0")
    exif = b"Exif\0\0II*\0" + struct.pack("<IH", 8, 2) + turn + resolution_as_text + bytes(4)
    turned = encoded(levels.rotate(90, expand=True), "JPEG", exif=exif, quality=98)
    data = load_table(album({"a/1.png": encoded(levels), "b/2.jpg": turned}))
    assert np.ptp(data.values, axis=0).max() <= 2


def test_a_phones_photo_is_read_at_a_reduced_size():
    photo = encoded(Image.new("L", (5712, 4284), 90), "JPEG")
    assert len(load_table(album(sorted_into() | {"ring/photo.jpg": photo}), limits=HOSTED)) == 7


@pytest.mark.parametrize(("suffix", "form"), [("webp", "WEBP"), ("jfif", "JPEG"), ("bmp", "BMP"), ("gif", "GIF")])
def test_other_kinds_of_picture_and_the_files_beside_them(suffix, form):
    beside = {f"{kind}/0.{other}": b"{}" for kind in ("cross", "ring") for other in ("json", "MOV")}
    data = load_table(album(sorted_into(f"{{kind}}/{{n}}.{suffix}", form) | beside))
    assert (len(data), data.classes) == (6, ("cross", "ring"))


def test_heic_is_refused_by_name():
    with pytest.raises(KNNLabError, match="HEIC"):
        load_table(album(sorted_into() | {"star/1.HEIC": b"\0\0\0\x18ftypheic"}))


@pytest.mark.parametrize(
    ("path", "stray"),
    [
        ("train/{kind}/{n}.png", "test/1.png"),
        ("set/{kind}/{n}.png", "set/preview.png"),
        ("{kind}/images/{n}.png", "notes.txt"),
    ],
)
def test_only_the_true_classes_are_found(path, stray):
    data = load_table(album(sorted_into(path) | {stray: shape("ring", 9)}))
    assert (len(data), data.classes) == (6, ("cross", "ring"))


def test_one_flat_folder_is_a_lookup():
    data = load_table(album(sorted_into("all/{kind}{n}.png")))
    assert (len(data), data.task) == (6, "similar")


def test_white_icons_on_a_transparent_ground_are_visible():
    files = {}
    for path, content in sorted_into().items():
        ink = Image.open(io.BytesIO(content)).convert("L").point(lambda level: 255 * (level < 128))
        files[path] = encoded(Image.merge("LA", [Image.new("L", ink.size, 255), ink]))
    assert np.ptp(load_table(album(files)).values, axis=1).min() > 200
