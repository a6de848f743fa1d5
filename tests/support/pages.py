"""Looking at a page that AppTest has run."""

import base64
import contextlib
import io
import json

import plotly.graph_objects as go
from PIL import Image

from knn_core.dataset import TASKS
from knn_core.tables.options import SEPARATORS
from pages.ui.choices import DECLARATIONS


def healthy(app):
    assert not app.exception, [error.stack_trace for error in app.exception]
    return app


def figures(app):
    """Each chart as a Plotly figure, which checks it against Plotly's schema."""
    found = {}
    for element in app.get("bidi_component"):
        if "chart-" not in element.proto.id:
            continue
        data = json.loads(element.proto.json)
        assert len(data["alt"]) > 15
        parts = [json.loads(trace) for trace in data["traces"]], json.loads(data["layout"]), json.loads(data["frames"])
        found[element.proto.id.split("chart-")[-1]] = go.Figure(*parts)
    return found


def option_value(widget, label):
    """AppTest lists a widget's options by their labels, but sets them by value."""
    declared = [value for entry in DECLARATIONS.values() for value in entry.choices or ()]
    numbers = [*range(5000), *((a, b) for a in range(26) for b in range(26))]
    for value in [label, *declared, *TASKS, "", *SEPARATORS.values(), ".", True, False, *numbers]:
        with contextlib.suppress(LookupError, TypeError):
            if str(widget.format_func(value)) == label:
                return value
    raise AssertionError(f"no value of {widget.label!r} has the label {label!r}")


def picture_of(figure):
    return Image.open(io.BytesIO(base64.b64decode(figure.layout.images[0].source.split(",")[1])))


def give(app, content, which=0, name="table.csv"):
    """Upload a file: 0 is the table and 1 the test file."""
    return healthy(app.sidebar.file_uploader[which].set_value((name, content, "text/csv")).run())


def chosen(app):
    return app.session_state.session.state


def choose(app, **values):
    app.session_state.session.state = chosen(app).changed(**values)
    return healthy(app.run())


def press(app, label):
    return healthy(next(button for button in app.button if button.label.startswith(label)).click().run())


def box(app, label):
    return next(widget for widget in reversed(app.selectbox) if widget.label == label)


def slider(app, label):
    return next(widget for widget in app.slider if widget.label == label)


def words(app):
    return " ".join(
        part.value for part in (*app.markdown, *app.caption, *app.success, *app.warning, *app.info, *app.error)
    )
