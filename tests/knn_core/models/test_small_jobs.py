"""A small job takes a road that is short enough to read, and gets the answers of a large one."""

import sys
from pathlib import Path

import numpy as np
import pytest
from sklearn.datasets import load_iris

import knn_core
from knn_core import KNNClassifier
from knn_core.models.voters import Voters
from tests.support.problems import SHAPES, problem


def functions_entered(call):
    entered = set()
    sys.setprofile(lambda frame, *_: entered.add(frame.f_code))
    try:
        call()
    finally:
        sys.setprofile(None)
    package = Path(knn_core.__file__).parent
    return [code.co_qualname for code in entered if Path(code.co_filename).is_relative_to(package)]


@pytest.mark.parametrize("rows", [105, 150])
@pytest.mark.parametrize("tied_votes", [False, True])
def test_a_first_prediction_on_iris_enters_at_most_thirty_functions(rows, tied_votes):
    X, y = load_iris(return_X_y=True)
    if tied_votes:
        y = np.arange(150) % 3
    model = KNNClassifier(5).fit(X[:rows], y[:rows])
    names = functions_entered(lambda: model.predict(X))
    assert len(names) <= 30, sorted(names)
    assert "BruteForce.candidates" in names
    assert not {"run_blocks", "rectangles", "BlasLimit.renew"} & set(names)


@pytest.mark.parametrize("shape", SHAPES)
def test_a_small_job_finds_what_a_large_one_finds(shape):
    for seed in range(10):
        train, labels, queries, k = problem(shape, seed)
        model = KNNClassifier(k).fit(train, labels)
        small = model.voters(queries)
        many = np.tile(queries, (20_000 // train.size + 1, 1))
        large = Voters.join(model.in_blocks(model.voters, many))[: len(queries)]
        assert np.array_equal(small.rows, large.rows)
        assert np.array_equal(small.overflow, large.overflow)
        np.testing.assert_allclose(small.distances, large.distances, rtol=1e-14)
