"""The one error this package raises on purpose."""

from collections.abc import Collection, Mapping
from numbers import Integral
from typing import Any


class KNNLabError(ValueError):
    """Something in the input needs fixing. The message is one sentence, written for the user."""

    remedy: tuple[str, Mapping[str, Any]] | None = None
    """The words for a button, and the reading options that it adds, if that would cure the error."""


def quoted(text: object, limit: int = 60) -> str:
    """A user's text, made safe to put in a one-line message."""
    shown = "".join(char if char.isprintable() else " " for char in str(text)[: limit + 1])
    return f"“{shown[:limit]}…”" if len(shown) > limit else f"“{shown}”"


def listed(texts: Collection[object], limit: int = 5) -> str:
    """The first few of a user's texts, quoted, and how many more there are."""
    shown = ", ".join(quoted(text) for text in list(texts)[:limit])
    return shown if len(texts) <= limit else f"{shown} and {len(texts) - limit:,} more"


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def require_choice(name: str, value: object, choices: Collection[str]) -> None:
    if not isinstance(value, str) or value not in choices:
        raise KNNLabError(f"{name} must be one of {', '.join(choices)}, not {quoted(value)}.")


def require_whole(name: str, value: object, least: int, most: int | None = None) -> None:
    whole = isinstance(value, Integral) and not isinstance(value, bool)
    if not whole or int(value) < least or (most is not None and int(value) > most):  # type: ignore[call-overload]
        span = f"of at least {least}" if most is None else f"from {least} to {most:,}"
        raise KNNLabError(f"{name} must be a whole number {span}, not {quoted(value)}.")


def percent(share: float) -> str:
    """To three figures, as a cut-off for a rare class needs."""
    return f"{100 * share:.3g}%"
