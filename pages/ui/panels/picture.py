"""The Playground's large panel: its controls, the regions, and one line on what they show."""

import math

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from knn_core.analysis.probe import Probe, probe
from knn_core.analysis.regions import COMPONENTS, PAIR, SLICE, View, regions
from knn_core.errors import quoted
from pages.ui.browser.chart import chart
from pages.ui.figures.base import Figure
from pages.ui.figures.regions import backdrop, regions_figure
from pages.ui.panels import drawing
from pages.ui.server.cached import Lab
from pages.ui.source import DRAWING
from pages.ui.text import literal

HEIGHT = "clamp(340px, min(100vh - 265px, 110vw), 900px)"
_KINDS = {PAIR: "Two features", SLICE: "Slice", COMPONENTS: "Components"}
_KIND_CAPTIONS = [
    "A model of these two only.",
    "The full model, other features held still.",
    "A model of the first two principal components.",
]


def draw(lab: Lab, headline: DeltaGenerator) -> None:
    with st.container(horizontal=True, vertical_alignment="center"):
        kind, axes, shade = _controls(lab)
    view = lab.view(kind, axes)
    point = None if lab.source.name == DRAWING else st.session_state.get("point")
    query = probe(view, lab.k, point) if point else None

    def drop(x: float, y: float) -> None:
        if kind != COMPONENTS and len(lab.dataset.numeric) > 2:  # a reshuffle must not swap the axes under the point
            st.session_state.update(x=view.titles[0], y=view.titles[1])
        st.session_state.point = _rounded(x, view.box[1] - view.box[0]), _rounded(y, view.box[3] - view.box[2])

    chart(figure(lab, kind, axes, shade, query), "regions", HEIGHT, drawing.add if lab.source.name == DRAWING else drop)
    st.caption(literal(" ".join([description(lab, kind, axes), *(query.explanation.ties if query else ())])))
    if query:
        winner = quoted(lab.dataset.classes[query.explanation.winner], 14)
        headline.metric("Your point", literal(winner), delta_description=literal(_votes(query)), width="content")
    else:
        headline.caption(
            f"Click the picture to {'add' if lab.source.name == DRAWING else 'classify'} a point.", width="content"
        )


def default_view(lab: Lab) -> tuple[str, tuple[int, ...]]:
    return PAIR if lab.dataset.numeric else COMPONENTS, lab.best_axes


def figure(lab: Lab, kind: str, axes: tuple[int, ...], shade: bool = False, query: Probe | None = None) -> Figure:
    view, sweep, k, classes = lab.view(kind, axes), lab.view_sweep(kind, axes), lab.k, lab.dataset.classes
    picture = lab.get(
        ("regions", kind, axes, k, shade),
        "Drawing the regions",
        lambda progress: backdrop(regions(view, k, shade, progress=progress), len(classes)),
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
    against = f"{pictured:.1%}, against {full:.1%} with all {count} features."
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
        said += f" {drawn:,} of {len(lab.dataset):,} rows are drawn; scores use all."
    return said


def _controls(lab: Lab) -> tuple[str, tuple[int, ...], bool]:
    dataset, (kind, axes) = lab.dataset, default_view(lab)
    names = {dataset.features[place].name: place for place in dataset.numeric}
    pickers = st.container(horizontal=True, wrap=False, vertical_alignment="center", key="pickers")
    menu = st.popover("View", key="menu", on_change="rerun")
    if st.session_state.get("point"):
        st.button("Clear point", on_click=_clear_point)
    with menu:
        if names and len(dataset.features) > 2:
            kind = st.radio(
                "Picture",
                list(_KINDS),
                format_func=_KINDS.__getitem__,
                captions=_KIND_CAPTIONS,
                key="view",
                on_change=_clear_point,
                bind="query-params",
            )
        shade = st.toggle("Shade by vote share", key="shade", bind="query-params")
    with pickers:
        if lab.source.name == DRAWING:
            drawing.controls()
        elif kind != COMPONENTS and len(names) > 2:
            axes = _pick_axes(names, axes)
    axes = () if kind == COMPONENTS else axes
    if menu.open and lab.source.name != DRAWING:
        with menu:
            _type_point(lab.view(kind, axes))
    return kind, axes, shade


def _pick_axes(names: dict[str, int], best: tuple[int, ...]) -> tuple[int, ...]:
    """An axis left empty follows the most informative pair."""
    picked = [names.get(st.session_state.get(key) or st.query_params.get(key, "")) for key in "xy"]
    spare = [place for place in best if place not in picked]
    x = picked[0] if picked[0] is not None else spare.pop(0)
    y = picked[1] if picked[1] not in (None, x) else spare[-1]
    titles = {place: name for name, place in names.items()}
    for key, place, icon in (("x", x, "arrow_right_alt"), ("y", y, "straight")):
        st.selectbox(
            f"Feature on the {key} axis",
            list(names),
            None,
            key=key,
            placeholder=titles[place],
            icon=f":material/{icon}:",
            label_visibility="collapsed",
            on_change=_clear_point,
            bind="query-params",
        )
    return x, y


def _type_point(view: View) -> None:
    """The keyboard's way to drop a point."""
    left, right, bottom, top = view.box
    start = st.session_state.get("point") or (
        _rounded((left + right) / 2, right - left),
        _rounded((bottom + top) / 2, top - bottom),
    )
    with st.form("typed point", border=False):
        keys = [f"point {side} {view.titles} {start}" for side in "xy"]
        for key, title, value in zip(keys, view.titles, start, strict=True):
            st.number_input(literal(title or "height"), -1e100, 1e100, value, format="%g", key=key)
        st.form_submit_button(
            "Place a point",
            on_click=lambda: st.session_state.update(point=tuple(st.session_state[key] for key in keys)),
        )


def _clear_point() -> None:
    st.session_state.pop("point", None)


def _rounded(value: float, span: float) -> float:
    """Finer than any click, and short enough for a link."""
    return round(value, 5 - math.floor(math.log10(span)))


def _votes(query: Probe) -> str:
    counts = sorted(query.explanation.tally.tolist(), reverse=True)
    return " to ".join(f"{votes:.3g}" for place, votes in enumerate(counts[:4]) if votes or place < 2) + " votes"
