"""Who hears of each widget and gesture. A listener outlives its widget a little, because the browser may be behind."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

_RERUNS_KEPT = 20


@dataclass
class Listener:
    """The function that handles one widget or gesture, and what was last heard from it."""

    hear: Callable[[Any], None]
    is_slider: bool = False  # a run of moves is then one step of the history
    is_widget: bool = False  # the browser then repeats its value with every request
    reported: Any = None  # that value, as last heard
    first: Any = None  # the value with which the widget was first drawn
    drawn_in: int = 0  # the number of the rerun


class Listeners:
    """One session's listeners, by widget key or gesture target."""

    def __init__(self) -> None:
        self._by_name: dict[str, Listener] = {}
        self._finished_reruns = 0

    def get(self, name: str) -> Listener | None:
        return self._by_name.get(name)

    def add(self, name: str, listener: Listener) -> None:
        listener.drawn_in = self._finished_reruns
        self._by_name[name] = listener

    def widgets(self) -> list[str]:
        """Return the widgets' keys, newest first.

        A choice about a table is then heard before a move to another table.
        """
        return [name for name, listener in reversed(list(self._by_name.items())) if listener.is_widget]

    def end_rerun(self) -> None:
        """Forget the listeners that have not been drawn for a while."""
        self._finished_reruns += 1
        for name, listener in list(self._by_name.items()):
            if self._finished_reruns - listener.drawn_in > _RERUNS_KEPT:
                self._by_name.pop(name, None)
