"""The score against K; the ROC and precision-recall curves of one class, and the cut-off that picks a spot on them."""

import streamlit as st

from knn_core.analysis.curves import Curves, class_curves
from knn_core.analysis.sweep import TRAINING_ROWS
from knn_core.errors import quoted
from knn_core.settings import MAX_K
from knn_core.tasks.class_results import Scores
from pages.ui import controls, state
from pages.ui.browser.chart import Tap, chart
from pages.ui.figures.base import Figure
from pages.ui.figures.scores import accuracy_figure, curve_figures
from pages.ui.lab import EVERY_SETTING, Lab
from pages.ui.text import literal

_USUAL_PERCENT = 50.0


def draw(lab: Lab) -> None:
    scores = lab.sweep.scores(lab.k)
    if (number := chosen_class(lab, scores)) is None:
        st.info("The test rows are all of one class, so there is no curve to draw.")
        return
    name, cutoff = scores.classes[number], lab.wanted.cutoff
    tested = {scores.classes[at]: scores.classes[at] for at in scores.tested}
    with st.container(horizontal=True, vertical_alignment="bottom", gap="medium"):
        key = f"curve {hash(scores.classes)}"
        controls.select("Class, against all others", tested, name, key, lambda new: state.change(curve=new), width=220)
        is_set = cutoff is not None and cutoff.numbered(scores.classes)[0] == number
        percent = round(cutoff.share * 100, 4) if cutoff and is_set else _USUAL_PERCENT
        is_rare = 10 * scores.support[number] < scores.total
        if round(10 * percent, 4) % 1:  # the value has more than one decimal
            step = 0.01
        elif percent % 1 or is_rare:
            step = 0.1
        else:
            step = 1.0
        title = f"Call {quoted(name, 20)} from this share of the vote"
        if not is_set:
            title += " (off)" if cutoff else " (off: the most votes win)"
        choose = state.on_this_table(lambda new: state.change(cutoff=(name, round(new / 100, 6))))
        key = state.control(f"cutoff {hash(name)} {step}", percent, choose, is_slider=True)
        st.slider(literal(title), min(step, percent), 100.0, percent, step, "%g%%", width=420, key=key)
        for label, count in zip(("Caught", "Missed", "False alarms"), scores.outcomes(number), strict=True):
            st.metric(label, f"{count:,}", width="content")
    for column, key, figure in zip(st.columns(2), ("roc", "precision"), figures(lab, scores, number), strict=True):
        with column:
            chart(figure, key, 360)
    st.caption(
        "Each curve lowers the share needed to call this class. The ring is the model now; the dots are guessing."
    )


def against_k(lab: Lab, k: int) -> Figure:
    score, is_sampled = lab.usual_score, len(lab.experiment.train) > TRAINING_ROWS
    return accuracy_figure(
        lab.sweep.curve(score), lab.training_curve, k, score, lab.tie_notes, is_sampled, lab.dataset.unit
    )


def pick_k(tap: Tap) -> None:
    """Set K from a click on a curve against K."""
    state.change(k=min(max(round(tap.x), 1), MAX_K))


def chosen_class(lab: Lab, scores: Scores) -> int | None:
    """Return the class to draw curves for: the chosen one, else the one with the cut-off, else the rarest."""
    tested, cutoff = scores.tested, lab.wanted.cutoff
    if len(tested) < 2:
        return None
    names = (lab.state.table.curve, cutoff and cutoff.name)
    preferred = [at for name in names for at in tested if scores.classes[at] == name]
    return preferred[0] if preferred else min(tested, key=lambda at: scores.support[at])


def figures(lab: Lab, scores: Scores, number: int) -> tuple[Figure, Figure]:
    uses = [name for name in EVERY_SETTING if name != "cutoff"]
    curves = lab.get(
        ("curves", number), "Counting votes", lambda p: class_curves(lab.fitted.at(lab.k), number, p), uses
    )
    assert isinstance(curves, Curves)
    return curve_figures(curves, scores, number)
