"""The queue for frames that are sent ahead. One batch is made at a time, so that they never crowd out a page."""

import itertools
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager

_tickets = itertools.count()
_waiting: set[tuple[int, int]] = set()
_changed = threading.Condition()
_is_taken = threading.Lock()


@contextmanager
def turn(frames_held: int, check: Callable[[], object]) -> Iterator[None]:
    """Wait for a turn. Whoever holds the fewest frames goes first, so everyone gets their nearest Ks early.

    `check` is called now and then, and may raise to give up.
    """
    place = frames_held, next(_tickets)
    with _changed:
        _waiting.add(place)
        try:
            while place != min(_waiting) or not _is_taken.acquire(blocking=False):
                _changed.wait(0.5)
                check()
        finally:
            _waiting.remove(place)
            _changed.notify_all()
    try:
        yield
    finally:
        with _changed:
            _is_taken.release()
            _changed.notify_all()
