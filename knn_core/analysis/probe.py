"""A query point dropped on the regions: its neighbours, and the outline of its neighbourhood."""

from dataclasses import dataclass

import numpy as np

from knn_core.analysis.explain import Explanation, explain
from knn_core.analysis.regions import View
from knn_core.arrays import Floats

_DIRECTIONS = 360  # a multiple of 8, to hit the corners of squares and diamonds


@dataclass(frozen=True)
class Probe:
    """A point on the picture, with its prediction explained."""

    spot: tuple[float, float]
    explanation: Explanation
    outline: Floats  # (n, 2) closed curve through the K-th neighbour's distance; may be empty


def probe(view: View, k: int, spot: tuple[float, float]) -> Probe:
    """Predict the point at this x and y with the pictured model."""
    explanation = explain(view.experiment, k, view.values_at(np.array([spot])))
    return Probe(spot, explanation, _outline(view, np.array(spot), float(explanation.distances[-1])))


def _outline(view: View, centre: Floats, radius: float) -> Floats:
    """Trace the curve on which the model's own distance from the centre equals the radius.

    Along each of many rays, bisection finds the spot where the distance reaches it.
    """
    metric = view.experiment.model.index_.metric
    if metric.angular and radius >= 1:  # beyond a right angle the neighbourhood wraps around the origin
        return np.empty((0, 2))
    left, right, bottom, top = view.box
    sides = np.array([right - left, top - bottom])
    home, *ends = view.points_at(centre + np.vstack([[0, 0], np.diag(sides)]))
    steps = np.array(ends) - home
    lengths = np.linalg.norm(steps, axis=1)
    lengths[lengths == 0] = lengths.max() * 1e-3 or 1  # an axis that the model ignores
    angles = np.linspace(0, 2 * np.pi, _DIRECTIONS + 1)
    rays = np.c_[np.cos(angles), np.sin(angles)] / lengths
    rays *= 4 / np.abs(rays).max(axis=1, keepdims=True)  # in box widths: far enough to leave the picture

    query = metric.embed(home[None], queries=True)
    inside, outside = np.zeros((len(rays), 1)), np.ones((len(rays), 1))
    for _ in range(24):
        middle = (inside + outside) / 2
        reached = metric.embed(home + (rays * middle) @ steps, queries=False)
        within = metric.distance(metric.norm((reached - query).T))[:, None] <= radius
        inside, outside = np.where(within, middle, inside), np.where(within, outside, middle)
    return centre + rays * inside * sides
