"""Dataset + Settings -> a split, fitted features and a fitted model."""

import copy
from collections.abc import Callable
from dataclasses import replace
from typing import TypeVar

import numpy as np

from knn_core.arrays import Array, Floats, Ints
from knn_core.dataset import Dataset, encoded_width
from knn_core.features.encoder import Encoder
from knn_core.features.learned_distance import LEARNING_SECONDS, Examples, learn
from knn_core.models.classifier import KNNClassifier
from knn_core.models.regressor import KNNRegressor
from knn_core.models.voters import Voters
from knn_core.models.voting import Voting
from knn_core.runtime.parallel import Progress
from knn_core.search.metrics import Metric
from knn_core.search.ranking import Neighbours
from knn_core.search.speed.cost import fit_seconds, search_seconds
from knn_core.settings import MAX_K, Settings
from knn_core.splits.choice import description, planned
from knn_core.splits.plan import FILE, LAST, Plan, Split

Result = TypeVar("Result")

_RARE = 4  # times fewer rows than the commonest class


def split_rows(dataset: Dataset, settings: Settings) -> Split:
    """Training and test rows. A separate test file replaces the split, and the training file keeps its order."""
    plan, start = planned(dataset, settings).plan or Plan(), dataset.test_start
    if start is None:
        return plan.hold_out(dataset.strata, settings.train_share, settings.seed)
    test = np.arange(start, len(dataset))
    unseen = test if plan.seen is None else np.setdiff1d(test, plan.seen)
    return np.arange(start), unseen if len(unseen) else test


def rare_class(labels: Ints) -> int | None:
    """The class with the fewest rows, if it has so few that accuracy would reward ignoring it."""
    sizes = np.bincount(labels)
    rarest = int(np.where(sizes > 1, sizes, np.inf).argmin())  # a single row is a slip, or too few to judge by
    return rarest if 1 < sizes[rarest] < sizes.max() / _RARE else None


def working_bytes(dataset: Dataset) -> int:
    """A forecast of the memory that any one analysis takes: copies of the points, answers for every K, and blocks."""
    rows, width = len(dataset), encoded_width(dataset.features)
    return (
        28 * rows * width
        + 24 * min(rows, width) * width
        + (2 if dataset.has_classes else 8) * MAX_K * rows
        + min(2500 * rows, 45 << 20)
    )


class Experiment:
    """A model fitted on the training rows. It answers for every K up to `settings.k`."""

    def __init__(self, dataset: Dataset, settings: Settings, split: Split | None = None) -> None:
        self.dataset = dataset = planned(dataset, settings)
        self.settings, self.plan = settings, dataset.plan or Plan()
        self.train, self.test = split or split_rows(dataset, settings)
        values, target = dataset.take(self.train), dataset.target
        self.encoder = Encoder(values, dataset.features, settings.scale)
        if settings.learn != "none" and target:
            columns = self.encoder.feature_of_column
            self.encoder.stretch = learn(settings.learn, self.examples(), columns, settings.seed, dataset.learned)
        self.model = settings.model_for(target)
        if (
            isinstance(self.model, KNNClassifier)
            and self.model.cutoff
            and self.model.cutoff[0] not in dataset.labels[self.train]
        ):
            self.model.cutoff = None  # a class without training rows never gets a vote
        self.model.fit(self.encoder.transform(values), target.values[self.train] if target else None)

    @classmethod
    def for_every_k(cls, dataset: Dataset, settings: Settings) -> "Experiment":
        """Ready for any K the dashboard offers, as far as the training rows allow."""
        dataset = planned(dataset, settings)
        split = split_rows(dataset, settings)
        experiment = cls(dataset, replace(settings, k=min(MAX_K, len(split[0]))), split)
        experiment.model.index_.method()  # now, so that whoever keeps it knows its full size
        return experiment

    @property
    def split(self) -> Split:
        return self.train, self.test

    @property
    def split_kind(self) -> str:
        return self.plan.kind if self.dataset.test_start is None else FILE

    @property
    def can_reshuffle(self) -> bool:
        return self.split_kind not in (FILE, LAST)

    @property
    def tested_on(self) -> str:
        return description(self.dataset, self.split)

    @property
    def classifier(self) -> KNNClassifier:
        self.dataset.require_classes()
        assert isinstance(self.model, KNNClassifier)
        return self.model

    @property
    def regressor(self) -> KNNRegressor:
        assert isinstance(self.model, KNNRegressor)
        return self.model

    def without_model(self) -> "Experiment":
        """For keeping: the split and the features, at a fraction of the memory."""
        light = copy.copy(self)
        vars(light).pop("model", None)
        return light

    def at(self, k: int) -> "Experiment":
        """The same experiment for a smaller K, which searches faster."""
        smaller = copy.copy(self)
        smaller.settings, smaller.model = replace(self.settings, k=k), self.model.with_k(k)
        return smaller

    def examples(self) -> Examples:
        """The training rows, to learn a distance from."""
        points, targets = self.encoder.scaled(self.dataset.take(self.train)), self.dataset.targets[self.train]
        return Examples(points, targets, self.plan.subjects(self.train))

    def points(self, rows: Ints) -> Floats:
        return self.encoder.transform(self.dataset.take(rows))

    def search(self, points: Floats, use: Callable[[Neighbours], Result], progress: Progress = None) -> list[Result]:
        """`use` applied to the neighbours of each block of points."""
        return self.model.in_blocks(lambda queries: use(self.model.index_.nearest(queries)), points, progress)

    def neighbours(self, values: Floats) -> Neighbours:
        """Of one row."""
        return self.search(self.encoder.transform(values), lambda found: found)[0]

    def predict(self, values: Floats, progress: Progress = None) -> Array:
        """Class numbers, or numbers."""
        model = self.model if isinstance(self.model, KNNRegressor) else self.classifier
        return model.predict(self.encoder.transform(values), progress)

    def poll(self, points: Floats, count: Callable[[Voters], Result], progress: Progress = None) -> list[Result]:
        """`count` applied to the voters of each block of points."""
        return self.search(points, lambda found: count(self.classifier.training_labels_.look_up(found)), progress)

    def voters(self, points: Floats) -> Voters:
        """All at once, for a few points."""
        return Voters.join(self.poll(points, lambda voters: voters))

    def voting(self, rule: Settings) -> Voting:
        """The model's vote, with the weights and the cut-off of other settings."""
        trained, cutoff = self.classifier.classes_.tolist(), rule.cutoff and rule.cutoff.numbered(self.dataset.classes)
        cutoff = (trained.index(cutoff[0]), cutoff[1]) if cutoff and cutoff[0] in trained else None
        return replace(self.classifier.voting_, ballots=rule.ballots, cutoff=cutoff)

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
        search = search_seconds(*shape, Metric.named(self.settings.metric, self.settings.p), k)
        return queries * search + fits * (fit_seconds(*shape) + LEARNING_SECONDS * (self.settings.learn != "none"))
