"""Settle the label, the features and what is left out, from the guesses and the user's choices."""

from dataclasses import dataclass

import numpy as np

from knn_core.arrays import Bools, Ints
from knn_core.dataset import SIMILAR, Classes, Quantity
from knn_core.errors import KNNLabError, counted, quoted
from knn_core.tables.cells.categories import MISSING
from knn_core.tables.cells.columns import Column, doubt_about
from knn_core.tables.grid import Grid, Table
from knn_core.tables.guess.blocks import looks_like_blocks
from knn_core.tables.guess.exclusions import reasons_to_leave_out
from knn_core.tables.guess.label import Guess, guess_label
from knn_core.tables.guess.leaks import LEAKS, find_leaks, find_recodings, gives_away
from knn_core.tables.guess.target import read_target
from knn_core.tables.limits import Limits
from knn_core.tables.names import find_columns, names_an_identifier
from knn_core.tables.options import ReadOptions
from knn_core.tables.origin import CLOSE_CALL, FREE_TEXT, IDENTIFIER, NOT_CHOSEN, ROW_NAMES

_MOST_DOUBTED = 3  # if more columns give the class away, it is simply easy
_NAMING = (IDENTIFIER, ROW_NAMES, FREE_TEXT, "over the limit")


@dataclass(frozen=True)
class Roles:
    target: Classes | Quantity | None  # with an entry for every row
    labelled: Ints  # the rows in which it is known
    is_guessed: bool
    rivals: tuple[str, ...]
    used: list[Column]
    left_out: dict[str, str]  # name -> why
    leaks: list[Column]  # those of them that would give the label away
    risky: dict[str, str]  # used only because the user insists, and why they should not be
    name_column: str | None
    warnings: list[str]


def assign_roles(
    columns: list[Column],
    grid: Grid,
    table: Table,
    options: ReadOptions,
    limits: Limits,
    notes: list[str],
    sample: bool,
) -> Roles:
    are_pixels = bool(grid.thumbnails)
    reasons = dict.fromkeys(table.names[: grid.row_names], ROW_NAMES)
    reasons |= {table.names[-1]: "the picture's folder"} if are_pixels else reasons_to_leave_out(columns, table, limits)

    only = None if options.features is None else _named(options.features, table)
    chosen = options.label if options.label is not None else table.names[-1] if are_pixels else table.label
    label, rivals = _label(columns, reasons, chosen, only or set(), options.task, limits)
    target, labelled = _target(label, options.task, table, limits, notes)
    if label and label.name in (only or ()):
        raise KNNLabError(f"{quoted(label.name)} is the label, so it cannot also be a feature.")
    others = [column for column in columns if column is not label]
    _add_label_reasons(reasons, others, None if sample or are_pixels else target)

    keep = _named(options.keep, table) | (only or set())
    drop = _named(options.drop, table) | (set() if only is None else set(table.names) - keep)
    left_out, risky = _overruled(reasons, [column.name for column in others], keep, drop)
    if not (used := [column for column in others if column.name not in left_out]):
        why = "; ".join(f"{quoted(name)} is {reason}" for name, reason in list(left_out.items())[:3])
        hint = "; check the decimal mark" if options.decimal else ""
        raise KNNLabError(f"No column is left to use as a feature ({why}){hint}.")

    warnings = [
        f"{quoted(name)} is used as a feature, so the score may be too high: {why}." for name, why in risky.items()
    ]
    if label and rivals:
        could_be = " or ".join(quoted(rival.name) for rival in rivals)
        warnings.insert(0, f"{CLOSE_CALL}: {quoted(label.name)} was taken, but it could be {could_be}.")
    if columns[-1].numbers is None and columns[-1].name not in drop and looks_like_blocks(columns[-1].cells):
        warnings.append(
            f"{quoted(columns[-1].name)} seems to be written once for each block of rows; fill it down to use it."
        )
    return Roles(
        target,
        labelled,
        chosen is None,
        tuple(rival.name for rival in rivals),
        used,
        left_out,
        [column for column in others if left_out.get(column.name) in LEAKS and column.name not in drop],
        risky,
        _naming(others, reasons),
        warnings + _doubts(used, target),
    )


def _overruled(
    reasons: dict[str, str], names: list[str], keep: set[str], drop: set[str]
) -> tuple[dict[str, str], dict[str, str]]:
    """What is left out once the user has had a say, and what is kept against a strong reason."""
    left_out, risky = {}, {}
    for name in names:
        if name in reasons and name not in keep:
            left_out[name] = reasons[name]
        elif name in drop:
            left_out[name] = NOT_CHOSEN
        elif reasons.get(name) in (IDENTIFIER, *LEAKS):
            risky[name] = reasons[name]
    return left_out, risky


def _target(
    label: Column | None, task: str | None, table: Table, limits: Limits, notes: list[str]
) -> tuple[Classes | Quantity | None, Ints]:
    if label is None:
        return None, np.arange(len(table))
    target, is_known = read_target(label, task, table, limits, notes)
    if len(labelled := rows_with_labels(is_known, table, notes)) < 2:
        raise KNNLabError(f"Only one row has a value of {quoted(label.name)}; predicting it needs at least two.")
    return target, labelled


def _named(names: tuple[str, ...], table: Table) -> set[str]:
    return {table.names[place] for place in find_columns(names, table.names)}


def _label(
    columns: list[Column],
    reasons: dict[str, str],
    chosen: str | None,
    features: set[str],
    task: str | None,
    limits: Limits,
) -> Guess:
    if task == SIMILAR:
        return Guess(None, [])
    if chosen is not None:
        return Guess(columns[find_columns([chosen], [column.name for column in columns])[0]], [])
    pool = [column for column in columns if column.name not in features] or columns
    return guess_label(pool, [column for column in pool if column.name not in reasons], task, limits)


def _naming(columns: list[Column], reasons: dict[str, str]) -> str | None:
    """The left-out column that best names the rows: in words rather than numbers, and the least repeated."""
    naming = [column for column in columns if reasons.get(column.name, "").startswith(_NAMING)]
    best = max(
        naming, key=lambda c: (c.numbers is None, bool({"name", "title"} & {*c.words}), c.distinct), default=None
    )
    return best.name if best else None


def rows_with_labels(is_known: Bools, table: Table, notes: list[str]) -> Ints:
    if len(dropped := table.row_numbers[~is_known]):
        shown = ", ".join(str(number) for number in dropped[:5]) + (", …" if len(dropped) > 5 else "")
        notes.append(f"Dropped {counted(len(dropped), 'row')} with no label (row {shown}).")
    return np.flatnonzero(is_known)


def _add_label_reasons(reasons: dict[str, str], others: list[Column], target: Classes | Quantity | None) -> None:
    for column in others:
        if column.name not in reasons and column.numbers is None and column.distinct == 1:
            reasons[column.name] = "the same in every row"
    left = [column for column in others if column.name not in reasons]
    if isinstance(target, Classes):
        leaks = find_leaks(left, target.values, len(target.names))
    else:
        leaks = find_recodings(left, target.values) if target else {}
    if len(leaks) < len(left):  # otherwise the label is simply easy
        reasons.update(leaks)
    if not left:  # 1, 2, 3, ... may be the one measurement there is
        for column in others:
            if (
                column.numbers is not None
                and reasons[column.name] == IDENTIFIER
                and not names_an_identifier(column.name)
            ):
                del reasons[column.name]


def _doubts(used: list[Column], target: Classes | Quantity | None) -> list[str]:
    doubts = doubt_about(used)
    if isinstance(target, Classes) and (target.values != MISSING).all() and len(used) > 1:
        leaks = [column.name for column in used if gives_away(column, target.values, len(target.names))]
        doubts += [
            f"{quoted(name)} alone gives away the class. Leave it out if new rows will not have it."
            for name in (leaks if len(leaks) <= _MOST_DOUBTED else ())
        ]
    return doubts
