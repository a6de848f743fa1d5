"""Lessons on what makes a row near, and on finding it fast."""

import math

import streamlit as st

from knn_core.analysis.probe import probe
from knn_core.errors import counted
from knn_core.lessons import nearness, searching
from knn_core.tables.synthetic import CLASSES
from pages.ui import controls
from pages.ui.figures.lessons import (
    curse_figure,
    distances_figure,
    panel_figure,
    prediction_figures,
    search_figure,
    weights_figure,
)
from pages.ui.lessons.parts import bar, computed, query_point, side_by_side

_STEPS = ("Measure", "Sort", "Vote")
_NOTICEABLE = 0.015  # a smaller change of accuracy could vanish when it is rounded
_METHODS = {"brute": "Brute force", "kd_tree": "KD-tree", "ball_tree": "Ball tree"}


def one_prediction() -> str:
    with bar():
        step = _STEPS.index(controls.buttons("step"))
        k = controls.slider("voters", width=300)
    query, move = query_point((0.5, 0.3))
    result = nearness.one_prediction(k, query, seed=0)
    side_by_side(prediction_figures(result, k, step), [move, None], room_below=90)
    st.code(nearness.textbook_lines(step), "python")
    nearest, (a, b) = result.order[0], result.tally
    return (
        f"There is no training. To classify the ✕, first measure its distance to all **{len(result.points)}** rows.",
        f"Then sort. The nearest row is of class **{CLASSES[result.labels[nearest]]}**, "
        f"**{result.distances[nearest]:.2f}** away.",
        f"The nearest {k} vote: **{a:g} for A, {b:g} for B**. So the ✕ is called **{CLASSES[result.winner]}**"
        + (": a tie goes to the nearest row." if math.isclose(a, b) else "."),
    )[step]


def why_normalize() -> str:
    with bar():
        st.markdown("Measure income in", width="content")
        unit = controls.buttons("unit")
    raw, scaled = panels = computed(nearness.scaling, unit, 0)
    side_by_side([panel_figure(panel, f"{panel.scores.accuracy:.0%} right", square=False) for panel in panels])
    effect = {
        "dollars": "income drowns out age",
        "thousands": "the two happen to be alike in size",
        "millions": "age drowns out income",
    }
    return (
        f"In {unit}, {effect[unit]}: **{raw.scores.accuracy:.0%}** right. Normalized, the unit no longer matters: "
        f"**{scaled.scores.accuracy:.0%}**."
    )


def what_near_means() -> str:
    with bar():
        comparison = controls.buttons("compare").lower()
        k = controls.slider("near", width=300)
    panels = computed(nearness.meanings_of_near, comparison, k, 0)
    if comparison == "ties":
        side_by_side([panel_figure(panel) for panel in panels[:3]])
        return (
            "Each cluster is one spot, spread out to be seen. If the earliest rows win a tie, reversing the file "
            "changes "
            f"**{panels[0].differs_from(panels[1]):.0%}** of the plane; with shared votes, "
            f"**{panels[2].differs_from(panels[3]):.0%}**."
        )
    query, move = query_point((0.5, 0.3))
    side_by_side([panel_figure(panel, probe=probe(panel.view, k, query)) for panel in panels], [move] * 3)
    if comparison == "metrics":
        return (
            "“Near” can be a circle, a diamond or a square; click to move it. Diamond and square disagree on "
            f"**{panels[1].differs_from(panels[2]):.0%}** of the plane."
        )
    plain, weighted = (panel.scores.accuracy for panel in panels[::2])
    if (changed := panels[0].differs_from(panels[2])) < _NOTICEABLE:
        return f"With {counted(k, 'neighbour')}, weights have next to no votes to overturn. Try more neighbours."
    outcome = f"goes from **{plain:.0%}** to" if f"{plain:.0%}" != f"{weighted:.0%}" else "stays at"
    return (
        "Weights let the closest rows outvote the rest, so islands return: "
        f"**{changed:.0%}** of the plane changes, and accuracy {outcome} **{weighted:.0%}**."
    )


def curse_of_dimensionality() -> str:
    with bar():
        extra = controls.slider("extra", width=500)
        is_cured = controls.toggle("cure")
    result, place = computed(nearness.curse, 0), nearness.NOISE_FEATURES.index(extra)
    first = weights_figure(result.weights[place]) if is_cured else distances_figure(result, place)
    side_by_side([first, curse_figure(result, place, is_cured)])
    ratios, accuracy, cured = result.nearest_to_farthest, result.accuracy, result.cured[place]
    if not extra:
        return (
            f"With two useful features the nearest row is only **{ratios[0]:.0%}** as far as the farthest, and "
            f"accuracy is **{cured if is_cured else accuracy[0]:.0%}**. Now add noise."
        )
    if is_cured:
        faded = f"Learned from the training rows, noise keeps **{result.weights[place][2:].mean():.0%}** of its weight"
        if cured - accuracy[place] < _NOTICEABLE:
            return f"{faded}. So little noise did no harm anyway: accuracy is **{cured:.0%}**."
        return f"{faded}, and accuracy climbs from {accuracy[place]:.0%} back to **{cured:.0%}**."
    nearer = f"The nearest row is now **{ratios[place]:.0%}** as far as the farthest (it was {ratios[0]:.0%})"
    if accuracy[0] - accuracy[place] < _NOTICEABLE:
        return f"{nearer}, but accuracy still holds, at **{accuracy[place]:.0%}**. Add more noise."
    return f"{nearer}, so “nearest” says less: accuracy falls from {accuracy[0]:.0%} to **{accuracy[place]:.0%}**."


def searching_faster() -> str:
    with bar():
        rows = controls.slider("rows", width=500)
    query, move = query_point((0.52, 0.6))
    search = searching.one_search(rows, query, seed=0)
    side_by_side([search_figure(search, method, title) for method, title in _METHODS.items()], [move] * 3)
    boxes, balls = (int(search.visited[method].sum()) for method in ("kd_tree", "ball_tree"))
    return (
        f"All three find the same {searching.K} neighbours. By skipping cells that are too far away, the KD-tree "
        f"measures **{boxes}** of the {rows:,} rows and the ball tree **{balls}**. Click to move the ✕."
    )
