"""Parse numbers as people write them: 1,200.5  1.200,5  −1.5  (3)  45%  $9.

The decimal mark is the point or the comma before the fraction. The other of the two may separate thousands.
"""

import math
import re
import unicodedata
from collections import Counter
from collections.abc import Iterable

_ERRORS = {"#div/0!", "#n/a", "#name?", "#null!", "#num!", "#ref!", "#value!", "#spill!", "#calc!", "#nv", "#wert!"}
BLANKS = frozenset({"", "?", "nan", *_ERRORS})
"""Cells that mean "no value" anywhere, in lower case. Not NA or None: those can be real classes."""

# A gap is a missing value. More texts mean one among categories, and still more among numbers.
CATEGORY_GAPS = BLANKS | {"na", "n/a", "n.a.", "null", "<na>", "\\n"}
MISSING_NUMBER_TEXTS = CATEGORY_GAPS | {
    "none",
    "nil",
    "missing",
    "unknown",
    "nd",
    "n.d.",
    "-",
    "--",
    "–",
    "—",
    ".",
    "..",
    "*",
}
MISSING_NUMBER_TEXTS |= {sign + word for sign in ("", "+", "-") for word in ("inf", "infinity", "∞")}

LARGEST = 1e150  # its square still fits a float

_PLAIN = re.compile(r"-?[0-9]+(\.(?:[0-9]{1,2}|[0-9]{4,}))?")  # three decimals could be thousands
_SIGN = "[$€£¥₹₩₽łąјђґ¤]"  # the letters are what a misjudged encoding makes of £, € and ¥
_CURRENCY = rf"(?:[a-z]{{0,2}}\$|{_SIGN}|r[sp][. ]|(?:usd|eur|gbp|chf|inr) )"
# The groups are: opening bracket, sign, sign after the currency, digits, exponent, %, final minus, closing bracket.
_FORMATTED = re.compile(
    rf"(\(?)([-+]?) ?{_CURRENCY}? ?([-+]?)([\d.,][\d.,' ]*?)(e[-+]?\d+)? ?(?:{_CURRENCY}|(%))?(-?)(\)?)"
)
_ACCOUNTING_ZERO = re.compile(rf"{_CURRENCY} *-|- *{_CURRENCY}")
# For each decimal mark, the digits may be ungrouped, in threes (1,234,567), or in the Indian way (12,34,567).
_DIGITS = {
    mark: re.compile(
        rf"(?:\d*|[1-9]\d{{0,2}}(?:[{group}' ]\d{{3}})+|[1-9]\d?(?:[{group}]\d\d)+[{group}]\d{{3}})(?:[{mark}]\d*)?"
    )
    for mark, group in (".,", ",.")
}
_SIGNS = str.maketrans("−–‐’", "---'")


def parse_number(text: str, decimal: str) -> float | None:
    """Return the number that the text means with this decimal mark, or None if it is not a number.

    A percentage becomes a fraction, as in a spreadsheet: 45% is 0.45.
    """
    if len(text) > 60:
        return None
    if plain := _PLAIN.fullmatch(text):
        return float(text) if decimal == "." or not plain[1] else None
    text = unicodedata.normalize("NFKC", text).translate(_SIGNS).strip().lower()
    if text.startswith('="') and text.endswith('"'):  # This is how exports keep Excel from reformatting a cell
        text = text[2:-1]
    text = re.sub(r"(?<=\d[.,])--?(?=\D*$)", "00", text)  # the price 5,- is round, and not negative
    if not (match := _FORMATTED.fullmatch(text)):
        return 0.0 if _ACCOUNTING_ZERO.fullmatch(text) else None
    opened, sign, inner_sign, digits, exponent, percent, trailing, closed = match.groups()
    signs = opened + sign + inner_sign + trailing
    if len(signs) > 1 or bool(opened) != bool(closed) or digits == decimal or not _DIGITS[decimal].fullmatch(digits):
        return None
    bare = re.sub(rf"[^\d{decimal}]", "", digits).replace(",", ".")
    power = int(exponent.removeprefix("e")) if exponent else 0
    if percent:
        power -= 2
    value = float(f"{bare}e{power}")
    if not math.isfinite(value):
        return None
    return value if signs in ("", "+") else -value  # Accountants write a negative number in brackets.


def currency_around(text: str) -> tuple[str, str]:
    """Return the currency sign before a cell's number, and the one after it. Either may be empty."""
    before = re.match(rf"[-+( ]*({_CURRENCY})", text, re.IGNORECASE)
    after = re.search(rf"( ?{_CURRENCY})[-) ]*$", text, re.IGNORECASE)
    return before[1] if before else "", after[1] if after else ""


def is_number(text: str) -> bool:
    """Whether the text is a number with either decimal mark."""
    if text.removeprefix("-").replace(".", "", 1).isdecimal():  # Most numbers are this plain, and need no parsing.
        return True
    return parse_number(text, ".") is not None or parse_number(text, ",") is not None


def decimal_evidence(texts: Iterable[str]) -> str | None:
    """Return the decimal mark that the cells show, or None if they show none.

    Each cell that can be read in only one way has a vote. So 1,5 votes for the comma, and 1,500 does not vote.
    """
    votes: Counter[str] = Counter()
    for text in texts:
        if "." in text or "," in text:
            readable = [mark for mark in ".," if parse_number(text, mark) is not None]
            if len(readable) == 1:
                votes.update(readable)
    return max(".,", key=votes.__getitem__) if votes else None
