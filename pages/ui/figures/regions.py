"""Decision regions with their points, and a query point on top."""

from dataclasses import dataclass

import numpy as np
from PIL import Image, ImageColor

from knn_core.analysis.probe import Probe
from knn_core.analysis.regions import Box, Regions, View
from knn_core.analysis.sweep import Sweep
from knn_core.arrays import Floats, Ints
from pages.ui.figures.base import (
    INK,
    MUTED,
    PAPER,
    Figure,
    Spec,
    axis,
    colour,
    dots,
    dots_at,
    layout,
    marker,
    path_through,
    plain,
    png,
)

_OPACITY = 78  # of 255; the page shows through, so one picture serves both themes
_MISTAKE = "rgba(225,20,60,0.6)"
_LEGEND_CLASSES = 10


@dataclass(frozen=True)
class Backdrop:
    """Regions ready to send: a PNG is nearly free to draw, where a heatmap is not."""

    source: str
    names: tuple[tuple[int, float, float], ...]  # class, and where to write its name, from 0 to 1


def backdrop(regions: Regions, class_count: int) -> Backdrop:
    """A palette PNG. When shaded, each class gets as many levels of opacity as the palette has room for."""
    levels = 1 if regions.shares is None else min(256 // class_count, 24)
    pixels, opacities = regions.classes * levels, [_OPACITY]
    if regions.shares is not None and levels > 1:
        lead = (regions.shares - 1 / class_count) / (1 - 1 / class_count)
        pixels = pixels + np.rint(lead * (levels - 1)).clip(0, levels - 1).astype(pixels.dtype)
        opacities = np.linspace(8, 1.7 * _OPACITY, levels).astype(int).tolist()
    image = Image.fromarray(pixels[::-1].astype(np.uint8))
    image.putpalette([part for number in range(class_count) for part in ImageColor.getrgb(colour(number)) * levels])
    return Backdrop(png(image, transparency=bytes(opacities * class_count)), _name_spots(regions.classes))


def regions_figure(
    view: View,
    picture: Backdrop,
    alt: str,
    mistakes: tuple[Sweep, int] | None = None,
    probe: Probe | None = None,
    title: str = "",
    font: int = 13,
) -> Figure:
    """With `mistakes`, a sweep and a K, the test rows are drawn too."""
    experiment, dataset = view.experiment, view.experiment.dataset
    size = 5 if len(view.train) > 600 else 7 if len(view.train) > 60 else 10
    named = mistakes is not None and len(dataset.classes) <= _LEGEND_CLASSES
    traces = _points(view, experiment.train[view.train], size, named)
    spec = plane_layout(view.box, view.titles, title, font, zoom=mistakes is not None)
    if mistakes:
        sweep, k = mistakes
        traces += test_points(view, size + 2)
        traces.append(
            dots([None], [None], {"color": MUTED, "size": 8, "line": {"color": INK, "width": 1.5}}, "test row")
        )
        traces.append(
            dots([None], [None], {"color": MUTED, "line": {"color": _MISTAKE, "width": 5}, "size": 12}, "mistake")
        )
        wrong = view.test[sweep.predicted[k - 1, view.test] != sweep.truth[view.test]]
        spec["shapes"] = [_halos(view.spots[experiment.test[wrong]], size + (13 if len(wrong) < 60 else 8))]
    if probe:
        traces += probe_traces(probe, view.spots[probe.explanation.rows], dataset.labels[probe.explanation.rows], size)

    spec["images"] = [picture_spec(picture, view.box)]
    left, right, bottom, top = view.box
    spots = {
        number: (left + across * (right - left), bottom + up * (top - bottom)) for number, across, up in picture.names
    }
    style = {"showarrow": False, "font": {"size": font + 2, "weight": 700}, "opacity": 0.75}
    # One for every class, shown or not: a list that changes length makes Plotly redraw all the points.
    spec["annotations"] = [
        {
            "text": plain(name, 16) if number in spots else " ",
            **dict(zip("xy", spots.get(number, (left, top)), strict=True)),
            **style,
        }
        for number, name in enumerate(dataset.classes)
    ]
    return Figure(traces, spec, alt)


def test_points(view: View, size: float) -> list[Spec]:
    return _points(view, view.experiment.test[view.test], size, False, line={"color": INK, "width": 1})


def _halos(spots: Floats, size: float) -> Spec:
    """Strokes of no length with round ends. Unlike a trace, a shape can change without the points being redrawn."""
    path = "".join(f"M{x!r},{y!r}L{x!r},{y!r}" for x, y in spots.tolist())
    return {"type": "path", "path": path or "M0,0", "layer": "between", "line": {"color": _MISTAKE, "width": size}}


def plane_layout(box: Box, titles: tuple[str, str], title: str = "", font: int = 13, zoom: bool = False) -> Spec:
    """The zoom survives any change that keeps the same axes. Only a zoomable plane has a legend."""
    x, y = (
        axis(plain(name), range=ends, showgrid=False, fixedrange=not zoom, visible=bool(name))
        for name, ends in zip(titles, (box[:2], box[2:]), strict=True)
    )
    spec = layout(x, y, title, font, legend=zoom, dragmode="zoom" if zoom else False, uirevision=repr((titles, box)))
    spec["legend"] |= {} if title else {"x": 0, "xanchor": "left"}
    spec["legend"] |= {"itemclick": False, "itemdoubleclick": False}
    return spec


def picture_spec(picture: Backdrop, box: Box) -> Spec:
    left, right, bottom, top = box
    frame = {"x": left, "y": top, "sizex": right - left, "sizey": top - bottom, "xref": "x", "yref": "y"}
    return {"source": picture.source, **frame, "sizing": "stretch", "layer": "below"}


def class_dots(spots: Floats, labels: Ints, names: tuple[str, ...], size: float, named: bool = False) -> list[Spec]:
    return [
        dots_at(spots[labels == number], marker(number, size), plain(name, 20), showlegend=named, hoverinfo="skip")
        for number, name in enumerate(names)
    ]


def probe_traces(probe: Probe, neighbours: Floats, labels: Ints, size: float) -> list[Spec]:
    traces = [path_through(probe.outline, dash="dot", width=2), spokes(probe.spot, neighbours)]
    for number in np.unique(labels).tolist():
        style = marker(number, size + 5, line={"color": INK, "width": 1.5})
        traces.append(dots_at(neighbours[labels == number], style, hoverinfo="skip"))
    return [*traces, query_dot(probe.spot)]


def spokes(spot: tuple[float, float], ends: Floats, tint: str = INK, width: float = 1.2) -> Spec:
    path = np.full((len(ends), 3, 2), np.nan)
    path[:, 0], path[:, 1] = spot, ends
    return path_through(path.reshape(-1, 2), tint=tint, width=width)


def query_dot(spot: tuple[float, float]) -> Spec:
    style = {"symbol": "x", "size": 15, "color": INK, "line": {"color": PAPER, "width": 1.5}}
    return dots([spot[0]], [spot[1]], style, "query", showlegend=False, hovertemplate="%{x}, %{y}")


def _points(view: View, rows: Ints, size: float, named: bool, **style: object) -> list[Spec]:
    dataset = view.experiment.dataset
    labels, numbers = dataset.labels[rows], dataset.origin.row_numbers[rows]
    return [
        dots_at(
            view.spots[rows[labels == number]],
            marker(number, size, **style),
            plain(name, 20),
            showlegend=named,
            customdata=numbers[labels == number],
            hovertemplate="row %{customdata}",
        )
        for number, name in enumerate(dataset.classes)
    ]


def _name_spots(classes: Ints) -> tuple[tuple[int, float, float], ...]:
    """The point deepest inside each class's region, found by wearing the regions away from their edges."""
    step = max(len(classes) // 32, 1)
    coarse = classes[step // 2 :: step, step // 2 :: step]
    inner, depth = coarse.astype(int), np.zeros(coarse.shape, int)
    for _ in range(8):
        around = np.pad(inner, 1, constant_values=-1)
        kept = (inner >= 0) & (around[:-2, 1:-1] == inner) & (around[2:, 1:-1] == inner)
        kept &= (around[1:-1, :-2] == inner) & (around[1:-1, 2:] == inner)
        inner, depth = np.where(kept, inner, -1), depth + kept
    # Among spots deep enough, the outermost is the least likely to be under points.
    offsets = np.abs(np.arange(len(coarse)) - len(coarse) / 2)
    merit = np.minimum(depth, 3) * 100 + offsets[:, None] + offsets
    spots = []
    for number in np.unique(coarse[depth > 0]).tolist():
        up, across = divmod(int(np.where(coarse == number, merit, -1).argmax()), len(coarse))
        spots.append((number, (across + 0.5) / len(coarse), (up + 0.5) / len(coarse)))
    return tuple(spots)
