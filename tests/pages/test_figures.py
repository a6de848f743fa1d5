import numpy as np

from knn_core.tables.limits import HOSTED
from pages.ui.figures.base import colour, marker
from tests.support.files import (
    odd_tables,
    table_csv,
)
from tests.support.pages import figures, picture_of


def test_classes_1_2_10_are_three_equal_cells_even_when_one_is_absent_from_the_test_rows(visit):
    rows = {"x": [*np.arange(10) / 10, *np.arange(10) / 10 + 5, 20.5], "c": [2] * 10 + [1] * 10 + [10]}
    figure = figures(visit(file=table_csv(rows)))["confusion"]
    for side in (figure.layout.xaxis, figure.layout.yaxis):
        assert (side.tickvals, side.ticktext) == ((0, 1, 2), ("1", "2", "10"))
    assert (figure.layout.yaxis.autorange, figure.layout.yaxis.title.text) == ("reversed", "true")
    assert np.array(figure.data[0].customdata).sum(axis=1).tolist()[2] == 0


def test_unequal_axes_keep_their_units_and_the_pixel_count(visit):
    rng = np.random.default_rng(0)
    rows = {
        "pay": [15_000, 150_000, *rng.integers(15_000, 150_000, 40)],
        "age": [18, 60, *rng.integers(18, 60, 40)],
        "c": ["a", "b"] * 21,
    }
    figure = figures(visit(file=table_csv(rows)))["regions"]
    assert picture_of(figure).size == (512, 512)
    np.testing.assert_allclose([figure.layout.xaxis.range, figure.layout.yaxis.range], [[8250, 156_750], [15.9, 62.1]])


def test_26_classes_have_distinct_colours_that_match_their_regions(visit):
    figure = figures(visit(file=odd_tables()["26 classes"]))["regions"]
    palette = bytes(picture_of(figure).getpalette())
    assert [trace.marker.color for trace in figure.data[:26]] == [
        f"#{palette[3 * n : 3 * n + 3].hex()}" for n in range(26)
    ]
    assert len({colour(number) for number in range(HOSTED.classes)}) == HOSTED.classes
    assert len({marker(number, 5)["symbol"] for number in range(10)}) == 10
