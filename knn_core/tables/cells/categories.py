"""Read cells of text as categories, and merge the different spellings of one category."""

import re
from collections import Counter
from collections.abc import Collection, Sequence
from dataclasses import dataclass

import numpy as np

from knn_core.arrays import Ints
from knn_core.origin.grid import Cells
from knn_core.origin.names import folded, tidy
from knn_core.tables.cells.numbers import MISSING_NUMBER_TEXTS, parse_number

MISSING = -1


@dataclass(frozen=True)
class Categories:
    """The categories of one column, and the category of each row."""

    names: tuple[str, ...]  # sorted, numbers by value
    codes: Ints  # each row's place in `names`, or MISSING
    merged: dict[str, str]  # spelling -> the name it was merged into


def spellings_of(cells: Cells) -> tuple[list[str], Ints]:
    """Return the distinct texts of the cells, and each row's index among them."""
    encoded = cells.combine_chunks().dictionary_encode()
    return encoded.dictionary.to_pylist(), encoded.indices.to_numpy()


def read_categories(
    spelled: tuple[list[str], Ints], gaps: Collection[str], decimal: str, keep_case: bool, as_typed: bool
) -> Categories:
    """Find the categories of a column.

    Args:
        spelled: the column, as `spellings_of` returns it.
        gaps: the texts that mean a missing value, in lower case.
        decimal: the decimal mark, for categories that are numbers.
        keep_case: whether spellings such as `Low` and `low` stay separate categories.
        as_typed: whether numbers such as `2` and `2.0` stay separate categories.
    """
    spellings, codes = spelled
    texts = [tidy(text) for text in spellings]
    filled = {text for text in texts if text.lower() not in MISSING_NUMBER_TEXTS}
    if len(filled) > 1 and all(parse_number(text, decimal) is not None for text in filled):
        gaps = MISSING_NUMBER_TEXTS  # Among numbers, NA is a missing value and not a class.
    typed = ["" if text.lower() in gaps else text for text in texts]
    texts = typed if as_typed else [plain_number(text, decimal) for text in typed]
    counts: Counter[str] = Counter()
    for text, count in zip(texts, np.bincount(codes).tolist(), strict=True):
        counts[text] += count
    del counts[""]

    merged = {} if keep_case else _merged_spellings(counts)
    names = in_order(counts.keys() - merged.keys())
    places = {name: place for place, name in enumerate(names)}
    lookup = np.array([places.get(merged.get(text, text), MISSING) for text in texts])
    return Categories(names, lookup.take(codes), merged | _equal_numbers(dict(zip(typed, texts, strict=True))))


def _merged_spellings(counts: Counter[str]) -> dict[str, str]:
    """Map each rarer spelling of a category to its commonest spelling."""
    groups: dict[str, list[str]] = {}
    for text, _ in counts.most_common():
        groups.setdefault(_merge_key(text), []).append(text)
    clashes = [group for group in groups.values() if len(group) > 1]
    if _case_matters(clashes, counts):
        return {}
    return {spelling: commonest for commonest, *rarer in clashes for spelling in rarer}


def _equal_numbers(plain: dict[str, str]) -> dict[str, str]:
    """Find the spellings that became one number, such as versions 3.1 and 3.10, so that the user can be told."""
    spellings = Counter(plain.values())
    return {typed: name for typed, name in plain.items() if typed != name and spellings[name] > 1}


def _merge_key(text: str) -> str:
    """Return a text that is the same for all spellings of a category, such as `Very Low` and `very_low.`."""
    return folded(text).rstrip(".").replace("_", " ") or text


def plain_number(text: str, decimal: str) -> str:
    """Write a number in its plain form, so that `2.0` is the class `2`.

    Codes such as `007`, and anything that is not a bare number, stay as they were typed.
    """
    if text.isdecimal() or not re.fullmatch(r"[-+−]?[\d.,]+(e[-+]?\d+)?", text, re.IGNORECASE):
        return text
    value = parse_number(text, decimal)
    if value is None or abs(value) >= 2**53:  # A float cannot hold every digit of a larger number.
        return text
    return repr(value + 0.0).removesuffix(".0")  # Adding zero turns -0.0 into 0.0.


def in_order(names: Collection[str]) -> tuple[str, ...]:
    """Sort category names: numbers come first, by value, and then the words."""
    values = {name: parse_number(name, ".") for name in names}
    return tuple(sorted(names, key=lambda name: (values[name] is None, values[name] or 0, name)))


def match_categories(names: Sequence[str], known: Sequence[str]) -> list[int | None]:
    """Return each name's index among the known names, or None if it is not among them.

    An exact match is best. A different spelling matches too, if it fits only one of the known names.
    """

    def key(name: str) -> str:
        name = {"true": "1", "false": "0"}.get(name.lower(), plain_number(name, "."))
        return folded(name).lstrip("0") if name.isdecimal() else _merge_key(name)

    exact, keys = {name: place for place, name in enumerate(known)}, Counter(map(key, known))
    near = {key(name): place for name, place in exact.items() if keys[key(name)] == 1}
    return [exact.get(name, near.get(key(name))) for name in names]


def _case_matters(clashes: list[list[str]], counts: Counter[str]) -> bool:
    """Whether spellings that differ only in upper and lower case are different categories.

    Alphabets and genotypes (AA, Aa, aa) use case on purpose, and use both cases about as often. Each of the `clashes`
    lists the spellings that would be merged, with the commonest first.
    """
    if not clashes or not all(len(set(text.lower())) == 1 for group in clashes for text in group):
        return False
    if any(len(group) > 2 and len(group[0]) == 2 for group in clashes):
        return True
    common, rare = (sum(counts[group[place]] for group in clashes) for place in (0, 1))
    return len(clashes) >= 3 and rare * 3 >= common
