"""The verdict on the test rows, and the evidence behind it."""

import streamlit as st

from knn_core.analysis.linear import linear_score
from knn_core.analysis.measures import ACCURACY, TITLES, written
from knn_core.tasks.class_results import Scores
from pages.ui import controls
from pages.ui.choices import TABS
from pages.ui.lab import THE_SPLIT
from pages.ui.navigation import current_lab
from pages.ui.panels import confusion, curves, fit, notices, robustness, take_away
from pages.ui.text import literal

lab = current_lab()
lab.table.require_target()
notices.draw(lab)
scores, score = lab.scores, lab.usual_score
verdict = scores.verdict.removeprefix(f"{scores.tested_on} ")  # a notice has just said that
(st.success if scores.clearly_better else st.warning)(literal(verdict))

rivals = {
    f"KNN: {TITLES[score]}": lab.sweep.curve(score)[lab.k - 1],
    "A linear model": lab.get(("linear",), "Fitting a line", lambda _: linear_score(lab.experiment, score), THE_SPLIT),
}
titles = dict(zip(TABS, TABS, strict=True))
if isinstance(scores, Scores):
    rivals["Majority class"] = scores.baseline if score == ACCURACY else scores.balanced_baseline
else:
    rivals["Always guessing the mean"], titles["Classes"] = scores.baseline, "Errors"
    del titles["Curves"]
with st.container(horizontal=True, gap="large", key="rivals"):
    for name, value in rivals.items():
        why = "Fitted on the same split. If it wins, KNN may be the wrong tool."
        shown = literal(written(score, value, lab.dataset.unit))
        st.metric(name, shown, help=why if "linear" in name else None, width="content")

tab, container = controls.tabs("tab", titles)
with container:
    if tab == "Classes":
        confusion.draw(lab, scores) if isinstance(scores, Scores) else fit.draw(lab, scores)
    elif tab == "Curves":
        curves.draw(lab, lab.sweep.scores(lab.k))
    elif tab == "Features":
        robustness.importance(lab)
    elif tab == "Reshuffles":
        robustness.reshuffles(lab)
    else:
        take_away.draw(lab)
