"""Dataset + Settings -> a split, fitted features and a fitted classifier."""

import copy
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from knn_core.arrays import Floats, Ints
from knn_core.features import Encoder
from knn_core.parallel import Progress
from knn_core.search.cost import search_seconds
from knn_core.search.ranking import Neighbours
from knn_core.settings import MAX_K, Settings
from knn_core.splits import hold_out
from knn_core.tables.dataset import Dataset
from knn_core.voting import WEIGHTS

Split = tuple[Ints, Ints]


def split_rows(dataset: Dataset, settings: Settings) -> Split:
    """Training and test rows. A separate test file replaces the split, and the training file keeps its order."""
    if dataset.test_start is None:
        return hold_out(dataset.labels, settings.train_share, settings.seed)
    return np.arange(dataset.test_start), np.arange(dataset.test_start, len(dataset))


class Experiment:
    """A model fitted on the training rows. It answers for every K up to `settings.k`."""

    def __init__(self, dataset: Dataset, settings: Settings, split: Split | None = None) -> None:
        self.dataset, self.settings = dataset, settings
        self.train, self.test = split or split_rows(dataset, settings)
        values = dataset.take(self.train)
        self.encoder = Encoder(values, dataset.features, settings.scale)
        self.classifier = settings.classifier().fit(self.encoder.transform(values), dataset.labels[self.train])

    @classmethod
    def for_every_k(cls, dataset: Dataset, settings: Settings) -> "Experiment":
        """Ready for any K the dashboard offers, as far as the training rows allow."""
        split = split_rows(dataset, settings)
        return cls(dataset, replace(settings, k=min(MAX_K, len(split[0]))), split)

    @property
    def split(self) -> Split:
        return self.train, self.test

    def at(self, k: int) -> "Experiment":
        """The same experiment for a smaller K, which searches faster."""
        smaller = copy.copy(self)
        smaller.settings, smaller.classifier = replace(self.settings, k=k), self.classifier.with_smaller_k(k)
        return smaller

    def points(self, rows: Ints) -> Floats:
        return self.encoder.transform(self.dataset.take(rows))

    def predict_each(self, weightings: Sequence[str], progress: Progress = None) -> Ints:
        """(weightings, k, test rows) class numbers, from one search."""
        return np.concatenate(
            self.classifier.search(self.points(self.test), lambda found: self.vote_each(found, weightings), progress),
            axis=2,
        )

    def vote_each(self, found: Neighbours, weightings: Sequence[str]) -> Ints:
        """(weightings, k, queries) class numbers."""
        rules = (replace(self.classifier.voting, power=WEIGHTS[weights]) for weights in weightings)
        return self.class_numbers(np.array([voting.winners_each_k(found) for voting in rules]))

    def class_numbers(self, winners: Ints) -> Ints:
        """The classifier numbers only the classes it was trained on; the dataset may have more."""
        return self.classifier.classes_.astype(np.int16)[winners]

    def for_all_classes(self, shares: Floats) -> Floats:
        """(n, trained classes) -> (n, dataset's classes)."""
        every = np.zeros((len(shares), len(self.dataset.classes)))
        every[:, self.classifier.classes_] = shares
        return every

    def seconds(self, queries: int, k: int, fits: int = 0) -> float:
        """A rough forecast of how long so many searches and refits take, to decide what waits for a click."""
        rows, width = len(self.train), len(self.encoder.owners)
        return queries * search_seconds(rows, width, self.classifier.index.metric, k) + fits * (
            1e-3 + rows * (2e-7 + width * 1e-8)
        )
