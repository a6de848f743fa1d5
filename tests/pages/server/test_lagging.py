"""A browser on a slow line sends the values of widgets that the server has since changed or removed."""

import pytest

from knn_core.tables.samples import bundled_file
from pages.ui.server.budget import Turn
from pages.ui.server.jobs import Job
from pages.ui.server.visitors import Interest, Visitor
from tests.support.servers import serve
from tests.support.visitor import visiting

pytestmark = [pytest.mark.server, pytest.mark.slow]


@pytest.fixture(scope="module")
def server():
    with serve() as running:
        yield running


def shown_k(visitor):
    slider = next(element for _, element in visitor.elements if getattr(element, "label", None) == "K")
    return int(slider.options[int(slider.default[0])])


def test_an_old_value_does_not_undo_a_button(server):
    with visiting(server) as visitor:
        visitor.query = "data=Iris"
        visitor.page = "choose_k"
        visitor.run()
        visitor.set("K", 60)
        visitor.run()
        use = next(button.label for kind, button in visitor.elements if kind == "button" and "Use K" in button.label)
        visitor.run(click=use)
        visitor.run()  # still says 60
        assert f"Use K = {shown_k(visitor)}" == use


def test_a_label_does_not_follow_the_visitor_to_the_next_table(server):
    with visiting(server) as visitor:
        visitor.run()
        visitor.upload(bundled_file("penguins").read_bytes())
        visitor.run()
        visitor.set("Label", "sex")
        visitor.run()
        visitor.set("Data", "Wine")
        visitor.run()
        visitor.run()  # still says sex
        assert (visitor.alerts(), "of 54" in str(visitor.board["layers"])) == ([], True)


def test_an_old_address_does_not_undo_a_run_of_changes(server):
    with visiting(server) as visitor:
        visitor.query = "data=Iris"
        visitor.run()
        for k in range(6, 14):
            visitor.set("K", k)
            visitor.run()
            assert shown_k(visitor) == k


def test_an_earlier_rerun_that_ends_late_leaves_the_later_ones_job_alone():
    visitor, (earlier, later) = Visitor(), (Job(key, Turn()) for key in ("earlier", "later"))
    for job in (earlier, later):
        visitor.follow("sweep", Interest(job, lambda _: True))
    visitor.finished("sweep", earlier)
    assert visitor.follows("later")
    visitor.finished("sweep", later)
    assert not visitor.follows("later")
