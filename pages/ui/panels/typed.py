"""Type one row of values."""

import streamlit as st

from knn_core.analysis.predict import Predictions
from knn_core.arrays import Floats
from knn_core.experiment import Experiment
from knn_core.tables.matching import typed_row
from pages.ui.server.cached import Lab
from pages.ui.text import literal

_MOST_BOXES = 32


def typed_values(lab: Lab, experiment: Experiment) -> Floats:
    """(1, features). It starts as a typical row, and a box left empty counts as a gap."""
    features, data = experiment.dataset.features, hash((lab.source.identity, experiment.dataset.features))
    typical = experiment.encoder.fills.tolist()
    typed: dict[str, str | float | None] = {}
    if len(features) > _MOST_BOXES:
        start = [
            f.categories[int(fill)] if f.categories else f"{fill:.10g}"
            for f, fill in zip(features, typical, strict=True)
        ]
        table = {"Feature": [feature.name for feature in features], "Value": start}
        edited = st.data_editor(
            table,
            disabled=["Feature"],
            hide_index=True,
            height=250,
            key=f"typed {data}",
            alt="A value for each feature",
        )
        return typed_row(dict(zip(edited["Feature"], edited["Value"], strict=True)), experiment.dataset)
    with st.grid(6, min_column_width=150):
        for feature, fill in zip(features, typical, strict=True):
            label, key = literal(feature.name), f"typed {data} {feature.name}"
            if feature.categories:
                typed[feature.name] = st.selectbox(
                    label, feature.categories, int(fill), key=key, persist_state="session"
                )
            else:
                typed[feature.name] = st.number_input(
                    label, value=float(f"{fill:.12g}"), format="%g", key=key, persist_state="session"
                )
    return typed_row(typed, experiment.dataset)


def warn_if_far(result: Predictions) -> None:
    with st.container():
        if result.far[0]:
            st.warning("This row is far from all the training data, so the prediction is little more than a guess.")
