"""What the Playground shows at any K: the picture, the headline, the curve and the confusion table."""

from dataclasses import dataclass
from typing import NamedTuple

from knn_core.analysis.deviations import Errors
from knn_core.analysis.measures import RMSE, written
from knn_core.analysis.probe import Probe, probe
from knn_core.analysis.regions import COMPONENTS, LEARNED, PAIR, PROJECTIONS, SLICE, View, regions, surface
from knn_core.analysis.scores import Scores
from knn_core.errors import counted, quoted
from knn_core.parallel import Progress
from pages.ui.figures.base import Figure, short_names
from pages.ui.figures.marks import marks
from pages.ui.figures.regions import Backdrop, backdrop, mark_mistakes, number_backdrop, query_dot, regions_figure
from pages.ui.lab import ALL_BUT_K, Lab
from pages.ui.server.jobs import SMALL

Spot = tuple[float, float]

_NAMED_VOTES = 3


class Headline(NamedTuple):
    title: str
    value: str
    detail: str = ""
    help: str | None = None


@dataclass(frozen=True)
class Scene:
    lab: Lab
    kind: str
    axes: tuple[int, ...]
    shade: bool = False
    point: Spot | None = None
    is_hidden: bool = False  # the class is yet to guess

    @classmethod
    def usual(cls, lab: Lab) -> "Scene":
        return cls(lab, LEARNED, ()) if lab.needs_a_plane else cls(lab, PAIR, lab.best_axes)

    @classmethod
    def chosen(cls, lab: Lab) -> "Scene":
        """An axis that was not chosen follows the most informative pair."""
        dataset, table, best = lab.dataset, lab.state.table, lab.best_axes
        places = {dataset.features[place].name: place for place in dataset.numeric}
        x, y = places.get(table.x or ""), places.get(table.y or "")
        kind = table.view if table.view in kinds(lab) else cls.usual(lab).kind if x is y is None else PAIR
        if kind in PROJECTIONS or len(places) < 2:
            return cls(lab, kind, () if kind in PROJECTIONS else best)
        if x is None:
            x = next(place for place in best if place != y)
        if y is None or y == x:
            y = next(place for place in reversed(best) if place != x)
        return cls(lab, kind, (x, y))

    @property
    def view(self) -> View:
        return self.lab.view(self.kind, self.axes)

    def query(self, k: int) -> Probe | None:
        return probe(self.view, k, self.point) if self.point and not self.is_hidden else None

    def picture(self, k: int, query: Probe | None = None) -> Figure:
        lab, view, sweep, where = self.lab, self.view, self.lab.view_sweep(self.kind, self.axes), (self.kind, self.axes)
        whose = "this picture’s" if self._is_own_model else "the full model’s" if self.kind == SLICE else "its"
        points = lab.get(("marks", *where), "Drawing", lambda _: marks(view, True, whose), size=lambda: SMALL)
        over = " and ".join(filter(None, view.titles))
        if self.is_hidden:
            figure = regions_figure(view, points, None, f"The rows over {over}.", "What is your guess?", zoom=True)
            figure.traces[:] = [trace for trace in figure.traces if trace.get("name") != f"{whose} mistake"]
            figure.traces.extend([query_dot(self.point)] if self.point else [])
            mark_mistakes(figure, points.test_spots[:0], points.size)
            return figure
        ground = lab.get(
            ("regions", *where, self.shade, k),
            "Drawing the regions",
            lambda progress: self._backdrop(view, k, progress),
            ALL_BUT_K,
            size=lambda: SMALL,
        )
        if not lab.dataset.has_classes:
            title = f"{self._name}: RMSE {written(RMSE, sweep.curve(RMSE)[k - 1])}"
            figure = regions_figure(
                view, points, ground, f"The number predicted over {over} at K = {k}. {title}.", title, query, zoom=True
            )
            mark_mistakes(figure, points.test_spots, points.size)
            return figure
        right = f"{sweep.correct[k - 1]} of {len(sweep.truth)}"
        alt = f"Decision regions over {over} at K = {k}. The pictured model gets {right} test rows right."
        title = f"{self._name}: {sweep.accuracy[k - 1]:.1%}"
        figure = regions_figure(view, points, ground, alt, title, query, zoom=True)
        mark_mistakes(
            figure, points.test_spots[sweep.predicted[k - 1, view.test] != sweep.truth[view.test]], points.size
        )
        return figure

    def headline(self, k: int, query: Probe | None) -> list[Headline]:
        if not isinstance(scores := self.lab.sweep.result(k), Scores):
            return _number_headline(scores, query)
        lines = [Headline("Test accuracy", f"{scores.accuracy:.1%}", f"{scores.correct:,} of {scores.total:,}")]
        names = [quoted(name, len(name) + 1) for name in short_names(scores.classes, 14)]
        guessing = "The score of always guessing the commonest class."
        lines.append(Headline("Majority-class baseline", f"{scores.baseline:.1%}", help=guessing))
        if (rare := scores.rare_tested) is not None:
            found, why = scores.outcomes(rare)[0], "Every class counts the same. With a rare class, judge by this."
            lines += [
                Headline(f"Rare {names[rare]} found", f"{found:,} of {scores.support[rare]:,}"),
                Headline(
                    "Balanced accuracy",
                    f"{scores.balanced_accuracy:.1%}",
                    f"guessing: {scores.balanced_baseline:.0%}",
                    why,
                ),
            ]
        if query:
            lines.append(Headline("Your point", names[query.explanation.winner], _votes(query, names)))
        return lines

    def small_print(self) -> str:
        view, lab, said = self.view, self.lab, []
        if self.kind == SLICE:
            said.append(
                "The other features are at their typical values. The points lie off the slice, "
                "so one that looks near may not be."
            )
        if self.kind == COMPONENTS:
            said.append(f"The components hold {view.variance_kept:.0%} of the variance.")
        if self.kind == LEARNED:
            said.append("The plane was learned from the training rows. An arrow shows where a feature pushes a row.")
        if len(view.axes) == 1 and lab.dataset.has_classes:
            said.append("Height means nothing.")
        if (tested := len(view.experiment.test)) < len(lab.experiment.test):
            said.append(f"The picture’s score is from a sample of {tested:,} test rows.")
        if (drawn := len(view.train) + len(view.test)) < len(lab.dataset):
            said.append(f"{drawn:,} of {len(lab.dataset):,} rows are drawn.")
        return " ".join(said)

    def _backdrop(self, view: View, k: int, progress: Progress) -> Backdrop:
        if view.experiment.dataset.has_classes:
            return backdrop(regions(view, k, self.shade, progress=progress), view)
        return number_backdrop(surface(view, k, progress), view)

    @property
    def _is_own_model(self) -> bool:
        return self.view.experiment.dataset.features != self.lab.dataset.features

    @property
    def _name(self) -> str:
        if not self._is_own_model:
            return "A slice of the full model" if self.kind == SLICE else "The whole model"
        alone = {COMPONENTS: "Principal components alone", LEARNED: "A learned plane alone"}
        return alone.get(self.kind, f"{len(self.axes)} of {len(self.lab.dataset.features):,} features alone")


def kinds(lab: Lab) -> tuple[str, ...]:
    """The pictures that this table allows."""
    dataset = lab.dataset
    if not dataset.numeric:
        return PROJECTIONS
    return (PAIR,) if len(dataset.numeric) == len(dataset.features) <= 2 else (PAIR, SLICE, *PROJECTIONS)


def _number_headline(errors: Errors, query: Probe | None) -> list[Headline]:
    usual = "The root of the mean squared error: how far off a prediction usually is."
    lines = [
        Headline("Test RMSE", errors.written(errors.rmse), f"R² {errors.r2:.2f}", usual),
        Headline("Always guessing the mean", errors.written(errors.baseline)),
    ]
    if query:
        mean_of = f"the mean of {counted(len(query.explanation.rows), 'neighbour')}"
        lines.append(Headline("Your point", errors.written(query.explanation.mean), mean_of))
    return lines


def _votes(query: Probe, names: list[str]) -> str:
    ranked = sorted(zip(query.explanation.tally.tolist(), names, strict=True), key=lambda pair: -pair[0])
    ranked[_NAMED_VOTES:] = [(sum(votes for votes, _ in ranked[_NAMED_VOTES:]), "others")]
    return ", ".join(f"{votes:.3g} for {name}" for votes, name in ranked if votes)
