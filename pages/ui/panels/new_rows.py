"""A file of new rows, and its predictions."""

from collections.abc import Callable

import streamlit as st

from knn_core.analysis.predict import Predictions
from knn_core.errors import KNNLabError, counted
from knn_core.runtime.parallel import Progress
from knn_core.tables.limits import dashboard_limits
from knn_core.tables.load import load_new_rows
from knn_core.tables.matching import NewRows
from pages.ui import text
from pages.ui.choices import File
from pages.ui.controls import download
from pages.ui.lab import EVERY_SETTING, THE_PLAN, Lab
from pages.ui.panels import explanation, notices, reading, uploads
from pages.ui.panels.tables import show_columns

_PREVIEW_ROWS = 500


def draw(lab: Lab) -> None:
    takes_pictures = lab.dataset.origin.thumbnails or lab.dataset.image_side
    title = (
        "A picture, a zip of pictures, or a table"
        if takes_pictures
        else "New rows, with the same columns as the training data"
    )
    uploads.inlet("new_file", title, show_label=True)
    if not (file := lab.state.table.new_file):
        return
    results_slot = st.container()
    with st.expander("Change how the new rows are read"):
        reading.file_controls(lab, "new_file", is_folded=False)
    with results_slot:
        try:
            _show(lab, file)
        except KNNLabError as error:
            notices.problem(lab, error)


def _show(lab: Lab, file: File) -> None:
    lab.source.held(file)
    options = lab.state.file_options("new_file")

    def read(_: Progress) -> NewRows:
        return load_new_rows(lab.source.content(file), lab.dataset, dashboard_limits(), **options.changed())

    def rows() -> NewRows:
        return lab.get(("new rows", options), "Reading the file", read, THE_PLAN, file=file)

    def predict(progress: Progress) -> Predictions:
        return lab.predictor.predict(rows().values, rows(), progress)

    def download_as(form: Callable[[Predictions], bytes]) -> Callable[[], bytes]:
        return lab.later(
            form.__name__, lambda: form(lab.get(what, "Predicting", predict, EVERY_SETTING, file=file)), file=file
        )

    what, size = ("predictions", options), len(rows().values)
    seconds = lab.experiment.seconds(size, lab.k)
    if not (
        results := lab.on_request(what, f"Predict {counted(size, 'row')}", seconds, predict, EVERY_SETTING, file=file)
    ):
        return
    assert results.rows is not None
    if len(results.rows.thumbnails) == 1:
        experiment = lab.predictor.experiment
        explanation.of_values(
            lab, experiment, experiment.settings.k, results.rows.values, own=results.rows.thumbnails[0]
        )
    with st.container(horizontal=True):
        download("Download predictions", download_as(Predictions.csv), "predictions.csv", "primary")
        download("As Excel", download_as(Predictions.xlsx), "predictions.xlsx")
    count, far = counted(len(results.answers), "row"), int(results.far.sum())
    text.bullets([f"{count} predicted; {far:,} far from all training data.", *results.notes])
    columns, inputs = list(results.columns(results.rows.decimal).items()), len(results.rows.table.names)
    preview = {name: cells[:_PREVIEW_ROWS] for name, cells in columns[inputs:] + columns[:inputs]}
    show_columns(preview, "The predictions beside the new rows", as_written=True)
    if len(results.answers) > _PREVIEW_ROWS:
        st.caption(f"The first {_PREVIEW_ROWS} rows; the download has them all.")
