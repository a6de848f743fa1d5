"""Show users' text as text. Streamlit reads Markdown in nearly every label and message."""

import re
from collections.abc import Iterable

import streamlit as st

# Links, emoji codes and arrows are found after backslashes are gone, so only a code span protects these.
_STILL_ACTIVE = re.compile(r":.|@|www\.|^(?:<?--?>?|[<>~]=)$(?<!^-)", re.IGNORECASE)


def literal(text: str) -> str:
    """Return Markdown that displays exactly `text`."""
    return " ".join(_literal_word(word) for word in text.split())


def bullets(lines: Iterable[str]) -> None:
    st.markdown("\n".join(f"- {literal(line)}" for line in lines))


def _literal_word(word: str) -> str:
    if _STILL_ACTIVE.search(word):
        fence = "`" * (1 + max(map(len, re.findall("`+", word)), default=0))
        return f"{fence} {word} {fence}"
    return re.sub(r"[!#$&*+<>\[\\\]^`{|}~-]|(?<![^\W_])_|_(?![^\W_])|(?<=\d)[.)]$", r"\\\g<0>", word)
