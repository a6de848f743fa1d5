"""Column names: making them distinct, finding them, and what their words suggest."""

import re
import unicodedata
from collections.abc import Sequence

from knn_core.errors import KNNLabError, listed, quoted

# A name only ranks the columns as the label, or marks a time to be measured. No column is left out for its name alone.
LABEL_WORDS = {"class", "classes", "label", "labels", "target", "outcome", "species", "diagnosis", "variety"}
LABEL_WORDS |= {"cultivar", "survived", "churn", "churned", "exited", "attrition", "klasse", "classe", "clase"}
LIKELY_LABEL_WORDS = {"category", "kind", "type", "result", "status", "quality", "grade", "default", "decision"}
LIKELY_LABEL_WORDS |= {"response", "purchase", "purchased", "approved", "fraud", "spam", "disease", "digit", "letter"}
LIKELY_LABEL_WORDS |= {"risk", "price", "cost", "charges", "salary", "wage", "sales", "profit", "rent", "yield", "mpg"}
FEATURE_WORDS = {"sex", "gender", "age", "year", "month", "day", "weekday", "hour", "hours"}
CALENDAR_WORDS = ("year", "month", "day", "hour", "minute", "second")
TIME_WORDS = {*CALENDAR_WORDS, "date", "datetime", "timestamp", "time", "t", "week", "seconds", "step"}


def tidy(text: str) -> str:
    """One spelling for text that looks the same: composed accents, single spaces, nothing invisible."""
    return " ".join(unicodedata.normalize("NFC", re.sub("[\0\u200b\ufeff]", "", text)).split())


def folded(text: str) -> str:
    return unicodedata.normalize("NFKC", tidy(text)).casefold()


def without_accents(text: str) -> str:
    """For searching, so that `muller` finds Müller."""
    return "".join(char for char in unicodedata.normalize("NFD", folded(text)) if not unicodedata.combining(char))


def loose(name: str) -> str:
    """`Petal_Length` and `petal length` are the same column."""
    return re.sub(r"[\s_.-]+", "", folded(name)) or name


def words(name: str) -> list[str]:
    return re.findall(r"[^\W\d_]+", re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name).lower())


def distinct_names(headings: Sequence[str]) -> tuple[str, ...]:
    wanted = [tidy(heading) or f"column_{number}" for number, heading in enumerate(headings, 1)]
    names: dict[str, None] = {}
    taken, copies = set(wanted), dict.fromkeys(wanted, 1)
    for stem in wanted:
        name = stem
        while name in names or (name != stem and name in taken):
            copies[stem] += 1
            name = f"{stem}_{copies[stem]}"
        names[name] = None
    return tuple(names)


def match_names(wanted: Sequence[str], names: Sequence[str]) -> list[int | None]:
    """Where each wanted name is: spelled exactly, or else loosely if that leaves no doubt."""
    exact = {name: number for number, name in enumerate(names)}
    near: dict[str, list[int]] = {}
    if any(name not in exact for name in wanted):
        for name in exact.keys() - set(wanted):
            near.setdefault(loose(name), []).append(exact[name])
    return [
        exact[name] if name in exact else only[0] if len(only := near.pop(loose(name), [])) == 1 else None
        for name in wanted
    ]


def find_columns(wanted: Sequence[str], names: Sequence[str]) -> list[int]:
    found = match_names(wanted, names)
    if None in found:
        raise KNNLabError(
            f"There is no column {quoted(wanted[found.index(None)])}; the columns are {listed(names, 8)}."
        )
    return [number for number in found if number is not None]
