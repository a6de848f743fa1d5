"""Predicted against actual, and the neighbours behind any one prediction."""

import numpy as np
import streamlit as st

from knn_core.splits.plan import random_sample
from knn_core.tasks.number_results import Errors
from pages.ui import state
from pages.ui.browser.chart import Tap, chart
from pages.ui.figures.numbers import MOST_DOTS, fit_figure
from pages.ui.lab import Lab
from pages.ui.panels import explanation, picture
from pages.ui.text import literal


def draw(lab: Lab) -> None:
    errors = lab.sweep.errors(lab.k)
    numbers = lab.dataset.origin.row_numbers[lab.experiment.test]
    row = lab.state.table.row
    chosen = int(np.argmax(numbers == row) if row in numbers else lab.sweep.worst_first(lab.k)[0])
    chart(fit_figure(errors, chosen), "fit", 340, lambda tap: state.change(row=int(numbers[tapped(errors, tap)])))
    st.caption(
        literal(f"The mean absolute error is {errors.written(errors.mae)}. Click a point to see its neighbours.")
    )
    explanation.of_row(lab, int(lab.experiment.test[chosen]))


def tapped(errors: Errors, tap: Tap) -> int:
    """Return the place among the test rows of the drawn point nearest to a click."""
    shown = random_sample(np.arange(errors.total), MOST_DOTS)
    return int(shown[picture.nearest_spot(np.c_[errors.truth, errors.predicted][shown], tap)])
