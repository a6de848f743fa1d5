"""An experiment: a dataset split into training and test rows, and a model fitted on the training rows."""

import copy
from collections.abc import Callable
from dataclasses import replace
from typing import TypeVar, cast

import numpy as np

from knn_core.arrays import Array, Floats, Ints
from knn_core.dataset import Dataset
from knn_core.features.encoder import Encoder
from knn_core.features.feature import encoded_width
from knn_core.features.learned_distance import LEARNING_SECONDS, Examples, learn
from knn_core.models.classifier import KNNClassifier
from knn_core.models.estimator import Estimator
from knn_core.runtime.parallel import Progress
from knn_core.search.metrics import Metric
from knn_core.search.ranking import Neighbours
from knn_core.search.speed.cost import fit_seconds, search_seconds
from knn_core.settings import MAX_K, Settings
from knn_core.splits.choice import description, with_split_plan
from knn_core.splits.plan import FILE, LAST, Plan, Split
from knn_core.tasks.lookup import task_for
from knn_core.tasks.scores import Score

Answer = TypeVar("Answer")


class Experiment:
    """A model fitted on the training rows. It can answer for every K up to `settings.k`.

    Args:
        dataset: the table.
        settings: how to split it, scale it and measure distances.
        split: the training rows and the test rows, if they are not to follow from the settings.
    """

    def __init__(self, dataset: Dataset, settings: Settings, split: Split | None = None) -> None:
        self.dataset = dataset = with_split_plan(dataset, settings)
        self.settings, self.plan = settings, dataset.plan or Plan()
        self.task = task_for(dataset.target)
        self.train, self.test = split or split_rows(dataset, settings)
        values = dataset.take(self.train)
        self.encoder = Encoder(values, dataset.features, settings.scale)
        if settings.learn != "none" and self.task.can_learn_distance():
            columns = self.encoder.feature_of_column
            self.encoder.stretch = learn(settings.learn, self.examples(), columns, settings.seed, dataset.learned)
        self.model: Estimator = self.task.fitted_model(settings, self.encoder.transform(values), self.train)

    @classmethod
    def for_every_k(cls, dataset: Dataset, settings: Settings) -> "Experiment":
        """Make an experiment for the largest K that the dashboard offers and the training rows allow."""
        dataset = with_split_plan(dataset, settings)
        train, test = split_rows(dataset, settings)
        experiment = cls(dataset, replace(settings, k=min(MAX_K, len(train))), (train, test))
        experiment.model.index_.method()  # the search is built now, so that a cache can measure its full size
        return experiment

    @property
    def split(self) -> Split:
        return self.train, self.test

    @property
    def split_kind(self) -> str:
        return self.plan.kind if self.dataset.test_start is None else FILE

    @property
    def can_reshuffle(self) -> bool:
        """Whether another seed would give other test rows."""
        return self.split_kind not in (FILE, LAST)

    @property
    def tested_on(self) -> str:
        """A line that says what the model is tested on, and why."""
        return description(self.dataset, self.split)

    @property
    def usual_score(self) -> Score:
        """The score that suits the training rows: accuracy, unless a class is rare or the target is a number."""
        return self.task.usual_score(self.train)

    @property
    def classifier(self) -> KNNClassifier:
        """The model, for an analysis that needs classes. It raises if there are none."""
        self.dataset.target.as_classes()
        return cast(KNNClassifier, self.model)

    def without_model(self) -> "Experiment":
        """Return a copy that keeps the split and the encoder. It takes a fraction of the memory."""
        light = copy.copy(self)
        vars(light).pop("model", None)
        return light

    def at(self, k: int) -> "Experiment":
        """Return the same experiment for a smaller K, which searches faster."""
        smaller = copy.copy(self)
        smaller.settings, smaller.model = replace(self.settings, k=k), self.model.with_k(k)
        return smaller

    def examples(self) -> Examples:
        """Return the training rows in the form from which a distance is learned."""
        points, targets = self.encoder.scaled(self.dataset.take(self.train)), self.dataset.targets[self.train]
        return Examples(points, targets, self.plan.subjects(self.train))

    def points(self, rows: Ints) -> Floats:
        """Return these rows of the dataset as the points between which distances are measured."""
        return self.encoder.transform(self.dataset.take(rows))

    def search(self, points: Floats, use: Callable[[Neighbours], Answer], progress: Progress = None) -> list[Answer]:
        """Find the neighbours of the points block by block, and return what `use` makes of each block."""
        return self.model.in_blocks(lambda queries: use(self.model.index_.nearest(queries)), points, progress)

    def neighbours(self, values: Floats) -> Neighbours:
        """Find the neighbours of one row, whose values have the shape (1, features)."""
        return self.search(self.encoder.transform(values), lambda found: found)[0]

    def predict(self, values: Floats, progress: Progress = None) -> Array:
        """Predict a class number, or a number, for each row of the (n, features) values."""
        return self.task.predict(self.model, self.encoder.transform(values), progress)

    def seconds(self, queries: int, k: int, fits: int = 0) -> float:
        """Forecast roughly how long so many searches and fits take. The dashboard lets slow work wait for a click."""
        rows, width = len(self.train), self.encoder.width
        one_search = search_seconds(rows, width, Metric.named(self.settings.metric, self.settings.p), k)
        one_fit = fit_seconds(rows, width)
        if self.settings.learn != "none":
            one_fit += LEARNING_SECONDS
        return queries * one_search + fits * one_fit


def split_rows(dataset: Dataset, settings: Settings) -> Split:
    """Return the training rows and the test rows. A separate test file replaces the split."""
    plan, start = with_split_plan(dataset, settings).plan or Plan(), dataset.test_start
    if start is None:
        return plan.hold_out(dataset.strata, settings.train_share, settings.seed)
    test = np.arange(start, len(dataset))
    # Test rows that repeat a training row or group are not scored, unless that would leave none.
    unseen = test if plan.seen is None else np.setdiff1d(test, plan.seen)
    return np.arange(start), unseen if len(unseen) else test


def working_bytes(dataset: Dataset) -> int:
    """Forecast the memory that any one analysis of this dataset takes."""
    rows, width = len(dataset), encoded_width(dataset.features)
    copies_of_points = 28 * rows * width
    square_matrices = 24 * min(rows, width) * width
    answers_each_k = task_for(dataset.target).bytes_per_answer * MAX_K * rows
    blocks_in_progress = min(2500 * rows, 45 << 20)
    return copies_of_points + square_matrices + answers_each_k + blocks_in_progress
