"""Detect the encoding of a text file, and convert the file to UTF-8."""

import codecs
import re

import chardet
import numpy as np

from knn_core.errors import KNNLabError, quoted
from knn_core.origin.options import ENCODINGS

GUESSED = "The encoding is a guess"

_BREAKS = re.compile(rb"""[\s,;"]""")
_CONTROLS = bytes([*range(9), *range(14, 26), *range(28, 32)])
_MOST_WORDS = 500


def decoded(raw: bytes, chosen: str | None) -> tuple[bytes, str, list[str]]:
    """Convert a file to UTF-8 from the encoding `chosen`, or from the detected one if that is None.

    Returns:
        The text as UTF-8, the name of its original encoding, and a list with a note if that encoding was a guess.
    """
    # Digits would drown the evidence, so the detector sees only the first line and the words that are not ASCII.
    words = [] if chosen else _non_ascii_words(raw)
    start = raw[:4096]
    first_line = start.partition(b"\n")[0]
    if b"\0" in start:  # an encoding with two bytes to a letter cannot be cut into words
        evidence = start
    elif words:
        evidence = b" ".join([first_line, *words])
    else:
        evidence = first_line[:200]
    encoding = chosen or chardet.detect(evidence, include_encodings=("ascii", *ENCODINGS))["encoding"] or "ascii"
    try:
        name = codecs.lookup(encoding).name
        is_ascii = name == "ascii" and raw.isascii()  # ASCII is already valid UTF-8
        text = raw if is_ascii else raw.decode(name).encode().removeprefix(codecs.BOM_UTF8)
    except LookupError:
        raise KNNLabError(f"There is no encoding called {quoted(encoding)}; try utf-8 or cp1252.") from None
    except ValueError:
        _refuse_binary(raw)
        raise KNNLabError(f"The file is not {quoted(encoding)} text; choose another encoding.") from None
    _refuse_binary(text)
    if not words or name.startswith("utf"):
        return text, name, []
    word = max(words[:20], key=len).decode(name, "replace")
    return text, name, [f"{GUESSED}: in {name} the file has {quoted(word, 30)}. Choose another if that looks wrong."]


def _non_ascii_words(raw: bytes) -> list[bytes]:
    """Collect distinct words that are not ASCII from all over the file. If none is whole, return the file's start."""
    if raw.isascii():
        return []
    words: dict[bytes, None] = {}
    step = max(len(raw) // _MOST_WORDS, 16)
    for start in range(0, len(raw), step):
        if not (part := raw[start : start + step]).isascii():
            at = start + int((np.frombuffer(part, np.uint8) > 127).argmax())
            before, after = _BREAKS.split(raw[max(at - 200, 0) : at]), _BREAKS.split(raw[at : at + 200])
            has_its_start = len(before) > 1 or at <= 200
            has_its_end = len(after) > 1 or at + 200 >= len(raw)
            if has_its_start and has_its_end:
                words[before[-1] + after[0]] = None
    return list(words) or [raw[: 1 << 16]]


def _refuse_binary(content: bytes) -> None:
    """Raise KNNLabError if more than 5% of the first bytes are control characters, which text does not have."""
    start = content[:4096]
    if len(start.translate(None, _CONTROLS)) < 0.95 * len(start):
        raise KNNLabError("The file holds binary data and not a table; save the table as CSV or Excel.")
