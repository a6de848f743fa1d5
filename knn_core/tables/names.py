"""Column names: making them distinct, finding them, and what their words suggest."""

import re
import unicodedata
from collections.abc import Sequence

from knn_core.errors import KNNLabError, listed, quoted

LABEL_WORDS = {"class", "classes", "label", "labels", "target", "outcome", "species", "diagnosis", "variety"}
LABEL_WORDS |= {"cultivar", "survived", "churn", "churned", "exited", "attrition", "classification"}
LABEL_WORDS |= {"klasse", "classe", "clase"}
MAYBE_LABEL_WORDS = {"y", "category", "kind", "type", "group", "result", "status", "quality", "grade", "default"}
MAYBE_LABEL_WORDS |= {"decision", "response", "purchase", "purchased", "approved", "fraud", "spam", "disease"}
MAYBE_LABEL_WORDS |= {"digit", "letter", "risk"}
AMOUNT_WORDS = {"price", "cost", "charges", "salary", "wage", "sales", "profit", "revenue", "rent", "yield", "mpg"}
FEATURE_WORDS = {"sex", "gender", "age", "year", "month", "day", "weekday", "hour", "hours", "count"}
SUBJECT_WORDS = {"subject", "subj", "patient", "participant", "person", "speaker", "user", "customer", "student"}
ID_WORDS = {"id", "uid", "uuid", "guid", "rowid", "rownames", "rownumber", "serial", "ssn", "isbn", "sku"}
MAYBE_ID_WORDS = {"ids", "key", "index", "idx", "unnamed"}
NUMBERING_WORDS = {"no", "nr", "num", "number", "code", "row", "user", "customer", "account", "patient", "sample"}
NUMBERING_WORDS |= {"case", "record", "phone", "n", "s", "sl", "sn", "sr", "obs", "order", "student", "employee"}
NUMBERING_WORDS |= {"passenger", "person", "subject", "member", "client", "product", "nummer", "numero"} | SUBJECT_WORDS
STAMP_WORDS = {"date", "datetime", "timestamp", "datum", "fecha"}
DATE_WORDS = STAMP_WORDS | {"when", "dob", "created", "updated"}
CALENDAR_WORDS = ("year", "month", "day", "hour", "minute", "second")
TIME_WORDS = DATE_WORDS | {*CALENDAR_WORDS, "time", "t", "week", "seconds", "step", "timestep"}
NOTE_WORDS = {"note", "notes", "comment", "comments", "remark", "remarks", "description"}


def tidy(text: str) -> str:
    """One spelling for text that looks the same: composed accents, single spaces, nothing invisible."""
    return " ".join(unicodedata.normalize("NFC", re.sub("[\0\u200b\ufeff]", "", text)).split())


def folded(text: str) -> str:
    return unicodedata.normalize("NFKC", tidy(text)).casefold()


def loose(name: str) -> str:
    """`Petal_Length` and `petal length` are the same column."""
    return re.sub(r"[\s_.-]+", "", folded(name)) or name


def words(name: str) -> list[str]:
    return re.findall(r"[^\W\d_]+", re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name).lower())


def names_a_numbering(name: str) -> bool:
    """Such as `Case no` or `row index`, but not `atomic number` or `UV index`."""
    found = set(words(name))
    return bool(found) and found <= NUMBERING_WORDS | ID_WORDS | MAYBE_ID_WORDS


def names_an_identifier(name: str) -> bool:
    """Such as `machine_id`, `ID cliente` or `customer key`."""
    found = words(name)
    if found and (found[0] == "id" or found[-1] in ID_WORDS):
        return True
    return names_a_numbering(name) and not MAYBE_ID_WORDS.isdisjoint(found)


def names_subjects(name: str) -> bool:
    """Such as `patient` or `Subject no`, or any identifier."""
    found = set(words(name))
    return names_an_identifier(name) or (
        bool(found) and found <= SUBJECT_WORDS | {"no", "nr", "number", "code", "name"}
    )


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
