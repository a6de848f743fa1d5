"""Define the one error that this package raises on purpose, and helpers that check values and word messages."""

from collections.abc import Collection, Mapping
from numbers import Integral
from typing import Any


class KNNLabError(ValueError):
    """This error says that something in the input needs fixing. Its message is one sentence for the user."""

    remedy: tuple[str, Mapping[str, Any]] | None = None
    """If reading options would cure the error, this holds the words for a button and those options."""


def quoted(text: object, limit: int = 60) -> str:
    """Put a user's text in quotes, shortened and made safe for a one-line message."""
    shown = "".join(char if char.isprintable() else " " for char in str(text)[: limit + 1])
    return f"“{shown[:limit]}…”" if len(shown) > limit else f"“{shown}”"


def listed(texts: Collection[object], limit: int = 5) -> str:
    """Quote the first few of a user's texts, and say how many more there are."""
    shown = ", ".join(quoted(text) for text in list(texts)[:limit])
    return shown if len(texts) <= limit else f"{shown} and {len(texts) - limit:,} more"


def counted(count: int, noun: str) -> str:
    """Write a count with its noun, such as "1 row" or "1,200 rows"."""
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def require_choice(name: str, value: object, choices: Collection[str]) -> None:
    """Raise KNNLabError unless the value is one of the choices. `name` begins the message."""
    if not isinstance(value, str) or value not in choices:
        raise KNNLabError(f"{name} must be one of {', '.join(choices)}, not {quoted(value)}.")


def require_whole(name: str, value: object, least: int, most: int | None = None) -> None:
    """Raise KNNLabError unless the value is a whole number from `least` to `most`. `name` begins the message."""
    whole = isinstance(value, Integral) and not isinstance(value, bool)
    if not whole or int(value) < least or (most is not None and int(value) > most):  # type: ignore[call-overload]
        span = f"of at least {least}" if most is None else f"from {least} to {most:,}"
        raise KNNLabError(f"{name} must be a whole number {span}, not {quoted(value)}.")


def percent(share: float) -> str:
    """Write a share as a percentage with three significant figures, as a cut-off for a rare class needs."""
    return f"{100 * share:.3g}%"
