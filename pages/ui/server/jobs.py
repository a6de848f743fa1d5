"""Work runs on a thread of its own, so that it belongs to its inputs and not to the rerun that asked for it."""

import threading
from collections.abc import Callable, Hashable
from typing import Any

from knn_core.errors import KNNLabError
from knn_core.parallel import Progress
from knn_core.tables.limits import MEGABYTE, dashboard_limits
from pages.ui.server import memory
from pages.ui.server.store import Store

STORE = Store(dashboard_limits().cache_megabytes * MEGABYTE)

_LARGE_JOBS = threading.Semaphore(2)
_running: dict[Hashable, "Job"] = {}
_lock = threading.Lock()


class _AbandonedError(Exception):
    pass


class Job:
    def __init__(self, key: Hashable, owners: frozenset[str]) -> None:
        self.key, self.share, self.is_waiting = key, 0.0, False
        self.done = threading.Event()
        self.result: Any = None  # or the exception that ended it
        self._owners, self._visitors = owners, set[str]()

    @staticmethod
    def shared(
        key: Hashable, owners: frozenset[str], compute: Callable[[Progress], Any], large: bool, visitor: str
    ) -> "Job":
        """When thirty visitors ask for the same thing at once, it is computed once."""
        with _lock:
            is_new = key not in _running
            job = _running.setdefault(key, Job(key, owners))
            job._visitors.add(visitor)
        if is_new:
            threading.Thread(target=job._run, args=(compute, large), daemon=True).start()
        return job

    def abandon(self, visitor: str) -> None:
        """The job stops once nobody wants it."""
        with _lock:
            self._visitors.discard(visitor)
            if not self._visitors and _running.get(self.key) is self:
                del _running[self.key]

    def _report(self, share: float) -> None:
        self.share = share
        if not self._visitors:
            raise _AbandonedError

    def _run(self, compute: Callable[[Progress], Any], large: bool) -> None:
        try:
            self.result = self._in_turn(compute) if large else compute(self._report)
        except KNNLabError as error:  # kept too, or a bad file would be read again at every click
            self.result = type(error)(str(error))
        except Exception as error:
            self.result = error
        with _lock:
            if _running.get(self.key) is self:
                del _running[self.key]
                if isinstance(self.result, KNNLabError) or not isinstance(self.result, Exception):
                    STORE.add(self.key, self.result, self._owners)
        self.done.set()
        memory.trim()

    def _in_turn(self, compute: Callable[[Progress], Any]) -> Any:
        while not _LARGE_JOBS.acquire(timeout=0.1):
            self.is_waiting = True
            self._report(0)
        self.is_waiting = False
        try:
            return compute(self._report)
        finally:
            _LARGE_JOBS.release()
