"""The visitor's own browser keeps their work for the life of the tab, and hands it back to a server that lacks it."""

from typing import Any

import streamlit as st

from knn_core.tables.limits import MEGABYTE, dashboard_limits
from pages.ui import link, state
from pages.ui.browser.assets import component
from pages.ui.choices import INLETS, File
from pages.ui.panels import uploads


def draw() -> None:
    own = state.session()
    in_use = {inlet: own.state.get(inlet) for inlet in INLETS if inlet != "file" or own.state.data == "upload"}
    data = {
        "visitor": own.visitor.name,
        "restored": own.restored,
        "snapshot": link.to_snapshot(own.state),
        "files": [file._asdict() for file in own.state.files if file.digest],
        "missing": {inlet: file._asdict() for inlet, file in in_use.items() if file and own.visitor.lacks(file.digest)},
        "limit": dashboard_limits().file_megabytes * MEGABYTE,
    }
    with st.container(key="hidden-keeper"):
        keeper = component("keeper", needs=("vault.js",))
        keeper(data=data, key="keeper", on_news_change=lambda: _hear(state.value_of("keeper").get("news")))


def _hear(news: Any) -> None:
    match news:
        case {"kind": "restore", "snapshot": snapshot}:
            state.restore(snapshot)
        case {"kind": "lost", "inlet": inlet} if inlet in INLETS:
            state.change(**{inlet: None})
        case {"kind": "too large", "inlet": inlet, "name": str(name), "size": int(size)} if inlet in INLETS:
            uploads.adopt(inlet, File("", size, name))
        case {"kind": "stop"}:
            state.session().visitor.stop_awaited_job()
