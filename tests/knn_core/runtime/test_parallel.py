import threading

import numpy as np
import pytest
from threadpoolctl import threadpool_info

from knn_core import KNNClassifier


def test_concurrent_searches_agree_and_restore_blas():
    rng = np.random.default_rng(0)
    train = rng.normal(size=(5000, 12))
    model = KNNClassifier().fit(train, rng.integers(0, 3, 5000))
    threads_before, results = [pool["num_threads"] for pool in threadpool_info()], []
    visitors = [threading.Thread(target=lambda: results.append(model.predict(train))) for _ in range(5)]
    for visitor in visitors:
        visitor.start()
    for visitor in visitors:
        visitor.join()
    assert len(results) == 5
    assert all((result == model.predict(train)).all() for result in results)
    assert [pool["num_threads"] for pool in threadpool_info()] == threads_before


def test_progress_rises_to_one_and_can_cancel():
    train = np.random.default_rng(0).normal(size=(9000, 12))
    model, seen = KNNClassifier().fit(train, train[:, 0] > 0), []
    model.predict(train, seen.append)
    assert len(seen) > 2
    assert seen == sorted(seen)
    assert seen[-1] == 1

    def cancel(_):
        raise InterruptedError

    with pytest.raises(InterruptedError):
        model.predict(train, cancel)
