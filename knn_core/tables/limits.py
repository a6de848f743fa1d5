"""Every limit on the size of the input. docs/data.md lists them for users."""

import os
from dataclasses import dataclass

from knn_core.errors import KNNLabError

MEGABYTE = 1 << 20


@dataclass(frozen=True)
class Limits:
    file_megabytes: int
    unpacked_megabytes: int  # of a workbook, an archive or a Parquet file
    rows: int
    columns: int
    cells: int  # also after categories are encoded
    classes: int
    categories: int  # in one feature
    pictures: int
    megapixels: int  # in one picture; an archive may hold a hundred times as many
    memory_megabytes: int  # the dashboard's files, results and working space, for all visitors together
    advice: str = ""

    def check(self, limit: str, amount: float, subject: str = "The table") -> None:
        allowed = getattr(self, limit)
        if amount > allowed:
            unit = {"file_megabytes": "MB", "unpacked_megabytes": "MB when unpacked"}.get(limit, limit)
            raise KNNLabError(f"{subject} is over the limit of {allowed:,} {unit}{self.advice}.")

    def check_shape(self, rows: int, columns: int, subject: str = "The table") -> None:
        self.check("columns", columns, subject)
        self.check("rows", rows - _ROWS_AROUND_THE_TABLE, subject)
        self.check("cells", (rows - _ROWS_AROUND_THE_TABLE) * columns, subject)


_ROWS_AROUND_THE_TABLE = 10  # a header and a title should not tip a table over the limit

HOSTED = Limits(
    25, 60, 200_000, 2_000, 2_500_000, 100, 100, 3_000, 16, 340, "; KNN Lab on your own computer takes more"
)
LOCAL = Limits(500, 1_000, 5_000_000, 20_000, 160_000_000, 200, 100, 100_000, 100, 12_000)

LIMITS_VARIABLE = "KNN_LAB_LIMITS"


def dashboard_limits() -> Limits:
    """Hosted unless the `knn-lab` command, or whoever runs the server, says otherwise."""
    return LOCAL if os.environ.get(LIMITS_VARIABLE) == "local" else HOSTED
