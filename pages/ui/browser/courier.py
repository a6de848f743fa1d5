"""The page's link to the browser's scripts: it confirms their gestures, and says what the tab should keep."""

from urllib.parse import urlencode

import streamlit as st

from pages.ui import link, state
from pages.ui.browser import assets
from pages.ui.choices import INLETS, File
from pages.ui.panels import uploads
from pages.ui.source import upload_limit


def draw() -> None:
    """Draw the hidden component that exchanges gestures, files and the saved state with the browser."""
    own = state.session()
    state.listen("stop", lambda _: own.visitor.stop_awaited_job())
    state.listen("lost", _hear_of_lost_file)
    state.listen("too large", _hear_of_large_file)
    in_use = {inlet: own.state.file_at(inlet) for inlet in INLETS if inlet != "file" or own.state.data == "upload"}
    missing = {inlet: file for inlet, file in in_use.items() if file and own.visitor.lacks(file.digest)}
    data = {
        "visitor": own.visitor.name,
        "heard": state.gestures_heard(),
        "restored": own.restored,
        "snapshot": link.to_snapshot(own.state),
        "checksums": [file.checksum for file in own.state.files],
        "missing": {inlet: {"checksum": file.checksum, "name": file.name} for inlet, file in missing.items()},
        "limit": upload_limit(),
    }
    with st.container(key="hidden-courier"):
        assets.component("courier")(data=data, key=state.COURIER, on_outbox_change=lambda: None)
        draw_history("history")
        if not own.has_scripts:
            assets.send_scripts()


def draw_history(key: str) -> None:
    """Tell the browser which entries its history should end with."""
    steps = [
        {"id": step.id, "address": urlencode(step.address, doseq=True)} for step in state.session().history.trail()
    ]
    assets.component("history")(data={"steps": steps, "heard": state.gestures_heard()}, key=key)


def _hear_of_lost_file(checksum: object) -> None:
    own = state.session()
    own.visitor.lost.update(file.digest for file in own.state.files if file.checksum == checksum)


def _hear_of_large_file(news: object) -> None:
    match news:
        case {"inlet": str(inlet), "name": str(name), "size": int(size)} if inlet in INLETS:
            uploads.adopt(inlet, File("", size, name))
