"""The browser's side of a live K: it asks for batches of frames, and shows the one that the slider is on."""

from collections.abc import Callable

import streamlit as st

from pages.ui import state
from pages.ui.browser.assets import component


def follow_slider(
    name: str, k: int, most_k: int, last_sent: int, batch: int, answer: Callable[[int], str | None]
) -> None:
    """`name` stands for all that is on screen but K. `answer` gives a numbered batch of frames as JSON."""
    data = {"name": name, "k": k, "mostK": most_k, "lastSent": last_sent, "batch": batch}
    match (state.value_of("live") or {}).get("wants"):
        case {"name": asked, "number": int(number), "ticket": int(ticket)} if asked == name:
            data["answer"] = {"ticket": ticket, "frames": answer(number)}
    with st.container(key="hidden-live"):
        component("live")(data=data, key="live", on_wants_change=lambda: None)
