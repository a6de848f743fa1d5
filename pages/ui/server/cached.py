"""Every result a page can ask for, computed once for the data and settings that it depends on."""

import uuid
from collections.abc import Callable, Hashable
from dataclasses import dataclass, replace
from typing import TypeVar

import streamlit as st
from streamlit.runtime.uploaded_file_manager import UploadedFile

from knn_core.analysis import curves, regions, scores
from knn_core.analysis.predict import Predictor
from knn_core.analysis.projections import informative_pair
from knn_core.arrays import Floats
from knn_core.dataset import Dataset
from knn_core.errors import KNNLabError
from knn_core.experiment import Experiment
from knn_core.parallel import Progress
from knn_core.settings import MAX_K, Settings
from knn_core.tables.limits import MEGABYTE, dashboard_limits
from pages.ui.server import memory
from pages.ui.server.jobs import Job
from pages.ui.server.store import Store
from pages.ui.source import DRAWING, DRAWING_BOX, Source

Value = TypeVar("Value")

STORE = Store(dashboard_limits().cache_megabytes * MEGABYTE)
_LARGE_BYTES = MEGABYTE
_PER_CLICK = ("regions", "curves", "row")  # small whatever the file's size, so they never wait for a turn
_UNASKED_SECONDS = 1.0  # forecasts are rough, so this keeps real waits under about two seconds


_one_per_visitor = st.cache_resource(scope="session", max_entries=1, on_release=STORE.release, show_spinner=False)


@_one_per_visitor
def _owner(identity: str) -> str:
    """A name for one visitor's private results. They are released when the data changes or the visitor leaves."""
    return uuid.uuid4().hex


@_one_per_visitor
def _second_owner(identity: str) -> str:
    return uuid.uuid4().hex


def remember(key: tuple[Hashable, ...], doing: str, compute: Callable[[Progress], Value], large: bool = False) -> Value:
    job = Job(doing)

    def run() -> Value | KNNLabError:
        with job.turn(large):
            try:
                return compute(job.report)
            except KNNLabError as error:  # kept too, or a bad file would be read again at every click
                return KNNLabError(str(error))
            finally:
                memory.trim()

    result = STORE.get(key, run, job.report)
    job.clear()
    if isinstance(result, KNNLabError):
        raise KNNLabError(str(result))
    return result


@dataclass(frozen=True)
class Lab:
    """The sidebar's choices. It holds no result itself, so that the store alone decides what stays in memory."""

    source: Source
    wanted: Settings  # as the sidebar has them; K may be more than the training rows allow
    owner: str | None
    large: bool

    @classmethod
    def of(cls, source: Source, settings: Settings) -> "Lab":
        owner, size = _owner(repr(source.identity)), sum(file.size for file in (source.file, source.test_file) if file)
        return cls(source, settings, owner if source.private else None, size > _LARGE_BYTES)

    def with_file(self, file: UploadedFile) -> "Lab":
        """For results that also depend on a further upload. They are private even when the data is a sample."""
        owner = _second_owner(repr((self.source.identity, file.file_id)))
        return replace(self, owner=owner, large=self.large or file.size > _LARGE_BYTES)

    def key(self, *parts: Hashable, settings: Settings | None = None) -> tuple[Hashable, ...]:
        """By default a result depends on every setting but K."""
        data = (self.owner, self.source.name, *sorted(self.source.options.items()))
        return *data, settings or replace(self.wanted, k=1), *parts

    def get(
        self,
        parts: tuple[Hashable, ...],
        doing: str,
        compute: Callable[[Progress], Value],
        settings: Settings | None = None,
    ) -> Value:
        """`compute` must not ask the Lab for anything: it may already hold one of the turns that large jobs take."""
        return remember(self.key(*parts, settings=settings), doing, compute, self.large and parts[0] not in _PER_CLICK)

    def on_request(
        self,
        button: str,
        seconds: float,
        parts: tuple[Hashable, ...],
        compute: Callable[[Progress], Value],
        settings: Settings | None = None,
    ) -> Value | None:
        """Quick work runs at once. Slow work waits for the button, and again whenever its settings change."""
        if seconds > _UNASKED_SECONDS and self.key(*parts, settings=settings) not in STORE:
            slot = st.empty()
            if not slot.button(button, icon=":material/play_arrow:"):
                return None
            slot.empty()
        return self.get(parts, button, compute, settings)

    @property
    def dataset(self) -> Dataset:
        return self.get(("dataset",), "Reading the table", lambda _: self.source.load(), Settings())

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
    def sweep(self) -> scores.Sweep:
        experiment = self.experiment
        return self.get(("sweep",), "Scoring the test rows", lambda progress: scores.sweep(experiment, progress))

    @property
    def training_accuracy(self) -> Floats:
        experiment = self.experiment
        return self.get(("training",), "Scoring the training rows", lambda p: scores.training_accuracy(experiment, p))

    @property
    def curves(self) -> dict[int, curves.Curves]:
        experiment, k = self.experiment, self.k
        found = self.get(("neighbours",), "Counting votes", lambda p: scores.sweep(experiment, p, keep_neighbours=True))
        return self.get(("curves", k), "Counting votes", lambda _: curves.class_curves(found, k))

    @property
    def best_axes(self) -> tuple[int, ...]:
        experiment, split = self.experiment, Settings(train_share=self.wanted.train_share, seed=self.wanted.seed)
        if not experiment.dataset.numeric:
            return ()
        return self.get(("axes",), "Choosing features to plot", lambda _: informative_pair(experiment), split)

    @property
    def predictor(self) -> Predictor:
        dataset = self.dataset
        settings = replace(self.wanted, k=min(MAX_K, len(dataset)))
        widest = self.get(("predictor",), "Fitting on all rows", lambda _: Predictor(dataset, settings))
        return widest.at(min(self.wanted.k, settings.k))

    def view(self, kind: str, axes: tuple[int, ...]) -> regions.View:
        experiment, box = self.experiment, DRAWING_BOX if self.source.name == DRAWING else None
        return self.get(("view", kind, axes), "Fitting", lambda _: regions.make_view(experiment, kind, axes, box))

    def view_sweep(self, kind: str, axes: tuple[int, ...]) -> scores.Sweep:
        """The test rows as the pictured model classifies them."""
        view = self.view(kind, axes)
        if view.experiment.dataset.features == self.dataset.features:
            return self.sweep
        return self.get(("view sweep", kind, axes), "Scoring the picture", lambda p: scores.sweep(view.experiment, p))
