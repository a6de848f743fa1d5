"""A rerun's side of a job: start it or join it, show its progress, and hand over its result."""

import copy
import time
from typing import Any

import streamlit as st

from knn_core.errors import KNNLabError
from pages.ui.server.budget import Turn
from pages.ui.server.jobs import BUDGET, STORE, AbandonedError, Job, Request
from pages.ui.server.visitors import Interest, Visitor

_QUIET_SECONDS, _TICK_SECONDS = 0.4, 0.25
_MISSING = object()


class StoppedError(KNNLabError):
    """The visitor has stopped a job that the page needs."""


class Waiter:
    """A Waiter fetches results for one rerun, and shows a progress bar while it waits."""

    def __init__(self, visitor: Visitor) -> None:
        self.visitor, self._bar = visitor, st.container(key="progress").empty()
        self._quiet_until = time.monotonic() + _QUIET_SECONDS
        self._turn, self.is_finished = Turn(), False

    def finish(self) -> None:
        """Mark the rerun as over. Only a download may still ask for a result, and that has no page to draw on."""
        self._give_up_turn()
        self.is_finished = True

    def result(self, request: Request, is_long: bool = False) -> Any:
        """Return the result from the cache or from a job. An error of the job is raised here."""
        result = STORE.get(request.key, _MISSING)
        if result is _MISSING:
            outer = Job.on_this_thread()
            result = outer.work_out(request) if outer else self._from_a_job(request, is_long)
        while isinstance(result, AbandonedError):  # an earlier and a later rerun overlap, and one let go of it
            if not self.is_finished:
                self._bar.empty()  # ends this rerun if it is the earlier one
            result = self._from_a_job(request, is_long)
        if isinstance(result, KNNLabError):
            raise copy.copy(result)  # raising the stored error itself would keep this rerun's frames alive
        if isinstance(result, Exception):
            raise result
        return result

    def _from_a_job(self, request: Request, is_long: bool) -> Any:
        if request.key == self.visitor.stopped:
            raise StoppedError(f"Stopped: {request.doing.lower()}.")
        turn = Turn(is_long, users=0) if is_long or self.is_finished else self._turn
        job = Job.shared(request, turn, self.visitor.name)
        if job.turn is not self._turn:  # it may be queueing for the very room that this rerun holds
            self._give_up_turn()
        if self.is_finished:
            job.done.wait()
            return job.result
        self.visitor.follow(request.name, Interest(job, request.holds_for))
        self.visitor.awaited, shown = request.name, False
        # Drawing the bar is also the moment when Streamlit ends a rerun that is no longer wanted.
        while not job.done.wait(max(self._quiet_until - time.monotonic(), _TICK_SECONDS)):
            doing = f"Waiting for room on the server: number {job.place} in line" if job.place else request.doing
            self._bar.progress(min(job.share, 1.0), f"{doing}. Faded results are old.")
            shown = True
        self.visitor.finished(request.name, job)
        if shown:
            self._bar.empty()
        return job.result

    def _give_up_turn(self) -> None:
        BUDGET.leave(self._turn)
        self._turn = Turn(ticket=self._turn.ticket)
