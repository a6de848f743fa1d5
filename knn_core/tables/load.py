"""Load a table. Dashboard uploads, the command line and Python all come in through this module."""

import os
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from dataclasses import replace
from pathlib import Path
from typing import Any, NamedTuple

from knn_core.dataset import Dataset
from knn_core.errors import KNNLabError, listed, quoted
from knn_core.origin.names import loose_name
from knn_core.origin.options import FILE_OPTIONS, ReadOptions
from knn_core.settings import Settings
from knn_core.tables import version_1
from knn_core.tables.building import Reading
from knn_core.tables.formats.detect import Content, read_grid, sheets_of
from knn_core.tables.formats.frame import Frame
from knn_core.tables.formats.pictures import zipped
from knn_core.tables.guess.layout import find_table
from knn_core.tables.limits import LOCAL, MEGABYTE, Limits
from knn_core.tables.matching import NewRows, read_new_rows, with_test_file
from knn_core.tables.runs import Run, check_plan, is_run, read_run
from knn_core.tables.samples import BUNDLED, SAMPLES, bundled_file
from knn_core.tables.synthetic import DEFAULT_NOISE, DEFAULT_SIZE, shape_csv
from knn_core.tasks.targets import SIMILAR

Source = str | os.PathLike[str] | Content
Data = Dataset | Source


def load_table(
    source: Source,
    test: Source | None = None,
    *,
    size: int = DEFAULT_SIZE,
    noise: float = DEFAULT_NOISE,
    limits: Limits = LOCAL,
    **options: Any,
) -> Dataset:
    """Read a table or pictures from a path, a sample's name, a file's bytes or a DataFrame. A file may be a saved run.

    Args:
        test: a separate test file, which replaces the split.
        size, noise: for the synthetic samples.
        options: overrides of the reader's guesses; the fields of `ReadOptions`.
    """
    return open_run(run_of(source, test, size=size, noise=noise, limits=limits, **options), limits)


def run_of(
    source: Source,
    test: Source | None = None,
    *,
    size: int = DEFAULT_SIZE,
    noise: float = DEFAULT_NOISE,
    limits: Limits = LOCAL,
    **options: Any,
) -> Run:
    """Gather the files and options for `load_table`, which takes the same arguments, without reading the table yet.

    If the source is a saved run, the options that are given replace its own.
    """
    content, given = _content_of(source, limits, size, noise), ReadOptions.of(options).changed()
    if isinstance(content, bytes) and is_run(content):
        run = read_run(content, limits)
    else:
        run = Run(_name_of(source), content, sample=_sample_named(source) is not None)
    if test is not None:
        with _blamed_on("Test file"):
            run = replace(run, test_name=_name_of(test), test=_content_of(test, limits))
        afresh: dict[str, Any] = {f"test_{name}": None for name in FILE_OPTIONS}
        decisions = run.decisions.without_test_file() if run.decisions else None
        run = replace(run, reading=replace(run.reading, **afresh), decisions=decisions)
    if any(
        loose_name(given[name]) != loose_name(getattr(run.reading, name) or "")
        for name in given.keys() & {"label", "task"}
    ):
        run = replace(run, settings=replace(run.settings, cutoff=None))  # The cut-off was for the saved label.
    return replace(run, reading=run.reading.overruled(given), decisions=None) if given else run


def open_run(run: Run, limits: Limits = LOCAL) -> Dataset:
    """Read a run's files. A saved run is read as it was when it was saved, whatever this release would guess."""
    if (decisions := run.decisions) is None:
        return _read(run, run.reading, {}, limits)
    dataset = None
    with suppress(KNNLabError):  # If this fails, reading with the saved decisions may still work.
        dataset = _read(run, run.reading, {}, limits)
    is_as_saved = dataset is not None and decisions.matches(dataset)
    if dataset is None or not is_as_saved:
        dataset = _read(run, replace(run.reading, **decisions.options), decisions.decimals, limits)
        is_as_saved = decisions.matches(dataset)
    warnings, plans = [], decisions.plans
    if decisions.version == 1:
        warnings = version_1.warnings_about(dataset)
    elif not is_as_saved:
        warnings = ["The data is not read exactly as it was when this run was saved, so its score may differ."]
        plans = {}
    for plan in plans.values():
        check_plan(plan, dataset)
    warned = (*dataset.origin.warnings, *warnings)
    origin = replace(dataset.origin, warnings=warned, saved_plans=plans, is_old_run=decisions.version == 1)
    return replace(dataset, origin=origin)


def _read(run: Run, options: ReadOptions, decimals: Mapping[str, str], limits: Limits) -> Dataset:
    """Read a run's table with these options, and then its test file if it has one."""
    known = replace(options, encoding="utf-8", separator=",") if run.sample else options
    with _offering_sheets(run, limits):
        grid = read_grid(run.content, known, limits)
        notes = list(grid.notes)
        table = find_table(grid, options.header, notes)
        dataset = Reading(grid, table, options, limits, tuple(notes), run.sample, decimals).dataset()
    origin = replace(dataset.origin, settings=run.settings, test_name=run.test_name)
    dataset = replace(dataset, origin=origin)
    if run.test is None or origin.label_question:
        return dataset
    if dataset.task == SIMILAR:
        unused = "The test file is not used, because there is no label to test."
        return replace(dataset, origin=replace(origin, warnings=(*origin.warnings, unused)))
    with _blamed_on("Test file"):
        return with_test_file(dataset, run.test, limits)


def with_settings(data: Data, settings: Settings | None) -> tuple[Dataset, Settings]:
    """Return the dataset and the settings to work with, loading the data if need be.

    If no settings are given, a saved run brings its own, and any other table has the defaults.
    """
    if not isinstance(settings, Settings | None):
        raise KNNLabError(f"The settings must be a Settings(...), not {type(settings).__name__}.")
    dataset = data if isinstance(data, Dataset) else load_table(data)
    dataset.require_settled_label()
    return dataset, settings or dataset.origin.settings


def without_guessed_label(dataset: Dataset) -> Dataset:
    """Return the dataset without its label, if that label was only a guess.

    A search for similar rows has no label unless the user, a saved run or the file's format names one.
    """
    return dataset.unlabelled() if dataset.unlabelled else dataset


class Outline(NamedTuple):
    """An outline holds the names of a file's columns and sheets."""

    names: tuple[str, ...]
    sheets: tuple[str, ...]


def outline_of(content: Content, options: ReadOptions, limits: Limits) -> Outline:
    """Learn as much as possible about a file that was refused, so that the user can choose differently."""
    names: tuple[str, ...] = ()
    sheets: tuple[str, ...] = ()
    with suppress(KNNLabError):
        sheets = sheets_of(content, limits)
        names = find_table(read_grid(content, options, limits), options.header, []).names
    return Outline(names, sheets)


def load_new_rows(source: Source, dataset: Dataset, limits: Limits = LOCAL, **options: Any) -> NewRows:
    """Read a file of rows to predict, with the features of `dataset`. `options` say how to read that file."""
    with _blamed_on("New file"):
        run = run_of(source, limits=limits, **options)
        return read_new_rows(run.content, dataset, run.reading, limits)


@contextmanager
def _blamed_on(file: str) -> Iterator[None]:
    """Begin the message of any KNNLabError with the file that it is about."""
    try:
        yield
    except KNNLabError as error:
        error.args = (f"{file}: {error}",)
        raise


@contextmanager
def _offering_sheets(run: Run, limits: Limits) -> Iterator[None]:
    """Add the workbook's other sheets to the message of any KNNLabError."""
    try:
        yield
    except KNNLabError as error:
        sheets = sheets_of(run.content, limits)
        first_sheet = sheets[0] if sheets else ""
        tried = (run.reading.sheet or first_sheet).lower()
        others = [name for name in sheets if name.lower() != tried]
        if 0 < len(others) < len(sheets):
            raise KNNLabError(f"{error} Or choose another sheet: {listed(others)}.") from None
        raise


def _name_of(source: Source) -> str:
    return Path(source).name if isinstance(source, str | os.PathLike) else "table"


def _sample_named(source: Source) -> str | None:
    """Return the name of the sample that the source means, or None. A file of the same name comes first."""
    if not isinstance(source, str) or os.path.isfile(source):
        return None
    return next((name for name in SAMPLES if loose_name(name) == loose_name(source)), None)


def _content_of(source: Source, limits: Limits, size: int = DEFAULT_SIZE, noise: float = DEFAULT_NOISE) -> Content:
    """Return the bytes of a file, a folder or a sample. Bytes and DataFrames are returned as they are."""
    if not isinstance(source, str | os.PathLike):
        if isinstance(source, bytes | Frame):
            return source
        raise KNNLabError(f"Give a path, a sample's name, a file's bytes or a DataFrame, not {type(source).__name__}.")
    path = Path(source)
    try:
        if sample := _sample_named(source):
            return bundled_file(sample).read_bytes() if sample in BUNDLED else shape_csv(sample, size, noise)
        if path.is_dir():
            return zipped(path, limits)
        limits.check("file_megabytes", path.stat().st_size / MEGABYTE, "The file")
        with path.open("rb") as file:  # A pipe has no size to check beforehand.
            return file.read() if path.is_file() else file.read(limits.file_megabytes * MEGABYTE + 1)
    except FileNotFoundError:
        raise KNNLabError(f"There is no file {quoted(source, 200)}; the samples are {', '.join(SAMPLES)}.") from None
    except OSError as error:
        raise KNNLabError(f"{quoted(source, 200)} cannot be read: {error.strerror}.") from None
