"""The verdict on the test rows, and the evidence behind it."""

import streamlit as st

from pages.ui import controls
from pages.ui.navigation import current_lab
from pages.ui.panels import confusion, curves, notices, robustness, take_away
from pages.ui.text import literal

lab = current_lab()
notices.draw(lab)
scores = lab.scores
(st.success if scores.beats_baseline else st.warning)(literal(scores.verdict))

tab, container = controls.tabs("tab")
with container:
    if tab == "Classes":
        confusion.draw(lab, scores)
    elif tab == "Curves":
        curves.draw(lab, scores)
    elif tab == "Features":
        robustness.importance(lab)
    elif tab == "Reshuffles":
        robustness.reshuffles(lab)
    else:
        take_away.draw(lab)
