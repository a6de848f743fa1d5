"""Voters, which are neighbours together with their classes. The search itself knows only row numbers."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from knn_core.arrays import Array, Floats, Ints
from knn_core.search.ranking import Neighbours
from knn_core.search.speed.copies import Copies


@dataclass(frozen=True)
class Voters:
    """The neighbours of n queries, with their classes. Indexing it selects some of the queries."""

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
        """Put the voters of several blocks of queries together, in order."""
        return Voters(
            np.concatenate([block.distances for block in blocks]),
            np.concatenate([block.rows for block in blocks], dtype=np.int32),
            np.concatenate([block.labels for block in blocks]),
            np.concatenate([block.overflow for block in blocks], axis=1, dtype=np.int32),
        )


class TrainingLabels:
    """Holds the class of every training row, including the copies that the search leaves out.

    Args:
        labels: (rows,) class numbers.
        class_count: the number of classes.
        copies: the repeated rows that the search leaves out.
    """

    def __init__(self, labels: Ints, class_count: int, copies: Copies) -> None:
        self.labels = labels.astype(np.min_scalar_type(-class_count))  # small integers are faster to look up
        self.class_count = class_count
        self.first_rows = np.full(class_count, len(labels))  # (classes,) the first training row of each class
        np.minimum.at(self.first_rows, labels, np.arange(len(labels)))

        self._hidden: Ints | None = None  # (classes, stand-ins) the hidden copies behind each stand-in
        if len(copies.hidden):
            stand_ins, stand_in_numbers = np.unique(copies.stand_ins, return_inverse=True)
            self._hidden = cross_count(labels[copies.hidden], class_count, stand_in_numbers, len(stand_ins))
            self._stand_in_number = np.full(len(labels), -1, np.int32)
            self._stand_in_number[stand_ins] = np.arange(len(stand_ins))

    def look_up(self, neighbours: Neighbours) -> Voters:
        """Return the neighbours together with their classes."""
        overflow = self.count(neighbours.overflow_rows, neighbours.overflow_query_ids, len(neighbours.rows))
        return Voters(neighbours.distances, neighbours.rows, self.labels.take(neighbours.rows), overflow)

    def count(self, rows: Ints, bins: Ints, bin_count: int) -> Ints:
        """Count the rows of each class in each bin. A stand-in also counts for its hidden copies.

        Args:
            rows: (m,) training rows.
            bins: (m,) the bin of each, such as the query that it is a neighbour of.
            bin_count: the number of bins.

        Returns:
            (classes, bins) counts.
        """
        counts = cross_count(self.labels.take(rows), self.class_count, bins, bin_count)
        if self._hidden is not None:
            numbers = self._stand_in_number.take(rows)
            numbers, bins = numbers[numbers >= 0], bins[numbers >= 0]
            for of_class, hidden in zip(counts, self._hidden, strict=True):
                np.add.at(of_class, bins, hidden.take(numbers))
        return counts


def cross_count(labels: Ints, class_count: int, bins: Ints, bin_count: int, weights: Floats | None = None) -> Array:
    """Make a contingency table: count how often each label occurs in each bin.

    Args:
        labels: class numbers, in any shape.
        class_count: the number of classes.
        bins: the bin of each label, in a shape that broadcasts to that of `labels`.
        bin_count: the number of bins.
        weights: what each label adds to its count, if not 1.

    Returns:
        (classes, bins) totals.
    """
    cells = labels * np.intp(bin_count) + bins  # each (label, bin) pair gets its position in the flattened table
    totals = np.bincount(cells.ravel(), None if weights is None else weights.ravel(), class_count * bin_count)
    return totals.reshape(class_count, bin_count)
