"""What is on screen is true after any gesture, however quick the hand and however slow the line."""

import base64
import io
import random
import re
from urllib.parse import parse_qs, urlparse

import numpy as np
import pytest
from PIL import Image

from benchmarks.datasets import measurements_csv
from knn_core import Settings, evaluate, load_table
from knn_core.analysis.probe import probe
from knn_core.analysis.regions import PAIR, make_view, regions
from knn_core.experiment import Experiment
from pages.ui.choices import K_STOPS
from pages.ui.link import from_link
from tests.support.browsing import (
    REGIONS,
    assert_panels_show,
    back,
    chart_at,
    choose,
    click,
    downloaded,
    drag_k,
    open_advanced,
    picked,
    pixel,
    plot,
    settle,
    shown_k,
    slider,
    text,
    upload,
    wait_until_live,
)

pytestmark = [pytest.mark.server, pytest.mark.slow]

# Notes everything that the board shows without saying that it is waiting, with what the sidebar says at that moment.
_RECORD = """() => {
  window.seen = new Set();
  const look = () => {
    const board = document.querySelector('.knn-board[aria-busy=false]');
    if (board) seen.add(JSON.stringify([
      Number(document.querySelector('.st-key-pinned input').ariaValueText),
      document.querySelector('input[aria-label=Normalize]').checked,
      board.querySelector('.knn-detail').textContent,
      ...[...board.querySelectorAll('.knn-chart')].map((chart) => chart.dataset.drawn),
    ]));
    requestAnimationFrame(look);
  };
  look();
}"""


def address(page):
    return parse_qs(urlparse(page.url).query)


def status(page):
    return page.locator(".knn-status").text_content()


def score(data, settings):
    scores = evaluate(data, settings)
    return {
        "results": [{"k": settings.k, "correct": scores.correct, "total": scores.total, "accuracy": scores.accuracy}]
    }


def toggle_normalize(page):
    page.get_by_text("Normalize", exact=True).click()


def zoom(page, corner, opposite):
    page.mouse.move(*pixel(page, *corner))
    page.mouse.down()
    page.mouse.move(*pixel(page, *opposite), steps=4)
    page.mouse.up()


def test_a_drag_that_returns_to_where_it_began_shows_that_k(visit):
    page = visit("?data=Moons&shade=true&k=30")
    wait_until_live(page)
    before = text(page)
    drag_k(page, 10, release=False)
    assert "K = 10" in text(page)
    page.mouse.up()
    drag_k(page, 30)
    drag_k(page, 10, 30)
    settle(page)
    assert text(page) == before
    assert_panels_show(page, score("moons", Settings(30)))


def test_a_k_beyond_the_frames_gets_its_own_score(visit):
    page = visit("?data=XOR&shade=true")
    wait_until_live(page)
    drag_k(page, 50)
    settle(page)
    assert_panels_show(page, score("xor", Settings(50)))
    open_advanced(page)
    page.get_by_role("spinbutton", name="Exact K").fill("55")
    page.keyboard.press("Enter")
    settle(page)
    assert ("113 of 120" in text(page), shown_k(page), address(page)["k"]) == (True, 55, ["55"])
    assert "94.2%" in plot(page, "regions", "plot.layout.title.text")


def test_frames_of_the_setting_before_are_not_shown_while_the_server_catches_up(visit, relay):
    page = visit("?k=25", url=relay.url)
    wait_until_live(page)
    relay.slow_down(0.5, 0.5)
    toggle_normalize(page)
    page.locator(".knn-board[aria-busy=true]").wait_for(state="attached")
    page.evaluate(_RECORD)
    drag_k(page, 20, 35)
    settle(page)
    assert_panels_show(page, score("banknote", Settings(35, scale="none")))
    seen = page.evaluate("[...seen].map((json) => JSON.parse(json))")
    assert seen
    for k, is_normalized, headline, picture, curve, table in seen:
        correct = f"{evaluate('banknote', Settings(k, scale='none')).correct} of 412"
        assert (is_normalized, headline) == (False, correct)
        assert (f"K = {k}." in picture, f"K = {k}:" in curve, correct in table) == (True, True, True)


@pytest.mark.parametrize("is_large", [False, True])
def test_where_k_cannot_follow_the_board_visibly_waits(visit, tmp_path, is_large):
    page = visit("?data=Moons&shade=true")
    if is_large:
        upload(page, measurements_csv(tmp_path / "large.csv", 6000, 2))
    drag_k(page, 40, release=False)
    page.wait_for_function("getComputedStyle(document.querySelector('.knn-headline')).opacity < 0.5")
    assert status(page) == "Let go of the slider to see K = 40."
    page.mouse.up()
    settle(page)
    assert (status(page), "K = 40." in text(page)) == ("", True)


def test_the_vote_follows_k_whatever_the_classes_are_called(visit, saved):
    rows = "".join(f"{row % 11}.5,{row % 7}.5,type:{'AB'[row % 2]}\n" for row in range(77))
    page = visit()
    upload(page, saved(f"u,v,class\n{rows}".encode()))
    page.mouse.click(*pixel(page, 5, 3))
    wait_until_live(page)
    drag_k(page, 9, release=False)
    vote = page.locator(".knn-detail").last.inner_text()
    counts = re.fullmatch(r"([\d.]+) for “type:[AB]”, ([\d.]+) for “type:[AB]”", vote).groups()
    assert sum(map(float, counts)) == pytest.approx(9, abs=0.02)
    page.mouse.up()
    settle(page)
    assert page.locator(".knn-detail").last.inner_text() == vote


def test_a_dropped_point_fetches_no_picture(visit):
    page, received = visit(), []
    wait_until_live(page)
    session = page.context.new_cdp_session(page)
    session.on("Network.webSocketFrameReceived", lambda frame: received.append(frame["response"]["payloadData"]))
    session.send("Network.enable")
    page.mouse.click(*pixel(page, 0, 0))
    wait_until_live(page)
    assert sum(base64.b64decode(message).count(b"image/png") for message in received) == 1  # the answer's own


def test_every_quick_point_and_undo_counts(visit, relay):
    page = visit("?data=Draw+your+own", url=relay.url)
    relay.slow_down()
    places = [pixel(page, 0.5 + 0.45 * number, 1 + number % 8) for number in range(20)]
    pens = "AAABBBAABBBAAABBABAB"
    for place, pen in zip(places, pens, strict=True):
        page.get_by_role("radio", name=pen, exact=True).click()
        page.mouse.click(*place)
    settle(page)
    assert [line[-1] for line in downloaded(page, "CSV").decode().split()[1:]] == list(pens)
    for _ in range(8):
        page.get_by_role("button", name="Undo").click()
    settle(page)
    assert [line[-1] for line in downloaded(page, "CSV").decode().split()[1:]] == list(pens[:12])


def test_a_brisk_drag_in_a_lesson_ends_in_the_address(visit, relay):
    page = visit("learn?lesson=2&show=Every+K", url=relay.url)
    relay.slow_down()
    box = slider(page, "K in the picture").bounding_box()
    for start, end in ((0, 24), (24, 3), (3, 19)):
        x, y = (lambda frame: box["x"] + 8 + (box["width"] - 16) * frame / 24), box["y"] + box["height"] / 2
        page.mouse.move(x(start), y)
        page.mouse.down()
        page.mouse.move(x(end), y, steps=20)
        page.mouse.up()
    settle(page)
    assert page.locator(".gtitle").first.text_content().startswith("K = 100:")
    assert visit(page.url.split("/", 3)[3]).locator(".gtitle").first.text_content().startswith("K = 100:")


@pytest.mark.parametrize("waits", [True, False])
def test_back_undoes_one_of_three_quick_gestures(visit, relay, waits):
    page = visit(url=relay.url)
    choose(page, "Data", "Moons")
    relay.slow_down(1, 1)
    zoom(page, (-0.5, 1), (1.5, -0.3))
    page.mouse.click(*pixel(page, 0.5, 0.25))
    drag_k(page, 12)
    if waits:
        settle(page)
        assert {"zoom", "point", "k"} <= address(page).keys()
    for left in ({"zoom", "point"}, {"zoom"}, set()):
        back(page)
        assert address(page).keys() & {"zoom", "point", "k"} == left
        assert (shown_k(page), "Your point" in text(page)) == (5, "point" in left)
    assert address(page) == {"data": ["Moons"]}


@pytest.mark.parametrize("seed", range(4))
def test_a_hasty_random_walk_on_a_slow_line_ends_true_and_loses_nothing(visit, relay, seed):
    rng, page = random.Random(seed), visit("?data=Moons", {"viewport": {"width": 1366, "height": 1200}}, relay.url)
    open_advanced(page)
    relay.slow_down(seed=seed)
    wanted = {"k": 5, "seed": 0, "normalize": True, "train_share": 0.7, "metric": "euclidean", "point": None}

    def drag():
        aim = rng.choice([k for k in K_STOPS if k not in (wanted["k"], shown_k(page))])
        drag_k(page, rng.choice(K_STOPS), aim, release=False)
        # The stops are a few pixels apart, so a hand can miss by one. What counts is the K that it lets go of.
        wanted["k"] = shown_k(page)
        page.mouse.up()

    def tap_curve():
        wanted["k"] = rng.choice([2, 3, 7, 10])
        height = plot(page, "accuracy", "(plot.layout.yaxis.range[0] + plot.layout.yaxis.range[1]) / 2")
        page.mouse.click(*pixel(page, wanted["k"], height, chart_at("accuracy")))

    def tap_picture():
        wanted["point"] = rng.uniform(-0.5, 1.5), rng.uniform(-0.2, 0.8)
        page.mouse.click(*pixel(page, *wanted["point"]))

    def reshuffle():
        wanted["seed"] += 1
        page.get_by_role("button", name="Reshuffle").click()

    def normalize():
        wanted["normalize"] = not wanted["normalize"]
        toggle_normalize(page)

    def lower_share():
        wanted["train_share"] = max(round(wanted["train_share"] - 0.05, 2), 0.1)
        slider(page, "Training share").press("ArrowLeft")

    def change_metric():
        wanted["metric"] = rng.choice([name for name in ("euclidean", "manhattan") if name != wanted["metric"]])
        choose(page, "Metric", wanted["metric"].title(), wait=False)

    moves = [drag, drag, drag, tap_curve, tap_picture, tap_picture, reshuffle, normalize, change_metric]
    for _ in range(3):
        for move in [*rng.choices(moves, k=9), lower_share]:
            move()
        settle(page)
        linked = from_link(address(page))
        assert {name: linked.get(name) for name in wanted} == wanted | {
            "point": pytest.approx(wanted["point"], abs=0.03)
        }
        sidebar = page.get_by_test_id("stSidebar").inner_text()
        assert (shown_k(page), picked(page, "Metric").lower()) == (wanted["k"], wanted["metric"])
        assert (f"seed {wanted['seed']}" in sidebar, f"{wanted['train_share']:.0%}" in sidebar) == (True, True)
        assert page.get_by_role("switch", name="Normalize").is_checked() == wanted["normalize"]

        settings = linked.settings
        picture = assert_panels_show(page, score("moons", settings))
        view = make_view(Experiment(load_table("moons"), settings), PAIR, (0, 1))
        pixels = np.array(Image.open(io.BytesIO(base64.b64decode(picture.split(",")[1]))))
        assert np.array_equal(pixels[::-1], regions(view, settings.k).classes)
        if wanted["point"]:
            assert f"{probe(view, settings.k, linked.table.point).explanation.tally.max():.3g} for" in text(page)


def test_a_drag_goes_on_when_a_late_answer_replaces_the_slider(visit, relay):
    page = visit("?data=Moons", url=relay.url)
    relay.slow_down(0.5, 0.5)
    page.mouse.click(*pixel(page, 10, 0.9, chart_at("accuracy")))
    drag_k(page, 15, release=False)
    page.wait_for_url("**k=10")
    settle(page)
    assert (shown_k(page), "K = 15." in text(page)) == (15, True)
    page.mouse.up()
    settle(page)
    assert address(page)["k"] == ["15"]


def test_quick_presses_of_any_button_all_count(visit, relay):
    page = visit("learn", url=relay.url)
    relay.slow_down()
    for _ in range(4):
        page.get_by_role("button", name="Next").click()
    settle(page)
    assert address(page) == {"lesson": ["5"]}
    click(page, "Playground", "link")
    assert (address(page), page.locator(f"{REGIONS} image").count()) == ({"lesson": ["5"]}, 1)


def test_the_last_of_several_quick_tabs_is_the_one_shown(visit, relay):
    page = visit("evaluate?data=Moons", url=relay.url)
    relay.slow_down(0.4, 0.4)
    for names in (("Curves", "Classes"), ("Curves", "Features", "Take it away")):
        for name in names:
            page.get_by_role("tab", name=name).click()
        settle(page)
        assert page.get_by_role("tab", selected=True).all_inner_texts() == [names[-1]]
        assert from_link(address(page)).get("tab") == names[-1]


def test_a_button_pressed_right_after_a_drag_has_the_last_word(visit, relay):
    page = visit("choose_k?data=Moons", url=relay.url)
    best = page.get_by_role("button", name="Use K =")
    wanted = int(best.inner_text().split()[-1])
    relay.slow_down(0.4, 0.4)
    drag_k(page, 30)
    best.click()
    settle(page)
    assert shown_k(page) == wanted


def test_a_quick_back_undoes_only_the_last_gesture(visit, relay):
    page = visit("?data=Moons", url=relay.url)
    click(page, "Evaluate", "link")
    relay.slow_down(0.4, 0.4)
    page.get_by_role("button", name="Reshuffle").click()
    page.evaluate("history.back()")
    settle(page)
    assert (urlparse(page.url).path, address(page)) == ("/evaluate", {"data": ["Moons"]})
    assert "seed 0" in page.get_by_test_id("stSidebar").inner_text()


def test_a_late_answer_does_not_disturb_a_k_that_is_being_typed(visit, relay):
    page = visit("?data=Moons", url=relay.url)
    open_advanced(page)
    relay.slow_down(0.25, 0.25)
    drag_k(page, 12)
    page.get_by_role("spinbutton", name="Exact K").click()
    page.keyboard.type("37", delay=700)
    page.keyboard.press("Enter")
    settle(page)
    assert (shown_k(page), address(page)["k"]) == (37, ["37"])


def test_a_mistake_ticked_right_after_a_drag_is_explained(visit, relay):
    page = visit("evaluate?data=Moons&k=1", {"viewport": {"width": 1366, "height": 1200}}, relay.url)
    box = page.get_by_test_id("stDataFrame").last.bounding_box()
    relay.slow_down(0.4, 0.4)
    drag_k(page, 40)
    page.mouse.click(box["x"] + 16, box["y"] + 52, delay=50)
    page.wait_for_url("**/explain?**")
    settle(page)
    assert (shown_k(page), "row" in address(page)) == (40, True)


def test_an_upload_that_an_outage_cuts_off_is_sent_again(visit, relay, tmp_path):
    page = visit("?data=Moons", url=relay.url)
    relay.slow_down(0.4, 0.4)
    page.locator("input[type=file]").first.set_input_files(measurements_csv(tmp_path / "cut.csv", 100, 3))
    page.wait_for_timeout(500)
    with relay.outage():
        page.wait_for_timeout(2000)
    relay.slow_down(0, 0)
    page.get_by_text("of 30", exact=False).first.wait_for(timeout=90_000)
    assert "cut.csv" in page.get_by_test_id("stSidebar").inner_text()
