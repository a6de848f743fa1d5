"""Being a guest in someone else's process: use only the cores it has, and leave BLAS as it was found."""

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
    """The cores this process may run on, or fewer if its container has a smaller CPU quota."""
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
    for folder in _control_groups(root):
        for files in (["cpu.max"], ["cpu.cfs_quota_us", "cpu.cfs_period_us"]):  # cgroups version 2, and 1
            with suppress(OSError, ValueError):  # no such file, or a quota of "max"
                quota, period = (int(word) for name in files for word in (folder / name).read_bytes().split())
                if quota > 0:
                    cores = min(cores, math.ceil(quota / period))
    return cores


def _control_groups(root: Path) -> Iterator[Path]:
    """The folders of this process's CPU control group and of those above it, any of which may set a quota."""
    with suppress(OSError):
        for line in os.fsdecode((root / "proc/self/cgroup").read_bytes()).splitlines():
            _, controllers, path = line.split(":", 2)
            if not controllers or "cpu" in controllers.split(","):
                group = Path(path.lstrip("/"))
                yield from (root / "sys/fs/cgroup" / controllers / part for part in (group, *group.parents))


CORES = usable_cores()

_changing = threading.RLock()
_in_force: set["BlasLimit"] = set()


class BlasLimit:
    """Holds BLAS to one thread, because the blocks of a search already fill the cores.

    The count may belong to the thread or to the whole process. One rule is safe for both, however searches
    overlap: whoever lowers it puts it back, and whoever finds it at one leaves it alone.
    """

    def __init__(self) -> None:
        self._lowered: dict[Any, int] = {}  # library -> the count it had

    def __enter__(self) -> Self:
        self.renew()
        return self

    def __exit__(self, *_: object) -> None:
        self.lift()

    def renew(self) -> None:
        """Lower the count, which another search may have put back in the meantime."""
        for library in _blas_libraries():
            if (count := library.get_num_threads() or 1) > 1:
                with _changing:
                    library.set_num_threads(1)
                    if library.get_num_threads() == 1:  # threadpoolctl may be obeying another thread
                        self._lowered[library] = count
                        _in_force.add(self)

    def lift(self) -> None:
        if not self._lowered:
            return
        with _changing:
            for library, count in self._lowered.items():
                library.set_num_threads(count)
            for library in self._lowered:
                if hasattr(library, "clear_controlling_thread"):  # or threadpoolctl would obey this thread alone
                    library.clear_controlling_thread()
            _in_force.discard(self)


@cache
def _blas_libraries() -> list[Any]:
    """Found at the first search, and not on import."""
    if hasattr(os, "register_at_fork"):
        os.register_at_fork(before=_changing.acquire, after_in_parent=_changing.release, after_in_child=_start_child)
    with _changing:
        return ThreadpoolController().select(user_api="blas").lib_controllers


def _start_child() -> None:
    """The parent's searches do not go on in a forked child, so none of them would lift its limit there."""
    for limit in list(_in_force):
        limit.lift()
    _changing.release()
