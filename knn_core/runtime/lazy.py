"""A value that is worked out when it is first asked for."""

import functools
from collections.abc import Callable
from contextlib import nullcontext
from typing import Any, TypeVar

Value = TypeVar("Value")


class cached_property(functools.cached_property[Value]):  # noqa: TID251
    """A property that is computed once, like `functools.cached_property`, but without its lock.

    Python 3.11 has one lock for all instances, so one visitor's slow result would hold up everyone's.
    """

    def __init__(self, work_out: Callable[[Any], Value]) -> None:
        super().__init__(work_out)
        vars(self)["lock"] = nullcontext()
