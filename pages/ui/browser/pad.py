"""A square to draw in."""

from collections.abc import Callable

from pages.ui import state
from pages.ui.browser.assets import component

_HTML = '<svg class="knn-pad" viewBox="0 0 100 100" role="img" aria-label="A square to draw in"><path/></svg>'


def pad(path: str, on_stroke: Callable[[str], None]) -> None:
    """The drawing is an SVG path, which is reported whole after each stroke."""

    def hear() -> None:
        if isinstance(drawn := (state.value_of("pad") or {}).get("drawn"), str):
            on_stroke(drawn)

    component("pad", _HTML)(data={"path": path}, key="pad", on_drawn_change=hear)
