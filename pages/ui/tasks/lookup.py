"""The pages' object for each task, by the task's name."""

from typing import Any

from knn_core.tasks.targets import CLASSIFICATION, REGRESSION, SIMILAR
from pages.ui.tasks.base import TaskPages
from pages.ui.tasks.classification import ClassificationPages
from pages.ui.tasks.regression import RegressionPages
from pages.ui.tasks.similarity import SimilarityPages

TASK_PAGES: dict[str, TaskPages[Any]] = {
    CLASSIFICATION: ClassificationPages(),
    REGRESSION: RegressionPages(),
    SIMILAR: SimilarityPages(),
}
