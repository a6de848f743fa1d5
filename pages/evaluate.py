"""The verdict on the test rows, and the evidence behind it."""

import streamlit as st

from knn_core.analysis.linear import linear_score
from pages.ui import controls
from pages.ui.lab import THE_SPLIT
from pages.ui.navigation import current_lab
from pages.ui.panels import notices
from pages.ui.text import literal

lab = current_lab()
lab.table.target.required()
notices.draw(lab)
scores, score = lab.scores, lab.usual_score
verdict = literal(scores.verdict.removeprefix(f"{scores.tested_on} "))  # a notice has just said that
if scores.clearly_better:
    st.success(verdict)
else:
    st.warning(verdict)

rivals = {
    f"KNN: {score.title}": lab.sweep.curve(score)[lab.k - 1],
    "A linear model": lab.get(("linear",), "Fitting a line", lambda _: linear_score(lab.experiment, score), THE_SPLIT),
    lab.task.baseline_title: scores.usual_baseline,
}
with st.container(horizontal=True, gap="large", key="rivals"):
    for name, value in rivals.items():
        why = "Fitted on the same split. If it wins, KNN may be the wrong tool."
        shown = literal(score.written(value, lab.dataset.unit))
        st.metric(name, shown, help=why if "linear" in name else None, width="content")

tab, container = controls.tabs("tab", {title: title for title in lab.task.tabs})
with container:
    lab.task.tabs[tab](lab)
