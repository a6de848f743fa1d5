"""Choose how the rows are split into training rows and test rows.

A random split can cause data leakage: a test row may have a copy, or another row of the same subject, among the
training rows, and then the score is too high. Unless the settings name a split, each stricter split is scored
beside the random one, and it is chosen if it scores clearly lower.
"""

from dataclasses import replace

import numpy as np

from knn_core.arrays import Ints
from knn_core.dataset import Dataset
from knn_core.errors import KNNLabError, counted, quoted
from knn_core.features.encoder import Encoder
from knn_core.models.estimator import Estimator
from knn_core.origin.names import find_columns
from knn_core.settings import Settings
from knn_core.splits.copies import copies_plan, first_equal_rows, possible_copies, seen_in_training
from knn_core.splits.groups import groups_of_both_files, groups_plan, possible_groups, what_a_group_is
from knn_core.splits.order import is_time, order_plan, possible_orders
from knn_core.splits.plan import AUTO, COPIES, GROUP, LAST, RANDOM, SAMPLE_ROWS, Plan, Split, random_sample
from knn_core.splits.trial import Trial
from knn_core.tables.guess.evidence import ENOUGH_ROWS
from knn_core.tasks.targets import SIMILAR


def with_split_plan(dataset: Dataset, settings: Settings) -> Dataset:
    """Return the dataset with a plan for its split. A dataset that already has a plan keeps it.

    If a column decides the split, that column is removed from the features.
    """
    if dataset.plan:
        return dataset
    origin = dataset.origin
    plan = origin.saved_plans.get((settings.split, settings.by))
    if plan is None:
        plan = _with_seen_rows(dataset, _plan(dataset, settings), settings)
    if origin.is_old_run and settings.split == AUTO and not settings.by and _had_a_choice(dataset):
        warning = (
            "This run was saved by version 2.0.0, which did not record its split. The split is now chosen by "
            "measuring, so the score may differ from the one that was saved. Save the run again to settle it."
        )
        dataset = replace(dataset, origin=replace(origin, warnings=(*origin.warnings, warning)))
    dataset = replace(dataset, plan=plan)
    return _without(dataset, plan.by) if plan.by else dataset


def description(dataset: Dataset, split: Split) -> str:
    """Tell the user which rows the model was tested on, and why."""
    plan = dataset.plan or Plan()
    _, test = split
    rows = counted(len(test), "row")
    if dataset.test_start is not None:
        in_file = len(dataset) - dataset.test_start
        if plan.seen is None:
            return f"Tested on the {rows} of the test file."
        if len(plan.seen) == in_file:
            return f"All the rows of the test file {plan.seen_as}."
        seen = f"{len(plan.seen):,} of the test file's {in_file:,} rows"
        return f"{seen} {plan.seen_as}, so only the other {rows} were tested."
    if plan.kind == COPIES:
        said = f"Tested on {rows} that have no copy in training."
    elif plan.kind == GROUP:
        groups = counted(plan.count_groups(test), "group")
        said = f"Tested on {groups} that the model has never seen."
        if plan.by:
            said += f" {what_a_group_is(dataset, plan)}"
    elif plan.kind == LAST:
        order = f"by {quoted(plan.by)}" if plan.by else "of the file"
        said = f"Tested on the last {rows} {order}."
    else:
        said = f"Tested on {rows} drawn at random."
    return f"{said} {plan.why}".strip()


def _plan(dataset: Dataset, settings: Settings) -> Plan:
    """Make the plan that the settings ask for, or choose one if they leave it open."""
    rows, kind = dataset.training_file(), settings.split
    by = settings.by
    if by:
        by = _column_named(by, dataset)
    if kind == AUTO and by:
        kind = LAST if is_time(rows, by) else GROUP
    if kind == AUTO:
        return _lowest_scoring(rows, _stricter_plans(rows))
    if kind == GROUP:
        return groups_plan(rows, by) if by else _detected_groups(rows)
    if kind == LAST:
        return order_plan(rows, by)
    if kind == COPIES:
        return replace(copies_plan(_without(rows, by) if by else rows), by=by)
    return Plan(RANDOM, by=by)


def _stricter_plans(dataset: Dataset) -> list[Plan]:
    """List the plans, other than the random one, that the table allows. The least strict comes first."""
    if dataset.origin.sample or dataset.task == SIMILAR or len(dataset) < ENOUGH_ROWS:
        return []
    plans = [*possible_copies(dataset), *possible_groups(dataset), *possible_orders(dataset)]
    names = [feature.name for feature in dataset.features]
    return [plan for plan in plans if names != [plan.by] and plan.most_folds(np.arange(len(dataset))) > 2]


def _lowest_scoring(dataset: Dataset, plans: list[Plan]) -> Plan:
    """Return the random plan, unless another scores clearly lower. A later plan must score clearly lower again."""
    best, names = Plan(), [feature.name for feature in dataset.features]
    trials: dict[str | None, Trial] = {}
    for plan in plans:
        # A column that decides the split is no feature, so the easier split must do without it too.
        without = plan.by if plan.by in names else None
        if without not in trials:
            trials[without] = Trial(dataset, [without] if without else [])
        trial = trials[without]
        if (k_index := trial.clear_fall(trial.run(best), trial.run(plan))) is not None:
            both = trial.in_words(trial.run(Plan()), trial.run(plan), k_index)
            best = replace(plan, why=f"{plan.why} A random split would flatter the model: {both}.".strip())
    return best


def _had_a_choice(dataset: Dataset) -> bool:
    """Return whether any split but the plainest could have been picked."""
    if (start := dataset.test_start) is not None and (first_equal_rows(dataset.values)[start:] < start).any():
        return True
    return bool(_stricter_plans(dataset.training_file()))


def _detected_groups(dataset: Dataset) -> Plan:
    """Find the groups for a user who asks for a split by group but names no column."""
    plans = [plan for plan in _stricter_plans(dataset) if plan.kind == GROUP]
    if (found := _lowest_scoring(dataset, plans)).kind != GROUP:
        raise KNNLabError("No column was found to hold groups; choose the column to split by.")
    return replace(found, why="")


def _with_seen_rows(dataset: Dataset, plan: Plan, settings: Settings) -> Plan:
    """Add to the plan those rows of a test file that repeat a training row, or belong to a training group."""
    if dataset.test_start is None:
        return plan
    if settings.split in (AUTO, COPIES):
        plan = replace(plan, seen=seen_in_training(dataset, has_copies=plan.kind == COPIES))
    if plan.kind == GROUP and len(seen := _rows_of_trained_groups(dataset, plan)):
        seen = seen if plan.seen is None else np.union1d(seen, plan.seen)
        plan = replace(plan, seen=seen, seen_as=f"belong to groups of {quoted(plan.by)} that were trained on")
    return plan


def _rows_of_trained_groups(dataset: Dataset, plan: Plan) -> Ints:
    """Find the rows of the test file whose group also has rows in the training file.

    Both files may number their subjects from the start, so that one number means two different subjects. We can
    tell, because a test row's nearest training row then seldom has the same number.
    """
    start, groups = dataset.test_start or 0, groups_of_both_files(dataset, plan)
    if groups is None or not len(seen := start + np.flatnonzero(np.isin(groups[start:], groups[:start]))):
        return np.empty(0, int)
    compared, asked = _without(dataset, plan.by or ""), random_sample(seen, SAMPLE_ROWS)
    encoder = Encoder(compared.values[:start], compared.features, "zscore")
    search = Estimator(1).fit(encoder.transform(compared.values[:start]))
    nearest = search.kneighbors(encoder.transform(compared.take(asked)))[1][:, 0]
    by_chance = np.square(np.bincount(groups[:start]) / start).sum()
    share_in_same_group = (groups[nearest] == groups[asked]).mean()
    if share_in_same_group > np.sqrt(by_chance):
        return seen
    return np.empty(0, int)


def _column_named(name: str, dataset: Dataset) -> str:
    names = dataset.origin.table.names
    found = names[find_columns([name], names)[0]]
    if found == dataset.target.name:
        raise KNNLabError(f"{quoted(found)} is the label, so it cannot also decide the split.")
    return found


def _without(dataset: Dataset, name: str) -> Dataset:
    """Remove the column that decides the split from the features, with its warnings and questions."""
    kept = [place for place, feature in enumerate(dataset.features) if feature.name != name]
    if not kept:
        raise KNNLabError(f"{quoted(name)} is the only feature, so it cannot decide the split.")
    origin = dataset.origin
    origin = replace(
        origin,
        ignored=origin.ignored | {name: "it decides the split"},
        warnings=tuple(warning for warning in origin.warnings if not warning.startswith(quoted(name))),
        questions=tuple(question for question in origin.questions if question.column != name),
    )
    return replace(dataset.only_features(kept), origin=origin)
