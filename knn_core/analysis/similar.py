"""Find the rows of a table that are most like a given one."""

from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from knn_core.arrays import Floats, Ints
from knn_core.dataset import Dataset
from knn_core.errors import KNNLabError, counted, quoted, require_whole
from knn_core.experiment import Experiment
from knn_core.models.estimator import Estimator
from knn_core.origin.names import folded, without_accents
from knn_core.runtime.parallel import Progress
from knn_core.settings import Settings
from knn_core.splits.choice import with_split_plan
from knn_core.splits.plan import RANDOM, Plan
from knn_core.tables.load import Data, load_table, with_settings, without_guessed_label
from knn_core.tables.writing import csv_bytes, output_marks, text_cells
from knn_core.tasks.targets import NoTarget


class Neighbour(NamedTuple):
    row: int  # its number in the file
    name: str | None
    distance: float


@dataclass(frozen=True, repr=False)
class Similar:
    """One row, by its number in the file and its name, and the rows that are most like it."""

    row: int
    name: str | None
    neighbours: list[Neighbour]
    places: Ints  # the neighbours' positions in the dataset
    alike: dict[str, float]  # feature -> from 0 to 1, how much nearer the neighbours are in it than rows at large

    def __repr__(self) -> str:
        lines = [f"{distance:>10.4g}  {called(row, name)}" for row, name, distance in self.neighbours]
        return "\n".join([f"Most like {called(self.row, self.name)}, with their distances:", *lines])


class Lookup:
    """A search among all the rows of a table. No rows are held out, because nothing is scored."""

    def __init__(self, dataset: Dataset, settings: Settings) -> None:
        self.dataset = dataset = _compared(dataset.training_file(), settings)
        self.k, everything = min(settings.k, len(dataset) - 1), np.arange(len(dataset))
        settings = replace(settings, k=1, cutoff=None)
        if settings.learn == "none":
            dataset = replace(dataset, target=NoTarget.for_rows(len(dataset)))
        fitted = everything[dataset.target.is_known]  # only the rows with a label can teach a distance
        self.experiment = Experiment(dataset, settings, (fitted, np.empty(0, int))).without_model()
        self._points = self.experiment.points(everything)
        self._search = Estimator(**settings.model_options).fit(self._points)

    def nearest(self, rows: Ints, k: int, progress: Progress = None) -> tuple[Floats, Ints]:
        """Return the (n, k) distances and positions of these rows' neighbours. A row is not its own neighbour."""
        distances, found = self._search.with_k(min(k, self.k) + 1).kneighbors(self._points[rows], progress=progress)
        others = np.argsort(found == rows[:, None], axis=1, kind="stable")[:, :-1]
        return np.take_along_axis(distances, others, axis=1), np.take_along_axis(found, others, axis=1)

    def similar(self, place: int, k: int) -> Similar:
        """Find the K rows that are most like the one at this position."""
        (distances,), (rows,) = self.nearest(np.array([place]), k)
        origin = self.dataset.origin
        numbers, names = origin.row_numbers[np.r_[place, rows]].tolist(), origin.names_of(np.r_[place, rows])
        neighbours = list(map(Neighbour, numbers[1:], names[1:], distances.tolist()))
        return Similar(numbers[0], names[0], neighbours, rows, self._alike(place, rows))

    def csv(self, k: int, progress: Progress = None) -> bytes:
        """Write a CSV file with a line for each row and each of its K nearest."""
        origin, everything = self.dataset.origin, np.arange(len(self.dataset))
        distances, found = self.nearest(everything, k, progress)
        columns = {}
        for prefix, rows in (("", everything.repeat(found.shape[1])), ("similar ", found.ravel())):
            columns[f"{prefix}row"] = text_cells(origin.row_numbers[rows])
            if origin.name_column:
                columns[f"{prefix}name"] = origin.table.column(origin.name_column).take(rows)
        separator, decimal = output_marks(origin.separator, self.dataset.decimal)
        columns["distance"] = text_cells(distances.ravel().round(6), decimal)
        return csv_bytes(columns, separator)

    def _alike(self, place: int, rows: Ints) -> dict[str, float]:
        """Measure, for each feature, how much nearer these rows are to the given one than rows at large."""
        dataset, encoder = self.dataset, self.experiment.encoder
        own = encoder.scaled(dataset.values[[place]])
        near, usual = (
            np.bincount(encoder.feature_of_column, np.abs(encoder.scaled(values) - own).mean(axis=0))
            for values in (dataset.values[rows], dataset.values[:: len(dataset) // 1000 + 1])
        )
        nearer = np.where(usual > 0, 1 - near / np.where(usual > 0, usual, 1), 0).clip(0)
        return {dataset.features[at].name: float(nearer[at]) for at in np.argsort(-nearer, kind="stable")}


def similar(
    data: Data, to: str | None = None, row: int | None = None, k: int | None = None, settings: Settings | None = None
) -> Similar:
    """Find the K rows that are nearest to one row.

    The rows are compared by all their features. A column is set aside as the label only if it was named as one.

    Args:
        data: a dataset, or anything that `load_table` takes.
        to: the row's name.
        row: the row's number in the file, in place of a name.
        k: how many rows to list, if not as many as the settings say.
        settings: how to scale the features and measure distance.
    """
    dataset = data if isinstance(data, Dataset) else load_table(data)
    dataset, settings = with_settings(without_guessed_label(dataset), settings)
    if (to is None) == (row is None):
        raise KNNLabError("Give either the name of a row or its number.")
    lookup = Lookup(dataset, settings if k is None else replace(settings, k=k))
    place = place_numbered(lookup.dataset, row) if to is None else place_named(lookup.dataset, str(to))
    return lookup.similar(place, lookup.k)


def called(row: int, name: str | None) -> str:
    """Name a row for the user."""
    return f"{quoted(name, 60)} (row {row})" if name else f"row {row}"


def place_numbered(dataset: Dataset, row: int | None) -> int:
    """Find the position of the row that has this number in the file."""
    require_whole("The row", row, 0)
    numbers = dataset.origin.table.row_numbers
    if row not in numbers:
        raise KNNLabError(
            f"There is no row {row} of data; they are numbered {numbers[0]} to {numbers[-1]}, as in the file."
        )
    return int(np.argmax(numbers == row))


def places_named(dataset: Dataset, name: str) -> list[int]:
    """Find the rows with this name. If there are none, ignore letter case, then accents, and then accept a part."""
    names = [own or "" for own in dataset.origin.names_of(np.arange(len(dataset.origin.table)))]
    for spell in (str, folded, without_accents):
        names, name = list(map(spell, names)), spell(name)
        if whole := [place for place, own in enumerate(names) if own == name]:
            return whole
    return [place for place, own in enumerate(names) if name in own]


def place_named(dataset: Dataset, name: str) -> int:
    """Find the one row with this name, and raise if there is none or there are several."""
    origin = dataset.origin
    if not origin.name_column:
        raise KNNLabError(
            "No column of this table names its rows; give a row's number, or choose the column with --names."
        )
    if not (places := places_named(dataset, name)):
        raise KNNLabError(f"No row has {quoted(name)} as its {quoted(origin.name_column)}.")
    if len(places) > 1:
        some = np.array(places[:4])
        shown = ", ".join(map(called, origin.row_numbers[some], origin.names_of(some)))
        raise KNNLabError(f"{quoted(name)} fits {counted(len(places), 'row')}, such as {shown}; give a row's number.")
    return places[0]


def _compared(dataset: Dataset, settings: Settings) -> Dataset:
    """Return the rows and the features to compare. They include the rows without a label."""
    if whole := dataset.origin.whole:
        dataset = Dataset(dataset.features, whole.values, whole.target, replace(dataset.origin, table=whole.table))
    dataset = replace(dataset, origin=replace(dataset.origin, saved_plans={}))
    return replace(with_split_plan(dataset, replace(settings, split=RANDOM)), plan=Plan())  # without the column `by`
