"""Everything that defines a run besides the data.

Each setting is declared once, here. The command line, the sidebar, links and cache keys are built from `DECLARED`.
"""

from collections.abc import Mapping
from dataclasses import dataclass, field, fields
from numbers import Real
from typing import Any

from knn_core.ballots import TIES, WEIGHTS
from knn_core.classifier import KNNClassifier
from knn_core.dataset import Classes, Quantity
from knn_core.errors import KNNLabError, quoted, require_choice, require_whole
from knn_core.estimator import Estimator
from knn_core.features import SCALES
from knn_core.regressor import KNNRegressor
from knn_core.search.metrics import METRICS

MAX_K = 100
"""The dashboard's largest K, and how far cross-validation looks unless told otherwise."""

MAX_SEED = 2**32 - 1


@dataclass(frozen=True)
class Declaration:
    default: Any
    title: str
    help: str
    choices: Mapping[str, str] | None = None  # value -> title. Links hold the titles, so they must not change
    span: tuple[float, float, float] | None = None  # the dashboard's least, most and step
    needs: tuple[str, str] | None = None  # another setting, and the value without which this one does nothing
    suggested: Any = None  # where the dashboard starts, once that need is met


def _declare(default: Any, title: str, help: str, **more: Any) -> Any:
    return field(default=default, metadata={"declaration": Declaration(default, title, help, **more)})


def _titled(values: tuple[str, ...] | Mapping[str, object], **titles: str) -> dict[str, str]:
    return {value: titles.get(value, value.replace("_", " ").capitalize()) for value in values}


@dataclass(frozen=True)
class Settings:
    k: int = _declare(5, "K", "How many neighbours vote.", span=(1, MAX_K, 1))
    train_share: float = _declare(0.7, "Training share", "The rest are test rows.", span=(0.1, 0.95, 0.05))
    seed: int = _declare(0, "Seed", "Decides the shuffle.", span=(0, 999, 1))
    scale: str = _declare(
        "zscore",
        "Scaling",
        "How features are put on one scale.",
        choices=_titled(SCALES, zscore="Z-score", minmax="Min-max", whiten="Whitening"),
    )
    metric: str = _declare("euclidean", "Metric", "How distance is measured.", choices=_titled(METRICS))
    p: float = _declare(
        2, "Power p", "Minkowski's power.", span=(1.0, 10.0, 0.5), needs=("metric", "minkowski"), suggested=3.0
    )
    weights: str = _declare("uniform", "Weights", "Equal votes, 1/distance or 1/distance².", choices=_titled(WEIGHTS))
    ties: str = _declare(
        "shared", "Ties", "When shared, the order of the rows cannot change a result.", choices=_titled(TIES)
    )
    balance: bool = _declare(False, "Balance classes", "Weigh votes against class size.")

    def __post_init__(self) -> None:
        if not isinstance(self.train_share, Real) or not 0 < self.train_share < 1:
            raise KNNLabError(f"The training share must be between 0 and 1, not {quoted(self.train_share)}.")
        require_whole("The seed", self.seed, 0, MAX_SEED)
        self.model_for(None).check_options()
        for name, declared in DECLARED.items():
            if declared.choices:
                require_choice(f"The {declared.title.lower()}", getattr(self, name), declared.choices)

    def model_for(self, target: Classes | Quantity | None) -> Estimator:
        """A classifier, a regressor, or with nothing to predict a bare search."""
        options = self.k, self.metric, self.p, self.weights, self.ties
        if isinstance(target, Classes):
            return KNNClassifier(*options, balance=self.balance)
        return KNNRegressor(*options) if target else Estimator(*options)

    def title_of(self, name: str) -> str:
        """One setting's value, as the dashboard writes it."""
        value = getattr(self, name)
        return (DECLARED[name].choices or {}).get(value, str(value))

    def changed(self) -> dict[str, Any]:
        """K, and whatever else differs from the defaults."""
        return {name: value for name, value in vars(self).items() if name == "k" or value != DECLARED[name].default}


DECLARED: dict[str, Declaration] = {setting.name: setting.metadata["declaration"] for setting in fields(Settings)}
