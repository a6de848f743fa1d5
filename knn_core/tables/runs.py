"""A saved run: the files as they were, how they are read, and the settings. docs/data.md describes the format."""

import io
import json
import zipfile
from dataclasses import dataclass, replace
from typing import Any

from knn_core.dataset import CLASSIFICATION, Dataset
from knn_core.errors import KNNLabError
from knn_core.settings import Settings
from knn_core.tables.formats.archive import opened_zip, unpacked
from knn_core.tables.formats.detect import Content
from knn_core.tables.limits import Limits
from knn_core.tables.options import ReadOptions

VERSION = 1

_INDEX, _TABLE, _TEST = "knn-lab-run.json", "table", "test"
_DAMAGED = "The saved run is damaged; save it again from where it was made."


@dataclass(frozen=True)
class Run:
    name: str
    content: Content
    sample: bool = False
    test_name: str | None = None
    test: Content | None = None
    reading: ReadOptions = ReadOptions()
    columns: dict[str, Any] | None = None  # what the reader made of the file when the run was saved
    settings: Settings = Settings()
    target_was_guessed: bool = False


def is_run(raw: bytes) -> bool:
    """The index comes first, so even the stump of a run is known as one."""
    return raw.startswith(b"PK") and _INDEX.encode() in raw[:100]


def columns_of(dataset: Dataset) -> dict[str, Any]:
    """The reading options that give exactly these features."""
    names = [feature.name for feature in dataset.features]
    numeric = [names[place] for place in dataset.numeric]
    categorical = [feature.name for feature in dataset.features if feature.categories is not None]
    return {"features": names, "numeric": numeric, "categorical": categorical}


def run_bytes(run: Run, dataset: Dataset) -> bytes:
    """`dataset` is the opened run. The same run always gives the same bytes."""
    settled = dataset.origin.options
    reading = replace(run.reading, label=settled.label, task=dataset.task, sheet=settled.sheet)
    index = {
        "version": VERSION,
        "name": run.name,
        "sample": run.sample,
        "test_name": run.test_name,
        "reading": reading.changed(),
        "guessed": dataset.origin.target_is_guessed,
        "columns": columns_of(dataset),
        "settings": vars(run.settings),
    }
    members = {_INDEX: json.dumps(index, indent=1).encode(), _TABLE: run.content, _TEST: run.test}
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w") as archive:
        for name, content in members.items():
            if isinstance(content, bytes):
                archive.writestr(zipfile.ZipInfo(name), content, zipfile.ZIP_DEFLATED, compresslevel=1)
    return buffer.getvalue()


def read_run(raw: bytes, limits: Limits) -> Run:
    with opened_zip(raw, limits, _DAMAGED) as archive:
        try:
            index = json.loads(unpacked(archive, _INDEX, limits))
            if index["version"] > VERSION:
                raise KNNLabError("The run was saved by a newer KNN Lab; upgrade to open it.")
            test_name = index["test_name"] and str(index["test_name"])
            return Run(
                str(index["name"]),
                unpacked(archive, _TABLE, limits),
                bool(index["sample"]),
                test_name,
                unpacked(archive, _TEST, limits) if test_name else None,
                ReadOptions(**{"task": CLASSIFICATION, **index["reading"]}),
                {option: list(index["columns"][option]) for option in ("features", "numeric", "categorical")},
                Settings(**index["settings"]),
                bool(index.get("guessed")),
            )
        except (KeyError, TypeError, RecursionError):
            raise KNNLabError(_DAMAGED) from None
