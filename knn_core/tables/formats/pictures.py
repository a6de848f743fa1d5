"""Read pictures as a table. Each picture gives a row with its file's name, its pixels, and its folder as the class."""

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
RAW_PIXELS_NOTE = "Pictures are compared pixel by pixel, which suits only small, centred ones."
SIDE = 16  # a picture is shrunk to this many pixels a side to make its row
THUMBNAIL = 96  # the copy that is shown on the page has this many pixels a side

_FORMATS = ("PNG", "JPEG", "WEBP", "BMP", "GIF")
_PICTURE_SUFFIX = r"\.(png|jpe?g|jfif|webp|bmp|gif)"
_UNREAD_SUFFIX = r"\.(hei[cf]|avif)"  # phones save these, and Pillow needs a plug-in for them
_PICTURE_START = re.compile(rb"\x89PNG|\xff\xd8\xff|GIF8[79]a|RIFF....WEBP|BM....\0\0\0\0", re.DOTALL)
_FAULTS = (OSError, ValueError, SyntaxError, EOFError, struct.error, zipfile.BadZipFile)
_DECODED_SIDE = 4 * THUMBNAIL  # no picture is ever needed with more pixels a side than this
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
"""The turn that sets a picture upright, for each value of the orientation tag that a camera writes (EXIF)."""

Pixels = Callable[[Image.Image], Array]
"""A function that turns a picture into the values of one row."""


def is_picture(raw: bytes) -> bool:
    """Tell whether the bytes start like a picture in one of the formats that are read."""
    return bool(_PICTURE_START.match(raw))


def may_hold_pictures(raw: bytes) -> bool:
    """Tell, without opening it, whether the file is a picture or a zip archive that seems to list one."""
    if is_picture(raw):
        return True
    if not raw.startswith(ZIP):
        return False
    listing = raw[-200_000:]  # a zip archive lists its files at its end
    return re.search(f"(?i){_PICTURE_SUFFIX}|{_UNREAD_SUFFIX}".encode(), listing) is not None


def is_album(raw: bytes, limits: Limits) -> bool:
    """Tell whether the file is an album: a zip archive in which most files are pictures."""
    if is_picture(raw) or not may_hold_pictures(raw):
        return False
    with opened_zip(raw, limits) as archive:
        names = _without_companions(file_names(archive))
    if "[Content_Types].xml" in names or "mimetype" in names:  # an office document may be full of pictures too
        return False
    pictures = [name for name in names if _has_suffix(name, f"{_PICTURE_SUFFIX}|{_UNREAD_SUFFIX}")]
    return 2 * len(pictures) > len(names)


def zipped(folder: Path, limits: Limits) -> bytes:
    """Pack a folder of pictures into a zip archive, so that it is read, and kept in a saved run, like any album."""
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w", strict_timestamps=False) as archive:
        for path in sorted(_files_in(folder, limits)):
            name = path.relative_to(folder).as_posix()
            is_wanted = _has_suffix(name, _PICTURE_SUFFIX)
            size = path.stat().st_size if is_wanted else 0
            limits.check("file_megabytes", (buffer.tell() + size) / MEGABYTE, "The folder")
            # Any other file is stored empty, so that a note can still name it as skipped.
            archive.writestr(zipfile.ZipInfo(name), path.read_bytes() if is_wanted else b"")
    if not is_album(buffer.getvalue(), limits):
        raise KNNLabError(f"{quoted(folder, 200)} is a folder, but not one of pictures.")
    return buffer.getvalue()


def _files_in(folder: Path, limits: Limits) -> list[Path]:
    found: list[Path] = []
    for parent, inner, names in os.walk(folder, followlinks=True):
        here = Path(parent).resolve()
        # A link back to an outer folder would be followed for ever. os.walk skips what is removed from this list.
        inner[:] = [name for name in inner if not here.is_relative_to((here / name).resolve())]
        found += [path for name in names if (path := Path(parent, name)).is_file()]
        if len(found) > 3 * limits.pictures:  # each may have a system file or a note beside it
            raise KNNLabError(
                f"{quoted(folder, 200)} has too many files for the limit of {limits.pictures:,} pictures."
            )
    return found


def read_pictures(raw: bytes, limits: Limits, like: tuple[list[str], Pixels] | None = None) -> Grid:
    """Read one picture, or a zip archive of pictures, into a grid with a row for each.

    Args:
        raw: The bytes of the picture or the archive.
        limits: The limits on the number and size of the pictures.
        like: For new pictures, a training table's feature names and the function that gives a picture those features.
            Without it, the features are grey pixels, or red, green and blue ones if any picture has colour.
    """
    kept, rows, thumbnails, unreadable = [], [], [], []
    on_black = 0
    feature_names, pixels_of = like or (None, in_colour)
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
            if is_on_black:
                on_black += 1
            rows.append(pixels_of(picture))
            thumbnails.append(_thumbnail(picture))
    if not kept:
        raise KNNLabError(f"No picture could be read, such as {listed(unreadable, 3)}.")
    pixels = np.array(rows)
    if feature_names is None:
        is_grey = np.ptp(pixels.reshape(-1, 3), axis=1).max() <= 8  # red, green and blue are nearly equal everywhere
        if is_grey:
            pixels = pixels[:, 1::3]  # the green values stand for all three
        feature_names = _pixel_names(pixels.shape[1])
    limits.check("cells", pixels.size)
    columns = {NAME: kept} | dict(zip(feature_names, pixels.T, strict=True))
    if any(folders := class_folders(kept)):
        columns[CLASS] = folders
    notes = [] if like else [RAW_PIXELS_NOTE]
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
    """Shrink a picture to SIDE × SIDE pixels, and return one flat array with each pixel's red, green and blue."""
    return np.asarray(picture.resize((SIDE, SIDE), Image.Resampling.BOX)).ravel()


def in_grey(picture: Image.Image) -> Array:
    """Shrink a picture to SIDE × SIDE pixels, and return one flat array with each pixel's level of grey."""
    return in_colour(picture.convert("L"))


def _pixel_names(count: int) -> list[str]:
    channels = ("grey",) if count == SIDE * SIDE else ("red", "green", "blue")
    return [f"{channel} {line + 1},{column + 1}" for line, column in np.ndindex(SIDE, SIDE) for channel in channels]


@contextmanager
def _members(raw: bytes, limits: Limits) -> Iterator[tuple[list[str], list[str], Callable[[str], bytes]]]:
    """Open a picture or an album. Yield the pictures' names, the other files' names, and a function to read a file."""
    if is_picture(raw):
        yield [NAME], [], lambda _: raw
        return
    with opened_zip(raw, limits) as archive:
        members = file_names(archive)
        names = _without_companions(members)
        if unread := [name for name in names if _has_suffix(name, _UNREAD_SUFFIX)]:
            raise KNNLabError(
                f"HEIC and AVIF pictures, such as {listed(unread, 3)}, cannot be read; save them as JPEG."
            )

        def content_of(name: str) -> bytes:
            with archive.open(members[name]) as stream:  # only the claimed size was checked, so no more is read
                return stream.read(archive.getinfo(members[name]).file_size)

        pictures = [name for name in names if _has_suffix(name, _PICTURE_SUFFIX)]
        yield pictures, [name for name in names if not _has_suffix(name, _PICTURE_SUFFIX)], content_of


def _has_suffix(name: str, suffixes: str) -> bool:
    return bool(re.fullmatch(suffixes, PurePosixPath(name).suffix, re.IGNORECASE))


def _without_companions(names: Collection[str]) -> list[str]:
    """Leave out the files that share a picture's name, such as its notes or the film that a phone takes with it."""

    def stem(name: str) -> tuple[str, str]:
        folder, _, file = name.rpartition("/")
        return folder, file.partition(".")[0]

    pictured = {stem(name) for name in names if _has_suffix(name, _PICTURE_SUFFIX)}
    return [name for name in names if _has_suffix(name, _PICTURE_SUFFIX) or stem(name) not in pictured]


def _opened(content: bytes) -> Image.Image:
    """Open a picture, reading only its header. The limits take the place of Pillow's warning about size."""
    with warnings.catch_warnings(action="ignore", category=Image.DecompressionBombWarning):
        return Image.open(io.BytesIO(content), formats=_FORMATS)


def _megapixels(content: bytes) -> float:
    """Return the megapixels that decoding will hold in memory. Most JPEGs can be decoded at a smaller size."""
    try:
        picture = _opened(content)
    except Image.DecompressionBombError:
        return np.inf
    except _FAULTS:
        return 0  # it is named when it fails to decode
    if not picture.info.get("progressive"):
        picture.draft(None, (_DECODED_SIDE, _DECODED_SIDE))
    return picture.width * picture.height / 1e6


def _upright(content: bytes) -> tuple[Image.Image, bool]:
    """Decode a picture, turn it upright, and fill its transparent parts.

    Returns:
        The picture, and whether its ground is black. The ground is white unless the picture would not show on white.
    """
    picture, turn = _opened(content), None
    picture.draft(None, (_DECODED_SIDE, _DECODED_SIDE))
    picture.load()
    with suppress(*_FAULTS, TypeError), warnings.catch_warnings(action="ignore"):  # cameras often write faulty tags
        turn = _TURNS.get(picture.getexif().get(ExifTags.Base.Orientation, 1))
    if picture.mode.startswith("I"):  # the levels have 16 bits, which a plain conversion would clip
        picture = picture.point(lambda level: level / 257).convert("L")
    if picture.mode in ("1", "P"):  # Pillow cannot shrink these modes smoothly
        picture = picture.convert("RGBA")
    picture.thumbnail((_DECODED_SIDE, _DECODED_SIDE))
    if turn is not None:
        picture = picture.transpose(turn)
    picture = picture.convert("RGBA")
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
