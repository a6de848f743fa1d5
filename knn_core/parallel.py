"""Run blocks of work on all cores. NumPy releases the GIL, so threads are enough."""

import os
import threading
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, contextmanager
from functools import cache
from typing import TypeVar

import numpy  # noqa: F401  (loads BLAS, which the controller below must find)
from threadpoolctl import ThreadpoolController

Block = TypeVar("Block")
Result = TypeVar("Result")

Progress = Callable[[float], None] | None
"""Called on the caller's thread with the share done so far. Raising from it cancels the work."""

CORES = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def part_of(progress: Progress, step: int, steps: int) -> Progress:
    """Report one of several equal steps as its share of the whole."""
    return None if progress is None else lambda done: progress((step + done) / steps)


def slices(count: int, size: int) -> list[slice]:
    """Cut range(count) into near-equal slices of at most `size` items."""
    pieces = -(-count // max(size, 1))
    return [slice(count * i // pieces, count * (i + 1) // pieces) for i in range(pieces)]


def run_blocks(work: Callable[[Block], Result], blocks: Sequence[Block], progress: Progress = None) -> list[Result]:
    """`[work(block) for block in blocks]`, with idle helper threads joining in.

    The caller works too and never waits for a helper to become free, so one visitor's long job cannot
    hold up another's, and nested calls cannot deadlock.
    """
    results: dict[int, Result] = {}
    waiting = iter(range(len(blocks)))
    stop = threading.Event()

    def take_blocks(report: Progress) -> None:
        try:
            while not stop.is_set() and (index := next(waiting, None)) is not None:
                results[index] = work(blocks[index])
                if report:
                    report(len(results) / len(blocks))
        finally:
            stop.set()

    with _SINGLE_THREADED_BLAS.held():
        helpers = [_helpers(os.getpid()).submit(take_blocks, None) for _ in range(min(CORES, len(blocks)) - 1)]
        try:
            take_blocks(progress)
        finally:
            for helper in helpers:
                if not helper.cancel():
                    helper.result()
    if progress:
        progress(1.0)
    return [results[index] for index in range(len(blocks))]


@cache
def _helpers(process: int) -> ThreadPoolExecutor:
    """One pool per process, because threads do not survive a fork."""
    return ThreadPoolExecutor(CORES - 1, thread_name_prefix=f"knn-{process}")


class _BlasLimit:
    """BLAS's thread count is process-wide: the first caller in lowers it and the last one out restores it."""

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._holders = 0
        self._restore = ExitStack()
        self._blas = ThreadpoolController().select(user_api="blas")

    @contextmanager
    def held(self) -> Iterator[None]:
        with self._lock:
            if not self._holders:
                self._restore.enter_context(self._blas.limit(limits=1))
            self._holders += 1
        try:
            yield
        finally:
            with self._lock:
                self._holders -= 1
                if not self._holders:
                    self._restore.close()


_SINGLE_THREADED_BLAS = _BlasLimit()
