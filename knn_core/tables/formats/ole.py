"""The container around an .xls workbook: a small file system of chained sectors (Microsoft's compound file format)."""

import struct

import numpy as np

from knn_core.arrays import Ints
from knn_core.errors import KNNLabError

_SMALL_SECTOR, _ENTRY = 64, 128


def workbook_stream(raw: bytes) -> bytes:
    """Raises LookupError or struct.error if the container is damaged."""
    size = 4096 if raw[30] == 12 else 512
    directory_start, _, small_below, small_table_start, _, more_tables = struct.unpack_from("<5Ii", raw, 48)
    sectors = raw[size:]

    table_sectors = list(struct.unpack_from("<109i", raw, 76))
    while more_tables >= 0 and len(table_sectors) * size < len(raw):
        *listed, more_tables = struct.unpack_from(f"<{size // 4}i", sectors, more_tables * size)
        table_sectors += listed
    table = _numbers(b"".join(sectors[at * size : (at + 1) * size] for at in table_sectors if at >= 0))

    directory = _chain(sectors, size, table, directory_start)
    entries = [directory[at : at + _ENTRY] for at in range(0, len(directory), _ENTRY)]
    by_name = {entry[:64].decode("utf-16-le", "replace").partition("\0")[0]: entry for entry in reversed(entries)}
    if not (entry := by_name.get("Workbook") or by_name.get("Book")):
        raise KNNLabError(
            "The file has a password, or is an Office file but no workbook; save the table as CSV or Excel."
        )
    start, length = struct.unpack_from("<II", entry, 116)
    if length >= small_below:
        return _chain(sectors, size, table, start)
    small_sectors = _chain(sectors, size, table, struct.unpack_from("<I", entries[0], 116)[0])
    return _chain(small_sectors, _SMALL_SECTOR, _numbers(_chain(sectors, size, table, small_table_start)), start)


def _chain(sectors: bytes, size: int, table: Ints, at: int) -> bytes:
    """Each sector's entry in the table is the number of the next."""
    parts: list[bytes] = []
    while 0 <= at < len(table):
        if len(parts) * size > len(sectors):
            raise LookupError("the chain runs in a circle")
        parts.append(sectors[at * size : (at + 1) * size])
        at = int(table[at])
    return b"".join(parts)


def _numbers(content: bytes) -> Ints:
    return np.frombuffer(content[: len(content) // 4 * 4], "<i4")
