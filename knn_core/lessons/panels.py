"""Build the panels that several lessons share. A panel shows a model with two features, and its decision regions."""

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
    """A panel is one titled picture: the rows, the class that is predicted at each spot, and the test scores."""

    title: str
    view: View
    regions: Regions
    scores: Scores

    def differs_from(self, other: "Panel") -> float:
        """Return the share of the plane on which two models disagree."""
        return float((self.regions.classes != other.regions.classes).mean())


def as_dataset(train: Sample, test: Sample, names: tuple[str, str] = ("x", "y")) -> Dataset:
    """Make a dataset from training and test samples. Each sample is a pair of points and labels."""
    header = ",".join(names)
    dataset = load_table(arrays_csv(*train, header), arrays_csv(*test, header), label="class", features=names)
    return replace(dataset, plan=Plan())  # A lesson decides for itself what is tested.


def panel(title: str, dataset: Dataset, settings: Settings, box: Box | None = None, size: int = 512) -> Panel:
    """Fit and score a model, and make its panel.

    Args:
        box: the part of the plane to show, or None to fit it to the rows.
        size: the resolution of the regions.
    """
    experiment = Experiment(dataset, settings)
    view = replace(make_view(experiment, PAIR, (0, 1), box), train=np.arange(len(experiment.train)))
    return Panel(title, view, regions(view, settings.k, size=size), sweep(experiment).scores(settings.k))
