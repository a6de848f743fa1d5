"""The pages for a table without a label. They can only show which rows are similar."""

from knn_core.tasks.results import Result
from pages.ui.tasks.base import TaskPages


class SimilarityPages(TaskPages[Result]):
    explain_tabs = ("similar",)
