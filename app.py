"""KNN Lab: draws what every page shares, then runs the page."""

import streamlit as st

from knn_core import KNNLabError
from pages.ui import navigation, sidebar, text

st.set_page_config(page_title="KNN Lab", page_icon=navigation.ICON, layout="wide", initial_sidebar_state=270)
page = navigation.route()
sidebar.draw()
try:
    page.run()
except KNNLabError as error:
    st.error(text.literal(str(error)))
