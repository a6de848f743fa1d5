"""The verdict on the test rows, and the evidence behind it."""

import streamlit as st

from knn_core.analysis.robustness import RESHUFFLES, importance_repeats, permutation_importance, reshuffle_accuracies
from pages.ui.browser.chart import chart
from pages.ui.figures.scores import curve_figures, importance_figure, spread_figure
from pages.ui.navigation import current_lab
from pages.ui.panels import confusion, notices, take_away

lab = current_lab()
notices.draw(lab)
dataset, experiment, settings, k = lab.dataset, lab.experiment, lab.settings, lab.k
scores = lab.sweep.scores(k)
(st.success if scores.beats_baseline else st.warning)(scores.verdict)

names = ["Classes", "Curves", "Features", "Reshuffles", "Take it away"]
classes, curves, features, reshuffles, away = st.tabs(names, key="tab", on_change="rerun", bind="query-params")

if classes.open:
    with classes:
        confusion.draw(lab, scores)

if curves.open:
    with curves:
        if found := lab.curves:
            rarest = int(min(found, key=lambda number: scores.support[number]))
            number = st.selectbox(
                "Class, against all others",
                list(found),
                list(found).index(rarest),
                dataset.classes.__getitem__,
                width=320,
            )
            for column, key, figure in zip(
                st.columns(2),
                ("roc", "precision"),
                curve_figures(found[number], number, dataset.classes[number]),
                strict=True,
            ):
                with column:
                    chart(figure, key, 400)
            st.caption("Each curve lowers the vote share needed to call this class. The dotted line is guessing.")
        else:
            st.info("The test rows are all of one class, so there is no curve to draw.")

if features.open:
    with features:
        rounds = len(dataset.features) * importance_repeats(experiment)
        importance = lab.on_request(
            "Measure feature importance",
            experiment.seconds(rounds * len(experiment.test), k) + rounds * 1e-3,
            ("importance", k),
            lambda progress: permutation_importance(experiment.at(k), progress),
        )
        if importance:
            chart(importance_figure(importance), "importance")
            st.caption("A feature near zero is one the model can do without, perhaps because another says the same.")

if reshuffles.open:
    with reshuffles:
        if dataset.test_start is not None:
            st.info("The test rows come from their own file, so there is no split to reshuffle.")
        else:
            accuracies = lab.on_request(
                f"Reshuffle {RESHUFFLES} times",
                experiment.seconds(RESHUFFLES * len(experiment.test), k, fits=RESHUFFLES),
                ("reshuffles", k),
                lambda progress: reshuffle_accuracies(dataset, settings, progress),
            )
            if accuracies is not None:
                st.markdown(
                    f"Over {RESHUFFLES} splits, accuracy runs from **{accuracies.min():.1%}** to "
                    f"**{accuracies.max():.1%}** and averages **{accuracies.mean():.1%}**."
                )
                chart(spread_figure(accuracies), "spread")

if away.open:
    with away:
        take_away.draw(lab)
