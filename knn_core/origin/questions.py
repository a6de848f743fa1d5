"""Word the questions that a file cannot settle by itself. Each answer is a set of ordinary reading options."""

import shlex
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

from knn_core.errors import listed, quoted
from knn_core.origin.options import as_options
from knn_core.tasks.targets import SIMILAR

LABEL, MISSING_CODE, IDENTIFIER_OR_NOT, THOUSANDS, LEAK = "label", "missing", "identifier", "thousands", "leak"
"""These are the kinds of question."""


class Answer(NamedTuple):
    """An answer is one choice that the user can make, with the reading options that carry it out."""

    text: str  # what its button says
    options: Mapping[str, Any]  # the reading options to add


@dataclass(frozen=True)
class Question:
    """A question asks the user about something in the file that cannot safely be guessed."""

    kind: str
    column: str | None  # the one that it is mainly about
    text: str  # the evidence, and then the question
    answers: tuple[Answer, ...]

    def __str__(self) -> str:
        """Return the question, with what to add to a command or a call to answer it."""
        if self.kind == LABEL:
            return f"{self.text} Add --label NAME (in Python, label=NAME), or --task similar to find similar rows."
        yes, no = (shlex.join(as_options(answer.options)) for answer in self.answers)
        return f"{self.text} For yes, add {yes}. For no, add {no}."


def label_question(candidates: Sequence[str], remark: str) -> Question:
    """Ask which column is the label. `remark` is a sentence that says why the label is in doubt."""
    could_be = f"It could be {listed(candidates)}, or there may be none." if candidates else "There may be none."
    answers = [Answer(name, {"label": name}) for name in candidates]
    answers.append(Answer("Find similar rows", {"task": SIMILAR}))
    return Question(LABEL, None, f"Which column should be predicted? {remark} {could_be}", tuple(answers))


def missing_question(columns: Sequence[str], code: str, others: str) -> Question:
    """Ask whether `code` marks a missing value. `others` is the range of the first column's other values, in words."""
    evidence = f"In {listed(columns, 3)}, the value {code} lies far from the others, which run from {others}."
    yes = Answer("Yes, count it as missing", {"missing": tuple(f"{name}={code}" for name in columns)})
    no = Answer("No, it is a real value", {"missing": tuple(f"{name}=" for name in columns)})
    return Question(MISSING_CODE, columns[0], f"{evidence} Does {code} mean “no answer”?", (yes, no))


def identifier_question(column: str, examples: Sequence[str]) -> Question:
    """Ask whether a column of numbers only names the rows."""
    evidence = f"{quoted(column)} holds numbers such as {listed(examples)}, which may only name the rows."
    yes, no = Answer("Yes, leave it out", {"drop": (column,)}), Answer("No, it is a feature", {"keep": (column,)})
    return Question(IDENTIFIER_OR_NOT, column, f"{evidence} Is it an identifier?", (yes, no))


def thousands_question(column: str, cell: str, as_thousands: float, prefix: str = "") -> Question:
    """Ask whether the mark in a cell such as 1,200 separates thousands or decimals.

    Args:
        as_thousands: the cell's value if the mark separates thousands.
        prefix: `test_` if the cell is in a test file.
    """
    mark, other = (",", ".") if "," in cell else (".", ",")
    large, small = f"{as_thousands:.0f}", f"{as_thousands / 1000:.10g}"
    text = f"In {quoted(column)}, {quoted(cell)} could be {large} or {small}. Does its mark separate thousands?"
    yes_options: dict[str, Any] = {"test_decimal": other} if prefix else {"thousands": (column,)}
    answers = Answer(f"Yes, it is {large}", yes_options), Answer(f"No, it is {small}", {f"{prefix}decimal": mark})
    return Question(THOUSANDS, column, text, answers)


def leak_question(columns: Sequence[str], evidence: str) -> Question:
    """Ask whether columns that give the label away will be known at the time of a prediction.

    If they will not, using them is data leakage, and the score is higher than it would be in real use.
    """
    them = "them" if len(columns) > 1 else "it"
    yes = Answer(f"Yes, keep {them}", {"keep": tuple(columns)})
    no = Answer(f"No, leave {them} out", {"drop": tuple(columns)})
    return Question(LEAK, columns[0], f"{evidence} Will you know this when you predict?", (yes, no))
