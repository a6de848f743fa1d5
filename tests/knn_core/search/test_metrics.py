import numpy as np
import pytest

from knn_core.search.index import Index
from knn_core.search.metrics import METRICS, Metric


@pytest.mark.parametrize("name", METRICS)
def test_a_metric_declares_truly_whether_it_scales_with_its_columns(name):
    points = np.random.default_rng(0).normal(size=(30, 3))
    stretched = points * [2, 3, 5]
    before, after = (Index(X, Metric.named(name, 3), 30).nearest(X).distances for X in (points, stretched))
    assert (after >= 2 * before).all() == METRICS[name].scales_with_columns
