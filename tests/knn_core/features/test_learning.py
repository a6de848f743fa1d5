from dataclasses import replace

import numpy as np
import pytest

from knn_core import Settings, choose_k, evaluate, load_table
from knn_core.experiment import Experiment
from knn_core.features.learned_distance import Examples, learn, loss_and_gradient
from knn_core.splits.plan import folds
from tests.support.samples import PENGUINS
from tests.support.traps import among_noise

KINDS = ["weights", "map"]


@pytest.mark.parametrize("shape", [(4,), (4, 4), (4, 2)])
@pytest.mark.parametrize("has_classes", [True, False])
def test_the_gradient_equals_the_numerical_one(shape, has_classes):
    rng = np.random.default_rng(0)
    targets = rng.integers(0, 3, 200) if has_classes else rng.normal(size=200)
    batch, stretch = Examples(rng.normal(size=(200, 4)), targets, np.arange(200) // 3), rng.normal(size=shape)
    numerical = np.zeros(shape)
    for place in np.ndindex(shape):
        nudge = np.zeros(shape)
        nudge[place] = 1e-6
        numerical[place] = (
            loss_and_gradient(batch, stretch + nudge)[0] - loss_and_gradient(batch, stretch - nudge)[0]
        ) / 2e-6
    np.testing.assert_allclose(loss_and_gradient(batch, stretch)[1], numerical, atol=1e-7)


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize("noise", [12, 70])
def test_noise_features_are_silenced(kind, noise):
    data = load_table(among_noise(1500, noise))
    assert evaluate(data).accuracy < 0.75
    assert evaluate(data, Settings(learn=kind)).accuracy > 0.9


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize("scale", ["zscore", "none"])
def test_the_order_of_the_rows_changes_nothing(kind, scale):
    settings = Settings(learn=kind, scale=scale)
    first = Experiment(PENGUINS, settings)
    second = Experiment(PENGUINS, settings, (np.random.default_rng(0).permutation(first.train), first.test))
    assert np.array_equal(first.encoder.stretch, second.encoder.stretch)


def test_each_fold_learns_from_its_own_rows():
    data, settings = load_table(among_noise(150, signal=False)), Settings(3, learn="map")
    train, by_hand = Experiment(data, settings).train, []
    for fitting, held in folds(data.labels[train], 5, 0):
        fold = Experiment(data, settings, (train[fitting], train[held]))
        by_hand.append(fold.classifier.score(fold.points(fold.test), data.labels[fold.test]))
    assert choose_k(data, settings, max_k=3).scores[2] == pytest.approx(np.mean(by_hand))


def test_a_feature_that_only_recognizes_the_subject_earns_no_weight():
    rng, people = np.random.default_rng(0), np.arange(400) // 8
    labels = people % 2
    points = np.c_[rng.normal(size=(50, 2))[people], labels + rng.normal(size=400) * 0.7]
    fooled, honest = (
        learn("weights", Examples(points, labels, groups), np.arange(3), 0, {}) for groups in (None, people)
    )
    assert (fooled.argmax() < 2, honest.argmax()) == (True, 2)


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize("factor", [0, 1e-90, 1e90])
def test_constant_tiny_and_vast_values_give_a_finite_distance(kind, factor):
    data = load_table(among_noise(30, 1))
    stretch = Experiment(replace(data, values=data.values * factor), Settings(scale="none", learn=kind)).encoder.stretch
    assert np.isfinite(stretch).all()


def test_cached_weights_are_used_again_only_for_the_very_same_rows():
    shared = load_table("wine")
    for settings in (Settings(learn="weights"), Settings(learn="map"), Settings(learn="weights", train_share=0.6)):
        fresh, reused = (Experiment(data, settings).encoder.stretch for data in (load_table("wine"), shared))
        assert np.array_equal(fresh, reused)
    assert len(shared.learned) == 2
