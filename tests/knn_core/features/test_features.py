import numpy as np
import pytest
from scipy.spatial.distance import cdist
from sklearn.impute import SimpleImputer
from sklearn.preprocessing import MinMaxScaler, StandardScaler

from knn_core.features.encoder import SCALES, Encoder
from knn_core.features.feature import Feature


def encoder(values, scale):
    return Encoder(np.array(values, float), [Feature("x")] * len(values[0]), scale)


@pytest.mark.parametrize("scale", ["zscore", "minmax", "whiten"])
def test_a_constant_column_contributes_nothing_and_a_tiny_one_counts(scale):
    fitted = encoder([[0.1, 1e-15], [0.1, 2e-15], [0.1, 3e-15]], scale)
    constant, tiny = fitted.transform(np.array([[0.2, 3e-15]]))[0]
    assert constant == 0
    assert tiny >= 0.99


def test_scaling_is_fitted_on_training_rows():
    assert encoder([[0], [2]], "zscore").transform(np.array([[100.0]])).tolist() == [[99]]


def test_scalings_match_their_references():
    rng = np.random.default_rng(0)
    train, test = np.split(rng.normal(size=(80, 4)) @ rng.normal(size=(4, 4)) * [1, 10, 1e3, 1e-3], [60])
    mahalanobis = cdist(test, train, "mahalanobis", VI=np.linalg.inv(np.cov(train.T, bias=True)))
    np.testing.assert_allclose(cdist(*map(encoder(train, "whiten").transform, (test, train))), mahalanobis)
    train[rng.random(train.shape) < 0.1] = test[0, 0] = np.nan
    imputer = SimpleImputer(strategy="median").fit(train)
    for scale, scaler in (("zscore", StandardScaler()), ("minmax", MinMaxScaler())):
        expected = scaler.fit(imputer.transform(train)).transform(imputer.transform(test))
        np.testing.assert_allclose(encoder(train, scale).transform(test), expected, atol=1e-12)


@pytest.mark.parametrize("scale", SCALES)
def test_one_hot_columns_are_unscaled_and_learned_from_training_rows(scale):
    fitted = Encoder(np.array([[0], [2], [2], [np.nan]]), [Feature("c", ("p", "q", "r"))], scale)
    assert fitted.transform(np.array([[0], [1], [np.nan], [-1]])).tolist() == [[1, 0], [0, 0], [0, 1], [0, 0]]
