import numpy as np

from knn_core import Settings, load_table
from knn_core.analysis.explain import explain
from knn_core.experiment import Experiment


def test_an_explanation_adds_up_and_names_its_ties():
    data = load_table(b"x,y,c\n0,1,a\n3,0,b\n-3,0,b\n0,3,a\n9,9,a\n", b"x,y,c\n0,0,a\n", label="c")
    result = explain(Experiment(data, Settings(5, scale="none")), 2, data.values[-1:])
    assert data.origin.row_numbers[result.rows].tolist() == [2, 3, 4, 5]
    np.testing.assert_allclose([result.distances, result.votes], [[1, 3, 3, 3], [1, 1 / 3, 1 / 3, 1 / 3]])
    np.testing.assert_allclose([result.tally, result.feature_shares], [[4 / 3, 2 / 3], [0.5, 0.5]])
    assert "3 rows are equally near and compete for 1 place" in result.ties[0]
    tied = explain(Experiment(data, Settings(5, scale="none", ties="nearest")), 2, data.values[-1:])
    assert "“a” wins because it is met first" in tied.ties[1]
