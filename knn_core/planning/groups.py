"""Subjects with several rows each: a person recorded six times, a machine sampled all day."""

import math
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from knn_core.arrays import Floats, Ints
from knn_core.dataset import Dataset
from knn_core.errors import KNNLabError, quoted
from knn_core.planning.evidence import Neighbourhoods, agreement
from knn_core.planning.order import is_time
from knn_core.splits import GROUP, Plan, thinned
from knn_core.tables.grid import Cells, pick
from knn_core.tables.names import match_names, names_subjects
from knn_core.tables.origin import FREE_TEXT

_BREAK, _PART, _SUFFIX = r"[-_./:#\s]+", r"[^-_./:#\s]+", r"(?:\.[a-z]{2,4})?$"
# Where in an identifier its subject may be, as the part of a pattern that is kept.
_STEMS = (
    "",  # all of it
    rf"^(.*?)(?:{_BREAK}{_PART}|\d+|[a-z]+){_SUFFIX}",  # S07_2 or S07b
    rf"^(.*?)(?:{_BREAK}{_PART}){{2}}{_SUFFIX}",  # S07_visit1_2
    r"^(\D*\d+).*",  # sub-07_ses-1_run-2
    rf"^{_PART}{_BREAK}({_PART}).*",  # 2_S07 or day1_S07_2
)
_FEWEST_GROUPS, _FEWEST_NAMED_GROUPS = 8, 6
_MOST_COLUMNS, _MOST_TRIED = 30, 5
_ROWS_GLANCED_AT, _CELLS_GLANCED_AT = 300, 3000


class _Candidate(NamedTuple):
    name: str
    groups: Ints
    declared: bool  # its name or the reader says that it is an identifier


def find_groups(dataset: Dataset) -> Plan | None:
    """Declared identifiers come first, and coarser groups before the finer ones inside them."""
    candidates = [candidate for candidate in _candidates(dataset) if _looks_like_subjects(candidate, dataset)]
    candidates.sort(key=lambda candidate: (not candidate.declared, candidate.groups.max()))
    for place, (name, groups, _) in enumerate(candidates[:_MOST_TRIED]):
        finer = [
            other.groups for other in candidates[place + 1 :] if other.name == name and _nests(other.groups, groups)
        ]
        # All rows of Ann Lee are alike, but that is no evidence about everyone called Ann.
        among = np.unique(finer[-1], return_index=True)[1] if finer else None
        if _keep_to_themselves(groups, Neighbourhoods(dataset, [name], among), among):
            return Plan(GROUP, groups, name, "the rows of one group are much alike")
    return None


def groups_plan(dataset: Dataset, by: str | None) -> Plan:
    """The values of `by` if they repeat, or else their stems."""
    if by is None:
        if found := find_groups(dataset):
            return Plan(GROUP, found.units, found.by)
        raise KNNLabError("No column was found to hold groups; choose the column to split by.")
    cells = _identifiers(dataset, dataset.origin.table.column(by))
    for stem in _STEMS:
        groups = _numbered(cells, stem)
        if 1 < groups.max() + 1 <= 0.9 * len(groups):
            return Plan(GROUP, groups, by)
    if not (groups := _numbered(cells, "")).any():
        raise KNNLabError(f"{quoted(by)} is the same in every row, so no group is left to test on.")
    return Plan(GROUP, groups, by)


def of_trained_groups(dataset: Dataset, plan: Plan) -> Ints:
    """The rows of the test file whose group was trained on. A file that numbers other subjects afresh has none."""
    training, test, units = dataset.origin.table, dataset.origin.test_table, plan.units
    if not (test and plan.by) or units is None or (place := match_names([plan.by], test.names)[0]) is None:
        return np.empty(0, int)
    cells, start = pa.chunked_array(training.column(plan.by).chunks + test.cells[place].chunks), len(training)
    cells = _identifiers(dataset, cells)
    for stem in _STEMS:
        groups = _numbered(cells, stem)
        if _nests(groups[:start], units) and _nests(units, groups[:start]):  # the reading that the plan was made by
            seen = start + np.flatnonzero(np.isin(groups[start:], groups[:start]))
            if len(seen) and _keep_to_themselves(groups, Neighbourhoods(dataset, [plan.by], np.arange(start)), seen):
                return seen
            break
    return np.empty(0, int)


def _identifiers(dataset: Dataset, cells: Cells) -> Cells:
    """Without the class's folder, if all have one, or `cat/a_1.png` and `dog/a_2.png` would seem two subjects."""
    if not dataset.has_classes or "/" not in cells[0].as_py():
        return cells
    paths = []
    for path, label in zip(cells.to_pylist(), dataset.labels.tolist(), strict=True):
        *folders, last = path.lower().split("/")
        if (own := dataset.classes[label].lower()) not in folders:
            return cells
        folders.remove(own)
        paths.append("/".join([*folders, last]))
    return pa.chunked_array([paths])


def _nests(inner: Ints, outer: Ints) -> bool:
    """Whether each inner group lies within one outer group."""
    outer_of = np.empty(inner.max() + 1, int)
    outer_of[inner] = outer
    return bool((outer_of[inner] == outer).all())


def _keep_to_themselves(groups: Ints, neighbourhoods: Neighbourhoods, asked: Ints | None) -> bool:
    evidence = neighbourhoods.weigh(lambda rows, others: groups[rows] == groups[others], asked)
    by_chance = ((np.bincount(groups) / len(groups)) ** 2).sum()
    return bool(evidence.convinces and evidence.share > 2 * by_chance)


def _candidates(dataset: Dataset) -> Iterator[_Candidate]:
    """Columns that were left out, whole or by their stems, and features whose values could be codes."""
    table = dataset.origin.table
    for name, reason in list(dataset.origin.ignored.items())[:_MOST_COLUMNS]:
        if not is_time(dataset, name):
            declared = names_subjects(name) or name in dataset.origin.identifiers
            for groups in _groupings(_identifiers(dataset, table.column(name)), declared or reason == FREE_TEXT):
                yield _Candidate(name, groups, declared)

    glanced = np.sort(dataset.take(thinned(np.arange(len(dataset)), _ROWS_GLANCED_AT)), axis=0)
    third = max(len(glanced) // 3, 1)
    is_spread_out = (glanced[third:] != glanced[:-third]).all(axis=0)  # no value fills a third of the rows
    is_whole = ~(glanced % 1 > 0).any(axis=0)
    for place in np.flatnonzero(is_whole & is_spread_out)[:_MOST_COLUMNS].tolist():
        name = dataset.features[place].name
        if not is_time(dataset, name):
            yield _Candidate(name, _coded(dataset.values[:, place]), names_subjects(name))


def _groupings(cells: Cells, by_stems: bool) -> Iterator[Ints]:
    """Each different way in which the cells repeat. A sample shows which are worth a pass over them all."""
    enough_for_pairs = max(_CELLS_GLANCED_AT, 6 * math.isqrt(len(cells)))
    glance, seen = pick(cells, thinned(np.arange(len(cells)), enough_for_pairs)), list[Ints]()
    is_plain_number = pc.all(pc.match_substring_regex(glance, r"^[-\d\s]*$")).as_py()
    for stem in _STEMS if by_stems and not is_plain_number else _STEMS[:1]:
        groups = _numbered(glance, stem)
        if groups.max() + 1 < len(groups) and not any(np.array_equal(groups, earlier) for earlier in seen):
            seen.append(groups)
            yield _numbered(cells, stem)


def _looks_like_subjects(candidate: _Candidate, dataset: Dataset) -> bool:
    """Many groups, none dominant. Without a telling name, they must also behave as no ordinary feature does."""
    groups, sizes = candidate.groups, np.bincount(candidate.groups)
    fewest = _FEWEST_NAMED_GROUPS if candidate.declared else _FEWEST_GROUPS
    if not fewest <= len(sizes) <= 0.9 * len(groups) or sizes.max() > 0.4 * len(groups):
        return False
    one_of_each = np.empty(len(sizes), int)
    one_of_each[groups] = np.arange(len(groups))
    rows = thinned(np.arange(len(groups)), 2000)
    within, across = (
        1 - agreement(dataset, rows, others).mean()
        for others in (one_of_each[groups[rows]], np.random.RandomState(0).permutation(rows))
    )
    share_their_label = within < 0.04 * across
    groups_a_class = len(sizes) / (dataset.strata.max() + 1)
    if share_their_label and groups_a_class < (2 if candidate.declared else 4):  # kinds of a class, not subjects
        return False
    if candidate.declared:
        return True
    # Any category comes in runs in a file that is sorted by it, but its groups then differ widely in size.
    come_in_runs = np.count_nonzero(np.diff(groups)) < 1.2 * len(sizes) and sizes.std() < 0.5 * sizes.mean()
    are_even = sizes.std() < 0.5 * np.sqrt(sizes.mean())  # more even than chance would leave them
    return bool(share_their_label or come_in_runs or are_even) and not _is_measurement(candidate.name, dataset)


def _is_measurement(name: str, dataset: Dataset) -> bool:
    """An age moves with other features, where a subject's number is arbitrary."""
    names = [dataset.features[place].name for place in dataset.numeric]
    if name not in names:
        return False
    values = dataset.take(thinned(np.arange(len(dataset)), 1000))[:, dataset.numeric]
    with np.errstate(all="ignore"):  # constants and gaps give NaN, which counts as unrelated
        scores = (values - values.mean(axis=0)) / values.std(axis=0)
        correlations = scores.T @ scores[:, names.index(name)] / len(scores)
    return int((np.abs(correlations) > 0.8).sum()) > 1


def _coded(values: Floats) -> Ints:
    """A number for each distinct value, found without sorting."""
    return pa.array(values).dictionary_encode().indices.to_numpy()


def _numbered(cells: Cells, stem: str) -> Ints:
    """A number for each distinct stem, whatever its letter case. A blank cell is a group of its own."""
    stems = pc.utf8_lower(pc.utf8_trim_whitespace(cells))
    if stem:
        shorter = pc.replace_substring_regex(stems, stem, r"\1", max_replacements=1)
        stems = pc.if_else(pc.equal(shorter, ""), stems, shorter)
    codes = stems.combine_chunks().dictionary_encode().indices.to_numpy()
    is_blank = pc.binary_length(stems).to_numpy() == 0
    if not is_blank.any():
        return codes
    return np.unique(np.where(is_blank, -1 - np.arange(len(codes)), codes), return_inverse=True)[1]
