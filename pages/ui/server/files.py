"""Visitors' files, compressed and counted against the budget. Those who bring the same bytes share one copy."""

import hashlib
import threading
from dataclasses import dataclass, field

import pyarrow as pa

from knn_core.tables.formats.detect import reading_bytes
from knn_core.tables.runs import is_run
from pages.ui.server import memory
from pages.ui.server.jobs import BUDGET, STORE

_CODEC = pa.Codec("zstd", 1)

_held: dict[str, "HeldFile"] = {}
_lock = threading.Lock()


@dataclass(frozen=True)
class HeldFile:
    """A compressed upload, with the names of the visitors who hold it."""

    packed: bytes
    size: int
    reading_size: int  # a forecast of the working space that reading it takes
    is_run: bool
    holders: set[str] = field(default_factory=set)

    def content(self) -> bytes:
        return _CODEC.decompress(self.packed, self.size, asbytes=True)


def hold(content: bytes, holder: str) -> str:
    """Keep a file for this holder if there is room. Return its digest in either case."""
    digest = hashlib.sha256(content).hexdigest()
    with _lock:
        if digest not in _held:
            file = HeldFile(
                _CODEC.compress(content, asbytes=True), len(content), reading_bytes(content), is_run(content)
            )
            if not BUDGET.take_file(len(file.packed)):
                return digest
            _held[digest] = file
        _held[digest].holders.add(holder)
    STORE.trim()
    return digest


def held_by(holder: str, digest: str) -> HeldFile | None:
    file = _held.get(digest)
    return file if file and holder in file.holders else None


def keep_only(holder: str, digests: set[str]) -> None:
    """Release the holder's other files. A file that nobody holds any more goes, with everything computed from it."""
    with _lock:
        for digest in [digest for digest, file in _held.items() if holder in file.holders and digest not in digests]:
            _held[digest].holders.discard(holder)
            if not _held[digest].holders:
                BUDGET.take_file(-len(_held.pop(digest).packed))
                STORE.release(digest)
                memory.trim()
