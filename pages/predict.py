"""Labels for new rows, typed or from a file."""

import streamlit as st

from knn_core.errors import counted, quoted
from knn_core.tables.limits import dashboard_limits
from knn_core.tables.load import load_new_rows
from pages.ui import text
from pages.ui.browser.chart import chart
from pages.ui.figures.scores import class_bars
from pages.ui.navigation import current_lab
from pages.ui.panels import notices
from pages.ui.panels.tables import show_columns
from pages.ui.panels.typed import typed_values, warn_if_far
from pages.ui.widgets import download

PREVIEW_ROWS = 500

lab = current_lab()
notices.draw(lab)
dataset, predictor = lab.dataset, lab.predictor
settings = predictor.experiment.settings
st.caption(f"This model is trained on all {len(dataset):,} labelled rows, test rows included, with K = {settings.k}.")
typed, uploaded = st.tabs(["Type a row", "Upload a file"], key="predict_from", on_change="rerun")

with typed:
    result = predictor.predict(typed_values(lab, predictor.experiment))
    st.header(text.literal(f"Predicted {quoted(result.labels[0])}"), anchor=False)
    warn_if_far(result)
    chart(class_bars(dataset.classes, result.shares[0], "Share of the vote", ".0%"), "vote")

with uploaded:
    file = st.file_uploader("New rows, with the same columns as the training data", key="new_file")
    if file and uploaded.open:
        mine, content = lab.with_file(file), file.getvalue()
        rows = mine.get(
            ("new rows",), "Reading the file", lambda _: load_new_rows(content, dataset, dashboard_limits())
        )
        results = mine.on_request(
            f"Predict {counted(len(rows.values), 'row')}",
            predictor.experiment.seconds(len(rows.values), settings.k),
            ("predictions", settings.k),
            lambda progress: predictor.predict(rows.values, rows, progress),
        )
        if results:
            download("Download predictions", results.csv, "predictions.csv", "primary")
            count, far = counted(len(results.winners), "row"), int(results.far.sum())
            text.bullets([f"{count} predicted; {far:,} far from all training data.", *results.notes])
            columns = list(results.columns().items())
            inputs = len(rows.table.names)
            preview = {name: cells[:PREVIEW_ROWS] for name, cells in columns[inputs:] + columns[:inputs]}
            show_columns(preview, "The predictions beside the new rows")
            if len(results.winners) > PREVIEW_ROWS:
                st.caption(f"The first {PREVIEW_ROWS} rows; the download has them all.")
