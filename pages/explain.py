"""Why a test row gets its answer, and which rows are most like any row."""

from pages.ui import controls
from pages.ui.navigation import current_lab
from pages.ui.panels import explanation, notices, similar

lab = current_lab()
notices.draw(lab, split_too=lab.state.display.explain == "why")
tab, container = controls.tabs("explain", controls.titles_of("explain", lab.task.explain_tabs))
with container:
    if tab == "similar":
        similar.draw(lab)
    else:
        explanation.of_row(lab, explanation.pick_test_row(lab))
