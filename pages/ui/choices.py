"""Everything that a visitor has chosen, as one frozen value. Widgets, the address and saved runs all follow from it.

Every choice has a name of its own across these classes, so `State.get` and `State.changed` need only the name.
"""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import Any, NamedTuple

from knn_core.analysis.regions import COMPONENTS, LEARNED, PAIR, PROJECTIONS, SLICE
from knn_core.analysis.validation import LEAVE_ONE_OUT
from knn_core.lessons import judging, nearness, smoothing
from knn_core.origin.options import COLUMN_LISTS, FILE_OPTIONS, ReadOptions
from knn_core.settings import DECLARED, Settings, declarations, declare, titled
from knn_core.tables.samples import SAMPLES
from knn_core.tables.synthetic import DEFAULT_NOISE, DEFAULT_SIZE
from knn_core.tasks.scores import CLASS_SCORES
from pages.ui.figures.base import PENS

UPLOAD, DRAWING = "upload", "drawing"
OPTION_PREFIXES = {"file": "", "test_file": "test_", "new_file": "new_"}  # of the options for reading each file
INLETS = tuple(OPTION_PREFIXES)
K_STOPS = (*range(1, 21), 25, 30, 35, 40, 50, 60, 70, 85, 100)  # of the slider; any other K can be typed
LESSONS = {
    1: "One prediction",
    2: "Bias and variance",
    3: "Why normalize",
    4: "What near means",
    5: "Many features",
    6: "Misleading scores",
    7: "Searching faster",
    8: "The BankNote experiment",
    9: "Predicting a number",
}


class File(NamedTuple):
    """An upload, without its bytes."""

    digest: str  # of the content; empty if the file was too large to take
    size: int
    name: str
    checksum: str = ""  # of the content, as the visitor's browser computes it


class Point(NamedTuple):
    x: float
    y: float
    name: str  # of its class


def _same(*values: Any) -> dict[Any, str]:
    return {value: str(value) for value in values}


@dataclass(frozen=True)
class Table:
    """Choices about one table. They mean nothing for the next, but wait for this one's return."""

    reading: ReadOptions = ReadOptions()
    settings: Settings = Settings()  # only those declared `of_table` count
    test_file: File | None = None
    has_saved_test: bool = False  # the file is a saved run, with a test file inside
    new_file: File | None = None
    new_header: bool | None = None
    new_separator: str | None = None
    new_decimal: str | None = None
    new_encoding: str | None = None
    new_sheet: str | None = None
    view: str | None = declare(
        None,
        "Picture",
        choices={PAIR: "Two features", SLICE: "Slice", COMPONENTS: "Components", LEARNED: "Learned plane"},
    )
    x: str | None = None
    y: str | None = None
    point: tuple[float, float] | None = None
    picked: int | None = None  # the test row shown in place of a point, by its number in the file
    revealed: bool = False
    zoom: tuple[float, float, float, float] | None = None
    row: int | None = None  # the one explained, by its number in the file
    like: int | None = None  # the one whose similar rows are listed
    find: str | None = None
    sketch: str | None = None  # an SVG path
    cell: tuple[int, int] | None = None  # of the confusion table
    curve: str | None = None  # the class on Curves
    typed: tuple[str, ...] = ()  # a feature's name, what was typed for it, the next name, ...
    score: str | None = declare(None, "Score", choices={name: score.title for name, score in CLASS_SCORES.items()})


@dataclass(frozen=True)
class Display:
    """Choices about the pages that hold for any table."""

    shade: bool = declare(False, "Shade by vote share")
    quiz: bool = declare(False, "Hide the answer", "The regions and the vote wait until you reveal them.")
    tab: str | None = None  # the title of one of the task's tabs on Evaluate; any other text opens the first
    folds: int | str = declare(5, "Folds", choices={5: "5 folds", 10: "10 folds", LEAVE_ONE_OUT: "Leave one out"})
    peek: bool = declare(
        False, "Show the test curve", "A K picked by looking at the test rows scores too well on them."
    )
    editing: bool = False  # the reading controls on Data are open
    predict: str | None = declare(None, choices={"sketch": "Draw", "row": "Type a row", "file": "Upload a file"})
    explain: str = declare("why", choices={"why": "A prediction", "similar": "Similar rows"})
    pen: str = declare("A", "Class to draw", choices=_same(*PENS))


@dataclass(frozen=True)
class Lesson:
    """The choices on the Learn page: which lesson is open, and the values of its controls."""

    lesson: int = declare(1, "Lesson", choices=_same(*LESSONS))
    query: tuple[float, float] | None = None
    sample: int = declare(0, span=(0, 999, 1))
    step: str = declare("Measure", "Step", choices=_same("Measure", "Sort", "Vote"))
    voters: int = declare(5, "Neighbours", span=(1, 15, 1))
    show: str = declare("Side by side", "Show", choices=_same("Side by side", "Every K"))
    frame: int = declare(0, span=(0, len(judging.SWEEP) - 1, 1))
    unit: str = declare("dollars", "Unit of income", choices=_same(*nearness.UNITS))
    compare: str = declare("metrics", "Compare", choices=titled(nearness.COMPARISONS))
    near: int = declare(9, "Neighbours", span=(1, 15, 1))
    extra: int = declare(50, "Noise features added", choices=_same(*nearness.NOISE_FEATURES))
    cure: bool = declare(False, "Learn weights")
    trap: str = declare(
        "test",
        "Trap",
        choices={"test": "Tuning on the test set", "rare": "A rare class", "subject": "The same subject"},
    )
    rare: int = declare(5, "Share of class B", span=(2, 20, 1))
    tested: int = declare(20, "Test rows", choices=_same(20, 50, 100, 200, 500))
    recordings: int = declare(6, "Rows from each person", span=(1, 10, 1))
    rows: int = declare(384, "Training rows", choices=_same(96, 192, 384, 768, 1536))
    averaged: int = declare(1, "Neighbours", span=(1, smoothing.ROWS, 1))
    shuffle: int = declare(0, "Shuffle", span=(0, judging.CLASSIC_SHUFFLES - 1, 1))


_SUGGESTED = Settings(**{name: entry.suggested for name, entry in DECLARED.items() if entry.suggested})


@dataclass(frozen=True)
class State:
    """All of one visitor's choices. It is frozen, so `put` and `changed` return a new State."""

    data: str = declare("banknote", "Data", choices=SAMPLES | {DRAWING: "Draw your own", UPLOAD: "Your file"})
    size: int = declare(DEFAULT_SIZE, "Rows", span=(20, 2000, 20))
    noise: float = declare(DEFAULT_NOISE, "Noise", span=(0.0, 1.0, 0.05))
    normalize: bool = declare(True, "Normalize", "Put all features on one scale.")
    file: File | None = None
    drawing: tuple[Point, ...] = ()
    cleared: tuple[tuple[Point, ...], ...] = ()  # the drawings before each Clear, for Undo
    controls: Settings = _SUGGESTED  # as the sidebar has them, including those that are switched off
    display: Display = field(default_factory=Display)
    learning: Lesson = field(default_factory=Lesson)
    tables: Mapping[str, Table] = field(default_factory=dict)  # by the value of `data`

    @property
    def private(self) -> bool:
        """Whether the data is the visitor's own, and so must stay out of links."""
        return self.data in (UPLOAD, DRAWING)

    @property
    def table(self) -> Table:
        return self.tables.get(self.data) or Table()

    @property
    def settings(self) -> Settings:
        """The settings in force. One whose control is switched off has its default."""
        values: dict[str, Any] = {
            name: self.get(name) if self.applies(name) else entry.default for name, entry in DECLARED.items()
        }
        if not self.normalize:
            values["scale"] = "none"
        return Settings(**values)

    @property
    def files(self) -> list[File]:
        """The uploaded files of every table, whether it is shown or not."""
        seconds = [file for table in self.tables.values() for file in (table.test_file, table.new_file)]
        return [file for file in (self.file, *seconds) if file]

    def applies(self, name: str) -> bool:
        """Whether this choice has any effect, given the others."""
        needs = DECLARATIONS[name].needs if name in DECLARATIONS else None
        return needs is None or self.get(needs[0]) == needs[1]

    def file_at(self, inlet: str) -> File | None:
        """Return the file that was given to one of the INLETS."""
        return {"file": self.file, "test_file": self.table.test_file, "new_file": self.table.new_file}[inlet]

    def file_options(self, inlet: str) -> ReadOptions:
        """Return the options for reading the file at one of the INLETS."""
        prefix = OPTION_PREFIXES[inlet]
        return ReadOptions.of({option: self.get(prefix + option) for option in FILE_OPTIONS})

    def get(self, name: str) -> object:
        """Look up a choice by its name, for code that treats all choices alike. Other code reads the typed fields."""
        part: object = self
        for step in PATHS[name]:
            part = getattr(part, step)
        return getattr(part, name)

    def put(self, **values: object) -> "State":
        """Return the state with these choices, and no others, changed."""
        state = self
        for name, value in values.items():
            state = _replaced(state, PATHS[name], name, value)
        return state

    def changed(self, **values: object) -> "State":
        """Return the state with these choices made. Earlier choices that no longer mean anything are reset."""
        state = self
        for name, value in values.items():
            if state.get(name) != value:
                stale = [other for other in _RESETS.get(name, ()) if other not in values]
                state = state.put(**{name: value}, **{other: _BLANK.get(other) for other in stale})
        for data, table in state.tables.items():
            before, after = replace(self, data=data), replace(state, data=data)
            if (table.point or table.zoom) and before.axes_depend_on(table.view) != after.axes_depend_on(table.view):
                state = replace(after.put(point=None, zoom=None), data=state.data)
        return state

    def axes_depend_on(self, view: str | None) -> tuple[Any, ...]:
        """Return the choices that shape this view's axes. A projection's are learned from the scaled training rows."""
        if view not in PROJECTIONS:
            return ()
        settings, table = self.settings, self.table
        split = settings.split, settings.by, settings.train_share, settings.seed, table.test_file
        return *split, settings.scale, settings.learn, table.reading, self.size, self.noise

    def with_settings(self, settings: Settings) -> "State":
        """Return the state with the controls moved to where they give these settings."""
        values = {name: value for name, value in vars(settings).items() if (name, value) != ("scale", "none")}
        values = {name: value for name, value in values.items() if self.put(**values).applies(name)}
        return self.put(**values, normalize=settings.scale != "none")


def _replaced(part: Any, path: tuple[str, ...], name: str, value: Any) -> Any:
    if not path:
        return replace(part, **{name: value})
    inner = _replaced(getattr(part, path[0]), path[1:], name, value)
    if path[0] == "table":
        return replace(part, tables={**part.tables, part.data: inner})
    return replace(part, **{path[0]: inner})


_PARTS = {(): State, ("display",): Display, ("learning",): Lesson, ("table",): Table, ("table", "reading"): ReadOptions}
_NESTED = ("controls", "display", "learning", "tables", "reading", "settings")

PATHS: dict[str, tuple[str, ...]] = {
    **{name: path for path, part in _PARTS.items() for name in vars(part()) if name not in _NESTED},
    **{name: ("table", "settings") if entry.of_table else ("controls",) for name, entry in DECLARED.items()},
}
"""Where in a State each choice lives."""

OWNERS = {name: _PARTS.get(path, Settings) for name, path in PATHS.items()}
DECLARATIONS = {name: entry for owner in set(OWNERS.values()) for name, entry in declarations(owner).items()}
OF_TABLE = [name for name, path in PATHS.items() if path[:1] == ("table",)]

_BLANK = State()
_ON_THE_PLANE = ("point", "zoom")
_OF_THE_LABEL = ("cutoff", "cell", "curve", "row", "picked", "score", "split", "by", "view", "x", "y", *_ON_THE_PLANE)
_OF_THE_COLUMNS = ("label", "task", "names", *COLUMN_LISTS, "typed", "like", "find", *_OF_THE_LABEL)
_RESETS = {
    "file": OF_TABLE,
    "test_file": (*(f"test_{option}" for option in FILE_OPTIONS), "row", "picked", "cell"),
    "new_file": tuple(f"new_{option}" for option in FILE_OPTIONS),
    **dict.fromkeys(("sheet", "separator", "header", "encoding"), _OF_THE_COLUMNS),
    **dict.fromkeys(("decimal", "view", "x", "y"), _ON_THE_PLANE),
    "point": ("picked", "revealed"),
    "picked": ("point", "revealed"),
    "quiz": ("revealed",),
    "keep_case": ("cutoff", "cell", "curve"),
    "label": ("task", *_OF_THE_LABEL),
    "task": _OF_THE_LABEL,
    "split": ("by",),
    "lesson": ("query", "sample", "frame"),
    "sample": ("frame",),
}
