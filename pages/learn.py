"""Nine short lessons: a question, a live picture, and a takeaway."""

from functools import partial

import streamlit as st

from pages.ui import controls, state
from pages.ui.choices import LESSONS as NAMES
from pages.ui.lessons import judging, nearness
from pages.ui.navigation import current_lab

LESSONS = {
    1: ("How does KNN make one prediction?", nearness.one_prediction),
    2: ("How large should K be?", judging.bias_and_variance),
    3: ("Why normalize?", nearness.why_normalize),
    4: ("What does “near” mean?", nearness.what_near_means),
    5: ("Do more features help?", nearness.curse_of_dimensionality),
    6: ("When does a good score mislead?", judging.misleading_scores),
    7: ("Must we measure every row?", nearness.searching_faster),
    8: ("How well does KNN tell forged banknotes?", judging.classic_experiment),
    9: ("Can neighbours predict a number?", judging.predicting_a_number),
}


def turn_page(step: int) -> None:
    if (wanted := state.current().learning.lesson + step) in LESSONS:
        state.change(lesson=wanted)


number = current_lab().state.learning.lesson
with st.container(horizontal=True, vertical_alignment="center"):
    heading = st.container(width="stretch")
    with st.container(horizontal=True, wrap=False, width="content", gap="xsmall", key="lessons"):
        for label, step in (("Previous", -1), ("Next", 1)):
            controls.button(label, label, partial(turn_page, step), disabled=number + step not in LESSONS)
            if step < 0:
                titles = {at: f"{at}. {name}" for at, name in NAMES.items()}
                controls.select("Lesson", titles, number, "lesson", width=230, label_visibility="collapsed")
question, lesson = LESSONS[number]
heading.title(question, anchor=False)
takeaway = lesson()
st.container(key="takeaway").markdown(takeaway)
