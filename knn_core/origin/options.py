"""Define the reading options, with which the user overrides what the reader of a file would guess."""

import csv
import io
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from typing import Any

from knn_core.errors import KNNLabError, quoted, require_choice
from knn_core.origin.names import loose_name
from knn_core.tasks.targets import TASKS

SEPARATORS = {"tab": "\t", "semicolon": ";", "pipe": "|", "comma": ",", "space": " ", "colon": ":"}
DECIMALS = {"point": ".", "comma": ","}
ENCODINGS = (
    "utf-8",
    "utf-8-sig",
    "utf-16",
    "cp1252",
    "cp1250",
    "cp1251",
    "cp1253",
    "cp1254",
    "cp1255",
    "cp1256",
    "gb18030",
    "big5",
    "cp932",
    "cp949",
)


FILE_OPTIONS = ("header", "separator", "decimal", "encoding", "sheet")
"""These options are about a file and not its columns. A test file has its own, which start with `test_`."""

COLUMN_LISTS = ("features", "drop", "keep", "numeric", "categorical", "missing", "order", "thousands")


@dataclass(frozen=True)
class ReadOptions:
    """These options say how to read a table. None, or an empty tuple, leaves the choice to the reader."""

    label: str | None = None
    task: str | None = None
    features: tuple[str, ...] | None = None  # Exactly these columns are the features.
    drop: tuple[str, ...] = ()  # These are removed from the reader's choice of features.
    keep: tuple[str, ...] = ()  # These are added to it.
    numeric: tuple[str, ...] = ()
    categorical: tuple[str, ...] = ()
    missing: tuple[str, ...] = ()  # VALUE, or NAME=VALUE for one column
    order: tuple[str, ...] = ()  # NAME=low<medium<high
    thousands: tuple[str, ...] = ()  # the columns in which a mark as in 1,200 or 1.200 separates thousands
    names: str | None = None  # the column that names the rows; empty for none
    keep_case: bool = False
    header: bool | None = None
    separator: str | None = None
    decimal: str | None = None
    encoding: str | None = None
    sheet: str | None = None
    test_header: bool | None = None
    test_separator: str | None = None
    test_decimal: str | None = None
    test_encoding: str | None = None
    test_sheet: str | None = None

    def __post_init__(self) -> None:
        for name, value in vars(self).items():
            if value is not None:
                object.__setattr__(self, name, _tidied(name.removeprefix("test_"), value))

    @classmethod
    def of(cls, options: Mapping[str, Any]) -> "ReadOptions":
        """Make the options from a mapping. Raise KNNLabError if it has an unknown name."""
        if unknown := options.keys() - vars(cls()):
            raise KNNLabError(f"There is no reading option {quoted(min(unknown))}.")
        return cls(**options)

    def overruled(self, given: Mapping[str, Any]) -> "ReadOptions":
        """Return these saved options with the given ones in their place, and without any that would undo those."""

        def without(saved: Iterable[str], *options: str) -> list[str]:
            named = {loose_name(name) for option in options for name in _tidied("keep", given.get(option, ()))}
            return [entry for entry in saved if not named & {loose_name(entry), loose_name(entry.partition("=")[0])}]

        features = self.features
        if features:
            features = tuple(without(features, "label"))
        kept = replace(
            self,
            task=None if "label" in given else self.task,
            features=features,
            drop=tuple(without(self.drop, "keep", "features")),
            keep=() if "features" in given else self.keep,
            numeric=tuple(without(self.numeric, "categorical")),
            categorical=tuple(without(self.categorical, "numeric")),
            order=tuple(without(self.order, "numeric", "categorical")),
        )
        return replace(kept, **given)

    def answered(self, answer: Mapping[str, Any]) -> "ReadOptions":
        """Return these options with those of an answer. A list is added to, and no column is both kept and dropped."""
        changes = dict(answer)
        for option in answer.keys() & set(COLUMN_LISTS):
            changes[option] = tuple(dict.fromkeys([*(getattr(self, option) or ()), *answer[option]]))
        for option, opposite in (("keep", "drop"), ("drop", "keep")):
            if option in answer and opposite not in answer:
                changes[opposite] = tuple(name for name in getattr(self, opposite) if name not in answer[option])
        return replace(self, **changes)

    def without_column_choices(self) -> "ReadOptions":
        """Return only the options that say how the file is read, and what kind of label is wanted."""
        return ReadOptions(task=self.task, **{name: getattr(self, name) for name in FILE_OPTIONS})

    def for_test_file(self) -> "ReadOptions":
        """Return the `test_` options as the ordinary options for reading the test file."""
        return ReadOptions(**{name: getattr(self, f"test_{name}") for name in FILE_OPTIONS})

    def missing_in(self, column: str) -> list[str]:
        """Return the values that the user has declared to mean "no answer" in this column."""
        return [*(entry for entry in self.missing if "=" not in entry), *values_for_column(column, self.missing)]

    def changed(self) -> dict[str, Any]:
        """Return the options that differ from their defaults, by name."""
        defaults = vars(ReadOptions())
        return {name: value for name, value in vars(self).items() if value != defaults[name]}


def _tidied(option: str, value: Any) -> Any:
    """Check an option's value, and return it in its standard form.

    Names become text, because a DataFrame's columns may be named by numbers.
    """
    if option == "order" and isinstance(value, Mapping):
        return tuple(f"{name}={'<'.join(_tidied('keep', levels))}" for name, levels in value.items())
    if option == "missing" and isinstance(value, Mapping):
        return tuple(f"{name}={code}" for name, codes in value.items() for code in _tidied("keep", codes) or [""])
    if option in COLUMN_LISTS:
        return tuple(map(str, value if isinstance(value, Iterable) and not isinstance(value, str) else [value]))
    if option == "task":
        require_choice("The task", value, TASKS)
    if option in ("header", "keep_case"):
        if value not in (True, False):
            raise KNNLabError(f"The option {option} must be true or false, not {quoted(value)}.")
        return bool(value)
    if option == "separator":
        mark = {**SEPARATORS, "\\t": "\t"}.get(str(value), str(value))
        if len(mark) != 1 or not "\t" <= mark <= "~" or mark in '"\r\n':
            raise KNNLabError(
                f"The separator must be {', '.join(SEPARATORS)} or one plain character, not {quoted(mark)}."
            )
        return mark
    if option == "decimal":
        if (mark := DECIMALS.get(str(value), str(value))) not in DECIMALS.values():
            raise KNNLabError(f"The decimal mark must be point or comma, not {quoted(mark)}.")
        return mark
    return str(value)


def values_for_column(column: str, entries: Iterable[str]) -> list[str]:
    """Return the values of the NAME=VALUE entries that name this column. Either part may itself hold a `=`."""
    cuts = ((entry, at) for entry in entries for at, mark in enumerate(entry) if mark == "=")
    return [entry[at + 1 :].strip() for entry, at in cuts if loose_name(entry[:at]) == loose_name(column)]


def as_options(values: Mapping[str, object]) -> list[str]:
    """Write reading options or settings as the words of a command line."""
    words = []
    for name, value in values.items():
        option = name.replace("_", "-")
        if isinstance(value, bool):
            words.append(f"--{option}" if value else f"--no-{option}")
            continue
        if type(value) is tuple:
            text = _comma_list(value)
        elif value is None:
            text = ""
        else:
            text = str(value)
        if name.endswith("separator"):
            text = {mark: word for word, mark in SEPARATORS.items()}.get(text, text)
        if name.endswith("decimal"):
            text = {mark: word for word, mark in DECIMALS.items()}.get(text, text)
        if text.startswith("-"):  # As a word of its own, it would be taken for another option.
            words.append(f"--{option}={text}")
        else:
            words += [f"--{option}", text]
    return words


def _comma_list(names: tuple[str, ...]) -> str:
    line = io.StringIO()
    csv.writer(line, lineterminator="").writerow(names)
    return line.getvalue()
