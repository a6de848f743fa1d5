"""Everything that defines a run besides the data. The sidebar, a link and the command line all build this."""

from dataclasses import dataclass, fields
from numbers import Real

from knn_core.classifier import KNNClassifier
from knn_core.errors import KNNLabError, quoted, require_choice, require_whole
from knn_core.features import SCALES

MAX_K = 100
"""The dashboard's largest K, and how far cross-validation looks unless told otherwise."""

MAX_SEED = 2**32 - 1


@dataclass(frozen=True)
class Settings:
    k: int = 5
    train_share: float = 0.7
    seed: int = 0
    scale: str = "zscore"
    metric: str = "euclidean"
    p: float = 2
    weights: str = "uniform"
    ties: str = "shared"
    balance: bool = False

    def __post_init__(self) -> None:
        if not isinstance(self.train_share, Real) or not 0 < self.train_share < 1:
            raise KNNLabError(f"The training share must be between 0 and 1, not {quoted(self.train_share)}.")
        require_whole("The seed", self.seed, 0, MAX_SEED)
        require_choice("The scaling", self.scale, SCALES)
        self.classifier()  # checks the rest

    def classifier(self) -> KNNClassifier:
        return KNNClassifier(self.k, self.metric, self.p, self.weights, self.ties, balance=self.balance)

    def changed(self) -> dict[str, object]:
        """K, and whatever else differs from the defaults."""
        values = vars(self)
        return {f.name: values[f.name] for f in fields(self) if f.name == "k" or values[f.name] != f.default}
