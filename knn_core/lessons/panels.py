"""What several lessons share: a two-feature model with its regions."""

from dataclasses import dataclass, replace

import numpy as np

from knn_core.analysis.regions import PAIR, Box, Regions, View, make_view, regions
from knn_core.analysis.sweep import sweep
from knn_core.arrays import Floats, Ints
from knn_core.dataset import Dataset
from knn_core.experiment import Experiment
from knn_core.settings import Settings
from knn_core.splits.plan import Plan
from knn_core.tables.load import load_table
from knn_core.tables.synthetic import arrays_csv
from knn_core.tasks.class_results import Scores

Sample = tuple[Floats, Ints]


@dataclass(frozen=True)
class Panel:
    title: str
    view: View
    regions: Regions
    scores: Scores

    def differs_from(self, other: "Panel") -> float:
        """The share of the plane on which two models disagree."""
        return float((self.regions.classes != other.regions.classes).mean())


def as_dataset(train: Sample, test: Sample, names: tuple[str, str] = ("x", "y")) -> Dataset:
    header = ",".join(names)
    dataset = load_table(arrays_csv(*train, header), arrays_csv(*test, header), label="class", features=names)
    return replace(dataset, plan=Plan())  # a lesson decides for itself what is tested


def panel(title: str, dataset: Dataset, settings: Settings, box: Box | None = None, size: int = 512) -> Panel:
    experiment = Experiment(dataset, settings)
    view = replace(make_view(experiment, PAIR, (0, 1), box), train=np.arange(len(experiment.train)))
    return Panel(title, view, regions(view, settings.k, size=size), sweep(experiment).scores(settings.k))
