"""One cache for the whole server, bounded in bytes.

Streamlit's own caches are bounded by count, and hash only a sample of a large array. Here a key is made of
names and settings, never of data, so two files cannot be mistaken for each other.
"""

import sys
import threading
import time
from collections.abc import Hashable
from dataclasses import dataclass
from typing import Any

import numpy as np
import pyarrow as pa

_IN_USE_SECONDS = 3


@dataclass
class _Entry:
    value: Any
    buffers: dict[int, int]  # identity -> bytes; entries share buffers, which must count once
    size: int
    used: float
    owners: frozenset[str]


class Store:
    """Drops large, long unused results first."""

    def __init__(self, budget: int) -> None:
        self._budget, self.size = budget, 0
        self._entries: dict[Hashable, _Entry] = {}
        self._holders: dict[int, int] = {}
        self._lock = threading.Lock()

    def __contains__(self, key: Hashable) -> bool:
        return key in self._entries

    def get(self, key: Hashable, default: object = None) -> Any:
        with self._lock:
            if entry := self._entries.get(key):
                entry.used = time.monotonic()
            return entry.value if entry else default

    def release(self, owner: str) -> None:
        with self._lock:
            for key in [key for key, entry in self._entries.items() if owner in entry.owners]:
                self._drop(key)

    def add(self, key: Hashable, value: object, owners: frozenset[str] = frozenset()) -> None:
        buffers = _buffers(value)
        entry = _Entry(value, buffers, sum(buffers.values()), time.monotonic(), owners)
        with self._lock:
            if key in self._entries:
                self._drop(key)
            self._entries[key] = entry
            for identity, size in entry.buffers.items():
                self._holders[identity] = self._holders.get(identity, 0) + 1
                self.size += size * (self._holders[identity] == 1)
            while self.size > self._budget / 2:
                # The second half of the budget is for what pages are drawing now, or it would be computed in circles.
                spared = _IN_USE_SECONDS if self.size <= self._budget else 0
                idle = {key: (entry.used - other.used - spared) * other.size for key, other in self._entries.items()}
                if idle[worst := max(idle, key=idle.__getitem__)] <= 0:
                    break
                self._drop(worst)

    def _drop(self, key: Hashable) -> None:
        for identity, size in self._entries.pop(key).buffers.items():
            self._holders[identity] -= 1
            if not self._holders[identity]:
                del self._holders[identity]
                self.size -= size


def _buffers(value: object) -> dict[int, int]:
    """The arrays and texts that a result keeps alive."""
    found = {id(value): 2000}  # the key and the objects around the arrays, so that small results count too
    seen, waiting = set(), [value]
    while waiting:
        if id(item := waiting.pop()) in seen:
            continue
        seen.add(id(item))
        if isinstance(item, np.ndarray):
            whole = item.base if isinstance(item.base, np.ndarray) else item
            found[id(whole)] = whole.nbytes + 200
        elif isinstance(item, pa.ChunkedArray):
            found[id(item)] = item.get_total_buffer_size()
        elif isinstance(item, bytes | str) and len(item) > 1000:
            found[id(item)] = sys.getsizeof(item)
        elif isinstance(item, list | tuple | dict):
            waiting.extend(item.values() if isinstance(item, dict) else item)
        elif hasattr(item, "__dict__"):
            waiting.extend(list(vars(item).values()))
    return found
