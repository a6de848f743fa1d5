"""Looking at a page that AppTest has run."""

import base64
import contextlib
import io
import json

import plotly.graph_objects as go
from PIL import Image

from knn_core.settings import DECLARED
from pages.ui.source import TITLES


def healthy(app):
    assert not app.exception, [error.stack_trace for error in app.exception]
    return app


def figures(app):
    """Each chart as a Plotly figure, which checks it against Plotly's schema."""
    found = {}
    for element in app.get("bidi_component"):
        data = json.loads(element.proto.json)
        assert len(data["alt"]) > 15
        parts = [json.loads(trace) for trace in data["traces"]], json.loads(data["layout"]), json.loads(data["frames"])
        found[element.proto.id.split("chart-")[-1]] = go.Figure(*parts)
    return found


def option_value(widget, label):
    """AppTest lists a widget's options by their labels, but sets them by value."""
    declared = [value for setting in DECLARED.values() for value in setting.choices or ()]
    names = [label, *declared, *TITLES, "pair", "slice", "components", "loo", "accuracy", "balanced"]
    for value in [*range(5000), *names, *((a, b) for a in range(26) for b in range(26))]:
        with contextlib.suppress(LookupError, TypeError):
            if str(widget.format_func(value)) == label:
                return value
    raise AssertionError(f"no value of {widget.label!r} has the label {label!r}")


def picture_of(figure):
    return Image.open(io.BytesIO(base64.b64decode(figure.layout.images[0].source.split(",")[1])))
