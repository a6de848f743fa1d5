"""Find the unit that a whole column writes with its numbers, and take it off: 12 kg, 45%, 3.5K, 1h 28m."""

import re
from collections import Counter

import numpy as np

from knn_core.amounts import Unit
from knn_core.arrays import Floats
from knn_core.tables.cells.dates import are_dates
from knn_core.tables.cells.numbers import currency_around, decimal_evidence, is_number, parse_number

# These stand in for a unit, but change the number instead of being taken off it.
PERCENT = "%"
ABBREVIATED = "K, M or B"
DURATION = "h:mm:ss"

_NEARLY_ALL = 0.9  # of the cells
_FEW = 12  # different values
_UNIT = re.compile(
    r"(?<=[\d.)])\s*([^\W\d_]{1,4}[²³]?|[a-zA-Z]{0,2}[^\x00-\x7f][a-zA-Z/]{0,2}|[a-z]{1,3}/[a-zA-Z]{1,3}"
    r"|(?<=\s)[^\W\d_]{5,12})$"
)
_POWERS = {"k": 3, "K": 3, "M": 6, "B": 9, "bn": 9}
_DURATION_PARTS = re.compile(
    r"(?:(\d{1,9}) ?d(?:ays?)?,? ?)?"
    r"(?:(?:(\d{1,9}):)?(\d{1,9}):([0-5]\d(?:\.\d+)?)"
    r"|(?:(\d{1,9}) ?h(?:rs?|ours?)? ?)?(?:(\d{1,9}) ?m(?:ins?|inutes?)? ?)?(?:(\d{1,9}) ?s(?:ecs?|econds?)?)?)"
)
_SECONDS = (86_400, 3600, 60, 1, 3600, 60, 1)  # the seconds in one unit of each group of that pattern
_NO_TIME_OF_DAY = re.compile(r"^(2[5-9]|[3-9]\d|\d{3,}):|[dhm]\D*\d", re.IGNORECASE)


def shared_unit(texts: list[str], must_be_numbers: bool) -> str:
    """Return the unit or notation that these cells have in common, or "" if there is none.

    `must_be_numbers` says that the column is known to be numeric. Then 2:17 is a duration and not a time of day.
    """
    if sum(text.endswith("%") for text in texts) * 2 > len(texts):
        return PERCENT
    not_bare = {text for text in set(texts) if not is_number(text)}
    if not (with_extras := [text for text in texts if text in not_bare]):
        return ""
    if _are_durations(texts, must_be_numbers):
        return DURATION
    if _are_abbreviated(texts):
        return ABBREVIATED
    if are_dates(texts):  # 14 March
        return ""
    units = [unit for number, unit in map(_split, with_extras) if is_number(number)]
    if not units or len(not_bare) < 3:
        return ""
    ((unit, _),) = Counter(units).most_common(1)
    with_it = sum(_is_same(other, unit) for other in units)
    # A typist leaves kg off some numbers. But 2a is not stage 2, and 9 beside `4 months` may be years.
    least_share = 0.5 if 2 <= len(unit) <= 4 else _NEARLY_ALL
    return unit if with_it >= max(least_share * len(texts), _NEARLY_ALL * len(with_extras)) else ""


def without_unit(text: str, unit: str) -> str:
    """Return the cell as a bare number if it is written in this unit, and otherwise unchanged."""
    if unit == DURATION and (seconds := _seconds(text)) is not None:
        return f"{round(seconds * 1000)}e-3"  # this reads the same under either decimal mark
    if unit in ("", PERCENT):
        return text
    number, written_unit = _split(text)
    if unit == ABBREVIATED and written_unit in _POWERS:
        return f"{number}e{_POWERS[written_unit]}"
    return number if _is_same(written_unit, unit) else text


def lack_percent_signs(numbers: Floats, percentages: Floats) -> bool:
    """Whether the bare numbers of a percentage column are percentages that lack their % sign.

    They are if, read as fractions, most of them would lie far beyond the column's `percentages`.
    """
    sizes, largest = np.abs(numbers[np.nan_to_num(numbers) != 0]), np.abs(np.nan_to_num(percentages)).max(initial=0)
    return bool(len(sizes) and np.median(sizes) > 2 * largest > 0)


def shown_unit(unit: str, texts: list[str]) -> Unit:
    """Return what to show around a number that was read from these cells with this unit."""
    if unit == PERCENT:
        return Unit(after="%")
    if unit and unit != ABBREVIATED:
        return Unit(after=" s" if unit == DURATION else f" {unit}")
    currencies = Counter(currency_around(without_unit(text, unit)) for text in texts)
    return Unit(*max(currencies, key=currencies.__getitem__, default=("", "")))


def _split(text: str) -> tuple[str, str]:
    """Split a cell into its number and its unit. The unit is "" if there is none."""
    match = _UNIT.search(text) if len(text) < 80 else None
    return (text[: match.start()], match[1]) if match else (text, "")


def _is_same(unit: str, other: str) -> bool:
    """Whether two spellings mean one unit. `KG` is `kg` and `years` is `year`, but `ms` is not `m`, nor `MW` `mW`."""
    if len(unit) <= 2:
        return unit == other or (unit.lower() == other.lower() and unit[0] not in "mM")
    return unit.lower().removesuffix("s") == other.lower().removesuffix("s")


def _are_abbreviated(texts: list[str]) -> bool:
    """Whether K, M and B in these cells mean thousands, millions and billions.

    By itself, M may be metres and B a seat. K is kelvins if it is on every number, or if the bare numbers are of the
    same size as those with a K.
    """
    decimal = decimal_evidence(_split(text)[0] for text in texts) or "."
    by_power: dict[int, list[float]] = {}  # power of ten -> the numbers that are written with it
    for number, unit in map(_split, texts):
        if (value := parse_number(number, decimal)) is not None and (not unit or unit in _POWERS):
            by_power.setdefault(_POWERS.get(unit, 0), []).append(abs(value))
    are_codes = len(set(texts)) <= min(_FEW, len(texts) / 2)  # 4K and 8K, again and again
    if are_codes or sum(map(len, by_power.values())) < _NEARLY_ALL * len(texts):
        return False
    if by_power.keys() == {0, 3}:
        bare, thousands = np.median(by_power[0]), np.median(by_power[3])
        return bool(thousands < 1000 and not thousands / 2 < bare < thousands * 2)
    return 6 in by_power and (3 in by_power or 9 in by_power)


def _are_durations(texts: list[str], must_be_numbers: bool) -> bool:
    """Whether the cells are lengths of time.

    2:17 could be a time of day, unless other cells rule that out. 28m by itself could be metres.
    """
    durations = [text for text in texts if _seconds(text) is not None]
    if len(durations) < _NEARLY_ALL * len(texts) or any(is_number(text) and text != "0" for text in texts):
        return False
    if any(text.count(":") == 1 for text in durations) and any(text[-1].isalpha() for text in durations):
        return False  # beside 2h, 2:15 may be hours or minutes
    if must_be_numbers and any(":" in text for text in durations):
        return True
    return sum(bool(_NO_TIME_OF_DAY.search(text)) for text in durations) > 0.05 * len(durations)


def _seconds(text: str) -> float | None:
    """Return a duration in seconds, or None if the text is not a duration."""
    if not text or not (match := _DURATION_PARTS.fullmatch(text.lower())):
        return None
    return sum(float(part) * seconds for part, seconds in zip(match.groups("0"), _SECONDS, strict=True))
