"""What a visitor must know before trusting the numbers on a page, each with its remedy a click away."""

from collections.abc import Mapping
from contextlib import suppress
from dataclasses import replace
from typing import Any

import streamlit as st

from knn_core.dataset import Dataset, OpenLabelError
from knn_core.errors import KNNLabError, counted, listed, percent, quoted
from knn_core.experiment import working_bytes
from knn_core.origin.record import NOT_CHOSEN
from knn_core.settings import MAX_K, Settings
from knn_core.splits.choice import with_split_plan
from knn_core.splits.plan import AUTO, RANDOM
from knn_core.tasks.targets import SIMILAR, NoLabelError
from pages.ui import controls
from pages.ui.choices import DRAWING
from pages.ui.lab import Lab
from pages.ui.panels import questions
from pages.ui.server.waiting import StoppedError
from pages.ui.source import NoDataError
from pages.ui.text import literal

_LEARNED = {"weights": "learned weights", "map": "a learned map"}
_MOST_SCORED_TWICE = 60 << 20  # bytes of working space


def draw(lab: Lab, k_too: bool = True, split_too: bool = True) -> None:
    """Draw the lines above the results. They share one container, so that the charts stay in place when one goes."""
    predicts = lab.table.task != SIMILAR
    # The scores come first, so that no table is held while their job waits for room.
    scores = lab.scores if split_too and predicts else None
    dataset = lab.dataset
    with st.container(key="notices", horizontal=True, vertical_alignment="center", gap="xxsmall"):
        if lab.state.data == DRAWING:  # its canvas must not move
            return
        warnings(dataset)
        if k_too and predicts:
            for note in about_k(lab, lab.wanted.k):
                st.info(note)
        _found_codes(dataset)
        _columns(lab, is_scored=scores is not None)
        if scores:
            _split(lab)
        if lab.wanted.learn != "none" and predicts:
            line(f"Distances use {_LEARNED[lab.wanted.learn]}.", "Switch off", {"learn": "none"})
        if cutoff := lab.wanted.cutoff:
            line(
                f"{quoted(cutoff.name)} is called from {percent(cutoff.share)} of the vote.",
                "Remove the cut-off",
                {"cutoff": None},
            )


def warnings(dataset: Dataset) -> None:
    questions.about_data(dataset)
    for warning in dataset.origin.warnings:
        st.warning(literal(warning))


def line(text: str, remedy: str = "", values: Mapping[str, Any] | None = None) -> None:
    """Draw one notice. With `values`, a button titled `remedy` makes those choices."""
    with st.container(horizontal=True, vertical_alignment="center", gap="xsmall", width="content"):
        st.markdown(literal(text), width="content")
        if values:
            controls.action(remedy, values, "remedy", type="tertiary")


def about_k(lab: Lab, wanted: int) -> list[str]:
    """Return notes that say why the K in use is not the one that was wanted."""
    notes, most, saved = [], lab.experiment.settings.k, lab.table.origin.settings.k
    if most < wanted:
        notes.append(f"K is {most}, not {wanted}: there are only {counted(most, 'training row')}.")
    if saved > MAX_K:
        notes.append(f"The run was saved with K = {saved:,}, but the dashboard goes up to {MAX_K}.")
    return notes


def problem(lab: Lab, error: Exception) -> None:
    """Show an error in place of the results, with a button to take back whatever caused it."""
    if isinstance(error, StoppedError):
        st.info(str(error))
        controls.button("Start again", "resume", lab.waiter.visitor.resume, icon=":material/play_arrow:")
    elif isinstance(error, NoDataError):
        st.container(key="no-data").info(literal(str(error)))
    elif isinstance(error, OpenLabelError):
        questions.about_label(lab)
    elif isinstance(error, NoLabelError):
        st.info("This page needs a label. Choose one to predict above, or find similar rows on Explain.")
    elif isinstance(error, MemoryError):
        st.error("The server is short of memory; try again in a moment, or with a smaller table.")
    else:
        st.error(literal(str(error)))
        if isinstance(error, KNNLabError) and error.remedy:
            questions.answer_button(*error.remedy)
        if (plain := {"split": AUTO, "by": None, "cutoff": None}) != {name: lab.state.get(name) for name in plain}:
            controls.action("Reset the split and the cut-off", plain)


def _columns(lab: Lab, is_scored: bool) -> None:
    """Name the columns that are left out, or kept, with much effect on the score."""
    reading = lab.state.table.reading
    origin, keep, drop = lab.dataset.origin, reading.keep, reading.drop
    if leaks := origin.leaks:
        put_back = {"keep": (*keep, *leaks), "drop": tuple(name for name in drop if name not in leaks)}
        remedy = "Put them back" if len(leaks) > 1 else "Put it back"
        both = _both_scores(lab, replace(lab, state=lab.state.put(**put_back))) if is_scored else ""
        line(f"Left out {listed(leaks)}, which would give the label away.{both}", remedy, put_back)
    if origin.kept_leaks and not reading.features:
        controls.action(
            "Leave them out again" if len(origin.kept_leaks) > 1 else "Leave it out again",
            {"keep": tuple(set(keep) - set(origin.kept_leaks))},
            "remedy",
            type="tertiary",
        )
    if unchosen := [name for name, why in origin.ignored.items() if why == NOT_CHOSEN]:
        line(f"You left out {counted(len(unchosen), 'column')}.", "Use all", {"drop": (), "features": None})


def _both_scores(lab: Lab, with_leaks: Lab) -> str:
    """Give the score with and without the leaks, unless the table is too large to read and score twice."""
    if working_bytes(lab.table) > _MOST_SCORED_TWICE:
        return ""
    score, unit = lab.usual_score, lab.dataset.unit
    with suppress(KNNLabError):
        without, within = (score.written(each.sweep.curve(score)[each.k - 1], unit) for each in (lab, with_leaks))
        return f" {score.title} at K = {lab.k} is {without}. Putting that back would make it seem to be {within}."
    return ""


def _found_codes(dataset: Dataset) -> None:
    for code, names in dataset.origin.found_codes.items():
        with st.container(horizontal=True, vertical_alignment="center", gap="xsmall", width="content"):
            st.markdown(literal(f"{code} counts as “no answer” in {counted(len(names), 'column')}."), width="content")
            as_written = {"missing": tuple(f"{name}=" for name in names)}
            questions.answer_button("Use it as written", as_written, name="remedy", type="tertiary")


def _split(lab: Lab) -> None:
    scores, table, plan = lab.scores, lab.table, lab.experiment.plan
    if scores.overlap or (plan.kind != RANDOM and table.test_start is None):
        line(
            scores.tested_on,
            "Test on all of them" if scores.overlap else "Split at random",
            {"split": RANDOM} if scores.unseen else None,
        )
    elif lab.wanted.split == RANDOM:
        usual = lab.get(
            ("usual plan",), "Choosing the split", lambda _: with_split_plan(lab.table, Settings()).plan, ()
        )
        if usual and (usual.why or usual.seen is not None):
            why = f"Some test rows {usual.seen_as}." if usual.seen is not None else usual.why
            line(f"{scores.tested_on} The score may be too high. {why}", "Use the honest split", {"split": AUTO})
    for note in scores.notes:
        line(note)
