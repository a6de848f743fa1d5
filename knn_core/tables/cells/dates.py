"""Dates and times, however they are spelled: whether cells are such, and the order they fall in."""

import re
from contextlib import suppress

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from knn_core.arrays import Floats
from knn_core.tables.cells.categories import spellings_of
from knn_core.tables.cells.numbers import decimal_evidence, parse_number
from knn_core.tables.grid import Cells

# How each month begins in the languages of western Europe.
_MONTHS = (
    *("jan|jän|ene|gen", "feb|f[eé]v", "m[aä]r|mrt|maa", "a[pbv]r", "ma[yijg]|mei", "jun|juin|giu"),
    *("jul|juil|lug", "aug|ago|ao[uû]", "se[pt]", "o[ckut]t", "nov", "d[eéi][cz]"),
)
_MONTH = rf"(?:{'|'.join(_MONTHS)})[^\W\d]*\.?"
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


def are_dates(texts: list[str]) -> bool:
    dated = sum(bool(_DATE.fullmatch(text[:60].lower())) and not text.isalpha() for text in texts)
    return dated > 0.8 * len(texts)


def read_order(cells: Cells) -> Floats:
    """Numbers that sort as the cells' dates, numbers or else words do. A blank cell is NaN."""
    with suppress(pa.ArrowInvalid):  # ISO dates, the usual case, take one call
        if "-" in cells[0].as_py()[1:]:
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
    elif np.isnan(values).mean() > 0.5:  # words; week 9 comes before week 10
        padded = [re.sub(r"\d+", lambda digits: digits[0].zfill(12), text) for text in texts]
        values = np.where(np.array(texts) == "", np.nan, np.argsort(np.argsort(padded)))
    return values[codes]


def _seconds(cells: Cells) -> Floats:
    """Since midnight."""
    clock = pc.extract_regex(cells, _CLOCK)

    def part(name: str) -> Floats:
        digits = pc.replace_substring(pc.struct_field(clock, name).fill_null(""), ",", ".")
        return pc.utf8_lpad(digits, 1, "0").cast(pa.float64()).to_numpy()

    half = pc.struct_field(clock, "half").fill_null("").to_numpy()
    hours = np.where(half == "", part("hour"), part("hour") % 12 + 12 * (half == "pm"))
    return hours * 3600 + part("minute") * 60 + part("second")


def _days(cells: Cells) -> Floats:
    """A number for each day that rises with the calendar. Times without any day all fall on one."""
    texts, codes = spellings_of(cells)
    if not "".join(texts).strip():
        return np.zeros(len(codes))
    years, firsts, seconds = np.array([_fields(text) for text in texts], float).T  # a quarter or week counts as a month
    # 01/02/2024 may start with the day or the month. Fields above 12 settle it, or else the order of the rows.
    readings = [(years * 2000 + months * 32 + days)[codes] for months, days in ((firsts, seconds), (seconds, firsts))]
    if (misfits := (firsts > 12).sum() - (seconds > 12).sum()) != 0:
        return readings[int(misfits > 0)]
    return min(readings, key=lambda days: np.nansum(np.abs(np.diff(days))))


def _fields(text: str) -> tuple[float, float, float]:
    """The year, and the other two fields, with the month first wherever the text shows which it is."""
    numbers = [int(digits) for digits in re.findall(r"\d+", text)[:3]]
    named = [
        number
        for word in re.findall(r"[^\W\d]+", text)
        for number, month in enumerate(_MONTHS, 1)
        if re.match(month, word)
    ]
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
    return year if year > 99 else year + (2000 if year < 69 else 1900)
