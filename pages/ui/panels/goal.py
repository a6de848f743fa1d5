"""The line above the results that says what is predicted from what. Every part of it can be changed in place."""

import streamlit as st

from knn_core.dataset import Dataset
from knn_core.errors import counted, quoted
from knn_core.tables.formats.pictures import RAW_PIXELS_NOTE
from knn_core.tasks.targets import CLASSIFICATION, REGRESSION, SIMILAR
from pages.ui import controls, state
from pages.ui.lab import Lab
from pages.ui.panels import reading
from pages.ui.text import literal

_NOTHING = ""
_MOST_LISTED = 40  # with more columns, the picker starts empty and takes the few that are wanted


def draw(lab: Lab) -> None:
    """Draw the line, even when the table cannot be used as it is, since another choice may fix that."""
    if not (names := reading.outline(lab).names):
        return
    table = reading.readable_table(lab)
    label = _label(lab, table)
    with st.container(horizontal=True, vertical_alignment="center", gap="xsmall", key="goal"):
        st.markdown("Predict", width="content")
        titles = dict(zip(names, names, strict=True)) | {_NOTHING: "Nothing: find similar rows"}
        options = {"label_visibility": "collapsed", "placeholder": "Choose a column", "width": 230}
        controls.select("Label", titles, label, reading.key_for(lab, "label"), _choose_label, **options)
        if label is None:
            return
        st.markdown("from" if label else "by", width="content")
        features = counted(len(table.features), "feature") if table else "these features"
        with st.popover(features, key=reading.key_for(lab, "features popover")):
            feature_picker(lab)
            _other_roles(lab, table, label)
        if table and lab.source.files:
            st.caption(literal(_remarks(table)), width="stretch")


def feature_picker(lab: Lab) -> None:
    table = reading.readable_table(lab)
    label, chosen = _label(lab, table), lab.state.table.reading
    names = [name for name in reading.outline(lab).names if name != label]
    is_long = len(names) > _MOST_LISTED
    if is_long or chosen.features:
        used = [name for name in names if name in (chosen.features or ()) and name not in chosen.drop]
    elif usual := table or reading.readable_table(reading.without_column_edits(lab)):
        in_table = {feature.name for feature in usual.features} | set(chosen.keep)
        used = [name for name in names if name in in_table and name not in chosen.drop]
    else:
        used = []

    def choose(picked: list[str]) -> None:
        """Apply the picked features. The picker may be a step behind, so it is compared with what it last reported."""
        nonlocal used
        if is_long or (chosen.features and picked):
            state.change(features=tuple(picked) or None, drop=(), keep=())
        else:
            reading.use_columns([name for name in picked if name not in used], is_used=True)
            reading.use_columns([name for name in used if name not in picked], is_used=False)
        used = picked

    key = state.control(
        reading.key_for(lab, f"features {label}"), used, state.on_this_table(choose), ignores_order=True
    )
    hint = "Type to use only some" if is_long else "Choose at least one"
    st.multiselect("Features", names, used, placeholder=hint, key=key, width=420)


def _other_roles(lab: Lab, table: Dataset | None, label: str) -> None:
    if label:

        def choose_task(task: str | None) -> None:
            state.update(lambda now: now.put(label=label).changed(task=task))

        tasks = {CLASSIFICATION: "Classes", REGRESSION: "A number"}
        task = table.task if table else lab.state.table.reading.task
        controls.select("The label holds", tasks, task, reading.key_for(lab, "task"), choose_task)
    if table and not table.origin.thumbnails:
        titles = {_NOTHING: "Their numbers"} | {name: name for name in table.origin.table.names if name != label}
        key, naming = reading.key_for(lab, f"names {label}"), table.origin.name_column or _NOTHING
        controls.select("Rows are called by", titles, naming, key, lambda name: state.change(names=name))


def _choose_label(name: str | None) -> None:
    if name:
        state.change(label=name, task=None)
    elif name == _NOTHING:
        state.change(task=SIMILAR)


def _label(lab: Lab, table: Dataset | None) -> str | None:
    """Return the label's name. It is empty if there is to be no label, and None while that is not settled."""
    if lab.state.table.reading.task == SIMILAR:
        return _NOTHING
    table = table or reading.readable_table(reading.without_column_edits(lab))
    if table is None or table.origin.label_question:
        return lab.state.table.reading.label
    return table.target.name


def _remarks(table: Dataset) -> str:
    origin, said = table.origin, []
    if origin.test_table:
        said.append(f"The model is tested on {quoted(origin.test_name)}.")
    if origin.thumbnails:
        said.append(RAW_PIXELS_NOTE)
    if changes := len(origin.left_out) + len(origin.notes):
        said.append(f"See Data for {counted(changes, 'note')} on what was changed or left out.")
    return " ".join(said)
