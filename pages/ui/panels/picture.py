"""The Playground's large panel: its controls, and what a tap or a zoom on it does."""

import math
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np
import streamlit as st

from knn_core.analysis.regions import COMPONENTS, LEARNED, PAIR, PROJECTIONS, SLICE
from knn_core.arrays import Floats
from pages.ui import controls, state
from pages.ui.browser.chart import Chart, Tap
from pages.ui.choices import DECLARATIONS, DRAWING, State
from pages.ui.figures.base import Figure
from pages.ui.lab import Lab
from pages.ui.panels import drawing, goal
from pages.ui.panels.scene import Scene, kinds
from pages.ui.text import literal

HEIGHT = "clamp(340px, min(100vh - 235px - var(--knn-above, 0px), 125vw), 900px)"

_CAPTIONS = {
    PAIR: "A model of these two only.",
    SLICE: "The full model, other features held still.",
    COMPONENTS: "The two directions of most variance.",
    LEARNED: "The plane on which neighbours agree most.",
}


def chosen_scene(lab: Lab) -> Scene:
    """Return the scene to draw, and keep the State in step with its axes.

    A point or a zoom pins the axes, so that a reshuffle cannot swap them. Both are dropped if their axes are no longer
    there.
    """
    scene = Scene.chosen(lab)
    pins, table = _pins(scene), lab.state.table
    if not _agrees(lab.state, pins):
        state.update(lambda now: now.put(point=None, zoom=None, **pins))
    elif (table.point or table.zoom) and lab.state.put(**pins) != lab.state:
        state.update(lambda now: now.put(**pins))
    scene = replace(scene, shade=lab.state.display.shade)
    if lab.state.data == DRAWING:
        return scene
    tested = lab.experiment.test
    picked = tested[lab.dataset.origin.row_numbers[tested] == table.picked]
    return replace(
        scene,
        point=state.current().table.point,
        picked=int(picked[0]) if len(picked) else None,
        is_hidden=lab.state.display.quiz and not table.revealed,
    )


def chart(scene: Scene, figure: Figure) -> Chart:
    if scene.lab.state.data == DRAWING:
        return drawing.chart(figure, HEIGHT)
    drop, zoom_to, now = _placing(scene, "point"), _placing(scene, "zoom"), state.current()
    name = state.short_hash(_pins(scene), now.axes_depend_on(scene.kind))
    return Chart(figure, name, HEIGHT, lambda tap: drop([tap.x, tap.y]), now.table.zoom, zoom_to)


def nearest_spot(spots: Floats, tap: Tap) -> int:
    """Return the index of the spot that looks nearest to a click, on a chart that these spots fill."""
    sides = np.ptp(spots, axis=0)
    return int(np.hypot(*((spots - [tap.x, tap.y]) / np.where(sides > 0, sides, 1)).T).argmin())


def tools(scene: Scene) -> None:
    lab, dataset = scene.lab, scene.lab.dataset
    if lab.state.data == DRAWING:
        drawing.tools()
        return
    with st.container(horizontal=True, wrap=False, vertical_alignment="center", key="pickers"):
        if scene.kind not in PROJECTIONS and len(dataset.numeric) > 2:
            _pick_axes([dataset.features[place].name for place in dataset.numeric], *scene.view.titles)
    with st.popover("View"):
        if len(offered := kinds(lab)) > 1:
            titles, captions = DECLARATIONS["view"].choices or {}, [_CAPTIONS[kind] for kind in offered]
            key = state.control("view", scene.kind, state.on_this_table(lambda chosen: state.change(view=chosen)))
            st.radio("Picture", offered, offered.index(scene.kind), titles.__getitem__, captions=captions, key=key)
        if "shade" in lab.task.controls:
            controls.toggle("shade")
        controls.toggle("quiz")
        _type_point(scene)
        if not lab.source.files:  # an upload has this picker above its results
            goal.feature_picker(lab)
    if scene.is_hidden:
        controls.button("Reveal", "reveal", lambda: state.change(revealed=True), type="primary")
    if scene.has_query:
        controls.button("Clear point", "clear-point", lambda: state.change(point=None, picked=None))


def _pick_axes(names: list[str], x: str, y: str) -> None:
    """Draw a list of features for each axis. Choosing the other axis's feature swaps the two."""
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


def _type_point(scene: Scene) -> None:
    """Draw the boxes that place a point from the keyboard."""
    view, drop = scene.view, state.on_this_table(_placing(scene, "point"))
    left, right, bottom, top = view.box
    middle = _rounded((left + right) / 2, right - left), _rounded((bottom + top) / 2, top - bottom)

    def move(side: int, along: float) -> None:
        spot = list(state.current().table.point or middle)
        spot[side] = along
        drop(spot)

    for side, (title, along) in enumerate(zip(view.titles, scene.point or middle, strict=True)):
        key = state.control(f"point {side} {view.titles}", float(along), partial(move, side))
        st.number_input(literal(title or "height"), -1e99, 1e99, float(along), format="%g", key=key)
    controls.button("Place a point", "place-point", lambda: drop(list(state.current().table.point or middle)))


def _pins(scene: Scene) -> dict[str, Any]:
    """Return the choices that name the scene's axes."""
    if scene.kind in PROJECTIONS:
        return {"view": scene.kind}
    x, y = scene.view.titles
    return {"x": x, "y": y if len(scene.view.axes) > 1 else None}


def _agrees(now: State, pins: dict[str, Any]) -> bool:
    return all(now.get(name) in (None, value) for name, value in pins.items())


def _placing(scene: Scene, choice: str) -> Callable[[list[float] | None], None]:
    """Return a function that sets the point or the zoom, unless the axes have changed since this scene was drawn."""
    pins, drawn_for, kind = _pins(scene), state.current(), scene.kind
    left, right, bottom, top = scene.view.box
    width, height = right - left, top - bottom
    spans = (width, height) if choice == "point" else (width, width, height, height)

    def place(numbers: list[float] | None) -> None:
        now = state.current()
        is_same_view = _agrees(now, pins) and now.table.view in (drawn_for.table.view, kind)
        if is_same_view and now.axes_depend_on(kind) == drawn_for.axes_depend_on(kind):
            value = tuple(map(_rounded, numbers, spans)) if numbers else None
            state.update(lambda now: now.put(**pins).changed(**{choice: value}))

    return place


def _rounded(value: float, span: float) -> float:
    """Round a coordinate so that it is finer than any click, and short enough for a link."""
    return round(value, 5 - math.floor(math.log10(span)))
