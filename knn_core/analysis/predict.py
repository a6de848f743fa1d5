"""Labels or numbers for new rows, from a model trained on every labelled row."""

import copy
from collections import Counter
from dataclasses import dataclass
from typing import Any

import numpy as np

from knn_core.arrays import Array, Bools, Floats, Ints
from knn_core.dataset import Dataset
from knn_core.errors import counted, quoted
from knn_core.experiment import Experiment
from knn_core.models.estimator import Estimator
from knn_core.origin.grid import Cells, Table
from knn_core.origin.names import distinct_names
from knn_core.runtime.parallel import Progress
from knn_core.search.ranking import Neighbours
from knn_core.search.speed.copies import first_copies
from knn_core.settings import Settings
from knn_core.splits.plan import thinned
from knn_core.tables.load import Data, Source, load_new_rows, with_settings
from knn_core.tables.matching import NewRows
from knn_core.tables.writing import csv_bytes, marks_like, text_cells, xlsx_bytes

_FAR = 2  # times the gap that 99% of training rows stay within


@dataclass(frozen=True, repr=False)
class Predictions:
    data: Dataset
    answers: Array  # (rows,) class numbers, or numbers
    shares: Floats  # (rows, classes); a number has none
    far: Bools  # (rows,) unlike anything in the training data
    gaps: Ints  # (rows,) how many features had to be filled in
    rows: NewRows | None = None

    def __repr__(self) -> str:
        counts = Counter(self.labels).most_common()
        shown = ", ".join(f"{count:,} {quoted(name)}" for name, count in counts[:8]) + (", …" if counts[8:] else "")
        if not self.data.has_classes:
            shown = f"from {self.data.unit.written(self.answers.min())} to {self.data.unit.written(self.answers.max())}"
        far = f"{int(self.far.sum()):,} far from the training data"
        return "\n".join([f"{counted(len(self.answers), 'row')} predicted: {shown}; {far}.", *self.notes])

    @property
    def labels(self) -> list[Any]:
        """Names of classes, or numbers."""
        answers = self.answers.tolist()
        return [self.data.classes[number] for number in answers] if self.data.has_classes else answers

    @property
    def notes(self) -> list[str]:
        return self.rows.notes if self.rows else []

    def columns(self, decimal: str = ".") -> dict[str, Cells]:
        """Every column of the input as it was written, then the results."""
        assert self.rows is not None
        added = _answer_columns(self.data, self.answers, self.shares, decimal)
        added["far from training data"] = text_cells(np.where(self.far, "yes", "no").tolist())
        if self.gaps.any():
            added["features filled in"] = text_cells(self.gaps)
        return _beside(self.rows.table, added)

    def csv(self) -> bytes:
        assert self.rows is not None
        separator, decimal = marks_like(self.rows.options.separator, self.rows.decimal)
        return csv_bytes(self.columns(decimal), separator)

    def xlsx(self) -> bytes:
        assert self.rows is not None
        columns = self.columns(self.rows.decimal)
        return xlsx_bytes(columns, dict.fromkeys(columns, self.rows.decimal) | self.rows.decimals)


class Predictor:
    def __init__(self, data: Dataset, settings: Settings) -> None:
        data.require_target()
        self.experiment = Experiment(data, settings, (np.arange(len(data)), np.arange(0)))
        self.far_beyond = _FAR * _usual_gap(self.experiment)

    def at(self, k: int) -> "Predictor":
        smaller = copy.copy(self)
        smaller.experiment = self.experiment.at(k)
        return smaller

    def predict(self, values: Floats, rows: NewRows | None = None, progress: Progress = None) -> Predictions:
        winners, shares, nearest = _votes(self.experiment, values, progress)
        gaps = np.isnan(values).sum(axis=1)
        return Predictions(self.experiment.dataset, winners, shares, nearest > self.far_beyond, gaps, rows)


def predict(
    data: Data, new: Source, settings: Settings | None = None, progress: Progress = None, **options: Any
) -> Predictions:
    """Predict the rows of `new`: a path, a file's bytes or a DataFrame. `options` say how to read it."""
    dataset, settings = with_settings(data, settings)
    predictor = Predictor(dataset, settings)
    rows = load_new_rows(new, predictor.experiment.dataset, **options)
    return predictor.predict(rows.values, rows, progress)


def tested_rows_csv(experiment: Experiment) -> bytes:
    """Every test row as its file has it, with its number there, its prediction and the shares of the vote."""
    dataset, rows = experiment.dataset, np.sort(experiment.test)
    winners, shares, _ = _votes(experiment, dataset.take(rows))
    table, places = dataset.origin.file_rows(rows)
    table, (separator, decimal) = table.subset(places), marks_like(dataset.origin.separator, dataset.decimal)
    added = {
        "row": text_cells(table.row_numbers),
        f"true {dataset.label}": _target_cells(dataset, dataset.targets[rows], decimal),
    }
    added |= _answer_columns(dataset, winners, shares, decimal)
    return csv_bytes(_beside(table, added), separator)


def _answer_columns(data: Dataset, winners: Array, shares: Floats, decimal: str) -> dict[str, Cells]:
    columns = {f"predicted {data.label}": _target_cells(data, winners, decimal)}
    for name, of_class in zip(data.classes if data.has_classes else (), shares.T, strict=True):
        columns[f"share {name}"] = text_cells(of_class.round(4), decimal)
    return columns


def _target_cells(data: Dataset, answers: Array, decimal: str) -> Cells:
    if data.has_classes:
        return text_cells(data.classes).take(answers)
    # A spreadsheet reads 5.12% as a number, but would take most other units for text.
    sign, factor = "%" if data.unit.after == "%" else "", data.unit.factor
    return text_cells([f"{number * factor:.12g}{sign}" for number in answers.tolist()], decimal)


def _beside(table: Table, added: dict[str, Cells]) -> dict[str, Cells]:
    return dict(zip(distinct_names([*table.names, *added]), [*table.cells, *added.values()], strict=True))


def _votes(experiment: Experiment, values: Floats, progress: Progress = None) -> tuple[Array, Floats, Floats]:
    """Each row's answer, its shares of the vote, and the distance to its nearest neighbour."""
    k = experiment.settings.k

    def answer(found: Neighbours) -> tuple[Array, Floats, Floats]:
        nearest = found.distances[:, 0].copy()
        if not experiment.dataset.has_classes:
            return experiment.regressor.averaging_.means(found, k), np.empty((len(nearest), 0)), nearest
        voting, voters = experiment.classifier.voting_, experiment.classifier.training_labels_.look_up(found)
        return (
            experiment.class_numbers(voting.winners(voters, k)),
            experiment.for_all_classes(voting.shares(voters, k)),
            nearest,
        )

    blocks = experiment.search(experiment.encoder.transform(values), answer, progress)
    answers, shares, nearest = (np.concatenate(arrays) for arrays in zip(*blocks, strict=True))
    return answers, shares, nearest


def _usual_gap(experiment: Experiment) -> float:
    """The 99th percentile of the distance from a training row to the nearest different one."""
    points = experiment.points(experiment.train)
    if (firsts := first_copies(points)) is not None:
        points = points[np.unique(firsts)]
    if len(points) < 2:
        return 0.0
    model = Estimator(2, experiment.settings.metric, experiment.settings.p).fit(points)
    distances, _ = model.kneighbors(points[thinned(np.arange(len(points)), 1000)])
    return float(np.quantile(distances[:, 1], 0.99))
