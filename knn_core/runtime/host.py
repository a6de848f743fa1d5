"""Counts the usable CPU cores, and limits the threads of BLAS, the library that multiplies NumPy's matrices.

The process belongs to the user's program, so every change to BLAS is undone afterwards.
"""

import math
import os
import threading
from collections.abc import Iterator
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Any, Self

from threadpoolctl import ThreadpoolController


def usable_cores(root: Path = Path("/")) -> int:
    """Count the cores that this process may use, allowing for a container's CPU quota."""
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
    for folder in _control_groups(root):
        for files in (["cpu.max"], ["cpu.cfs_quota_us", "cpu.cfs_period_us"]):  # cgroups v2, then v1
            with suppress(OSError, ValueError):  # the file may be missing, or the quota may be "max"
                words = [word for name in files for word in (folder / name).read_bytes().split()]
                quota, period = map(int, words)
                if quota > 0:
                    cores = min(cores, math.ceil(quota / period))
    return cores


def _control_groups(root: Path) -> Iterator[Path]:
    """Yield the folders of this process's CPU control group and its parents. Any may set a quota."""
    with suppress(OSError):
        for line in os.fsdecode((root / "proc/self/cgroup").read_bytes()).splitlines():
            _, controllers, path = line.split(":", 2)
            if not controllers or "cpu" in controllers.split(","):
                group = Path(path.lstrip("/"))
                yield from (root / "sys/fs/cgroup" / controllers / part for part in (group, *group.parents))


CORES = usable_cores()

_lock = threading.RLock()
_active_limits: set["BlasLimit"] = set()


class BlasLimit:
    """A context manager that holds BLAS to one thread, because the blocks of a search already fill the cores.

    The count may belong to the thread or to the whole process. One rule is safe for both, however searches
    overlap: whoever lowers it puts it back, and whoever finds it at one leaves it alone.
    """

    def __init__(self) -> None:
        self._lowered: dict[Any, int] = {}  # the count that each lowered library had before

    def __enter__(self) -> Self:
        self.renew()
        return self

    def __exit__(self, *_: object) -> None:
        self.lift()

    def renew(self) -> None:
        """Lower the thread count to one. Another search may have put it back since the last call."""
        for library in _blas_libraries():
            if (count := library.get_num_threads() or 1) > 1:
                with _lock:
                    library.set_num_threads(1)
                    if library.get_num_threads() == 1:  # threadpoolctl may be obeying another thread
                        self._lowered[library] = count
                        _active_limits.add(self)

    def lift(self) -> None:
        """Put back the thread counts that this limit lowered."""
        if not self._lowered:
            return
        with _lock:
            for library, count in self._lowered.items():
                library.set_num_threads(count)
            for library in self._lowered:
                if hasattr(library, "clear_controlling_thread"):  # or threadpoolctl would obey this thread alone
                    library.clear_controlling_thread()
            _active_limits.discard(self)


@cache
def _blas_libraries() -> list[Any]:
    """Find the loaded BLAS libraries. This waits for the first search, so that importing changes nothing."""
    if hasattr(os, "register_at_fork"):
        os.register_at_fork(before=_lock.acquire, after_in_parent=_lock.release, after_in_child=_start_child)
    with _lock:
        return ThreadpoolController().select(user_api="blas").lib_controllers


def _start_child() -> None:
    """Lift all limits in a forked child. The parent's searches do not go on there, so they never would."""
    for limit in list(_active_limits):
        limit.lift()
    _lock.release()
