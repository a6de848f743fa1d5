"""Lessons on judging a model."""

import streamlit as st

from knn_core.lessons import judging
from pages.ui.figures.base import Figure
from pages.ui.figures.lessons import classic_figures, error_figure, optimism_figure, panel_figure, sweep_figure
from pages.ui.lessons.parts import computed, controls, new_sample, side_by_side
from pages.ui.widgets import choice


def bias_and_variance() -> str:
    with controls():
        view = choice("Show", ["Side by side", "Every K"], "show")
        seed = new_sample()
    curves = computed(judging.error_curves, seed)
    if view == "Side by side":
        panels = computed(judging.k_panels, judging.SIDE_BY_SIDE, seed)
        side_by_side([panel_figure(panel, f"{1 - panel.scores.accuracy:.0%} error", bayes=True) for panel in panels])
        return (
            f"The dashed line is the best possible boundary, with **{curves.bayes:.0%}** error. K = 1 chases each "
            "sample's "
            "noise (**variance**); K\u00a0=\u00a0100 is too stiff to follow the curve (**bias**)."
        )
    side_by_side([computed(_sweep, seed), error_figure(curves)])
    return (
        f"K = 1 has **{curves.training[0]:.0%}** training error, but **{curves.test[0]:.0%}** on new rows. Test error "
        "is lowest at "
        f"**K = {curves.best_k}** ({curves.test.min():.0%}) and reaches {curves.test[-1]:.0%} when every row votes."
    )


def misleading_scores() -> str:
    with (bar := controls()):
        trap = choice("Trap", ["Tuning on the test set", "A rare class"], "trap")
    if trap == "A rare class":
        return _rare_class(
            bar.slider("Share of class B", 2, 20, 5, format="%d%%", key="rare", width=300, bind="query-params")
        )
    rows = bar.select_slider("Test rows", (20, 50, 100, 200, 500), key="tested", width=300, bind="query-params")
    result = computed(judging.tuning_on_test, rows, 0)
    side_by_side([optimism_figure(result)])
    return (
        f"Picking the K that does best on {rows} test rows promises **{result.reported.mean():.0%}**, but new rows "
        f"give **{result.fresh.mean():.0%}**. Choose K by cross-validation, and use the test rows once."
    )


def _rare_class(percent: int) -> str:
    panels = computed(judging.rare_class, percent, 0)
    plain, balanced = (panel.scores for panel in panels)
    details = (f"{scores.accuracy:.0%} right, finds {scores.recall[1]:.0%} of B" for scores in (plain, balanced))
    side_by_side([panel_figure(panel, detail, square=False) for panel, detail in zip(panels, details, strict=True)])
    return (
        f"Always saying A scores **{plain.baseline:.0%}**, so {plain.accuracy:.0%} means little. Balancing the vote "
        f"lowers accuracy but finds **{balanced.recall[1]:.0%}** of the rare class instead of "
        f"**{plain.recall[1]:.0%}**."
    )


def classic_experiment() -> str:
    with controls():
        seed = st.slider("Shuffle", 0, judging.CLASSIC_SHUFFLES - 1, key="shuffle", width=500, bind="query-params")
    result = computed(judging.classic_experiment)
    side_by_side(classic_figures(result, seed))
    mine = result.correct[seed]
    return (
        f"With a 70/30 split and z-scores, every K gets **{mine.min()} to {mine.max()}** of {result.total}. Over all "
        "shuffles it is "
        f"**{result.correct.min()} to {result.correct.max()}**: a row or two between Ks is luck."
    )


def _sweep(seed: int) -> Figure:
    return sweep_figure(judging.k_panels(judging.SWEEP, seed, size=400))
