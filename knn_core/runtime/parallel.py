"""Run blocks of work on all cores. NumPy releases the GIL, so threads are enough."""

import math
import os
import threading
from collections.abc import Callable, Iterator, Sequence
from concurrent import futures
from contextlib import suppress
from functools import cache
from typing import TypeVar

import numpy as np

from knn_core.runtime.host import CORES, BlasLimit

Block = TypeVar("Block")
Result = TypeVar("Result")

Progress = Callable[[float], None] | None
"""Called on the caller's thread with the share done so far. It may pause the work, or cancel it by raising."""

_PAUSE_SECONDS = 0.02


class BlockTooLargeError(Exception):
    """Raised when a block needs too much memory at once. `in_halves` then tries a smaller one."""


def part_of(progress: Progress, step: int, steps: int) -> Progress:
    """Return a progress function for step number `step`, counted from 0, of `steps` equal steps."""
    if progress is None:
        return None
    return lambda done: progress((step + done) / steps)


def slices(count: int, size: int) -> list[slice]:
    """Cut range(count) into near-equal slices of at most `size` items."""
    return pieces(count, math.ceil(count / max(size, 1)))


def even_slices(count: int, size: int) -> list[slice]:
    """Cut range(count) as `slices` does, but give every core the same number if there is more than one."""
    needed = math.ceil(count / max(size, 1))
    if needed == 1:
        return pieces(count, 1)
    rounds = math.ceil(needed / CORES)
    return pieces(count, rounds * CORES)


def pieces(count: int, number: int) -> list[slice]:
    """Cut range(count) into this number of near-equal slices, or fewer if some would be empty."""
    number = min(number, count)
    return [slice(count * i // number, count * (i + 1) // number) for i in range(number)]


def in_halves(attempt: Callable[[slice], Result], block: slice) -> Iterator[Result]:
    """Yield the results of `attempt` on pieces of a block, halving the size whenever a piece is too large."""
    start, size = block.start, block.stop - block.start
    while start < block.stop:
        stop = min(start + size, block.stop)
        try:
            result = attempt(slice(start, stop))
        except BlockTooLargeError:
            size = (stop - start) // 2
        else:
            yield result
            start = stop


def run_blocks(work: Callable[[Block], Result], blocks: Sequence[Block], progress: Progress = None) -> list[Result]:
    """Compute `[work(block) for block in blocks]`, with idle helper threads joining in.

    The caller works too and never waits for a helper to become free, so one visitor's long job cannot
    hold up another's, and nested calls cannot deadlock. While `progress` pauses the work, the helpers go elsewhere.

    Args:
        work: a function of one block. It may be called from several threads at once.
        blocks: the pieces of the job.
        progress: a function that is called with the share of the work done so far.

    Returns:
        The result of each block, in order.
    """
    results: dict[int, Result] = {}
    waiting = iter(range(len(blocks)))
    stopped, not_reporting = False, threading.Event()
    not_reporting.set()

    def take_block(limit: BlasLimit) -> bool:
        if stopped or (number := next(waiting, None)) is None:
            return False
        limit.renew()
        results[number] = work(blocks[number])
        return True

    def help_out() -> None:
        nonlocal stopped
        try:
            with BlasLimit() as limit:
                while not_reporting.wait(_PAUSE_SECONDS) and take_block(limit):
                    pass
        except BaseException:
            stopped = True
            raise

    with BlasLimit() as limit:
        helpers = _start_helpers(help_out, min(CORES, len(blocks)) - 1)
        try:
            while take_block(limit):
                if progress:
                    not_reporting.clear()
                    progress(len(results) / len(blocks))
                    not_reporting.set()
                    # A helper leaves during a long pause, so new ones replace those that have left.
                    staying = [helper for helper in helpers if not helper.done() or helper.exception()]
                    helpers = staying + _start_helpers(help_out, len(helpers) - len(staying))
        finally:
            stopped = True
            for helper in helpers:
                if not helper.cancel():
                    helper.result()
    if progress:
        progress(1.0)
    return [results[number] for number in range(len(blocks))]


def _start_helpers(task: Callable[[], None], count: int) -> list[futures.Future[None]]:
    """Ask `count` threads of the pool to run `task`, and return the requests that the pool accepted.

    Once the main thread has ended, Python lets no pool start or take work. The caller then does every block itself.
    """
    helpers = []
    with suppress(RuntimeError):
        pool = _thread_pool(os.getpid())
        for _ in range(count):
            helpers.append(pool.submit(task))
    return helpers


@cache
def _thread_pool(process: int) -> futures.Executor:
    """Return the pool of this process. Each process needs its own, because threads do not survive a fork."""
    # glibc returns freed memory to the system, and pays page faults to get it back, until it has seen one large
    # block freed. Those faults are 40% of a small search. This block is never touched, so it costs nothing.
    np.empty(6 << 20, np.uint8)
    return futures.ThreadPoolExecutor(max(CORES - 1, 1), thread_name_prefix=f"knn-{process}")
