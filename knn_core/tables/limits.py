"""Define every limit on the size of the input. docs/data.md lists them for users."""

import os
from dataclasses import dataclass

from knn_core.errors import KNNLabError

MEGABYTE = 1 << 20


@dataclass(frozen=True)
class Limits:
    """The largest input that KNN Lab accepts, with the checks that refuse anything larger."""

    file_megabytes: int
    unpacked_megabytes: int  # this applies to a workbook, an archive or a Parquet file
    rows: int
    columns: int
    cells: int  # this also applies after one-hot encoding
    classes: int
    categories: int  # this applies to each feature
    pictures: int
    megapixels: int  # this applies to one picture; an archive may hold a hundred times as many
    memory_megabytes: int  # this covers the dashboard's files, results and working space, for all visitors together
    advice: str = ""  # this is added to the end of a refusal

    def check(self, limit: str, amount: float, subject: str = "The table") -> None:
        """Raise KNNLabError if `amount` is over a limit.

        Args:
            limit: The name of a field of this class, such as "rows".
            amount: How much the input has.
            subject: The words that begin the message.
        """
        allowed = getattr(self, limit)
        if amount > allowed:
            unit = {"file_megabytes": "MB", "unpacked_megabytes": "MB when unpacked"}.get(limit, limit)
            raise KNNLabError(f"{subject} is over the limit of {allowed:,} {unit}{self.advice}.")

    def check_shape(self, rows: int, columns: int, subject: str = "The table") -> None:
        """Raise KNNLabError if a table of this shape has too many columns, rows or cells."""
        self.check("columns", columns, subject)
        self.check("rows", rows - _ROWS_AROUND_THE_TABLE, subject)
        self.check("cells", (rows - _ROWS_AROUND_THE_TABLE) * columns, subject)


_ROWS_AROUND_THE_TABLE = 10  # a header and a title should not tip a table over the limit

HOSTED = Limits(
    file_megabytes=25,
    unpacked_megabytes=60,
    rows=200_000,
    columns=2_000,
    cells=2_500_000,
    classes=100,
    categories=100,
    pictures=3_000,
    megapixels=16,
    memory_megabytes=340,
    advice="; KNN Lab on your own computer takes more",
)
LOCAL = Limits(
    file_megabytes=500,
    unpacked_megabytes=1_000,
    rows=5_000_000,
    columns=20_000,
    cells=160_000_000,
    classes=200,
    categories=100,
    pictures=100_000,
    megapixels=100,
    memory_megabytes=12_000,
)

LIMITS_VARIABLE = "KNN_LAB_LIMITS"


def dashboard_limits() -> Limits:
    """Return the dashboard's limits: HOSTED, unless the `knn-lab` command or the server's owner asks for LOCAL."""
    return LOCAL if os.environ.get(LIMITS_VARIABLE) == "local" else HOSTED
