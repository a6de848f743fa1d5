"""Choose the scaling, metric, learned distance, weights, cut-off and K, on the training rows alone."""

from dataclasses import dataclass, replace

import numpy as np

from knn_core.amounts import Unit
from knn_core.analysis.measures import TITLES, checked_score, gain, written, written_gain
from knn_core.analysis.trials import Bench, Trial, plainest
from knn_core.dataset import Dataset
from knn_core.errors import percent, quoted
from knn_core.experiment import Experiment, split_rows
from knn_core.runtime.parallel import Progress, part_of
from knn_core.settings import DECLARED, MAX_K, Settings
from knn_core.splits.choice import planned
from knn_core.splits.plan import SAMPLE_ROWS, Split, sampled, thinned
from knn_core.tables.load import Data, with_settings

_OF_DISTANCE, _OF_VOTE = ("learn", "scale", "metric"), ("cutoff", "weights", "k")
TUNED = (*_OF_DISTANCE, "p", *_OF_VOTE)

# Scaling, metric and learned distance, the plainest first.
_SPACES = [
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
    """It owes nothing to the current value of any setting that is tuned."""

    winner: Trial
    ranking: list[Trial]  # best first
    dropped: list[Trial]  # after a first round on a sample
    most_k: int
    weights: dict[str, float]  # of each feature, largest first and that one 1


@dataclass(frozen=True, repr=False)
class Tuning:
    settings: Settings
    score: str
    before: float
    after: float
    changes: list[tuple[str, float]]  # in words, and what each earned; the larger first
    weights: dict[str, float]
    unit: Unit  # of the number to predict

    def __repr__(self) -> str:
        before, after = (written(self.score, value, self.unit) for value in (self.before, self.after))
        if not self.changes:
            return f"{TITLES[self.score]} on held-out training rows is {before}, and nothing else does clearly better."
        earned = "".join(
            f"\n{written_gain(self.score, amount, self.unit)}: {change}" for change, amount in self.changes
        )
        return f"{TITLES[self.score]} on held-out training rows goes from {before} to {after}.{earned}"

    @property
    def matter(self) -> list[str]:
        return [name for name, weight in self.weights.items() if weight >= _MATTERS]


def tune(data: Data, settings: Settings | None = None, score: str | None = None, progress: Progress = None) -> Tuning:
    """The plainest settings that no others clearly beat, or the given ones if they do as well.

    The split, seed, ties and balance stay as given.
    """
    dataset, settings = with_settings(data, settings)
    dataset = planned(dataset, settings)
    train, _ = split_rows(dataset, settings)
    settings, score = replace(settings, k=min(settings.k, len(train))), checked_score(score, dataset.targets[train])
    return outcomes(dataset, settings, score, search(dataset, settings, score, progress))[-1]


def untuned(settings: Settings) -> Settings:
    return replace(settings, **{name: DECLARED[name].default for name in TUNED})


def search(dataset: Dataset, settings: Settings, score: str, progress: Progress = None) -> Search:
    train, _ = split_rows(dataset, settings)
    spaces = [
        replace(untuned(settings), scale=scale, metric=metric, learn=learn)
        for scale, metric, learn in _SPACES
        if dataset.numeric or (scale, metric) == ("zscore", "euclidean") or learn != "none"  # flags have no scale
    ]
    most_k, dropped, rounds = MAX_K, [], 1 + (len(train) > _FIRST_ROUND_ROWS)
    if rounds == 2:
        sample = sampled(train, dataset.strata, _FIRST_ROUND_ROWS)
        first = _round(Bench(dataset, sample, score, _FIRST_ROUND_K), spaces, part_of(progress, 0, 2))
        leaders = [first[0], *_ranked(first)[:_FINALISTS]]  # the plainest always goes on
        most_k = min(10 * max(trial.settings.k for trial in leaders[1:]), MAX_K)
        spaces = [trial.settings for trial in first if trial in leaders]
        dropped = _ranked([trial for trial in first if trial not in leaders])
    final = _round(Bench(dataset, train, score, most_k), spaces, part_of(progress, rounds - 1, rounds))
    winner = plainest(final)
    return Search(winner, _ranked(final), dropped, most_k, feature_weights(dataset, winner.settings))


def outcomes(dataset: Dataset, settings: Settings, score: str, found: Search) -> list[Tuning]:
    """The way to the winner from these settings, with each K up to theirs: first the vote, then the distance."""
    bench, winner = Bench(dataset, split_rows(dataset, settings)[0], score, found.most_k), found.winner
    of_distance = _changes(settings, winner.settings, _OF_DISTANCE)
    halfway = replace(settings, **{name: getattr(winner.settings, name) for name in _OF_VOTE})
    between = bench.each_k(halfway)[-1] if of_distance else winner.score

    def way_from(start: Settings, before: float) -> Tuning:
        if gain(score, before, winner.score) <= _ROUNDING * abs(before):
            return Tuning(start, score, before, before, [], found.weights, dataset.unit)
        of_vote = _changes(start, winner.settings, _OF_VOTE)
        changes = [(of_distance, gain(score, between, winner.score)), (of_vote, gain(score, before, between))]
        if min(amount for _, amount in changes) <= 0:  # they only help together, or there is just one
            changes = [(", ".join(filter(None, [of_distance, of_vote])), gain(score, before, winner.score))]
        changes.sort(key=lambda change: -change[1])
        return Tuning(winner.settings, score, before, winner.score, changes, found.weights, dataset.unit)

    return [way_from(replace(settings, k=k), before) for k, before in enumerate(bench.each_k(settings), 1)]


def score_with_fewer(dataset: Dataset, settings: Settings, score: str) -> float:
    """With only the features that matter. Each fold picks its own, or they would be picked by the held-out rows too."""

    def fit(dataset: Dataset, settings: Settings, split: Split) -> Experiment:
        weights = feature_weights(dataset, settings, split)
        places = [place for place, feature in enumerate(dataset.features) if weights[feature.name] >= _MATTERS]
        return Experiment(dataset.only_features(places) if places else dataset, settings, split)

    return Bench(dataset, split_rows(dataset, settings)[0], score, settings.k, fit).each_k(settings)[-1]


def feature_weights(dataset: Dataset, settings: Settings, split: Split | None = None) -> dict[str, float]:
    """How far each feature spreads the training rows under a learned distance."""
    settings = settings if settings.learn != "none" else replace(settings, scale="zscore", learn="weights")
    experiment = Experiment(dataset, replace(settings, k=1), split)
    variances = experiment.encoder.unmixed(dataset.take(thinned(experiment.train, SAMPLE_ROWS))).var(axis=0)
    spreads = np.sqrt(np.bincount(experiment.encoder.feature_of_column, variances))
    spreads /= spreads.max() or 1
    return {dataset.features[place].name: float(spreads[place]) for place in np.argsort(-spreads, kind="stable")}


def _round(bench: Bench, spaces: list[Settings], progress: Progress) -> list[Trial]:
    return [bench.best(space, part_of(progress, step, len(spaces))) for step, space in enumerate(spaces)]


def _ranked(trials: list[Trial]) -> list[Trial]:
    return sorted(trials, key=lambda trial: -trial.steady_score)


def _changes(old: Settings, new: Settings, names: tuple[str, ...]) -> str:
    words = {
        "learn": {"none": "no learned distance", "weights": "a learned weight for each feature"}.get(
            new.learn, "a learned map of the features"
        ),
        "scale": "no scaling" if new.scale == "none" else f"{new.title_of('scale').lower()} scaling",
        "metric": f"{new.title_of('metric')} distance",
        "cutoff": f"calling {quoted(new.cutoff.name)} at {percent(new.cutoff.share)} of the vote"
        if new.cutoff
        else "no cut-off",
        "weights": {"uniform": "equal votes", "distance": "votes by 1/distance"}.get(
            new.weights, "votes by 1/distance²"
        ),
        "k": f"K = {new.k}",
    }
    return ", ".join(words[name] for name in names if getattr(old, name) != getattr(new, name))
