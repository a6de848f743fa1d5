"""Find a row, and see the rows most like it: as a list on Explain, and on a map for a table without a label."""

import numpy as np
import streamlit as st

from knn_core.analysis.projections import principal_components
from knn_core.analysis.similar import Similar, called, places_named
from knn_core.errors import quoted
from knn_core.splits.plan import random_sample
from pages.ui import controls, state
from pages.ui.browser.chart import Tap, chart
from pages.ui.figures.rows import map_figure
from pages.ui.figures.scores import largest_bars
from pages.ui.lab import Lab
from pages.ui.panels import explanation, picture
from pages.ui.panels.tables import show_rows
from pages.ui.text import literal

_MOST_CHOICES, _MOST_DRAWN = 2000, 1500


def draw(lab: Lab) -> None:
    place = _pick(lab)
    found, dataset = lab.lookup.similar(place, lab.wanted.k), lab.lookup.dataset
    show_rows(dataset, np.array([place]), "The chosen row")
    st.header(literal(f"Most like {called(found.row, found.name)}"), anchor=False)
    explanation.pictures(dataset, dataset.values[[place]], found.places, place)
    left, right = st.columns([3, 2], gap="medium")
    with left:
        _list(lab, found)
    with right:
        _alike(found)


def draw_map(lab: Lab) -> None:
    place = _pick(lab)
    lookup = lab.lookup
    found = lookup.similar(place, lab.wanted.k)
    flat, kept = lab.get(("map",), "Drawing the map", lambda _: principal_components(lab.lookup.experiment))
    spots = np.pad(flat.values, [(0, 0), (0, 2 - flat.values.shape[1])])
    drawn = np.union1d(random_sample(np.arange(len(spots)), _MOST_DRAWN), [place, *found.places])
    numbers = flat.origin.row_numbers[drawn]

    def choose_nearest(tap: Tap) -> None:
        state.change(like=int(numbers[picture.nearest_spot(spots[drawn], tap)]), find=None)

    left, right = st.columns([3, 2], gap="medium")
    with left:
        names = list(map(called, numbers, flat.origin.names_of(drawn)))
        chart(map_figure(spots[drawn], names, spots[place], spots[found.places]), "map", picture.HEIGHT, choose_nearest)
        sample = f" {len(drawn):,} of {len(spots):,} rows are drawn." if len(drawn) < len(spots) else ""
        st.caption(f"The map keeps {kept:.0%} of the variance; the list uses all the features.{sample}")
    with right:
        _list(lab, found)
        _alike(found)


def _pick(lab: Lab) -> int:
    """Draw the list of rows, and return the chosen row's place.

    The list can be searched by typing. A long one is narrowed first.
    """
    dataset, table = lab.lookup.dataset, lab.state.table
    numbers, places = dataset.origin.row_numbers, np.arange(len(dataset))
    with st.container(horizontal=True, vertical_alignment="bottom"):
        if len(dataset) > _MOST_CHOICES:
            search = state.on_this_table(lambda new: state.change(find=new or None, like=None))
            key = state.control("find", table.find or "", search)
            st.text_input("Search by name or row number", table.find or "", max_chars=100, key=key)
            if text := (table.find or "").strip():
                numbered = np.flatnonzero(numbers == int(text)).tolist() if text.isdecimal() and len(text) < 10 else []
                matches = numbered + lab.get(("named", text), "Searching", lambda _: places_named(dataset, text), ())
                places = np.array(matches, int) if matches else places
                if not matches:
                    st.warning(literal(f"No row has the name or number {quoted(text)}."))
        chosen = int(np.argmax(numbers == table.like)) if table.like in numbers else int(places[0])
        places = np.append(places[:_MOST_CHOICES], chosen)
        titles = {
            int(row): called(row, name)
            for row, name in zip(numbers[places], dataset.origin.names_of(places), strict=True)
        }
        key = f"like {hash(tuple(titles.items()))}"
        controls.select("Find rows like", titles, int(numbers[chosen]), key, lambda row: state.change(like=row))
    return chosen


def _list(lab: Lab, found: Similar) -> None:
    dataset = lab.lookup.dataset
    show_rows(
        dataset, found.places, "The most similar rows", {"distance": [near.distance for near in found.neighbours]}
    )
    if len(found.places) < lab.wanted.k:
        st.caption(f"K is {len(found.places)}, not {lab.wanted.k}: there are no more rows.")
    for note in dataset.target.lookup_notes:
        st.caption(literal(note))
    everyone = lab.later("similar", lambda: lab.lookup.csv(lab.wanted.k))
    controls.download("Every row’s nearest", everyone, "similar-rows.csv")


def _alike(found: Similar) -> None:
    chart(
        largest_bars(list(found.alike), np.array(list(found.alike.values())), "What makes them alike", 8, ".0%"),
        "alike",
    )
    st.caption("How much nearer than other rows they are in each feature.")
