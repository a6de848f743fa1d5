"""Lessons on judging a model."""

import streamlit as st

from knn_core.lessons import judging, smoothing
from knn_core.tables.writing import records_csv
from pages.ui import controls
from pages.ui.figures.base import Figure
from pages.ui.figures.lessons import (
    classic_figures,
    error_figure,
    optimism_figure,
    panel_figure,
    smoothing_figures,
    sweep_figure,
)
from pages.ui.lessons.parts import bar, computed, new_sample, side_by_side

_AMOUNTS = {"test": "tested", "rare": "rare", "subject": "recordings"}


def bias_and_variance() -> str:
    with bar():
        view = controls.buttons("show")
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
    with bar():
        trap = controls.buttons("trap")
        amount = controls.slider(_AMOUNTS[trap], width=260, **({"format": "%d%%"} if trap == "rare" else {}))
    return {"test": _tuning_on_test, "rare": _rare_class, "subject": _same_subject}[trap](amount)


def _same_subject(recordings: int) -> str:
    panels = computed(judging.same_subject, recordings, 0)
    mixed, apart = (panel.scores.accuracy for panel in panels)
    side_by_side([panel_figure(panel, f"{panel.scores.accuracy:.0%} right", tested=True) for panel in panels])
    if recordings == 1:
        return f"With one row from each person, any split is honest: **{apart:.0%}**, a guess. Now add rows."
    return (
        f"Each cluster is one person, whose class is chance. A test row (outlined) finds its own person in training: "
        f"**{mixed:.0%}**. On people it has never seen, the model gets **{apart:.0%}** (means of 30 tries)."
    )


def _tuning_on_test(rows: int) -> str:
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
        f"Always saying A scores **{plain.baseline:.0%}**, so the model’s {plain.accuracy:.0%} says little. "
        f"Balancing the vote lowers accuracy but finds **{balanced.recall[1]:.0%}** of the rare class instead of "
        f"**{plain.recall[1]:.0%}**."
    )


def classic_experiment() -> str:
    result = computed(judging.classic_experiment)
    with bar():
        seed = controls.slider("shuffle", width=280)
        mine = result.correct[seed]
        lines = [{"k": k, "correct": right, "total": result.total} for k, right in enumerate(mine.tolist(), 1)]
        controls.download("Table", lambda: records_csv(lines), "banknote-by-k.csv")
        st.code(judging.classic_command(seed), "bash", wrap_lines=True, width="content")
    side_by_side(classic_figures(result, seed), room_below=20)
    means = result.correct.mean(axis=0)
    return (
        f"Here every K gets **{mine.min()} to {mine.max()}** of {result.total}, with tied votes going to the class "
        f"seen first. One table is partly luck, but over all shuffles **K = {means.argmax() + 1}** averages "
        f"{means.max():.1f} and K = {means.argmin() + 1} only {means.min():.1f}."
    )


def predicting_a_number() -> str:
    with bar():
        k = controls.slider("averaged", width=500)
        seed = new_sample()
    result = computed(smoothing.smoothing, seed)
    side_by_side(smoothing_figures(result, k))
    own, best = result.rmse[k - 1], int(result.rmse.argmin()) + 1
    if k == 1:
        shape = "With K = 1 each step copies one row, noise and all"
    elif own > 1.1 * result.rmse.min():
        shape = f"The mean of {k} rows is " + (
            "smoother, but still follows the noise" if k < best else "too flat for the bends"
        )
    else:
        shape = f"The mean of {k} rows follows the curve"
    return f"{shape}: it is off by **{own:.2f}**, where a straight line is off by **{result.line_rmse:.2f}**."


def _sweep(seed: int) -> Figure:
    return sweep_figure(judging.k_panels(judging.SWEEP, seed, size=400))
