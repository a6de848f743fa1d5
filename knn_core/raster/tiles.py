"""The tiles of the quadtree, and the first ones to start from."""

import math
from collections.abc import Callable, Iterator
from functools import partial
from typing import NamedTuple

import numpy as np

from knn_core.arrays import Bools, Ints
from knn_core.raster.plane import PlaneGeometry
from knn_core.runtime.host import CORES
from knn_core.runtime.parallel import in_halves, pieces, slices
from knn_core.search.bounds import Boxes
from knn_core.search.index import Index
from knn_core.search.metrics import Metric
from knn_core.search.speed.ragged import kth_smallest
from knn_core.search.tree import Tree

_TREE_PAYS_FROM = 6000  # points
_POINTS_PER_TILE = 12
_CELLS = 1 << 20


class Tiles(NamedTuple):
    """Square tiles of one size, each with the list of the points that can vote in it."""

    side: int  # in pixels
    lines: Ints  # (tiles,) each tile's line in the grid of tiles
    columns: Ints  # (tiles,) its column
    counts: Ints  # (tiles,) the length of its list
    points: Ints  # the lists, end to end

    @staticmethod
    def join(parts: list["Tiles"]) -> "Tiles":
        """Put several sets of tiles of the same size together."""
        return Tiles(
            parts[0].side,
            np.concatenate([part.lines for part in parts]),
            np.concatenate([part.columns for part in parts]),
            np.concatenate([part.counts for part in parts]),
            np.concatenate([part.points for part in parts]),
        )

    def select(self, chosen: Bools) -> "Tiles":
        """Return the tiles that the (tiles,) array `chosen` marks, with their lists."""
        points = self.points[chosen.repeat(self.counts)]
        return Tiles(self.side, self.lines[chosen], self.columns[chosen], self.counts[chosen], points)


def first_tiles(index: Index, geometry: PlaneGeometry, pixels: int) -> list[Callable[[], Iterator[Tiles]]]:
    """Cover the picture with tiles, and share them out among jobs that can run at the same time.

    A few points are simply listed for every tile. With many, the large tiles would each carry thousands, so a
    KD-tree supplies short lists for small tiles instead.

    Args:
        index: the model's index.
        geometry: the points and the plane.
        pixels: the side of the picture, which is a power of two.

    Returns:
        Functions, each of which yields its part of the tiles.
    """
    count = len(index.points)
    tree, across = None, min(4, pixels // 2)
    if count >= _TREE_PAYS_FROM and len(geometry.columns) <= 4:
        tree = Tree(geometry.columns[:, :-1].T, Metric(index.metric.p), index.k, Boxes)
        doublings = (count // _POINTS_PER_TILE).bit_length() // 2  # each gives four times the tiles
        across = min(2**doublings, pixels // 2)
    side = pixels // across
    # Dealing the tiles out along diagonals gives each job a similar share of the hard parts.
    lines, columns = np.indices((across, across)).reshape(2, -1)
    order = np.argsort((lines + columns) % (2 * CORES), kind="stable")

    def with_all_points(part: slice) -> Iterator[Tiles]:
        some = order[part]
        yield Tiles(side, lines[some], columns[some], np.full(len(some), count), np.tile(np.arange(count), len(some)))

    def with_near_points(tree: Tree, part: slice) -> Iterator[Tiles]:
        def near(piece: slice) -> Tiles:
            some = order[piece]
            centres, radius = geometry.tiles(lines[some], columns[some], side)
            centres = np.ascontiguousarray(centres.T, float)
            found = tree.candidates(centres)
            kth = kth_smallest(found.lengths, np.bincount(found.query_ids), index.k)
            found = tree.within(centres, kth + 2 * radius)
            return Tiles(side, lines[some], columns[some], np.bincount(found.query_ids), found.point_ids)

        return in_halves(near, part)

    if tree:
        return [partial(with_near_points, tree, part) for part in pieces(len(order), 2 * CORES)]
    tiles_per_job = min(math.ceil(len(order) / CORES), _CELLS // count)
    return [partial(with_all_points, part) for part in slices(len(order), tiles_per_job)]
