"""Find groups of rows, so that each group can stay on one side of the split.

A group is the rows of one subject, such as a person recorded six times or a machine sampled all day. The stem of
an identifier is the part that names the subject: `S07` in `S07_2`.
"""

import math
from collections.abc import Iterator

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from knn_core.arrays import Floats, Ints
from knn_core.dataset import Dataset
from knn_core.errors import KNNLabError, quoted
from knn_core.origin.grid import Cells, pick
from knn_core.origin.names import match_names
from knn_core.splits.order import is_time
from knn_core.splits.plan import GROUP, SAMPLE_ROWS, Plan, random_sample
from knn_core.splits.trial import MOST_TRIED
from knn_core.tables.guess.evidence import rank_correlation
from knn_core.tasks.lookup import task_for

_BREAK, _PART, _SUFFIX = r"[-_./:#\s]+", r"[^-_./:#\s]+", r"(?:\.[a-z]{2,4})?$"
# Each pattern captures a part of an identifier that may be its stem.
_STEMS = (
    "",  # the whole identifier
    rf"^(.*?)(?:{_BREAK}{_PART}|\d+|[a-z]+){_SUFFIX}",  # S07_2 or S07b
    rf"^(.*?)(?:{_BREAK}{_PART}){{2}}{_SUFFIX}",  # S07_visit1_2
    r"^(\D*\d+).*",  # sub-07_ses-1_run-2
    rf"^{_PART}{_BREAK}({_PART}).*",  # 2_S07 or day1_S07_2
)
_FEWEST_GROUPS = 6
_REPEATED = 0.9  # With more groups per row than this, hardly any row shares its group.
_IN_STEP = 0.95  # Above this rank correlation, two features rise and fall together.
_LARGEST_GROUP = 0.4  # No group may hold a larger share of the rows.
_MOST_COLUMNS = 30


def possible_groups(dataset: Dataset) -> list[Plan]:
    """List a plan for each way in which the rows may form groups. The plan with the most groups comes first."""
    plans = [*_groups_of_unused_columns(dataset), *_groups_of_features(dataset)][:MOST_TRIED]
    return sorted(plans, key=lambda plan: -plan.count_groups(np.arange(len(dataset))))


def groups_plan(dataset: Dataset, by: str) -> Plan:
    """Make the plan that groups the rows by the values of the column `by`, or by their stems if few values repeat."""
    cells = _identifiers(dataset, dataset.origin.table.column(by))
    for stem in _STEMS:
        groups = _numbered(cells, stem)
        if 1 < groups.max() + 1 <= _REPEATED * len(groups):
            return Plan(GROUP, groups, by)
    if not (groups := _numbered(cells, "")).any():
        raise KNNLabError(f"{quoted(by)} is the same in every row, so no group is left to test on.")
    return Plan(GROUP, groups, by)


def what_a_group_is(dataset: Dataset, plan: Plan) -> str:
    """Explain the plan's groups to the user in one sentence, with an example from the largest group."""
    assert plan.by
    assert plan.groups is not None
    rows = np.flatnonzero(plan.groups == np.bincount(plan.groups).argmax())
    first, *others = dict.fromkeys(
        text.strip() for text in pick(dataset.origin.table.column(plan.by), rows).to_pylist()
    )
    if others:
        return (
            f"A group is the rows whose {quoted(plan.by)} has one stem, as {quoted(first)} and {quoted(others[0])} do."
        )
    return f"A group is the rows with the same {quoted(plan.by)}, such as {quoted(first)}."


def groups_of_both_files(dataset: Dataset, plan: Plan) -> Ints | None:
    """Return the group of each row of the training file and then of the test file.

    The result is None if the groups cannot be found in the test file.
    """
    training, test, planned = dataset.origin.table, dataset.origin.test_table, plan.groups
    if not (test and plan.by) or planned is None or (place := match_names([plan.by], test.names)[0]) is None:
        return None
    cells, start = pa.chunked_array(training.column(plan.by).chunks + test.cells[place].chunks), len(training)
    cells = _identifiers(dataset, cells)
    for stem in _STEMS:
        groups = _numbered(cells, stem)
        # The stem that gives the plan's own groups is the one that the plan was made with.
        if _nests(groups[:start], planned) and _nests(planned, groups[:start]):
            return groups
    return None


def _identifiers(dataset: Dataset, cells: Cells) -> Cells:
    """Return the cells without the folder of their class, if every cell is a path with such a folder.

    Otherwise `cat/a_1.png` and `dog/a_2.png` would seem to be two subjects.
    """
    if "/" not in cells[0].as_py():
        return cells
    paths = []
    for path, label in zip(cells.to_pylist(), task_for(dataset.target).labels(dataset.target.values), strict=True):
        *folders, last = path.lower().split("/")
        if (class_folder := str(label).lower()) not in folders:
            return cells
        folders.remove(class_folder)
        paths.append("/".join([*folders, last]))
    return pa.chunked_array([paths])


def _nests(inner: Ints, outer: Ints) -> bool:
    """Return whether each inner group lies within one outer group."""
    outer_of = np.empty(inner.max() + 1, int)
    outer_of[inner] = outer
    return bool((outer_of[inner] == outer).all())


def _groups_of_unused_columns(dataset: Dataset) -> Iterator[Plan]:
    """Yield a plan for each different way in which a left-out column repeats, as a whole or by its stems."""
    origin = dataset.origin
    names = [name for name in origin.ignored if not is_time(dataset, name) and name not in origin.leaks]
    for name in names[:_MOST_COLUMNS]:
        cells = _identifiers(dataset, origin.table.column(name))
        # A sample shows which stems are worth a pass over all the cells. It must be large enough to hold pairs.
        sample = pick(cells, random_sample(np.arange(len(cells)), SAMPLE_ROWS + math.isqrt(_MOST_COLUMNS * len(cells))))
        is_plain_number = pc.all(pc.match_substring_regex(sample, r"^[-\d\s]*$")).as_py()
        seen: list[Ints] = []
        stems = ("",) if is_plain_number else _STEMS  # A plain number has no parts, so it is taken whole.
        for stem in stems:
            groups = _numbered(sample, stem)
            if groups.max() + 1 == len(groups) or any(np.array_equal(groups, earlier) for earlier in seen):
                continue
            seen.append(groups)
            groups = _numbered(cells, stem)
            if _are_plausible_groups(groups) and (name in origin.naming_columns or _were_collected(groups, dataset)):
                yield Plan(GROUP, groups, name)


def _groups_of_features(dataset: Dataset) -> Iterator[Plan]:
    """Yield a plan for each feature whose values could be the codes of subjects."""
    if dataset.origin.thumbnails:
        return
    sample = np.sort(dataset.take(random_sample(np.arange(len(dataset)), _MOST_COLUMNS * _FEWEST_GROUPS)), axis=0)
    reach = max(int(len(sample) * _LARGEST_GROUP), 1)
    # Each column is sorted, so two values that are `reach` rows apart are equal only if that value is very common.
    is_spread_out = (sample[reach:] != sample[:-reach]).all(axis=0)
    is_whole = ~(sample % 1 > 0).any(axis=0)
    for place in np.flatnonzero(is_whole & is_spread_out)[:_MOST_COLUMNS].tolist():
        name, groups = dataset.features[place].name, _coded(dataset.values[:, place])
        if is_time(dataset, name) or not _are_plausible_groups(groups):
            continue
        if _were_collected(groups, dataset, place) and not _follows_another_feature(dataset, place):
            yield Plan(GROUP, groups, name)


def _follows_another_feature(dataset: Dataset, place: int) -> bool:
    """Return whether this feature rises or falls with another one.

    A subject's number is arbitrary, so it does not. An age by which the table was sorted does.
    """
    if place not in dataset.numeric:
        return False
    values = np.nan_to_num(dataset.take(random_sample(np.arange(len(dataset)), SAMPLE_ROWS)))
    others = [other for other in dataset.numeric if other != place][:_MOST_COLUMNS]
    return any(abs(rank_correlation(values[:, place], values[:, other])) > _IN_STEP for other in others)


def _are_plausible_groups(groups: Ints) -> bool:
    """Return whether there are many groups, which repeat, and none of which dominates."""
    sizes = np.bincount(groups)
    return _FEWEST_GROUPS <= len(sizes) <= _REPEATED * len(groups) and sizes.max() <= _LARGEST_GROUP * len(groups)


def _were_collected(groups: Ints, dataset: Dataset, place: int | None = None) -> bool:
    """Return whether the groups look like subjects that were recorded in turn, and not like an ordinary category.

    Then each has one label of its own, or their sizes are more even than chance would leave them, or they follow
    each other in runs of similar length. `place` is that of the feature which holds the groups, if one does.
    """
    sizes, one_of_each = np.bincount(groups), np.unique(groups, return_index=True)[1]
    if (dataset.targets[one_of_each][groups] == dataset.targets).all():
        if len(sizes) < _FEWEST_GROUPS * (dataset.strata.max() + 1) / 2:  # So few groups are kinds within a class.
            return False
        if place not in dataset.numeric or not _separates_classes(
            dataset.values[one_of_each, place], dataset.strata[one_of_each]
        ):
            return True
    are_runs = np.count_nonzero(np.diff(groups)) < len(sizes) / _REPEATED
    return bool(2 * sizes.std() < (sizes.mean() if are_runs else math.sqrt(sizes.mean())))


def _separates_classes(numbers: Floats, labels: Ints) -> bool:
    """Return whether each class has its own range of the numbers, as it may have of any good measurement."""
    return np.count_nonzero(np.diff(labels[np.argsort(numbers)])) <= labels.max()


def _coded(values: Floats) -> Ints:
    """Give each distinct value a number, without sorting."""
    return pa.array(values).dictionary_encode().indices.to_numpy()


def _numbered(cells: Cells, stem: str) -> Ints:
    """Give each distinct stem a number, whatever its letter case. A blank cell is a group of its own."""
    stems = pc.utf8_lower(pc.utf8_trim_whitespace(cells))
    if stem:
        shorter = pc.replace_substring_regex(stems, stem, r"\1", max_replacements=1)
        stems = pc.if_else(pc.equal(shorter, ""), stems, shorter)
    codes = stems.combine_chunks().dictionary_encode().indices.to_numpy()
    is_blank = pc.binary_length(stems).to_numpy() == 0
    if not is_blank.any():
        return codes
    return np.unique(np.where(is_blank, -1 - np.arange(len(codes)), codes), return_inverse=True)[1]
