"""Decision regions by quadtree.

Neighbouring pixels have nearly the same neighbours. Within a tile no distance differs from the centre's by
more than the tile's radius, its "drift", so only rows within d_K(centre) + 2 drift can vote anywhere in it.
A tile whose winner cannot change is filled. Any other is quartered, and the quarters inherit its short list
of rows. A single pixel still in doubt goes through the same ranking and vote as `predict`.
"""

import math
from collections.abc import Callable, Iterator

import numpy as np

from knn_core.arrays import Floats, Ints
from knn_core.models.classifier import KNNClassifier
from knn_core.raster.plane import Plane, Sketch
from knn_core.raster.tiles import Tiles, first_tiles
from knn_core.raster.verdict import TileCandidates, VoteBounds
from knn_core.runtime.parallel import Progress, run_blocks, slices
from knn_core.search.ranking import Candidates
from knn_core.search.speed.ragged import kth_in_lines, rectangles

_CELLS = 1 << 18
_DOWN, _RIGHT = np.array([[0], [0], [1], [1]]), np.array([[0], [1], [0], [1]])


def paint(
    model: KNNClassifier, plane: Plane, shade: bool = False, progress: Progress = None
) -> tuple[Ints, Floats | None]:
    """The (size, size) class number of each pixel and, with `shade`, that class's share of the vote."""
    painter = _Painter(model, plane, shade)

    def work(job: Callable[[], Iterator[Tiles]]) -> None:
        for tiles in job():
            painter.finish(tiles)

    run_blocks(work, first_tiles(model.index_, painter.sketch, len(painter.winners)), progress)
    crop = slice(plane.size)
    return painter.winners[crop, crop], painter.shares[crop, crop] if shade else None


class _Painter:
    def __init__(self, model: KNNClassifier, plane: Plane, shade: bool) -> None:
        self._index, self._training_labels, self._voting = model.index_, model.training_labels_, model.voting_
        self._plane, self._shade = plane, shade
        self.sketch, self._vote_bounds = Sketch(model.index_, plane), VoteBounds(model, shade)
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
        """Groups of tiles whose lists are padded to one length: `points` becomes (tiles, length)."""
        points = np.append(tiles.points, -1)
        cells = _CELLS // max(4, len(self.sketch.columns), 2 * self._training_labels.class_count // self._index.k)
        return [
            Tiles(tiles.side, tiles.lines[some], tiles.columns[some], tiles.counts[some], points.take(positions))
            for some, positions in rectangles(tiles.counts, cells)
        ]

    def quarter(self, batch: Tiles) -> Tiles:
        """Fill the quarters that can be decided, and return the rest."""
        side, width = batch.side // 2, batch.points.shape[1]
        lines, columns = (2 * batch.lines + _DOWN).ravel(), (2 * batch.columns + _RIGHT).ravel()
        centres, drift = self.sketch.tiles(lines, columns, side)
        gaps = self.sketch.columns.take(batch.points, axis=1)[:, None] - centres.reshape(len(centres), 4, -1, 1)
        lengths = self._index.metric.norm(gaps).reshape(-1, width)
        kth = kth_in_lines(lengths, self._index.k)
        kept = np.flatnonzero(lengths <= (kth + 2 * drift)[:, None])
        tiles, points = kept // width, batch.points.take(kept, mode="wrap")
        decided, winners, shares = self._vote_bounds.decide(
            TileCandidates(tiles, points, lengths.take(kept), kth, drift)
        )
        done = np.flatnonzero(decided)
        self._fill(side, lines.take(done), columns.take(done), winners.take(done), shares.take(done))
        counts = np.diff(np.searchsorted(kept, np.arange(len(lines) + 1) * width))
        return Tiles(side, lines, columns, counts, points).select(~decided)

    def _vote(self, pixels: Tiles) -> None:
        index, ends = self._index, np.cumsum(pixels.counts)
        for part in slices(
            len(ends), _CELLS // max(index.points.shape[1], self._training_labels.class_count, 2 * index.k)
        ):
            lines, columns, counts = pixels.lines[part], pixels.columns[part], pixels.counts[part]
            query_ids = np.arange(len(counts)).repeat(counts)
            points = pixels.points[ends[part.stop - 1] - len(query_ids) : ends[part.stop - 1]]
            queries = index.embed(np.ascontiguousarray(self._plane.at(lines, columns)))
            lengths = index.metric.between(queries, query_ids, index.points, points)
            voters = self._training_labels.look_up(index.rank(Candidates(query_ids, points, lengths)))
            winners = self._voting.winners(voters, index.k)
            shares = (
                self._voting.shares(voters, index.k)[np.arange(len(winners)), winners] if self._shade else np.empty(0)
            )
            self._fill(1, lines, columns, winners, shares)

    def _fill(self, side: int, lines: Ints, columns: Ints, winners: Ints, shares: Floats) -> None:
        across = len(self.winners) // side
        self.winners.reshape(across, side, across, side)[lines, :, columns] = winners[:, None, None]
        if self._shade:
            self.shares.reshape(across, side, across, side)[lines, :, columns] = shares[:, None, None]
