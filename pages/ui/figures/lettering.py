"""Words on a picture, placed where no point is: the names of the regions, and of a learned plane's features."""

import math

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from knn_core.analysis.regions import View
from knn_core.arrays import Ints
from pages.ui.figures.base import MUTED, Spec, plain

NAME_LETTERS = 14

_GRID = 32
_MOST_ARROWS, _LEAST_ANGLE = 4, 0.7
_REACH = 0.43  # of the picture; beyond it lies the margin, which holds no point


def name_spots(classes: Ints, view: View) -> tuple[tuple[int, float, float], ...]:
    """Find a spot for each class's name, on a coarse grid, where its region is wide and empty enough."""
    centres = ((np.arange(_GRID) + 0.5) * len(classes) / _GRID).astype(int)
    coarse, experiment = classes[np.ix_(centres, centres)].astype(int), view.experiment
    x, y = view.spots[np.r_[experiment.train[view.train], experiment.test[view.test]]].T
    coarse[np.histogram2d(y, x, _GRID, [view.box[2:], view.box[:2]])[0] > 0] = -1
    if view.arrows:  # the arrows' names need the margin
        coarse[:2] = coarse[-2:] = coarse[:, :2] = coarse[:, -2:] = -1
    spots = []
    for number, name in enumerate(experiment.dataset.classes):
        wide = 3 + min(len(name), NAME_LETTERS) * 3 // 4
        ups, acrosses = np.nonzero(sliding_window_view(coarse == number, (3, wide)).all(axis=(2, 3)))
        if len(ups):
            best = int(np.hypot(ups - ups.mean(), acrosses - acrosses.mean()).argmin())
            spots.append((number, (int(acrosses[best]) + wide / 2) / _GRID, (int(ups[best]) + 1.5) / _GRID))
    return tuple(spots)


def arrows(view: View) -> list[Spec]:
    """Draw features as arrows from the middle to their names in the margin. A thicker arrow moves the rows more."""
    left, right, bottom, top = view.box
    middle, sides = np.array([left + right, bottom + top]) / 2, np.array([right - left, top - bottom])
    specs: list[Spec] = []
    angles: list[float] = []
    for name, *push in view.arrows:
        across, up = way = np.array(push) / sides
        angle, strength = math.atan2(up, across), math.hypot(*push) / math.hypot(*view.arrows[0][1:])
        is_crowded = any(abs(math.remainder(angle - other, math.tau)) < _LEAST_ANGLE for other in angles)
        if is_crowded or len(angles) == _MOST_ARROWS:
            continue
        angles.append(angle)
        way *= sides / np.abs(way).max()
        (x, y), (name_x, name_y) = middle + _REACH * way, middle + (_REACH + 0.5) / 2 * way
        tail = {"ax": middle[0], "ay": middle[1], "axref": "x", "ayref": "y", "text": ""}
        specs.append({"x": x, "y": y, **tail, "arrowhead": 2, "arrowwidth": 1 + strength, "arrowcolor": MUTED})
        if abs(across) > abs(up):  # along a side edge, and running inwards from a corner
            place = {
                "textangle": 90 if across > 0 else -90,
                "yanchor": _inwards(up / abs(across), "bottom", "middle", "top"),
            }
        else:
            place = {"xanchor": _inwards(across / abs(up), "left", "center", "right")}
        specs.append({"x": name_x, "y": name_y, "text": plain(name, 20), "showarrow": False, **place})
    return specs


def _inwards(along: float, low: str, middle: str, high: str) -> str:
    if along < -0.6:
        return low
    return high if along > 0.6 else middle
