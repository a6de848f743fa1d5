"""Define and parse the options of the `knn-lab` command."""

import argparse
import csv
import re
from collections.abc import Callable, Sequence
from typing import Any, NoReturn

from knn_core.analysis.validation import LEAVE_ONE_OUT
from knn_core.errors import KNNLabError, quoted
from knn_core.origin.options import SEPARATORS
from knn_core.settings import DECLARED, Settings
from knn_core.tables.samples import SAMPLES
from knn_core.tables.synthetic import DEFAULT_NOISE, DEFAULT_SIZE
from knn_core.tasks.scores import CLASS_SCORES, RMSE
from knn_core.tasks.targets import TASKS

_DEFAULT = Settings()


class _Parser(argparse.ArgumentParser):
    """This parser raises KNNLabError for a wrong argument, so that it is reported like any other error."""

    def error(self, message: str) -> NoReturn:
        raise KNNLabError(f"{' '.join(message.split())} (see {self.prog} --help)")


def parse(argv: Sequence[str] | None) -> argparse.Namespace:
    """Parse the command line. In the result, `command` is None if the dashboard is wanted."""
    parser = _Parser(prog="knn-lab", description="K-nearest neighbours. With no command, opens the dashboard.")
    parser.add_argument("--host", default="127.0.0.1", help="address to serve on (default: this computer only)")
    parser.add_argument("--port", type=_port, help="default: 8501, or the next free one")
    parser.add_argument("--no-browser", dest="browser", action="store_false", help="do not open a browser")
    commands = parser.add_subparsers(dest="command")

    inspect = commands.add_parser("inspect", help="show how a file is read")
    evaluate = commands.add_parser("evaluate", help="score one K or a range on test rows")
    predict = commands.add_parser("predict", help="label new rows, training on all labelled ones")
    save = commands.add_parser("save", help="keep the data, how it is read and the settings in one file")
    similar = commands.add_parser("similar", help="list the rows that are most like one, or like each")
    for command in (inspect, evaluate, predict, save, similar):
        _add_reading(command)
    for command in (evaluate, predict, save, similar):
        _add_model(command)
    for command in (inspect, evaluate, similar):
        command.add_argument("--json", action="store_true", help="print JSON")
    evaluate.add_argument("--k", type=_k_range, help=f"one K, or a range such as 1-15 (default: {_DEFAULT.k})")
    evaluate.add_argument(
        "--cv", type=_folds, metavar="FOLDS", help="recommend K by cross-validation: a number, or loo"
    )
    for command in (evaluate, predict, save):
        tuned = "choose the scaling, metric, learned distance, weights, cut-off and K on the training rows"
        command.add_argument("--tune", action="store_true", help=tuned)
        best = "what --cv and --tune maximize (default: balanced if a class is rare)"
        command.add_argument("--score", choices=[*CLASS_SCORES, RMSE.name], type=str.lower, help=best)
    predict.add_argument("new", metavar="NEW", help="the file of rows to label")
    predict.add_argument(
        "-o", "--output", required=True, metavar="OUT.csv", help="or OUT.xlsx, or - for standard output"
    )
    _add_file_options(predict.add_argument_group("reading NEW"), "new-")
    save.add_argument("-o", "--output", required=True, metavar="RUN.knnlab")
    which = similar.add_mutually_exclusive_group(required=True)
    which.add_argument("--to", metavar="NAME", help="the row's name")
    which.add_argument("--row", type=int, metavar="N", help="its number in the file")
    which.add_argument("-o", "--output", metavar="OUT.csv", help="write every row's nearest rows")
    for command in (predict, save, similar):
        command.add_argument("--k", type=int, help=f"default: {_DEFAULT.k}")
    return parser.parse_args(argv)


def _add_reading(command: argparse.ArgumentParser) -> None:
    """Add the data argument, and the options that say how it is read."""
    command.add_argument(
        "data", metavar="DATA", help=f"a file, a saved run, a folder of pictures, or one of: {', '.join(SAMPLES)}"
    )
    group = command.add_argument_group("reading (guessed unless given)")
    group.add_argument("--test", metavar="FILE", help="a separate test file, which replaces the split")
    group.add_argument("--label", metavar="NAME")
    group.add_argument("--task", choices=TASKS, type=str.lower, help="predict classes, a number, or nothing")
    group.add_argument("--features", type=_names, metavar="A,B", help="use exactly these columns")
    group.add_argument("--drop", type=_names, action="extend", metavar="A,B", help="leave these columns out")
    group.add_argument(
        "--keep", type=_names, action="extend", metavar="A,B", help="use these, even if they would be left out"
    )
    group.add_argument("--numeric", type=_names, metavar="A,B", help="read these as numbers")
    group.add_argument("--categorical", type=_names, metavar="A,B", help="read these as categories")
    missing = "values that mean no answer, everywhere or in one column: 999,pressure=0"
    group.add_argument("--missing", type=_names, action="extend", metavar="VALUES", help=missing)
    group.add_argument("--order", type=_names, action="extend", metavar="NAME=A<B<C", help="give categories an order")
    thousands = "columns in which 1,200 or 1.200 means 1200"
    group.add_argument("--thousands", type=_names, action="extend", metavar="A,B", help=thousands)
    group.add_argument("--names", metavar="NAME", help="the column that names the rows")
    _add_file_options(group, "")
    group.add_argument("--keep-case", action="store_true", help="do not merge `a` and `A`")
    group.add_argument("--size", type=int, default=DEFAULT_SIZE, help="rows of a synthetic sample")
    group.add_argument("--noise", type=float, default=DEFAULT_NOISE, help="noise of a synthetic sample")
    _add_file_options(command.add_argument_group("reading the test file"), "test-")


def _add_file_options(group: Any, prefix: str) -> None:
    """Add the options about one file's format. `prefix` tells apart those of the test file and the new file."""
    group.add_argument(f"--{prefix}header", action=argparse.BooleanOptionalAction)
    group.add_argument(f"--{prefix}separator", metavar="MARK", help=f"{', '.join(SEPARATORS)} or a character")
    group.add_argument(f"--{prefix}decimal", metavar="MARK", help="point or comma")
    group.add_argument(f"--{prefix}encoding", metavar="NAME", help="such as utf-8 or cp1252")
    group.add_argument(f"--{prefix}sheet", metavar="NAME")


def _add_model(command: argparse.ArgumentParser) -> None:
    """Add an option for each of the model's settings."""
    group = command.add_argument_group("model")
    for name, declared in DECLARED.items():
        option = f"--{name.replace('_', '-')}"
        if name == "k":  # Each command has its own --k, since `evaluate` takes a range.
            continue
        if declared.default is False:
            group.add_argument(option, action=argparse.BooleanOptionalAction, help=declared.help)
            continue
        convert: Callable[[str], object]
        if declared.choices:
            convert = str.lower
        elif declared.span:
            convert = type(declared.span[0])
        else:
            convert = str
        shown = declared.help
        if declared.default is not None:
            shown += f" Default: {declared.default}"
        group.add_argument(option, type=convert, choices=declared.choices, help=shown)


def _names(text: str) -> tuple[str, ...]:
    """Split a list of names. It is read as a line of CSV, so that a name with a comma can be quoted."""
    return tuple(name.strip() for name in next(csv.reader([" ".join(text.split())], skipinitialspace=True), []))


def _k_range(text: str) -> range:
    match = re.fullmatch(r"(\d{1,9})(?:-(\d{1,9}))?", text)
    if not match or not 1 <= int(match[1]) <= int(match[2] or match[1]):
        raise argparse.ArgumentTypeError(f"expected a K of at least 1 or a range such as 1-15, not {quoted(text)}")
    return range(int(match[1]), int(match[2] or match[1]) + 1)


def _folds(text: str) -> int | str:
    if text.lower() != LEAVE_ONE_OUT and not text.isdecimal():
        raise argparse.ArgumentTypeError(f"expected a number of folds or {LEAVE_ONE_OUT}, not {quoted(text)}")
    return int(text) if text.isdecimal() else LEAVE_ONE_OUT


def _port(text: str) -> int:
    if not text.isdecimal() or not 0 < int(text) < 65536:
        raise argparse.ArgumentTypeError(f"expected a port from 1 to 65535, not {quoted(text)}")
    return int(text)
