"""The points of a picture. Rows of one class on one spot are one mark, which grows with their number."""

from dataclasses import dataclass

import numpy as np

from knn_core.analysis.regions import View
from knn_core.arrays import Floats, Ints
from pages.ui.figures.base import INK, MUTED, Spec, dots, dots_at, marker, plain, plain_names, styles
from pages.ui.figures.numbers import colour_bar, coloured_by

MISTAKE = "rgba(225,20,60,0.6)"

_RING = 0.006  # of the picture: how far the marks that share a spot are moved apart
_MOST_GROWTH = 2.2
_WITH_NAME = "<br>%{fullData.name}<extra></extra>"  # Plotly's own box for the name is unreadable in the dark


@dataclass(frozen=True)
class Marks:
    """The traces that draw the rows of a picture, and where the test rows lie."""

    traces: list[Spec]  # each class's training rows, then each class's test rows
    test_spots: Floats  # where each drawn test row's mark is
    size: float


def class_marks(view: View, tested: bool = True, has_key: bool = False, whose_mistakes: str = "") -> Marks:
    """Mark the rows in their classes' colours. Without `tested`, only the training rows are drawn."""
    experiment, dataset = view.experiment, view.experiment.dataset
    rows = experiment.train[view.train]
    if tested:
        rows = np.r_[rows, experiment.test[view.test]]
    # Each class has two kinds of mark. The kinds for test rows are numbered after all those for training rows.
    is_test_row = np.arange(len(rows)) >= len(view.train)
    kinds = dataset.labels[rows] + np.where(is_test_row, len(dataset.classes), 0)
    stacks, firsts, stack_of, counts = np.unique(
        np.c_[view.spots[rows], kinds], axis=0, return_index=True, return_inverse=True, return_counts=True
    )
    spots, numbers = _moved_apart(stacks[:, :2], view), dataset.origin.row_numbers[rows[firsts]]
    size: float
    if len(stacks) > 600:
        size = 5
    elif len(stacks) > 90:
        size = 7
    else:
        size = 10
    is_crowded = len(stacks) > 600 and len(dataset.classes) > 4  # many small regions are easily covered
    size, rim = (3.5, 0.5) if is_crowded else (size, 1)
    names, traces = plain_names(dataset.classes, 20), []
    for kind in range(2 * len(names) if tested else len(names)):
        is_test, number = divmod(kind, len(names))
        some, outline = stacks[:, 2] == kind, {"line": {"color": INK, "width": rim}} if is_test else {}
        style = marker(styles(dataset.classes)[number], size + 2 * rim if is_test else size, **outline)
        trace = dots_at(or_nowhere(spots[some]), style, names[number], showlegend=not is_test)
        traces.append(trace | _counted(style, counts[some], numbers[some]))
    if has_key:
        outlined = {"color": MUTED, "size": 8, "line": {"color": INK, "width": 1.5}}
        traces.append(dots([None], [None], outlined, "test row", legend="legend2"))
    if whose_mistakes:
        halo = {"color": MUTED, "line": {"color": MISTAKE, "width": 5}, "size": 12}
        traces.append(dots([None], [None], halo, f"{whose_mistakes} mistake", legend="legend2"))
    return Marks(traces, spots[stack_of.ravel()[len(view.train) :]], size)


def value_marks(view: View, tested: bool) -> Marks:
    """Mark rows that have a number. Over one feature a row's value is its height, and over two its colour."""
    experiment, values = view.experiment, view.experiment.dataset.targets
    size, traces = 5 if len(view.train) > 600 else 8, []
    kinds = {"training row": experiment.train[view.train]}
    if tested:
        kinds["test row"] = experiment.test[view.test]
    for name, rows in kinds.items():
        is_test = name == "test row"
        rim = {"color": INK, "width": 1.4} if is_test else {"color": MUTED, "width": 0.4}
        style: Spec = {"size": size + 1 if is_test else size, "line": rim, "color": MUTED}
        # The legend gets a trace of its own, or it would take the colour of the first row's value.
        traces.append(dots([None], [None], style, name, legend="legend2", showlegend=tested))
        style = style if len(view.axes) == 1 else style | coloured_by(values[rows], values)
        style |= (
            colour_bar(experiment.dataset.label, experiment.dataset.unit) if len(view.axes) == 2 and not is_test else {}
        )
        written = [plain(experiment.dataset.unit.written(value, exactly=True)) for value in values[rows].tolist()]
        hover = {"customdata": written, "hovertemplate": "%{customdata}" + _WITH_NAME}
        traces.append(dots_at(view.spots[rows], style, name, showlegend=False, **hover))
    return Marks(traces, np.empty((0, 2)), size)


def or_nowhere(spots: Floats) -> Floats:
    """Return the spots, or one invisible spot if there are none. An empty trace would have no legend entry."""
    return spots if len(spots) else np.full((1, 2), np.nan)


def _counted(style: Spec, counts: Ints, row_numbers: Ints) -> Spec:
    if not (counts > 1).any():
        return {"customdata": row_numbers, "hovertemplate": "row %{customdata}" + _WITH_NAME}
    said = [f"{count} rows" if count > 1 else f"row {row}" for count, row in zip(counts, row_numbers, strict=True)]
    sizes = (style["size"] * np.minimum(counts**0.3, _MOST_GROWTH)).round(1)
    return {
        "marker": style | {"size": sizes, "opacity": 1},
        "customdata": said,
        "hovertemplate": "%{customdata}" + _WITH_NAME,
    }


def _moved_apart(spots: Floats, view: View) -> Floats:
    """Move equal spots onto a small ring, so that none hides another. `spots` must be sorted."""
    _, starts, spot_of, sharing = np.unique(spots, axis=0, return_index=True, return_inverse=True, return_counts=True)
    starts, sharing = starts[spot_of.ravel()], sharing[spot_of.ravel()]
    angles = 2 * np.pi * (np.arange(len(spots)) - starts) / sharing
    left, right, bottom, top = view.box
    radii = _RING * np.sqrt(sharing - 1)[:, None] * [right - left, top - bottom]
    return spots + radii * np.c_[np.cos(angles), np.sin(angles)]
