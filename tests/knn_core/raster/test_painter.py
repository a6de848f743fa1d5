"""The quadtree must give what `predict` gives, pixel for pixel."""

import numpy as np
import pytest

from knn_core import KNNClassifier
from knn_core.models.ballots import TIES
from knn_core.raster.painter import paint
from knn_core.raster.plane import Plane
from tests.support.problems import METRICS, SHAPES, VOTES


def assert_equals_predict(model, plane, shade):
    pixels = plane.at(*np.indices((plane.size, plane.size)).reshape(2, -1))
    winners, shares = paint(model, plane, shade)
    assert (model.classes_[winners].ravel() == model.predict(pixels)).all()
    if shade:
        np.testing.assert_allclose(
            shares.ravel(), model.predict_proba(pixels)[np.arange(len(pixels)), winners.ravel()], atol=1e-6
        )


def plane_over(points, size):
    steps = np.zeros((2, points.shape[1]))
    steps[[0, 1], [0, 1]] = np.ptp(points[:, :2], axis=0) / (size - 1)
    return Plane(np.r_[points[:, :2].min(axis=0), points[0, 2:]], steps[0], steps[1], size)


@pytest.mark.parametrize(("metric", "p"), METRICS)
@pytest.mark.parametrize("shape", SHAPES)
def test_pixels_equal_predict(shape, metric, p):
    for seed, (weights, ties) in enumerate(VOTES):
        rng = np.random.default_rng(seed)
        points = SHAPES[shape](rng, (int(rng.integers(20, 160)), int(rng.choice([2, 2, 4]))))
        labels = np.where(rng.random(len(points)) < 0.3, rng.integers(0, 3, len(points)), points[:, 0] > points[0, 0])
        model = KNNClassifier(int(rng.choice([1, 2, 5, 15])), metric, p, weights, ties, balance=seed % 5 == 0)
        assert_equals_predict(model.fit(points, labels), plane_over(points, 37), shade=rng.random() < 0.4)


@pytest.mark.parametrize("rounded", [False, True])
def test_a_full_size_picture_of_many_points(rounded):
    rng = np.random.default_rng(0)
    labels = rng.integers(0, 3, 30_000)
    points = rng.normal(size=(30_000, 2)) * 3 + labels[:, None] * 4
    points = points.round() if rounded else points
    assert_equals_predict(KNNClassifier(6).fit(points, labels), plane_over(points, 512), shade=False)


@pytest.mark.parametrize(("metric", "p"), METRICS)
def test_a_tilted_plane(metric, p):
    rng = np.random.default_rng(1)
    points = rng.normal(size=(200, 5))
    plane = Plane(-np.ones(5), rng.random(5) / 30, rng.normal(size=5) / 30, 64)
    assert_equals_predict(KNNClassifier(4, metric, p).fit(points, points[:, 0] > 0), plane, shade=True)


@pytest.mark.parametrize("share", [0.05, 0.2, 1 / 3, 0.6, 1])
@pytest.mark.parametrize("shape", ["smooth", "lattice", "duplicates"])
def test_pixels_obey_a_cutoff(shape, share):
    for seed, (weights, ties) in enumerate(VOTES):
        rng = np.random.default_rng(seed)
        points, k = SHAPES[shape](rng, (90, 2)), int(rng.choice([1, 3, 5, 15]))
        labels = np.where(rng.random(90) < 0.3, rng.integers(0, 3, 90), points[:, 0] > points[0, 0])
        model = KNNClassifier(k, weights=weights, ties=ties, balance=seed % 5 == 0, cutoff=(labels[0], share))
        assert_equals_predict(model.fit(points, labels), plane_over(points, 37), shade=seed % 2)


@pytest.mark.parametrize("ties", TIES)
@pytest.mark.parametrize("k", [2, 20, 24, 30])
def test_votes_that_tie_over_wide_areas(k, ties):
    for seed, (metric, p) in enumerate(METRICS):
        rng = np.random.default_rng(seed)
        labels = rng.permutation(np.arange(30) % 3)
        points = (rng.normal(size=(30, 2)) + 2 * labels[:, None]).round(seed % 3)
        model = KNNClassifier(k, metric, p, ties=ties, cutoff=(1, 0.45) if seed == 3 else None)
        assert_equals_predict(model.fit(points, labels), plane_over(points, 90), shade=seed % 2)


@pytest.mark.parametrize("ties", TIES)
def test_tied_votes_among_heavily_repeated_rows(ties):
    for seed in range(40):
        rng = np.random.default_rng(seed)
        points, labels = rng.integers(0, 4, (int(rng.integers(30, 130)), 2)) * 1.0, rng.integers(0, 2 + seed % 2, 130)
        model = KNNClassifier(int(rng.choice([1, 2, 3, 4, 8])), ties=ties).fit(points, labels[: len(points)])
        assert_equals_predict(model, plane_over(points, 48), shade=False)
