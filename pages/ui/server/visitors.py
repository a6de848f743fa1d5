"""What the server holds for each visitor, and when it lets go."""

import gc
import threading
import time
import uuid
from collections.abc import Callable, Hashable, Iterable
from dataclasses import dataclass
from typing import Any

from pages.ui.browser import internals
from pages.ui.server import files, memory
from pages.ui.server.jobs import STORE, Job

_GRACE = 0.75  # of the time for which Streamlit would let a visitor reconnect
_ROUND_SECONDS = 0.5

_present: dict[str, "Visitor"] = {}
_lock = threading.RLock()


@dataclass
class Interest:
    """A job that a visitor follows."""

    job: Job
    holds_for: Callable[[Any], bool]  # whether a Lab would still ask for this job


class Visitor:
    """A Visitor holds one session's files and jobs.

    It lives as long as the session does, so a brief loss of connection loses no result and stops no job.
    """

    def __init__(self) -> None:
        self.name, self.session = uuid.uuid4().hex, internals.session_id()
        self.last_seen = time.monotonic()
        self.awaited: Hashable = None  # the name of the job that the page is waiting for
        self.stopped: Hashable = None  # the key of the job that the visitor has stopped
        self.turned_away: str | None = None  # the digest of a file for which there was no room
        self.lost: set[str] = set()  # the digests of files that the browser could not hand back
        self.asked: Hashable = None  # the key of the job whose button the visitor has just pressed
        self._interests: dict[Hashable, Interest] = {}
        with _lock:
            if not _present:
                threading.Thread(target=_see_off, daemon=True).start()
            _present[self.name] = self

    def take(self, content: bytes) -> str:
        """Hold a file if there is room, and return its digest."""
        digest = files.hold(content, self.name)
        self.turned_away = None if self.file(digest) else digest
        return digest

    def file(self, digest: str) -> files.HeldFile | None:
        return files.held_by(self.name, digest)

    def lacks(self, digest: str) -> bool:
        """Return whether the browser should send this file again."""
        return digest not in ("", self.turned_away, *self.lost) and not self.file(digest)

    def keep_files(self, digests: Iterable[str]) -> None:
        files.keep_only(self.name, set(digests))

    def follow(self, name: Hashable, interest: Interest) -> None:
        """Follow a job. A visitor follows one job of each name."""
        if name in self._interests and self._interests[name].job is not interest.job:
            self.forget(name)
        self._interests[name] = interest
        if self.asked == interest.job.key:
            self.asked = None

    def ask_for(self, key: Hashable) -> None:
        self.asked, self.stopped = key, None

    def wants(self, key: Hashable) -> bool:
        """Whether the visitor has asked for this job, or is waiting for it."""
        return key == self.asked or self.follows(key)

    def finished(self, name: Hashable, job: Job) -> None:
        """Stop following a job that has ended.

        A later rerun may follow another job of this name by now, and that one stays.
        """
        if (interest := self._interests.get(name)) and interest.job is job:
            self.awaited = None
            self.forget(name)

    def follows(self, key: Hashable) -> bool:
        return any(interest.job.key == key for interest in list(self._interests.values()))

    def keep_jobs(self, lab: Any) -> None:
        """Abandon the jobs that this Lab no longer needs.

        Jobs go on for as long as their inputs stay, whatever else changes and whichever page is open.
        """
        for name, interest in list(self._interests.items()):
            if interest.job.done.is_set() or not interest.holds_for(lab):
                self.forget(name)

    def stop_awaited_job(self) -> None:
        if interest := self._interests.get(self.awaited):
            self.stopped = interest.job.key
            self.forget(self.awaited)

    def resume(self) -> None:
        self.stopped = None

    def leave(self) -> None:
        for name in list(self._interests):
            self.forget(name)
        self.keep_files(())
        STORE.release(self.name)

    def forget(self, name: Hashable) -> None:
        if interest := self._interests.pop(name, None):
            interest.job.abandon(self.name)


def _see_off() -> None:
    """Release the files and jobs of visitors who have left. This runs for as long as anyone is here."""
    while True:
        time.sleep(_ROUND_SECONDS)
        for visitor in list(_present.values()):
            if internals.is_connected(visitor.session):
                visitor.last_seen = time.monotonic()
            elif time.monotonic() - visitor.last_seen > _GRACE * internals.reconnect_seconds():
                internals.end_session(visitor.session)
                visitor.leave()
                memory.later(gc.collect)
                with _lock:
                    del _present[visitor.name]
                    if not _present:
                        return
