"""Things worth knowing about a data set before trusting a score."""

import numpy as np

from knn_core.arrays import Ints
from knn_core.dataset import Dataset
from knn_core.errors import counted, quoted
from knn_core.experiment import Experiment
from knn_core.splits.copies import originals
from knn_core.splits.plan import thinned

_DOMINANT = 0.8


def class_sizes(dataset: Dataset, rows: Ints | slice = slice(None)) -> dict[str, int]:
    return dict(
        zip(dataset.classes, np.bincount(dataset.labels[rows], minlength=len(dataset.classes)).tolist(), strict=True)
    )


def duplicates_note(dataset: Dataset) -> str | None:
    firsts = originals(dataset.values)
    if not (repeats := int(np.count_nonzero(firsts != np.arange(len(dataset))))):
        return None
    clashes = int(np.count_nonzero(dataset.targets[firsts] != dataset.targets)) if dataset.target else 0
    clash = f", {clashes:,} of them with another label" if clashes else ""
    return f"Duplicates: {counted(repeats, 'row')} with the same features as an earlier row{clash}. They are kept."


def dominance_note(experiment: Experiment) -> str | None:
    """Unscaled, the column with the largest numbers decides who is near."""
    features = experiment.dataset.features
    if experiment.settings.scale != "none" or experiment.settings.learn != "none" or len(features) < 2:
        return None
    spread = np.bincount(
        experiment.encoder.feature_of_column, experiment.points(thinned(experiment.train, 1000)).var(axis=0)
    )
    if spread.max() <= _DOMINANT * spread.sum():
        return None
    name, share = quoted(features[spread.argmax()].name), spread.max() / spread.sum()
    return f"{name} makes up {share:.1%} of the squared distance between rows. Turn on Normalize to hear the rest."
