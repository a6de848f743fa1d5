"""Pictures of the rows themselves: the scatter matrix, and rows that are images."""

import numpy as np
from PIL import Image

from knn_core.arrays import Floats, Ints
from knn_core.dataset import Dataset
from pages.ui.figures.base import (
    ACCENT,
    MUTED,
    Figure,
    Spec,
    axis,
    dots,
    dots_at,
    layout,
    plain,
    png,
)
from pages.ui.figures.regions import query_dot, spokes


def scatter_matrix(dataset: Dataset, rows: Ints, features: list[int], groups: list[tuple[str, Spec]]) -> Figure:
    """Plot each pair of the features once. `groups` has a name and a marker for each stratum."""
    values, labels, side = dataset.take(rows), dataset.strata[rows], len(features) - 1
    names = [dataset.features[place].name for place in features]
    spec = layout(axis(), axis(), legend=1 < len(groups) <= 30)
    traces: list[Spec] = []
    for step in range(side):
        suffix = str(step + 1) if step else ""
        start, end = step / side, (step + 0.94) / side
        spec[f"xaxis{suffix}"] = axis(
            plain(names[step], 24), domain=[start, end], anchor=f"y{side if side > 1 else ''}"
        )
        spec[f"yaxis{suffix}"] = axis(plain(names[step + 1], 20), domain=[1 - end, 1 - start], anchor="x")
    for down, across in zip(*np.tril_indices(side), strict=True):
        cell = {
            "xaxis": f"x{across + 1 if across else ''}",
            "yaxis": f"y{down + 1 if down else ''}",
            "hoverinfo": "name",
        }
        for number, (name, look) in enumerate(groups):
            x, y = values[labels == number][:, [features[across], features[down + 1]]].T
            traces.append(
                dots(
                    x,
                    y,
                    look,
                    name,
                    showlegend=not down,
                    legendgroup=str(number),
                    **cell,
                )
            )
    return Figure(traces, spec, f"Scatter plots of every pair among {', '.join(names)}.")


def map_figure(spots: Floats, names: list[str], own: Floats, near: Floats) -> Figure:
    hover: Spec = {"customdata": [plain(name, 80) for name in names], "hovertemplate": "%{customdata}<extra></extra>"}
    traces = [
        dots_at(spots, {"color": MUTED, "size": 7, "opacity": 0.6}, **hover),
        spokes(spot := (float(own[0]), float(own[1])), near),
        dots_at(near, {"color": ACCENT, "size": 12}, hoverinfo="skip"),
        query_dot(spot),
    ]
    x, y = (axis(f"principal component {number}") for number in (1, 2))
    return Figure(
        traces, layout(x, y, "Click a row"), f"A map of the rows, with lines to the {len(near)} most similar."
    )


def row_pictures(values: Floats, side: int) -> list[str]:
    """Draw rows of pixels as PNGs: dark on white, on one scale, and enlarged without blurring."""
    values = np.nan_to_num(values)
    ink = 255 - (values - values.min()) / (np.ptp(values) or 1) * 255
    pixels = side * -(-96 // side)
    images = (Image.fromarray(row.reshape(side, side).astype(np.uint8)) for row in ink)
    return [png(image.resize((pixels, pixels), Image.Resampling.NEAREST)) for image in images]
