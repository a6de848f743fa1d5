"""Things worth knowing about a data set before trusting a score."""

import numpy as np

from knn_core.arrays import Ints
from knn_core.dataset import Dataset
from knn_core.errors import counted, quoted
from knn_core.experiment import Experiment
from knn_core.splits.copies import first_equal_rows
from knn_core.splits.plan import random_sample

_DOMINANT = 0.8


def class_sizes(dataset: Dataset, rows: Ints | slice = slice(None)) -> dict[str, int]:
    """Count these rows in each class. The result is empty if there are no classes."""
    names = dataset.target.class_names
    return dict(zip(names, np.bincount(dataset.strata[rows], minlength=len(names)).tolist(), strict=False))


def duplicates_note(dataset: Dataset) -> str | None:
    """Say how many rows repeat an earlier one, if any do."""
    firsts = first_equal_rows(dataset.values)
    if not (repeats := int(np.count_nonzero(firsts != np.arange(len(dataset))))):
        return None
    clashes = int(np.count_nonzero(dataset.target.values[firsts] != dataset.target.values))
    clash = f", {clashes:,} of them with another label" if clashes else ""
    return f"Duplicates: {counted(repeats, 'row')} with the same features as an earlier row{clash}. They are kept."


def dominance_note(experiment: Experiment) -> str | None:
    """Warn if one feature makes up most of the distance, as the one with the largest numbers does without scaling."""
    features = experiment.dataset.features
    if experiment.settings.scale != "none" or experiment.settings.learn != "none" or len(features) < 2:
        return None
    spread = np.bincount(
        experiment.encoder.feature_of_column, experiment.points(random_sample(experiment.train, 1000)).var(axis=0)
    )
    if spread.max() <= _DOMINANT * spread.sum():
        return None
    name, share = quoted(features[spread.argmax()].name), spread.max() / spread.sum()
    return f"{name} makes up {share:.1%} of the squared distance between rows. Turn on Normalize to hear the rest."
