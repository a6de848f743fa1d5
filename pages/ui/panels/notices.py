"""What a visitor must know before trusting the numbers on a page."""

import streamlit as st

from knn_core.errors import counted, quoted
from pages.ui.server.cached import Lab
from pages.ui.source import UPLOAD
from pages.ui.text import literal


def lowered_k(lab: Lab) -> None:
    if lab.k < lab.wanted.k:
        st.info(f"K is {lab.k}, not {lab.wanted.k}: there are only {counted(lab.k, 'training row')}.")


def draw(lab: Lab, k_too: bool = True) -> None:
    """Always one container, so that the charts below keep their zoom when a notice comes or goes."""
    dataset = lab.dataset
    with st.container(key="notices"):
        for warning in dataset.origin.warnings:
            st.warning(literal(warning))
        if k_too:
            lowered_k(lab)
        if lab.source.name == UPLOAD:
            changes = len(dataset.origin.left_out) + len(dataset.origin.notes)
            more = f" See Data for {counted(changes, 'note')} on what was changed or left out." if changes else ""
            features = counted(len(dataset.features), "feature")
            features += f", tested on {quoted(lab.source.test_file.name)}" if lab.source.test_file else ""
            st.caption(
                literal(f"Predicting {quoted(dataset.label)} from {features}.{more} A link does not carry your file.")
            )
