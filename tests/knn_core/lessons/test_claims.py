"""Each lesson's claim, over several seeds."""

import numpy as np
import pytest

from knn_core import Settings, evaluate, load_table
from knn_core.lessons import judging, nearness, searching

seeds = pytest.mark.parametrize("seed", range(5))


@seeds
def test_one_prediction_is_the_majority_of_the_nearest(seed):
    result = nearness.one_prediction(5, (0.5, 0.3), seed)
    np.testing.assert_allclose(result.distances, np.hypot(*(result.points - result.query).T))
    votes = np.bincount(result.labels[np.argsort(result.distances)[:5]], minlength=2)
    assert (result.tally.tolist(), result.winner) == (votes.tolist(), votes.argmax())


@seeds
def test_small_k_has_variance_and_large_k_has_bias(seed):
    one, fifteen, hundred = judging.k_panels(judging.SIDE_BY_SIDE, seed, size=64)
    assert fifteen.scores.accuracy > max(one.scores.accuracy, hundred.scores.accuracy)
    redrawn = judging.k_panels((1, 100), seed + 100, size=64)
    assert one.differs_from(redrawn[0]) > hundred.differs_from(redrawn[1])
    curves = judging.error_curves(seed)
    assert curves.training[0] == 0
    assert 1 < curves.best_k < 100
    assert curves.bayes < curves.test.min() < 0.4 < curves.test[-1]


@seeds
def test_only_the_raw_model_depends_on_the_unit(seed):
    dollars, thousands, millions = (
        [panel.scores.accuracy for panel in nearness.scaling(unit, seed)] for unit in nearness.UNITS
    )
    assert max(dollars[0], millions[0]) < min(thousands[0], dollars[1]) - 0.08
    assert np.ptp([dollars[1], thousands[1], millions[1]]) < 0.003  # the files hold four decimals


@seeds
def test_metrics_and_weights_change_the_plane_and_shared_ties_ignore_row_order(seed):
    metrics, weights, ties = (nearness.meanings_of_near(name, 9, seed) for name in nearness.COMPARISONS)
    assert metrics[1].differs_from(metrics[2]) > 0.01
    assert weights[0].differs_from(weights[2]) > 0.005
    assert ties[0].differs_from(ties[1]) > 0.2
    assert ties[2].differs_from(ties[3]) == 0


@seeds
def test_noise_features_bunch_distances_and_lower_accuracy(seed):
    result = nearness.curse(seed)
    assert (np.diff(result.nearest_to_farthest) > 0).all()
    assert result.accuracy[0] > 0.93 > 0.7 > result.accuracy[-1]


@seeds
def test_tuning_on_test_rows_flatters_and_accuracy_hides_a_rare_class(seed):
    small, large = (
        result.reported.mean() - result.fresh.mean() for result in (judging.tuning_on_test(n, seed) for n in (20, 500))
    )
    assert small > max(large, 0.05)
    plain, balanced = (panel.scores for panel in judging.rare_class(5, seed))
    assert plain.accuracy > max(balanced.accuracy, 0.94)
    assert plain.recall[1] < 0.25 < 0.6 < balanced.recall[1]


@seeds
def test_trees_find_the_same_neighbours_from_few_rows(seed):
    search = searching.one_search(768, tuple(np.random.default_rng(seed).random(2)), seed)
    for tree in ("kd_tree", "ball_tree"):
        assert (search.neighbours[tree] == search.neighbours["brute"]).all()
        assert search.visited[tree][search.neighbours[tree]].all()
        assert search.visited[tree].sum() < 768 / 6


def test_the_classic_table_varies_a_little_with_the_shuffle():
    result = judging.classic_experiment()
    assert (result.total, result.correct.max()) == (412, 412)
    assert 403 <= result.correct.min() < 411
    assert result.correct[7, 10] == evaluate(load_table("banknote"), Settings(11, seed=7, ties="first_seen")).correct


@seeds
def test_the_same_subject_on_both_sides_flatters(seed):
    mixed, apart = (panel.scores.accuracy for panel in judging.same_subject(6, seed))
    assert mixed > 0.88 > 0.68 > apart


@pytest.mark.parametrize("seed", range(2))
def test_learned_weights_fade_the_noise_and_bring_the_accuracy_back(seed):
    result, place = nearness.curse(seed), nearness.NOISE_FEATURES.index(50)
    assert result.weights[place][2:].mean() < 0.15 * result.weights[place][:2].min()
    assert result.cured[place] > max(result.accuracy[place] + 0.05, 0.9)
