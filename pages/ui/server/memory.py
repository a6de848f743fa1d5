"""Keep a long-running server small."""

import ctypes
import os
import platform
import sys
import threading
from collections.abc import Callable

_TRIM_SECONDS = 1
_M_TRIM_THRESHOLD, _M_MMAP_THRESHOLD, _M_ARENA_MAX = -1, -3, -8

sys.setswitchinterval(0.001)  # a quick rerun needs the interpreter a thousand times, and waits this long for each

_glibc = ctypes.CDLL(None) if platform.system() == "Linux" and hasattr(ctypes.CDLL(None), "malloc_trim") else None
_trim_due = threading.Lock()
if _glibc:
    # Arrow's own allocator keeps what each thread frees. This only works before Arrow is imported.
    os.environ.setdefault("ARROW_DEFAULT_MEMORY_POOL", "system")
    # Every rerun is a new thread, and glibc would give each its own heap, all of which stay as large as they ever were.
    _glibc.mallopt(_M_ARENA_MAX, 2)
    # Arrow reserves megabytes for each column it parses. Inside a heap, a wide table would leave it huge and sparse.
    _glibc.mallopt(_M_MMAP_THRESHOLD, 1 << 20)
    _glibc.mallopt(_M_TRIM_THRESHOLD, 16 << 20)


def trim() -> None:
    """Hand freed memory back to the system shortly, off the visitor's clock. Calls in between share one trim."""
    if _glibc and _trim_due.acquire(blocking=False):
        later(_trim_now, _TRIM_SECONDS)


def _trim_now() -> None:
    assert _glibc
    _trim_due.release()
    _glibc.malloc_trim(0)


def later(action: Callable[[], object], seconds: float = _TRIM_SECONDS / 2) -> None:
    timer = threading.Timer(seconds, action)
    timer.daemon = True
    timer.start()
