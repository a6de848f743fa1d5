"""One rerun, from the visitor's gestures to the page."""

import streamlit as st

from knn_core.errors import KNNLabError
from pages.ui import state
from pages.ui.browser import assets, courier
from pages.ui.lab import Lab
from pages.ui.panels import notices, sidebar
from pages.ui.server.waiting import Waiter


def run(page: st.Page) -> None:
    state.hear()
    state.write_address()
    own = state.session()
    own.lab = lab = Lab(own.state, Waiter(own.visitor))
    own.visitor.keep_jobs(lab)
    own.visitor.keep_files(file.digest for file in own.state.files)
    try:
        courier.draw()
        st.logo(assets.LOGO, icon_image=assets.ICON, size="large")
        sidebar.draw(lab, has_settings=page.title != "Learn")
        page.run()
    except (KNNLabError, MemoryError) as error:
        notices.problem(lab, error)
    finally:
        lab.waiter.finish()
    if state.current() is not lab.state:  # the page has dropped a choice that no longer fits
        state.write_address()
        with st.container(key="hidden-history"):
            courier.draw_history("amended history")
    own.page = page.title
    own.listeners.end_rerun()
