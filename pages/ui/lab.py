"""Every result a page can ask for, computed once for the data and settings that it depends on."""

from collections.abc import Callable, Collection, Hashable, Mapping
from dataclasses import dataclass, replace
from typing import Any, TypeVar

import streamlit as st

from knn_core.analysis import regions
from knn_core.analysis.predict import Predictor
from knn_core.analysis.projections import informative_pair, pair_falls_short
from knn_core.analysis.similar import Lookup
from knn_core.analysis.sweep import Sweep, sweep, tie_notes, training_curve
from knn_core.analysis.validation import LEAVE_ONE_OUT, CrossValidation, choose_k, validation_seconds
from knn_core.arrays import Floats
from knn_core.dataset import Dataset
from knn_core.experiment import Experiment, working_bytes
from knn_core.runtime.lazy import cached_property
from knn_core.runtime.parallel import Progress
from knn_core.settings import DECLARED, MAX_K, Settings
from knn_core.splits.choice import with_split_plan
from knn_core.splits.plan import SAMPLE_ROWS
from knn_core.tables.limits import dashboard_limits
from knn_core.tables.load import open_run
from knn_core.tasks.results import Result
from knn_core.tasks.scores import Score
from pages.ui import controls
from pages.ui.choices import DRAWING, File, State
from pages.ui.server.jobs import SMALL, STORE, Request
from pages.ui.server.waiting import Waiter
from pages.ui.source import DRAWING_BOX, Source
from pages.ui.state import short_hash
from pages.ui.tasks.base import TaskPages

Value = TypeVar("Value")

EVERY_SETTING = tuple(DECLARED)
ALL_BUT_K = tuple(name for name in DECLARED if name != "k")
THE_PLAN = ("split", "by")
THE_SPLIT = (*THE_PLAN, "train_share", "seed")
VALIDATED_ROWS = 5 * SAMPLE_ROWS

_UNASKED_SECONDS = 1.0  # forecasts are rough, so this keeps real waits under about two seconds


@dataclass(frozen=True)
class Lab:
    """A Lab gives one rerun its results. It holds none itself, so the store alone decides what stays in memory."""

    state: State
    waiter: Waiter
    tasks: Mapping[str, TaskPages[Any]]  # by the task's name

    @property
    def task(self) -> TaskPages[Any]:
        """The tabs, figures and words for the table on screen."""
        return self.tasks[self.table.task]

    @cached_property
    def source(self) -> Source:
        return Source(self.state, self.waiter.visitor)

    @cached_property
    def wanted(self) -> Settings:
        """The settings as the sidebar has them. K may be more than the training rows allow."""
        return self.state.settings

    def key(self, what: tuple[Hashable, ...], uses: Collection[str]) -> Hashable:
        """Return the cache key of a result. `what` and `uses` are as in `get`."""
        return self.source.identity, self.source.reading, *(getattr(self.wanted, name) for name in uses), what

    def get(
        self,
        what: tuple[Hashable, ...],
        doing: str,
        compute: Callable[[Progress], Value],
        uses: Collection[str] = ALL_BUT_K,
        **more: Any,
    ) -> Value:
        """Return a result from the cache, or else compute it and wait.

        Args:
            what: the result's name, and then whatever it depends on besides the data and the settings.
            doing: the words to show while it is computed.
            compute: runs on another thread once there is room. Only then should it ask the Lab for what it needs.
            uses: the settings that the result depends on.
            more: further fields of the `Request`, or a `file` that the result also depends on.
        """
        return self.waiter.result(self._request(what, doing, compute, uses, **more))

    def on_request(
        self,
        what: tuple[Hashable, ...],
        button: str,
        seconds: float,
        compute: Callable[[Progress], Value],
        uses: Collection[str] = ALL_BUT_K,
        **more: Any,
    ) -> Value | None:
        """Like `get`, but only quick work runs at once. Slow work waits for a click on the button, and gives None."""
        request = self._request(what, button, compute, uses, **more)
        visitor = self.waiter.visitor
        if seconds > _UNASKED_SECONDS and request.key not in STORE and not visitor.wants(request.key):
            name = f"start-{short_hash(what[0])}"
            controls.button(button, name, lambda: visitor.ask_for(request.key), icon=":material/play_arrow:")
            return None
        st.empty()  # the button would stay on the page until something took its place
        return self.waiter.result(request, is_long=seconds > _UNASKED_SECONDS and working_bytes(self.table) > SMALL)

    def later(self, name: str, make: Callable[[], Value], **more: Any) -> Callable[[], Value]:
        """Return a function that makes a download on the click, within the memory budget, and keeps nothing."""
        return lambda: self.get((name,), name, lambda _: make(), EVERY_SETTING, is_kept=False, **more)

    def _request(
        self,
        what: tuple[Hashable, ...],
        doing: str,
        compute: Callable[[Progress], Any],
        uses: Collection[str],
        file: File | None = None,
        **more: Any,
    ) -> Request:
        self.source.check()
        files = [file] if file else []
        what = (*what, *(file.digest for file in files))
        key = self.key(what, uses)

        def holds_for(lab: Lab) -> bool:
            return lab.key(what, uses) == key and set(files) <= set(lab.state.files)

        def size() -> int:
            return working_bytes(self.table) + self.source.reading_bytes(files)

        owners = self.source.owners | {file.digest for file in files}
        more = {"size": size, "parent": self.key(("dataset",), THE_PLAN)} | more
        return Request(what[0], key, doing, compute, owners=owners, holds_for=holds_for, **more)

    @property
    def table(self) -> Dataset:
        """The table as it was read, before a column is set aside to split by."""
        source = self.source
        return self.get(
            ("table",),
            "Reading the table",
            lambda _: open_run(source.run(), dashboard_limits()),
            uses=(),
            size=lambda: source.reading_bytes(source.files),
            parent=None,
        )

    @property
    def dataset(self) -> Dataset:
        """The table with its plan for the split. It needs a settled label."""

        def plan(_: Progress) -> Dataset:
            self.table.require_settled_label()
            return with_split_plan(self.table, self.wanted)

        return self.get(("dataset",), "Choosing the split", plan, THE_PLAN, parent=self.key(("table",), ()))

    @property
    def experiment(self) -> Experiment:
        """The experiment without its model, which is most of its memory."""
        return self.get(("experiment",), "Fitting", lambda _: self.fitted.without_model())

    @property
    def fitted(self) -> Experiment:
        return self.get(
            ("model",), "Fitting", lambda _: Experiment.for_every_k(self.dataset, self.wanted), is_model=True
        )

    @property
    def k(self) -> int:
        """The K in use: the wanted K, or less if there are too few training rows."""
        return min(self.wanted.k, self.experiment.settings.k)

    @property
    def settings(self) -> Settings:
        return replace(self.wanted, k=self.k)

    @property
    def sweep(self) -> Sweep:
        return self.get(("sweep",), "Scoring the test rows", lambda progress: sweep(self.fitted, progress))

    @cached_property
    def scores(self) -> Result:
        return self.sweep.result(self.k)

    @cached_property
    def usual_score(self) -> Score:
        return self.experiment.usual_score

    @property
    def score(self) -> Score:
        """The score by which settings are chosen."""
        return self.experiment.task.scores.get(self.state.table.score or "", self.usual_score)

    @property
    def lookup(self) -> Lookup:
        settings = replace(self.wanted, k=MAX_K)
        return self.get(("lookup",), "Fitting on all rows", lambda _: Lookup(self.table, settings), is_model=True)

    @property
    def training_curve(self) -> Floats:
        return self.get(
            ("training",), "Scoring the training rows", lambda p: training_curve(self.fitted, self.usual_score, p)
        )

    @property
    def tie_notes(self) -> dict[int, str]:
        return self.get(("ties",), "Counting ties", lambda _: tie_notes(self.fitted))

    @cached_property
    def folds(self) -> int | str:
        """The folds as chosen, unless there is too little to deal into so many."""
        folds, experiment = self.state.display.folds, self.experiment
        return (
            LEAVE_ONE_OUT if isinstance(folds, int) and folds > experiment.plan.most_folds(experiment.train) else folds
        )

    def validation(self) -> CrossValidation | None:
        """Return the cross-validation, or None while it waits for a click on its button."""
        folds, score = self.folds, self.score
        return self.on_request(
            ("validation", folds, score),
            "Cross-validate",
            self.get(
                ("forecast", folds), "Fitting", lambda _: validation_seconds(self.experiment, folds, VALIDATED_ROWS)
            ),
            lambda progress: choose_k(self.dataset, self.wanted, folds, score.name, MAX_K, progress, VALIDATED_ROWS),
        )

    @property
    def best_axes(self) -> tuple[int, ...]:
        if not self.dataset.numeric:
            return ()
        return self.get(("axes",), "Choosing features to plot", lambda _: informative_pair(self.experiment), THE_SPLIT)

    @property
    def needs_a_plane(self) -> bool:
        """Whether no two features make a fair picture. It is settled once for a split, so the picture does not flip."""
        if self.dataset.origin.thumbnails:
            return True
        return not (pair := self.best_axes) or self.get(
            ("plane",),
            "Choosing the picture",
            lambda _: pair_falls_short(self.dataset, self.experiment.train, pair),
            THE_SPLIT,
        )

    @property
    def predictor(self) -> Predictor:
        settings = replace(self.wanted, k=min(MAX_K, len(self.dataset)))
        widest = self.get(
            ("predictor",), "Fitting on all rows", lambda _: Predictor(self.dataset, settings), is_model=True
        )
        return widest.at(min(self.wanted.k, settings.k))

    def view(self, kind: str, axes: tuple[int, ...]) -> regions.View:
        box = DRAWING_BOX if self.state.data == DRAWING else None
        return self.get(("view", kind, axes), "Fitting", lambda _: regions.make_view(self.experiment, kind, axes, box))

    def view_sweep(self, kind: str, axes: tuple[int, ...]) -> Sweep:
        """Return the pictured model's predictions for the test rows, at every K."""
        if self.view(kind, axes).experiment.dataset.features == self.dataset.features:
            return self.sweep
        return self.get(
            ("view sweep", kind, axes), "Scoring the picture", lambda p: sweep(self.view(kind, axes).experiment, p)
        )
