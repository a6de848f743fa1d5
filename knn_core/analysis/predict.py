"""Labels for new rows, from a model trained on every labelled row."""

import copy
from collections import Counter
from dataclasses import dataclass

import numpy as np

from knn_core.arrays import Bools, Floats, Ints
from knn_core.dataset import Dataset
from knn_core.errors import counted, quoted
from knn_core.estimator import Estimator
from knn_core.experiment import Experiment
from knn_core.parallel import Progress
from knn_core.search.speed.copies import first_copies
from knn_core.settings import Settings
from knn_core.splits import thinned
from knn_core.tables.grid import Cells
from knn_core.tables.load import Data, Source, as_dataset, load_new_rows
from knn_core.tables.matching import NewRows
from knn_core.tables.names import distinct_names
from knn_core.tables.writing import csv_bytes, text_cells

_FAR = 2  # times the gap that 99% of training rows stay within


@dataclass(frozen=True, repr=False)
class Predictions:
    data: Dataset
    winners: Ints  # (rows,) class numbers
    shares: Floats  # (rows, classes)
    far: Bools  # (rows,) unlike anything in the training data
    gaps: Ints  # (rows,) how many features had to be filled in
    rows: NewRows | None = None

    def __repr__(self) -> str:
        counts = Counter(self.labels).most_common()
        shown = ", ".join(f"{count:,} {quoted(name)}" for name, count in counts[:8]) + (", …" if counts[8:] else "")
        far = f"{int(self.far.sum()):,} far from the training data"
        return "\n".join([f"{counted(len(self.winners), 'row')} predicted: {shown}; {far}.", *self.notes])

    @property
    def labels(self) -> list[str]:
        return [self.data.classes[winner] for winner in self.winners.tolist()]

    @property
    def notes(self) -> list[str]:
        return self.rows.notes if self.rows else []

    def columns(self) -> dict[str, Cells]:
        """Every column of the input as it was written, then the results."""
        assert self.rows is not None
        mark = "," if self.rows.separator == ";" and self.rows.decimal == "," else "."
        added = {f"predicted {self.data.label}": text_cells(self.labels)}
        for name, shares in zip(self.data.classes, self.shares.T, strict=True):
            added[f"share {name}"] = text_cells(shares.round(4), mark)
        added["far from training data"] = text_cells(np.where(self.far, "yes", "no").tolist())
        if self.gaps.any():
            added["features filled in"] = text_cells(self.gaps)
        names = distinct_names([*self.rows.table.names, *added])
        return dict(zip(names, [*self.rows.table.cells, *added.values()], strict=True))

    def csv(self) -> bytes:
        """A semicolon file comes back as one, because that is what its owner's Excel expects."""
        assert self.rows is not None
        return csv_bytes(self.columns(), ";" if self.rows.separator == ";" else ",")


class Predictor:
    def __init__(self, data: Dataset, settings: Settings) -> None:
        self.experiment = Experiment(data, settings, (np.arange(len(data)), np.arange(0)))
        self.far_beyond = _FAR * _usual_gap(self.experiment)

    def at(self, k: int) -> "Predictor":
        smaller = copy.copy(self)
        smaller.experiment = self.experiment.at(k)
        return smaller

    def predict(self, values: Floats, rows: NewRows | None = None, progress: Progress = None) -> Predictions:
        experiment = self.experiment
        voting, k = experiment.classifier.voting_, experiment.settings.k
        parts = experiment.poll(
            experiment.encoder.transform(values),
            lambda voters: (voting.winners(voters, k), voting.shares(voters, k), voters.distances[:, 0].copy()),
            progress,
        )
        winners, shares, nearest = (np.concatenate(arrays) for arrays in zip(*parts, strict=True))
        far, gaps = nearest > self.far_beyond, np.isnan(values).sum(axis=1)
        return Predictions(
            experiment.dataset, experiment.class_numbers(winners), experiment.for_all_classes(shares), far, gaps, rows
        )


def predict(data: Data, new: Source, settings: Settings | None = None, progress: Progress = None) -> Predictions:
    """Classify the rows of `new`: a path, a file's bytes or a DataFrame."""
    data = as_dataset(data)
    rows = load_new_rows(new, data)
    return Predictor(data, settings or Settings()).predict(rows.values, rows, progress)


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
