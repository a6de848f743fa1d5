"""Decision regions: what the model answers at every point of a plane."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from knn_core.analysis.projections import Arrow, learned_plane, principal_components
from knn_core.arrays import Floats, Ints
from knn_core.experiment import Experiment
from knn_core.raster.painter import paint
from knn_core.raster.plane import Plane
from knn_core.runtime.parallel import Progress
from knn_core.splits.plan import SAMPLE_ROWS, random_sample, stratified_sample
from knn_core.tasks.classification import class_numbers

PAIR, SLICE, COMPONENTS, LEARNED = "pair", "slice", "components", "learned"
PROJECTIONS = (COMPONENTS, LEARNED)  # their axes are no features
SIZE = 512
MAX_POINTS = 1500
_SURFACE_CELLS = 250_000

Box = tuple[float, float, float, float]  # left, right, bottom, top


@dataclass(frozen=True)
class View:
    """The plane that a picture shows, with the rows on it. It does not depend on K."""

    experiment: Experiment  # the model that is pictured
    axes: tuple[int, ...]  # the features along x and y; with only one, the task decides the height
    spots: Floats  # (dataset rows, 2) in original units
    box: Box
    train: Ints  # the rows that are drawn, as positions among the training rows
    test: Ints  # and among the test rows
    variance_kept: float | None = None  # by principal components
    arrows: Sequence[Arrow] = ()  # on a learned plane
    height_title: str = ""  # of the y axis, if that is no feature

    @property
    def titles(self) -> tuple[str, str]:
        """The titles of the x axis and the y axis."""
        names = [self.experiment.dataset.features[place].name for place in self.axes]
        return names[0], names[1] if len(names) > 1 else self.height_title

    def values_at(self, spots: Floats) -> Floats:
        """Turn (n, 2) spots into (n, features) values. The other features are missing, so they get typical values."""
        values = np.full((len(spots), len(self.experiment.dataset.features)), np.nan)
        values[:, list(self.axes)] = spots[:, : len(self.axes)]
        return values

    def points_at(self, spots: Floats) -> Floats:
        """Turn (n, 2) spots into the points that the model measures."""
        return self.experiment.encoder.transform(self.values_at(spots))


@dataclass(frozen=True)
class Regions:
    """The predicted class of each pixel. Line 0 is the bottom of the view's box, and column 0 is its left."""

    classes: Ints  # (size, size) class numbers
    shares: Floats | None = None  # the winner's share of the vote


def make_view(experiment: Experiment, kind: str, axes: tuple[int, ...], box: Box | None = None) -> View:
    """Lay a plane through the data, and fit the model that is to be pictured on it.

    Args:
        experiment: the full model.
        kind: PAIR is a model of the two features alone, and SLICE is the full model with its other features held
            still. COMPONENTS and LEARNED are models of all the features projected onto two axes.
        axes: the positions of the features along x and y.
        box: the part of the plane to show, if not the one that the rows fill.
    """
    dataset, settings, kept = experiment.dataset, experiment.settings, None
    train, test = experiment.split
    arrows: list[Arrow] = []
    if kind == COMPONENTS:
        dataset, kept = principal_components(experiment)
    elif kind == LEARNED:
        dataset, arrows = learned_plane(experiment)
    if kind in PROJECTIONS:
        settings, axes = replace(settings, scale="none", learn="none"), tuple(range(len(dataset.features)))
    elif kind == PAIR and len(dataset.features) > len(axes):
        dataset, axes = dataset.only_features(axes), tuple(range(len(axes)))
    drawn_share = min(MAX_POINTS / len(dataset), 1)
    counts = [max(round(len(rows) * drawn_share), 1) for rows in (train, test)]
    if dataset is not experiment.dataset:  # this model's score only supports the picture
        test = stratified_sample(test, dataset.strata, SAMPLE_ROWS)
    experiment = Experiment(dataset, settings, (train, test))
    spots = np.random.RandomState(0).rand(len(dataset), 2)
    for side, place in enumerate(axes):
        spots[:, side] = np.nan_to_num(dataset.values[:, place], nan=experiment.encoder.imputed_values[place])
    height_title = ""
    if len(axes) == 1:
        spots[:, 1], height_title = experiment.task.heights(spots[:, 1])
    train, test = (
        random_sample(np.arange(len(rows)), count) for rows, count in zip((train, test), counts, strict=True)
    )
    box = box or _box_around(spots, margin_share=0.09 if arrows else 0.05)
    return View(experiment, axes, spots, box, train, test, kept, arrows, height_title)


def regions(view: View, k: int, shade: bool = False, size: int = SIZE, progress: Progress = None) -> Regions:
    """Classify each of size x size pixels. With `shade`, also keep the winner's share of the vote."""
    experiment, settings = view.experiment, view.experiment.settings
    left, right, bottom, top = view.box
    corner, far_right, far_up = view.points_at(np.array([[left, bottom], [right, bottom], [left, top]]))
    if settings.metric == "cosine" or settings.scale == "whiten" or settings.learn == "map":
        size //= 1 + len(corner) // 24  # in such a slice, every feature changes from pixel to pixel
        size = max(size, 96)
    across, up = (far_right - corner) / size, (far_up - corner) / size
    model, plane = experiment.classifier.with_k(k), Plane(corner + (across + up) / 2, across, up, size)
    winners, shares = paint(model, plane, shade, progress)
    return Regions(class_numbers(model, winners), shares)


def surface(view: View, k: int, progress: Progress = None) -> Floats:
    """Predict the number at the centre of each pixel, from the bottom left. Over one feature it is one line."""
    (left, right, bottom, top), is_curve = view.box, len(view.axes) == 1
    columns = SIZE if is_curve else int(np.clip(np.sqrt(_SURFACE_CELLS / view.experiment.encoder.width), 32, 128))
    centres = (np.arange(columns) + 0.5) / columns
    x, y = np.meshgrid(left + centres * (right - left), [0] if is_curve else bottom + centres * (top - bottom))
    return view.experiment.at(k).predict(view.values_at(np.c_[x.ravel(), y.ravel()]), progress).reshape(x.shape)


def _box_around(spots: Floats, margin_share: float) -> Box:
    low, high = spots.min(axis=0), spots.max(axis=0)
    margin = np.where(high > low, margin_share * (high - low), np.maximum(np.abs(low) * 0.05, 0.5))
    (left, bottom), (right, top) = (low - margin).tolist(), (high + margin).tolist()
    return left, right, bottom, top
