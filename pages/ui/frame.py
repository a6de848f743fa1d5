"""One rerun, from the visitor's gestures to the page."""

import streamlit as st

from knn_core.errors import KNNLabError
from pages.ui import navigation, state
from pages.ui.browser import assets, courier
from pages.ui.choices import DRAWING
from pages.ui.lab import Lab
from pages.ui.panels import goal, notices, sidebar
from pages.ui.server.waiting import Waiter
from pages.ui.tasks.lookup import TASK_PAGES


def run(page: st.Page) -> None:
    """Apply the visitor's gestures, draw what all pages share, and then run the page."""
    state.hear()
    state.write_address()
    own = state.session()
    if name := own.next_page:
        own.next_page = None
        st.switch_page(navigation.script_of(name))
    own.lab = lab = Lab(own.state, Waiter(own.visitor), TASK_PAGES)
    own.visitor.keep_jobs(lab)
    own.visitor.keep_files(file.digest for file in own.state.files)
    try:
        courier.draw()
        st.logo(assets.LOGO, icon_image=assets.ICON, size="large")
        sidebar.draw(lab, has_settings=page.title != "Learn")
        with st.container(key="slot-goal"):
            if page.title != "Learn" and lab.state.data != DRAWING and (lab.source.files or page.title != "Playground"):
                goal.draw(lab)
        if lab.source.files and page.title not in ("Learn", "Data"):
            lab.table.require_settled_label()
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
