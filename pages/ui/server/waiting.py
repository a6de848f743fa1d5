"""A rerun's side of a job: start it or join it, show its progress, and hand over its result."""

import time
from collections.abc import Callable, Hashable
from dataclasses import dataclass
from typing import Any, TypeVar

import streamlit as st

from knn_core.errors import KNNLabError
from knn_core.parallel import Progress
from pages.ui.server.jobs import STORE, Job
from pages.ui.server.visitors import Interest, Visitor

Value = TypeVar("Value")

_QUIET_SECONDS = 0.4
_MISSING = object()


class StoppedError(KNNLabError):
    """The visitor has stopped a job that the page needs."""


@dataclass(frozen=True)
class Request:
    name: Hashable
    key: Hashable
    doing: str
    owners: frozenset[str] = frozenset()  # none: all visitors share the result
    is_large: bool = False
    holds_for: Callable[[Any], bool] = lambda _: True


class Waiter:
    def __init__(self, visitor: Visitor) -> None:
        self.visitor, self._bar = visitor, st.container(key="progress").empty()
        self._quiet_until = time.monotonic() + _QUIET_SECONDS

    def is_asked_for(self, request: Request) -> bool:
        """Draws the request's button, unless its result is there or on its way."""
        if request.key in STORE or self.visitor.follows(request.key):
            return True
        slot = st.empty()
        if not slot.button(request.doing, icon=":material/play_arrow:"):
            return False
        slot.empty()
        self.visitor.stopped = None
        return True

    def result(self, request: Request, compute: Callable[[Progress], Value]) -> Value:
        result = STORE.get(request.key, _MISSING)
        if result is _MISSING:
            if request.key == self.visitor.stopped:
                raise StoppedError(f"Stopped: {request.doing.lower()}.")
            job = Job.shared(request.key, request.owners, compute, request.is_large, self.visitor.name)
            self.visitor.follow(request.name, Interest(job, request.holds_for))
            self._wait(job, request)
            result = job.result
        if isinstance(result, KNNLabError):
            raise type(result)(str(result))  # a fresh one, or the stored error would keep this rerun's frames alive
        if isinstance(result, Exception):
            raise result
        return result

    def _wait(self, job: Job, request: Request) -> None:
        """Drawing the bar is also the moment when Streamlit ends a rerun that is no longer wanted."""
        self.visitor.awaited, shown = request.name, False
        while not job.done.wait(max(self._quiet_until - time.monotonic(), 0.1)):
            doing = "Waiting for other visitors' large jobs" if job.is_waiting else request.doing
            self._bar.progress(min(job.share, 1.0), f"{doing}. Faded results are old.")
            shown = True
        self.visitor.awaited = None
        self.visitor.forget(request.name)
        if shown:
            self._bar.empty()
