"""Keep a long-running server small, and let go of a visitor's files once they have left."""

import ctypes
import gc
import os
import platform
import threading
from collections.abc import Callable

import streamlit as st
from streamlit import runtime
from streamlit.runtime.scriptrunner import get_script_run_ctx

_GRACE = 0.75  # of the time for which Streamlit would let a visitor reconnect
_TRIM_SECONDS = 1
_M_TRIM_THRESHOLD, _M_MMAP_THRESHOLD, _M_ARENA_MAX = -1, -3, -8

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
        _after(_TRIM_SECONDS, _trim_now)


def _trim_now() -> None:
    assert _glibc
    _trim_due.release()
    _glibc.malloc_trim(0)


def _after(seconds: float, action: Callable[[], object]) -> None:
    timer = threading.Timer(seconds, action)
    timer.daemon = True
    timer.start()


def _close_later(session: str) -> None:
    """Streamlit keeps a closed tab's uploads until some later visitor comes or goes. This does not wait for one."""

    def close() -> None:
        if runtime.exists() and not runtime.get_instance().is_active_session(session):
            runtime.get_instance().clear_user_info_for_session(session)  # the one thread-safe way to end a session
            _after(_TRIM_SECONDS / 2, gc.collect)
            trim()

    _after(_GRACE * st.get_option("server.disconnectedSessionTTL"), close)


@st.cache_resource(scope="session", on_release=_close_later, show_spinner=False)
def watch_for_departure() -> str:
    context = get_script_run_ctx()
    return context.session_id if context else ""
