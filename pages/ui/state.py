"""The visitor's State, kept between reruns and mirrored in the address. No other module touches either."""

from collections import deque
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING, Any

import streamlit as st

from pages.ui import link
from pages.ui.browser import internals
from pages.ui.choices import File, State, Table
from pages.ui.server.visitors import Visitor

if TYPE_CHECKING:
    from pages.ui.lab import Lab

_STEP = "at"  # a link cannot hold choices about private data, so it holds a number by which Back finds them
_STEPS_KEPT = 200


@dataclass
class Session:
    state: State
    visitor: Visitor = field(default_factory=Visitor)
    lab: "Lab | None" = None
    restored: bool = False  # the browser has handed over what it kept
    renewals: dict[str, int] = field(default_factory=dict)
    addresses: deque[link.Params] = field(default_factory=lambda: deque(maxlen=30))  # the last ones written
    reruns: int = 0
    step: int = 0
    steps: dict[int, tuple[str, File | None, Table]] = field(default_factory=dict)


def session() -> Session:
    if "session" not in st.session_state:
        params = _address()
        st.session_state.session = Session(link.from_link(params), step=_step_in(params))
        st.session_state.session.addresses.append(params)
    found: Session = st.session_state.session
    return found


def current() -> State:
    return session().state


def change(**values: Any) -> None:
    update(lambda state: state.changed(**values))


def update(how: Callable[[State], State]) -> None:
    session().state = how(current())


def restore(snapshot: object) -> None:
    """Take back what the browser kept, after a reload or on a new server."""
    own = session()
    if not own.restored:
        own.state, own.restored = link.from_snapshot(snapshot, own.state), True
        own.steps.clear()


def follow_address() -> None:
    """Back and Forward change the state. A rerun may also bring a slightly old address, or none after a page link."""
    own, params = session(), _address()
    own.reruns += 1
    if not internals.came_by_history() and (not params or params in own.addresses):
        return
    own.state, own.step = link.from_link(params, own.state), _step_in(params)
    own.addresses.append(params)
    data, file, table = own.steps.get(own.step, ("", None, Table()))
    if (data, file) == (own.state.data, own.state.file):
        files = {"test_file": own.state.table.test_file, "new_file": own.state.table.new_file}
        if all(getattr(table, inlet) == second for inlet, second in files.items()):  # Back never removes a file
            own.state = replace(own.state, tables={**own.state.tables, data: table})


def write_address() -> None:
    """One write for each change, so that each is one step of the browser's history."""
    own, params = session(), link.to_link(current())
    if own.state.private:
        now = own.state.data, own.state.file, own.state.table
        if own.steps.setdefault(own.step, now) != now:
            own.step = max(own.steps) + 1
            own.steps[own.step] = now
            own.steps.pop(own.step - _STEPS_KEPT, None)
        params |= {_STEP: [str(own.step)]} if own.step else {}
    # On arrival the address stays as it is: the script that tidies the history is not running yet.
    if params != _address() and own.reruns > 1:
        st.query_params.from_dict(params)
        own.addresses.append(params)


def control(name: str, value: Any, on_change: Callable[[Any], None]) -> dict[str, Any]:
    """Arguments for a widget that shows `value` and reports a change, so that it holds no state of its own.

    The browser sends every widget's value with every request, and may be a rerun behind. So a widget whose value was
    changed from elsewhere is replaced, and a widget that only repeats itself is not heard.
    """
    if st.session_state.get(renewed_key(name), value) != value:
        renew(name)
    st.session_state.setdefault(renewed_key(name), value)

    def hear(reported: Any) -> None:
        nonlocal value
        if reported != value:
            value = reported
            on_change(reported)

    return report(renewed_key(name), hear)


def report(key: str, on_change: Callable[[Any], None]) -> dict[str, Any]:
    """Arguments for a widget whose value cannot be set."""
    return {"key": key, "on_change": lambda: on_change(value_of(key))}


def value_of(key: str) -> Any:
    return st.session_state.get(key)


def renewed_key(name: str) -> str:
    """A key that stays the same until `renew` empties its widget."""
    count = session().renewals.get(name, 0)
    return f"{name}-{count}" if count else name


def renew(name: str) -> None:
    session().renewals[name] = session().renewals.get(name, 0) + 1


def _address() -> link.Params:
    return {name: st.query_params.get_all(name) for name in st.query_params}


def _step_in(params: link.Params) -> int:
    text = params.get(_STEP, ["0"])[-1]
    return int(text) if text.isascii() and text.isdigit() and len(text) < 9 else 0
