"""Take the workbook out of an .xls file.

An .xls file is a small file system, Microsoft's compound file format (OLE). It is cut into sectors of equal size. Each
file inside, called a stream, is a chain of sectors, and an allocation table says which sector follows which.
"""

import struct

import numpy as np

from knn_core.arrays import Ints
from knn_core.errors import KNNLabError

_SMALL_SECTOR_BYTES, _ENTRY_BYTES = 64, 128


def workbook_stream(raw: bytes) -> bytes:
    """Return the stream that holds the workbook.

    Raises:
        LookupError, struct.error: The container is damaged.
        KNNLabError: The container holds no workbook.
    """
    sector_size = 4096 if raw[30] == 12 else 512
    directory_start, _, small_below, small_table_start, _, more_tables = struct.unpack_from("<5Ii", raw, 48)
    sectors = raw[sector_size:]

    # The header lists the first 109 sectors of the allocation table. A chain of further sectors lists the rest.
    table_sectors = list(struct.unpack_from("<109i", raw, 76))
    while more_tables >= 0 and len(table_sectors) * sector_size < len(raw):
        *listed, more_tables = struct.unpack_from(f"<{sector_size // 4}i", sectors, more_tables * sector_size)
        table_sectors += listed
    table = _as_int32(b"".join(sectors[at * sector_size : (at + 1) * sector_size] for at in table_sectors if at >= 0))

    directory = _chain(sectors, sector_size, table, directory_start)
    entries = [directory[at : at + _ENTRY_BYTES] for at in range(0, len(directory), _ENTRY_BYTES)]
    by_name = {entry[:64].decode("utf-16-le", "replace").partition("\0")[0]: entry for entry in reversed(entries)}
    if not (entry := by_name.get("Workbook") or by_name.get("Book")):
        raise KNNLabError(
            "The file has a password, or is an Office file but no workbook; save the table as CSV or Excel."
        )
    start, length = struct.unpack_from("<II", entry, 116)
    if length >= small_below:
        return _chain(sectors, sector_size, table, start)
    # A short stream is kept in small sectors, which have an allocation table of their own.
    small_sectors = _chain(sectors, sector_size, table, struct.unpack_from("<I", entries[0], 116)[0])
    return _chain(
        small_sectors, _SMALL_SECTOR_BYTES, _as_int32(_chain(sectors, sector_size, table, small_table_start)), start
    )


def _chain(sectors: bytes, sector_size: int, table: Ints, at: int) -> bytes:
    """Join the chain of sectors that starts at sector `at`. A sector's entry in the table is the number of the next."""
    parts: list[bytes] = []
    while 0 <= at < len(table):
        if len(parts) * sector_size > len(sectors):
            raise LookupError("the chain runs in a circle")
        parts.append(sectors[at * sector_size : (at + 1) * sector_size])
        at = int(table[at])
    return b"".join(parts)


def _as_int32(content: bytes) -> Ints:
    return np.frombuffer(content[: len(content) // 4 * 4], "<i4")
