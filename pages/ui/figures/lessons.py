"""The lessons' pictures, in type large enough for the back of a room."""

from dataclasses import replace

import numpy as np

from knn_core.analysis.probe import Probe
from knn_core.arrays import Floats
from knn_core.lessons.judging import Classic, ErrorCurves, Optimism, bayes_boundary
from knn_core.lessons.nearness import NOISE_FEATURES, Curse, OnePrediction
from knn_core.lessons.panels import Panel
from knn_core.lessons.searching import Search
from knn_core.lessons.smoothing import Smoothing
from knn_core.tables.synthetic import CLASSES
from pages.ui.figures.base import (
    ACCENT,
    GRID,
    INK,
    MUTED,
    Figure,
    Spec,
    axis,
    band,
    colour,
    dots,
    dots_at,
    layout,
    line,
    named_axis,
    path_through,
    rule,
)
from pages.ui.figures.marks import class_marks, value_marks
from pages.ui.figures.regions import (
    backdrop,
    class_dots,
    number_backdrop,
    picture_spec,
    plane_layout,
    query_dot,
    regions_figure,
    spokes,
)

FONT = 18
_BARE = {"visible": False}
_TRUE_SHAPE = {"scaleanchor": "x", "constrain": "domain"}


def _square(spec: Spec) -> Spec:
    """Hide the axes and give both one scale, so that a circle looks like a circle."""
    spec["xaxis"] |= _BARE | {"constrain": "domain", "constraintoward": "left"}
    spec["yaxis"] |= _BARE | _TRUE_SHAPE | {"constraintoward": "top"}
    spec["margin"] |= {"l": 0, "r": 0}
    return spec


def panel_figure(
    panel: Panel,
    detail: str = "",
    probe: Probe | None = None,
    square: bool = True,
    bayes: bool = False,
    tested: bool = False,
) -> Figure:
    """Draw a lesson's decision regions. `bayes` adds the best possible boundary, and `tested` the test rows."""
    title = f"{panel.title}: {detail}" if detail else panel.title
    points, picture = class_marks(panel.view, tested), backdrop(panel.regions, panel.view)
    figure = regions_figure(panel.view, points, picture, f"Decision regions. {title}.", title, probe, FONT)
    if bayes:
        x = np.linspace(0, 1, 120)
        figure.traces.append(line(x, bayes_boundary(x), dash="dash", width=3.5, hoverinfo="skip"))
    return replace(figure, layout=_square(figure.layout)) if square else figure


def sweep_figure(panels: list[Panel]) -> Figure:
    """Draw the first panel, with an animation frame for each panel."""
    figure = panel_figure(panels[0], bayes=True)
    spec = plane_layout(panels[0].view.box, ("", ""), panels[0].title, FONT) | {"images": figure.layout["images"]}
    frames = {
        panel.title: {
            "images": [picture_spec(backdrop(panel.regions, panel.view), panel.view.box)],
            "title": spec["title"] | {"text": f"{panel.title}: {1 - panel.scores.accuracy:.0%} test error"},
        }
        for panel in panels
    }
    alt = "The regions as K grows from 1 to all rows: ragged, then near the best boundary, then flat."
    return Figure(figure.traces, spec, alt, frames)


def error_figure(curves: ErrorCurves) -> Figure:
    ks = np.arange(1, len(curves.test) + 1)
    traces = [
        line(ks, curves.training, "training", MUTED, "dot", 3),
        line(ks, curves.test, "test", ACCENT, width=4),
        line(ks[[0, -1]], [curves.bayes] * 2, "best possible", dash="dash", width=2),
    ]
    x = axis("K", type="log", tickvals=[1, 2, 5, 10, 20, 50, 100, len(ks)])
    spec = layout(x, axis("error", tickformat=".0%"), font=FONT, legend=True, hovermode="x unified")
    return Figure(traces, spec, f"Error against K. Test error is lowest at K = {curves.best_k}.")


def prediction_figures(result: OnePrediction, k: int, step: int) -> tuple[Figure, Figure]:
    """Draw the points around a query, and a bar for each distance.

    Steps 0, 1 and 2 are measuring, sorting and voting.
    """
    near = result.order[:k]
    far = result.order[k:] if step < 2 else np.empty(0, dtype=int)
    traces = [spokes(result.query, result.points[far], MUTED, 1), spokes(result.query, result.points[near], INK, 2.5)]
    traces += [*class_dots(result.points, result.labels, CLASSES, 17), query_dot(result.query)]
    (left, bottom), (right, top) = result.points.min(axis=0) - 0.2, result.points.max(axis=0) + 0.2
    spec = _square(plane_layout((left, right, bottom, top), ("x", "y"), "Click to move the ✕", FONT))
    plane = Figure(
        traces, spec | {"showlegend": True}, f"Twenty points, with bold lines from the query to the nearest {k}."
    )

    rows = result.order if step else np.arange(len(result.order))
    shown = {
        "color": [colour(number) for number in result.labels[rows]],
        "opacity": np.where(np.isin(rows, near), 1, 0.25 if step == 2 else 0.55),
    }
    bars = {"type": "bar", "y": result.distances[rows], "marker": shown, "hovertemplate": "%{y:.2f}<extra></extra>"}
    title = ("Distance to every row", "Nearest first", f"The nearest {k} vote")[step]
    spec = layout(
        named_axis([CLASSES[number] for number in result.labels[rows]], tickangle=0), axis("distance"), title, FONT
    )
    spec["shapes"] = [rule(k - 0.5)] if step == 2 else []
    return plane, Figure([bars], spec, f"{title}: a bar for each row's distance, marked with its class.")


def distances_figure(result: Curse, place: int) -> Figure:
    traces = [
        line(result.bins, result.histograms[0], "no noise", MUTED, "dot", 3),
        line(result.bins, result.histograms[place], f"{NOISE_FEATURES[place]} added", ACCENT, width=4, fill="tozeroy"),
    ]
    spec = layout(
        axis("distance ÷ mean distance"), axis(visible=False), "Distances", FONT, legend=True, hovermode=False
    )
    return Figure(traces, spec, f"The spread of distances with {NOISE_FEATURES[place]} noise features, against none.")


def weights_figure(weights: Floats) -> Figure:
    """Draw a bar for each feature's weight: the two useful features first, and then the noise."""
    places, stem = np.arange(len(weights)) + 1, max(len(weights) / 60, 0.8)
    useful = {
        "x": [-2 * stem, -0.8 * stem],
        "y": weights[:2],
        "width": stem,
        "name": "useful",
        "marker": {"color": ACCENT},
    }
    noise = {"x": places[:-2], "y": weights[2:], "name": "noise", "marker": {"color": MUTED, "line": {"width": 0}}}
    x, y = axis("features", showticklabels=False, showgrid=False), axis(tickformat=".0%", range=[0, 1.02])
    spec = layout(x, y, "Weights", FONT, legend=True, hovermode=False, barmode="overlay")
    return Figure([{"type": "bar", **bars} for bars in (useful, noise)], spec, "The learned weight of each feature.")


def curse_figure(result: Curse, place: int, is_cured: bool) -> Figure:
    steps, shown = np.arange(len(NOISE_FEATURES)), result.cured if is_cured else result.accuracy
    traces = [line(steps, result.accuracy, "plain", width=3)]
    if is_cured:
        traces.append(line(steps, result.cured, "learned", ACCENT, width=4))
    traces.append(dots([place], [shown[place]], {"color": ACCENT, "size": 22}))
    x = named_axis([str(count) for count in NOISE_FEATURES], "noise features")
    spec = layout(x, axis(tickformat=".0%", range=[0.48, 1.02]), "Accuracy", FONT, legend=is_cured, hovermode=False)
    return Figure(traces, spec, f"Accuracy goes from {shown[0]:.0%} to {shown[-1]:.0%} as noise features are added.")


def optimism_figure(result: Optimism) -> Figure:
    """Draw the accuracy of a chosen K on the test rows that chose it, and on new rows."""
    count = len(result.fresh)
    path = np.c_[result.reported, result.fresh, np.full(count, np.nan)].ravel()
    means = [result.reported.mean(), result.fresh.mean()]
    traces = [
        line(np.tile([0, 1, np.nan], count), path, "one experiment", MUTED, width=1),
        line([0, 1], means, "average", ACCENT, width=7),
    ]
    x = named_axis(["on the test rows used", "on new rows"], limit=30, range=[-0.3, 1.3])
    spec = layout(
        x,
        axis("accuracy of the chosen K", tickformat=".0%", range=[0.45, 1.01]),
        font=FONT,
        legend=True,
        hovermode=False,
    )
    return Figure(
        traces,
        spec,
        f"Accuracy averages {means[0]:.0%} on the test rows used to choose K and {means[1]:.0%} on new rows.",
    )


def search_figure(search: Search, method: str, title: str) -> Figure:
    """Draw the rows that one search method measures for a query."""
    visited, size = search.visited[method], 7 if len(search.points) < 500 else 5
    traces = [dots_at(search.points[~visited], {"color": MUTED, "size": size - 2})]
    if method == "kd_tree":
        traces.append(_strokes(search.cuts))
    elif method == "ball_tree":
        turn = np.linspace(0, 2 * np.pi, 33)
        traces.append(
            _strokes(search.balls[:, None, :2] + search.balls[:, None, 2:] * np.c_[np.cos(turn), np.sin(turn)])
        )
    traces += [dots_at(search.points[visited], {"color": ACCENT, "size": size + 1, "symbol": "diamond"})]
    traces += [spokes(search.query, search.points[search.neighbours[method]], width=2.5), query_dot(search.query)]
    title = f"{title}: {visited.sum():,} rows"
    spec = _square(plane_layout((-0.03, 1.03, -0.03, 1.03), ("x", "y"), title, FONT))
    return Figure(traces, spec | {"hovermode": False}, f"{title} measured for one query.")


def classic_figures(result: Classic, seed: int) -> tuple[Figure, Figure]:
    ks, mine = np.arange(1, result.correct.shape[1] + 1), result.correct[seed]
    columns = [ks.astype(str), mine.astype(str), [f"{count / result.total:.1%}" for count in mine]]
    cells = [
        {"type": "scatter", "mode": "text", "x": [place] * len(ks), "y": ks, "text": texts, "hoverinfo": "skip"}
        for place, texts in enumerate(columns)
    ]
    x = named_axis(
        ["K", f"right of {result.total}", "accuracy"], side="top", range=[-0.4, 2.5], tickfont={"weight": 700}
    )
    y = axis(range=[len(ks) + 0.5, 0.5], tickvals=ks - 0.5, showticklabels=False, gridcolor=GRID)
    table = Figure(
        cells, layout(x, y, font=FONT), f"Correct of {result.total} for K = 1 to {len(ks)}: {', '.join(columns[1])}."
    )
    low, high = result.correct.min(axis=0), result.correct.max(axis=0)
    traces = [band(ks, low, high, f"{len(result.correct)} shuffles"), line(ks, mine, "this shuffle", ACCENT, width=4)]
    traces.append(line(ks, result.correct.mean(axis=0), "mean", dash="dash"))
    spec = layout(axis("K", dtick=2, tick0=1), axis("test rows right", dtick=2), font=FONT, legend=True)
    return table, Figure(traces, spec, f"Over all shuffles, between {low.min()} and {high.max()} test rows are right.")


def smoothing_figures(result: Smoothing, k: int) -> tuple[Figure, Figure]:
    view, ks = result.view, np.arange(1, len(result.rmse) + 1)
    curve = number_backdrop(result.curves[k - 1], view)
    fitted = regions_figure(
        view,
        value_marks(view, tested=False),
        curve,
        f"The mean of {k} neighbours, and a straight line.",
        f"K = {k}",
        font=FONT,
    )
    fitted.traces.append(line(view.box[:2], np.polyval(result.line, view.box[:2]), dash="dash", hoverinfo="skip"))
    traces = [
        line(ks, result.rmse, "KNN", ACCENT, width=4),
        line(ks[[0, -1]], [result.line_rmse] * 2, "straight line", dash="dash"),
        dots([k], [result.rmse[k - 1]], {"color": ACCENT, "size": 22}),
    ]
    x = axis("K", type="log", tickvals=[1, 2, 5, 10, 20, len(ks)])
    spec = layout(x, axis("error on new rows (RMSE)"), font=FONT, legend=True, hovermode=False)
    return fitted, Figure(traces, spec, f"Error against K, lowest at K = {result.rmse.argmin() + 1}.")


def _strokes(paths: Floats) -> Spec:
    """Draw an array of shape (paths, points, 2) as one trace, with a gap after each path."""
    gapped = np.pad(paths, [(0, 0), (0, 1), (0, 0)], constant_values=np.nan)
    return path_through(gapped.reshape(-1, 2), tint=MUTED, width=1)
