"""The data a visitor has chosen, before it is read."""

from collections.abc import Hashable
from dataclasses import dataclass, replace
from typing import Any

from knn_core.dataset import Dataset
from knn_core.errors import KNNLabError, quoted
from knn_core.origin.options import ReadOptions
from knn_core.runtime.lazy import cached_property
from knn_core.tables.limits import dashboard_limits
from knn_core.tables.load import run_of
from knn_core.tables.runs import Run
from knn_core.tables.synthetic import GENERATED, points_csv
from pages.ui.choices import DECLARATIONS, DRAWING, UPLOAD, File, State
from pages.ui.server.files import HeldFile
from pages.ui.server.visitors import Visitor

DRAWING_BOX = (0.0, 10.0, 0.0, 10.0)
DRAWING_FILE, RUN_FILE = "drawing.csv", "run.knnlab"

_UPLOAD_MEGABYTE = 1_000_000  # as Streamlit's uploader counts it


class NoDataError(KNNLabError):
    """There is nothing to read yet, which is no fault of the data."""


def upload_limit() -> int:
    """Return the size of the largest file that the dashboard takes, in bytes."""
    return dashboard_limits().file_megabytes * _UPLOAD_MEGABYTE


@dataclass(frozen=True)
class Source:
    """The sample, drawing or uploaded files that a State names."""

    state: State
    visitor: Visitor

    @property
    def files(self) -> list[File]:
        """The table, and then the test file."""
        if self.state.data != UPLOAD or self.state.file is None:
            return []
        return [file for file in (self.state.file, self.state.table.test_file) if file]

    @property
    def title(self) -> str:
        return self.files[0].name if self.files else (DECLARATIONS["data"].choices or {})[self.state.data]

    @cached_property
    def reading(self) -> ReadOptions:
        """The reading options in force.

        While a chosen feature is the label it is no feature, and afterwards it is one again.
        """
        reading = self.state.table.reading
        if self.state.data == DRAWING:
            return ReadOptions(label="class", features=("x", "y"))
        if not reading.features:
            return reading
        return replace(reading, features=tuple(name for name in reading.features if name != reading.label) or None)

    @property
    def shape(self) -> dict[str, Any]:
        return {"size": self.state.size, "noise": self.state.noise} if self.state.data in GENERATED else {}

    @cached_property
    def identity(self) -> tuple[Hashable, ...]:
        """The part of a cache key that names the data.

        Files are known by the digest of all their bytes, so two that differ in one cell share no result.
        """
        drawing = self.state.drawing if self.state.data == DRAWING else ()
        return self.state.data, *self.shape.values(), drawing, *(file.digest for file in self.files)

    @property
    def owners(self) -> frozenset[str]:
        """The files or the visitor that own the results. A result is dropped when any of its owners goes."""
        return frozenset([self.visitor.name] if self.state.data == DRAWING else [file.digest for file in self.files])

    def check(self) -> None:
        """Raise unless the data is at hand. Only who holds a file's bytes may see results computed from them."""
        if self.state.data == UPLOAD and not self.files:
            raise NoDataError("Upload a table in the sidebar, or pick a sample. A link does not carry uploaded data.")
        classes = [point.name for point in self.state.drawing]
        if self.state.data == DRAWING and not (len(classes) >= 4 and 1 < len(set(classes)) < len(classes)):
            raise NoDataError(
                "Draw at least four points on the Playground: two classes, and a second point for one of them. "
                "A link does not carry a drawing."
            )
        for file in self.files:
            self.held(file)

    def held(self, file: File) -> HeldFile:
        """Return the server's copy of a file, or raise an error that says why there is none."""
        dashboard_limits().check("file_megabytes", file.size / _UPLOAD_MEGABYTE, quoted(file.name))
        if file.digest == self.visitor.turned_away:
            raise KNNLabError(f"The server has no room for {quoted(file.name)} now; reload the page in a few minutes.")
        if held := self.visitor.file(file.digest):
            return held
        if file.digest in self.visitor.lost:
            raise NoDataError(f"This browser could not keep {quoted(file.name)}. Upload it again, or remove it.")
        raise NoDataError(f"Restoring {quoted(file.name)} from this tab…")

    def content(self, file: File) -> bytes:
        return self.held(file).content()

    def reading_bytes(self, files: list[File]) -> int:
        """Estimate the memory needed to read these files.

        No file takes more than a table at the limits does, since a larger one is refused unread.
        """
        return sum(min(self.held(file).reading_size, 80 * dashboard_limits().cells) for file in files)

    def run(self) -> Run:
        """Return the data with the visitor's reading options.

        Those of a saved run became theirs when it was uploaded.
        """
        self.check()
        limits, data = dashboard_limits(), self.state.data
        if data == UPLOAD:
            run = run_of(*map(self.content, self.files), limits=limits)
            run = replace(run, test_name=self.files[1].name) if len(self.files) > 1 else run
        else:
            run = run_of(points_csv(self.state.drawing) if data == DRAWING else data, limits=limits, **self.shape)
        name = run.name if run.decisions else self._file_name
        return replace(
            run, name=name, reading=self.reading, decisions=run.decisions if run.reading == self.reading else None
        )

    def as_arguments(self, dataset: Dataset) -> tuple[str, dict[str, Any]]:
        """Return what to pass to load_table or the command line to read the same table."""
        if self.is_an_edited_run:
            return RUN_FILE, {}
        test = {"test": self.files[1].name} if len(self.files) > 1 else {}
        label = {"label": dataset.label} if self.state.private else {}
        return self._file_name, test | label | self.shape | self.reading.changed()

    @cached_property
    def first_reading(self) -> ReadOptions:
        """The reading options before the visitor changed any. Only a saved run brings some."""
        if not self._is_run:
            return ReadOptions()
        return run_of(self.content(self.files[0]), limits=dashboard_limits()).reading

    @property
    def is_an_edited_run(self) -> bool:
        """Whether the file is a saved run whose reading options were changed.

        Options can replace a saved run's but not take them back, so code must then start from a new one.
        """
        return self._is_run and self.first_reading != self.reading

    @property
    def _is_run(self) -> bool:
        return bool(self.files) and self.held(self.files[0]).is_run

    @property
    def _file_name(self) -> str:
        if self.files:
            return self.files[0].name
        return DRAWING_FILE if self.state.data == DRAWING else self.state.data
