"""The current run to take away: as a saved run, a report, its test rows, Python and a command."""

from dataclasses import replace

import streamlit as st

from knn_core.analysis.export import as_command, as_python, as_saved_run
from knn_core.analysis.predict import tested_rows_csv
from knn_core.errors import KNNLabError
from pages.ui.controls import download
from pages.ui.figures.base import Figure
from pages.ui.figures.scores import validation_figure
from pages.ui.lab import Lab
from pages.ui.panels import curves
from pages.ui.panels.scene import Scene
from pages.ui.report import Report
from pages.ui.source import RUN_FILE


def draw(lab: Lab) -> None:
    source, settings = lab.source, lab.settings
    name, reading = source.as_arguments(lab.table)
    python = as_python(name, reading, settings, lab.scores)
    buttons = st.container(horizontal=True)
    st.code(python, "python", wrap_lines=True)
    st.code(as_command(name, reading, settings, lab.table.origin.settings), "bash", wrap_lines=True)
    if lab.state.private:
        holds = "the run, once you have saved it again" if source.is_an_edited_run else "your file"
        st.caption(f"Run either in the folder that holds {holds}.")
    with buttons:
        download(
            "Save the run",
            lab.later("run", lambda: as_saved_run(replace(source.run(), settings=settings), lab.table)),
            RUN_FILE,
        )
        download("Every test row", lab.later("rows", lambda: tested_rows_csv(lab.fitted.at(lab.k))), "test-rows.csv")
    report = _report(lab, python)
    with buttons:
        download("Download the report", report.html, "knn-report.html")


def _report(lab: Lab, python: str) -> Report:
    scores, scene = lab.scores, Scene.usual(lab)
    figures: list[Figure] = [
        scene.picture(lab.k),
        curves.against_k(lab, lab.k),
        lab.task.outcome_figure(scores),
        *lab.task.report_figures(lab),
    ]
    try:
        validation = lab.validation()
        validation_note = repr(validation) if validation else "Cross-validation was not run."
    except KNNLabError as error:
        validation, validation_note = None, str(error)
    if validation:
        figures.append(validation_figure(validation, lab.k))
    else:
        st.caption("The report includes the cross-validation once it has run.")
    origin = lab.dataset.origin
    notes = " ".join(scene.small_print()), validation_note
    return Report(
        lab.source.title,
        lab.dataset.label,
        lab.settings,
        origin.test_name,
        scores,
        lab.task.report_details(scores),
        figures,
        *notes,
        origin.remarks,
        python,
    )
