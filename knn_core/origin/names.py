"""Work with column names: make them distinct, find them, and see what their words suggest."""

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
    """Give one spelling to text that looks the same: composed accents, single spaces and nothing invisible."""
    return " ".join(unicodedata.normalize("NFC", re.sub("[\0\u200b\ufeff]", "", text)).split())


def folded(text: str) -> str:
    """Return the tidy text in a form that ignores letter case, for comparing."""
    return unicodedata.normalize("NFKC", tidy(text)).casefold()


def without_accents(text: str) -> str:
    """Return the folded text without its accents, so that a search for `muller` finds Müller."""
    return "".join(char for char in unicodedata.normalize("NFD", folded(text)) if not unicodedata.combining(char))


def loose_name(name: str) -> str:
    """Return a name without case, spaces or separators, so that `Petal_Length` matches `petal length`."""
    return re.sub(r"[\s_.-]+", "", folded(name)) or name


def words(name: str) -> list[str]:
    """Split a name into lower-case words: `petalLength_2` gives `petal` and `length`."""
    return re.findall(r"[^\W\d_]+", re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name).lower())


def distinct_names(headings: Sequence[str]) -> tuple[str, ...]:
    """Give every column its own name. A blank heading is named by its place, and a repeated one is numbered."""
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
    """Return the position in `names` of each wanted name, or None for one that is not there.

    An exact spelling comes first. A loose spelling counts if only one column has it.
    """
    exact = {name: number for number, name in enumerate(names)}
    near: dict[str, list[int]] = {}
    if any(name not in exact for name in wanted):
        for name in exact.keys() - set(wanted):
            near.setdefault(loose_name(name), []).append(exact[name])
    positions: list[int | None] = []
    for name in wanted:
        if name in exact:
            positions.append(exact[name])
        else:
            candidates = near.pop(loose_name(name), [])
            positions.append(candidates[0] if len(candidates) == 1 else None)
    return positions


def find_columns(wanted: Sequence[str], names: Sequence[str]) -> list[int]:
    """Return the position in `names` of each wanted name. Raise KNNLabError if one is not there."""
    found = match_names(wanted, names)
    if None in found:
        raise KNNLabError(
            f"There is no column {quoted(wanted[found.index(None)])}; the columns are {listed(names, 8)}."
        )
    return [number for number in found if number is not None]
