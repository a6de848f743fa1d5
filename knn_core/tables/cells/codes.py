"""Read values that stand for something else: "no answer", a box that was not ticked, a percentage, or a rank."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from knn_core.arrays import Floats
from knn_core.errors import KNNLabError, listed, quoted
from knn_core.origin.grid import Cells, is_filled
from knn_core.origin.names import folded
from knn_core.tables.cells.categories import match_categories
from knn_core.tables.cells.columns import Column, Notation
from knn_core.tables.cells.numbers import parse_number
from knn_core.tables.cells.units import lack_percent_signs

UNTICKED = "(blank)"


def without_missing_codes(cells: Cells, codes: Sequence[str], notation: Notation) -> Cells:
    """Return the cells with every code for a missing value made empty.

    A cell matches a code if it has the same text or is the same number, as -9.0 is -9.
    """
    if not (codes := [code for code in codes if code]):
        return cells
    words = {folded(code) for code in codes}
    numbers = {_as_number(code, notation.usual_decimal if "," in code else ".") for code in codes} - {None}
    found = [
        text
        for text in pc.unique(cells).to_pylist()
        if folded(text) in words or _as_number(text.strip(), notation.usual_decimal) in numbers
    ]
    return pc.if_else(pc.is_in(cells, pa.array(found, pa.string())), "", cells) if found else cells


def _as_number(text: str, decimal: str) -> float | None:
    """Read a number with this decimal mark, or with the other mark if that fails."""
    number = parse_number(text, decimal)
    return parse_number(text, "," if decimal == "." else ".") if number is None else number


def with_ticks_read(column: Column) -> Column:
    """Read a checkbox column as two categories, and return any other column unchanged.

    A checkbox column holds blanks and only one other value, a word or a 1. A blank then means "not ticked", and is not
    a missing value.
    """
    is_text_or_ones = column.numbers is None or (column.whole is not None and column.whole.low == 1)
    if not is_text_or_ones or column.distinct != 1:
        return column
    if column.filled < 3 or is_filled(column.cells).all():
        return column
    return Column(
        column.name, with_unticked_named(column.cells), column.notation, change="a blank was read as not ticked"
    )


def with_unticked_named(cells: Cells) -> Cells:
    """Replace the blanks of a checkbox column by UNTICKED. A second file may write them as 0, no or false."""
    return pc.if_else(pc.match_substring_regex(cells, r"^\s*(0|no?|false)?\s*$", ignore_case=True), UNTICKED, cells)


def with_percent_signs(column: Column, known: Floats | None = None) -> Column:
    """Read the numbers of a percentage column that lack their % sign as percentages too.

    Beside 13%, the number 85 means 85%, but 0.85 is already a fraction. When the column is from a second file, `known`
    holds the values of the training file.
    """
    if column.numbers is None:
        return column
    numbers, has_sign = column.numbers, pc.match_substring(column.cells, "%").to_numpy()
    if not lack_percent_signs(numbers[~has_sign], numbers[has_sign] if known is None else known):
        return column
    change = "numbers without a % sign were read as percentages too"
    return replace(column, numbers=np.where(has_sign, numbers, numbers / 100), change=change)


def ranked(column: Column, levels: Sequence[str], strict: bool) -> Column:
    """Turn ordered categories into the numbers 0, 1, 2, ... This is called ordinal encoding.

    Args:
        levels: the categories, from lowest to highest.
        strict: whether a category that is not among the levels is an error. Otherwise it is a missing value.
    """
    names = column.categories.names
    ranks = match_categories(names, levels)
    unranked = [name for name, rank in zip(names, ranks, strict=True) if rank is None]
    if unranked and strict:
        raise KNNLabError(f"The order of {quoted(column.name)} leaves out {listed(unranked)}; write it as a<b<c.")
    # The code of a missing value is -1, so it picks the None at the end, which becomes NaN.
    numbers = np.array([*ranks, None], float)[column.categories.codes]
    unreadable = {name: int((column.categories.codes == names.index(name)).argmax()) for name in unranked}
    return replace(column, numbers=numbers, levels=tuple(levels), unreadable=unreadable)
