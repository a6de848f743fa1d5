"""The controls that every page shares: widgets in, a Lab out."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

import streamlit as st

from knn_core.settings import MAX_K, Settings
from knn_core.tables.synthetic import DEFAULT_NOISE, DEFAULT_SIZE, SHAPES
from pages.ui import assets, jobs, link, reading
from pages.ui.cached import Lab
from pages.ui.source import DRAWING, TITLES, UPLOAD, Source

# A link stores these labels, so changing one breaks links already handed out.
SCALES = {"zscore": "Z-score", "minmax": "Min-max", "whiten": "Whitening"}
METRICS = {name: name.title() for name in ("euclidean", "manhattan", "chebyshev", "minkowski", "cosine")}
WEIGHTS = {"uniform": "Uniform", "distance": "Distance", "squared": "Squared"}
TIES = {"shared": "Shared", "nearest": "Nearest", "first_seen": "First seen", "smallest": "Smallest"}

_DEFAULT = Settings()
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
    k = st.slider("K", 1, MAX_K, _DEFAULT.k, key="k", help="How many neighbours vote.", **_LINKED)
    percent = round(_DEFAULT.train_share * 100)
    percent = st.slider("Training share", 10, 95, percent, 5, "%d%%", key="share", disabled=has_test_file, **_LINKED)
    normalize = st.toggle("Normalize", True, key="normalize", help="Put all features on one scale.", **_LINKED)
    reshuffle = st.container()
    with st.expander("Advanced"):
        metric = _choice("Metric", METRICS, "metric")
        p = st.slider("Power p", 1.0, 10.0, 3.0, 0.5, key="p", **_LINKED) if metric == "minkowski" else _DEFAULT.p
        weights = _choice("Weights", WEIGHTS, "weights", help="Equal votes, 1/distance or 1/distance².")
        ties = _choice("Ties", TIES, "ties", help="With Shared, the order of the rows cannot change a result.")
        scale = _choice("Scaling", SCALES, "scale", disabled=not normalize)
        balance = st.toggle("Balance classes", key="balance", help="Weigh votes against class size.", **_LINKED)
        seed = st.selectbox("Seed", _SEEDS, key="seed", **_LINKED)
    reshuffle.button(
        f"Reshuffle · seed {seed}",
        icon=":material/shuffle:",
        key="reshuffle",
        on_click=_next_seed,
        disabled=has_test_file,
        width="stretch",
    )
    return Settings(k, percent / 100, seed, scale if normalize else "none", metric, p, weights, ties, balance)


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
