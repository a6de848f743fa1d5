"""Numbers as people write them: 1,200.5  1.200,5  −1.5  (3)  45%  $9."""

import math
import re
import unicodedata
from collections import Counter
from collections.abc import Iterable

_ERRORS = {"#div/0!", "#n/a", "#name?", "#null!", "#num!", "#ref!", "#value!", "#spill!", "#calc!", "#nv", "#wert!"}
BLANKS = frozenset({"", "?", "nan", *_ERRORS})
"""Cells that mean "no value" anywhere, in lower case. Not NA or None: those can be real classes."""

CATEGORY_GAPS = BLANKS | {"na", "n/a", "n.a.", "null", "<na>", "\\n"}
NUMBER_GAPS = CATEGORY_GAPS | {"none", "nil", "missing", "unknown", "nd", "n.d.", "-", "--", "–", "—", ".", "..", "*"}
NUMBER_GAPS |= {sign + word for sign in ("", "+", "-") for word in ("inf", "infinity", "∞")}

_PLAIN = re.compile(r"-?[0-9]+(\.(?:[0-9]{1,2}|[0-9]{4,}))?")  # three decimals could be thousands
_CURRENCY = "[$€£¥₹₩₽łąјђґ¤]"  # the letters are what a misjudged encoding makes of £, € and ¥
_DRESSED = re.compile(
    rf"(\(?)([-+]?) ?{_CURRENCY}? ?([-+]?)([\d.,][\d.,' ]*?)(e[-+]?\d+)? ?(?:{_CURRENCY}|(%))?(-?)(\)?)"
)
_ACCOUNTING_ZERO = re.compile(rf"{_CURRENCY} *-|- *{_CURRENCY}")
_DIGITS = {
    mark: re.compile(
        rf"(?:\d*|[1-9]\d{{0,2}}(?:[{group}' ]\d{{3}})+|[1-9]\d?(?:[{group}]\d\d)+[{group}]\d{{3}})(?:[{mark}]\d*)?"
    )
    for mark, group in (".,", ",.")
}
_SIGNS = str.maketrans("−–‐’", "---'")
_UNIT = re.compile(
    r"[-+]?[\d.,]*\d ?([^\W\d_]{1,4}[²³]?|[a-zA-Z]{0,2}[^\x00-\x7f][a-zA-Z/]{0,2}|[a-z]{1,3}/[a-zA-Z]{1,3})"
)

ABBREVIATED = "K, M or B"
"""In place of a unit, for amounts that are written in thousands, millions or billions."""
_POWERS = {"k": 3, "K": 3, "M": 6, "B": 9, "bn": 9}
_ABBREVIATION = re.compile(rf"(?<=\d) ?({'|'.join(_POWERS)})$")


def parse_number(text: str, decimal: str) -> float | None:
    """The value under this decimal mark, or None. A percentage is a fraction, as in a spreadsheet."""
    if len(text) > 60:
        return None
    if plain := _PLAIN.fullmatch(text):
        return float(text) if decimal == "." or not plain[1] else None
    text = unicodedata.normalize("NFKC", text).translate(_SIGNS).strip().lower()
    if text.startswith('="') and text.endswith('"'):  # how exports keep Excel from reformatting a cell
        text = text[2:-1]
    if not (match := _DRESSED.fullmatch(text)):
        return 0.0 if _ACCOUNTING_ZERO.fullmatch(text) else None
    opened, sign, inner_sign, digits, exponent, percent, trailing, closed = match.groups()
    signs = opened + sign + inner_sign + trailing
    if len(signs) > 1 or bool(opened) != bool(closed) or digits == decimal or not _DIGITS[decimal].fullmatch(digits):
        return None
    bare = re.sub(rf"[^\d{decimal}]", "", digits).replace(",", ".")
    value = float(f"{bare}e{int((exponent or 'e0')[1:]) - 2 * bool(percent)}")
    return (value if signs in ("", "+") else -value) if math.isfinite(value) else None


def is_number(text: str) -> bool:
    if text.removeprefix("-").replace(".", "", 1).isdecimal():  # most are this plain
        return True
    return parse_number(text, ".") is not None or parse_number(text, ",") is not None


def decimal_evidence(texts: Iterable[str]) -> str | None:
    """The decimal mark shown by most of the cells that can be read only one way."""
    votes: Counter[str] = Counter()
    for text in texts:
        if "." in text or "," in text:
            readable = [mark for mark in ".," if parse_number(text, mark) is not None]
            votes.update(readable if len(readable) == 1 else ())
    return max(".,", key=votes.__getitem__) if votes else None


def has_unit(text: str) -> bool:
    return bool(_UNIT.fullmatch(text))


def shared_unit(texts: list[str]) -> str:
    """The unit written after nearly every number, as in `12 kg`; ABBREVIATED for the likes of 850 and 3.5K; or ""."""
    if len(set(texts)) < 3:
        return ""
    units = Counter(match[1] for text in texts if (match := _UNIT.fullmatch(text)))
    unit = next((unit for unit, count in units.items() if count >= 0.9 * len(texts)), "")
    # By itself K may be kelvins, M metres and B a seat.
    powers = {_POWERS[match[1]] for text in texts if (match := _ABBREVIATION.search(text))}
    may_be_amounts = len(powers) > 1 or (powers == {3} and not unit)
    if may_be_amounts and sum(is_number(without_unit(text, ABBREVIATED)) for text in texts) >= 0.9 * len(texts):
        return ABBREVIATED
    return unit


def without_unit(text: str, unit: str) -> str:
    if unit == ABBREVIATED:
        return _ABBREVIATION.sub(lambda match: f"e{_POWERS[match[1]]}", text)
    return text.removesuffix(unit)
