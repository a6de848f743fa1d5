"""Work runs on a thread of its own, so that it belongs to its inputs and not to the rerun that asked for it."""

import copy
import threading
import time
from collections.abc import Callable, Hashable
from dataclasses import dataclass
from typing import Any

from knn_core.errors import KNNLabError
from knn_core.runtime.parallel import Progress
from knn_core.tables.limits import MEGABYTE, dashboard_limits
from pages.ui.server import memory
from pages.ui.server.budget import Budget, Turn
from pages.ui.server.store import Store

BUDGET = Budget(dashboard_limits().memory_megabytes * MEGABYTE)
STORE = Store(lambda: BUDGET.room_for_results)

SMALL = 12 * MEGABYTE
"""Jobs that need no more skip the queue, so that moving K never waits for someone else's upload."""

_SMALL_JOBS = threading.Semaphore(3)
_MOST_GIVEN_WAY = 0.8  # of a long job's time, so that it still ends on a busy server

_running: dict[Hashable, "Job"] = {}
_lock = threading.Lock()
_thread = threading.local()


@dataclass(frozen=True)
class Request:
    """A description of one result: how to compute it, and how to cache it."""

    name: Hashable  # a visitor follows one job of each name
    key: Hashable
    doing: str
    compute: Callable[[Progress], Any]
    size: Callable[[], int] = lambda: SMALL  # a forecast of the working space
    owners: frozenset[str] = frozenset()  # none: all visitors share the result
    parent: Hashable = None
    is_model: bool = False
    is_kept: bool = True
    holds_for: Callable[[Any], bool] = lambda _: True  # whether a later Lab would still ask for it


class AbandonedError(Exception):
    """Nobody wanted the job any more."""


class Job:
    """One computation on its own thread. Several visitors may wait for it."""

    def __init__(self, key: Hashable, turn: Turn) -> None:
        self.key, self.turn = key, turn
        self.share, self.place = 0.0, 0  # the share that is done, and the place in the queue
        self.done = threading.Event()
        self.result: Any = None  # or the exception that ended it
        self._visitors = set[str]()
        self._is_small, self._began, self._given_way = False, time.monotonic(), 0.0

    @staticmethod
    def shared(request: Request, turn: Turn, visitor: str) -> "Job":
        """Start a job for the request, or join the one that is running.

        When thirty visitors ask for the same thing at once, it is computed once.
        """
        with _lock:
            is_new = request.key not in _running
            job = _running.setdefault(request.key, Job(request.key, turn))
            job._visitors.add(visitor)
        if is_new:
            BUDGET.join(turn)
            threading.Thread(target=job._run, args=[request], daemon=True).start()
        return job

    @staticmethod
    def on_this_thread() -> "Job | None":
        return getattr(_thread, "job", None)

    def abandon(self, visitor: str) -> None:
        """Withdraw this visitor's interest. The job stops once nobody wants it."""
        with _lock:
            self._visitors.discard(visitor)
            if not self._visitors and _running.get(self.key) is self:
                del _running[self.key]

    def work_out(self, request: Request) -> Any:
        """Compute and cache this job's result, or one that it needs on the way."""
        try:
            self._reserve(request.size())
            result = request.compute(self._report)
        except KNNLabError as error:  # errors are cached too, or a bad file would be read again at every click
            result = copy.copy(error)  # the copy has no traceback
        with _lock:
            if _running.get(self.key) is self and request.is_kept:
                STORE.add(request.key, result, request.owners, request.parent, request.is_model)
        return result

    def _run(self, request: Request) -> None:
        _thread.job = self
        try:
            self.result = self.work_out(request)
        except Exception as error:
            self.result = error
        finally:
            self._leave_small_jobs()
            BUDGET.leave(self.turn)
            with _lock:
                if _running.get(self.key) is self:
                    del _running[self.key]
            self.done.set()
            memory.trim()

    def _reserve(self, size: int) -> None:
        if size > SMALL or self.turn.is_long:
            self._leave_small_jobs()
            BUDGET.admit(self.turn, size, self._wait_at)
            self.place = 0
            STORE.trim()
        elif not self._is_small and not self.turn.size:
            self._is_small = _SMALL_JOBS.acquire()

    def _leave_small_jobs(self) -> None:
        if self._is_small:
            self._is_small = False
            _SMALL_JOBS.release()

    def _wait_at(self, place: int) -> None:
        self.place, self._began = place, time.monotonic()
        if not self._visitors:
            raise AbandonedError

    def _report(self, share: float) -> None:
        self.share = share
        while self.turn.is_long and BUDGET.is_short_work_running and self._visitors:
            if self._given_way > _MOST_GIVEN_WAY * (time.monotonic() - self._began):
                break
            time.sleep(0.05)
            self._given_way += 0.05
        if not self._visitors:
            raise AbandonedError
