"""What a whole column writes around its numbers: 12 kg, 45%, 3.5K, 1h 28m."""

import re
from collections import Counter

from knn_core.tables.cells.numbers import is_number, parse_number

PERCENT, ABBREVIATED, DURATION = _NOTATIONS = ("%", "K, M or B", "h:mm:ss")
"""These stand in for a unit, but change the number instead of being taken off it."""

_NEARLY_ALL = 0.9
_MEASURED = re.compile(
    r"([-+]?[\d.,]*\d)(?: ?([^\W\d_]{1,4}[²³]?|[a-zA-Z]{0,2}[^\x00-\x7f][a-zA-Z/]{0,2}|[a-z]{1,3}/[a-zA-Z]{1,3})"
    r"| ([^\W\d_]{5,12}))"
)
_POWERS = {"k": 3, "K": 3, "M": 6, "B": 9, "bn": 9}
_ABBREVIATION = re.compile(rf"(?<=\d) ?({'|'.join(_POWERS)})$")
_SPAN = re.compile(
    r"(?:(\d{1,9}) ?d(?:ays?)?,? ?)?"
    r"(?:(?:(\d{1,9}):)?(\d{1,9}):([0-5]\d(?:\.\d+)?)"
    r"|(?:(\d{1,9}) ?h(?:rs?|ours?)? ?)?(?:(\d{1,9}) ?m(?:ins?|inutes?)? ?)?(?:(\d{1,9}) ?s(?:ecs?|econds?)?)?)"
)
_SECONDS = (86_400, 3600, 60, 1, 3600, 60, 1)  # in each of its parts


def shared_unit(texts: list[str], must_be_numbers: bool) -> str:
    """The unit or notation that these cells have in common, or ""."""
    if percents := [value for text in texts if text.endswith("%") and (value := _either_way(text)) is not None]:
        return PERCENT if len(percents) * 2 > len(texts) and max(map(abs, percents)) <= 1 else ""
    if not (dressed := [text for text in texts if not is_number(text)]):
        return ""
    if _are_durations(texts, must_be_numbers):
        return DURATION
    if len(set(dressed)) < 3 and not any(map(_ABBREVIATION.search, dressed)):
        return ""
    units = Counter(unit for text in dressed if (unit := _unit_of(text)))
    unit = units.most_common(1)[0][0] if units else ""
    with_it = sum(count for other, count in units.items() if _is_same(other, unit))
    if _are_abbreviated(texts, has_one_unit=with_it >= _NEARLY_ALL * len(texts)):
        return ABBREVIATED
    # A typist leaves the unit off some numbers, but `5more` among 2, 3 and 4 is a category.
    is_usual = with_it * (1 / _NEARLY_ALL if unit in _POWERS else 3) >= len(texts)
    return unit if is_usual and with_it >= _NEARLY_ALL * len(dressed) and len(set(dressed)) > 2 else ""


def parse_amount(text: str, decimal: str, unit: str) -> float | None:
    """The value of a cell in a column with this unit."""
    value = parse_number(without_unit(text, unit), decimal)
    return value / 100 if unit == PERCENT and value and abs(value) > 1 and "%" not in text else value


def without_unit(text: str, unit: str) -> str:
    if unit == DURATION and (seconds := _seconds(text)) is not None:
        return f"{round(seconds * 1000)}e-3"  # this reads the same under either decimal mark
    if unit == ABBREVIATED:
        return _ABBREVIATION.sub(lambda match: f"e{_POWERS[match[1]]}", text)
    return match[1] if unit and (match := _MEASURED.fullmatch(text)) and _is_same(_unit_of(text), unit) else text


def has_unit(text: str) -> bool:
    return bool(_unit_of(text))


def printed(unit: str) -> str:
    """What to write after a number that was read under this unit."""
    return "s" if unit == DURATION else "" if unit in _NOTATIONS else unit


def _unit_of(text: str) -> str:
    return (match[2] or match[3]) if (match := _MEASURED.fullmatch(text)) else ""


def _is_same(unit: str, other: str) -> bool:
    """As `KG` is `kg`, and `years` is `year`. But `ms` is not `m`."""
    first, second = (re.sub(r"(?<=\w\w)s$", "", spelling.lower()) for spelling in (unit, other))
    return first == second


def _either_way(text: str) -> float | None:
    value = parse_number(text, ".")
    return parse_number(text, ",") if value is None else value


def _are_abbreviated(texts: list[str], has_one_unit: bool) -> bool:
    """By itself K may be kelvins, M metres and B a seat."""
    powers = {_POWERS[match[1]] for text in texts if (match := _ABBREVIATION.search(text))}
    if len(set(texts)) < 3 or not (len(powers) > 1 or (powers == {3} and not has_one_unit)):
        return False
    return sum(is_number(without_unit(text, ABBREVIATED)) for text in texts) >= _NEARLY_ALL * len(texts)


def _are_durations(texts: list[str], must_be_numbers: bool) -> bool:
    """2:17 could be a time of day, unless another cell rules that out. 28m by itself could be metres."""
    spans = [text for text in texts if _seconds(text) is not None]
    if len(spans) < _NEARLY_ALL * len(texts):
        return False
    is_telling = re.compile(r"^(2[5-9]|[3-9]\d|\d{3,}):|[dhm]\D*\d", re.IGNORECASE)
    return any(is_telling.search(text) or (must_be_numbers and ":" in text) for text in spans)


def _seconds(text: str) -> float | None:
    if not text or not (match := _SPAN.fullmatch(text.lower())):
        return None
    return sum(float(part) * seconds for part, seconds in zip(match.groups("0"), _SECONDS, strict=True))
