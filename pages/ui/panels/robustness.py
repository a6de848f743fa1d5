"""How much the score owes to each feature, and to the luck of the split."""

import streamlit as st

from knn_core.analysis.robustness import RESHUFFLES, importance_repeats, permutation_importance, reshuffle_scores
from knn_core.splits.plan import FILE, SAMPLE_ROWS
from pages.ui.browser.chart import chart
from pages.ui.figures.scores import importance_figure, spread_figure
from pages.ui.lab import EVERY_SETTING, Lab
from pages.ui.text import literal


def importance(lab: Lab) -> None:
    rounds = len(lab.dataset.features) * importance_repeats(lab.experiment)
    result = lab.on_request(
        ("importance",),
        "Measure feature importance",
        lab.experiment.seconds(rounds * _tested(lab), lab.k) + rounds * 1e-3,
        lambda progress: permutation_importance(lab.fitted.at(lab.k), progress),
        EVERY_SETTING,
    )
    if result:
        chart(importance_figure(result, lab.dataset.unit), "importance")
        st.caption("A feature near zero is one the model can do without, perhaps because another says the same.")
        _say_if_sampled(lab)


def reshuffles(lab: Lab) -> None:
    score = lab.usual_score
    if not lab.experiment.can_reshuffle:
        are = "come from their own file" if lab.experiment.split_kind == FILE else "are the last ones"
        st.info(f"The test rows {are}, so there is no split to reshuffle.")
        return
    results = lab.on_request(
        ("reshuffles",),
        f"Reshuffle {RESHUFFLES} times",
        lab.experiment.seconds(RESHUFFLES * _tested(lab), lab.k, fits=RESHUFFLES),
        lambda progress: reshuffle_scores(lab.dataset, lab.settings, score, progress),
        EVERY_SETTING,
    )
    if results is not None:
        name = score.phrase
        ends = results.min(), results.max(), results.mean()
        low, high, mean = (literal(score.written(value, lab.dataset.unit)) for value in ends)
        st.markdown(f"Over {RESHUFFLES} splits, {name} runs from **{low}** to **{high}** and averages **{mean}**.")
        chart(spread_figure(results, score, lab.dataset.unit), "spread")
        _say_if_sampled(lab)


def _tested(lab: Lab) -> int:
    return min(len(lab.experiment.test), SAMPLE_ROWS)


def _say_if_sampled(lab: Lab) -> None:
    if (rows := len(lab.experiment.test)) > SAMPLE_ROWS:
        st.caption(f"Measured on samples of {SAMPLE_ROWS:,} of the {rows:,} test rows, which vary more than all would.")
