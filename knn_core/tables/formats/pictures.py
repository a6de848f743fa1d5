"""Pictures as a table: a row for each, with its file's name, its pixels, and its folder as the class."""

import io
import os
import re
import struct
import warnings
import zipfile
from collections.abc import Callable, Collection, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path, PurePosixPath

import numpy as np
import pyarrow as pa
from PIL import ExifTags, Image, ImageOps

from knn_core.arrays import Array
from knn_core.errors import KNNLabError, counted, listed, quoted
from knn_core.origin.grid import Grid, bare_grid
from knn_core.tables.formats.archive import ZIP, file_names, opened_zip
from knn_core.tables.formats.folders import class_folders
from knn_core.tables.limits import MEGABYTE, Limits

NAME, CLASS = "picture", "class"
RAW_PIXELS = "Pictures are compared pixel by pixel, which suits only small, centred ones."
SIDE = 16
THUMBNAIL = 96

_FORMATS = ("PNG", "JPEG", "WEBP", "BMP", "GIF")
_NAMED = r"\.(png|jpe?g|jfif|webp|bmp|gif)"
_UNREAD = r"\.(hei[cf]|avif)"  # phones save these, and Pillow needs a plug-in for them
_STARTS = re.compile(rb"\x89PNG|\xff\xd8\xff|GIF8[79]a|RIFF....WEBP|BM....\0\0\0\0", re.DOTALL)
_FAULTS = (OSError, ValueError, SyntaxError, EOFError, struct.error, zipfile.BadZipFile)
_DECODED = 4 * THUMBNAIL  # pixels a side; nothing larger is ever needed
_NEARLY_WHITE = 230
_TURNS = {
    2: Image.Transpose.FLIP_LEFT_RIGHT,
    3: Image.Transpose.ROTATE_180,
    4: Image.Transpose.FLIP_TOP_BOTTOM,
    5: Image.Transpose.TRANSPOSE,
    6: Image.Transpose.ROTATE_270,
    7: Image.Transpose.TRANSVERSE,
    8: Image.Transpose.ROTATE_90,
}
"""What each value of the EXIF tag for orientation asks for."""

Pixels = Callable[[Image.Image], Array]


def is_picture(raw: bytes) -> bool:
    return bool(_STARTS.match(raw))


def may_hold_pictures(raw: bytes) -> bool:
    """A zip archive lists its files at its end."""
    return is_picture(raw) or (
        raw.startswith(ZIP) and bool(re.search(f"(?i){_NAMED}|{_UNREAD}".encode(), raw[-200_000:]))
    )


def is_album(raw: bytes, limits: Limits) -> bool:
    """A zip archive of mostly pictures."""
    if is_picture(raw) or not may_hold_pictures(raw):
        return False
    with opened_zip(raw, limits) as archive:
        names = _without_companions(file_names(archive))
    is_document = {"[Content_Types].xml", "mimetype"} & set(names)
    return not is_document and 2 * sum(_is_named(name, f"{_NAMED}|{_UNREAD}") for name in names) > len(names)


def zipped(folder: Path, limits: Limits) -> bytes:
    """So that a folder is read, and kept in a saved run, as its archive would be."""
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w", strict_timestamps=False) as archive:
        for path in sorted(_files_in(folder, limits)):
            is_wanted = _is_named(name := path.relative_to(folder).as_posix(), _NAMED)
            limits.check("file_megabytes", (buffer.tell() + is_wanted * path.stat().st_size) / MEGABYTE, "The folder")
            archive.writestr(zipfile.ZipInfo(name), path.read_bytes() if is_wanted else b"")  # to be named as skipped
    if not is_album(buffer.getvalue(), limits):
        raise KNNLabError(f"{quoted(folder, 200)} is a folder, but not one of pictures.")
    return buffer.getvalue()


def _files_in(folder: Path, limits: Limits) -> list[Path]:
    found: list[Path] = []
    for parent, inner, names in os.walk(folder, followlinks=True):
        here = Path(parent).resolve()
        inner[:] = [name for name in inner if not here.is_relative_to((here / name).resolve())]  # links back up
        found += [path for name in names if (path := Path(parent, name)).is_file()]
        if len(found) > 3 * limits.pictures:  # each may have a system file or a note beside it
            raise KNNLabError(
                f"{quoted(folder, 200)} has too many files for the limit of {limits.pictures:,} pictures."
            )
    return found


def read_pictures(raw: bytes, limits: Limits, like: tuple[list[str], Pixels] | None = None) -> Grid:
    """`like` gives new pictures the columns of a training table. Otherwise they are grey, unless one has colour."""
    kept, rows, thumbnails, unreadable = [], [], [], []
    on_black = 0
    with _members(raw, limits) as (names, skipped, content_of):
        limits.check("pictures", len(names), "The archive")
        sizes = [_megapixels(content_of(name)) for name in names]
        for name, size in zip(names, sizes, strict=True):
            limits.check("megapixels", size, f"The picture {quoted(name)}")
        if sum(sizes) > 100 * limits.megapixels:
            raise KNNLabError(f"Together the pictures are over the limit of {100 * limits.megapixels:,} megapixels.")
        for name in names:
            try:
                picture, is_on_black = _upright(content_of(name))
            except _FAULTS:
                unreadable.append(name)
                continue
            kept.append(name)
            on_black += is_on_black
            rows.append(like[1](picture) if like else in_colour(picture))
            thumbnails.append(_thumbnail(picture))
    if not kept:
        raise KNNLabError(f"No picture could be read, such as {listed(unreadable, 3)}.")
    pixels = np.array(rows)
    if not like and np.ptp(pixels.reshape(-1, 3), axis=1).max() <= 8:
        pixels = pixels[:, 1::3]
    limits.check("cells", pixels.size)
    columns = {NAME: kept} | dict(zip(like[0] if like else _pixel_names(pixels.shape[1]), pixels.T, strict=True))
    if any(folders := class_folders(kept)):
        columns[CLASS] = folders
    notes = [] if like else [RAW_PIXELS]
    if skipped:
        notes.append(f"Skipped {listed(skipped)}: not PNG, JPEG, WebP, BMP or GIF.")
    if unreadable:
        notes.append(f"Could not read {counted(len(unreadable), 'picture')}: {listed(unreadable, 20)}.")
    if on_black:
        notes.append(f"Laid {counted(on_black, 'white picture')} with a transparent ground on black, to be seen.")
    cells = [pa.chunked_array([pa.array(column)]).cast(pa.string()) for column in columns.values()]
    form = f"{counted(len(kept), 'picture')} at {SIDE} × {SIDE} pixels"
    label = CLASS if CLASS in columns else None
    return bare_grid(list(columns), cells, form, row_names=1, label=label, notes=notes, thumbnails=tuple(thumbnails))


def in_colour(picture: Image.Image) -> Array:
    return np.asarray(picture.resize((SIDE, SIDE), Image.Resampling.BOX)).ravel()


def in_grey(picture: Image.Image) -> Array:
    return in_colour(picture.convert("L"))


def _pixel_names(count: int) -> list[str]:
    channels = ("grey",) if count == SIDE * SIDE else ("red", "green", "blue")
    return [f"{channel} {line + 1},{column + 1}" for line, column in np.ndindex(SIDE, SIDE) for channel in channels]


@contextmanager
def _members(raw: bytes, limits: Limits) -> Iterator[tuple[list[str], list[str], Callable[[str], bytes]]]:
    """The pictures' names, the other files' names, and a way to get the bytes."""
    if is_picture(raw):
        yield [NAME], [], lambda _: raw
        return
    with opened_zip(raw, limits) as archive:
        members = file_names(archive)
        names = _without_companions(members)
        if unread := [name for name in names if _is_named(name, _UNREAD)]:
            raise KNNLabError(
                f"HEIC and AVIF pictures, such as {listed(unread, 3)}, cannot be read; save them as JPEG."
            )

        def content_of(name: str) -> bytes:
            with archive.open(members[name]) as stream:  # no more than it claims to hold, which was checked
                return stream.read(archive.getinfo(members[name]).file_size)

        pictures = [name for name in names if _is_named(name, _NAMED)]
        yield pictures, [name for name in names if not _is_named(name, _NAMED)], content_of


def _is_named(name: str, suffixes: str) -> bool:
    return bool(re.fullmatch(suffixes, PurePosixPath(name).suffix, re.IGNORECASE))


def _without_companions(names: Collection[str]) -> list[str]:
    """Without the files that share a picture's name, such as its notes or the film that a phone takes with it."""

    def stem(name: str) -> tuple[str, str]:
        folder, _, file = name.rpartition("/")
        return folder, file.partition(".")[0]

    pictured = {stem(name) for name in names if _is_named(name, _NAMED)}
    return [name for name in names if _is_named(name, _NAMED) or stem(name) not in pictured]


def _opened(content: bytes) -> Image.Image:
    """Only its header is read so far. The limits take the place of Pillow's warning."""
    with warnings.catch_warnings(action="ignore", category=Image.DecompressionBombWarning):
        return Image.open(io.BytesIO(content), formats=_FORMATS)


def _megapixels(content: bytes) -> float:
    """As many as will be held in memory. Most JPEGs can be decoded at a fraction of their size."""
    try:
        picture = _opened(content)
    except Image.DecompressionBombError:
        return np.inf
    except _FAULTS:
        return 0  # it is named when it fails to decode
    if not picture.info.get("progressive"):
        picture.draft(None, (_DECODED, _DECODED))
    return picture.width * picture.height / 1e6


def _upright(content: bytes) -> tuple[Image.Image, bool]:
    """The picture on a white ground, or on a black one if it would not show on white; and whether it is on black."""
    picture, turn = _opened(content), None
    picture.draft(None, (_DECODED, _DECODED))
    picture.load()
    with suppress(*_FAULTS, TypeError), warnings.catch_warnings(action="ignore"):  # cameras often write faulty tags
        turn = _TURNS.get(picture.getexif().get(ExifTags.Base.Orientation, 1))
    if picture.mode.startswith("I"):  # 16 bits, which a conversion would clip
        picture = picture.point(lambda level: level / 257).convert("L")
    picture = picture.convert("RGBA") if picture.mode in ("1", "P") else picture
    picture.thumbnail((_DECODED, _DECODED))
    picture = (picture if turn is None else picture.transpose(turn)).convert("RGBA")
    on_white, on_black = (
        Image.alpha_composite(Image.new("RGBA", picture.size, ground), picture).convert("RGB")
        for ground in ("white", "black")
    )
    is_invisible = np.asarray(on_white).min() > _NEARLY_WHITE and np.ptp(np.asarray(on_black)) > _NEARLY_WHITE / 2
    return (on_black, True) if is_invisible else (on_white, False)


def _thumbnail(picture: Image.Image) -> bytes:
    buffer = io.BytesIO()
    ImageOps.pad(picture, (THUMBNAIL, THUMBNAIL), color="white").save(buffer, "JPEG", quality=85)
    return buffer.getvalue()
