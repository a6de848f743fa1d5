"""Cross-validation on the training rows: a K, and settings, that the test rows had no say in."""

import math
from dataclasses import replace

import streamlit as st

from knn_core.analysis.measures import AUC, SCORES, score_each_k
from knn_core.analysis.tuning import compare_settings
from knn_core.settings import DECLARED
from knn_core.tables.writing import records_csv
from pages.ui import controls
from pages.ui.browser.chart import chart
from pages.ui.figures.scores import validation_figure
from pages.ui.lab import ALL_BUT_K
from pages.ui.navigation import current_lab
from pages.ui.panels import notices

lab = current_lab()
notices.draw(lab)
settings, folds = lab.settings, lab.folds

with st.container(horizontal=True, vertical_alignment="center"):
    controls.buttons("folds")
    score = controls.buttons("score", lab.state.table.score or lab.usual_score)
    peek = controls.toggle("peek")

with st.container():
    if folds != lab.state.display.folds:
        st.caption("There is too little to deal into so many folds, so each row or group is left out in turn.")
    if result := lab.validation():
        with st.container(horizontal=True, vertical_alignment="center"):
            best, simplest = result.best_k, result.simplest_k
            st.markdown(
                f"**K = {best}** does best on held-out training rows: **{result.best_score:.1%}**.", width="content"
            )
            controls.action(f"Use K = {best}", {"k": best}, type="primary")
            if simplest != best:
                why = "The smoothest boundary that is still within one standard error of the best."
                controls.action(f"Use the simplest, K = {simplest}", {"k": simplest}, help=why)
        test = None
        if peek and score == AUC:
            test = lab.get(
                ("test AUC",), "Scoring", lambda progress: score_each_k(lab.fitted, lab.fitted.test, AUC, progress)
            )
        elif peek:
            test = lab.sweep.curve(score)
        chart(validation_figure(result, lab.k, test, lab.tie_notes), "validation", "clamp(280px, 48vh, 600px)")
        with st.container(horizontal=True, vertical_alignment="center"):
            scored = f"Scored on {result.rows:,} of the training rows. " * (result.rows < len(lab.experiment.train))
            st.caption(f"{scored}The band is ± one standard error. The test rows play no part in the choice.")
            if peek:
                table = lab.sweep.table()
                controls.download("Test score for each K", lambda: records_csv(table), "accuracy-by-k.csv")

st.subheader("Scaling, metric and weights", anchor=False)
# The comparison sets these itself, so applying its winner does not throw the table away.
fixed = replace(settings, k=1, scale="zscore", metric="euclidean", p=2, weights="uniform")
ranking = lab.on_request(
    ("ranking", folds, score),
    "Find the best settings",
    math.inf,
    lambda progress: compare_settings(lab.dataset, fixed, folds, score, progress),
    [name for name in ALL_BUT_K if name not in ("scale", "metric", "p", "weights")],
)
if ranking:
    winner = ranking[0].settings
    chosen = {"k": winner.k, "metric": winner.metric, "weights": winner.weights, "normalize": winner.scale != "none"}
    controls.action("Use the winner", chosen | ({"scale": winner.scale} if chosen["normalize"] else {}), type="primary")
    lines = [
        {
            **{DECLARED[name].title: entry.settings.title_of(name) for name in ("scale", "metric", "weights")},
            "K": entry.best_k,
            SCORES[score]: f"{entry.best_score:.2%} ± {entry.best_error:.2%}",
        }
        for entry in ranking
    ]
    st.dataframe(lines, hide_index=True, height=280, alt="Settings ranked by cross-validated score")
    st.caption("The best of many tries looks a little better than it is. Evaluate gives the honest score.")
