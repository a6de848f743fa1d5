"""The search finds rows. This looks up their classes."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from knn_core.arrays import Array, Floats, Ints
from knn_core.search.ranking import Neighbours
from knn_core.search.speed.copies import Copies


@dataclass(frozen=True)
class Voters:
    """The neighbours of n queries, with their classes."""

    distances: Floats  # (n, k)
    rows: Ints  # (n, k)
    labels: Ints  # (n, k) class numbers
    overflow: Ints  # (classes, n): how many further rows are tied with the K-th

    def __len__(self) -> int:
        return len(self.rows)

    def __getitem__(self, some: slice | Ints) -> "Voters":
        return Voters(self.distances[some], self.rows[some], self.labels[some], self.overflow[:, some])

    @staticmethod
    def join(blocks: Sequence["Voters"]) -> "Voters":
        return Voters(
            np.concatenate([block.distances for block in blocks]),
            np.concatenate([block.rows for block in blocks], dtype=np.int32),
            np.concatenate([block.labels for block in blocks]),
            np.concatenate([block.overflow for block in blocks], axis=1, dtype=np.int32),
        )


class TrainingLabels:
    """The class of every training row, including the copies that the search leaves out."""

    def __init__(self, labels: Ints, class_count: int, copies: Copies) -> None:
        self.labels, self.class_count = labels.astype(np.min_scalar_type(-class_count)), class_count
        self.first_rows = np.full(class_count, len(labels))
        np.minimum.at(self.first_rows, labels, np.arange(len(labels)))

        self._hidden: Ints | None = None  # (classes, stand-ins) the hidden copies behind each stand-in
        if len(copies.hidden):
            stand_ins, behind = np.unique(copies.stand_ins, return_inverse=True)
            self._hidden = cross_count(labels[copies.hidden], class_count, behind, len(stand_ins))
            self._stand_in_number = np.full(len(labels), -1, np.int32)
            self._stand_in_number[stand_ins] = np.arange(len(stand_ins))

    def look_up(self, neighbours: Neighbours) -> Voters:
        overflow = self.count(neighbours.overflow_rows, neighbours.overflow_query_ids, len(neighbours.rows))
        return Voters(neighbours.distances, neighbours.rows, self.labels.take(neighbours.rows), overflow)

    def count(self, rows: Ints, bins: Ints, bin_count: int) -> Ints:
        """(classes, bins): how many rows of each class fall in each bin. A stand-in brings its hidden copies."""
        counts = cross_count(self.labels.take(rows), self.class_count, bins, bin_count)
        if self._hidden is not None:
            numbers = self._stand_in_number.take(rows)
            numbers, bins = numbers[numbers >= 0], bins[numbers >= 0]
            for of_class, hidden in zip(counts, self._hidden, strict=True):
                np.add.at(of_class, bins, hidden.take(numbers))
        return counts


def cross_count(labels: Ints, class_count: int, bins: Ints, bin_count: int, worth: Floats | None = None) -> Array:
    """(classes, bins): how often each label meets each bin, or the total `worth` of those meetings."""
    cells = labels * np.intp(bin_count) + bins
    totals = np.bincount(cells.ravel(), None if worth is None else worth.ravel(), class_count * bin_count)
    return totals.reshape(class_count, bin_count)
