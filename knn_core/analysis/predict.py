"""Predict classes or numbers for new rows, with a model trained on every labelled row."""

import copy
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from knn_core.arrays import Array, Bools, Floats, Ints
from knn_core.dataset import Dataset
from knn_core.errors import counted
from knn_core.experiment import Experiment
from knn_core.models.estimator import Estimator
from knn_core.origin.grid import Cells, Table
from knn_core.origin.names import distinct_names
from knn_core.runtime.parallel import Progress
from knn_core.search.ranking import Neighbours
from knn_core.search.speed.copies import first_copies
from knn_core.settings import Settings
from knn_core.splits.plan import random_sample
from knn_core.tables.load import Data, Source, load_new_rows, with_settings
from knn_core.tables.matching import NewRows
from knn_core.tables.writing import csv_bytes, output_marks, text_cells, xlsx_bytes
from knn_core.tasks.lookup import task_for

_FAR = 2
"""99% of the training rows have a neighbour within some distance. A new row is far with none within twice that."""


@dataclass(frozen=True, repr=False)
class Predictions:
    """The predictions for some new rows."""

    data: Dataset
    answers: Array  # (rows,) class numbers, or numbers
    shares: Floats  # (rows, classes); a number has none
    far: Bools  # (rows,) unlike anything in the training data
    gaps: Ints  # (rows,) how many features had to be filled in
    rows: NewRows | None = None

    def __repr__(self) -> str:
        shown = task_for(self.data.target).summary(self.answers)
        far = f"{int(self.far.sum()):,} far from the training data"
        return "\n".join([f"{counted(len(self.answers), 'row')} predicted: {shown}; {far}.", *self.notes])

    @property
    def labels(self) -> list[Any]:
        """The name of each row's class, or its number."""
        return task_for(self.data.target).labels(self.answers)

    @property
    def notes(self) -> list[str]:
        return self.rows.notes if self.rows else []

    def columns(self, decimal: str = ".") -> dict[str, Cells]:
        """Return every column of the input as it was written, and then the results."""
        assert self.rows is not None
        added = _answer_columns(self.data, self.answers, self.shares, decimal)
        added["far from training data"] = text_cells(np.where(self.far, "yes", "no").tolist())
        if self.gaps.any():
            added["features filled in"] = text_cells(self.gaps)
        return _beside(self.rows.table, added)

    def csv(self) -> bytes:
        """Return the output as a CSV file, with the separator and the decimal mark of the input."""
        assert self.rows is not None
        separator, decimal = output_marks(self.rows.options.separator, self.rows.decimal)
        return csv_bytes(self.columns(decimal), separator)

    def xlsx(self) -> bytes:
        """Return the output as an Excel workbook."""
        assert self.rows is not None
        columns = self.columns(self.rows.decimal)
        return xlsx_bytes(columns, dict.fromkeys(columns, self.rows.decimal) | self.rows.decimals)


class Predictor:
    """A model that is trained on all the rows, and knows when a new row is far from all of them."""

    def __init__(self, data: Dataset, settings: Settings) -> None:
        data.target.required()
        self.experiment = Experiment(data, settings, (np.arange(len(data)), np.arange(0)))
        self.far_beyond = _FAR * _usual_distance(self.experiment)

    def at(self, k: int) -> "Predictor":
        """Return the same predictor for a smaller K."""
        smaller = copy.copy(self)
        smaller.experiment = self.experiment.at(k)
        return smaller

    def predict(self, values: Floats, rows: NewRows | None = None, progress: Progress = None) -> Predictions:
        """Predict the (n, features) values. `rows` is the file that they come from, if there is one."""
        winners, shares, nearest = _answers(self.experiment, values, progress)
        gaps = np.isnan(values).sum(axis=1)
        return Predictions(self.experiment.dataset, winners, shares, nearest > self.far_beyond, gaps, rows)


def predict(
    data: Data, new: Source, settings: Settings | None = None, progress: Progress = None, **options: Any
) -> Predictions:
    """Train on all the labelled rows, and predict new ones.

    Args:
        data: a dataset, or anything that `load_table` takes.
        new: the new rows, as a path, a file's bytes or a DataFrame.
        settings: left out, they are the defaults, or those of a saved run.
        progress: a function that is called with the share of the work done.
        options: how to read the new rows, such as `sheet` or `separator`.
    """
    dataset, settings = with_settings(data, settings)
    predictor = Predictor(dataset, settings)
    rows = load_new_rows(new, predictor.experiment.dataset, **options)
    return predictor.predict(rows.values, rows, progress)


def tested_rows_csv(experiment: Experiment) -> bytes:
    """Write every test row as CSV, with its number in the file, its prediction and the shares of the vote."""
    dataset, rows = experiment.dataset, np.sort(experiment.test)
    winners, shares, _ = _answers(experiment, dataset.take(rows))
    table, places = dataset.origin.file_rows(rows)
    table, (separator, decimal) = table.subset(places), output_marks(dataset.origin.separator, dataset.decimal)
    added = {
        "row": text_cells(table.row_numbers),
        f"true {dataset.label}": _target_cells(dataset, dataset.targets[rows], decimal),
    }
    added |= _answer_columns(dataset, winners, shares, decimal)
    return csv_bytes(_beside(table, added), separator)


def _answer_columns(data: Dataset, winners: Array, shares: Floats, decimal: str) -> dict[str, Cells]:
    columns = {f"predicted {data.label}": _target_cells(data, winners, decimal)}
    for name, of_class in zip(data.target.class_names, shares.T, strict=True):
        columns[f"share {name}"] = text_cells(of_class.round(4), decimal)
    return columns


def _target_cells(data: Dataset, answers: Array, decimal: str) -> Cells:
    texts, positions = task_for(data.target).cells(answers, decimal)
    return text_cells(texts) if positions is None else text_cells(texts).take(positions)


def _beside(table: Table, added: dict[str, Cells]) -> dict[str, Cells]:
    return dict(zip(distinct_names([*table.names, *added]), [*table.cells, *added.values()], strict=True))


def _answers(experiment: Experiment, values: Floats, progress: Progress = None) -> tuple[Array, Floats, Floats]:
    """Return each row's answer, its shares of the vote, and the distance to its nearest neighbour."""
    k = experiment.settings.k

    def answer(found: Neighbours) -> tuple[Array, Floats, Floats]:
        answers, shares = experiment.task.answers(experiment.model, found, k)
        return answers, shares, found.distances[:, 0].copy()

    blocks = experiment.search(experiment.encoder.transform(values), answer, progress)
    answers, shares, nearest = (np.concatenate(arrays) for arrays in zip(*blocks, strict=True))
    return answers, shares, nearest


def _usual_distance(experiment: Experiment) -> float:
    """Measure the 99th percentile of the distance from a training row to the nearest different one."""
    points = experiment.points(experiment.train)
    if (firsts := first_copies(points)) is not None:
        points = points[np.unique(firsts)]
    if len(points) < 2:
        return 0.0
    model = Estimator(**replace(experiment.settings, k=2).model_options).fit(points)
    distances, _ = model.kneighbors(points[random_sample(np.arange(len(points)), 1000)])
    return float(np.quantile(distances[:, 1], 0.99))
