"""One memory budget for all visitors' files, results and working space, and the queue for that space.

Work runs in a turn. A rerun keeps its turn from its first large job to its end, so a page that has begun is finished
before the next visitor's begins. Long jobs, the ones behind a button, queue apart and give way to the rest.
"""

import threading
import time
from collections.abc import Callable
from dataclasses import dataclass, field

_TURNS_AT_ONCE = 2  # of each kind; more would only share the same cores
_FOR_FILES, _FOR_RESULTS = 0.3, 0.35  # of the budget: the most for files, and the least for results
_MOST_FOR_RESULTS = 0.5  # many small results leave gaps in the heap, and take more memory than their sum


@dataclass(eq=False)
class Turn:
    """A claim on working memory, shared by a rerun and its jobs."""

    is_long: bool = False
    ticket: float = field(default_factory=time.monotonic)
    size: int = 0  # the working space that it holds
    users: int = 1  # the rerun, and its jobs


class Budget:
    """The server's memory in bytes, and the queue of turns that wait for some of it."""

    def __init__(self, size: int) -> None:
        self.size, self.files = size, 0
        self._running: set[Turn] = set()
        self._queue: set[Turn] = set()
        self._changed = threading.Condition()

    @property
    def room_for_results(self) -> float:
        return min(max(self._free(), _FOR_RESULTS * self.size), _MOST_FOR_RESULTS * self.size)

    @property
    def is_short_work_running(self) -> bool:
        return any(not turn.is_long for turn in self._running - self._queue)

    def take_file(self, size: int) -> bool:
        """Reserve room for a file, and return whether there was enough. A negative size gives room back."""
        with self._changed:
            if size > 0 and self.files + size > _FOR_FILES * self.size:
                return False
            self.files += size
            self._changed.notify_all()
            return True

    def admit(self, turn: Turn, size: int, waiting: Callable[[int], None]) -> None:
        """Wait until the turn holds this much. `waiting` is told its place in the queue, and may raise to give up."""
        with self._changed:
            self._queue.add(turn)
            try:
                while not self._may_start(turn, size):
                    waiting(1 + len(self._ahead_of(turn)))
                    self._changed.wait(0.25)
            finally:
                self._queue.discard(turn)
                self._changed.notify_all()
            turn.size = max(turn.size, size)
            self._running.add(turn)

    def join(self, turn: Turn) -> None:
        with self._changed:
            turn.users += 1

    def leave(self, turn: Turn) -> None:
        with self._changed:
            turn.users -= 1
            if not turn.users:
                self._running.discard(turn)
                self._changed.notify_all()

    def _free(self) -> int:
        with self._changed:
            return self.size - self.files - sum(turn.size for turn in self._running)

    def _ahead_of(self, turn: Turn) -> list[Turn]:
        return [other for other in self._queue if other.is_long == turn.is_long and other.ticket < turn.ticket]

    def _may_start(self, turn: Turn, size: int) -> bool:
        others = self._running - {turn}
        fits = size - turn.size <= self._free() - _FOR_RESULTS * self.size
        if turn in self._running:  # if all are waiting to grow, the oldest must
            return (
                size <= turn.size
                or fits
                or all(other in self._queue and other.ticket > turn.ticket for other in others)
            )
        alike = [other for other in others if other.is_long == turn.is_long]
        if self._ahead_of(turn) or len(alike) >= _TURNS_AT_ONCE:
            return False
        if turn.is_long and alike:  # a second long job must leave as much again for short ones
            return 2 * size <= self._free() - _FOR_RESULTS * self.size
        return fits or not others
