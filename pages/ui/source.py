"""The data a visitor has chosen, before it is read."""

from collections.abc import Hashable
from dataclasses import dataclass, field
from typing import Any

from streamlit.runtime.uploaded_file_manager import UploadedFile

from knn_core.dataset import Dataset
from knn_core.errors import KNNLabError
from knn_core.tables.limits import dashboard_limits
from knn_core.tables.load import load_table
from knn_core.tables.samples import SAMPLES
from knn_core.tables.synthetic import points_csv

UPLOAD, DRAWING = "upload", "drawing"
TITLES = SAMPLES | {DRAWING: "Draw your own", UPLOAD: "Your file"}
DRAWING_BOX = (0.0, 10.0, 0.0, 10.0)
DRAWING_FILE = "drawing.csv"

Point = tuple[float, float, str]


@dataclass(frozen=True)
class Source:
    name: str  # a sample, UPLOAD or DRAWING
    options: dict[str, Any] = field(default_factory=dict)  # keyword arguments of load_table
    file: UploadedFile | None = None
    test_file: UploadedFile | None = None
    points: tuple[Point, ...] = ()

    @property
    def private(self) -> bool:
        return self.name in (UPLOAD, DRAWING)

    @property
    def identity(self) -> tuple[Hashable, ...]:
        """Every upload gets a new random id, so files that differ in one cell never share a result."""
        return self.name, self.points, *(file and file.file_id for file in (self.file, self.test_file))

    @property
    def title(self) -> str:
        return self.file.name if self.file else TITLES[self.name]

    def load(self) -> Dataset:
        content: str | bytes = self.name
        if self.name == UPLOAD:
            if self.file is None:
                raise KNNLabError(
                    "Upload a table in the sidebar, or pick a sample. A link does not carry uploaded data."
                )
            content = self.file.getvalue()
        elif self.name == DRAWING:
            if len({name for _, _, name in self.points}) < 2 or len(self.points) < 4:
                raise KNNLabError(
                    "Draw at least four points of two classes on the Playground. A link does not carry a drawing."
                )
            content = points_csv(self.points)
        test = self.test_file.getvalue() if self.test_file else None
        return load_table(content, test, limits=dashboard_limits(), **self.options)

    def as_arguments(self, dataset: Dataset) -> tuple[str, dict[str, Any]]:
        """What to pass to load_table or the command line to read the same table."""
        name = self.file.name if self.file else DRAWING_FILE if self.name == DRAWING else self.name
        test = {"test": self.test_file.name} if self.test_file else {}
        return name, test | ({"label": dataset.label} if self.private else {}) | self.options
