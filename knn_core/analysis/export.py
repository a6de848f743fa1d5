"""Export a run as a saved file, as Python and as a command. Users' text is quoted, never pasted in."""

import shlex
from collections.abc import Mapping

from knn_core.dataset import Dataset
from knn_core.origin.options import as_options
from knn_core.settings import Settings
from knn_core.splits.choice import with_split_plan
from knn_core.splits.plan import Plan
from knn_core.tables.runs import Run, run_bytes
from knn_core.tasks.results import Result


def as_saved_run(run: Run, dataset: Dataset) -> bytes:
    """Return the bytes of a .knnlab file. `dataset` is the opened run."""
    dataset.require_settled_label()
    return run_bytes(run, dataset, with_split_plan(dataset, run.settings).plan or Plan())


def as_python(source: str, reading: Mapping[str, object], settings: Settings, result: Result) -> str:
    """Write a Python program that repeats the run. `reading` holds the keyword arguments of `load_table`."""
    load = ", ".join([repr(source), *(f"{name}={value!r}" for name, value in reading.items())])
    chosen = ", ".join(f"{name}={value!r}" for name, value in settings.changed().items())
    return (
        "from knn_core import Settings, evaluate, load_table\n\n"
        f"data = load_table({load})\n"
        f"# {' '.join(result.tested_on.split())}\n"
        f"scores = evaluate(data, Settings({chosen}))\n"
        f'print(f"{result.example}")\n'
    )


def as_command(source: str, reading: Mapping[str, object], settings: Settings, saved: Settings | None = None) -> str:
    """Write a command for a POSIX shell that repeats the run.

    If the source is a saved run, its settings are `saved`, and the command must undo those that have changed.
    """
    undone = {name: value for name, value in vars(settings).items() if saved and value != getattr(saved, name)}
    words = ["knn-lab", "evaluate", f"./{source}" if source.startswith("-") else source]
    return shlex.join(words + as_options({**reading, **settings.changed(), **undone}))
