"""K follows the slider, and the picture can be used with a mouse or a finger, in light or dark."""

import base64
import io

import numpy as np
import pytest
from PIL import Image

from knn_core import Settings, load_table
from knn_core.analysis.probe import probe
from knn_core.analysis.regions import PAIR, make_view, regions
from knn_core.analysis.sweep import sweep
from knn_core.experiment import Experiment
from pages.ui.choices import K_STOPS
from tests.support.browsing import (
    LAPTOP,
    PHONE,
    REGIONS,
    choose,
    click,
    pixel,
    plot,
    settle,
    shown_k,
    slider,
    tap,
    text,
    wait_until_live,
)

pytestmark = pytest.mark.server

NARROW = PHONE | {"viewport": {"width": 360, "height": 740}}

_SHOWN = """() => {
  const [regions, accuracy, confusion] = ['regions', 'accuracy', 'confusion']
    .map((key) => document.querySelector(`[data-chart=${key}] .knn-chart`));
  return {
    picture: regions.querySelector('image').href.baseVal,
    halos: regions.querySelector('.shapelayer path').getAttribute('d').split('L').length - 1,
    neighbours: regions.data.filter((trace) => trace.marker?.line?.width === 1.5 && !trace.name).flatMap((t) => t.x),
    marker: accuracy.querySelector('.shape-label-text').textContent,
    confusion: confusion.data[0].customdata,
    headline: document.querySelector('.knn-headline').innerText,
  };
}"""


def ranges(page):
    return plot(page, "regions", "[...plot._fullLayout.xaxis.range, ...plot._fullLayout.yaxis.range]")


def test_a_drag_shows_the_cores_answer_at_every_k_before_it_is_let_go(visit):
    page = visit("?k=1&x=variance&y=skewness&point=0.5,2")
    experiment = Experiment(load_table("banknote"), Settings(100))
    view = make_view(experiment, PAIR, (0, 1))
    full, pictured = sweep(experiment), sweep(view.experiment)
    wait_until_live(page)
    track = page.get_by_test_id("stSlider").first.bounding_box()
    thumb = slider(page, "K").locator("../..").bounding_box()
    x, y, seen = thumb["x"] + thumb["width"] / 2, thumb["y"] + thumb["height"] / 2, set()
    page.mouse.move(x, y)
    page.mouse.down()
    for step in range(int(track["width"] / 2) + 5):
        page.mouse.move(x + 2 * step, y)
        if (k := shown_k(page)) in seen:
            continue
        seen.add(k)
        page.wait_for_function(
            f"""[...document.querySelectorAll('.knn-chart')].every((c) => c.dataset.drawn === c.ariaLabel)
            && document.querySelector('{REGIONS}').dataset.drawn.includes('K = {k}.')"""
        )
        shown, scores, vote = page.evaluate(_SHOWN), full.scores(k), probe(view, k, (0.5, 2)).explanation
        image = Image.open(io.BytesIO(base64.b64decode(shown["picture"].split(",")[1])))
        assert np.array_equal(np.array(image)[::-1], regions(view, k).classes)
        assert shown["halos"] == 412 - pictured.correct[k - 1]
        assert sorted(shown["neighbours"]) == sorted(view.spots[vote.rows, 0])
        assert (shown["marker"].split()[2], shown["confusion"]) == (str(k), scores.confusion.tolist())
        for words in (f"{scores.accuracy:.1%}", f"{scores.correct} of 412", f"{vote.tally.max():.3g} for"):
            assert words in shown["headline"]
    assert (seen, page.url.endswith("&k=1")) == (set(K_STOPS), True)
    page.mouse.up()
    settle(page)
    assert page.evaluate(_SHOWN) == shown
    assert "k=100" in page.url


def test_frames_of_other_settings_are_never_shown(visit):
    page = visit("?data=Iris")
    wait_until_live(page)
    choose(page, "Data", "Wine")
    slider(page, "K").focus()
    page.keyboard.down("ArrowRight")
    page.wait_for_timeout(100)
    assert "of 54" in text(page)
    assert "of 45" not in text(page)


def test_a_change_that_travels_with_a_request_for_frames_is_drawn(visit):
    page = visit("?data=Wine")
    wait_until_live(page)
    page.get_by_role("button", name="Reshuffle").click()
    # A request for frames sets a timer for its own retry. A click in that instant is sent together with it.
    page.get_by_role("button", name="seed 1").evaluate(
        """(button) => new Promise((resolve) => {
          const plainTimeout = window.setTimeout;
          window.setTimeout = (action, wait, ...rest) => {
            if (wait === 1500) {
              window.setTimeout = plainTimeout;
              resolve(button.click());
            }
            return plainTimeout(action, wait, ...rest);
          };
        })"""
    )
    page.get_by_role("button", name="seed 2").wait_for()


@pytest.mark.parametrize("k", [1, 2, 3, 20])
def test_a_tap_on_the_curve_sets_k_even_on_a_phone(visit, k):
    page, curve = visit("?data=Iris", NARROW), "[data-chart=accuracy] .knn-chart"
    page.locator(curve).scroll_into_view_if_needed()
    x, y = pixel(page, k, 0.95, curve)
    page.touchscreen.tap(x + 1, y)
    settle(page)
    assert plot(page, "accuracy", "plot.layout.shapes[0].x0") == k


def test_reset_axes_shows_all_of_this_sample(visit):
    page = visit()
    choose(page, "Data", "Moons")
    whole = ranges(page)
    for button in ("Zoom in", "Reset axes"):
        page.locator(REGIONS).hover()
        page.locator(f'{REGIONS} [data-title="{button}"]').click()
        settle(page)
        assert (ranges(page) == whole) == (button == "Reset axes")


def test_a_finger_moves_a_zoomed_picture(visit):
    page = visit("?data=Moons", NARROW)
    page.locator(f'{REGIONS} [data-title="Zoom in"]').tap()
    settle(page)
    before, (x, y) = ranges(page), pixel(page, 0.5, 0.25)
    finger = page.context.new_cdp_session(page)
    for kind, points in (("Start", [0]), ("Move", [30]), ("Move", [80]), ("End", [])):
        touches = [{"x": x + shift, "y": y} for shift in points]
        finger.send("Input.dispatchTouchEvent", {"type": f"touch{kind}", "touchPoints": touches})
    settle(page)
    assert ranges(page)[0] < before[0] - 0.2


def test_the_canvas_starts_empty_and_says_to_click(visit):
    page = visit()
    choose(page, "Data", "Draw your own")
    assert "Click to add a point" in page.locator(REGIONS).inner_text()
    assert not page.locator(f"{REGIONS} image").count()
    assert plot(page, "regions", "[...plot.querySelectorAll('.shapelayer path')].every((p) => !p.getTotalLength())")


def test_drawing_on_a_narrow_phone_is_steady(visit):
    page, places, colours = visit("?data=Draw+your+own", NARROW), [], set()
    for name in ("Clear", "CSV"):
        box = page.get_by_role("button", name=name).bounding_box()
        assert box["x"] + box["width"] <= 360
    for number, pen in enumerate("CCBBA", 1):
        click(page, pen, "radio")
        tap(page, 1.5 * number, 7)
        places.append(pixel(page, 5, 5))
        colours.add(plot(page, "regions", "plot.data.find((trace) => trace.name === 'C').marker.color"))
    assert np.ptp(places, axis=0).max() < 3
    assert len(colours) == 1


def test_undo_brings_back_a_cleared_drawing(visit):
    page = visit("?data=Draw+your+own")
    for number in range(3):
        tap(page, 2 + number, 5)
    click(page, "Clear")
    assert "with 0 points" in text(page)
    tap(page, 8, 8)
    for name in ("Clear", "Undo", "Undo", "Undo"):
        click(page, name)
    assert "with 3 points" in text(page)


def test_on_a_phone_k_is_in_reach_while_the_picture_is_in_view(visit):
    page = visit("?data=Moons", NARROW)
    page.touchscreen.tap(190, slider(page, "K").locator("../..").bounding_box()["y"] + 5)
    settle(page)
    assert 12 < plot(page, "accuracy", "plot.layout.shapes[0].x0") < 18
    page = visit("learn", NARROW)
    box = page.get_by_role("button", name="Next").bounding_box()
    assert box["x"] + box["width"] <= 360


def test_a_tooltip_is_readable_in_the_dark(visit):
    page, curve = visit("", LAPTOP | {"color_scheme": "dark"}), "[data-chart=accuracy] .knn-chart"
    page.mouse.move(*pixel(page, 10, 0.99, curve))
    ground, ink = (
        int(
            page.locator(f"{curve} .hoverlayer {part}")
            .first.evaluate("e => getComputedStyle(e).fill")[4:]
            .split(",")[0]
        )
        for part in ("rect.bg", ".legendtext")
    )
    assert ink - ground > 150


def test_a_new_sample_during_play_shows_its_own_regions(visit):
    page = visit("learn?lesson=2&show=Every+K")
    page.get_by_role("button", name="Play").click()
    page.wait_for_timeout(400)
    click(page, "New sample")
    page.wait_for_timeout(700)
    fresh = visit("learn?lesson=2&show=Every+K&sample=1")
    shown, own = (
        tab.locator(".knn-chart image").first.evaluate("image => image.href.baseVal") for tab in (page, fresh)
    )
    assert (shown, page.get_by_role("button", name="Play").count()) == (own, 1)
