"""The current run as Python, as a command, and as a report."""

import streamlit as st

from knn_core.analysis.export import as_command, as_python
from pages.ui.figures.scores import accuracy_figure, confusion_figure
from pages.ui.panels import picture
from pages.ui.report import Report
from pages.ui.server.cached import Lab
from pages.ui.widgets import download


def draw(lab: Lab) -> None:
    arguments = (*lab.source.as_arguments(lab.dataset), lab.settings)
    python, command = as_python(*arguments), as_command(*arguments)
    st.code(python, "python", wrap_lines=True)
    st.code(command, "bash", wrap_lines=True)
    if lab.source.private:
        st.caption("Run either in the folder that holds your file.")
    scores, view = lab.sweep.scores(lab.k), picture.default_view(lab)
    figures = [
        picture.figure(lab, *view),
        accuracy_figure(lab.sweep, lab.training_accuracy, lab.k),
        confusion_figure(scores),
    ]
    origin = lab.dataset.origin
    report = Report(
        lab.source.title,
        lab.dataset.label,
        lab.settings,
        scores,
        figures,
        picture.description(lab, *view),
        origin.remarks,
        python,
    )
    download("Download the report", report.html, "knn-report.html")
    st.caption("One HTML file that opens offline.")
