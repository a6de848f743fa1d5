"""Score a linear model on the same split as KNN, to show when neighbours are the wrong tool."""

from knn_core.arrays import Array
from knn_core.experiment import Experiment
from knn_core.features.encoder import Encoder
from knn_core.tasks.scores import Score


def linear_predictions(experiment: Experiment, score: Score) -> Array:
    """Predict the test rows with a linear model of the standardized training rows, fitted to suit this score."""
    dataset = experiment.dataset
    values = dataset.take(experiment.train)
    encoder = Encoder(values, dataset.features, "zscore")
    points, queries = encoder.transform(values), encoder.transform(dataset.take(experiment.test))
    return experiment.task.linear_predictions(points, experiment.train, queries, score)


def linear_score(experiment: Experiment, score: Score) -> float:
    """Return the linear model's score on the test rows."""
    return score.of(linear_predictions(experiment, score), experiment.dataset.targets[experiment.test])
