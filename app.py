"""KNN Lab: draws what every page shares, then runs the page."""

import streamlit as st

from pages.ui import navigation, text
from pages.ui.browser import assets
from pages.ui.server import memory

st.set_page_config(page_title="KNN Lab", page_icon=assets.ICON, layout="wide", initial_sidebar_state=270)
page = navigation.route()
assets.send()
memory.watch_for_departure()

# On a cold server the browser loads plotly.js while these load NumPy and Arrow.
from knn_core import KNNLabError  # noqa: E402
from pages.ui.panels import sidebar  # noqa: E402

sidebar.draw()
try:
    page.run()
except KNNLabError as error:
    st.error(text.literal(str(error)))
except MemoryError:
    st.error("The server is short of memory; try again in a moment, or with a smaller table.")
