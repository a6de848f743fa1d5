"""Type one row, and see its neighbours and vote."""

from typing import Any

import streamlit as st

from knn_core.arrays import Floats
from knn_core.experiment import Experiment
from knn_core.tables.matching import as_typed, typed_row
from pages.ui import controls, state
from pages.ui.lab import Lab
from pages.ui.panels import explanation
from pages.ui.text import literal

_MOST_BOXES = 32


def draw(lab: Lab) -> None:
    predictor = lab.predictor
    values = _typed_values(lab, predictor.experiment)
    with st.container(key="notices-far"):
        if predictor.predict(values).far[0]:
            st.warning("This row is far from all the training data, so the prediction is little more than a guess.")
    explanation.of_values(lab, predictor.experiment, predictor.experiment.settings.k, values)


def _typed_values(lab: Lab, experiment: Experiment) -> Floats:
    """Draw the boxes, and return their values with shape (1, features).

    They start as a typical row, and an empty box counts as a missing value.
    """
    features, fills = experiment.dataset.features, experiment.encoder.imputed_values.tolist()
    own = _as_dict(lab.state.table.typed)
    texts = {f.name: own.get(f.name, as_typed(f, fill)) for f, fill in zip(features, fills, strict=True)}
    stem = f"typed {hash((lab.source.identity, features))}"
    if len(features) > _MOST_BOXES:
        _as_table(texts, stem)
    else:
        with st.grid(6, min_column_width=150):
            for feature in features:
                _as_box(
                    feature.name, feature.categories or feature.levels, texts[feature.name], f"{stem} {feature.name}"
                )
    return typed_row(texts, experiment.dataset)


def _as_box(name: str, categories: tuple[str, ...] | None, text: str, key: str) -> None:
    if categories:
        controls.select(
            literal(name), dict(zip(categories, categories, strict=True)), text, key, lambda new: _type({name: new})
        )
    else:
        key = state.control(key, text, state.on_this_table(lambda new: _type({name: new})))
        st.text_input(literal(name), text, max_chars=60, key=key)


def _as_table(texts: dict[str, str], stem: str) -> None:
    names = list(texts)

    def edited(edits: Any) -> dict[str, str]:
        return {names[int(line)]: edit["Value"] or "" for line, edit in (edits or {}).get("edited_rows", {}).items()}

    if not edited(state.value_of(state.renewed_key(stem))).items() <= texts.items():  # Back has outdated them
        state.renew(stem)
    st.data_editor(
        {"Feature": names, "Value": list(texts.values())},
        disabled=["Feature"],
        hide_index=True,
        height=250,
        alt="A value for each feature",
        key=state.report(state.renewed_key(stem), state.on_this_table(lambda edits: _type(edited(edits)))),
    )


def _type(texts: dict[str, str]) -> None:
    typed = _as_dict(state.current().table.typed) | {name: text or "" for name, text in texts.items()}
    state.change(typed=tuple(part for pair in typed.items() for part in pair))


def _as_dict(typed: tuple[str, ...]) -> dict[str, str]:
    return dict(zip(typed[::2], typed[1::2], strict=False))
