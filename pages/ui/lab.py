"""Every result a page can ask for, computed once for the data and settings that it depends on."""

from collections.abc import Callable, Collection, Hashable
from dataclasses import dataclass, replace
from functools import cached_property
from typing import TypeVar

from knn_core.analysis import regions
from knn_core.analysis.measures import default_score
from knn_core.analysis.predict import Predictor
from knn_core.analysis.projections import informative_pair
from knn_core.analysis.scores import Scores
from knn_core.analysis.sweep import Sweep, sweep, tie_notes, training_curve
from knn_core.analysis.validation import LEAVE_ONE_OUT, CrossValidation, choose_k, validation_seconds
from knn_core.arrays import Floats
from knn_core.dataset import Dataset
from knn_core.experiment import Experiment
from knn_core.parallel import Progress
from knn_core.planning.choice import planned
from knn_core.settings import DECLARED, MAX_K, Settings
from knn_core.tables.limits import MEGABYTE, dashboard_limits
from knn_core.tables.load import open_run
from pages.ui.choices import DRAWING, File, State
from pages.ui.server.waiting import Request, Waiter
from pages.ui.source import DRAWING_BOX, Source

Value = TypeVar("Value")

EVERY_SETTING = tuple(DECLARED)
ALL_BUT_K = tuple(name for name in DECLARED if name != "k")
THE_PLAN = ("split", "by")
THE_SPLIT = (*THE_PLAN, "train_share", "seed")

_PER_CLICK = ("regions", "row")  # small whatever the file's size, so they never wait for a turn
_UNASKED_SECONDS = 1.0  # forecasts are rough, so this keeps real waits under about two seconds


@dataclass(frozen=True)
class Lab:
    """One rerun's view of the server. It holds no result itself, so the store alone decides what stays in memory."""

    state: State
    waiter: Waiter

    @cached_property
    def source(self) -> Source:
        return Source(self.state, self.waiter.visitor)

    @cached_property
    def wanted(self) -> Settings:
        """As the sidebar has them; K may be more than the training rows allow."""
        return self.state.settings

    def key(self, what: tuple[Hashable, ...], uses: Collection[str]) -> Hashable:
        return self.source.identity, self.source.reading, *(getattr(self.wanted, name) for name in uses), what

    def get(
        self,
        what: tuple[Hashable, ...],
        doing: str,
        compute: Callable[[Progress], Value],
        uses: Collection[str] = ALL_BUT_K,
        file: File | None = None,
    ) -> Value:
        """`what` starts with the result's name. It depends on the data, the settings it `uses`, and any further file.

        `compute` runs on another thread, so it must not draw, nor ask the Lab for anything.
        """
        return self.waiter.result(self._request(what, doing, uses, file), compute)

    def on_request(
        self,
        what: tuple[Hashable, ...],
        button: str,
        seconds: float,
        compute: Callable[[Progress], Value],
        uses: Collection[str] = ALL_BUT_K,
        file: File | None = None,
    ) -> Value | None:
        """Quick work runs at once. Slow work waits for the button, and again whenever its inputs change."""
        request = self._request(what, button, uses, file)
        if seconds > _UNASKED_SECONDS and not self.waiter.is_asked_for(request):
            return None
        return self.waiter.result(request, compute)

    def _request(self, what: tuple[Hashable, ...], doing: str, uses: Collection[str], file: File | None) -> Request:
        self.source.check()
        files = [*self.source.files, *filter(None, [file])]
        what = (*what, file.digest) if file else what
        key = self.key(what, uses)
        owners = self.source.owners | {file.digest for file in files}

        def holds_for(lab: Lab) -> bool:
            return lab.key(what, uses) == key and (file is None or file in lab.state.files)

        is_large = sum(file.size for file in files) > MEGABYTE and what[0] not in _PER_CLICK
        return Request(what[0], key, doing, owners, is_large, holds_for)

    @property
    def table(self) -> Dataset:
        """As it was read, before a column is set aside to split by."""
        source = self.source
        return self.get(("table",), "Reading the table", lambda _: open_run(source.run(), dashboard_limits()), ())

    @property
    def dataset(self) -> Dataset:
        table = self.table
        return self.get(("dataset",), "Choosing the split", lambda _: planned(table, self.wanted), THE_PLAN)

    @property
    def experiment(self) -> Experiment:
        dataset = self.dataset
        return self.get(("experiment",), "Fitting", lambda _: Experiment.for_every_k(dataset, self.wanted))

    @property
    def k(self) -> int:
        return min(self.wanted.k, self.experiment.settings.k)

    @property
    def settings(self) -> Settings:
        return replace(self.wanted, k=self.k)

    @property
    def sweep(self) -> Sweep:
        experiment = self.experiment
        return self.get(("sweep",), "Scoring the test rows", lambda progress: sweep(experiment, progress))

    @property
    def scores(self) -> Scores:
        swept, k = self.sweep, self.k
        return self.get(("scores",), "Scoring the test rows", lambda _: swept.scores(k), EVERY_SETTING)

    @property
    def usual_score(self) -> str:
        """Accuracy, unless a class is rare."""
        experiment = self.experiment
        return default_score(experiment.dataset.labels[experiment.train])

    @property
    def training_curve(self) -> Floats:
        experiment, score = self.experiment, self.usual_score
        return self.get(("training",), "Scoring the training rows", lambda p: training_curve(experiment, score, p))

    @property
    def tie_notes(self) -> dict[int, str]:
        experiment = self.experiment
        return self.get(("ties",), "Counting ties", lambda _: tie_notes(experiment))

    @property
    def folds(self) -> int | str:
        """As chosen, unless there is too little to deal into so many."""
        folds, experiment = self.state.display.folds, self.experiment
        return (
            LEAVE_ONE_OUT if isinstance(folds, int) and folds > experiment.plan.most_folds(experiment.train) else folds
        )

    def validation(self) -> CrossValidation | None:
        dataset, folds, score = self.dataset, self.folds, self.state.table.score or self.usual_score
        return self.on_request(
            ("validation", folds, score),
            "Cross-validate",
            validation_seconds(self.experiment, folds),
            lambda progress: choose_k(dataset, self.wanted, folds, score, progress=progress),
        )

    @property
    def best_axes(self) -> tuple[int, ...]:
        experiment = self.experiment
        if not experiment.dataset.numeric:
            return ()
        return self.get(("axes",), "Choosing features to plot", lambda _: informative_pair(experiment), THE_SPLIT)

    @property
    def predictor(self) -> Predictor:
        dataset = self.dataset
        settings = replace(self.wanted, k=min(MAX_K, len(dataset)))
        widest = self.get(("predictor",), "Fitting on all rows", lambda _: Predictor(dataset, settings))
        return widest.at(min(self.wanted.k, settings.k))

    def view(self, kind: str, axes: tuple[int, ...]) -> regions.View:
        experiment, box = self.experiment, DRAWING_BOX if self.state.data == DRAWING else None
        return self.get(("view", kind, axes), "Fitting", lambda _: regions.make_view(experiment, kind, axes, box))

    def view_sweep(self, kind: str, axes: tuple[int, ...]) -> Sweep:
        """The test rows as the pictured model classifies them."""
        view = self.view(kind, axes)
        if view.experiment.dataset.features == self.dataset.features:
            return self.sweep
        return self.get(("view sweep", kind, axes), "Scoring the picture", lambda p: sweep(view.experiment, p))
