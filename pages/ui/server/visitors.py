"""What the server holds for each visitor, and when it lets go."""

import gc
import hashlib
import threading
import time
import uuid
from collections.abc import Callable, Hashable, Iterable
from dataclasses import dataclass
from typing import Any

from pages.ui.browser import internals
from pages.ui.server import memory
from pages.ui.server.jobs import STORE, Job

_GRACE = 0.75  # of the time for which Streamlit would let a visitor reconnect
_ROUND_SECONDS = 0.5

_present: dict[str, "Visitor"] = {}
_lock = threading.RLock()


@dataclass
class Interest:
    job: Job
    holds_for: Callable[[Any], bool]  # whether a Lab would still ask for this job


class Visitor:
    """Lives as long as the session does, so a brief loss of connection loses no result and stops no job."""

    def __init__(self) -> None:
        self.name, self.session = uuid.uuid4().hex, internals.session_id()
        self.last_seen = time.monotonic()
        self.awaited: Hashable = None  # the name of the job that the page is waiting for
        self.stopped: Hashable = None  # the key of the job that the visitor has stopped
        self._files: dict[str, bytes] = {}
        self._interests: dict[Hashable, Interest] = {}
        with _lock:
            if not _present:
                threading.Thread(target=_see_off, daemon=True).start()
            _present[self.name] = self

    def take(self, content: bytes) -> str:
        """Hold a file, and return its digest. Visitors who bring the same file share its bytes and its results."""
        digest = hashlib.sha256(content).hexdigest()
        with _lock:
            holder = next((other for other in _present.values() if digest in other._files), None)
            self._files[digest] = holder._files[digest] if holder else content
        return digest

    def lacks(self, digest: str) -> bool:
        return bool(digest) and digest not in self._files

    def content(self, digest: str) -> bytes:
        return self._files[digest]

    def keep_files(self, digests: Iterable[str]) -> None:
        """A file that nobody holds any more goes, with everything computed from it."""
        with _lock:
            for digest in self._files.keys() - set(digests):
                del self._files[digest]
                if not any(digest in other._files for other in _present.values()):
                    STORE.release(digest)
                    memory.trim()

    def follow(self, name: Hashable, interest: Interest) -> None:
        """A visitor follows one job of each name."""
        if name in self._interests and self._interests[name].job is not interest.job:
            self.forget(name)
        self._interests[name] = interest

    def follows(self, key: Hashable) -> bool:
        return any(interest.job.key == key for interest in list(self._interests.values()))

    def keep_jobs(self, lab: Any) -> None:
        """Jobs go on for as long as their inputs stay, whatever else changes and whichever page is open."""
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
    """Runs for as long as anyone is here."""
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
