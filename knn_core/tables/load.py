"""The one way in for every table: dashboard uploads, the command line and Python."""

import os
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from dataclasses import replace
from pathlib import Path
from typing import Any, NamedTuple

from knn_core.dataset import Dataset
from knn_core.errors import KNNLabError, quoted
from knn_core.tables.formats.detect import Content, read_grid
from knn_core.tables.formats.frame import Frame
from knn_core.tables.formats.workbook import is_workbook
from knn_core.tables.guess.layout import find_table
from knn_core.tables.guess.roles import build_dataset
from knn_core.tables.limits import LOCAL, MEGABYTE, Limits
from knn_core.tables.matching import NewRows, read_new_rows, with_test_file
from knn_core.tables.names import loose
from knn_core.tables.options import ReadOptions
from knn_core.tables.samples import BUNDLED, SAMPLES, bundled_file
from knn_core.tables.synthetic import DEFAULT_NOISE, DEFAULT_SIZE, shape_csv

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
    """Read a labelled table from a path, a sample's name, a file's bytes or a DataFrame.

    Args:
        test: a separate test file, which replaces the split.
        size, noise: for the synthetic samples.
        options: overrides of the reader's guesses; the fields of `ReadOptions`.
    """
    choices = ReadOptions(**options)
    known = replace(choices, encoding="utf-8", separator=",") if _sample_named(source) else choices
    grid = read_grid(_content_of(source, limits, size, noise), known, limits)
    notes = list(grid.notes)
    dataset = build_dataset(grid, find_table(grid, choices.header, notes), choices, limits, notes)
    if test is None:
        return dataset
    with _blamed_on("Test file"):
        return with_test_file(dataset, _content_of(test, limits), limits)


def as_dataset(data: Data) -> Dataset:
    return data if isinstance(data, Dataset) else load_table(data)


class Outline(NamedTuple):
    names: tuple[str, ...]
    sheets: tuple[str, ...]


def outline_of(source: Source, limits: Limits, options: Mapping[str, Any]) -> Outline:
    """As much as can be learned of a file that `load_table` refuses, so that the user can choose differently."""
    names: tuple[str, ...] = ()
    sheets: tuple[str, ...] = ()
    with suppress(KNNLabError):
        raw = _content_of(source, limits)
        choices = ReadOptions(**{name: value for name, value in options.items() if name not in ("size", "noise")})
        sheets = read_grid(raw, ReadOptions(), limits).sheets if isinstance(raw, bytes) and is_workbook(raw) else ()
        names = find_table(read_grid(raw, choices, limits), choices.header, []).names
    return Outline(names, sheets)


def load_new_rows(source: Source, dataset: Dataset, limits: Limits = LOCAL) -> NewRows:
    with _blamed_on("New file"):
        return read_new_rows(_content_of(source, limits), dataset, limits)


@contextmanager
def _blamed_on(file: str) -> Iterator[None]:
    try:
        yield
    except KNNLabError as error:
        raise KNNLabError(f"{file}: {error}") from None


def _sample_named(source: Source) -> str | None:
    """A file of the same name comes first."""
    if not isinstance(source, str) or os.path.isfile(source):
        return None
    return next((name for name in SAMPLES if loose(name) == loose(source)), None)


def _content_of(source: Source, limits: Limits, size: int = DEFAULT_SIZE, noise: float = DEFAULT_NOISE) -> Content:
    if not isinstance(source, str | os.PathLike):
        if isinstance(source, bytes | Frame):
            return source
        raise KNNLabError(f"Give a path, a sample's name, a file's bytes or a DataFrame, not {type(source).__name__}.")
    path = Path(source)
    try:
        if sample := _sample_named(source):
            return bundled_file(sample).read_bytes() if sample in BUNDLED else shape_csv(sample, size, noise)
        limits.check("file_megabytes", path.stat().st_size / MEGABYTE, "The file")
        with path.open("rb") as file:  # a pipe has no size to check beforehand
            return file.read() if path.is_file() else file.read(limits.file_megabytes * MEGABYTE + 1)
    except FileNotFoundError:
        raise KNNLabError(f"There is no file {quoted(source, 200)}; the samples are {', '.join(SAMPLES)}.") from None
    except OSError as error:
        raise KNNLabError(f"{quoted(source, 200)} cannot be read: {error.strerror}.") from None
