"""One rerun, from the address to the page."""

import streamlit as st

from knn_core.errors import KNNLabError
from pages.ui import state
from pages.ui.browser import assets, keeper
from pages.ui.lab import Lab
from pages.ui.panels import notices, sidebar
from pages.ui.server.waiting import Waiter


def run(page: st.Page) -> None:
    state.follow_address()
    state.write_address()
    own = state.session()
    own.lab = lab = Lab(own.state, Waiter(own.visitor))
    own.visitor.keep_jobs(lab)
    own.visitor.keep_files(file.digest for file in own.state.files)
    try:
        st.logo(assets.LOGO, icon_image=assets.ICON, size="large")
        fill_in = sidebar.draw(lab, has_settings=page.title != "Learn")
        keeper.draw()
        fill_in()
        page.run()
    except (KNNLabError, MemoryError) as error:
        notices.problem(lab, error)
    finally:
        lab.waiter.finish()
    state.write_address()  # a page may have dropped a choice that no longer fits
