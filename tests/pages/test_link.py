"""A State survives its link and its snapshot, and a link gives nothing private away."""

import json
import random
from urllib.parse import parse_qs

import pytest

from knn_core import Settings
from pages.ui.choices import DECLARATIONS, File, Point, State
from pages.ui.link import from_link, from_snapshot, to_link, to_snapshot

ON_PENGUINS = {
    "label": "sex",
    "features": ("island", "year", "body_mass_g"),
    "categorical": ("year",),
    "cutoff": ("male", 0.25),
    "by": "island",
    "x": "year",
    "point": (2008.0, -1e-07),
    "zoom": (1.5, 2.0, 3.0, 4.25),
    "row": 17,
    "cell": (0, 1),
    "typed": ("year", "", "island", "Dream"),
    "train_share": 0.333,
    "seed": 123456,
}


@pytest.mark.parametrize("seed", range(25))
def test_a_link_holds_every_choice_about_a_sample(seed):
    rng, state = random.Random(seed), State(data="penguins").put(**ON_PENGUINS)
    for name, declared in DECLARATIONS.items():
        if name not in (*ON_PENGUINS, "data", "size", "noise", "pen", "p", "scale", "split"):
            state = state.put(**{name: rng.choice(list(declared.choices or (declared.span or [True, False])[:2]))})
    assert from_link(to_link(state)) == state


def test_links_of_the_first_release_mean_what_they_did():
    query = (
        "data=Breast+cancer&k=9&share=55&seed=3&metric=Minkowski&weights=Squared&ties=First+seen&scale=Min-max"
        "&balance=true&view=Two+features&shade=true&folds=Leave+one+out&score=Balanced+accuracy&tab=Take+it+away"
        "&lesson=6&trap=A+rare+class&rare=9&compare=Ties&show=Every+K&query=0.100,0.200"
    )
    state = from_link(parse_qs(query))
    assert state.settings == Settings(9, 0.55, 3, "minmax", "minkowski", 3, "squared", "first_seen", True)
    expected = ["breast_cancer", "pair", True, "loo", "balanced", "Take it away", "rare", 9, "ties", (0.1, 0.2)]
    assert [
        *map(state.get, ("data", "view", "shade", "folds", "score", "tab", "trap", "rare", "compare", "query"))
    ] == expected
    assert from_link(parse_qs("data=iris&normalize=false&scale=Whitening")).settings.scale == "none"


def test_private_choices_stay_out_of_the_link_and_come_back_from_the_snapshot():
    state = State(data="upload", file=File("ab", 3, "secret.csv"), drawing=(Point(1.5, 2.0, "B"),))
    state = state.put(
        **ON_PENGUINS, test_file=File("cd", 5, "b.csv"), sheet="Pay", separator="\t", new_header=False, k=9
    )
    assert to_link(state) == {"data": ["Your file"], "k": ["9"], "share": ["33.3"], "seed": ["123456"]}
    assert from_snapshot(json.loads(json.dumps(to_snapshot(state))), from_link(to_link(state))) == state


@pytest.mark.parametrize("snapshot", [None, [], {"own": 1}, {"own": {}, "drawing": [[1, "x", "A"]], "tables": {}}])
def test_a_damaged_snapshot_restores_nothing(snapshot):
    assert from_snapshot(snapshot, State()) == State()


def test_a_change_drops_the_choices_that_it_robs_of_their_meaning():
    state = State(data="upload").put(**ON_PENGUINS, test_file=File("cd", 5, "b.csv"), k=9)
    assert state.changed(seed=1, k=3).table == state.table
    assert (state.changed(y="year").get("point"), state.changed(label="island").get("cutoff")) == (None, None)
    assert (state.changed(sheet="2").get("features"), state.changed(sheet="2").get("point")) == (None, None)
    replaced = state.changed(file=File("ef", 1, "c.csv"))
    assert (replaced.table, replaced.get("k")) == (State().table, 9)
    assert state.changed(data="iris").changed(data="upload") == state
