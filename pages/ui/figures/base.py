"""What all figures share: colours, symbols, escaping and the plain layout.

Figures are plain dictionaries in Plotly's schema. Building them takes microseconds, where graph objects take
milliseconds on every rerun; the tests check them against the schema instead.
"""

import base64
import colorsys
import io
import json
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from PIL import Image, ImageColor

from knn_core.amounts import Unit
from knn_core.arrays import Floats

Spec = dict[str, Any]

INK, PAPER = "#262730", "#fffffe"  # the page swaps these for its theme's text and background
GRID, MUTED, CLEAR = "rgba(128,128,128,0.2)", "#8a8f98", "rgba(0,0,0,0)"
ACCENT, BAND = "#7f63d9", "rgba(127,99,217,0.2)"  # for what is not a class

# Okabe and Ito's colour-blind-safe set, then some of Paul Tol's.
_COLOURS = (
    "#0072b2",
    "#e69f00",
    "#009e73",
    "#cc79a7",
    "#56b4e9",
    "#d55e00",
    "#c9bc1f",
    "#aa4499",
    "#999999",
    "#8c6239",
)
_SYMBOLS = (
    "circle",
    "triangle-up",
    "square",
    "diamond",
    "triangle-down",
    "cross",
    "star",
    "pentagon",
    "hourglass",
    "bowtie",
    "triangle-left",
    "triangle-right",
    "hexagram",
)
PENS = tuple("ABCD")
_ENTITIES = {ord(mark): f"&#{ord(mark)};" for mark in "&<>$%"}


@dataclass(frozen=True)
class Figure:
    """A Plotly figure as plain dictionaries, with a description for screen readers."""

    traces: list[Spec]
    layout: Spec
    alt: str  # what the figure says, for those who cannot see it
    frames: dict[str, Spec] = field(default_factory=dict)  # for a player: each one's name and change of layout
    height: int = 340  # pixels, unless the page decides
    steady: int = 0  # so many of the first traces are the same at every K

    @property
    def is_zoomable(self) -> bool:
        return not self.layout["xaxis"].get("fixedrange")


def colour(number: int) -> str:
    """Return the colour of the class with this number.

    A class keeps its colour on every page. Beyond ten, hues are spread by the golden angle.
    """
    if number < len(_COLOURS):
        return _COLOURS[number]
    red, green, blue = colorsys.hls_to_rgb(number * 0.381966 % 1, (0.42, 0.55, 0.68)[number % 3], 0.7)
    return f"#{round(red * 255):02x}{round(green * 255):02x}{round(blue * 255):02x}"


def styles(classes: Sequence[str]) -> Sequence[int]:
    """Return the number of each class's colour and shape.

    A drawing's classes go by letter, so they keep their look as it grows.
    """
    return [PENS.index(name) for name in classes] if set(classes) <= set(PENS) else range(len(classes))


def marker(number: int, size: float, **more: Any) -> Spec:
    """Return the marker of a class.

    Classes differ in shape as well as colour. A darker rim lifts a point off its own region.
    """
    rim = "#" + "".join(f"{round(part * 0.65):02x}" for part in ImageColor.getrgb(colour(number)))
    symbol = _SYMBOLS[number % len(_SYMBOLS)]
    size *= 1 if symbol in ("circle", "square") else 1.25  # Plotly draws the others smaller
    return {"color": colour(number), "symbol": symbol, "size": size, "line": {"color": rim, "width": 0.7}, **more}


def plain(text: str, limit: int = 40) -> str:
    """Shorten and escape a user's text. Plotly would otherwise read tags, entities, LaTeX and templates in it."""
    return _shortened(text, limit).translate(_ENTITIES)


def short_names(names: Sequence[str], limit: int) -> list[str]:
    """Shorten the names to the limit, or keep them longer if that is needed to tell them apart."""
    while len(set(short := [_shortened(name, limit) for name in names])) < len(set(names)):
        limit += 4
    return short


def plain_names(names: Sequence[str], limit: int) -> list[str]:
    return [name.translate(_ENTITIES) for name in short_names(names, limit)]


def _shortened(text: str, limit: int) -> str:
    """Cut the middle out of a long text, since similar names mostly differ at one end."""
    return text if len(text) <= limit else f"{text[: limit // 2]}…{text[-((limit - 1) // 2) :]}"


def axis(title: str = "", **more: Any) -> Spec:
    lines = {"gridcolor": GRID, "linecolor": GRID, "zeroline": False, "automargin": True, "fixedrange": True}
    return {"title": {"text": title, "standoff": 6}, **lines, **more}


def in_unit(unit: Unit) -> Spec:
    """Return the options that make an axis or a colour bar show this unit, on its ticks and on hover."""
    if unit.factor != 1:
        return {"tickformat": ".3~p"}
    return {"tickprefix": plain(unit.before), "ticksuffix": plain(unit.after)} if any(unit) else {}


def named_axis(names: tuple[str, ...] | list[str], title: str = "", limit: int = 18, **more: Any) -> Spec:
    """Return an axis of named positions, so that classes such as 1, 2, 10 are not taken for numbers."""
    ticks = {"tickvals": list(range(len(names))), "ticktext": plain_names(names, limit)}
    return axis(title, **ticks, showgrid=False, **more)


def layout(x: Spec, y: Spec, title: str = "", font: int = 13, legend: bool = False, **more: Any) -> Spec:
    """Return the layout that all figures start from.

    The title stands at the top left, and the legend on the same line at the right.
    """
    return {
        "title": {
            "text": title,
            "x": 0,
            "y": 1,
            "yanchor": "top",
            "pad": {"t": 7},
            "font": {"size": font + 2, "weight": 600},
        },
        "xaxis": x,
        "yaxis": y,
        "font": {"size": font, "color": INK},
        "paper_bgcolor": CLEAR,
        "plot_bgcolor": CLEAR,
        "margin": {"l": 10, "r": 10, "t": font * 2 + 6 if title or legend else 8, "b": 10},
        "showlegend": legend,
        "legend": {
            "orientation": "h",
            "x": 1,
            "xanchor": "right",
            "y": 1,
            "yanchor": "bottom",
            "itemsizing": "constant",
        },
        "hoverlabel": {"namelength": -1, "bgcolor": PAPER, "bordercolor": MUTED, "font": {"color": INK}},
        "modebar": {"orientation": "v", "bgcolor": CLEAR, "color": INK, "activecolor": INK},
        "dragmode": False,
        **more,
    }


def line(x: Any, y: Any, name: str = "", tint: str = INK, dash: str = "solid", width: float = 2.5, **more: Any) -> Spec:
    style = {"color": tint, "dash": dash, "width": width}
    return {
        "type": "scatter",
        "mode": "lines",
        "x": x,
        "y": y,
        "name": name,
        "showlegend": bool(name),
        "line": style,
        **more,
    }


def dots(x: Any, y: Any, style: Spec, name: str = "", **more: Any) -> Spec:
    return {
        "type": "scatter",
        "mode": "markers",
        "x": x,
        "y": y,
        "name": name,
        "showlegend": bool(name),
        "marker": style,
        **more,
    }


def path_through(spots: Floats, **style: Any) -> Spec:
    """Draw a line through (n, 2) spots, broken at each NaN."""
    return line(spots[:, 0], spots[:, 1], hoverinfo="skip", **style)


def dots_at(spots: Floats, style: Spec, name: str = "", **more: Any) -> Spec:
    return dots(spots[:, 0], spots[:, 1], style, name, **more)


def band(x: Any, low: Any, high: Any, name: str = "") -> Spec:
    """Draw a shaded area between a lower and an upper curve."""
    around = np.r_[x, x[::-1]], np.r_[low, high[::-1]]
    return line(*around, name, CLEAR, width=0, fill="toself", fillcolor=BAND, hoverinfo="skip")


def rule(x: float, label: str = "", tint: str = INK) -> Spec:
    """Draw a vertical line across the plot."""
    text = {
        "text": label,
        "textposition": "start",
        "textangle": 0,
        "xanchor": "left",
        "yanchor": "bottom",
        "padding": 4,
    }
    return {
        "type": "line",
        "x0": x,
        "x1": x,
        "y0": 0,
        "y1": 1,
        "yref": "paper",
        "line": {"color": tint, "width": 1.5},
        "label": text,
    }


def png(image: Image.Image, **options: Any) -> str:
    """Encode an image as a PNG data URL."""
    buffer = io.BytesIO()
    image.save(buffer, "PNG", **options)
    return f"data:image/png;base64,{base64.b64encode(buffer.getvalue()).decode()}"


def to_json(spec: object) -> str:
    return json.dumps(spec, default=_listed, separators=(",", ":"))


def _listed(values: np.ndarray | np.generic) -> object:
    if values.dtype.kind == "f" and np.isnan(values).any():
        return np.where(np.isnan(values), None, values).tolist()  # type: ignore[call-overload]
    return values.tolist()
