"""The tabs, figures and words for predicting a number. `TaskPages` describes each method."""

from collections.abc import Callable, Mapping
from html import escape
from typing import ClassVar

from knn_core.analysis.explain import Explanation
from knn_core.analysis.probe import Probe
from knn_core.analysis.regions import View, surface
from knn_core.analysis.sweep import Sweep
from knn_core.arrays import Ints
from knn_core.dataset import Dataset
from knn_core.errors import counted
from knn_core.runtime.parallel import Progress
from knn_core.tasks.number_results import Errors
from knn_core.tasks.scores import RMSE
from pages.ui import state
from pages.ui.browser.board import Headline
from pages.ui.browser.chart import Tap
from pages.ui.figures.base import Figure, Spec, plain
from pages.ui.figures.marks import Marks, value_marks
from pages.ui.figures.numbers import coloured_by, fit_figure, histogram, mean_figure
from pages.ui.figures.regions import Backdrop, number_backdrop, value_probe_traces
from pages.ui.lab import Lab
from pages.ui.panels import fit, robustness, take_away
from pages.ui.tasks.base import Tab, TaskPages


class RegressionPages(TaskPages[Errors]):
    tabs: ClassVar[Mapping[str, Tab]] = {
        "Errors": fit.draw,
        "Features": robustness.importance,
        "Reshuffles": robustness.reshuffles,
        "Take it away": take_away.draw,
    }
    baseline_title = "Always guessing the mean"

    def headline(self, result: Errors) -> list[Headline]:
        meaning = "The root of the mean squared error: how far off a prediction usually is."
        return [
            Headline("Test RMSE", result.written(result.rmse), f"R² {result.r2:.2f}", meaning),
            Headline(self.baseline_title, result.written(result.baseline)),
        ]

    def answer_headline(self, title: str, explanation: Explanation, result: Errors) -> Headline:
        mean_of = f"the mean of {counted(len(explanation.rows), 'neighbour')}"
        return Headline(title, result.written(explanation.mean), mean_of)

    def outcome_figure(self, result: Errors) -> Figure:
        return fit_figure(result)

    def on_outcome_tap(self, lab: Lab) -> Callable[[Tap], None]:
        def pick_row(tap: Tap) -> None:
            errors = lab.sweep.errors(min(state.current().controls.k, lab.experiment.settings.k))
            state.change(picked=int(lab.dataset.origin.row_numbers[lab.experiment.test[fit.tapped(errors, tap)]]))

        return pick_row

    def backdrop(self, view: View, k: int, shade: bool, progress: Progress) -> Backdrop:
        return number_backdrop(surface(view, k, progress), view)

    def marks(self, view: View, whose_mistakes: str) -> Marks:
        return value_marks(view, tested=True)

    def picture_words(self, model: str, axes: str, sweep: Sweep, k: int) -> tuple[str, str]:
        title = f"{model}: RMSE {sweep.experiment.dataset.unit.written(sweep.curve(RMSE)[k - 1])}"
        return plain(title, 80), f"The number predicted over {axes} at K = {k}. {title}."

    def probe_traces(self, probe: Probe, view: View, size: float) -> list[Spec]:
        return value_probe_traces(probe, view, size)

    def row_title(self, dataset: Dataset, number: int, predicted: float, truth: float) -> str:
        error = dataset.unit.written(abs(predicted - truth))
        return f"Off by {error}: row {number}, truly {dataset.target.written(truth)}"

    def answer_sentence(self, dataset: Dataset, explanation: Explanation, row: int | None) -> str:
        mean, neighbours = dataset.unit.written(explanation.mean), counted(len(explanation.rows), "neighbour")
        truth = "" if row is None else f"; the truth is {dataset.target.written(dataset.targets[row])}"
        return f"Predicted {mean}, the mean of {neighbours}{truth}."

    def answer_figure(self, dataset: Dataset, explanation: Explanation) -> tuple[Figure, str]:
        return mean_figure(explanation, dataset.targets[explanation.rows], dataset.label, dataset.unit), "mean"

    def target_figure(self, dataset: Dataset, rows: Ints) -> Figure:
        return histogram(dataset.targets[rows], dataset.label, dataset.unit)

    def scatter_looks(self, dataset: Dataset, rows: Ints) -> list[tuple[str, Spec]]:
        return [("", {"size": 5, **coloured_by(dataset.targets[rows], dataset.targets)})]

    def report_details(self, result: Errors) -> str:
        return f"<p>The mean absolute error is {escape(result.written(result.mae))}."
