"""PNG and JPEG pictures as a table: a row for each, with its file's name, its pixels, and its folder as the class."""

import io
import os
import re
import warnings
import zipfile
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path, PurePosixPath

import numpy as np
import pyarrow as pa
from PIL import Image, ImageOps

from knn_core.arrays import Array
from knn_core.errors import KNNLabError, counted, listed, quoted
from knn_core.tables.formats.archive import ZIP, is_system_file, opened_zip
from knn_core.tables.grid import Grid, bare_grid
from knn_core.tables.limits import MEGABYTE, Limits

NAME, CLASS = "picture", "class"
RAW_PIXELS = "Pictures are compared pixel by pixel, which suits only small, centred ones."
SIDE = 16
THUMBNAIL = 96

_SUFFIXES = (".png", ".jpg", ".jpeg")
_LISTED = re.compile(rb"\.(png|jpe?g)", re.IGNORECASE)
_PART_OF_A_SPLIT = re.compile(r"(train|test)(ing)?|val(id(ation)?)?", re.IGNORECASE)
_FAULTS = (OSError, ValueError, SyntaxError, EOFError, zipfile.BadZipFile)

Pixels = Callable[[Image.Image], Array]


def is_picture(raw: bytes) -> bool:
    return raw.startswith((b"\x89PNG", b"\xff\xd8\xff"))


def may_hold_pictures(raw: bytes) -> bool:
    """A zip archive lists its files at its end."""
    return is_picture(raw) or (raw.startswith(ZIP) and bool(_LISTED.search(raw[-200_000:])))


def is_album(raw: bytes, limits: Limits) -> bool:
    """A zip archive of mostly pictures."""
    if is_picture(raw) or not may_hold_pictures(raw):
        return False
    with opened_zip(raw, limits) as archive:
        names = _file_names(archive)
    is_document = {"[Content_Types].xml", "mimetype"} & set(names)
    return not is_document and 2 * sum(map(_is_named_a_picture, names)) > len(names)


def zipped(folder: Path, limits: Limits) -> bytes:
    """So that a folder is read, and kept in a saved run, as its archive would be."""
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w", strict_timestamps=False) as archive:
        for path in sorted(_files_in(folder, limits)):
            is_wanted = _is_named_a_picture(name := path.relative_to(folder).as_posix())
            limits.check("file_megabytes", (buffer.tell() + is_wanted * path.stat().st_size) / MEGABYTE, "The folder")
            archive.writestr(zipfile.ZipInfo(name), path.read_bytes() if is_wanted else b"")  # to be named as skipped
    if not is_album(buffer.getvalue(), limits):
        raise KNNLabError(f"{quoted(folder, 200)} is a folder, but not one of PNG or JPEG pictures.")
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
    with _members(raw, limits) as (names, skipped, content_of):
        limits.check("pictures", len(names), "The archive")
        sizes = [_megapixels(content_of(name)) for name in names]
        for name, size in zip(names, sizes, strict=True):
            limits.check("megapixels", size, f"The picture {quoted(name)}")
        if sum(sizes) > 100 * limits.megapixels:
            raise KNNLabError(f"Together the pictures are over the limit of {100 * limits.megapixels:,} megapixels.")
        for name in names:
            try:
                picture = _upright_on_white(content_of(name))
            except _FAULTS:
                unreadable.append(name)
                continue
            kept.append(name)
            rows.append(like[1](picture) if like else in_colour(picture))
            thumbnails.append(_thumbnail(picture))
    if not kept:
        raise KNNLabError(f"No picture could be read, such as {listed(unreadable, 3)}.")
    pixels = np.array(rows)
    if not like and np.ptp(pixels.reshape(-1, 3), axis=1).max() <= 8:
        pixels = pixels[:, 1::3]
    limits.check("cells", pixels.size)
    columns = {NAME: kept} | dict(zip(like[0] if like else _pixel_names(pixels.shape[1]), pixels.T, strict=True))
    folders = _class_folders(kept)
    if not like and len(set(folders)) < 2:
        raise KNNLabError("Put the pictures in one folder for each class; there must be at least two.")
    if len(set(folders)) > 1:
        columns[CLASS] = folders
    notes = [] if like else [RAW_PIXELS]
    notes += [f"Skipped {listed(skipped)}: not PNG or JPEG."] * bool(skipped)
    problems = [f"Could not read {counted(len(unreadable), 'picture')}: {listed(unreadable, 20)}."] * bool(unreadable)
    cells = [pa.chunked_array([pa.array(column)]).cast(pa.string()) for column in columns.values()]
    form = f"{counted(len(kept), 'picture')} at {SIDE} × {SIDE} pixels"
    return bare_grid(list(columns), cells, form, row_names=1, notes=notes + problems, thumbnails=tuple(thumbnails))


def _class_folders(names: list[str]) -> list[str]:
    """The innermost ones, unless those only divide a class into training and test pictures, or lie among its own."""
    folders = [PurePosixPath(name).parent for name in names]
    if all(_PART_OF_A_SPLIT.fullmatch(folder.name) for folder in folders):
        folders = [folder.parent for folder in folders]
    filled = set(folders)
    top = {folder for folder in filled if all(other.is_relative_to(folder) for other in filled)}
    classes = {folder for folder in filled - top if not _PART_OF_A_SPLIT.fullmatch(folder.name)}
    return [next((outer for outer in reversed(folder.parents) if outer in classes), folder).name for folder in folders]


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
        names = _file_names(archive)

        def content_of(name: str) -> bytes:
            with archive.open(name) as stream:  # no more than it claims to hold, which was checked
                return stream.read(archive.getinfo(name).file_size)

        yield [*filter(_is_named_a_picture, names)], [n for n in names if not _is_named_a_picture(n)], content_of


def _file_names(archive: zipfile.ZipFile) -> list[str]:
    return sorted(
        {member.filename for member in archive.infolist() if not (member.is_dir() or is_system_file(member.filename))}
    )


def _is_named_a_picture(name: str) -> bool:
    return name.lower().endswith(_SUFFIXES)


def _opened(content: bytes) -> Image.Image:
    """Only its header is read so far. The limits take the place of Pillow's warning."""
    with warnings.catch_warnings(action="ignore", category=Image.DecompressionBombWarning):
        return Image.open(io.BytesIO(content), formats=("PNG", "JPEG"))


def _megapixels(content: bytes) -> float:
    try:
        width, height = _opened(content).size
    except Image.DecompressionBombError:
        return np.inf
    except _FAULTS:
        return 0  # it is named when it fails to decode
    return width * height / 1e6


def _upright_on_white(content: bytes) -> Image.Image:
    picture = _opened(content)
    picture.draft(None, (4 * THUMBNAIL, 4 * THUMBNAIL))  # a JPEG can be decoded small, which is much quicker
    if picture.mode.startswith("I"):  # 16 bits, which a conversion would clip
        picture = picture.point(lambda level: level / 257).convert("L")
    picture = picture.convert("RGBA") if picture.mode in ("1", "P") else picture
    picture.thumbnail((4 * THUMBNAIL, 4 * THUMBNAIL))
    picture = ImageOps.exif_transpose(picture).convert("RGBA")
    return Image.alpha_composite(Image.new("RGBA", picture.size, "white"), picture).convert("RGB")


def _thumbnail(picture: Image.Image) -> bytes:
    buffer = io.BytesIO()
    ImageOps.pad(picture, (THUMBNAIL, THUMBNAIL), color="white").save(buffer, "JPEG", quality=85)
    return buffer.getvalue()
