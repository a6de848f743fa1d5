"""Text cells to categories: one name for each, however it was typed."""

import re
from collections import Counter
from collections.abc import Collection, Sequence
from dataclasses import dataclass

import numpy as np

from knn_core.arrays import Ints
from knn_core.origin.grid import Cells
from knn_core.origin.names import folded, tidy
from knn_core.tables.cells.numbers import NUMBER_GAPS, parse_number

MISSING = -1


@dataclass(frozen=True)
class Categories:
    names: tuple[str, ...]  # sorted, numbers by value
    codes: Ints  # each row's place in `names`, or MISSING
    merged: dict[str, str]  # spelling -> the name it was merged into


def spellings_of(cells: Cells) -> tuple[list[str], Ints]:
    """The distinct cells, and each row's place among them."""
    encoded = cells.combine_chunks().dictionary_encode()
    return encoded.dictionary.to_pylist(), encoded.indices.to_numpy()


def read_categories(
    spelled: tuple[list[str], Ints], gaps: Collection[str], decimal: str, keep_case: bool, as_typed: bool
) -> Categories:
    spellings, codes = spelled
    texts = [tidy(text) for text in spellings]
    if all(parse_number(text, decimal) is not None for text in texts if text.lower() not in NUMBER_GAPS) and (
        len({text for text in texts if text.lower() not in NUMBER_GAPS}) > 1
    ):
        gaps = NUMBER_GAPS  # among numbers, NA is a gap and not a class
    typed = ["" if text.lower() in gaps else text for text in texts]
    texts = typed if as_typed else [plain_number(text, decimal) for text in typed]
    counts: Counter[str] = Counter()
    for text, count in zip(texts, np.bincount(codes).tolist(), strict=True):
        counts[text] += count
    del counts[""]

    groups: dict[str, list[str]] = {}
    for text, _ in counts.most_common():
        groups.setdefault(_merge_key(text), []).append(text)
    clashes = [group for group in groups.values() if len(group) > 1]
    merged = (
        {} if keep_case or _case_matters(clashes, counts) else {t: group[0] for group in clashes for t in group[1:]}
    )
    names = in_order(counts.keys() - merged.keys())
    places = {name: place for place, name in enumerate(names)}
    lookup = np.array([places.get(merged.get(text, text), MISSING) for text in texts])
    return Categories(names, lookup.take(codes), merged | _equal_numbers(dict(zip(typed, texts, strict=True))))


def _equal_numbers(plain: dict[str, str]) -> dict[str, str]:
    """Versions 3.1 and 3.10 are one number, which the user should hear of."""
    spellings = Counter(plain.values())
    return {typed: name for typed, name in plain.items() if typed != name and spellings[name] > 1}


def _merge_key(text: str) -> str:
    """`Very Low`, `very_low` and `very low.` are one category."""
    return folded(text).rstrip(".").replace("_", " ") or text


def plain_number(text: str, decimal: str) -> str:
    """`2.0` is the class `2`. Codes such as `007`, and anything that is not a bare number, stay as typed."""
    if text.isdecimal() or not re.fullmatch(r"[-+−]?[\d.,]+(e[-+]?\d+)?", text, re.IGNORECASE):
        return text
    value = parse_number(text, decimal)
    return text if value is None or abs(value) >= 2**53 else repr(value + 0.0).removesuffix(".0")


def in_order(names: Collection[str]) -> tuple[str, ...]:
    values = {name: parse_number(name, ".") for name in names}
    return tuple(sorted(names, key=lambda name: (values[name] is None, values[name] or 0, name)))


def match_categories(names: Sequence[str], known: Sequence[str]) -> list[int | None]:
    """Each name's place among the known ones: spelled exactly, or else nearly so if that leaves no doubt."""

    def key(name: str) -> str:
        name = {"true": "1", "false": "0"}.get(name.lower(), plain_number(name, "."))
        return folded(name).lstrip("0") if name.isdecimal() else _merge_key(name)

    exact, keys = {name: place for place, name in enumerate(known)}, Counter(map(key, known))
    near = {key(name): place for name, place in exact.items() if keys[key(name)] == 1}
    return [exact.get(name, near.get(key(name))) for name in names]


def _case_matters(clashes: list[list[str]], counts: Counter[str]) -> bool:
    """Alphabets and genotypes (AA, Aa, aa) use case on purpose, and use both cases about as often."""
    if not clashes or not all(len(set(text.lower())) == 1 for group in clashes for text in group):
        return False
    if any(len(group) > 2 and len(group[0]) == 2 for group in clashes):
        return True
    common, rare = (sum(counts[group[place]] for group in clashes) for place in (0, 1))
    return len(clashes) >= 3 and rare * 3 >= common
