"""Square tiles of pixels, each with the list of points that can vote in it, and the first ones to start from."""

import math
from collections.abc import Callable, Iterator
from functools import partial
from typing import NamedTuple

import numpy as np

from knn_core.arrays import Bools, Ints
from knn_core.raster.plane import Sketch
from knn_core.runtime.host import CORES
from knn_core.runtime.parallel import in_halves, pieces, slices
from knn_core.search.bounds import Boxes
from knn_core.search.index import Index
from knn_core.search.metrics import Metric
from knn_core.search.speed.ragged import kth_smallest
from knn_core.search.tree import Tree

_TREE_PAYS_FROM = 6000  # points
_POINTS_A_TILE = 12
_CELLS = 1 << 20


class Tiles(NamedTuple):
    side: int  # in pixels
    lines: Ints
    columns: Ints
    counts: Ints
    points: Ints  # the lists, end to end

    @staticmethod
    def join(parts: list["Tiles"]) -> "Tiles":
        return Tiles(parts[0].side, *(np.concatenate(arrays) for arrays in list(zip(*parts, strict=True))[1:]))

    def select(self, chosen: Bools) -> "Tiles":
        points = self.points[chosen.repeat(self.counts)]
        return Tiles(self.side, self.lines[chosen], self.columns[chosen], self.counts[chosen], points)


def first_tiles(index: Index, sketch: Sketch, pixels: int) -> list[Callable[[], Iterator[Tiles]]]:
    """Jobs that together give tiles covering a square of `pixels` a side, a power of two.

    A few points are simply listed for every tile. With many, the large tiles would each carry thousands, so a
    KD-tree supplies short lists for small tiles instead.
    """
    count = len(index.points)
    tree, across = None, min(4, pixels // 2)
    if count >= _TREE_PAYS_FROM and len(sketch.columns) <= 4:
        tree = Tree(sketch.columns[:, :-1].T, Metric(index.metric.p), index.k, Boxes)
        doublings = (count // _POINTS_A_TILE).bit_length() // 2  # each gives four times the tiles
        across = min(2**doublings, pixels // 2)
    side = pixels // across
    # Dealing the tiles out along diagonals gives each job a like share of the hard parts.
    lines, columns = np.indices((across, across)).reshape(2, -1)
    order = np.argsort((lines + columns) % (2 * CORES), kind="stable")

    def listed(part: slice) -> Iterator[Tiles]:
        some = order[part]
        yield Tiles(side, lines[some], columns[some], np.full(len(some), count), np.tile(np.arange(count), len(some)))

    def searched(tree: Tree, part: slice) -> Iterator[Tiles]:
        def near(piece: slice) -> Tiles:
            some = order[piece]
            centres, drift = sketch.tiles(lines[some], columns[some], side)
            centres = np.ascontiguousarray(centres.T, float)
            found = tree.candidates(centres)
            kth = kth_smallest(found.lengths, np.bincount(found.query_ids), index.k)
            found = tree.within(centres, kth + 2 * drift)
            return Tiles(side, lines[some], columns[some], np.bincount(found.query_ids), found.point_ids)

        return in_halves(near, part)

    if tree:
        return [partial(searched, tree, part) for part in pieces(len(order), 2 * CORES)]
    tiles_a_job = min(math.ceil(len(order) / CORES), _CELLS // count)
    return [partial(listed, part) for part in slices(len(order), tiles_a_job)]
