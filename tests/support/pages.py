"""Looking at a page that AppTest has run."""

import base64
import contextlib
import io
import json

import plotly.graph_objects as go
from PIL import Image

from knn_core.origin.options import SEPARATORS
from knn_core.tasks.targets import TASKS
from pages.ui.browser.board import Headline
from pages.ui.choices import DECLARATIONS


def healthy(app):
    assert not app.exception, [error.stack_trace for error in app.exception]
    return app


def components(app):
    """The data of each component, by its key."""
    sent = [element.proto for element in app.get("bidi_component")]
    return {proto.id.split("-", 2)[-1]: json.loads(proto.json) for proto in sent if proto.json}


def frames(app):
    """The frame of each layer of the Playground's board."""
    return [json.loads(frame) for frame in components(app).get("board", {}).get("layers", {}).values()]


def headline(app):
    return [Headline(**line) for frame in frames(app) for line in frame["headline"]]


def figures(app):
    """Each chart as a Plotly figure, which checks it against Plotly's schema."""
    sent, found = components(app), {}
    charts = {key.removeprefix("chart-"): [data.get("chart", data)] for key, data in sent.items() if "chart-" in key}
    for key, base in sent.get("board", {}).get("charts", {}).items():
        charts[key] = [base, *(frame["charts"][key] for frame in frames(app) if key in frame["charts"])]
    for key, pieces in charts.items():
        assert len("".join(piece["alt"] for piece in pieces)) > 15
        layout = {
            name: part for piece in pieces for text in piece["layouts"] for name, part in json.loads(text).items()
        }
        found[key] = go.Figure([json.loads(trace) for piece in pieces for trace in piece["traces"]], layout)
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
    return next(widget for widget in (*app.slider, *app.select_slider) if widget.label == label)


def words(app):
    drawn = [part.value for part in (*app.markdown, *app.caption, *app.success, *app.warning, *app.info, *app.error)]
    on_board = [line for frame in frames(app) for line in (*frame["notes"], *frame["smallPrint"])]
    return " ".join([*drawn, *on_board, components(app).get("board", {}).get("hint", "")])
