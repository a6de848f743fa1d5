"""Cross-validation on the training rows: a K, and settings, that the test rows had no say in."""

import math
from dataclasses import replace

import streamlit as st

from knn_core.analysis.tuning import LEAVE_ONE_OUT, choose_k, compare_settings, validation_seconds
from knn_core.settings import DECLARED
from knn_core.tables.writing import records_csv
from pages.ui.browser.chart import chart
from pages.ui.figures.scores import accuracy_figure
from pages.ui.navigation import current_lab
from pages.ui.panels import notices, sidebar
from pages.ui.widgets import choice, download

FOLDS: dict[int | str, str] = {5: "5 folds", 10: "10 folds", LEAVE_ONE_OUT: "Leave one out"}
SCORES = {"accuracy": "Accuracy", "balanced": "Balanced accuracy"}

lab = current_lab()
notices.draw(lab)
dataset, experiment, settings = lab.dataset, lab.experiment, lab.settings

with st.container(horizontal=True):
    folds, score = choice("Folds", FOLDS, "folds"), choice("Score", SCORES, "score")
if isinstance(folds, int) and folds > len(experiment.train):
    folds = LEAVE_ONE_OUT
    st.caption("There are fewer training rows than folds, so each row is left out in turn.")

with st.container():
    result = lab.on_request(
        "Cross-validate",
        validation_seconds(experiment, folds),
        ("validation", folds, score),
        lambda progress: choose_k(dataset, settings, folds, score, progress=progress),
    )
    if result:
        with st.container(horizontal=True, vertical_alignment="center"):
            st.markdown(
                f"**K = {result.best_k}** does best on held-out training rows: **{result.best_score:.1%}**.",
                width="content",
            )
            st.button(f"Use K = {result.best_k}", type="primary", on_click=sidebar.apply, args=[result.settings])
            if (simplest := result.simplest_k) != result.best_k:
                why = "The largest K, and so the smoothest boundary, within one standard error of the best."
                st.button(
                    f"Use the simplest, K = {simplest}",
                    help=why,
                    on_click=sidebar.apply,
                    args=[replace(settings, k=simplest)],
                )
curve = "cross-validated" + (" (balanced)" if score == "balanced" else "")
chart(
    accuracy_figure(lab.sweep, lab.training_accuracy, lab.k, result, curve), "validation", "clamp(280px, 48vh, 600px)"
)
with st.container(horizontal=True, vertical_alignment="center"):
    st.caption("The band is ± one standard error. The test curve plays no part in the choice.")
    table = lab.sweep.table()
    download("Test score for each K", lambda: records_csv(table), "accuracy-by-k.csv")

st.subheader("Scaling, metric and weights", anchor=False)
# The comparison sets these itself, so applying its winner does not throw the table away.
fixed = replace(settings, k=1, scale="zscore", metric="euclidean", p=2, weights="uniform")
ranking = lab.on_request(
    "Find the best settings",
    math.inf,
    ("ranking", folds, score),
    lambda progress: compare_settings(dataset, fixed, folds, score, progress),
    fixed,
)
if ranking:
    st.button("Use the winner", type="primary", on_click=sidebar.apply, args=[ranking[0].settings])
    lines = [
        {
            **{DECLARED[name].title: entry.settings.title_of(name) for name in ("scale", "metric", "weights")},
            "K": entry.best_k,
            SCORES[score]: f"{entry.best_score:.2%} ± {entry.errors[entry.best_k - 1]:.2%}",
        }
        for entry in ranking
    ]
    st.dataframe(lines, hide_index=True, height=280, alt="Settings ranked by cross-validated score")
    st.caption("The best of many tries looks a little better than it is. Evaluate gives the honest score.")
