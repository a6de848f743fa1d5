"""Tune: choose the scaling, metric, learned distance, weights, cut-off and K, on the training rows alone."""

from dataclasses import dataclass, replace

import numpy as np

from knn_core.amounts import Unit
from knn_core.analysis.trials import Bench, Trial, plainest
from knn_core.dataset import Dataset
from knn_core.errors import percent, quoted
from knn_core.experiment import Experiment, split_rows
from knn_core.runtime.parallel import Progress, part_of
from knn_core.settings import DECLARED, MAX_K, Settings
from knn_core.splits.choice import with_split_plan
from knn_core.splits.plan import SAMPLE_ROWS, Split, random_sample, stratified_sample
from knn_core.tables.load import Data, with_settings
from knn_core.tasks.lookup import task_for
from knn_core.tasks.scores import Score

_OF_DISTANCE, _OF_VOTE = ("learn", "scale", "metric"), ("cutoff", "weights", "k")
TUNED = (*_OF_DISTANCE, "p", *_OF_VOTE)

# Scaling, metric and learned distance, the plainest first.
_DISTANCES = [
    ("zscore", "euclidean", "none"),
    ("zscore", "manhattan", "none"),
    ("minmax", "euclidean", "none"),
    ("minmax", "manhattan", "none"),
    ("none", "euclidean", "none"),
    ("none", "manhattan", "none"),
    ("zscore", "cosine", "none"),
    ("whiten", "euclidean", "none"),
    ("zscore", "euclidean", "weights"),
    ("zscore", "manhattan", "weights"),
    ("zscore", "euclidean", "map"),
]
_FIRST_ROUND_ROWS, _FIRST_ROUND_K = 1500, 40
_FINALISTS = 3
_ROUNDING = 1e-9
_MATTERS = 0.1  # of the largest weight


@dataclass(frozen=True)
class Search:
    """The candidates that were tried, and the winner. They do not depend on the settings that are being tuned."""

    winner: Trial
    ranking: list[Trial]  # best first
    dropped: list[Trial]  # after a first round on a sample
    most_k: int
    weights: dict[str, float]  # of the features, from the largest, which is 1


@dataclass(frozen=True, repr=False)
class Tuning:
    """The tuned settings, and how they compare with the user's own."""

    settings: Settings
    score: Score
    before: float
    after: float
    changes: list[tuple[str, float]]  # in words, and what each earned; the larger first
    weights: dict[str, float]
    unit: Unit  # of the number to predict

    def __repr__(self) -> str:
        before, after = (self.score.written(value, self.unit) for value in (self.before, self.after))
        if not self.changes:
            return f"{self.score.title} on held-out training rows is {before}, and nothing else does clearly better."
        earned = "".join(f"\n{self.score.written_gain(amount, self.unit)}: {change}" for change, amount in self.changes)
        return f"{self.score.title} on held-out training rows goes from {before} to {after}.{earned}"

    @property
    def matter(self) -> list[str]:
        """The features whose weight is at least a tenth of the largest."""
        return [name for name, weight in self.weights.items() if weight >= _MATTERS]


def tune(data: Data, settings: Settings | None = None, score: str | None = None, progress: Progress = None) -> Tuning:
    """Find the plainest settings that no others clearly beat. The given ones stay if they do as well.

    Args:
        data: a dataset, or anything that `load_table` takes.
        settings: those to start from. The split, the seed, the ties and the balance stay as they are.
        score: as for `choose_k`.
        progress: a function that is called with the share of the work done.
    """
    dataset, settings = with_settings(data, settings)
    dataset = with_split_plan(dataset, settings)
    train, _ = split_rows(dataset, settings)
    settings = replace(settings, k=min(settings.k, len(train)))
    chosen = task_for(dataset.target).score_named(score, train)
    return outcomes(dataset, settings, chosen, search(dataset, settings, chosen, progress))[-1]


def untuned(settings: Settings) -> Settings:
    """Return the settings with the default for everything that Tune chooses."""
    return replace(settings, **{name: DECLARED[name].default for name in TUNED})


def search(dataset: Dataset, settings: Settings, score: Score, progress: Progress = None) -> Search:
    """Try every candidate. On a large table, a first round on a sample picks those that go on to all the rows."""
    train, _ = split_rows(dataset, settings)
    distances = [
        replace(untuned(settings), scale=scale, metric=metric, learn=learn)
        for scale, metric, learn in _DISTANCES
        if dataset.numeric
        or (scale, metric) == ("zscore", "euclidean")
        or learn != "none"  # categories are never scaled
    ]
    most_k, dropped = MAX_K, []
    rounds = 2 if len(train) > _FIRST_ROUND_ROWS else 1
    if rounds == 2:
        sample = stratified_sample(train, dataset.strata, _FIRST_ROUND_ROWS)
        first = _round(Bench(dataset, sample, score, _FIRST_ROUND_K), distances, part_of(progress, 0, 2))
        leaders = [first[0], *_ranked(first)[:_FINALISTS]]  # the plainest always goes on
        most_k = min(10 * max(trial.settings.k for trial in leaders[1:]), MAX_K)
        distances = [trial.settings for trial in first if trial in leaders]
        dropped = _ranked([trial for trial in first if trial not in leaders])
    final = _round(Bench(dataset, train, score, most_k), distances, part_of(progress, rounds - 1, rounds))
    winner = plainest(final)
    return Search(winner, _ranked(final), dropped, most_k, feature_weights(dataset, winner.settings))


def outcomes(dataset: Dataset, settings: Settings, score: Score, found: Search) -> list[Tuning]:
    """Compare the winner with these settings, once for each K up to theirs.

    The gain is split in two: what changing the vote brings, and then what changing the distance adds.
    """
    bench, winner = Bench(dataset, split_rows(dataset, settings)[0], score, found.most_k), found.winner
    ballot = task_for(dataset.target).ballot
    of_distance = _changes(settings, winner.settings, _OF_DISTANCE, ballot)
    halfway = replace(settings, **{name: getattr(winner.settings, name) for name in _OF_VOTE})
    between = bench.each_k(halfway)[-1] if of_distance else winner.score

    def way_from(start: Settings, before: float) -> Tuning:
        if score.gain(before, winner.score) <= _ROUNDING * abs(before):
            return Tuning(start, score, before, before, [], found.weights, dataset.unit)
        of_vote = _changes(start, winner.settings, _OF_VOTE, ballot)
        changes = [(of_distance, score.gain(between, winner.score)), (of_vote, score.gain(before, between))]
        if min(amount for _, amount in changes) <= 0:  # they only help together, or there is just one
            changes = [(", ".join(filter(None, [of_distance, of_vote])), score.gain(before, winner.score))]
        changes.sort(key=lambda change: -change[1])
        return Tuning(winner.settings, score, before, winner.score, changes, found.weights, dataset.unit)

    return [way_from(replace(settings, k=k), before) for k, before in enumerate(bench.each_k(settings), 1)]


def score_with_fewer(dataset: Dataset, settings: Settings, score: Score) -> float:
    """Cross-validate with only the features that matter.

    Each fold picks its own features. Otherwise the held-out rows would help to pick them, and flatter the score.
    """

    def fit(dataset: Dataset, settings: Settings, split: Split) -> Experiment:
        weights = feature_weights(dataset, settings, split)
        places = [place for place, feature in enumerate(dataset.features) if weights[feature.name] >= _MATTERS]
        return Experiment(dataset.only_features(places) if places else dataset, settings, split)

    return Bench(dataset, split_rows(dataset, settings)[0], score, settings.k, fit).each_k(settings)[-1]


def feature_weights(dataset: Dataset, settings: Settings, split: Split | None = None) -> dict[str, float]:
    """Weigh each feature by how far it spreads the training rows under a learned distance."""
    settings = settings if settings.learn != "none" else replace(settings, scale="zscore", learn="weights")
    experiment = Experiment(dataset, replace(settings, k=1), split)
    variances = experiment.encoder.transform_without_mixing(
        dataset.take(random_sample(experiment.train, SAMPLE_ROWS))
    ).var(axis=0)
    spreads = np.sqrt(np.bincount(experiment.encoder.feature_of_column, variances))
    spreads /= spreads.max() or 1
    return {dataset.features[place].name: float(spreads[place]) for place in np.argsort(-spreads, kind="stable")}


def _round(bench: Bench, distances: list[Settings], progress: Progress) -> list[Trial]:
    return [bench.best(distance, part_of(progress, step, len(distances))) for step, distance in enumerate(distances)]


def _ranked(trials: list[Trial]) -> list[Trial]:
    return sorted(trials, key=lambda trial: -trial.steady_score)


def _changes(old: Settings, new: Settings, names: tuple[str, ...], ballot: str) -> str:
    """Put into words those of the named settings that differ. `ballot` is what a neighbour's say is called."""
    learned = {
        "none": "no learned distance",
        "weights": "a learned weight for each feature",
        "map": "a learned map of the features",
    }
    weights = {
        "uniform": f"equal {ballot}s",
        "distance": f"{ballot}s by 1/distance",
        "squared": f"{ballot}s by 1/distance²",
    }
    words = {
        "learn": learned[new.learn],
        "scale": "no scaling" if new.scale == "none" else f"{new.title_of('scale').lower()} scaling",
        "metric": f"{new.title_of('metric')} distance",
        "cutoff": "no cut-off",
        "weights": weights[new.weights],
        "k": f"K = {new.k}",
    }
    if new.cutoff:
        words["cutoff"] = f"calling {quoted(new.cutoff.name)} at {percent(new.cutoff.share)} of the vote"
    return ", ".join(words[name] for name in names if getattr(old, name) != getattr(new, name))
