"""What a task supplies to the pages. `Lab.task` is the one for the table on screen."""

from collections.abc import Callable, Mapping
from typing import TYPE_CHECKING, ClassVar, Generic, TypeVar

from knn_core.analysis.explain import Explanation
from knn_core.analysis.probe import Probe
from knn_core.analysis.regions import View
from knn_core.analysis.sweep import Sweep
from knn_core.arrays import Floats, Ints
from knn_core.dataset import Dataset
from knn_core.runtime.parallel import Progress
from knn_core.tasks.results import Result
from knn_core.tasks.targets import NoLabelError
from pages.ui.browser.board import Headline
from pages.ui.browser.chart import Tap
from pages.ui.figures.base import ACCENT, Figure, Spec
from pages.ui.figures.marks import Marks
from pages.ui.figures.regions import Backdrop

if TYPE_CHECKING:
    from pages.ui.lab import Lab

OwnResult = TypeVar("OwnResult", bound=Result)
Tab = Callable[["Lab"], None]


class TaskPages(Generic[OwnResult]):
    """The parts of the pages that depend on the task. Those that need a label raise NoLabelError here."""

    tabs: ClassVar[Mapping[str, Tab]] = {}  # of Evaluate, by their titles
    explain_tabs: ClassVar[tuple[str, ...]] = ("why", "similar")
    controls: ClassVar[tuple[str, ...]] = ()  # those of balance, score and shade that mean something for this task
    baseline_title: ClassVar[str] = ""
    one_feature_notes: ClassVar[tuple[str, ...]] = ()  # under a picture of a single feature

    # The Playground.

    def headline(self, result: OwnResult) -> list[Headline]:
        """Return the figures at the top of the page."""
        raise NoLabelError

    def answer_headline(self, title: str, explanation: Explanation, result: OwnResult) -> Headline:
        """Return the answer for one point or row, to stand beside those figures."""
        raise NoLabelError

    def outcome_figure(self, result: OwnResult) -> Figure:
        """Draw the predictions against the truth."""
        raise NoLabelError

    def on_outcome_tap(self, lab: "Lab") -> Callable[[Tap], None] | None:
        """Return what a click on that figure does, if anything."""
        return None

    def backdrop(self, view: View, k: int, shade: bool, progress: Progress) -> Backdrop:
        """Draw what the model answers all over the picture."""
        raise NoLabelError

    def marks(self, view: View, whose_mistakes: str) -> Marks:
        """Draw the rows. `whose_mistakes` begins the legend's entry for mistakes, and is empty if they are hidden."""
        raise NoLabelError

    def mistakes(self, marks: Marks, view: View, sweep: Sweep, k: int) -> Floats:
        """Return the spots of the marks that get a red halo."""
        return marks.test_spots

    def picture_words(self, model: str, axes: str, sweep: Sweep, k: int) -> tuple[str, str]:
        """Return the picture's title, and its description for a screen reader."""
        raise NoLabelError

    def probe_traces(self, probe: Probe, view: View, size: float) -> list[Spec]:
        """Draw a point with its neighbours."""
        raise NoLabelError

    # Explain and Predict.

    def row_title(self, dataset: Dataset, number: int, predicted: float, truth: float) -> str:
        """Name a test row in a list, with how well it is predicted."""
        raise NoLabelError

    def answer_sentence(self, dataset: Dataset, explanation: Explanation, row: int | None) -> str:
        """Say what was predicted and, for a row of the dataset, what the truth is."""
        raise NoLabelError

    def answer_figure(self, dataset: Dataset, explanation: Explanation) -> tuple[Figure, str]:
        """Draw how the neighbours arrive at the answer. Returns the figure and its key."""
        raise NoLabelError

    # Data.

    def target_figure(self, dataset: Dataset, rows: Ints) -> Figure | None:
        """Draw how the target is distributed among these rows."""
        return None

    def scatter_looks(self, dataset: Dataset, rows: Ints) -> list[tuple[str, Spec]]:
        """Return a name and a marker for each stratum of these rows."""
        return [("", {"size": 5, "color": ACCENT})]

    # The report.

    def report_figures(self, lab: "Lab") -> list[Figure]:
        """Return the figures that follow the Playground's three."""
        return []

    def report_details(self, result: OwnResult) -> str:
        """Return the HTML that follows the verdict."""
        raise NoLabelError
