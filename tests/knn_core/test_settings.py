from dataclasses import replace

import pytest

from knn_core import KNNLabError, Settings
from knn_core.cli.arguments import parse
from knn_core.settings import DECLARED


@pytest.mark.parametrize("name", [name for name, declared in DECLARED.items() if declared.choices])
def test_every_declared_choice_is_taken_by_the_command_and_no_other(name):
    for value in DECLARED[name].choices:
        assert getattr(parse(["evaluate", "iris", f"--{name}", value]), name) == value
        assert getattr(replace(Settings(), **{name: value}), name) == value
    with pytest.raises(KNNLabError, match="must be one of"):
        Settings(**{name: "other"})


def test_every_setting_is_an_option_of_the_command():
    assert DECLARED.keys() <= vars(parse(["predict", "iris", "iris", "-o", "out.csv"])).keys()


@pytest.mark.parametrize("given", ["a=b=0.25", " a=b = 25%", "a=b=0,25", ("a=b", 0.25), {"a=b": 0.25}])
def test_a_cutoff_may_be_written_in_several_ways(given):
    assert Settings(cutoff=given).cutoff == ("a=b", 0.25)


@pytest.mark.parametrize("given", ["a", "a=0", "a=20", "a=nan", 0.2, {"a": 0.2, "b": 0.3}])
def test_a_bad_cutoff_is_refused(given):
    with pytest.raises(KNNLabError, match="as in yes=0"):
        Settings(cutoff=given)
