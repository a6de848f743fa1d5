import numpy as np
import pytest

from knn_core.splits.plan import folds, hold_out


@pytest.mark.parametrize("seed", range(20))
def test_splits_are_stratified_and_complete(seed):
    rng = np.random.default_rng(seed)
    labels = np.r_[rng.choice(3, 89, p=[0.6, 0.3, 0.1]), 3]
    percent = int(rng.choice([30, 50, 70, 90]))
    train, test = hold_out(labels, percent / 100, seed)
    assert len(train) == 90 * percent // 100
    assert sorted([*train, *test]) == list(range(90))
    assert 89 in train
    assert np.abs(np.bincount(labels[train]) - np.bincount(labels) * percent / 100).max() < 1.5
    held = [part for _, part in folds(labels, 5, seed)]
    assert sorted(np.concatenate(held)) == list(range(90))
    assert np.ptp([np.bincount(labels[part], minlength=4) for part in held], axis=0).max() <= 1
