"""Everything that defines a run besides the data.

Each setting is declared once, here. The command line, the sidebar, links and cache keys are built from `DECLARED`.
"""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, fields
from numbers import Real
from typing import Any, NamedTuple

from knn_core.errors import KNNLabError, listed, quoted, require_choice, require_whole
from knn_core.features.encoder import SCALES
from knn_core.features.learned_distance import LEARNERS
from knn_core.models.ballots import TIES, WEIGHTS, Ballots
from knn_core.models.estimator import Estimator
from knn_core.search.metrics import METRICS, Metric
from knn_core.splits.plan import AUTO, SPLITS

MAX_K = 100
"""The dashboard's largest K, and how far cross-validation looks unless told otherwise."""

MAX_SEED = 2**32 - 1


class Cutoff(NamedTuple):
    """The share of the vote from which a class is called, whether or not it has the most votes."""

    name: str  # of a class
    share: float

    @classmethod
    def of(cls, given: Any) -> "Cutoff":
        """Read a cut-off from "yes=0.2", "yes=20%", ("yes", 0.2) or {"yes": 0.2}."""
        parts = given.rsplit("=", 1) if isinstance(given, str) else given
        try:
            ((name, text),) = parts.items() if isinstance(parts, Mapping) else [parts]
            text = str(text).strip().replace(",", ".")
            share = float(text[:-1]) / 100 if text.endswith("%") else float(text)
        except (TypeError, ValueError):
            share = 0
        if not 0 < share <= 1:
            raise KNNLabError(
                f"A cut-off is a class and a share above 0 and up to 1, as in yes=0.2, not {quoted(given)}."
            )
        return cls(str(name).strip(), share)

    def __str__(self) -> str:
        return f"{self.name}={self.share}"

    def __repr__(self) -> str:
        return repr(tuple(self))

    def numbered(self, classes: tuple[str, ...]) -> tuple[int, float]:
        """Return the position of the class among these, and the share. Letter case counts only if it must."""
        matches = [number for number, name in enumerate(classes) if name.casefold() == self.name.casefold()]
        if self.name not in classes and len(matches) != 1:
            raise KNNLabError(f"The cut-off is for {quoted(self.name)}, but the classes are {listed(classes)}.")
        return classes.index(self.name) if self.name in classes else matches[0], self.share


@dataclass(frozen=True)
class Declaration:
    """All that is needed to offer one setting as an option or a widget."""

    default: Any
    title: str
    help: str
    choices: Mapping[Any, str] | None = None  # value -> title. Links hold the titles, so they must not change
    span: tuple[float, float, float] | None = None  # the dashboard's least, most and step
    needs: tuple[str, str] | None = None  # another setting, and the value without which this one does nothing
    suggested: Any = None  # where the dashboard starts, once that need is met
    of_table: bool = False  # it is about one table, and means nothing for the next


def declare(default: Any, title: str = "", help: str = "", **more: Any) -> Any:
    """Make a dataclass field that carries its Declaration."""
    return field(default=default, metadata={"declaration": Declaration(default, title, help, **more)})


def titled(values: Iterable[str], **titles: str) -> dict[str, str]:
    """Give each value a title: the one that is passed for it, or else the value with a capital letter."""
    return {value: titles.get(value, value.replace("_", " ").capitalize()) for value in values}


@dataclass(frozen=True)
class Settings:
    """How to split the rows, scale the features, measure distance and vote. docs/reference.md has each value."""

    k: int = declare(5, "K", "How many neighbours vote.", span=(1, MAX_K, 1))
    train_share: float = declare(0.7, "Training share", "The rest are test rows.", span=(0.1, 0.95, 0.05))
    seed: int = declare(0, "Seed", "Decides the shuffle.", span=(0, 999, 1))
    scale: str = declare(
        "zscore",
        "Scaling",
        "How features are put on one scale.",
        choices=titled(SCALES, zscore="Z-score", minmax="Min-max", whiten="Whitening"),
    )
    metric: str = declare("euclidean", "Metric", "How distance is measured.", choices=titled(METRICS))
    p: float = declare(
        2, "Power p", "Minkowski's power.", span=(1.0, 10.0, 0.5), needs=("metric", "minkowski"), suggested=3.0
    )
    weights: str = declare("uniform", "Weights", "Equal votes, 1/distance or 1/distance².", choices=titled(WEIGHTS))
    ties: str = declare(
        "shared", "Ties", "When shared, the order of the rows cannot change a result.", choices=titled(TIES)
    )
    balance: bool = declare(False, "Balance classes", "Weigh votes against class size.")
    split: str = declare(
        AUTO,
        "Split",
        "Which rows are held out. Automatic keeps copies, subjects and the future out of training.",
        choices=titled(SPLITS, auto="Automatic", copies="Copies together", group="Groups together", last="Last rows"),
        of_table=True,
    )
    by: str | None = declare(
        None, "Split by", "The column of groups, or of the order. It is never a feature.", of_table=True
    )
    cutoff: Cutoff | None = declare(
        None, "Cut-off", "CLASS=SHARE: call this class when its share of the vote is reached.", of_table=True
    )
    learn: str = declare(
        "none",
        "Learned distance",
        "Learn from the training rows a weight for each feature, or a linear map of them all.",
        choices=titled(LEARNERS),
    )

    def __post_init__(self) -> None:
        if not isinstance(self.train_share, Real) or not 0 < self.train_share < 1:
            raise KNNLabError(f"The training share must be between 0 and 1, not {quoted(self.train_share)}.")
        require_whole("The seed", self.seed, 0, MAX_SEED)
        if self.balance not in (True, False):
            raise KNNLabError(f"The setting balance must be true or false, not {quoted(self.balance)}.")
        Metric.named(self.metric, self.p)  # it checks p, even where the metric does not use it
        Estimator(**self.model_options).check_options()
        object.__setattr__(self, "by", None if self.by in (None, "") else str(self.by))
        object.__setattr__(self, "cutoff", None if self.cutoff in (None, "") else Cutoff.of(self.cutoff))
        for name, declared in DECLARED.items():
            if declared.choices:
                require_choice(f"The {declared.title.lower()}", getattr(self, name), declared.choices)

    @property
    def ballots(self) -> Ballots:
        return Ballots(WEIGHTS[self.weights], self.ties)

    @property
    def model_options(self) -> dict[str, Any]:
        """The options that every estimator takes. Here, p counts only for Minkowski's metric."""
        p = self.p if self.metric == "minkowski" else 2
        return {"k": self.k, "metric": self.metric, "p": p, "weights": self.weights, "ties": self.ties}

    def title_of(self, name: str) -> str:
        """Return one setting's value as the dashboard writes it."""
        value = getattr(self, name)
        return (DECLARED[name].choices or {}).get(value, str(value))

    def changed(self) -> dict[str, Any]:
        """Return K, and whatever else differs from the defaults."""
        return {name: value for name, value in vars(self).items() if name == "k" or value != DECLARED[name].default}


def declarations(owner: Any) -> dict[str, Declaration]:
    """Return the declarations of those fields of a dataclass that were made by `declare`."""
    return {entry.name: entry.metadata["declaration"] for entry in fields(owner) if entry.metadata}


DECLARED = declarations(Settings)
