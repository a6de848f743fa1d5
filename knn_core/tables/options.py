"""The user's overrides for everything the reader would otherwise guess."""

from dataclasses import dataclass

from knn_core.errors import KNNLabError, quoted

SEPARATORS = {"tab": "\t", "semicolon": ";", "pipe": "|", "comma": ",", "space": " "}
DECIMALS = {"point": ".", "comma": ","}
ENCODINGS = ("utf-8", "utf-8-sig", "utf-16", "cp1252", "cp1250", "cp1251", "gb18030", "cp932")


@dataclass(frozen=True)
class ReadOptions:
    """None, or an empty tuple, leaves the choice to the reader."""

    label: str | None = None
    features: tuple[str, ...] | None = None
    numeric: tuple[str, ...] = ()
    categorical: tuple[str, ...] = ()
    header: bool | None = None
    separator: str | None = None
    decimal: str | None = None
    encoding: str | None = None
    sheet: str | None = None
    keep_case: bool = False

    def __post_init__(self) -> None:
        # A DataFrame's columns may be named by numbers.
        for field in ("features", "numeric", "categorical"):
            if (names := getattr(self, field)) is not None:
                object.__setattr__(self, field, tuple(map(str, [names] if isinstance(names, str | int) else names)))
        for field in ("label", "separator", "decimal", "encoding", "sheet"):
            if (text := getattr(self, field)) is not None:
                object.__setattr__(self, field, str(text))
        if self.separator is not None:
            mark = {**SEPARATORS, "\\t": "\t"}.get(self.separator, self.separator)
            if len(mark) != 1 or not "\t" <= mark <= "~" or mark in '"\r\n':
                choices = ", ".join(SEPARATORS)
                raise KNNLabError(f"The separator must be {choices} or one plain character, not {quoted(mark)}.")
            object.__setattr__(self, "separator", mark)
        if self.decimal is not None:
            if (mark := DECIMALS.get(self.decimal, self.decimal)) not in DECIMALS.values():
                raise KNNLabError(f"The decimal mark must be point or comma, not {quoted(mark)}.")
            object.__setattr__(self, "decimal", mark)
