"""Finding similar rows. There is nothing to predict, so the model is a bare search."""

from knn_core.arrays import Floats, Ints
from knn_core.models.estimator import Estimator
from knn_core.settings import Settings
from knn_core.tasks.base import Task


class Similarity(Task[Estimator]):
    """The task of a table without a label."""

    def fitted_model(self, settings: Settings, points: Floats, rows: Ints) -> Estimator:
        return Estimator(**settings.model_options).fit(points)

    def can_learn_distance(self) -> bool:
        return False
