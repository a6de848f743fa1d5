"""The verdict on the test rows, and the evidence behind it."""

import streamlit as st

from knn_core.analysis.linear import linear_score
from knn_core.analysis.measures import ACCURACY, SCORES
from pages.ui import controls
from pages.ui.lab import THE_SPLIT
from pages.ui.navigation import current_lab
from pages.ui.panels import confusion, curves, notices, robustness, take_away
from pages.ui.text import literal

lab = current_lab()
notices.draw(lab)
scores = lab.scores
(st.success if scores.beats_baseline else st.warning)(literal(scores.verdict))

score = lab.usual_score
linear = lab.get(("linear",), "Fitting a linear model", lambda _: linear_score(lab.experiment, score), THE_SPLIT)
rivals = {
    f"KNN, {SCORES[score].lower()}": lab.sweep.curve(score)[lab.k - 1],
    "A linear model": linear,
    "Majority class": scores.baseline if score == ACCURACY else 1 / len(scores.tested),
}
with st.container(horizontal=True, gap="large", key="rivals"):
    for name, value in rivals.items():
        why = "Linear discriminant analysis on the same split. If it wins, KNN may be the wrong tool."
        st.metric(name, f"{value:.1%}", help=why if "linear" in name else None, width="content")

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
