"""Draws the decision regions with a quadtree.

Pixels that are close together have nearly the same neighbours. By the triangle inequality, no distance from a pixel
of a square tile differs from the same distance from its centre by more than the tile's radius. So a row can vote
somewhere in the tile only if it is within the centre's K-th distance plus twice that radius.

A tile whose winner cannot change is filled. Any other is cut into quarters, which inherit its short list of rows. A
single pixel that is still in doubt goes through the same ranking and vote as `predict`.
"""

import math
from collections.abc import Callable, Iterator

import numpy as np

from knn_core.arrays import Floats, Ints
from knn_core.models.classifier import KNNClassifier
from knn_core.raster.plane import Plane, PlaneGeometry
from knn_core.raster.tiles import Tiles, first_tiles
from knn_core.raster.verdict import TileCandidates, VoteBounds
from knn_core.runtime.parallel import Progress, run_blocks, slices
from knn_core.search.ranking import Candidates
from knn_core.search.speed.ragged import kth_in_lines, rectangles

_CELLS = 1 << 18  # the most array entries to work on at once
# These are the offsets of a tile's four quarters.
_DOWN, _RIGHT = np.array([[0], [0], [1], [1]]), np.array([[0], [1], [0], [1]])


def paint(
    model: KNNClassifier, plane: Plane, shade: bool = False, progress: Progress = None
) -> tuple[Ints, Floats | None]:
    """Classify every pixel of a plane, with the same result as `model.predict` on each.

    Args:
        model: a fitted classifier.
        plane: the grid of pixels.
        shade: whether to find the winner's share of the vote too.
        progress: a function that is called with the share of the work done so far.

    Returns:
        The (size, size) class numbers, and the (size, size) shares. The shares are None without `shade`.
    """
    painter = _Painter(model, plane, shade)

    def work(job: Callable[[], Iterator[Tiles]]) -> None:
        for tiles in job():
            painter.finish(tiles)

    run_blocks(work, first_tiles(model.index_, painter.geometry, len(painter.winners)), progress)
    crop = slice(plane.size)
    shares = painter.shares[crop, crop] if shade else None
    return painter.winners[crop, crop], shares


class _Painter:
    """Holds the picture, and fills it in tile by tile."""

    def __init__(self, model: KNNClassifier, plane: Plane, shade: bool) -> None:
        self._index, self._training_labels, self._voting = model.index_, model.training_labels_, model.voting_
        self._plane, self._shade = plane, shade
        self.geometry, self._vote_bounds = PlaneGeometry(model.index_, plane), VoteBounds(model, shade)
        # A quadtree needs a side that is a power of two. `paint` crops the extra pixels.
        side = 2 ** max(math.ceil(math.log2(plane.size)), 1)
        self.winners = np.zeros((side, side), model.training_labels_.labels.dtype)
        self.shares = np.zeros((side, side), np.float32)

    def finish(self, tiles: Tiles) -> None:
        """Paint these tiles, going deeper whenever enough have piled up, so that memory stays bounded."""
        if tiles.side == 1:
            self._vote(tiles)
            return
        waiting: list[Tiles] = []
        batches = self.batches(tiles)
        for number, batch in enumerate(batches, 1):
            waiting.append(self.quarter(batch))
            if number == len(batches) or sum(len(part.points) for part in waiting) > _CELLS:
                joined, waiting = Tiles.join(waiting), []
                self.finish(joined)

    def batches(self, tiles: Tiles) -> list[Tiles]:
        """Group the tiles, and pad each group's lists to one length, so that `points` is (tiles, length)."""
        points = np.append(tiles.points, -1)
        cells_per_point = max(4, len(self.geometry.columns), 2 * self._training_labels.class_count // self._index.k)
        cells = _CELLS // cells_per_point
        return [
            Tiles(tiles.side, tiles.lines[some], tiles.columns[some], tiles.counts[some], points.take(positions))
            for some, positions in rectangles(tiles.counts, cells)
        ]

    def quarter(self, batch: Tiles) -> Tiles:
        """Cut each tile into four, fill the quarters that can be decided, and return the rest."""
        side, width = batch.side // 2, batch.points.shape[1]
        lines, columns = (2 * batch.lines + _DOWN).ravel(), (2 * batch.columns + _RIGHT).ravel()
        centres, radius = self.geometry.tiles(lines, columns, side)
        listed = self.geometry.columns.take(batch.points, axis=1)  # (dimensions, tiles, width)
        differences = listed[:, None] - centres.reshape(len(centres), 4, -1, 1)  # (dimensions, 4, tiles, width)
        lengths = self._index.metric.norm(differences).reshape(-1, width)
        kth = kth_in_lines(lengths, self._index.k)
        kept = np.flatnonzero(lengths <= (kth + 2 * radius)[:, None])
        tiles = kept // width
        points = batch.points.take(kept, mode="wrap")  # the four quarters share one list, so the index wraps round
        candidates = TileCandidates(tiles, points, lengths.take(kept), kth, radius)

        decided, winners, shares = self._vote_bounds.decide(candidates)
        done = np.flatnonzero(decided)
        self._fill(side, lines.take(done), columns.take(done), winners.take(done), shares.take(done))
        list_starts = np.searchsorted(kept, np.arange(len(lines) + 1) * width)
        counts = np.diff(list_starts)
        return Tiles(side, lines, columns, counts, points).select(~decided)

    def _vote(self, pixels: Tiles) -> None:
        """Classify single pixels by the ordinary ranking and vote, among the points on their lists."""
        index, ends = self._index, np.cumsum(pixels.counts)
        cells_per_pixel = max(index.points.shape[1], self._training_labels.class_count, 2 * index.k)
        for part in slices(len(ends), _CELLS // cells_per_pixel):
            lines, columns, counts = pixels.lines[part], pixels.columns[part], pixels.counts[part]
            query_ids = np.arange(len(counts)).repeat(counts)
            end = ends[part.stop - 1]
            points = pixels.points[end - len(query_ids) : end]
            queries = index.embed(np.ascontiguousarray(self._plane.at(lines, columns)))
            lengths = index.metric.between(queries, query_ids, index.points, points)
            voters = self._training_labels.look_up(index.rank(Candidates(query_ids, points, lengths)))
            winners = self._voting.winners(voters, index.k)
            shares: Floats = np.empty(0)
            if self._shade:
                shares = self._voting.shares(voters, index.k)[np.arange(len(winners)), winners]
            self._fill(1, lines, columns, winners, shares)

    def _fill(self, side: int, lines: Ints, columns: Ints, winners: Ints, shares: Floats) -> None:
        """Paint each of these tiles with its winner and, if the picture is shaded, with its share."""
        across = len(self.winners) // side
        # The reshaped view is indexed by tile line, line within the tile, tile column and column within the tile.
        self.winners.reshape(across, side, across, side)[lines, :, columns] = winners[:, None, None]
        if self._shade:
            self.shares.reshape(across, side, across, side)[lines, :, columns] = shares[:, None, None]
