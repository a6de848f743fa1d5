"""One cache for the whole server, bounded in bytes.

Streamlit's own caches are bounded by count, and hash only a sample of a large array. Here a key is made of names,
digests and settings, so two files cannot be mistaken for each other.
"""

import math
import sys
import threading
from collections.abc import Callable, Hashable
from dataclasses import dataclass
from typing import Any

import numpy as np
import pyarrow as pa
from cachetools import Cache, LRUCache

_KEY_AND_OBJECTS = 2000  # bytes, so that small results count too


@dataclass(frozen=True)
class Entry:
    """One cached result, with what decides when it is dropped."""

    value: Any
    size: int  # without what it shares with its parent
    owners: frozenset[str]  # it goes when any of these does
    parent: Hashable  # the key of the result that it keeps alive, and goes with


class Store:
    """The cache of results.

    When it is full it drops fitted models first, since they are large and quick to fit again. Then it drops whatever is
    longest unused.
    """

    def __init__(self, room: Callable[[], float]) -> None:
        self._room, self._lock = room, threading.RLock()
        self._models, self._results = (LRUCache[Hashable, Entry](math.inf, lambda entry: entry.size) for _ in range(2))

    @property
    def size(self) -> float:
        return self._models.currsize + self._results.currsize

    def __contains__(self, key: Hashable) -> bool:
        return key in self._models or key in self._results

    def get(self, key: Hashable, default: object = None) -> Any:
        with self._lock:
            if not (entry := self._models.get(key) or self._results.get(key)):
                return default
            if entry.parent is not None:
                self.get(entry.parent)  # this marks the parent as recently used too
            return entry.value

    def add(
        self,
        key: Hashable,
        value: object,
        owners: frozenset[str] = frozenset(),
        parent: Hashable = None,
        is_model: bool = False,
    ) -> None:
        shared = _buffers(self.get(parent))
        own = sum(size for identity, size in _buffers(value).items() if identity not in shared)
        with self._lock:
            entry = Entry(value, own + _KEY_AND_OBJECTS, owners, parent if parent in self else None)
            (self._models if is_model else self._results)[key] = entry
            self.get(key)
            self.trim(sparing=key)

    def trim(self, sparing: Hashable = None) -> None:
        """Drop entries until the rest fit. If `sparing` is the only model, other results go before it."""
        with self._lock:
            while self.size > self._room():
                cache = self._models if set(self._models) - {sparing} or not self._results else self._results
                self._drop_children(cache.popitem()[0])

    def release(self, owner: str) -> None:
        """Drop every result that belongs to this file or visitor."""
        self._drop_where(lambda entry: owner in entry.owners)

    def _drop_children(self, key: Hashable) -> None:
        self._drop_where(lambda entry: entry.parent == key)

    def _drop_where(self, is_gone: Callable[[Entry], bool]) -> None:
        with self._lock:
            for cache in (self._models, self._results):
                # The base class reads an entry without marking it as recently used.
                for key in [key for key in cache if is_gone(Cache.__getitem__(cache, key))]:
                    if cache.pop(key, None):
                        self._drop_children(key)


def _buffers(value: object) -> dict[int, int]:
    """Return the size in bytes of each array and text that a result keeps alive, by its id."""
    found: dict[int, int] = {}
    seen, waiting = set(), [value]
    while waiting:
        if id(item := waiting.pop()) in seen:
            continue
        seen.add(id(item))
        if isinstance(item, np.ndarray):
            whole = item.base if isinstance(item.base, np.ndarray) else item
            found[id(whole)] = whole.nbytes + 200
        elif isinstance(item, pa.ChunkedArray):
            found[id(item)] = item.get_total_buffer_size() + 500 * item.num_chunks
        elif isinstance(item, bytes | str) and len(item) > 1000:
            found[id(item)] = sys.getsizeof(item)
        elif isinstance(item, list | tuple | dict):
            waiting.extend(item.values() if isinstance(item, dict) else item)
        elif hasattr(item, "__dict__") and not isinstance(item, type):
            waiting.extend(list(vars(item).values()))
    return found
