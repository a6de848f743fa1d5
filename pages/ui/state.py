"""The visitor's State, kept between reruns and mirrored in the address. No other module touches either.

Streamlit may stop a rerun at any moment, and with it a widget's callback. So nothing here relies on callbacks. Each
rerun starts with `hear`, which applies whatever the browser has said that no earlier rerun has dealt with.
"""

import copy
import hashlib
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from contextvars import ContextVar
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any
from urllib.parse import parse_qs

import streamlit as st

from knn_core.errors import KNNLabError
from pages.ui import link
from pages.ui.choices import State
from pages.ui.history import History
from pages.ui.listeners import Listener, Listeners
from pages.ui.server.visitors import Visitor

if TYPE_CHECKING:
    from pages.ui.lab import Lab

COURIER = "courier"
"""The key of the component whose value holds the browser's gestures."""

Handler = Callable[[Any], None]


@dataclass
class Session:
    """Everything that is kept for one browser tab between reruns."""

    state: State
    history: History
    visitor: Visitor = field(default_factory=Visitor)
    listeners: Listeners = field(default_factory=Listeners)
    lab: "Lab | None" = None
    page: str = ""  # the title of the one that was drawn last
    next_page: str | None = None  # the name of the one that a gesture has asked for
    heard: int = 0  # the number of the browser's last gesture that was applied
    has_scripts: bool = False  # the browser's scripts have spoken, so they need not be sent again
    restored: bool = False  # the browser has handed over what it kept
    renewals: dict[str, int] = field(default_factory=dict)
    lock: "threading.RLock" = field(default_factory=threading.RLock)  # an old rerun may overlap with a new one


_held: ContextVar[Session | None] = ContextVar("held", default=None)


def session() -> Session:
    if held := _held.get():
        return held
    if "session" not in st.session_state:
        state = link.from_link(_address())
        st.session_state.session = Session(state, History(state))
    found: Session = st.session_state.session
    return found


def current() -> State:
    return session().state


def change(**values: object) -> None:
    """Make these choices, and reset the earlier ones that no longer mean anything."""
    update(lambda state: state.changed(**values))


def update(how: Callable[[State], State]) -> None:
    own = session()
    with own.lock:
        own.state = how(own.state)


def write_address() -> None:
    """Write the State into the page's address.

    Streamlit passes the address on to a hosting page, and to the next session after an outage.
    """
    own = session()
    with own.lock:
        own.history.amend(own.state)
    # On arrival the address is left alone, because the script that keeps the history is not running yet.
    if own.history.now.address != _address() and own.page:
        st.query_params.from_dict(own.history.now.address)


def hear() -> None:
    """Apply the browser's new gestures in their order, and then the widgets that have changed."""
    own = session()
    with own.lock:
        widgets = {key: st.session_state[key] for key in own.listeners.widgets() if key in st.session_state}
        outbox = (value_of(COURIER) or {}).get("outbox")
        with _holding(own):
            match outbox:
                case {"visitor": own.visitor.name, "gestures": list(gestures)}:
                    own.has_scripts = True
                    for gesture in gestures:
                        _hear_gesture(own, gesture, widgets)
            _hear_widgets(own, widgets)


def gestures_heard() -> int:
    """Return the number of the last gesture that the current state includes."""
    return session().heard


def listen(name: str, handler: Handler, is_slider: bool = False) -> str:
    """Have the handler hear of the gestures with this target. Returns the target."""
    session().listeners.add(name, Listener(handler, is_slider))
    return name


def listen_on_table(name: str, handler: Handler) -> str:
    """As `listen`, for gestures that mean nothing once another table is shown."""
    return listen(f"{name} {short_hash(current().data, current().file)}", on_this_table(handler))


def on_this_table(handler: Handler) -> Handler:
    """Wrap a handler so that it runs only while the current table is shown.

    On a slow connection, a choice about one table can arrive after the move to another. It is then ignored.
    """
    table = current().data, current().file

    def guarded(value: Any) -> None:
        if (current().data, current().file) == table:
            handler(value)

    return guarded


def press(name: str) -> None:
    """Handle a button press from a client that does not run our scripts."""
    own = session()
    with own.lock, _holding(own):
        _pass_on(own, name, None)


def control(name: str, value: Any, on_change: Handler, is_slider: bool = False, ignores_order: bool = False) -> str:
    """Return the key for a widget that shows `value` and reports a change, so that it holds no state of its own.

    The browser sends every widget's value with every request, and may be a rerun behind. So a widget whose value was
    changed from elsewhere is replaced, and a widget that only repeats itself is not heard. With `ignores_order`, the
    value is a list, and a widget that has the same entries in another order is left as it is.
    """
    listeners = session().listeners
    known = listeners.get(renewed_key(name))
    if known and ignores_order and sorted(known.reported) == sorted(value):
        value = known.reported
    if known and known.reported != value:
        renew(name)
        known = None
    first = known.first if known else value
    listeners.add(key := renewed_key(name), Listener(on_change, is_slider, True, value, first))
    return key


def first_value(key: str) -> Any:
    """Return the value with which this control was first drawn."""
    listener = session().listeners.get(key)
    return listener.first if listener else None


def report(key: str, on_change: Handler) -> str:
    """Return the key for a widget whose value cannot be set, such as an uploader."""
    listeners = session().listeners
    known = listeners.get(key)
    listeners.add(key, Listener(on_change, is_widget=True, reported=known.reported if known else None))
    return key


def value_of(key: str) -> Any:
    return st.session_state.get(key)


def renewed_key(name: str) -> str:
    """Return a key that stays the same until `renew` empties its widget."""
    count = session().renewals.get(name, 0)
    return f"{name}-{count}" if count else name


def renew(name: str) -> None:
    """Give a widget a new key, so that Streamlit replaces it with a fresh one."""
    session().renewals[name] = session().renewals.get(name, 0) + 1


def short_hash(*parts: object) -> str:
    """Return a name for these values that gives nothing about them away, and fits in a key."""
    return hashlib.sha256(repr(parts).encode()).hexdigest()[:16]


@contextmanager
def _holding(own: Session) -> Iterator[None]:
    """Let `session` answer without reading Streamlit's session state.

    Streamlit stops an unwanted rerun when that state is read.
    """
    token = _held.set(own)
    try:
        yield
    finally:
        _held.reset(token)


def _hear_gesture(own: Session, gesture: object, widgets: dict[str, Any]) -> None:
    match gesture:
        case {"number": int(number), "target": str(target), "value": value, "slider": slider} if number > own.heard:
            own.heard = number
        case _:
            return
    match slider:  # a move of K that came before the gesture is applied before it
        case {"key": str(key), "k": int(k)}:
            _hear_widgets(own, {key: k})
    match target, value:
        case "widgets", _:
            _hear_widgets(own, widgets)
        case "history", {"step": str(step), "address": str(address), "isFromSpare": bool(is_undo)}:
            own.state = own.history.jump(own.state, step, parse_qs(address, keep_blank_values=True), is_undo)
        case "restore", snapshot if not own.restored:
            own.state, own.restored = link.from_snapshot(snapshot, own.state), True
            own.history.amend(own.state)
        case _:
            _pass_on(own, target, value)


def _hear_widgets(own: Session, values: dict[str, Any]) -> None:
    for key, value in values.items():
        listener = own.listeners.get(key)
        if listener and listener.is_widget and value != listener.reported:
            listener.reported = copy.deepcopy(value) if isinstance(value, dict | list) else value
            _pass_on(own, key, value)


def _pass_on(own: Session, name: str, value: Any) -> None:
    if listener := own.listeners.get(name):
        with suppress(KNNLabError):  # what it needed has gone since it was drawn, and the page says why
            listener.hear(value)
        own.history.record(own.state, f"{own.page} {name}" if listener.is_slider else None)


def _address() -> link.Params:
    return {name: st.query_params.get_all(name) for name in st.query_params}
