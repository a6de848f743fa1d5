"""Zip archives, checked against the limits before anything is unpacked."""

import io
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager

from knn_core.errors import KNNLabError
from knn_core.tables.limits import MEGABYTE, Limits


@contextmanager
def opened_zip(raw: bytes, limits: Limits, damaged: str) -> Iterator[zipfile.ZipFile]:
    """`damaged` is what to say if it cannot be read."""
    try:
        with zipfile.ZipFile(io.BytesIO(raw)) as archive:
            members = archive.infolist()
            limits.check("unpacked_megabytes", sum(member.file_size for member in members) / MEGABYTE, "The file")
            if any(member.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED) for member in members):
                raise KNNLabError("The archive uses an unusual compression; unpack it, or make an ordinary .zip.")
            yield archive
    except KNNLabError:
        raise
    except (zipfile.BadZipFile, zlib.error, RuntimeError, EOFError, OSError, ValueError):
        raise KNNLabError(damaged) from None


def unpacked(archive: zipfile.ZipFile, name: str, limits: Limits) -> bytes:
    """A file inside gets the limit that it would have outside."""
    size = archive.getinfo(name).file_size
    limits.check("file_megabytes", size / MEGABYTE, "Unpacked, the file")
    with archive.open(name) as member:
        return member.read(size + 1)  # reading to the end makes zipfile check the sum
