"""Ask what the file cannot say. Every question has the same look, and each answer is one click."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import streamlit as st

from knn_core.dataset import Dataset
from knn_core.errors import counted, quoted
from knn_core.origin.questions import Question
from pages.ui import controls, state
from pages.ui.lab import Lab
from pages.ui.panels.tables import show_columns
from pages.ui.text import literal

_FIRST_ROWS = 8


def about_label(lab: Lab) -> None:
    """Ask which column is the label, in place of the results, and show the first rows to judge by."""
    origin = lab.table.origin
    if not (question := origin.label_question):
        return
    with st.container(key="notices"):
        _ask(question, [quoted(answer.text, 30) for answer in question.answers[:-1]], remark="")
    table = origin.whole.table if origin.whole else origin.table
    first_rows = table.subset(np.arange(min(len(table), _FIRST_ROWS)))
    offered = [answer.options.get("label") for answer in question.answers]
    order = sorted(table.names, key=lambda name: name not in offered) if len(table.names) > _FIRST_ROWS else table.names
    show_columns({name: first_rows.column(name) for name in order}, "The first rows of the table", as_written=True)
    st.caption(f"These are the first of {counted(len(table), 'row')}. Any other column can be chosen above.")


def about_data(dataset: Dataset) -> None:
    """Ask the first open question. The next one takes its place, so that the results stay in view."""
    if questions := dataset.origin.questions:
        more = f"{counted(len(questions) - 1, 'more question')} will follow." if len(questions) > 1 else ""
        _ask(questions[0], [], more, label=dataset.target.name)


def answer_button(text: str, options: Mapping[str, Any], label: str | None = None, **style: Any) -> None:
    """Draw a button that adds reading options.

    `label` is held fixed, because the answer changes what was guessed from.
    """

    def add(_: None) -> None:
        if "label" in options or "task" in options:
            state.change(**options)
            return
        answered = state.current().table.reading.answered(options)
        state.change(**{name: value for name, value in vars(answered).items() if name != "label"})
        if label and "decimal" in options:
            state.update(lambda now: now.put(label=label))

    press, now = state.on_this_table(add), state.current()
    name = f"{style.pop('name', 'answer')}-{state.short_hash(options, now.data, now.file)}"
    controls.button(literal(text), name, lambda: press(None), **style)


def _ask(question: Question, titles: list[str], remark: str, label: str | None = None) -> None:
    """Draw a question with a button for each answer. `titles` replace the words on the first buttons."""
    with st.container(horizontal=True, vertical_alignment="center", gap="xsmall", key="question"):
        st.markdown(f":material/help: {literal(question.text)} {remark}", width="content")
        with st.container(horizontal=True, gap="xsmall", width="content"):
            for place, answer in enumerate(question.answers):
                answer_button(titles[place] if place < len(titles) else answer.text, answer.options, label)
