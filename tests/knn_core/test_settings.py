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


def test_the_command_starts_from_the_declared_defaults():
    arguments = parse(["predict", "iris", "iris", "-o", "out.csv"])
    assert Settings(**{name: getattr(arguments, name) for name in DECLARED}) == Settings()
