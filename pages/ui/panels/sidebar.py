"""The controls that every page shares: widgets in, a Lab out."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

import streamlit as st

from knn_core.settings import DECLARED, Settings
from knn_core.tables.synthetic import DEFAULT_NOISE, DEFAULT_SIZE, SHAPES
from pages.ui import link
from pages.ui.browser import assets
from pages.ui.panels import reading
from pages.ui.server import jobs
from pages.ui.server.cached import Lab
from pages.ui.source import DRAWING, TITLES, UPLOAD, Source

_LINKED: dict[str, Any] = {"bind": "query-params"}
_SEEDS = range(1000)


def draw() -> None:
    st.logo(assets.LOGO, icon_image=assets.ICON, size="large")
    jobs.reserve_bar()
    with st.sidebar:
        source = _source()
        if "lab" not in st.session_state:
            link.adopt(source)
        else:
            _follow_change_of_data(st.session_state.lab.source, source)
        source = replace(source, options=source.options | st.session_state.get("reading", {}))
        label_slot = st.container() if source.file else None
        settings = _settings(has_test_file=source.test_file is not None)
    st.session_state.lab = lab = Lab.of(source, settings)
    if label_slot:
        with label_slot:
            reading.label_picker(lab, "sidebar")
    link.update(lab)


def apply(settings: Settings) -> None:
    """For a button's callback: set the widgets to these settings."""
    st.session_state.update(
        k=settings.k, metric=settings.metric, weights=settings.weights, normalize=settings.scale != "none"
    )
    if settings.scale != "none":
        st.session_state.scale = settings.scale


def _source() -> Source:
    name = _choice("Data", TITLES, "data", on_change=_forget_axes)
    options: dict[str, Any] = {}
    if name in SHAPES:
        options["size"] = st.slider("Rows", 20, 2000, DEFAULT_SIZE, 20, key="size", **_LINKED)
        options["noise"] = st.slider("Noise", 0.0, 1.0, DEFAULT_NOISE, 0.05, key="noise", **_LINKED)
    # An uploader that is not drawn loses its file, so both are always there, if only folded away.
    file = st.file_uploader("Upload a table", key="file", on_change=_use_upload, label_visibility="collapsed")
    with (
        st.container(key="test-file" if name == UPLOAD and file else "hidden-test-file"),
        st.expander("Separate test file", expanded=bool(st.session_state.get("test_file"))),
    ):
        test_file = st.file_uploader("Test file", key="test_file", label_visibility="collapsed")
    if name == UPLOAD:
        return Source(name, options, file, test_file if file else None)
    return Source(name, options, points=tuple(st.session_state.get("drawn", ())) if name == DRAWING else ())


def _settings(has_test_file: bool) -> Settings:
    """K, the split and Normalize are in view. Every other declared setting gets a control under Advanced."""
    chosen = {"k": _control("k")}
    share = DECLARED["train_share"]
    least, most, step, start = (round(100 * part) for part in (*(share.span or ()), share.default))
    percent = st.slider(share.title, least, most, start, step, "%d%%", key="share", disabled=has_test_file, **_LINKED)
    chosen["train_share"] = percent / 100
    normalize = st.toggle("Normalize", True, key="normalize", help="Put all features on one scale.", **_LINKED)
    reshuffle = st.container()
    with st.expander("Advanced"):
        for name, declared in DECLARED.items():
            is_needed = declared.needs is None or chosen[declared.needs[0]] == declared.needs[1]
            if name not in (*chosen, "seed") and is_needed:
                chosen[name] = _control(name, disabled=name == "scale" and not normalize)
        chosen["seed"] = st.selectbox(DECLARED["seed"].title, _SEEDS, key="seed", **_LINKED)
    reshuffle.button(
        f"Reshuffle · seed {chosen['seed']}",
        icon=":material/shuffle:",
        key="reshuffle",
        on_click=_next_seed,
        disabled=has_test_file,
        width="stretch",
    )
    if not normalize:
        chosen["scale"] = "none"
    return Settings(**chosen)


def _control(name: str, disabled: bool = False) -> Any:
    declared = DECLARED[name]
    if declared.choices:
        titles = {value: title for value, title in declared.choices.items() if (name, value) != ("scale", "none")}
        return _choice(declared.title, titles, name, help=declared.help, disabled=disabled)
    if declared.span:
        least, most, step = declared.span
        start = declared.suggested or declared.default
        return st.slider(declared.title, least, most, start, step, key=name, help=declared.help, **_LINKED)
    return st.toggle(declared.title, declared.default, key=name, help=declared.help, **_LINKED)


def _choice(label: str, titles: Mapping[str, str], key: str, **more: Any) -> str:
    return str(st.selectbox(label, list(titles), format_func=titles.__getitem__, key=key, **_LINKED, **more))


def _next_seed() -> None:
    st.session_state.seed = (st.session_state.seed + 1) % len(_SEEDS)


def _use_upload() -> None:
    if st.session_state.file:
        st.session_state.data = UPLOAD
        _forget_axes()


def _forget_axes() -> None:
    st.session_state.update(x=None, y=None)


def _follow_change_of_data(before: Source, now: Source) -> None:
    """Choices about one table mean nothing for the next, but wait for its return. The Back button changes data too."""
    old, new = ((source.name, source.file and source.file.file_id) for source in (before, now))
    if old != new:
        readings = st.session_state.setdefault("readings", {})
        readings[old] = st.session_state.get("reading", {})
        for key in ("point", "row", "cell", "last_good_reading"):
            st.session_state.pop(key, None)
        st.session_state.reading = readings.pop(new, {})
