"""Write a number for the user, in the unit of the column that it comes from."""

from typing import NamedTuple


class Unit(NamedTuple):
    before: str = ""  # such as $
    after: str = ""  # such as kg, with its space, or %

    @property
    def factor(self) -> int:
        """A percentage is held as a fraction, as in a spreadsheet."""
        return 100 if self.after == "%" else 1

    def written(self, amount: float, exactly: bool = False) -> str:
        """Rounded to a few figures, unless it is wanted `exactly`."""
        size = abs(amount) * self.factor
        digits = f"{size:,.10g}" if exactly else figures(size)
        return f"{'-' if amount < 0 else ''}{self.before}{digits}{self.after}"


def figures(amount: float) -> str:
    """Three significant figures, but all that come before the point."""
    return f"{amount:,.0f}" if 100 <= abs(amount) < 1e12 else f"{amount:.3g}"
