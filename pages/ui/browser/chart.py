"""Put a figure on the page, and hear of taps and zooms on it."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from pages.ui import state
from pages.ui.browser.assets import component
from pages.ui.figures.base import INK, PAPER, Figure, Spec, to_json

_PLOT = '<div class="knn-chart" role="figure"></div>'
_PLAYER = (
    '<div class="knn-player"><button>Play</button><input type="range" min="0" aria-label="K in the picture"></div>'
)
_THEME_COLOURS = {INK: "--st-text-color", PAPER: "--st-background-color"}


class Tap(NamedTuple):
    """A click or a touch, in the units of the chart's axes."""

    x: float
    y: float
    pen: str | None = None  # the class that was chosen for drawing at that moment


@dataclass(frozen=True)
class Chart:
    """A figure with its size and the functions that hear of gestures on it."""

    figure: Figure
    name: str  # a late gesture goes to the chart of this name, so a chart with other axes needs another
    height: int | str | None = None  # pixels, or a CSS length
    on_tap: Callable[[Tap], None] | None = None
    zoom: Sequence[float] | None = None
    on_zoom: Callable[[list[float] | None], None] | None = None

    def data(self) -> Spec:
        """Return the data that static/plots.js draws from."""
        figure = self.figure
        return figure_data(figure.traces, figure.layout, figure.alt) | {
            "hasToolbar": figure.is_zoomable,
            "height": self.height if isinstance(self.height, str) else f"{self.height or figure.height}px",
            "colours": _THEME_COLOURS,
            "heard": state.gestures_heard(),
            "tapTarget": state.listen_on_table(f"tap {self.name}", self._hear_tap) if self.on_tap else None,
            "zoomTarget": state.listen_on_table(f"zoom {self.name}", self._hear_zoom) if self.on_zoom else None,
            "zoom": self.zoom,
        }

    def _hear_tap(self, value: object) -> None:
        match value:
            case {"x": int(x) | float(x), "y": int(y) | float(y), "pen": str() | None as pen} if self.on_tap:
                self.on_tap(Tap(float(x), float(y), pen))

    def _hear_zoom(self, value: object) -> None:
        match value:
            case None if self.on_zoom:
                self.on_zoom(None)
            case list(ends) if self.on_zoom and len(ends) == 4 and all(isinstance(end, int | float) for end in ends):
                self.on_zoom([float(end) for end in ends])


def figure_data(traces: Sequence[Spec], layout: Spec, alt: str) -> Spec:
    """Return a figure, or a part of one, as the browser takes it."""
    return {"traces": [to_json(trace) for trace in traces], "layouts": [to_json(layout)], "alt": alt}


def chart(
    figure: Figure, key: str, height: int | str | None = None, on_tap: Callable[[Tap], None] | None = None
) -> None:
    """Draw a figure on the page. `height` is in pixels, or a CSS length."""
    component("chart", _PLOT)(data=Chart(figure, key, height, on_tap).data(), key=f"chart-{key}")


def player(figure: Figure, key: str, height: str, frame: int, on_frame: Callable[[int], None]) -> None:
    """Draw a figure with a slider and a Play button for its frames. `on_frame` hears where they come to rest."""

    def hear(number: object) -> None:
        if isinstance(number, int) and 0 <= number < len(figure.frames):
            on_frame(number)

    data = {
        "chart": Chart(figure, key, f"calc({height} - 3rem)").data(),
        "frames": [{"name": name, "layout": to_json(layout)} for name, layout in figure.frames.items()],
        "frame": frame,
        "target": state.listen(f"frame {key}", hear, is_slider=True),
    }
    component("player", _PLOT + _PLAYER)(data=data, key=f"chart-{key}")
