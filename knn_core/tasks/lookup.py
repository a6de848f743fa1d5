"""Look up the task that goes with a target."""

from typing import Any

from knn_core.tasks.base import Task
from knn_core.tasks.classification import Classification
from knn_core.tasks.regression import Regression
from knn_core.tasks.similarity import Similarity
from knn_core.tasks.targets import CLASSIFICATION, REGRESSION, SIMILAR, Target

_TASKS: dict[str, type[Task[Any]]] = {CLASSIFICATION: Classification, REGRESSION: Regression, SIMILAR: Similarity}


def task_for(target: Target) -> Task[Any]:
    """Return the task object for this target."""
    return _TASKS[target.task](target)
