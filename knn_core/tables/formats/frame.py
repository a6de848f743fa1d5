"""Read a pandas DataFrame into a grid. Its cells become text, so that it is read by the same rules as a file."""

from contextlib import suppress
from typing import Any, Protocol, runtime_checkable

import pyarrow as pa

from knn_core.errors import KNNLabError, quoted
from knn_core.origin.grid import Cells, Grid, bare_grid
from knn_core.runtime.parallel import run_blocks
from knn_core.tables.limits import Limits


@runtime_checkable
class Frame(Protocol):
    """A DataFrame, recognized by its attributes so that reading a file does not have to import pandas."""

    @property
    def iloc(self) -> Any: ...

    @property
    def columns(self) -> Any: ...


def read_frame(frame: Any, limits: Limits) -> Grid:
    """Read a DataFrame into a grid. Its index comes first, as names for the rows, unless it just numbers them."""
    if not frame.size:
        raise KNNLabError("The DataFrame is empty.")
    limits.check_shape(*frame.shape)
    names, columns = [_heading(name) for name in frame.columns], [column for _, column in frame.items()]
    categorical = frozenset(name for name, column in zip(names, columns, strict=True) if column.dtype == "category")
    # An index of names or dates is kept as the row names. It is a feature only if the user chooses it.
    index = frame.index.to_frame()
    index_names, index_columns = [], []
    only_numbers_rows = list(index.columns) == [0] and index[0].dtype.kind in "iu"
    if not only_numbers_rows:
        index_names = [_heading(name) for name in frame.index.names]
        index_columns = [level for _, level in index.items()]
    cells = run_blocks(_as_text, [*index_columns, *columns])
    names = [*index_names, *names]
    return bare_grid(names, cells, "DataFrame", first_row=0, declared=categorical, row_names=len(index_names))


def _heading(name: object) -> str:
    if name is None:
        return ""
    if isinstance(name, tuple):  # a header with several levels names a column by a tuple
        return " ".join(map(str, name))
    return str(name)


def _as_text(column: Any) -> Cells:
    """Turn a pandas column into text. A duration is given in seconds, and a missing value becomes "".

    Numbers are converted by Arrow where it can.
    """
    if column.dtype.kind == "m":
        column = column.dt.total_seconds()
    values = column.cat.categories if column.dtype == "category" else column
    if values.dtype.kind in "iuf":
        with suppress(pa.ArrowException):  # Arrow has no sparse columns, and not every kind of float
            return pa.chunked_array([pa.array(column, from_pandas=True).cast(pa.string()).fill_null("")])
    try:
        texts = column.astype(str).to_numpy(object)
    except UnicodeDecodeError:
        raise KNNLabError(f"{quoted(column.name)} holds bytes that are not text; decode or drop it.") from None
    return pa.chunked_array([pa.array(texts, pa.string(), mask=column.isna().to_numpy()).fill_null("")])
