"""Zip and gzip archives, checked against the limits before anything is unpacked."""

import gzip
import io
import zipfile
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import PurePosixPath
from typing import IO

from knn_core.errors import KNNLabError, listed
from knn_core.tables.limits import MEGABYTE, Limits

ZIP, EMPTY_ZIP, GZIP = b"PK\x03\x04", b"PK\x05\x06", b"\x1f\x8b"

_UTF_8 = 0x800  # the flag of a member whose name is in UTF-8
_DAMAGED = "The archive is damaged or has a password; unpack it, and give the table itself."
ZIP_FAULTS = (zipfile.BadZipFile, zlib.error, RuntimeError, EOFError, OSError, ValueError)
_OTHER_ZIPS = {
    "word/document.xml": "a Word document",
    "ppt/presentation.xml": "a PowerPoint file",
    "content.xml": "a document",
    "Index/Document.iwa": "a Numbers or Pages file",
}


@contextmanager
def opened_zip(raw: bytes, limits: Limits, damaged: str = _DAMAGED) -> Iterator[zipfile.ZipFile]:
    """`damaged` is what to say if it cannot be read."""
    with _saying(damaged), zipfile.ZipFile(io.BytesIO(raw)) as archive:
        members = archive.infolist()
        limits.check("unpacked_megabytes", sum(member.file_size for member in members) / MEGABYTE, "The file")
        if any(member.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED) for member in members):
            raise KNNLabError("The archive uses an unusual compression; unpack it, or make an ordinary .zip.")
        yield archive


def file_names(archive: zipfile.ZipFile) -> dict[str, str]:
    """Each file's path as its owner wrote it -> its name in the archive. Folders and system files are left out."""
    names = {}
    for member in archive.infolist():
        path = member.filename.replace("\\", "/")  # as old versions of PowerShell write it
        if not member.flag_bits & _UTF_8:
            with suppress(UnicodeError):  # Linux and macOS write UTF-8 without saying so
                path = path.encode("cp437").decode()
        if not path.endswith("/") and not _is_system_file(path):
            names[path] = member.filename
    return dict(sorted(names.items()))


def _is_system_file(name: str) -> bool:
    parts = PurePosixPath(name.lower()).parts
    return any(part.startswith((".", "__macosx")) for part in parts) or parts[-1:] in [("thumbs.db",), ("desktop.ini",)]


def claimed_size(raw: bytes) -> int:
    """Of all that is inside; 0 if it cannot be told."""
    if raw.startswith(GZIP):
        return int.from_bytes(raw[-4:], "little")
    with suppress(*ZIP_FAULTS), zipfile.ZipFile(io.BytesIO(raw)) as archive:
        return sum(member.file_size for member in archive.infolist())
    return 0


def only_member(raw: bytes, limits: Limits) -> bytes:
    """The one table in a zip archive. Notes such as a README may lie beside it."""
    with opened_zip(raw, limits) as archive:
        names = file_names(archive)
        for name, kind in _OTHER_ZIPS.items():
            if name in names:
                raise KNNLabError(f"The file is {kind}, which KNN Lab does not read; save the table as CSV or Excel.")
        tables = [name for name in names if not PurePosixPath(name).name.lower().startswith(("readme", "licen"))]
        if len(tables) != 1:
            raise KNNLabError(
                f"The archive must hold one table, but has {listed(names) or 'none'}; unpack it and choose."
            )
        return unpacked(archive, names[tables[0]], limits)


def unpacked(archive: zipfile.ZipFile, name: str, limits: Limits) -> bytes:
    return _measured(lambda: archive.open(name), archive.getinfo(name).file_size, limits)


def ungzipped(raw: bytes, limits: Limits) -> bytes:
    with _saying(_DAMAGED):
        return _measured(lambda: gzip.open(io.BytesIO(raw)), 0, limits)  # a file cut short claims a random size


def _measured(opened: Callable[[], IO[bytes] | gzip.GzipFile], claimed: int, limits: Limits) -> bytes:
    """A file inside gets the limits that it would have outside. It is measured in a first pass that keeps nothing."""
    limits.check("file_megabytes", claimed / MEGABYTE, "Unpacked, the file")
    size = lines = 0
    with opened() as stream:
        while part := stream.read(MEGABYTE):
            size, lines = size + len(part), lines + part.count(b"\n")
            limits.check("file_megabytes", size / MEGABYTE, "Unpacked, the file")
            limits.check("rows", lines / 2)  # leaves room for empty rows
    with opened() as stream:
        return stream.read(size)


@contextmanager
def _saying(damaged: str) -> Iterator[None]:
    try:
        yield
    except KNNLabError:
        raise
    except ZIP_FAULTS:
        raise KNNLabError(damaged) from None
