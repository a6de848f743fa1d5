from dataclasses import replace

import numpy as np
import pytest
from sklearn.decomposition import PCA

from knn_core import Settings, textbook
from knn_core.analysis.probe import probe
from knn_core.analysis.projections import informative_pair
from knn_core.analysis.regions import COMPONENTS, PAIR, SLICE, make_view, regions
from knn_core.experiment import Experiment
from tests.support.samples import IRIS, PENGUINS, WINE


def test_iris_starts_on_the_petals():
    assert {informative_pair(Experiment(IRIS, Settings(seed=seed))) for seed in range(30)} == {(2, 3)}


@pytest.mark.parametrize("kind", [PAIR, SLICE, COMPONENTS])
@pytest.mark.parametrize(
    "settings",
    [
        Settings(9),
        Settings(9, scale="whiten", weights="distance"),
        Settings(9, metric="cosine"),
        Settings(9, scale="none", metric="manhattan"),
    ],
)
def test_region_pixels_equal_predict_at_their_centres(kind, settings):
    view = make_view(Experiment(PENGUINS, settings), kind, (1, 4))
    left, right, bottom, top = view.box
    up, across = (np.indices((128, 128)).reshape(2, -1) + 0.5) / 128
    places = np.c_[left + across * (right - left), bottom + up * (top - bottom)]
    model = Experiment(view.experiment.dataset, replace(view.experiment.settings, k=4), view.experiment.split)
    assert (regions(view, 4, size=128).classes.ravel() == model.classifier.predict(view.points_at(places))).all()


def test_components_match_scikit_learn():
    experiment = Experiment(WINE, Settings())
    view, peer = make_view(experiment, COMPONENTS, ()), PCA(2).fit(experiment.points(experiment.train))
    np.testing.assert_allclose(np.abs(view.spots), np.abs(peer.transform(experiment.points(np.arange(len(WINE))))))
    assert view.variance_kept == pytest.approx(peer.explained_variance_ratio_.sum())


@pytest.mark.parametrize("metric", ["euclidean", "manhattan", "chebyshev", "minkowski", "cosine"])
def test_the_outline_runs_at_the_kth_distance(metric):
    view = make_view(Experiment(WINE, Settings(7, metric=metric, p=3)), PAIR, (0, 12))
    found = probe(view, 7, (13.6, 900.0))
    query = view.points_at(np.array([found.spot]))[0]
    distances = np.array([textbook.distance(point, query, metric, 3) for point in view.points_at(found.outline)])
    on_the_edge = np.isclose(distances, found.explanation.distances[-1], rtol=1e-3)
    assert on_the_edge.mean() > (0.9 if metric == "cosine" else 0.999)  # a wedge runs off the picture
