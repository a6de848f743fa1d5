"""Write and read saved runs. docs/data.md describes the format.

A saved run is a ZIP file with the data files as they were, the options for reading them, and the settings.
"""

import hashlib
import io
import json
import zipfile
from contextlib import suppress
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np

from knn_core.dataset import Dataset
from knn_core.errors import KNNLabError
from knn_core.origin.options import FILE_OPTIONS, ReadOptions
from knn_core.settings import Settings
from knn_core.splits.plan import SPLITS, Plan
from knn_core.tables.formats.archive import ZIP, ZIP_FAULTS, opened_zip, unpacked
from knn_core.tables.formats.detect import Content
from knn_core.tables.limits import Limits
from knn_core.tasks.targets import CLASSIFICATION

VERSION = 2
DAMAGED = "The saved run is damaged; save it again from where it was made."

_INDEX, _TABLE, _TEST, _SPLIT = "knn-lab-run.json", "table", "test", "split.json"
_COLUMNS = ("features", "numeric", "categorical")


@dataclass(frozen=True)
class Decisions:
    """These record what the reader made of the files when a run was saved.

    They are followed even if a later release would guess otherwise.
    """

    options: dict[str, Any]  # the reading options that leave nothing to guess
    decimals: dict[str, str] = field(default_factory=dict)  # each numeric column's decimal mark
    checksum: str | None = None  # of the data as it was read
    plans: dict[tuple[str, str | None], Plan] = field(default_factory=dict)  # by the settings `split` and `by`
    version: int = VERSION

    def matches(self, dataset: Dataset) -> bool:
        """Return whether the dataset was read as it was when the run was saved."""
        if self.checksum:
            return self.checksum == checksum_of(dataset)
        return all(self.options[name] == names for name, names in _columns_of(dataset).items())

    def without_test_file(self) -> "Decisions":
        """Return only the decisions that still apply when the test file is replaced."""
        options = {name: value for name, value in self.options.items() if not name.startswith("test_")}
        return replace(self, options=options, checksum=None, plans={})


@dataclass(frozen=True)
class Run:
    """A run holds all that is needed to repeat a result: the files, how they are read, and the settings."""

    name: str
    content: Content
    sample: bool = False
    test_name: str | None = None
    test: Content | None = None
    reading: ReadOptions = ReadOptions()
    decisions: Decisions | None = None  # of a saved run
    settings: Settings = Settings()


def is_run(raw: bytes) -> bool:
    """Return whether these bytes are a saved run, even a damaged one.

    We write the index first, so a run that was cut short is still recognized. Another program may put the index
    anywhere.
    """
    if not raw.startswith(ZIP) or _INDEX.encode() not in raw[:100] + raw[-4096:]:
        return False
    with suppress(*ZIP_FAULTS), zipfile.ZipFile(io.BytesIO(raw)) as archive:
        return _folder_of_index(archive) is not None
    return True


def checksum_of(dataset: Dataset) -> str:
    """Return a hash of the features and the label. It changes whenever a change in the data could change a score."""
    names = [(feature.name, feature.categories) for feature in dataset.features]
    digest = hashlib.sha256(json.dumps([names, dataset.target.class_names]).encode())
    for values in (*dataset.values.T, dataset.target.values):
        digest.update(np.nan_to_num(values, nan=np.inf).astype("<f8").tobytes())
    return digest.hexdigest()


def run_bytes(run: Run, dataset: Dataset, plan: Plan) -> bytes:
    """Return the bytes of the saved file. The same run always gives the same bytes.

    Args:
        dataset: the opened run.
        plan: the plan of its split.
    """
    dataset.require_settled_label()
    settled = dataset.origin.options
    reading = replace(run.reading, label=settled.label, task=dataset.task, sheet=settled.sheet)
    index = {
        "version": VERSION,
        "name": run.name,
        "sample": run.sample,
        "test_name": run.test_name,
        "reading": reading.changed(),
        "settings": vars(run.settings),
        "decisions": _decided_options(dataset),
        "decimals": dataset.decimals,
        "checksum": checksum_of(dataset),
        "split": {"kind": plan.kind, "by": plan.by, "why": plan.why, "seen_as": plan.seen_as},
    }
    rows = {"units": plan.groups, "seen": plan.seen}
    members = {
        _INDEX: json.dumps(index, indent=1).encode(),
        _TABLE: run.content,
        _TEST: run.test,
        _SPLIT: json.dumps(rows, default=np.ndarray.tolist, separators=(",", ":")).encode(),
    }
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w") as archive:
        for name, content in members.items():
            if isinstance(content, bytes):
                archive.writestr(zipfile.ZipInfo(name), content, zipfile.ZIP_DEFLATED, compresslevel=1)
    return buffer.getvalue()


def read_run(raw: bytes, limits: Limits) -> Run:
    """Unpack a saved run. Raise KNNLabError if it is damaged, or was saved by a newer release."""
    with opened_zip(raw, limits, DAMAGED) as archive:

        def member(name: str) -> bytes:
            return unpacked(archive, f"{_folder_of_index(archive)}{name}", limits)

        try:
            index = json.loads(member(_INDEX))
            if index["version"] > VERSION:
                raise KNNLabError("The run was saved by a newer KNN Lab; upgrade to open it.")
            test_name = index["test_name"]
            if test_name:
                test_name = str(test_name)
            settings = Settings(**index["settings"])
            if not isinstance(index["sample"], bool):
                raise KNNLabError(DAMAGED)
            if index["version"] == 1:
                decisions = Decisions({name: list(index["columns"][name]) for name in _COLUMNS}, version=1)
            else:
                plans = {(settings.split, settings.by): _read_plan(index["split"], json.loads(member(_SPLIT)))}
                ReadOptions.of(index["decisions"])  # This raises if the saved options are not valid.
                decisions = Decisions(index["decisions"], dict(index["decimals"]), str(index["checksum"]), plans)
            return Run(
                str(index["name"]),
                member(_TABLE),
                index["sample"],
                test_name,
                member(_TEST) if test_name else None,
                ReadOptions(**{"task": CLASSIFICATION, **index["reading"]}),
                decisions,
                settings,
            )
        except (KeyError, TypeError, AttributeError, OverflowError, RecursionError):
            raise KNNLabError(DAMAGED) from None


def check_plan(plan: Plan, dataset: Dataset) -> None:
    """Raise KNNLabError unless a saved plan fits the rows that were read."""
    training = len(dataset.origin.table)
    has_units = plan.groups is None or (len(plan.groups) == training and bool(np.bincount(plan.groups).all()))
    has_rows = plan.seen is None or bool(((training <= plan.seen) & (plan.seen < len(dataset))).all())
    if not (has_units and has_rows and plan.by in (None, *dataset.origin.table.names)):
        raise KNNLabError(DAMAGED)


def _folder_of_index(archive: zipfile.ZipFile) -> str | None:
    """Return the folder that holds the index, or None. A run that was unpacked and zipped again may be in one."""
    names = [name for name in archive.namelist() if name.rpartition("/")[2] == _INDEX]
    return names[0].removesuffix(_INDEX) if names else None


def _read_plan(about: dict[str, Any], rows: dict[str, Any]) -> Plan:
    units, seen = (None if rows[name] is None else np.array(rows[name], int).ravel() for name in ("units", "seen"))
    if about["kind"] not in SPLITS or (units is not None and not 0 <= units.min() <= units.max() < len(units)):
        raise KNNLabError(DAMAGED)
    return Plan(about["kind"], units, about["by"], str(about["why"]), seen, str(about["seen_as"]))


def _columns_of(dataset: Dataset) -> dict[str, list[str]]:
    """Return the reading options that give exactly these features."""
    names = [feature.name for feature in dataset.features]
    numeric = [names[place] for place in dataset.numeric]
    categorical = [feature.name for feature in dataset.features if feature.categories is not None]
    return dict(zip(_COLUMNS, (names, numeric, categorical), strict=True))


def _decided_options(dataset: Dataset) -> dict[str, Any]:
    """Return reading options that repeat every guess that was made about this dataset."""
    origin = dataset.origin
    found = [f"{name}={code}" for code, names in origin.found_codes.items() for name in names]
    options: dict[str, Any] = {
        **_columns_of(dataset),
        "missing": [*origin.options.missing, *found, ""],  # The empty entry says that nothing else is missing.
        "names": origin.name_column or "",
        "header": origin.table.has_header,
        "separator": origin.separator,
        "encoding": origin.encoding,
    }
    return options | {f"test_{name}": getattr(origin.test_options, name) for name in FILE_OPTIONS}
