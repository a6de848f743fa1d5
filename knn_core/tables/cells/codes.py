"""Values that stand for something else: "no answer", a box that was not ticked, a percentage, or a rank."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from knn_core.arrays import Floats
from knn_core.errors import KNNLabError, listed, quoted
from knn_core.tables.cells.categories import match_categories
from knn_core.tables.cells.columns import Column
from knn_core.tables.cells.numbers import parse_number
from knn_core.tables.cells.units import lack_percent_signs
from knn_core.tables.grid import Cells, is_filled
from knn_core.tables.names import folded

_NINES = frozenset(sign * (10.0**digits - 1) for digits in range(2, 10) for sign in (1, -1))
_TICKS = {"x", "✓", "✔", "√", "1", "y", "yes", "true", "ja", "oui", "si", "sí"}
UNTICKED = "(blank)"


def blanked(cells: Cells, codes: Sequence[str]) -> Cells:
    """With every cell that spells one of the codes, or is the same number, made empty."""
    if not (codes := [code for code in codes if code]):
        return cells
    words, numbers = {folded(code) for code in codes}, {parse_number(code, ".") for code in codes} - {None}
    found = [
        text
        for text in pc.unique(cells).to_pylist()
        if folded(text) in words or numbers & {parse_number(text.strip(), mark) for mark in ".,"}
    ]
    return pc.if_else(pc.is_in(cells, pa.array(found, pa.string())), "", cells) if found else cells


def with_ticks_read(column: Column) -> Column:
    """Where a column holds only a tick or nothing, nothing is the other answer and not a gap."""
    if (column.numbers is not None and not column.whole) or column.distinct != 1:
        return column
    if column.filled < 3 or folded(column.categories.names[0]) not in _TICKS or is_filled(column.cells).all():
        return column
    return Column(column.name, blanks_named(column.cells), column.notation, change="a blank was read as not ticked")


def blanks_named(cells: Cells) -> Cells:
    """A second file may spell them out."""
    return pc.if_else(pc.match_substring_regex(cells, r"^\s*(0|no?|false)?\s*$", ignore_case=True), UNTICKED, cells)


def with_percent_signs(column: Column, known: Floats | None = None) -> Column:
    """85 beside 13% is 85%, where 0.85 is a fraction. `known` are the training file's values, for a second file."""
    if column.numbers is None:
        return column
    numbers, has_sign = column.numbers, pc.match_substring(column.cells, "%").to_numpy()
    if not lack_percent_signs(numbers[~has_sign], numbers[has_sign] if known is None else known):
        return column
    change = "numbers without a % sign were read as percentages too"
    return replace(column, numbers=np.where(has_sign, numbers, numbers / 100), change=change)


def without_far_out_codes(column: Column) -> Column:
    """999 or -999, when it lies more than twice the range of the other values away from them."""
    if column.numbers is None or not column.filled:
        return column
    numbers, whole = column.numbers, column.whole
    low, high = (whole.low, whole.high) if whole else (np.nanmin(numbers), np.nanmax(numbers))
    if not (suspects := [float(end) for end in (low, high) if end in _NINES]):
        return column
    rest = np.unique(numbers[~np.isin(numbers, suspects) & ~np.isnan(numbers)])
    codes = [code for code in suspects if len(rest) > 1 and np.abs(rest - code).min() > 2 * np.ptp(rest)]
    if not codes:
        return column
    return replace(
        column, numbers=np.where(np.isin(numbers, codes), np.nan, numbers), missing=tuple(f"{c:.0f}" for c in codes)
    )


def ranked(column: Column, levels: Sequence[str], strict: bool) -> Column:
    """Categories as the numbers 0, 1, 2, ... Unless `strict`, one without a rank counts as missing."""
    names = column.categories.names
    ranks = match_categories(names, levels)
    unranked = [name for name, rank in zip(names, ranks, strict=True) if rank is None]
    if unranked and strict:
        raise KNNLabError(f"The order of {quoted(column.name)} leaves out {listed(unranked)}; write it as a<b<c.")
    numbers = np.array([*ranks, None], float)[column.categories.codes]
    unreadable = {name: int((column.categories.codes == names.index(name)).argmax()) for name in unranked}
    return replace(column, numbers=numbers, levels=tuple(levels), unreadable=unreadable)
