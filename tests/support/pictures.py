"""Pictures and pen strokes to classify."""

import io
import zipfile

import numpy as np
from PIL import Image, ImageDraw


def arc(x, y, wide, tall, start, stop):
    return [
        (round(x + wide * np.cos(a)), round(y - tall * np.sin(a))) for a in np.radians(np.linspace(start, stop, 16))
    ]


DIGITS = {
    "0": [arc(50, 50, 22, 36, 90, 450)],
    "1": [[(38, 32), (54, 12), (54, 88)]],
    "2": [[*arc(48, 30, 19, 17, 160, -40), (28, 86), (76, 86)]],
    "3": [[*arc(47, 31, 20, 17, 150, -90), *arc(47, 67, 23, 19, 90, -150)]],
    "4": [[(52, 12), (24, 62), (78, 62)], [(62, 34), (58, 90)]],
    "5": [[(72, 14), (34, 14), (31, 46), *arc(47, 65, 23, 21, 120, -140)]],
    "6": [[(60, 12), (40, 30), *arc(51, 68, 21, 19, 170, 530)]],
    "7": [[(26, 14), (74, 14), (44, 88)], [(40, 52), (76, 52)]],
    "8": [arc(50, 30, 18, 17, 270, 630), arc(50, 68, 21, 20, 90, 450)],
    "9": [[*arc(49, 32, 21, 19, 0, 360), (69, 66), (58, 86), (34, 87)]],
}


def shape(kind, seed, form="PNG", mode="RGB", **options):
    """A ring or a cross, a little off centre, at some size."""
    rng = np.random.default_rng(seed)
    picture, (x, y) = Image.new("RGB", (120, 120), "white"), rng.integers(-5, 6, 2)
    pen = ImageDraw.Draw(picture)
    if kind == "ring":
        pen.ellipse((20 + x, 20 + y, 100 + x, 100 + y), outline="navy", width=14)
    else:
        pen.line((60 + x, 10, 60 + x, 110), "navy", 16)
        pen.line((10, 60 + y, 110, 60 + y), "navy", 16)
    return encoded(picture.resize(tuple(rng.integers(40, 200, 2))).convert(mode), form, **options)


def encoded(picture, form="PNG", **options):
    buffer = io.BytesIO()
    picture.save(buffer, form, **options)
    return buffer.getvalue()


def shapes(count=15):
    looks = [
        ("png", "PNG", "RGB"),
        ("JPG", "JPEG", "RGB"),
        ("png", "PNG", "P"),
        ("jpeg", "JPEG", "CMYK"),
        ("png", "PNG", "LA"),
    ]
    return {
        f"shapes/{kind}/{kind}_{seed}.{looks[seed % 5][0]}": shape(kind, seed, *looks[seed % 5][1:])
        for kind in ("ring", "cross")
        for seed in range(count)
    }


def album(files):
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return buffer.getvalue()
