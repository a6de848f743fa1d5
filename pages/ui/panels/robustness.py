"""How much the score owes to each feature, and to the luck of the split."""

import streamlit as st

from knn_core.analysis.measures import SCORES
from knn_core.analysis.robustness import RESHUFFLES, importance_repeats, permutation_importance, reshuffle_scores
from knn_core.splits import FILE
from pages.ui.browser.chart import chart
from pages.ui.figures.scores import importance_figure, spread_figure
from pages.ui.lab import EVERY_SETTING, Lab


def importance(lab: Lab) -> None:
    experiment, k = lab.experiment, lab.k
    rounds = len(experiment.dataset.features) * importance_repeats(experiment)
    result = lab.on_request(
        ("importance",),
        "Measure feature importance",
        experiment.seconds(rounds * len(experiment.test), k) + rounds * 1e-3,
        lambda progress: permutation_importance(experiment.at(k), progress),
        EVERY_SETTING,
    )
    if result:
        chart(importance_figure(result), "importance")
        st.caption("A feature near zero is one the model can do without, perhaps because another says the same.")


def reshuffles(lab: Lab) -> None:
    experiment, settings, score = lab.experiment, lab.settings, lab.usual_score
    if not experiment.can_reshuffle:
        are = "come from their own file" if experiment.split_kind == FILE else "are the last ones"
        st.info(f"The test rows {are}, so there is no split to reshuffle.")
        return
    results = lab.on_request(
        ("reshuffles",),
        f"Reshuffle {RESHUFFLES} times",
        experiment.seconds(RESHUFFLES * len(experiment.test), settings.k, fits=RESHUFFLES),
        lambda progress: reshuffle_scores(experiment.dataset, settings, score, progress),
        EVERY_SETTING,
    )
    if results is not None:
        st.markdown(
            f"Over {RESHUFFLES} splits, {SCORES[score].lower()} runs from **{results.min():.1%}** to "
            f"**{results.max():.1%}** and averages **{results.mean():.1%}**."
        )
        chart(spread_figure(results, score), "spread")
