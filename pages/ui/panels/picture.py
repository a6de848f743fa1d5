"""The Playground's large panel: its controls, the regions, and one line on what they show."""

import math
from collections.abc import Callable

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from knn_core.analysis.probe import Probe, probe
from knn_core.analysis.regions import COMPONENTS, PAIR, SLICE, View, regions
from knn_core.errors import quoted
from pages.ui import controls, state
from pages.ui.browser.chart import chart
from pages.ui.choices import DECLARATIONS, DRAWING
from pages.ui.figures.base import Figure
from pages.ui.figures.regions import backdrop, regions_figure
from pages.ui.lab import EVERY_SETTING, Lab
from pages.ui.panels import drawing
from pages.ui.server.jobs import SMALL
from pages.ui.text import literal

HEIGHT = "clamp(340px, min(100vh - 265px, 110vw), 900px)"
Spot = tuple[float, float]

_KIND_CAPTIONS = [
    "A model of these two only.",
    "The full model, other features held still.",
    "A model of the first two principal components.",
]


def draw(lab: Lab, headline: DeltaGenerator) -> None:
    table, is_drawing = lab.state.table, lab.state.data == DRAWING
    kind, axes = _chosen_view(lab)
    view = lab.view(kind, axes)
    # A point or a zoom pins the axes, so that a reshuffle cannot swap them, and goes if they are no longer there.
    pinned = {} if kind == COMPONENTS else {"x": view.titles[0], "y": view.titles[1] or None}
    point, zoom = table.point, table.zoom
    if any(lab.state.get(side) not in (None, name) for side, name in pinned.items()):
        point = zoom = None
        state.update(lambda now: now.put(point=None, zoom=None, **pinned))
    elif point or zoom:
        state.update(lambda now: now.put(**pinned))
    width, height = view.box[1] - view.box[0], view.box[3] - view.box[2]

    def drop(x: float, y: float) -> None:
        state.update(lambda now: now.put(point=(_rounded(x, width), _rounded(y, height)), **pinned))

    def zoom_to(box: list[float] | None) -> None:
        ends = tuple(map(_rounded, box, (width, width, height, height))) if box else None
        state.update(lambda now: now.put(zoom=ends, **pinned))

    with st.container(horizontal=True, vertical_alignment="center", key="tools"):
        _controls(lab, kind, view, point, drop)
    query = probe(view, lab.k, point) if point and not is_drawing else None
    shown = figure(lab, kind, axes, lab.state.display.shade, query)
    chart(shown, "regions", HEIGHT, drawing.add if is_drawing else drop, zoom=zoom, on_zoom=zoom_to)
    st.caption(literal(" ".join([description(lab, kind, axes), *(query.explanation.ties if query else ())])))
    if query:
        winner = quoted(lab.dataset.classes[query.explanation.winner], 14)
        headline.metric("Your point", literal(winner), delta_description=literal(_votes(query)), width="content")
    else:
        headline.caption(f"Click the picture to {'add' if is_drawing else 'classify'} a point.", width="content")


def default_view(lab: Lab) -> tuple[str, tuple[int, ...]]:
    return PAIR if lab.dataset.numeric else COMPONENTS, lab.best_axes


def figure(lab: Lab, kind: str, axes: tuple[int, ...], shade: bool = False, query: Probe | None = None) -> Figure:
    view, sweep, k, classes = lab.view(kind, axes), lab.view_sweep(kind, axes), lab.k, lab.dataset.classes
    picture = lab.get(
        ("regions", kind, axes, shade),
        "Drawing the regions",
        lambda progress: backdrop(regions(view, k, shade, progress=progress), len(classes)),
        EVERY_SETTING,
        size=lambda: SMALL,
    )
    over = " and ".join(filter(None, view.titles))
    alt = (
        f"Decision regions over {over} at K = {k}. The pictured model gets {sweep.correct[k - 1]} of "
        f"{len(sweep.truth)} test rows right."
    )
    return regions_figure(view, picture, alt, (sweep, k), query)


def description(lab: Lab, kind: str, axes: tuple[int, ...]) -> str:
    view, count = lab.view(kind, axes), len(lab.dataset.features)
    pictured, full = (sweep.accuracy[lab.k - 1] for sweep in (lab.view_sweep(kind, axes), lab.sweep))
    sample = f" on a sample of {tested:,} test rows" if (tested := len(view.experiment.test)) < lab.scores.total else ""
    against = f"{pictured:.1%}{sample}, against {full:.1%} with all {count} features."
    if kind == COMPONENTS:
        said = f"A model of the first principal components only ({view.variance_kept:.0%} of the variance): {against}"
    elif kind == SLICE:
        said = (
            "A slice of the full model with the other features at their typical values. The points lie off it, so "
            "one that looks near may not be."
        )
    elif count > len(axes):
        said = f"A model of {'these two features' if len(axes) == 2 else 'this feature'} only: {against}"
    else:
        said = "The picture shows the whole model."
    if len(view.axes) == 1:
        said += " Height means nothing."
    if (drawn := len(view.train) + len(view.test)) < len(lab.dataset):
        said += f" {drawn:,} of {len(lab.dataset):,} rows are drawn."
    return said


def _chosen_view(lab: Lab) -> tuple[str, tuple[int, ...]]:
    """An axis that was not chosen follows the most informative pair."""
    dataset, table, (kind, best) = lab.dataset, lab.state.table, default_view(lab)
    places = {dataset.features[place].name: place for place in dataset.numeric}
    if table.view and places and len(dataset.features) > 2:
        kind = table.view
    if kind == COMPONENTS or len(places) < 2:
        return kind, () if kind == COMPONENTS else best
    x, y = places.get(table.x or ""), places.get(table.y or "")
    if x is None:
        x = next(place for place in best if place != y)
    if y in (None, x):
        y = next(place for place in reversed(best) if place != x)
    assert y is not None
    return kind, (x, y)


def _controls(lab: Lab, kind: str, view: View, point: Spot | None, drop: Callable[[float, float], None]) -> None:
    dataset = lab.dataset
    if lab.state.data == DRAWING:
        drawing.tools(lab.state.drawing)
        return
    with st.container(horizontal=True, wrap=False, vertical_alignment="center", key="pickers"):
        if kind != COMPONENTS and len(dataset.numeric) > 2:
            _pick_axes([dataset.features[place].name for place in dataset.numeric], *view.titles)
    with st.popover("View"):
        if dataset.numeric and len(dataset.features) > 2:
            titles = DECLARATIONS["view"].choices or {}
            bound = state.control("view", kind, lambda chosen: state.change(view=chosen))
            st.radio(
                "Picture", list(titles), list(titles).index(kind), titles.__getitem__, captions=_KIND_CAPTIONS, **bound
            )
        controls.toggle("shade")
        _type_point(view, point, drop)
    if point:
        st.button("Clear point", on_click=lambda: state.change(point=None))


def _pick_axes(names: list[str], x: str, y: str) -> None:
    """Choosing the other axis's feature swaps the two."""
    titles, stem = {name: name for name in names}, hash(tuple(names))
    sides: dict[str, tuple[str, str, Callable[[str], None]]] = {
        "x": (x, "arrow_right_alt", lambda name: state.change(x=name, y=x if name == y else y)),
        "y": (y, "straight", lambda name: state.change(y=name, x=y if name == x else x)),
    }
    for side, (name, icon, choose) in sides.items():
        title = f"Feature on the {side} axis"
        controls.select(
            title, titles, name, f"{side} {stem}", choose, icon=f":material/{icon}:", label_visibility="collapsed"
        )


def _type_point(view: View, point: Spot | None, drop: Callable[[float, float], None]) -> None:
    """The keyboard's way to drop a point."""
    left, right, bottom, top = view.box
    start = point or (_rounded((left + right) / 2, right - left), _rounded((bottom + top) / 2, top - bottom))
    with st.form("typed point", border=False):
        keys = [f"point {side} {view.titles} {start}" for side in "xy"]
        for key, title, value in zip(keys, view.titles, start, strict=True):
            st.number_input(literal(title or "height"), -1e99, 1e99, float(value), format="%g", key=key)
        st.form_submit_button("Place a point", on_click=lambda: drop(*map(state.value_of, keys)))


def _rounded(value: float, span: float) -> float:
    """Finer than any click, and short enough for a link."""
    return round(value, 5 - math.floor(math.log10(span)))


def _votes(query: Probe) -> str:
    counts = sorted(query.explanation.tally.tolist(), reverse=True)
    return " to ".join(f"{votes:.3g}" for place, votes in enumerate(counts[:4]) if votes or place < 2) + " votes"
