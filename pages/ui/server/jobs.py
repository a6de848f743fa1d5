"""Long work: it shows progress, stops when its settings change, and takes turns so that memory lasts."""

import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager

import streamlit as st

_QUIET_SECONDS = 0.4
_LARGE_JOBS = threading.Semaphore(2)


def reserve_bar() -> None:
    st.session_state.progress_bar = st.container(key="progress").empty()


class Job:
    """Drawing the bar is also the moment when Streamlit interrupts a run that is no longer wanted."""

    def __init__(self, doing: str) -> None:
        self._doing, self._next, self._shown = doing, time.monotonic() + _QUIET_SECONDS, False

    def report(self, done: float = 0, doing: str | None = None) -> None:
        if time.monotonic() >= self._next:
            self._next, self._shown = time.monotonic() + 0.15, True
            st.session_state.progress_bar.progress(min(done, 1.0), doing or self._doing)

    @contextmanager
    def turn(self, large: bool) -> Iterator[None]:
        while large and not _LARGE_JOBS.acquire(timeout=0.1):
            self.report(doing="Waiting for other visitors' large jobs")
        try:
            yield
        finally:
            if large:
                _LARGE_JOBS.release()

    def clear(self) -> None:
        if self._shown:
            st.session_state.progress_bar.empty()
