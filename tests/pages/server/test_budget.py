import random
import threading
import time
from concurrent.futures import ThreadPoolExecutor

import pytest

from knn_core.runtime.lazy import cached_property
from pages.ui.server.budget import Budget, Turn


class WouldWaitError(Exception):
    pass


def or_give_up(place):
    raise WouldWaitError(place)


def test_work_that_does_not_fit_waits_and_learns_its_place():
    budget, first = Budget(1000), Turn()
    budget.admit(first, 500, or_give_up)
    queued = threading.Event()
    with ThreadPoolExecutor() as pool:
        second = pool.submit(budget.admit, Turn(), 500, lambda _: queued.set())
        assert queued.wait(10)
        try:
            with pytest.raises(WouldWaitError, match="2"):
                budget.admit(Turn(), 10, or_give_up)
        finally:
            budget.leave(first)
        second.result(10)


def test_long_jobs_do_not_keep_short_ones_out():
    budget = Budget(1000)
    budget.admit(Turn(is_long=True), 250, or_give_up)
    with pytest.raises(WouldWaitError):
        budget.admit(Turn(is_long=True), 250, or_give_up)
    assert not budget.is_short_work_running
    budget.admit(Turn(), 250, or_give_up)
    assert budget.is_short_work_running


def test_files_are_refused_once_their_share_is_full():
    budget = Budget(1000)
    assert [budget.take_file(200), budget.take_file(200), budget.take_file(-200), budget.take_file(200)] == [1, 0, 1, 1]


def test_turns_that_grow_as_they_go_all_finish():
    budget = Budget(1000)

    def work(seed):
        rng, deadline = random.Random(seed), time.monotonic() + 30
        turn = Turn(is_long=seed % 5 == 0)
        for size in sorted(rng.sample(range(50, 600), 3)):
            budget.admit(turn, size, lambda place: time.monotonic() < deadline or or_give_up(place))
            time.sleep(0.001)
        budget.leave(turn)

    with ThreadPoolExecutor(30) as pool:
        list(pool.map(work, range(30)))
    budget.admit(Turn(), 600, or_give_up)  # all the room has been given back
    assert budget.room_for_results == 400


def test_one_visitors_slow_property_holds_up_nobody_elses():
    both_inside = threading.Barrier(2)

    class Slow:
        @cached_property
        def result(self):
            return both_inside.wait(10)

    with ThreadPoolExecutor(2) as pool:
        assert sorted(pool.map(lambda slow: slow.result, [Slow(), Slow()])) == [0, 1]
