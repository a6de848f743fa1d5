"""A file of new rows, and its predictions."""

import streamlit as st

from knn_core.analysis.predict import Predictions, Predictor
from knn_core.errors import KNNLabError, counted
from knn_core.tables.limits import dashboard_limits
from knn_core.tables.load import load_new_rows
from knn_core.tables.options import FILE_OPTIONS
from pages.ui import text
from pages.ui.choices import File
from pages.ui.controls import download
from pages.ui.lab import EVERY_SETTING, THE_PLAN, Lab
from pages.ui.panels import notices, reading, uploads
from pages.ui.panels.tables import show_columns

_PREVIEW_ROWS = 500


def draw(lab: Lab, predictor: Predictor) -> None:
    uploads.inlet("new_file", "New rows, with the same columns as the training data", show_label=True)
    if not (file := lab.state.table.new_file):
        return
    results_slot = st.container()
    with st.expander("Change how the new rows are read"):
        reading.file_controls(lab, "new_file")
    with results_slot:
        try:
            if results := _predictions(lab, predictor, file):
                _show(results)
        except KNNLabError as error:
            notices.problem(lab, error)


def _predictions(lab: Lab, predictor: Predictor, file: File) -> Predictions | None:
    content, model = lab.source.content(file), predictor.experiment
    options = {option: lab.state.get(f"new_{option}") for option in FILE_OPTIONS}
    rows = lab.get(
        ("new rows", *options.values()),
        "Reading the file",
        lambda _: load_new_rows(content, model.dataset, dashboard_limits(), **options),
        THE_PLAN,
        file,
    )
    return lab.on_request(
        ("predictions", *options.values()),
        f"Predict {counted(len(rows.values), 'row')}",
        model.seconds(len(rows.values), model.settings.k),
        lambda progress: predictor.predict(rows.values, rows, progress),
        EVERY_SETTING,
        file,
    )


def _show(results: Predictions) -> None:
    assert results.rows is not None
    with st.container(horizontal=True):
        download("Download predictions", results.csv, "predictions.csv", "primary")
        download("As Excel", results.xlsx, "predictions.xlsx")
    count, far = counted(len(results.winners), "row"), int(results.far.sum())
    text.bullets([f"{count} predicted; {far:,} far from all training data.", *results.notes])
    columns, inputs = list(results.columns().items()), len(results.rows.table.names)
    preview = {name: cells[:_PREVIEW_ROWS] for name, cells in columns[inputs:] + columns[:inputs]}
    show_columns(preview, "The predictions beside the new rows")
    if len(results.winners) > _PREVIEW_ROWS:
        st.caption(f"The first {_PREVIEW_ROWS} rows; the download has them all.")
