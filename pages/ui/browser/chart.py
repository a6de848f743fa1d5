"""Put a figure on the page."""

from collections.abc import Callable, Sequence

from pages.ui import state
from pages.ui.browser.assets import component
from pages.ui.figures.base import INK, PAPER, Figure, to_json

_HTML = '<div class="knn-chart" role="figure"></div>'
_THEME_COLOURS = {INK: "--st-text-color", PAPER: "--st-background-color"}


def changing_part(figure: Figure) -> dict[str, object]:
    """What the browser needs to turn a chart of another K into this one."""
    traces = [to_json(trace) for trace in figure.traces[figure.steady :]]
    return {"steady": figure.steady, "traces": traces, "layout": to_json(figure.layout), "alt": figure.alt}


def chart(
    figure: Figure,
    key: str,
    height: int | str | None = None,
    on_tap: Callable[[float, float], None] | None = None,
    zoom: Sequence[float] | None = None,
    on_zoom: Callable[[list[float] | None], None] | None = None,
    frame: int = 0,
    on_frame: Callable[[int], None] | None = None,
) -> None:
    """`height` is pixels or a CSS length. The functions hear of a click, a zoom or a frame before the page reruns."""
    key = f"chart-{key}"

    def hear() -> None:
        match (state.value_of(key) or {}).get("news"):
            case {"tap": [x, y]} if on_tap:
                on_tap(float(x), float(y))
            case {"zoom": box} if on_zoom:
                on_zoom(box and [float(end) for end in box])
            case {"frame": int(number)} if on_frame:
                on_frame(number)

    data = {
        "traces": [to_json(trace) for trace in figure.traces],
        "layout": to_json(figure.layout),
        "frames": to_json(figure.frames),
        "config": figure.config,
        "alt": figure.alt,
        "height": height if isinstance(height, str) else f"{height or figure.height}px",
        "taps": on_tap is not None,
        "zoom": zoom,
        "frame": frame,
        "colours": _THEME_COLOURS,
    }
    component("chart", _HTML, needs=("preview.js",))(data=data, key=key, on_news_change=hear)
