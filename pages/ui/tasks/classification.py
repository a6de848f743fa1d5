"""The tabs, figures and words for predicting a class. `TaskPages` describes each method."""

from collections.abc import Mapping
from typing import ClassVar

import numpy as np

from knn_core.analysis.explain import Explanation
from knn_core.analysis.overview import class_sizes
from knn_core.analysis.probe import Probe
from knn_core.analysis.regions import View, regions
from knn_core.analysis.sweep import Sweep
from knn_core.arrays import Floats, Ints
from knn_core.dataset import Dataset
from knn_core.errors import quoted
from knn_core.runtime.parallel import Progress
from knn_core.tasks.class_results import Scores
from knn_core.tasks.scores import ACCURACY
from pages.ui import report
from pages.ui.browser.board import Headline
from pages.ui.figures.base import Figure, Spec, marker, plain_names, short_names, styles
from pages.ui.figures.marks import Marks, class_marks
from pages.ui.figures.regions import Backdrop, backdrop, class_probe_traces
from pages.ui.figures.scores import class_bars, confusion_figure
from pages.ui.lab import Lab
from pages.ui.panels import confusion, curves, robustness, take_away
from pages.ui.tasks.base import Tab, TaskPages

_NAMED_VOTES = 3  # the votes for further classes are summed up as "others"


class ClassificationPages(TaskPages[Scores]):
    tabs: ClassVar[Mapping[str, Tab]] = {
        "Classes": confusion.draw,
        "Curves": curves.draw,
        "Features": robustness.importance,
        "Reshuffles": robustness.reshuffles,
        "Take it away": take_away.draw,
    }
    controls = ("balance", "score", "shade")
    baseline_title = "Majority class"
    one_feature_notes = ("Height means nothing.",)

    def headline(self, result: Scores) -> list[Headline]:
        guessing = "The score of always guessing the commonest class."
        lines = [
            Headline("Test accuracy", f"{result.accuracy:.1%}", f"{result.correct:,} of {result.total:,}"),
            Headline("Majority-class baseline", f"{result.baseline:.1%}", help=guessing),
        ]
        if (rare := result.rare_tested) is not None:
            found, why = result.outcomes(rare)[0], "Every class counts the same. With a rare class, judge by this."
            balanced = f"{result.balanced_accuracy:.1%}", f"guessing: {result.balanced_baseline:.0%}"
            lines.append(Headline(f"Rare {_names(result)[rare]} found", f"{found:,} of {result.support[rare]:,}"))
            lines.append(Headline("Balanced accuracy", *balanced, why))
        return lines

    def answer_headline(self, title: str, explanation: Explanation, result: Scores) -> Headline:
        names = _names(result)
        ranked = sorted(zip(explanation.tally.tolist(), names, strict=True), key=lambda pair: -pair[0])
        ranked[_NAMED_VOTES:] = [(sum(votes for votes, _ in ranked[_NAMED_VOTES:]), "others")]
        votes = ", ".join(f"{votes:.3g} for {name}" for votes, name in ranked if votes)
        return Headline(title, names[explanation.winner], votes)

    def outcome_figure(self, result: Scores) -> Figure:
        return confusion_figure(result)

    def backdrop(self, view: View, k: int, shade: bool, progress: Progress) -> Backdrop:
        return backdrop(regions(view, k, shade, progress=progress), view)

    def marks(self, view: View, whose_mistakes: str) -> Marks:
        return class_marks(view, tested=True, has_key=True, whose_mistakes=whose_mistakes)

    def mistakes(self, marks: Marks, view: View, sweep: Sweep, k: int) -> Floats:
        is_wrong = sweep.predicted[k - 1, view.test] != sweep.truth[view.test]
        return marks.test_spots[np.flatnonzero(is_wrong)]

    def picture_words(self, model: str, axes: str, sweep: Sweep, k: int) -> tuple[str, str]:
        right = f"{sweep.correct[k - 1]} of {len(sweep.truth)}"
        description = f"Decision regions over {axes} at K = {k}. The pictured model gets {right} test rows right."
        return f"{model}: {sweep.curve(ACCURACY)[k - 1]:.1%}", description

    def probe_traces(self, probe: Probe, view: View, size: float) -> list[Spec]:
        return class_probe_traces(probe, view, size)

    def row_title(self, dataset: Dataset, number: int, predicted: float, truth: float) -> str:
        outcome = "Correct" if predicted == truth else "Mistake"
        return f"{outcome}: row {number}, truly {dataset.target.written(truth)}"

    def answer_sentence(self, dataset: Dataset, explanation: Explanation, row: int | None) -> str:
        said = f"Predicted {dataset.target.written(explanation.winner)} with {explanation.share:.0%} of the vote"
        if row is None:
            return f"{said}."
        if dataset.labels[row] == explanation.winner:
            return f"{said}, which is right."
        return f"{said}; the truth is {dataset.target.written(dataset.labels[row])}."

    def answer_figure(self, dataset: Dataset, explanation: Explanation) -> tuple[Figure, str]:
        return class_bars(dataset.classes, explanation.tally, "Votes", ".3~g"), "tally"

    def target_figure(self, dataset: Dataset, rows: Ints) -> Figure:
        sizes = np.array(list(class_sizes(dataset, rows).values()))
        return class_bars(dataset.classes, sizes, "Rows in each class", ",")

    def scatter_looks(self, dataset: Dataset, rows: Ints) -> list[tuple[str, Spec]]:
        markers = [marker(style, 5, opacity=0.75) for style in styles(dataset.classes)]
        return list(zip(plain_names(dataset.classes, 20), markers, strict=True))

    def report_figures(self, lab: Lab) -> list[Figure]:
        scores = lab.sweep.scores(lab.k)
        number = curves.chosen_class(lab, scores)
        return [] if number is None else list(curves.figures(lab, scores, number))

    def report_details(self, result: Scores) -> str:
        return report.class_table(result)


def _names(scores: Scores) -> list[str]:
    return [quoted(name, len(name) + 1) for name in short_names(scores.classes, 14)]
