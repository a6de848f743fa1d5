"""The current run as Python and as a command. Users' text is quoted, never pasted in."""

import csv
import io
import shlex
from collections.abc import Mapping

from knn_core.settings import Settings
from knn_core.tables.options import SEPARATORS


def as_python(
    source: str, reading: Mapping[str, object], settings: Settings, tested_on: str, has_classes: bool = True
) -> str:
    """`reading` holds the keyword arguments of `load_table`, and `tested_on` is the line about the split."""
    load = ", ".join([repr(source), *(f"{name}={value!r}" for name, value in reading.items())])
    chosen = ", ".join(f"{name}={value!r}" for name, value in settings.changed().items())
    outcome = "{scores.correct} of {scores.total} correct" if has_classes else "RMSE {scores.rmse}, R2 {scores.r2}"
    return (
        "from knn_core import Settings, evaluate, load_table\n\n"
        f"data = load_table({load})\n"
        f"# {' '.join(tested_on.split())}\n"
        f"scores = evaluate(data, Settings({chosen}))\n"
        f'print(f"{outcome}")\n'
    )


def as_command(source: str, reading: Mapping[str, object], settings: Settings, saved: Settings | None = None) -> str:
    """For a POSIX shell. If the source is a saved run, its settings are `saved`, and the command must undo them."""
    undone = {name: value for name, value in vars(settings).items() if saved and value != getattr(saved, name)}
    words = ["knn-lab", "evaluate", f"./{source}" if source.startswith("-") else source]
    return shlex.join(words + as_options({**reading, **settings.changed(), **undone}))


def as_options(values: Mapping[str, object]) -> list[str]:
    words = []
    for name, value in values.items():
        option = name.replace("_", "-")
        if isinstance(value, bool):
            words.append(f"--{option}" if value else f"--no-{option}")
            continue
        text = _comma_list(value) if type(value) is tuple else "" if value is None else str(value)
        if name.endswith("separator"):
            text = {mark: word for word, mark in SEPARATORS.items()}.get(text, text)
        words += [f"--{option}={text}"] if text.startswith("-") else [f"--{option}", text]
    return words


def _comma_list(names: tuple[str, ...]) -> str:
    line = io.StringIO()
    csv.writer(line, lineterminator="").writerow(names)
    return line.getvalue()
