"""The figures at the top of the Playground."""

from knn_core.analysis.explain import Explanation
from knn_core.errors import counted, quoted
from knn_core.tasks.class_results import Scores
from knn_core.tasks.number_results import Errors
from pages.ui.browser.board import Headline
from pages.ui.figures.base import short_names

_NAMED_VOTES = 3

NO_SCORES = (Headline("Test accuracy", "–"), Headline("Majority-class baseline", "–"))


def of_scores(scores: Scores | Errors) -> list[Headline]:
    if isinstance(scores, Errors):
        meaning = "The root of the mean squared error: how far off a prediction usually is."
        return [
            Headline("Test RMSE", scores.written(scores.rmse), f"R² {scores.r2:.2f}", meaning),
            Headline("Always guessing the mean", scores.written(scores.baseline)),
        ]
    guessing = "The score of always guessing the commonest class."
    lines = [
        Headline("Test accuracy", f"{scores.accuracy:.1%}", f"{scores.correct:,} of {scores.total:,}"),
        Headline("Majority-class baseline", f"{scores.baseline:.1%}", help=guessing),
    ]
    if (rare := scores.rare_tested) is not None:
        found, why = scores.outcomes(rare)[0], "Every class counts the same. With a rare class, judge by this."
        balanced = f"{scores.balanced_accuracy:.1%}", f"guessing: {scores.balanced_baseline:.0%}"
        lines.append(Headline(f"Rare {_names(scores)[rare]} found", f"{found:,} of {scores.support[rare]:,}"))
        lines.append(Headline("Balanced accuracy", *balanced, why))
    return lines


def of_query(title: str, explanation: Explanation, scores: Scores | Errors) -> Headline:
    """The answer for one point or row."""
    if isinstance(scores, Errors):
        mean_of = f"the mean of {counted(len(explanation.rows), 'neighbour')}"
        return Headline(title, scores.written(explanation.mean), mean_of)
    names = _names(scores)
    ranked = sorted(zip(explanation.tally.tolist(), names, strict=True), key=lambda pair: -pair[0])
    ranked[_NAMED_VOTES:] = [(sum(votes for votes, _ in ranked[_NAMED_VOTES:]), "others")]
    votes = ", ".join(f"{votes:.3g} for {name}" for votes, name in ranked if votes)
    return Headline(title, names[explanation.winner], votes)


def _names(scores: Scores) -> list[str]:
    return [quoted(name, len(name) + 1) for name in short_names(scores.classes, 14)]
