"""Tune: the button, the short story of what it found, and the clicks that apply it."""

import math
from dataclasses import replace

import numpy as np
import streamlit as st

from knn_core.amounts import Unit
from knn_core.analysis.tuning import TUNED, Search, Tuning, outcomes, score_with_fewer, search, untuned
from knn_core.errors import counted
from knn_core.settings import DECLARED, MAX_K
from knn_core.splits.plan import SAMPLE_ROWS
from knn_core.tables.ink import pixels_for
from knn_core.tasks.scores import Score
from pages.ui import controls
from pages.ui.browser.chart import chart
from pages.ui.choices import DRAWING
from pages.ui.figures.scores import largest_bars
from pages.ui.lab import EVERY_SETTING, Lab
from pages.ui.text import literal

_UNTUNED = [name for name in EVERY_SETTING if name not in TUNED]


def draw(lab: Lab, score: Score) -> None:
    st.subheader("Tune everything", anchor=False)
    now = lab.settings
    found = lab.on_request(("tune", score), "Tune", math.inf, lambda p: search(lab.dataset, now, score, p), _UNTUNED)
    if not found:
        st.caption("Learns which features matter, and picks the scaling, metric, weights and K on the training rows.")
        return
    is_in_use = found.winner.settings == replace(now, p=DECLARED["p"].default)
    start = untuned(now) if is_in_use else now
    every_k = replace(start, k=MAX_K)
    tunings = lab.get(
        ("tuned", score, every_k), "Comparing", lambda _: outcomes(lab.dataset, every_k, score, found), _UNTUNED
    )
    tuning = tunings[start.k - 1]
    story, picture = st.columns(2, gap="medium")
    with story:
        _tell(tuning, "With the defaults" if is_in_use else "Now", len(lab.experiment.train) > SAMPLE_ROWS)
        _offer(lab, tuning, is_in_use or not tuning.changes)
    with picture:
        title = "Weight of each feature" + (", if learned" if found.winner.settings.learn == "none" else "")
        chart(largest_bars(list(tuning.weights), np.array(list(tuning.weights.values())), title, 15, ".0%"), "weights")
        st.caption("A weight is how much a feature counts in the distance. Evaluate shows what the score owes to each.")
    _rank(found, score, tuning.unit)


def _tell(tuning: Tuning, before: str, is_sampled: bool) -> None:
    with st.container(horizontal=True, gap="large"):
        st.metric(before, literal(tuning.score.written(tuning.before, tuning.unit)), width="content")
        st.metric("Tuned", literal(tuning.score.written(tuning.after, tuning.unit)), width="content")
    gains = [(tuning.score.written_gain(gain, tuning.unit), change) for change, gain in tuning.changes]
    lines = [f"- **{literal(gain)}** from {literal(change)}" for gain, change in gains]
    st.markdown("\n".join(lines) or "Nothing else does clearly better.")
    so_many = f"{SAMPLE_ROWS:,} " if is_sampled else ""
    st.caption(
        f"{tuning.score.title} on {so_many}held-out training rows. The best of many tries looks "
        "a little too good; Evaluate has the test."
    )


def _offer(lab: Lab, tuning: Tuning, is_in_use: bool) -> None:
    tuned = lab.state.with_settings(tuning.settings)
    chosen = {name: tuned.get(name) for name in (*TUNED, "normalize")}
    needless = tuple(name for name in tuning.weights if name not in tuning.matter)
    with st.container(horizontal=True):
        controls.action("In use" if is_in_use else "Apply", chosen, type="primary", disabled=is_in_use)
        needs_all = lab.state.data == DRAWING or pixels_for(lab.dataset)
        if needless and tuning.matter and not needs_all:
            reading = lab.state.table.reading
            fewer = {
                "drop": (*reading.drop, *needless),
                "keep": tuple(name for name in reading.keep if name not in needless),
                "features": reading.features and tuple(tuning.matter),
            }
            then = lab.get(
                ("fewer features", tuning.score, tuning.settings),
                "Trying fewer features",
                lambda _: score_with_fewer(lab.dataset, tuning.settings, tuning.score),
                _UNTUNED,
            )
            score = literal(tuning.score.written(then, tuning.unit))
            label = f"Apply with only the top {counted(len(tuning.matter), 'feature')}: {score}"
            controls.action(label, chosen | fewer, help="Leaves the others out; one click puts them back.")


def _rank(found: Search, score: Score, unit: Unit) -> None:
    lines = [
        {
            **{DECLARED[name].title: trial.settings.title_of(name) for name in TUNED if name != "p"},
            score.title: score.written(trial.score, unit),
            "Tried on": "a sample" if trial in found.dropped else "all training rows",
        }
        for trial in (*found.ranking, *found.dropped)
    ]
    with st.expander("Everything that was tried"):
        st.dataframe(lines, hide_index=True, alt="Settings ranked by cross-validated score")
