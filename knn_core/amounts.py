"""Write a number for the user, in the unit of the column that it comes from."""

from typing import NamedTuple


class Unit(NamedTuple):
    """A unit is the text that a column writes before and after its numbers."""

    before: str = ""  # such as $
    after: str = ""  # such as kg, with its space, or %

    @property
    def factor(self) -> int:
        """Return what a value is multiplied by for display. A percentage is held as a fraction, as in a spreadsheet."""
        return 100 if self.after == "%" else 1

    def written(self, amount: float, exactly: bool = False) -> str:
        """Write the amount with this unit. It is rounded to a few figures, unless it is wanted `exactly`."""
        size = abs(amount) * self.factor
        digits = f"{size:,.10g}" if exactly else figures(size)
        return f"{'-' if amount < 0 else ''}{self.before}{digits}{self.after}"


def figures(amount: float) -> str:
    """Write a number with three significant figures, or with all the digits before the point if there are more."""
    return f"{amount:,.0f}" if 100 <= abs(amount) < 1e12 else f"{amount:.3g}"
