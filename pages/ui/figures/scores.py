"""Accuracy against K, the confusion table, and the other pictures of a score."""

import math
from collections.abc import Mapping

import numpy as np

from knn_core.amounts import Unit
from knn_core.analysis.curves import Curves
from knn_core.analysis.robustness import Importance
from knn_core.analysis.validation import CrossValidation
from knn_core.arrays import Array, Floats
from knn_core.tasks.class_results import Scores
from knn_core.tasks.scores import Score
from pages.ui.figures.base import (
    ACCENT,
    CLEAR,
    INK,
    MUTED,
    Figure,
    Spec,
    axis,
    band,
    colour,
    dots,
    in_unit,
    layout,
    line,
    named_axis,
    plain,
    rule,
    styles,
)

_NONE: Mapping[int, str] = {}
_COUNTS_FIT = 30  # classes; beyond this, counts show on hover only


def accuracy_figure(
    test: Floats, training: Floats, k: int, score: Score, notes: Mapping[int, str], is_sampled: bool, unit: Unit
) -> Figure:
    """Plot one score against K, on the test rows and on the training rows."""
    ks, title = np.arange(1, len(test) + 1), f"{score.title} against K"
    traces = [
        line(ks, training, "training sample" if is_sampled else "training", MUTED, "dot", 2),
        line(ks, test, "test"),
    ]
    on_test, on_training = (score.written(curve[k - 1], unit) for curve in (test, training))
    alt = f"{title}. At K = {k}: test {on_test}, training {on_training}."
    spec = _against_k(title, _ticks(score, unit), len(ks), k, ACCENT, notes, np.r_[test, training])
    return Figure(traces, spec, alt, steady=len(traces))


def validation_figure(
    validation: CrossValidation, k: int, test: Floats | None = None, notes: Mapping[int, str] = _NONE
) -> Figure:
    scores, errors, name = validation.scores, validation.errors, validation.score.title
    ks = np.arange(1, len(scores) + 1)
    star = {"color": ACCENT, "size": 15, "symbol": "star"}
    traces = [
        band(ks, scores - errors, scores + errors),
        line(ks, scores, "cross-validated", ACCENT, width=3.5),
        dots([validation.best_k], [validation.best_score], star, hoverinfo="skip"),
    ]
    if test is not None:
        traces.append(line(ks, test[: len(ks)], "test", width=1.2))
    best = validation.score.written(validation.best_score, validation.unit)
    alt = f"{name} against K. Cross-validation is best at K = {validation.best_k} with {best}."
    shown = np.concatenate([trace["y"] for trace in traces])
    if validation.score.is_share:
        shown = shown.clip(0, 1)
    return Figure(
        traces, _against_k(name, _ticks(validation.score, validation.unit), len(ks), k, INK, notes, shown), alt
    )


def _against_k(title: str, form: Spec, most: int, k: int, tint: str, notes: Mapping[int, str], shown: Floats) -> Spec:
    """Return the layout of a curve against K.

    It has a line at the chosen K, and a few words where ties shape the curve. Small K gets the most room.
    """
    ticks = [at for at in (1, 2, 3, 5, 7, 10, 15, 20, 30, 50, 100) if at <= most]
    x = axis("K", showgrid=False, type="log", tickvals=ticks, range=[-0.03, math.log10(most) + 0.03])
    swamped, margin = [at for at in notes if 2 < at <= most], 0.06 * (np.ptp(shown) or shown.max() or 1)
    # With a range of its own, moving the rule redraws no more. Words get room below the curves.
    ends = [shown.min() - margin * (7 if swamped else 3), shown.max() + margin]
    if not np.ptp(shown):  # a flat 100% would otherwise get a tick at 105%
        ends[0] = min(ends[0], shown.min() / 2)
    y = axis(**form, range=ends)
    spec = layout(x, y, title, legend=True, hovermode="x unified")
    spec["shapes"] = [rule(k, f"K = {k}" + (f" {notes[k]}" if k == 2 and k in notes else ""), tint)]
    if k > most / 2:  # the label would otherwise leave the plot
        spec["shapes"][0]["label"]["xanchor"] = "right"
    if swamped:
        at = k if k in swamped else swamped[-1]
        side = "right" if at * at > most / 4 else "left"
        place = {"x": math.log10(at), "y": 0, "yref": "paper", "yshift": 17, "xanchor": side, "yanchor": "bottom"}
        text = f"{notes[at]} ▴" if side == "right" else f"▴ {notes[at]}"
        spec["annotations"] = [{"text": text, "showarrow": False, "font": {"size": 11}, **place}]
    return spec


def _ticks(score: Score, unit: Unit) -> Spec:
    """Return the number format for an axis of this score."""
    form = {"tickformat": ".1~%"} if score.is_share else {"tickformat": ",.4~r", **in_unit(unit)}
    return form | {"hoverformat": form["tickformat"]}


def confusion_figure(scores: Scores, chosen: tuple[int, int] | None = None) -> Figure:
    """Draw the confusion table.

    Each line is a true class, with the first at the top left. Shading is the share of the line.
    """
    names, counts = scores.classes, scores.confusion
    if len(names) <= 4:
        size = 18
    elif len(names) <= 10:
        size = 12
    else:
        size = 8
    cells = {
        "type": "heatmap",
        "z": np.sqrt(counts / np.maximum(scores.support[:, None], 1)).round(3),
        "zmin": 0,
        "zmax": 1,
        "colorscale": [[0, "rgba(127,99,217,0.05)"], [1, "rgba(127,99,217,0.6)"]],
        "showscale": False,
        "xgap": 2 if len(names) <= 10 else 1,
        "ygap": 2 if len(names) <= 10 else 1,
        "text": np.where((counts > 0) | (len(names) <= 6), counts.astype(str), ""),
        "texttemplate": "%{text}" if len(names) <= _COUNTS_FIT else "",
        "textfont": {"size": size, "color": INK},
        "customdata": counts,
        "hovertemplate": "true %{y}<br>predicted %{x}<br>%{customdata} rows<extra></extra>",
    }
    ticks: Spec = {"tickfont": {"size": min(size + 1, 13)}, "limit": 14}
    spec = layout(
        named_axis(names, "predicted", **ticks),
        named_axis(names, "true", autorange="reversed", **ticks),
        "Confusion table",
    )
    if chosen:
        frame = {"x0": chosen[1] - 0.5, "x1": chosen[1] + 0.5, "y0": chosen[0] - 0.5, "y1": chosen[0] + 0.5}
        spec["shapes"] = [{"type": "rect", **frame, "line": {"color": INK, "width": 2.5}}]
    rights = ", ".join(f"{name}: {counts[at, at]} of {scores.support[at]}" for at, name in enumerate(names[:10]))
    return Figure([cells], spec, f"Confusion table, {scores.correct} of {scores.total} correct. {rights}.")


def curve_figures(curves: Curves, scores: Scores, number: int) -> tuple[Figure, Figure]:
    """Draw the ROC curve and the precision-recall curve of one class."""
    name, (caught, missed, alarms) = scores.classes[number], scores.outcomes(number)
    recall, others = caught / (caught + missed), scores.total - caught - missed
    ring = {"color": CLEAR, "size": 16, "line": {"color": INK, "width": 2.5}}
    unit: Spec = {"range": [-0.02, 1.02], "tickformat": ".0%"}
    hover: Spec = {
        "customdata": curves.cutoffs,
        "hovertemplate": "cut-off %{customdata:.3~p}: %{x:.1%}, %{y:.1%}<extra></extra>",
    }
    chance, tint = curves.precision[-1], colour(styles(scores.classes)[number])
    roc = Figure(
        [
            line([0, 1], [0, 1], "", MUTED, "dot", 1.5, hoverinfo="skip"),
            line(curves.false_alarms, curves.recall, "", tint, **hover),
            dots([alarms / others], [recall], ring, hoverinfo="skip"),
        ],
        layout(
            axis("false alarms among other rows", **unit),
            axis("recall", **unit),
            f"ROC of {plain(name, 16)} · area {curves.auc:.3f}",
        ),
        f"ROC curve of {name} against the rest, area {curves.auc:.3f}.",
    )
    steps = line(curves.recall, curves.precision, "", tint, **hover)
    steps["line"]["shape"] = "vh"
    precision = Figure(
        [
            line([0, 1], [chance, chance], "", MUTED, "dot", 1.5, hoverinfo="skip"),
            steps,
            dots([recall], [caught / (caught + alarms) if caught + alarms else 1], ring, hoverinfo="skip"),
        ],
        layout(
            axis("recall", **unit),
            axis("precision", **unit),
            f"Precision-recall · average {curves.average_precision:.3f}",
        ),
        f"Precision against recall for {name}, average precision {curves.average_precision:.3f}.",
    )
    return roc, precision


def bars(names: list[str], values: Floats, title: str, tint: str | list[str] = ACCENT, form: str = ".1%") -> Figure:
    """Draw horizontal bars from the top down, each with its value written beside it."""
    trace: Spec = {
        "type": "bar",
        "orientation": "h",
        "x": values,
        "y": list(range(len(names))),
        "marker": {"color": tint},
    }
    trace |= {"texttemplate": f"%{{x:{form}}}", "textposition": "outside", "cliponaxis": False, "hoverinfo": "skip"}
    low, high = min(values.min(), 0), max(values.max(), 1e-3)
    ends = [low - 0.25 * (high - low) if low else 0, high + 0.2 * (high - low)]  # with room for the written values
    spec = layout(
        axis(visible=False, range=ends), named_axis(names, limit=24, autorange="reversed", ticklabelstandoff=6), title
    )
    shown = ", ".join(
        f"{name} {format(value, form.replace('~', '').replace('r', 'g'))}"
        for name, value in zip(names[:10], values, strict=False)
    )
    return Figure(
        [trace], spec, f"A bar chart. {title}: {shown}.", height=50 + len(names) * (34 if len(names) < 8 else 21)
    )


def largest_bars(names: list[str], values: Floats, title: str, most: int, form: str = ".1%") -> Figure:
    order = np.argsort(-values, kind="stable")[:most]
    return bars(
        [names[at] for at in order], values[order], title + (f" (top {most})" if len(names) > most else ""), form=form
    )


def class_bars(names: tuple[str, ...], values: Array, title: str, form: str) -> Figure:
    """Draw bars for the classes with the largest values, in class order."""
    shown = np.sort(np.argsort(-values, kind="stable")[:30])
    shown = shown[values[shown] > 0] if len(names) > 6 else shown
    title += " (top 30)" if np.count_nonzero(values) > 30 else ""
    return bars([names[at] for at in shown], values[shown], title, [colour(styles(names)[at]) for at in shown], form)


def importance_figure(importance: Importance, unit: Unit) -> Figure:
    score = importance.score
    title = f"{score.title} {score.worsening} when a feature is shuffled"
    figure = largest_bars(list(importance.names), importance.mean, title, 15, ".1%" if score.is_share else ",.3~r")
    (trace,) = figure.traces
    trace |= {"text": [plain(score.written(value, unit)) for value in trace["x"]], "texttemplate": "%{text}"}
    return figure


def spread_figure(results: Floats, score: Score, unit: Unit) -> Figure:
    """Draw a dot for each reshuffle, stacked where they nearly coincide. The first is the current split."""
    bins = np.rint((results - results.min()) / (np.ptp(results) or 1) * 30)
    heights = np.array([np.count_nonzero(bins[:place] == value) for place, value in enumerate(bins)]) + 1
    hover = {"hovertemplate": "%{x}<extra></extra>"}
    traces = [
        dots(results[1:], heights[1:], {"color": ACCENT, "size": 11}, "other seeds", **hover),
        dots(results[:1], heights[:1], {"color": INK, "size": 15, "symbol": "star"}, "this split", **hover),
    ]
    spec = layout(
        axis(f"{score.title} on the test rows", **_ticks(score, unit)),
        axis(visible=False, range=[0, max(heights.max() + 1, 8)]),
        legend=True,
    )
    return Figure(
        traces,
        spec,
        f"{score.title} over {len(results)} reshuffles, from {score.written(results.min(), unit)} "
        f"to {score.written(results.max(), unit)}.",
    )
