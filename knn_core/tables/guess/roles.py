"""Settle the label, the features and what is left out, from the guesses and the user's choices."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from knn_core.arrays import Array, Bools, Ints
from knn_core.errors import KNNLabError, counted, quoted
from knn_core.origin.grid import Table
from knn_core.origin.names import find_columns
from knn_core.origin.options import ReadOptions
from knn_core.origin.questions import Question, identifier_question, leak_question
from knn_core.origin.record import IDENTIFIER, NAMING, NOT_CHOSEN, ROW_NAMES, is_leak
from knn_core.tables.cells.columns import Column
from knn_core.tables.guess.blocks import looks_like_blocks
from knn_core.tables.guess.evidence import MANY_ROWS
from knn_core.tables.guess.identifiers import may_be_identifier, naming_column
from knn_core.tables.guess.leaks import Leak, find_leaks
from knn_core.tables.guess.recodings import find_recodings
from knn_core.tables.guess.target import read_target
from knn_core.tables.limits import Limits
from knn_core.tasks.targets import CLASSIFICATION, REGRESSION, NoTarget, Target

_MOST_DOUBTED = 3  # If more columns give the label away, it is simply easy to predict.
_LEAK_FINDERS: dict[str, Callable[[list[Column], Array], list[Leak]]] = {
    CLASSIFICATION: find_leaks,
    REGRESSION: find_recodings,
}
_NAMING = (*NAMING, "over the limit")


@dataclass(frozen=True)
class Roles:
    """The roles say which column is the label, which are features, and why the rest are left out."""

    target: Target  # with an entry for every row
    labelled: Ints  # the rows in which it is known
    used: list[Column]
    left_out: dict[str, str]  # name -> why
    risky: dict[str, str]  # used only because the user insists, and why they should not be
    name_column: str | None
    warnings: list[str]
    questions: list[Question]


def assign_roles(
    columns: list[Column],
    label: Column | None,
    reasons: dict[str, str],
    table: Table,
    options: ReadOptions,
    limits: Limits,
    notes: list[str],
    is_trusted: bool,
) -> Roles:
    """Give every column its role.

    Args:
        reasons: why some columns are no features, whatever the label is.
        notes: a list to which everything that is changed or skipped is added.
        is_trusted: whether the table is a sample or pictures, and so has no leaks or doubtful columns.
    """
    target, labelled = _target(label, options.task, table, limits, notes)
    others = [column for column in columns if column is not label]
    keep, drop = _named(options.keep, table), _named(options.drop, table)
    if options.features is not None:
        keep |= _named(options.features, table)
        drop |= set(table.names) - keep
        if label and label.name in _named(options.features, table):
            raise KNNLabError(f"{quoted(label.name)} is the label, so it cannot also be a feature.")

    reasons = _with_constants(reasons, others)
    name_column = _name_column(others, reasons, options, table, has_label=label is not None)
    if name_column and name_column not in reasons:
        reasons[name_column] = ROW_NAMES
    possible = [column for column in others if column.name not in reasons]
    leaks = [] if is_trusted or label is None else _leaks(possible, target)
    # In a small table, a fair feature can separate the classes perfectly by chance. So a column is left out as a leak
    # only if there are many rows. Otherwise the user is asked.
    sure = [leak for leak in leaks if leak.reason and len(labelled) >= MANY_ROWS]
    reasons |= {name: leak.reason for leak in sure for name in leak.columns}

    left_out, risky = _overruled(reasons, [column.name for column in others], keep, drop)
    if not (used := [column for column in others if column.name not in left_out]):
        raise KNNLabError(_nothing_left(left_out, options))
    warnings = [
        f"{quoted(name)} is used as a feature, so the score may be too high: {why}." for name, why in risky.items()
    ]
    if columns[-1].numbers is None and columns[-1].name not in drop and looks_like_blocks(columns[-1].cells):
        warnings.append(
            f"{quoted(columns[-1].name)} seems to be written once for each block of rows; fill it down to use it."
        )
    unanswered = [] if is_trusted or len(used) == 1 else [column for column in used if column.name not in keep]
    questions = _questions(unanswered, columns, [leak for leak in leaks if leak not in sure])
    return Roles(target, labelled, used, left_out, risky, name_column, warnings, questions)


def rows_with_labels(is_known: Bools, table: Table, notes: list[str]) -> Ints:
    """Return the positions of the rows whose label is known. Add a note about the others to `notes`."""
    if len(dropped := table.row_numbers[~is_known]):
        first_few = dropped[:5]
        shown = ", ".join(str(number) for number in first_few)
        if len(dropped) > len(first_few):
            shown += ", …"
        notes.append(f"Dropped {counted(len(dropped), 'row')} with no label (row {shown}).")
    return np.flatnonzero(is_known)


def _target(
    label: Column | None, task: str | None, table: Table, limits: Limits, notes: list[str]
) -> tuple[Target, Ints]:
    """Return the target, and the rows in which it is known."""
    if label is None:
        return NoTarget.for_rows(len(table)), np.arange(len(table))
    target = read_target(label, task, table, limits, notes)
    if len(labelled := rows_with_labels(target.is_known, table, notes)) == 1:
        raise KNNLabError(f"Only one row has a value of {quoted(label.name)}; predicting it needs at least two.")
    return target, labelled


def _named(names: tuple[str, ...], table: Table) -> set[str]:
    """Return the table's own spelling of each of these column names."""
    return {table.names[place] for place in find_columns(names, table.names)}


def _with_constants(reasons: dict[str, str], others: list[Column]) -> dict[str, str]:
    """Return the reasons to leave columns out, with one added for each column that repeats a single word.

    If no other column is left, a column such as 1, 2, 3, ... becomes a feature again.
    """
    reasons = dict(reasons)
    if all(column.name in reasons for column in others):
        for column in others:
            if column.numbers is not None and reasons[column.name] == IDENTIFIER and "id" not in column.words:
                del reasons[column.name]
    for column in others:
        if column.name not in reasons and column.numbers is None and column.distinct == 1:
            reasons[column.name] = "the same in every row"
    return reasons


def _name_column(
    others: list[Column], reasons: dict[str, str], options: ReadOptions, table: Table, has_label: bool
) -> str | None:
    """Return the name of the column that names the rows, or None.

    In a table without a label, rows are looked up by their names, so even names that repeat are set aside.
    """
    if options.names == "":  # The user has said that no column names the rows.
        return None
    if options.names is not None:
        (name,) = _named((options.names,), table)
        return name
    unused = [column for column in others if reasons.get(column.name, "").startswith(_NAMING)]
    used = [column for column in others if column.name not in reasons]
    column = naming_column(unused, [] if has_label or len(used) == 1 else used)
    return column.name if column else None


def _leaks(columns: list[Column], target: Target) -> list[Leak]:
    """Find the columns that give the label away (data leakage)."""
    leaks = _LEAK_FINDERS[target.task](columns, target.values)
    computed = {name for leak in leaks if leak.reason for name in leak.columns}
    if len(computed) < len(columns):
        return leaks
    return []  # If every column gives the label away, the label is meant to follow from them.


def _overruled(
    reasons: dict[str, str], names: list[str], keep: set[str], drop: set[str]
) -> tuple[dict[str, str], dict[str, str]]:
    """Apply the user's choices to the reasons for leaving columns out.

    Returns:
        The columns that are left out, and those that are kept against a strong reason. Each maps a name to its
            reason.
    """
    left_out, risky = {}, {}
    for name in names:
        if name in reasons and name not in keep:
            left_out[name] = reasons[name]
        elif name in drop:
            left_out[name] = NOT_CHOSEN
        elif name in reasons and (reasons[name] == IDENTIFIER or is_leak(reasons[name])):
            risky[name] = reasons[name]
    return left_out, risky


def _nothing_left(left_out: dict[str, str], options: ReadOptions) -> str:
    """Word the error for a table in which every column is left out."""
    if NOT_CHOSEN in left_out.values():
        return "No column is left to use as a feature, so choose at least one."
    why = "; ".join(f"{quoted(name)} is {reason}" for name, reason in list(left_out.items())[:_MOST_DOUBTED])
    hint = "; check the decimal mark" if options.decimal else ""
    return f"No column is left to use as a feature ({why}){hint}."


def _questions(unanswered: list[Column], columns: list[Column], leaks: list[Leak]) -> list[Question]:
    """Ask about possible identifiers and leaks, among the features that the user has neither kept nor dropped."""
    doubted = [column for column in unanswered if may_be_identifier(column, columns)]
    questions = [identifier_question(column.name, column.cells[:3].to_pylist()) for column in doubted]
    names = {column.name for column in unanswered} - {column.name for column in doubted}
    suspected = [leak for leak in leaks if not leak.reason]
    is_easy = len(suspected) > _MOST_DOUBTED
    for leak in leaks:
        open_names = [name for name in leak.columns if name in names]
        if open_names and (leak.reason or not is_easy):
            questions.append(leak_question(open_names, leak.evidence))
            names -= set(open_names)
    return questions
