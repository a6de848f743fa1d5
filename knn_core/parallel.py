"""Run blocks of work on all cores. NumPy releases the GIL, so threads are enough."""

import os
import threading
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import cache
from typing import TypeVar

import numpy as np
from threadpoolctl import ThreadpoolController

Block = TypeVar("Block")
Result = TypeVar("Result")

Progress = Callable[[float], None] | None
"""Called on the caller's thread with the share done so far. Raising from it cancels the work."""

CORES = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1

# glibc hands freed memory back to the system, and takes page faults to get it again, until it has seen one
# large block freed. Those faults are 40% of a small search. This block is never touched, so it costs nothing.
np.empty(6 << 20, np.uint8)


def part_of(progress: Progress, step: int, steps: int) -> Progress:
    """Report one of several equal steps as its share of the whole."""
    return None if progress is None else lambda done: progress((step + done) / steps)


def slices(count: int, size: int) -> list[slice]:
    """Cut range(count) into near-equal slices of at most `size` items."""
    pieces = -(-count // max(size, 1))
    return [slice(count * i // pieces, count * (i + 1) // pieces) for i in range(pieces)]


def in_halves(attempt: Callable[[slice], Result | None], block: slice) -> Iterator[tuple[slice, Result]]:
    """Work through a block, in ever smaller pieces whenever `attempt` finds one too large and returns None."""
    start, size = block.start, block.stop - block.start
    while start < block.stop:
        piece = slice(start, min(start + size, block.stop))
        if (result := attempt(piece)) is None:
            size = (piece.stop - start) // 2
        else:
            yield piece, result
            start = piece.stop


def run_blocks(work: Callable[[Block], Result], blocks: Sequence[Block], progress: Progress = None) -> list[Result]:
    """`[work(block) for block in blocks]`, with idle helper threads joining in.

    The caller works too and never waits for a helper to become free, so one visitor's long job cannot
    hold up another's, and nested calls cannot deadlock.
    """
    results: dict[int, Result] = {}
    waiting = iter(range(len(blocks)))
    stopped = False

    def take_blocks(report: Progress) -> None:
        nonlocal stopped
        try:
            while not stopped and (index := next(waiting, None)) is not None:
                results[index] = work(blocks[index])
                if report:
                    report(len(results) / len(blocks))
        finally:
            stopped = True

    with _SINGLE_THREADED_BLAS:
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
        self._lock, self._holders = threading.Lock(), 0
        self._libraries = ThreadpoolController().select(user_api="blas").lib_controllers
        self._before: list[int] = []

    def __enter__(self) -> None:
        with self._lock:
            self._holders += 1
            if self._holders == 1:
                self._before = [library.get_num_threads() for library in self._libraries]
                self._set([1] * len(self._before))

    def __exit__(self, *_: object) -> None:
        with self._lock:
            self._holders -= 1
            if not self._holders:
                self._set(self._before)

    def _set(self, counts: list[int]) -> None:
        for library, count in zip(self._libraries, counts, strict=True):
            library.set_num_threads(count)


_SINGLE_THREADED_BLAS = _BlasLimit()
