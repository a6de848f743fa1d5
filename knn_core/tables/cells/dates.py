"""Recognise dates and times, however they are written, and put them in order."""

import re
from contextlib import suppress

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from knn_core.arrays import Floats
from knn_core.origin.grid import Cells
from knn_core.tables.cells.categories import spellings_of
from knn_core.tables.cells.numbers import decimal_evidence, parse_number

# Each month's names in the languages of western Europe. The first three letters or more are a name too.
_MONTH_NAMES = (
    "january januar januari jänner janvier enero janeiro gennaio",
    "february februar februari février fevrier febrero fevereiro febbraio",
    "march märz mrz mars marzo março maart mrt",
    "april avril abril aprile",
    "may mai mayo maio maggio mei",
    "june juni juin junio junho giugno",
    "july juli juillet julio julho luglio",
    "august augustus août aout agosto",
    "september septembre septiembre setiembre setembro settembre",
    "october oktober octobre octubre outubro ottobre",
    "november novembre noviembre novembro",
    "december dezember décembre decembre diciembre dezembro dicembre",
)
_MONTHS = {
    name[:letters]: number
    for number, names in enumerate(_MONTH_NAMES, 1)
    for name in names.split()
    for letters in range(3, len(name) + 1)
}
_MONTH = rf"(?:{'|'.join(sorted(_MONTHS, key=len, reverse=True))})\.?"
_CLOCK = r"(?P<hour>\d\d?):(?P<minute>\d\d)(?::(?P<second>\d\d(?:[.,]\d+)?))? ?(?P<half>[ap]m)?"
_ZONE = r"(?:z|utc|gmt|[a-z]{1,3}[sde]t)?(?: ?[-+][\d:]{2,5})?(?: \([^)]*\)?)?"
_DAYS = (
    r"\d{4}[-/.年] ?\d\d?[-/.月] ?\d\d?[日.]?",  # 2024-01-31
    r"\d\d?[-/.] ?\d\d?[-/.] ?\d\d(?:\d\d)?",  # 31.01.2024
    r"(?:19|20)\d\d[-/]\d\d",  # 2024-01
    r"(?:1[89]|20)\d\d[- ]?(?:q[1-4]|w[0-5]\d|m[01]\d)|q[1-4][-/ ]?\d{4}",  # 2024Q1, 2024-W05, Q1 2024
    r"(?:0[1-9]|1[0-2])[-/.](?:19|20)\d\d",  # 01.2024
    rf"\d\d?(?:st|nd|rd|th|er|\.)?[- /]?(?:de )?{_MONTH}(?:(?: de)?[- /,]*\d{{2,4}})?",  # 31 Jan 2024
    rf"{_MONTH}[- ]\d\d?(?:st|nd|rd|th)?,?(?: ?\d{{2,4}})?",  # Jan 31, 2024
)
_DATE = re.compile(rf"(?:(?:[^\W\d]{{2,10}}\.?,? )?(?:{'|'.join(_DAYS)}))?[t ,]*(?:{_CLOCK} ?{_ZONE}(?: ?\d{{4}})?)?")
_DAYS_OF_A_YEAR = [100 * month + day for month in range(1, 13) for day in range(1, 32)]
_RECENT = 1.1e9, 2e9  # seconds of Unix time, from 2004 to 2033


def are_dates(texts: list[str]) -> bool:
    """Whether most of the cells are dates or times. `Set 1`, `Set 2` and so on are not, though Set can be September."""
    dated = [text for text in texts if _DATE.fullmatch(text[:60].lower()) and not text.isalpha()]
    without_number = {re.sub(r"\d+(?:st|nd|rd|th)?", "", text.lower(), count=1).strip(" .-") for text in dated}
    is_numbered_word = len(without_number) == 1 and without_number <= _MONTHS.keys() - " ".join(_MONTH_NAMES).split()
    return len(dated) > 0.8 * len(texts) and not is_numbered_word


def are_years(low: float, high: float) -> bool:
    """Whether numbers between these two ends could be calendar years."""
    return 1800 <= low <= high <= 2100


def are_numbered_dates(numbers: Floats, low: float, high: float) -> bool:
    """Whether whole numbers are days written as 20240131, or Unix times that run forwards.

    Unix time counts the seconds or milliseconds since 1970. `low` and `high` are the smallest and largest number.
    """
    if are_years(low // 10_000, high // 10_000):
        return bool(np.isin(numbers % 10_000, _DAYS_OF_A_YEAR).all())
    if not any(_RECENT[0] * unit < low < high < _RECENT[1] * unit for unit in (1, 1000)):
        return False
    steps = np.diff(numbers)  # sorted amounts of this size would rise unevenly, and far
    return bool((steps >= 0).all() and (high < 1.05 * low or (steps == np.median(steps)).mean() > 0.5))


def sort_keys(cells: Cells) -> Floats:
    """Return a number for each cell, so that sorting the numbers sorts the cells. A blank cell gets NaN.

    The cells are read as dates if possible, or else as numbers, or else as words.
    """
    with suppress(pa.ArrowInvalid):  # ISO dates such as 2024-01-31, the usual case, take one call.
        if "-" in cells[0].as_py().removeprefix("-"):  # A dash at the start is only a minus sign.
            return cells.cast(pa.timestamp("us")).cast(pa.int64()).to_numpy().astype(float)
    cells = pc.utf8_lower(pc.utf8_trim_whitespace(cells))
    sample = [text for text in cells[:200].to_pylist() if text]
    if are_dates(sample):
        return _days(pc.replace_substring_regex(cells, rf"[t ,]*{_CLOCK} ?{_ZONE}", " ")) * 86_400 + _seconds(cells)
    with suppress(pa.ArrowInvalid):
        return cells.cast(pa.float64()).to_numpy()
    texts, codes = spellings_of(cells)
    decimal = decimal_evidence(sample) or "."
    values = np.array([parse_number(text, decimal) for text in texts], float)
    if all(re.fullmatch(_MONTH, text) for text in texts if text):
        values = np.array([_fields(f"{text} 2000")[1] if text else np.nan for text in texts])
    elif np.isnan(values).mean() > 0.5:  # These are words. Padding with zeros puts week 9 before week 10.
        padded = [re.sub(r"\d+", lambda digits: digits[0].zfill(12), text) for text in texts]
        values = np.where(np.array(texts) == "", np.nan, np.argsort(np.argsort(padded)))
    return values[codes]


def _seconds(cells: Cells) -> Floats:
    """Return the time of day of each cell, in seconds since midnight."""
    clock = pc.extract_regex(cells, _CLOCK)

    def part(name: str) -> Floats:
        digits = pc.replace_substring(pc.struct_field(clock, name).fill_null(""), ",", ".")
        return pc.utf8_lpad(digits, 1, "0").cast(pa.float64()).to_numpy()

    half = pc.struct_field(clock, "half").fill_null("").to_numpy()
    hours = part("hour")
    hours = np.where(half == "", hours, hours % 12 + np.where(half == "pm", 12, 0))
    return hours * 3600 + part("minute") * 60 + part("second")


def _days(cells: Cells) -> Floats:
    """Return a number for each day that rises with the calendar. Times without a date all fall on the same day."""
    texts, codes = spellings_of(cells)
    if not "".join(texts).strip():
        return np.zeros(len(codes))
    # A quarter or a week counts as a month.
    years, first_fields, second_fields = np.array([_fields(text) for text in texts], float).T

    def day_numbers(months: Floats, days: Floats) -> Floats:
        return (years * 2000 + months * 32 + days)[codes]

    # 01/02/2024 may start with the day or the month. Fields above 12 settle it, or else the order of the rows.
    month_first, day_first = day_numbers(first_fields, second_fields), day_numbers(second_fields, first_fields)
    misfits = np.count_nonzero(first_fields > 12) - np.count_nonzero(second_fields > 12)
    if misfits != 0:
        return day_first if misfits > 0 else month_first
    return min(month_first, day_first, key=lambda days: np.nansum(np.abs(np.diff(days))))


def _fields(text: str) -> tuple[float, float, float]:
    """Split a date into its year and two other fields. The month comes first if the text shows which it is."""
    numbers = [int(digits) for digits in re.findall(r"\d+", text)[:3]]
    named = [_MONTHS[word] for word in re.findall(r"[^\W\d]+", text) if word in _MONTHS]
    if not numbers:
        return np.nan, np.nan, np.nan
    if named:
        day, year = [*numbers, 0][:2] if numbers[0] <= 31 else (1, numbers[0])
        return _full_year(year), named[-1], day
    if numbers[0] > 31:
        year, month, day = [*numbers, 1, 1][:3]
        return year, month, day
    first, second = [*numbers[:-1], 1, 1][:2]
    return _full_year(numbers[-1]), first, second


def _full_year(year: int) -> int:
    if year > 99:
        return year
    return year + (2000 if year < 69 else 1900)
