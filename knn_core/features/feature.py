"""The description of one feature, which is a column that distances are measured by."""

from dataclasses import dataclass

UNSEEN = -1.0
"""The value of a category that the training file does not have."""


@dataclass(frozen=True)
class Feature:
    """A feature's name and kind, and how its values are written in the file."""

    name: str
    categories: tuple[str, ...] | None = None  # None for a number
    decimal: str = "."
    unit: str = ""  # as written after its numbers
    levels: tuple[str, ...] = ()  # the categories that its numbers 0, 1, 2, ... stand for, if they have an order
    missing: tuple[str, ...] = ()  # what means "no answer" in it


def encoded_width(features: tuple[Feature, ...]) -> int:
    """Count the columns after one-hot encoding, which gives every category a column of its own."""
    return sum(len(feature.categories) if feature.categories else 1 for feature in features)
