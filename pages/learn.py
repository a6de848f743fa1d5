"""Eight short lessons: a question, a live picture, and a takeaway."""

import streamlit as st

from pages.ui.lessons import judging, nearness
from pages.ui.navigation import current_lab
from pages.ui.widgets import choice

LESSONS = {
    1: ("How does KNN make one prediction?", nearness.one_prediction),
    2: ("How large should K be?", judging.bias_and_variance),
    3: ("Why normalize?", nearness.why_normalize),
    4: ("What does “near” mean?", nearness.what_near_means),
    5: ("Do more features help?", nearness.curse_of_dimensionality),
    6: ("When does a good score mislead?", judging.misleading_scores),
    7: ("Must we measure every row?", nearness.searching_faster),
    8: ("How well does KNN tell forged banknotes?", judging.classic_experiment),
}


def start_afresh() -> None:
    for name in ("query", "sample"):
        st.query_params.pop(name, None)


current_lab()
with st.container(horizontal=True, vertical_alignment="center"):
    heading = st.container()
    number = choice("Lesson", list(LESSONS), "lesson", start_afresh)
question, lesson = LESSONS[number]
heading.title(question, anchor=False)
takeaway = lesson()
st.container(key="takeaway").markdown(takeaway)
st.caption("Lessons bring their own data and settings; the sidebar is for the other pages.")
