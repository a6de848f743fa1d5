"""Which column is the label, judged from its name, place and values."""

from collections import Counter

import numpy as np

from knn_core.arrays import Floats
from knn_core.errors import KNNLabError, quoted
from knn_core.tables.cells.categories import Categories, read_categories
from knn_core.tables.cells.columns import Column
from knn_core.tables.cells.numbers import BLANKS
from knn_core.tables.guess.leaks import is_copy
from knn_core.tables.limits import Limits
from knn_core.tables.names import FEATURE_WORDS, LABEL_WORDS, MAYBE_LABEL_WORDS, words

_CLOSE_CALL = 1.5
_ROWS_JUDGED = 2000


def read_label(column: Column, limits: Limits) -> Categories:
    """The column's classes, or the reason it cannot be a label."""
    if problem := _unfit(column, limits):
        raise KNNLabError(f"{quoted(column.name)} cannot be the label: {problem}.")
    classes = classes_of(column)
    if len(classes.names) < 2:
        holds = f"only one class, {quoted(classes.names[0])}" if classes.names else "no values"
        raise KNNLabError(f"The label {quoted(column.name)} has {holds}; classifying needs at least two.")
    return classes


def classes_of(column: Column) -> Categories:
    return read_categories(column.spellings, BLANKS, column.decimal, column.notation.keep_case)


def propose_label(columns: list[Column], usable: list[Column], limits: Limits) -> tuple[Column, Column | None]:
    """The likeliest label, and the runner-up when it is a close call. `usable` are those not left out."""
    named = [column for column in columns if _name_points(column) >= 6]
    pool = [*usable, *(column for column in named if column not in usable)]
    varying = [column for column in usable if column.numbers is None or column.whole is None or column.distinct > 1]
    fit = [column for column in pool if _may_propose(column, limits)]
    texts = sum(column.numbers is None and column.distinct > 1 for column in usable)
    # A lone constant column at the end is a label with one class. Guessing past it would hide that.
    if usable and not texts and [column for column in usable if column.distinct == 1] == usable[-1:]:
        fit += [column for column in usable[-1:] if column not in fit]
    if not fit:
        likeliest = (named or usable or columns)[-1]
        if likeliest.distinct > 1 and (problem := _unfit(likeliest, limits)):
            raise KNNLabError(f"No column looks like a class label; as for {quoted(likeliest.name)}, {problem}.")
        return likeliest, None

    alike, first = Counter(_signature(column) for column in fit), (usable or fit)[0]
    last = next((column for column in reversed(usable) if column.distinct > 1 or not texts), None)

    def points(column: Column) -> float:
        score = _name_points(column) + 2 * (column is first) + 3.5 * (column is last)
        if column.distinct < 2:  # it can only win to say that there is one class
            return score + 1 if column is last else score - 2
        siblings = alike[_signature(column)]
        if column.numbers is None:
            return score + 1 + (texts == 1) + 0.5 * (column.distinct == 2) - 1.5 * (siblings > max(2, len(pool) / 3))
        if column.distinct == 2:
            return score + 0.5
        assert column.whole is not None
        blank = column.whole.at_low > 0.85 * column.whole.filled  # like an edge pixel
        many = (column.distinct > 10) + 1.5 * (column.distinct > 20) + 2 * (column.distinct * 2 > column.whole.filled)
        return score - many - 2.5 * blank - 1.5 * (siblings > max(2, len(pool) / 3))

    ranked = sorted(((points(column), place) for place, column in enumerate(fit)), reverse=True)
    finalists = [(score, fit[place]) for score, place in ranked[:4] if score > ranked[0][0] - 2 - _CLOSE_CALL]
    if len(finalists) > 1:
        finalists = [(score + 2 * _predictability(column, varying), column) for score, column in finalists]
        finalists.sort(key=lambda entry: -entry[0])
    (top, winner), classes = finalists[0], classes_of(finalists[0][1])
    copies = [column for column in fit if column is not winner and is_copy(column, classes.codes, len(classes.names))]
    rivals = [column for score, column in finalists[1:] if top - score < _CLOSE_CALL]
    # The last column is the label so often that passing it over needs a better reason than the winner has.
    if last in fit and last is not winner and last is not None and _name_points(last) >= 0:
        in_the_middle = winner is not first and last.distinct == 2
        rivals += [last] * (in_the_middle or (_name_points(winner) <= 0 and len(columns) <= 12))
    rival = next((column for column in rivals if column not in copies), None)
    if winner.numbers is not None and _name_points(winner) < 6:  # names read better than their codes
        winner = next((column for column in copies if column.numbers is None), winner)
    return winner, rival


def _unfit(column: Column, limits: Limits) -> str | None:
    rows = len(column.cells)
    scattered = column.distinct * 2 > rows and column.distinct > 12
    if column.numbers is not None:
        # Whole numbers may be classes, and so may ratings such as 3.5 that recur.
        stepped = column.whole or (column.distinct * 2 <= rows and not (column.numbers * 2 % 1 > 0).any())
        if scattered or not stepped:
            return "it is a measurement, not a set of classes"
    if column.distinct > limits.classes:
        return f"its {column.distinct:,} different values are over the limit of {limits.classes} classes"
    return "nearly every row has its own value" if scattered and column.distinct > 0.9 * rows else None


def _may_propose(column: Column, limits: Limits) -> bool:
    if column.numbers is None:
        return column.distinct > 0 and not _unfit(column, limits)
    return (
        column.whole is not None and (column.distinct > 1 or _name_points(column) >= 6) and not _unfit(column, limits)
    )


def _name_points(column: Column) -> float:
    name = words(column.name)
    for vocabulary, alone, within in ((LABEL_WORDS, 7, 4), (FEATURE_WORDS, -3, -1), (MAYBE_LABEL_WORDS, 3, 1.5)):
        if vocabulary.intersection(name):
            if name == ["y"] and column.distinct > 2 and column.numbers is not None:
                return 0  # more likely a coordinate
            return alone if len(name) == 1 else within
    return float(bool(name) and name[0] in ("is", "has"))


def _signature(column: Column) -> tuple[object, ...]:
    """Columns on one scale, such as pixels or survey answers, are features together."""
    if column.whole is None:
        return column.categories.names
    return column.whole.low, column.whole.high


def _predictability(label: Column, columns: list[Column]) -> float:
    """From 0 to 1, how strongly the best single other column goes with this one. A label is there to be predicted."""
    rows = slice(None, None, len(label.cells) // _ROWS_JUDGED + 1)
    groups = classes_of(label).codes[rows] + 1
    sizes = np.bincount(groups)

    def explained(values: Floats) -> float:
        """The share of the variance that lies between the classes, less what chance would give."""
        centred = np.nan_to_num(values - np.nanmean(values)) if not np.isnan(values).all() else np.zeros(len(values))
        centred /= np.abs(centred).max() or 1
        between = (np.bincount(groups, centred) ** 2 / np.maximum(sizes, 1)).sum() / ((centred**2).sum() or 1)
        return float(between - np.count_nonzero(sizes) / len(groups))

    scores = [0.0]
    for column in columns[:: len(columns) // 40 + 1]:
        if column is not label and column.numbers is not None:
            scores.append(explained(column.numbers[rows]))
        elif column is not label:
            codes = column.categories.codes[rows]
            scores += [explained(1.0 * (codes == code - 1)) for code in np.argsort(-np.bincount(codes + 1))[:3]]
    return max(scores)
