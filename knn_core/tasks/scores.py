"""The scores by which a model is judged: accuracy, balanced accuracy, AUC and RMSE.

Every score gives each row a score of its own, where higher is better, and then takes a weighted mean of those.
So cross-validation and Tune can treat them all alike.
"""

from typing import Any

import numpy as np

from knn_core.amounts import Unit
from knn_core.arrays import Array, Floats, Ints


class Score:
    """Accuracy: the share of the rows that are predicted correctly. The other scores change parts of it."""

    name, title, phrase = "accuracy", "Accuracy", "accuracy"
    is_share = True  # it lies between 0 and 1, and is written as a percentage
    worsening = "lost"  # what has happened to the amount by which it gets worse
    weighs_classes_equally = False
    needs_shares = False  # whether it looks at the shares of the vote, and not at the predictions

    def __repr__(self) -> str:
        return self.name

    def of(self, predicted: Array, truth: Array) -> float:
        """Score the (n,) predictions against the (n,) true values."""
        mean = np.average(self.row_scores(predicted, truth), weights=self.row_weights(truth))
        return float(self.from_mean(mean))

    def row_scores(self, answers: Array, truth: Array) -> Array:
        """Give each row its own score. The last axis of the answers, and of the result, runs over the rows."""
        is_right: Array = answers == truth
        return is_right

    def row_weights(self, truth: Array) -> Floats:
        """Return how much each row counts in the mean."""
        return equal_totals(truth) if self.weighs_classes_equally else np.ones(len(truth))

    def strata(self, truth: Array) -> Ints:
        """Number the sets of rows that count equally, however many rows each has."""
        return truth if self.weighs_classes_equally else np.zeros(len(truth), int)

    def from_mean(self, mean: Any) -> Any:
        """Turn the mean of the rows' scores, or an array of such means, into the score."""
        return mean

    def standard_errors(self, scores: Floats, errors_of_means: Floats) -> Floats:
        """Turn the standard errors of the means into those of the scores."""
        return errors_of_means

    def gain(self, before: Any, after: Any) -> Any:
        """Return how much better the score is after than before."""
        return after - before

    def guessing(self, truth: Array) -> float:
        """Return the score of always answering the commonest class, or the mean."""
        return float(np.bincount(truth).max() / len(truth))

    def trails_far(self, score: float, behind: float, truth: Array) -> bool:
        """Whether the score is more than ten points worse than the other."""
        return behind - score > 0.1

    def written(self, value: float, unit: Unit) -> str:
        """Write a score for the user. `unit` is that of the number to predict."""
        return f"{value:.1%}"

    def written_gain(self, gain: float, unit: Unit) -> str:
        return f"{gain * 100:+.1f} points"


class BalancedAccuracy(Score):
    """The mean of the classes' recalls. A rare class counts as much as a common one."""

    name, title, phrase = "balanced", "Balanced accuracy", "balanced accuracy"
    weighs_classes_equally = True

    def guessing(self, truth: Array) -> float:
        return 1 / len(np.unique(truth))


class AreaUnderCurve(Score):
    """The area under the ROC curve of each class against the rest, averaged over the classes."""

    name, title, phrase = "auc", "AUC", "AUC"
    weighs_classes_equally = True
    needs_shares = True

    def row_scores(self, answers: Array, truth: Array) -> Array:
        """Score each row by the share of the other classes' rows that it outranks in the vote for its own class.

        Args:
            answers: (rules, classes, k, n) shares of the vote.
            truth: (n,) class numbers.

        Returns:
            (rules, k, n) scores.
        """
        scores = np.full((len(answers), *answers.shape[2:]), 0.5, np.float32)
        if len(classes := np.unique(truth)) < 2:
            return scores
        for number in classes:
            members = truth == number
            for rule, k in np.ndindex(scores.shape[:2]):
                shares = answers[rule, number, k]
                others, own = np.sort(shares[~members]), shares[members]
                below, up_to = (np.searchsorted(others, own, side) for side in ("left", "right"))
                scores[rule, k, members] = (below + up_to) / (2 * len(others))  # a tie counts as a half
        return scores

    def guessing(self, truth: Array) -> float:
        return 0.5


class RootMeanSquaredError(Score):
    """RMSE: how far off a predicted number usually is. Lower is better."""

    name, title, phrase = "rmse", "RMSE", "RMSE"
    is_share = False
    worsening = "added"

    def row_scores(self, answers: Array, truth: Array) -> Array:
        """Score each row by minus its squared error, so that higher is better."""
        squared_errors: Array = (answers - truth) ** 2
        return -squared_errors

    def from_mean(self, mean: Any) -> Any:
        return np.sqrt(np.abs(mean))

    def standard_errors(self, scores: Floats, errors_of_means: Floats) -> Floats:
        """Apply the delta method: a square root moves half as much, in proportion, as what is under it."""
        return errors_of_means / np.maximum(2 * scores, 1e-300)

    def gain(self, before: Any, after: Any) -> Any:
        return before - after

    def guessing(self, truth: Array) -> float:
        return float(truth.std())

    def trails_far(self, score: float, behind: float, truth: Array) -> bool:
        """Whether the R² is more than 0.1 lower."""
        return score**2 - behind**2 > 0.1 * float(truth.var())

    def written(self, value: float, unit: Unit) -> str:
        return unit.written(value)

    def written_gain(self, gain: float, unit: Unit) -> str:
        sign = "−" if gain >= 0 else "+"
        return f"{sign}{unit.written(abs(gain))}"


ACCURACY, BALANCED, AUC, RMSE = Score(), BalancedAccuracy(), AreaUnderCurve(), RootMeanSquaredError()
CLASS_SCORES = {score.name: score for score in (ACCURACY, BALANCED, AUC)}


def equal_totals(strata: Ints) -> Floats:
    """Weigh the rows so that every stratum has the same total weight, and all the weights add up to 1."""
    sizes = np.bincount(strata)
    return 1 / (sizes[strata] * np.count_nonzero(sizes))


def first_best(means: Floats) -> int:
    """Find the position of the first of the highest means. Means that differ only by rounding are equal."""
    return int((means >= means.max() - 1e-12 * abs(means.max())).argmax())
