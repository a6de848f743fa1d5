"""The Playground's picture: which plane it shows, and what lies on it at any K."""

from dataclasses import dataclass

import numpy as np

from knn_core.analysis.explain import explain
from knn_core.analysis.probe import Probe, probe
from knn_core.analysis.regions import COMPONENTS, LEARNED, PAIR, PROJECTIONS, SLICE, View
from pages.ui.figures.base import Figure
from pages.ui.figures.marks import Marks
from pages.ui.figures.regions import mark_mistakes, regions_figure
from pages.ui.lab import ALL_BUT_K, Lab
from pages.ui.server.jobs import SMALL

Spot = tuple[float, float]


@dataclass(frozen=True)
class Scene:
    """The choices that define the Playground's picture, apart from K."""

    lab: Lab
    kind: str
    axes: tuple[int, ...]
    shade: bool = False
    point: Spot | None = None
    picked: int | None = None  # a row of the dataset whose prediction is shown, in place of a point
    is_hidden: bool = False  # the class is yet to guess

    @classmethod
    def usual(cls, lab: Lab) -> "Scene":
        return cls(lab, LEARNED, ()) if lab.needs_a_plane else cls(lab, PAIR, lab.best_axes)

    @classmethod
    def chosen(cls, lab: Lab) -> "Scene":
        """Return the scene that the visitor chose. An axis that was not chosen follows the most informative pair."""
        dataset, table, best = lab.dataset, lab.state.table, lab.best_axes
        places = {dataset.features[place].name: place for place in dataset.numeric}
        x, y = places.get(table.x or ""), places.get(table.y or "")
        if table.view in kinds(lab):
            kind = table.view
        elif x is None and y is None:
            kind = cls.usual(lab).kind
        else:
            kind = PAIR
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

    @property
    def marks(self) -> Marks:
        if self.is_hidden:
            whose = ""
        elif self._is_own_model:
            whose = "this picture’s"
        else:
            whose = "the full model’s" if self.kind == SLICE else "its"
        lab, what = self.lab, ("marks", self.kind, self.axes, whose)
        return lab.get(what, "Drawing", lambda _: lab.task.marks(self.view, whose), size=lambda: SMALL)

    @property
    def has_query(self) -> bool:
        return self.point is not None or self.picked is not None

    def query(self, k: int) -> Probe:
        """Return the point or the picked row with its neighbours.

        A point gets the pictured model's answer. A picked row gets the one that the full model gave it.
        """
        if self.point is not None:
            return probe(self.view, k, self.point)
        assert self.picked is not None
        lab, (x, y) = self.lab, self.view.spots[self.picked].tolist()
        values = lab.dataset.take(np.array([self.picked]))
        found = lab.get(("row", self.picked), "Searching", lambda _: lab.fitted.neighbours(values))
        return Probe((x, y), explain(lab.fitted, k, values, found), outline=np.empty((0, 2)))

    def picture(self, k: int) -> Figure:
        lab, view, sweep, where = self.lab, self.view, self.lab.view_sweep(self.kind, self.axes), (self.kind, self.axes)
        points, over = self.marks, " and ".join(filter(None, view.titles))
        if self.is_hidden:
            figure = regions_figure(view, points, None, f"The rows over {over}.", "What is your guess?", zoom=True)
            mark_mistakes(figure, np.empty((0, 2)), points.size)
            return figure
        ground = lab.get(
            ("regions", *where, self.shade, k),
            "Drawing the regions",
            lambda progress: lab.task.backdrop(view, k, self.shade, progress),
            ALL_BUT_K,
            size=lambda: SMALL,
        )
        title, description = lab.task.picture_words(self._name, over, sweep, k)
        figure = regions_figure(view, points, ground, description, title, zoom=True)
        mark_mistakes(figure, lab.task.mistakes(points, view, sweep, k), points.size)
        return figure

    def small_print(self) -> list[str]:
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
        if len(view.axes) == 1:
            said += lab.task.one_feature_notes
        if (tested := len(view.experiment.test)) < len(lab.experiment.test):
            said.append(f"The picture’s score is from a sample of {tested:,} test rows.")
        if (drawn := len(view.train) + len(view.test)) < len(lab.dataset):
            said.append(f"{drawn:,} of {len(lab.dataset):,} rows are drawn.")
        return said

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
    """Return the pictures that this table allows."""
    dataset = lab.dataset
    if not dataset.numeric:
        return PROJECTIONS
    return (PAIR,) if len(dataset.numeric) == len(dataset.features) <= 2 else (PAIR, SLICE, *PROJECTIONS)
