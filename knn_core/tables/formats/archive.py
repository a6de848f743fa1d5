"""Open zip and gzip archives, and check them against the limits before anything is unpacked."""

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

_UTF_8_FLAG = 0x800  # this bit is set for a file in the archive whose name is in UTF-8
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
    """Open a zip archive after checking its unpacked size. `damaged` is the error message if it cannot be read."""
    with _faults_reported_as(damaged), zipfile.ZipFile(io.BytesIO(raw)) as archive:
        members = archive.infolist()
        limits.check("unpacked_megabytes", sum(member.file_size for member in members) / MEGABYTE, "The file")
        if any(member.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED) for member in members):
            raise KNNLabError("The archive uses an unusual compression; unpack it, or make an ordinary .zip.")
        yield archive


def file_names(archive: zipfile.ZipFile) -> dict[str, str]:
    """Map each file's path, as its owner wrote it, to its name in the archive.

    Folders and system files are left out.
    """
    names = {}
    for member in archive.infolist():
        path = member.filename.replace("\\", "/")  # old versions of PowerShell write backslashes
        if not member.flag_bits & _UTF_8_FLAG:
            with suppress(UnicodeError):  # Linux and macOS write UTF-8 without saying so
                path = path.encode("cp437").decode()
        if not path.endswith("/") and not _is_system_file(path):
            names[path] = member.filename
    return dict(sorted(names.items()))


def _is_system_file(name: str) -> bool:
    parts = PurePosixPath(name.lower()).parts
    if any(part.startswith((".", "__macosx")) for part in parts):
        return True
    return bool(parts) and parts[-1] in ("thumbs.db", "desktop.ini")


def claimed_size(raw: bytes) -> int:
    """Return how many bytes an archive says that it holds when unpacked, or 0 if that cannot be read."""
    if raw.startswith(GZIP):
        return int.from_bytes(raw[-4:], "little")
    with suppress(*ZIP_FAULTS), zipfile.ZipFile(io.BytesIO(raw)) as archive:
        return sum(member.file_size for member in archive.infolist())
    return 0


def only_member(raw: bytes, limits: Limits) -> bytes:
    """Unpack the one table in a zip archive. Notes such as a README may lie beside it."""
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
    """Unpack one file of a zip archive, unless it is over the limits."""
    return _read_within_limits(lambda: archive.open(name), archive.getinfo(name).file_size, limits)


def ungzipped(raw: bytes, limits: Limits) -> bytes:
    """Unpack a gzip file, unless it is over the limits."""
    with _faults_reported_as(_DAMAGED):
        # A file that was cut short claims a random size, so its claim is not used.
        return _read_within_limits(lambda: gzip.open(io.BytesIO(raw)), 0, limits)


def _read_within_limits(opened: Callable[[], IO[bytes] | gzip.GzipFile], claimed: int, limits: Limits) -> bytes:
    """Read a packed file, under the limits that it would have outside the archive.

    `opened` is called twice, because the file is measured in a first pass that keeps nothing in memory.
    """
    limits.check("file_megabytes", claimed / MEGABYTE, "Unpacked, the file")
    size = lines = 0
    with opened() as stream:
        while part := stream.read(MEGABYTE):
            size, lines = size + len(part), lines + part.count(b"\n")
            limits.check("file_megabytes", size / MEGABYTE, "Unpacked, the file")
            limits.check("rows", lines / 2)  # halving leaves room for empty rows
    with opened() as stream:
        return stream.read(size)


@contextmanager
def _faults_reported_as(damaged: str) -> Iterator[None]:
    try:
        yield
    except KNNLabError:
        raise
    except ZIP_FAULTS:
        raise KNNLabError(damaged) from None
