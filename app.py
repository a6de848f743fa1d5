"""KNN Lab: draws what every page shares, then runs the page."""

import streamlit as st

from pages.ui import navigation
from pages.ui.browser import assets
from pages.ui.server import memory  # noqa: F401  (it sets up the allocator, which must come before Arrow)

st.set_page_config(page_title="KNN Lab", page_icon=assets.ICON, layout="wide", initial_sidebar_state=270)
page = navigation.route()
assets.send()

# On a cold server the browser loads plotly.js while this loads NumPy and Arrow.
from pages.ui import frame  # noqa: E402

frame.run(page)
