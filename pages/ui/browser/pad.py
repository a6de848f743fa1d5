"""A square to draw in."""

from collections.abc import Callable

from pages.ui import state
from pages.ui.browser.assets import component

_HTML = '<svg class="knn-pad" viewBox="0 0 100 100" role="img" aria-label="A square to draw in"><path/></svg>'


def pad(path: str, on_stroke: Callable[[str], None]) -> None:
    """Show a drawing. The drawing and each new stroke are SVG paths."""

    def hear(stroke: object) -> None:
        if isinstance(stroke, str):
            on_stroke(stroke)

    data = {"path": path, "target": state.listen_on_table("pad", hear), "heard": state.gestures_heard()}
    component("pad", _HTML)(data=data, key="pad")
