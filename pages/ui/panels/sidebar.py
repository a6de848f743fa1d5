"""The controls that every page shares."""

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from knn_core.settings import DECLARED, MAX_K, MAX_SEED
from knn_core.splits.plan import GROUP, LAST
from knn_core.tables.synthetic import GENERATED
from knn_core.tasks.targets import SIMILAR
from pages.ui import controls, state
from pages.ui.choices import K_STOPS, UPLOAD, State
from pages.ui.lab import Lab
from pages.ui.panels import reading, uploads

_PLACED_BY_HAND = ("k", "train_share", "seed", "scale", "by", "balance", "cutoff")


def draw(lab: Lab, has_settings: bool) -> None:
    now = lab.state
    with st.sidebar, st.container(key="controls" if has_settings else "hidden-controls"):
        _data(now)
        by_slot, balance_slot = _settings(now)
    if not has_settings:
        st.sidebar.caption("Lessons bring their own data and settings.")
        return
    # These must wait for the table to be read.
    if now.settings.split in (GROUP, LAST) or now.settings.by:
        with by_slot:
            reading.by_picker(lab)
    if not reading.readable_table(lab) or "balance" in lab.task.controls:
        with balance_slot:
            controls.draw("balance")


def _data(now: State) -> None:
    controls.draw("data")
    with st.container(key="slot-shape"):
        if now.data in GENERATED:
            controls.draw("size")
            controls.draw("noise")
    uploads.inlet("file", "Upload a table", show_file=now.data == UPLOAD)
    with (
        st.container(key="test-file" if now.data == UPLOAD and now.file else "hidden-test-file"),
        st.expander("Separate test file", expanded=now.table.test_file is not None),
    ):
        uploads.inlet("test_file", "Test file")


def _settings(now: State) -> tuple[DeltaGenerator, DeltaGenerator]:
    """Draw the settings, and return the empty slots for `by` and `balance`.

    K, the split and Normalize are in view. Every other declared setting gets a control under Advanced.
    """
    has_test_file = now.table.test_file is not None or now.table.has_saved_test
    has_no_split, seed = has_test_file or now.table.reading.task == SIMILAR, now.controls.seed
    with st.container(key="pinned"):
        _k_slider(now.controls.k)
    _training_share(now, disabled=has_no_split)
    controls.draw("normalize")
    controls.button(
        f"Reshuffle · seed {seed}",
        "reshuffle",
        lambda: state.change(seed=(state.current().controls.seed + 1) % (MAX_SEED + 1)),
        icon=":material/shuffle:",
        disabled=has_no_split,
        width="stretch",
    )
    with st.expander("Advanced"):
        # It stays empty. If it showed K, a late answer would replace it while the visitor is typing.
        key = state.report(state.renewed_key("typed k"), _take_typed_k)
        why = "The slider skips some values above 20. Here you can type any of them."
        st.number_input("Exact K", 1, MAX_K, None, key=key, help=why, placeholder=f"1 to {MAX_K}")
        scales = {value: title for value, title in (DECLARED["scale"].choices or {}).items() if value != "none"}
        controls.select(DECLARED["scale"].title, scales, now.controls.scale, "scale", disabled=not now.normalize)
        for name in DECLARED:
            if name not in _PLACED_BY_HAND and now.applies(name):
                controls.draw(name)
            if name == "split":
                by_slot = st.container(key="slot-by")
            if name == "balance":
                balance_slot = st.container(key="slot-balance")
        key = state.control("seed", seed, lambda chosen: state.change(seed=chosen))
        st.number_input(DECLARED["seed"].title, 0, MAX_SEED, seed, key=key)
    return by_slot, balance_slot


def _k_slider(k: int) -> None:
    """Draw the slider for K.

    A K that was typed, linked or applied gets a stop of its own, which stays while the slider is moved.
    """
    key = state.control("k", k, lambda chosen: state.change(k=min(chosen, MAX_K)), is_slider=True)
    stops = sorted({*K_STOPS, state.first_value(key), k})
    st.select_slider(DECLARED["k"].title, stops, k, key=key, help=DECLARED["k"].help)


def _take_typed_k(k: int | None) -> None:
    if k is not None:
        state.change(k=k)
        state.renew("typed k")


def _training_share(now: State, disabled: bool) -> None:
    """Draw the slider for the training share, in percent.

    A saved run may hold a share that lies between the steps, or beyond the ends.
    """
    declared, percent = DECLARED["train_share"], min(max(round(100 * now.controls.train_share), 1), 99)
    least, most, step = (round(100 * part) for part in declared.span or ())
    if percent not in range(least, most + 1, step):
        least, most, step = 1, 99, 1
    key = state.control("share", percent, lambda chosen: state.change(train_share=chosen / 100), is_slider=True)
    st.slider(declared.title, least, most, percent, step, "%d%%", disabled=disabled, key=key)
