"""Decision regions with their points, and a query point on top."""

import math
from dataclasses import dataclass

import numpy as np
from PIL import Image, ImageColor

from knn_core.analysis.probe import Probe
from knn_core.analysis.regions import Box, Regions, View
from knn_core.arrays import Floats, Ints
from pages.ui.figures.base import (
    ACCENT,
    CLEAR,
    INK,
    PAPER,
    Figure,
    Spec,
    axis,
    colour,
    dots,
    dots_at,
    in_unit,
    layout,
    line,
    marker,
    path_through,
    plain,
    plain_names,
    png,
    styles,
)
from pages.ui.figures.lettering import NAME_LETTERS, arrows, name_spots
from pages.ui.figures.marks import MISTAKE, Marks, or_nowhere
from pages.ui.figures.numbers import surface_png

_OPACITY = 78  # of 255; the page shows through, so one picture serves both themes
_RIM = {"color": INK, "width": 1.5}


@dataclass(frozen=True)
class Backdrop:
    """The regions behind the points, ready to send. They are a PNG, which is much faster to draw than a heatmap."""

    source: str
    names: tuple[tuple[int, float, float], ...] = ()  # class, and where to write its name, from 0 to 1
    curve: Floats | None = None  # in place of a picture: a number over one feature


def number_backdrop(surface: Floats, view: View) -> Backdrop:
    if len(view.axes) == 1:
        return Backdrop("", curve=surface[0])
    return Backdrop(surface_png(surface, view.experiment.dataset.targets))


def backdrop(regions: Regions, view: View) -> Backdrop:
    """Draw the regions as a palette PNG.

    When shaded, each class gets as many levels of opacity as the palette has room for.
    """
    classes = view.experiment.dataset.classes
    levels = 1 if regions.shares is None else min(256 // len(classes), 24)
    pixels, opacities = regions.classes * levels, [_OPACITY]
    if regions.shares is not None and levels > 1:
        lead = (regions.shares - 1 / len(classes)) / (1 - 1 / len(classes))
        pixels = pixels + np.rint(lead * (levels - 1)).clip(0, levels - 1).astype(pixels.dtype)
        opacities = np.linspace(8, 1.7 * _OPACITY, levels).astype(int).tolist()
    image = Image.fromarray(pixels[::-1].astype(np.uint8))
    image.putpalette([part for style in styles(classes) for part in ImageColor.getrgb(colour(style)) * levels])
    return Backdrop(png(image, transparency=bytes(opacities * len(classes))), name_spots(regions.classes, view))


def regions_figure(
    view: View,
    marks: Marks,
    picture: Backdrop | None,
    alt: str,
    title: str,
    probe: Probe | None = None,
    font: int = 13,
    zoom: bool = False,
) -> Figure:
    """Draw the points over the regions, or without a picture the points alone."""
    dataset, traces = view.experiment.dataset, list(marks.traces)
    spec = plane_layout(view.box, view.titles, title, font, zoom)
    if len(view.axes) == 1:  # the height is then the number to predict
        spec["yaxis"] |= in_unit(dataset.unit)
    if picture and picture.curve is not None:
        step = (view.box[1] - view.box[0]) / len(picture.curve)
        heights = [float(f"{height:.6g}") for height in picture.curve.tolist()]
        traces.append(line(None, heights, "", ACCENT, width=3.5, x0=view.box[0] + step / 2, dx=step, hoverinfo="skip"))
    if probe:
        traces += class_probe_traces(probe, view, marks.size)
    spec["images"] = [picture_spec(picture, view.box)] if picture and picture.source else []
    left, right, bottom, top = view.box
    names = picture.names if picture else ()
    spots = {number: (left + across * (right - left), bottom + up * (top - bottom)) for number, across, up in names}
    style = {"showarrow": False, "font": {"size": font + 2, "weight": 700}, "opacity": 0.75}
    # Every class gets one, shown or not: a list that changes length makes Plotly redraw all the points.
    spec["annotations"] = [
        {
            "text": name if number in spots else " ",
            **dict(zip("xy", spots.get(number, (left, top)), strict=True)),
            **style,
        }
        for number, name in enumerate(plain_names(dataset.target.class_names, NAME_LETTERS))
    ] + arrows(view)
    return Figure(traces, spec, alt, steady=len(marks.traces))


def mark_mistakes(figure: Figure, spots: Floats, size: float) -> None:
    """Put a halo on each of these spots.

    A halo is a stroke of no length with round ends. Unlike a trace, such a shape can change without the points being
    redrawn.
    """
    path = "".join(f"M{x!r},{y!r}L{x!r},{y!r}" for x, y in spots.tolist())
    halo = {"color": MISTAKE if path else CLEAR, "width": size + (13 if len(spots) < 60 else 6)}
    figure.layout["shapes"] = [{"type": "path", "path": path or "M0,0", "layer": "between", "line": halo}]


def plane_layout(box: Box, titles: tuple[str, str], title: str = "", font: int = 13, zoom: bool = False) -> Spec:
    """Return the layout of a plane that shows this box. Only a zoomable plane has a legend."""
    x, y = (
        axis(plain(name), range=ends, showgrid=False, fixedrange=not zoom, visible=bool(name))
        for name, ends in zip(titles, (box[:2], box[2:]), strict=True)
    )
    spec = layout(x, y, title, font, legend=zoom, dragmode="zoom" if zoom else False)
    spec["legend"] |= {"itemclick": False, "itemdoubleclick": False}
    if zoom:  # classes below, and the kinds of mark above
        legend = spec["legend"] | {"font": {"size": font - 1}}
        spec["legend"] = legend | {"x": 0, "xanchor": "left", "y": 0, "yref": "container"}
        spec["legend2"] = legend | {"x": 0.96}
    return spec


def picture_spec(picture: Backdrop, box: Box) -> Spec:
    left, right, bottom, top = box
    frame = {"x": left, "y": top, "sizex": right - left, "sizey": top - bottom, "xref": "x", "yref": "y"}
    return {"source": picture.source, **frame, "sizing": "stretch", "layer": "below"}


def class_dots(spots: Floats, labels: Ints, names: tuple[str, ...], size: float) -> list[Spec]:
    return [
        dots_at(or_nowhere(spots[labels == number]), marker(style, size), name, hoverinfo="skip")
        for number, (name, style) in enumerate(zip(plain_names(names, 20), styles(names), strict=True))
    ]


def class_probe_traces(probe: Probe, view: View, size: float) -> list[Spec]:
    """Draw a point, with its neighbours enlarged in their classes' colours."""
    dataset, rows, neighbours = view.experiment.dataset, probe.explanation.rows, []
    for number in np.unique(dataset.labels[rows]).tolist():
        style = marker(styles(dataset.classes)[number], size + 5, line=_RIM)
        neighbours.append(dots_at(view.spots[rows[dataset.labels[rows] == number]], style, hoverinfo="skip"))
    return _probe_traces(probe, view, probe.spot, neighbours)


def value_probe_traces(probe: Probe, view: View, size: float) -> list[Spec]:
    """Draw a point, with a ring around each neighbour. Over one feature, the point lies at its predicted height."""
    spot = (probe.spot[0], probe.explanation.mean) if len(view.axes) == 1 else probe.spot
    ring = {"color": CLEAR, "size": size + 6, "line": _RIM}
    return _probe_traces(probe, view, spot, [dots_at(view.spots[probe.explanation.rows], ring, hoverinfo="skip")])


def _probe_traces(probe: Probe, view: View, spot: tuple[float, float], neighbours: list[Spec]) -> list[Spec]:
    outline, ends = _coarse(probe.outline[::3], view.box), _coarse(view.spots[probe.explanation.rows], view.box)
    return [path_through(outline, dash="dot", width=2), spokes(spot, ends), *neighbours, query_dot(spot)]


def _coarse(spots: Floats, box: Box) -> Floats:
    """Round the spots to much less than a pixel, so that they are short to send."""
    side = min(box[1] - box[0], box[3] - box[2])
    return spots.round(5 - math.floor(math.log10(side)))


def spokes(spot: tuple[float, float], ends: Floats, tint: str = INK, width: float = 1.2) -> Spec:
    """Draw a line from one spot to each of the ends."""
    path = np.full((len(ends), 3, 2), np.nan)
    path[:, 0], path[:, 1] = spot, ends
    return path_through(path.reshape(-1, 2), tint=tint, width=width)


def query_dot(spot: tuple[float, float]) -> Spec:
    style = {"symbol": "x", "size": 15, "color": INK, "line": {"color": PAPER, "width": 1.5}}
    return dots(
        [spot[0]], [spot[1]], style, "query", showlegend=False, hovertemplate="%{x:.4~g}, %{y:.4~g}<extra></extra>"
    )
