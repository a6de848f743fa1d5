"""The Playground's large panel: its controls and its picture."""

import math
from collections.abc import Callable
from dataclasses import replace

import numpy as np
import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from knn_core.analysis.regions import COMPONENTS, LEARNED, PAIR, PROJECTIONS, SLICE, View
from knn_core.arrays import Floats
from knn_core.tables.samples import ABOUT
from pages.ui import controls, state
from pages.ui.browser.chart import chart
from pages.ui.choices import DECLARATIONS, DRAWING
from pages.ui.lab import Lab
from pages.ui.panels import drawing
from pages.ui.panels.scene import Scene, Spot, kinds
from pages.ui.text import literal

HEIGHT = "clamp(340px, min(100vh - 235px, 125vw), 900px)"

_CAPTIONS = {
    PAIR: "A model of these two only.",
    SLICE: "The full model, other features held still.",
    COMPONENTS: "The two directions of most variance.",
    LEARNED: "The plane on which neighbours agree most.",
}


def draw(lab: Lab, headline: DeltaGenerator) -> Scene:
    table, display, is_drawing = lab.state.table, lab.state.display, lab.state.data == DRAWING
    scene = Scene.chosen(lab)
    view = scene.view
    # A point or a zoom pins the axes, so that a reshuffle cannot swap them, and goes if they are no longer there.
    pinned = (
        {"view": scene.kind}
        if scene.kind in PROJECTIONS
        else {"x": view.titles[0], "y": view.titles[1] if view.axes[1:] else None}
    )
    point, zoom = table.point, table.zoom
    if any(lab.state.get(side) not in (None, name) for side, name in pinned.items()):
        point = zoom = None
        state.update(lambda now: now.put(point=None, zoom=None, **pinned))
    elif point or zoom:
        state.update(lambda now: now.put(**pinned))
    width, height = view.box[1] - view.box[0], view.box[3] - view.box[2]
    is_hidden = display.quiz and not table.revealed and not is_drawing
    scene = replace(scene, shade=display.shade, point=None if is_drawing else point, is_hidden=is_hidden)

    def drop(x: float, y: float) -> None:
        state.update(lambda now: now.put(**pinned).changed(point=(_rounded(x, width), _rounded(y, height))))

    def zoom_to(box: list[float] | None) -> None:
        ends = tuple(map(_rounded, box, (width, width, height, height))) if box else None
        state.update(lambda now: now.put(zoom=ends, **pinned))

    query = scene.query(lab.k)
    for title, value, detail, meaning in scene.headline(lab.k, query):
        headline.metric(
            literal(title), literal(value), delta_description=literal(detail) or None, help=meaning, width="content"
        )
    if not query and not is_drawing:
        hint = f"{ABOUT.get(lab.state.data, '')} Drag K, or click the picture to try a point."
        headline.caption(hint.strip(), width="stretch")
    with st.container(horizontal=True, vertical_alignment="center", key="tools"):
        _controls(scene, drop)
    chart(
        scene.picture(lab.k, query), "regions", HEIGHT, drawing.add if is_drawing else drop, zoom=zoom, on_zoom=zoom_to
    )
    with st.container(key="small-print"):
        if said := " ".join([*(query.explanation.ties if query else ()), scene.small_print()]).strip():
            st.caption(literal(said))
    return scene


def nearest_spot(spots: Floats, x: float, y: float) -> int:
    """To a click, as it looks on a chart that these spots fill."""
    sides = np.ptp(spots, axis=0)
    return int(np.hypot(*((spots - [x, y]) / np.where(sides > 0, sides, 1)).T).argmin())


def _controls(scene: Scene, drop: Callable[[float, float], None]) -> None:
    lab, dataset = scene.lab, scene.lab.dataset
    if lab.state.data == DRAWING:
        drawing.tools(lab.state.drawing)
        return
    with st.container(horizontal=True, wrap=False, vertical_alignment="center", key="pickers"):
        if scene.kind not in PROJECTIONS and len(dataset.numeric) > 2:
            _pick_axes([dataset.features[place].name for place in dataset.numeric], *scene.view.titles)
    with st.popover("View"):
        if len(offered := kinds(lab)) > 1:
            titles, captions = DECLARATIONS["view"].choices or {}, [_CAPTIONS[kind] for kind in offered]
            bound = state.control("view", scene.kind, lambda chosen: state.change(view=chosen))
            st.radio("Picture", offered, offered.index(scene.kind), titles.__getitem__, captions=captions, **bound)
        if dataset.has_classes:
            controls.toggle("shade")
        controls.toggle("quiz")
        _type_point(scene.view, scene.point, drop)
    if scene.is_hidden:
        st.button("Reveal", type="primary", on_click=lambda: state.change(revealed=True))
    if scene.point:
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
