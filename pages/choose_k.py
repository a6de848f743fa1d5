"""Cross-validation on the training rows: a K, and settings, that the test rows had no say in."""

import streamlit as st

from knn_core.analysis.scorer import score_each_k
from knn_core.origin.record import NOT_CHOSEN
from knn_core.tables.writing import records_csv
from pages.ui import controls
from pages.ui.browser.chart import chart
from pages.ui.figures.scores import validation_figure
from pages.ui.navigation import current_lab
from pages.ui.panels import curves, notices, tune
from pages.ui.text import literal

lab = current_lab()
lab.table.target.required()
notices.draw(lab)
folds, score = lab.folds, lab.score

with st.container(horizontal=True, vertical_alignment="center"):
    controls.buttons("folds")
    if "score" in lab.task.controls:
        controls.buttons("score", score.name)
    peek = controls.toggle("peek")

with st.container():
    if folds != lab.state.display.folds:
        st.caption("There is too little to deal into so many folds, so each row or group is left out in turn.")
    if result := lab.validation():
        with st.container(horizontal=True, vertical_alignment="center"):
            best, simplest = result.best_k, result.simplest_k
            figure = literal(score.written(result.best_score, result.unit))
            st.markdown(f"**K = {best}** does best on held-out training rows: **{figure}**.", width="content")
            controls.action(f"Use K = {best}", {"k": best}, type="primary")
            if simplest != best:
                why = "The smoothest boundary that is still within one standard error of the best."
                controls.action(f"Use the simplest, K = {simplest}", {"k": simplest}, help=why)
        test = None
        if peek and score.needs_shares:
            test = lab.get(
                ("test AUC",), "Scoring", lambda progress: score_each_k(lab.fitted, lab.fitted.test, score, progress)
            )
        elif peek:
            test = lab.sweep.curve(score)
        chart(
            validation_figure(result, lab.k, test, lab.tie_notes),
            "validation",
            "clamp(280px, 48vh, 600px)",
            curves.pick_k,
        )
        with st.container(horizontal=True, vertical_alignment="center"):
            notes = ["The band is ± one standard error. The test rows play no part in the choice."]
            if result.rows < len(lab.experiment.train):
                notes.insert(0, f"Scored on {result.rows:,} of the training rows.")
            if NOT_CHOSEN in lab.table.origin.ignored.values():
                notes.append("Features picked on these rows flatter this score; Evaluate has the test.")
            st.caption(" ".join(notes))
            if peek:
                table = lab.sweep.table()
                controls.download("Test score for each K", lambda: records_csv(table), "accuracy-by-k.csv")

tune.draw(lab, score)
