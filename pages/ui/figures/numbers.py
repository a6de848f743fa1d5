"""Pictures of a number to predict."""

import numpy as np
from PIL import Image, ImageColor

from knn_core.amounts import Unit
from knn_core.analysis.explain import Explanation
from knn_core.arrays import Floats
from knn_core.splits.plan import random_sample
from knn_core.tasks.number_results import Errors
from pages.ui.figures.base import ACCENT, MUTED, Figure, Spec, axis, dots, in_unit, layout, line, plain, png, rule

MOST_DOTS = 1500

_VIRIDIS = ("#440154", "#3b528b", "#21918c", "#5ec962", "#fde725")
_OPACITY = 125  # of 255


def coloured_by(values: Floats, everything: Floats) -> Spec:
    """Return a marker's colours, on the scale that the surface has too."""
    scale = [[at / (len(_VIRIDIS) - 1), tint] for at, tint in enumerate(_VIRIDIS)]
    return {"color": values, "colorscale": scale, "cmin": everything.min(), "cmax": everything.max()}


def colour_bar(name: str, unit: Unit) -> Spec:
    title = {"text": plain(name, 24), "side": "right"}
    return {"colorbar": {"title": title, "thickness": 12, "outlinewidth": 0, **in_unit(unit)}}


def surface_png(surface: Floats, everything: Floats) -> str:
    levels = (surface - everything.min()) / (np.ptp(everything) or 1) * 255
    image = Image.fromarray(levels[::-1].round().clip(0, 255).astype(np.uint8))
    stops = np.array([ImageColor.getrgb(tint) for tint in _VIRIDIS])
    channels = [np.interp(np.arange(256), np.linspace(0, 255, len(stops)), channel) for channel in stops.T]
    image.putpalette(np.column_stack(channels).round().astype(int).ravel().tolist())
    return png(image, transparency=bytes([_OPACITY] * 256))


def fit_figure(errors: Errors, chosen: int | None = None) -> Figure:
    """Plot predicted against actual values. `chosen` is a place among the test rows."""
    shown = random_sample(np.arange(errors.total), MOST_DOTS)
    ends = np.array([errors.truth.min(), errors.truth.max()])
    predicted = [float(f"{number:.6g}") for number in errors.predicted[shown].tolist()]
    hover = "actual %{x}<br>predicted %{y}<extra></extra>"
    traces = [
        line(ends, ends, "", MUTED, "dot", 1.5, hoverinfo="skip"),
        dots(errors.truth[shown], predicted, {"color": ACCENT, "size": 6, "opacity": 0.7}, hovertemplate=hover),
    ]
    if chosen is not None:
        ring = {"color": MUTED, "size": 16, "symbol": "circle-open", "line": {"width": 3}}
        traces.append(dots(errors.truth[[chosen]], errors.predicted[[chosen]], ring, hoverinfo="skip"))
    title = "Predicted against actual"
    if len(shown) < errors.total:
        title += ", a sample"
    alt = f"{title}: RMSE {errors.written(errors.rmse)} on {errors.total} test rows."
    x, y = (axis(side, **in_unit(errors.unit)) for side in ("actual", "predicted"))
    return Figure(traces, layout(x, y, title), alt, steady=1)


def mean_figure(result: Explanation, values: Floats, name: str, unit: Unit) -> Figure:
    """Plot the neighbours' `values` and their mean. A larger dot has more of the vote."""
    sizes = (5 + 9 * np.sqrt(result.votes / result.votes.max())).round(1)
    style = {"color": ACCENT, "size": sizes, "opacity": 0.8}
    trace = dots(values, np.arange(len(values)) + 1, style, hovertemplate="%{x}<extra></extra>")
    y = axis("nearest first", showticklabels=False, showgrid=False, range=[len(values) * 1.25 + 1, 0])
    spec = layout(axis(plain(name), **in_unit(unit)), y, "The neighbours’ values")
    spec["shapes"] = [rule(result.mean, f"mean {plain(unit.written(result.mean))}")]
    return Figure(
        [trace], spec, f"The neighbours’ values of {name}, with a mean of {unit.written(result.mean)}.", height=260
    )


def histogram(values: Floats, name: str, unit: Unit) -> Figure:
    counts, edges = np.histogram(values, 20)
    bars = {"type": "bar", "x": (edges[1:] + edges[:-1]) / 2, "y": counts, "marker": {"color": ACCENT}}
    spec = layout(
        axis(plain(name), **in_unit(unit)), axis("rows"), "The number to predict", bargap=0.05, hovermode=False
    )
    return Figure(
        [bars], spec, f"A histogram of {name}, from {unit.written(edges[0])} to {unit.written(edges[-1])}.", height=280
    )
