"""From the settings and the evidence to a Plan, and the line that says what was done."""

from dataclasses import replace

import numpy as np

from knn_core.dataset import Dataset
from knn_core.errors import KNNLabError, counted, quoted
from knn_core.planning.copies import copies_plan, find_copies, seen_in_training
from knn_core.planning.groups import find_groups, groups_plan, of_trained_groups
from knn_core.planning.order import find_order, is_time, order_plan
from knn_core.settings import Settings
from knn_core.splits import AUTO, COPIES, GROUP, LAST, RANDOM, Plan, Split
from knn_core.tables.names import find_columns

_FEWEST_ROWS = 20  # with fewer, any pattern may be luck


def planned(dataset: Dataset, settings: Settings) -> Dataset:
    """The dataset with its plan, and without the plan's column among its features. One that has a plan keeps it."""
    if dataset.plan:
        return dataset
    by = settings.by and _column_named(settings.by, dataset)
    plan = _plan(dataset, settings.split, by)
    if settings.split in (AUTO, COPIES) and dataset.test_start is not None:
        plan = replace(plan, seen=seen_in_training(dataset))
    if plan.kind == GROUP and len(seen := of_trained_groups(dataset, plan)):
        seen = seen if plan.seen is None else np.union1d(seen, plan.seen)
        plan = replace(plan, seen=seen, seen_as=f"of groups of {quoted(plan.by)} that were trained on")
    dataset = replace(dataset, plan=plan)
    return _without(dataset, plan.by) if plan.by else dataset


def description(dataset: Dataset, split: Split) -> str:
    """One line on what the model was tested on, and why."""
    plan, (_, test) = dataset.plan or Plan(), split
    rows, why = counted(len(test), "row"), f", because {plan.why}" if plan.why else ""
    if dataset.test_start is not None:
        in_file = len(dataset) - dataset.test_start
        if plan.seen is None:
            return f"Tested on the {rows} of the test file."
        if len(plan.seen) == in_file:
            return f"All the rows of the test file are {plan.seen_as}."
        seen = f"{len(plan.seen):,} of the test file's {in_file:,} rows"
        return f"{seen} are {plan.seen_as}; tested on the other {rows}."
    if plan.kind == COPIES:
        return f"Tested on {rows} that have no copy in training{why}."
    if plan.kind == GROUP:
        groups = counted(plan.count_units(test), "group")
        return f"Tested on {groups} of {quoted(plan.by)} that the model has never seen{why}."
    if plan.kind == LAST:
        return f"Tested on the last {rows} {f'by {quoted(plan.by)}' if plan.by else 'of the file'}{why}."
    return f"Tested on {rows} drawn at random."


def _plan(dataset: Dataset, kind: str, by: str | None) -> Plan:
    rows = dataset.training_file()
    if kind == AUTO and by:
        kind = LAST if is_time(rows, by) else GROUP
    if kind == AUTO:
        if dataset.origin.sample or len(rows) < _FEWEST_ROWS:
            return Plan()
        return find_groups(rows) or find_order(rows) or find_copies(rows) or Plan()
    if kind == GROUP:
        return groups_plan(rows, by)
    if kind == LAST:
        return order_plan(rows, by)
    if kind == COPIES:
        return replace(copies_plan(_without(rows, by) if by else rows), by=by)
    return Plan(RANDOM, by=by)


def _column_named(name: str, dataset: Dataset) -> str:
    names = dataset.origin.table.names
    found = names[find_columns([name], names)[0]]
    if dataset.target and found == dataset.target.name:
        raise KNNLabError(f"{quoted(found)} is the label, so it cannot also decide the split.")
    return found


def _without(dataset: Dataset, name: str) -> Dataset:
    kept = [place for place, feature in enumerate(dataset.features) if feature.name != name]
    if not kept:
        raise KNNLabError(f"{quoted(name)} is the only feature, so it cannot decide the split.")
    origin = dataset.origin
    origin = replace(
        origin,
        ignored=origin.ignored | {name: "it decides the split"},
        warnings=tuple(warning for warning in origin.warnings if not warning.startswith(quoted(name))),
    )
    return replace(dataset.only_features(kept), origin=origin)
