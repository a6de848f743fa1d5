"""Dataset + Settings -> a split, fitted features and a fitted model."""

import copy
from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import TypeVar

import numpy as np

from knn_core.arrays import Floats, Ints
from knn_core.ballots import WEIGHTS, Ballots
from knn_core.classifier import KNNClassifier
from knn_core.dataset import Dataset
from knn_core.features import Encoder
from knn_core.parallel import Progress
from knn_core.search.speed.cost import fit_seconds, search_seconds
from knn_core.settings import MAX_K, Settings
from knn_core.splits import hold_out
from knn_core.voters import Voters

Split = tuple[Ints, Ints]
Result = TypeVar("Result")


def split_rows(dataset: Dataset, settings: Settings) -> Split:
    """Training and test rows. A separate test file replaces the split, and the training file keeps its order."""
    if dataset.test_start is None:
        return hold_out(dataset.strata, settings.train_share, settings.seed)
    return np.arange(dataset.test_start), np.arange(dataset.test_start, len(dataset))


class Experiment:
    """A model fitted on the training rows. It answers for every K up to `settings.k`."""

    def __init__(self, dataset: Dataset, settings: Settings, split: Split | None = None) -> None:
        self.dataset, self.settings = dataset, settings
        self.train, self.test = split or split_rows(dataset, settings)
        values, target = dataset.take(self.train), dataset.target
        self.encoder = Encoder(values, dataset.features, settings.scale)
        self.model = settings.model_for(target)
        self.model.fit(self.encoder.transform(values), target.values[self.train] if target else None)

    @classmethod
    def for_every_k(cls, dataset: Dataset, settings: Settings) -> "Experiment":
        """Ready for any K the dashboard offers, as far as the training rows allow."""
        split = split_rows(dataset, settings)
        return cls(dataset, replace(settings, k=min(MAX_K, len(split[0]))), split)

    @property
    def split(self) -> Split:
        return self.train, self.test

    @property
    def classifier(self) -> KNNClassifier:
        self.dataset.require_classes()
        assert isinstance(self.model, KNNClassifier)
        return self.model

    def at(self, k: int) -> "Experiment":
        """The same experiment for a smaller K, which searches faster."""
        smaller = copy.copy(self)
        smaller.settings, smaller.model = replace(self.settings, k=k), self.model.with_k(k)
        return smaller

    def points(self, rows: Ints) -> Floats:
        return self.encoder.transform(self.dataset.take(rows))

    def poll(self, points: Floats, count: Callable[[Voters], Result], progress: Progress = None) -> list[Result]:
        """`count` applied to the voters of each block of points."""
        classifier = self.classifier
        return classifier.in_blocks(lambda queries: count(classifier.voters(queries)), points, progress)

    def voters(self, points: Floats) -> Voters:
        """All at once, for a few points."""
        return Voters.join(self.poll(points, lambda voters: voters))

    def predict_each(self, weightings: Sequence[str], progress: Progress = None) -> Ints:
        """(weightings, k, test rows) class numbers, from one search."""
        blocks = self.poll(self.points(self.test), lambda voters: self.vote_each(voters, weightings), progress)
        return np.concatenate(blocks, axis=2)

    def vote_each(self, voters: Voters, weightings: Sequence[str]) -> Ints:
        """(weightings, k, queries) class numbers."""
        voting = self.classifier.voting_
        rules = [replace(voting, ballots=Ballots(WEIGHTS[weights], self.settings.ties)) for weights in weightings]
        return self.class_numbers(np.array([rule.winners_each_k(voters) for rule in rules]))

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
        shape = len(self.train), self.encoder.width
        return queries * search_seconds(*shape, self.model.index_.metric, k) + fits * fit_seconds(*shape)
