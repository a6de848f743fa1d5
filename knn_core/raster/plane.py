"""A square grid of pixels laid through feature space."""

from dataclasses import dataclass

import numpy as np

from knn_core.arrays import Floats, Ints
from knn_core.search.index import Index


@dataclass(frozen=True)
class Plane:
    """A square grid of `size` by `size` pixels in feature space.

    The centre of the pixel in line i and column j is origin + i * up + j * across. All three are (d,) vectors.
    """

    origin: Floats
    across: Floats
    up: Floats
    size: int

    def at(self, lines: Floats | Ints, columns: Floats | Ints) -> Floats:
        """Return the (n, d) centres of the pixels in these (n,) lines and columns."""
        return (self.origin[:, None] + self.up[:, None] * lines + self.across[:, None] * columns).T


class PlaneGeometry:
    """Holds the training points and the plane in a form that makes approximate distances cheap.

    The coordinates are float32, centred and scaled so that every norm is at most 1. The radius of each tile is
    enlarged to cover the rounding errors, so the bounds stay true.

    Features that do not vary across the plane add a fixed amount to each point's distance, so they are folded
    into one coordinate: a slice through 784 features costs what 3 would.
    """

    def __init__(self, index: Index, plane: Plane) -> None:
        self._index, self._plane, metric = index, plane, index.metric
        if metric.angular:
            columns, self._rounding = index.points.T, 0.0
        else:
            self._middle = (plane.size - 1) / 2
            centre = index.embed(plane.at(np.array([self._middle]), np.array([self._middle])))
            steps = index.embed(np.stack([plane.up, plane.across])).T
            moving = steps.any(axis=1)  # these features vary across the plane
            columns, steps = (index.points - centre).T, steps[moving]
            if not moving.all():
                columns = np.vstack([columns[moving], metric.norm(columns[~moving])])
                steps = np.vstack([steps, [0, 0]])
            span = metric.norm(np.abs(steps).sum(axis=1, keepdims=True))[0] * 2 * plane.size
            scale = max(metric.norm(columns.copy()).max(), span) or 1.0
            columns, self._steps = columns / scale, steps / scale
            # The farthest pixels of a tile are its corners, so a tile's radius is a multiple of this.
            self._half_diagonal = metric.norm(self._steps @ [[0.5, 0.5], [0.5, -0.5]]).max()
            self._rounding = np.abs(centre[0, moving]).sum() / scale * 2.0**-50
        self._rounding += (len(columns) + 8) * 2.0**-22
        # The extra last point is the padding of ragged lists.
        self.columns = np.full((len(columns), columns.shape[1] + 1), 1e9, np.float32)
        self.columns[:, :-1] = columns

    def tiles(self, lines: Ints, columns: Ints, side: int) -> tuple[Floats, Floats]:
        """Locate some square tiles.

        Args:
            lines: (n,) each tile's line in the grid of tiles.
            columns: (n,) each tile's column.
            side: the side of a tile, in pixels.

        Returns:
            The (dimensions, n) centres, and the (n,) radii: upper bounds on how far a pixel is from its centre.
        """
        middles = np.stack([lines, columns]) * float(side) + (side - 1) / 2
        if self._index.metric.angular:
            plane = self._plane
            points = plane.at(*middles)
            centres = self._index.embed(points).T
            reach = (side - 1) * max(np.linalg.norm(plane.up + plane.across), np.linalg.norm(plane.up - plane.across))
            # Moving a vector by r moves its unit vector by at most 2 r / length.
            radius = np.minimum(reach / np.maximum(np.linalg.norm(points, axis=1), 1e-150), 2)
        else:
            centres = self._steps @ (middles - self._middle)
            radius = np.full(len(lines), self._half_diagonal * (side - 1))
        return centres.astype(np.float32), (radius * (1 + 2.0**-20) + self._rounding).astype(np.float32)
