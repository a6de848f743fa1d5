"""Read a Parquet file into a grid. The file's footer gives its size, which is checked before anything is unpacked."""

import json
import uuid

import pyarrow as pa
import pyarrow.compute as pc

from knn_core.errors import KNNLabError, listed
from knn_core.origin.grid import Cells, Grid, bare_grid
from knn_core.tables.limits import MEGABYTE, Limits

PARQUET = b"PAR1"

_TICKS_A_SECOND = {"s": 1.0, "ms": 1e3, "us": 1e6, "ns": 1e9}


def read_parquet(raw: bytes, limits: Limits) -> Grid:
    """Read a Parquet file. An index that pandas saved comes first, and columns of lists or records are left out."""
    from pyarrow import parquet  # it is imported late, because few files need it

    try:
        metadata = parquet.read_metadata(pa.BufferReader(raw))
        row_groups = [metadata.row_group(number) for number in range(metadata.num_row_groups)]
        limits.check_shape(max(metadata.num_rows, sum(group.num_rows for group in row_groups)), metadata.num_columns)
        limits.check("unpacked_megabytes", sum(group.total_byte_size for group in row_groups) / MEGABYTE, "The file")
        schema = metadata.schema.to_arrow_schema()
        nested = [entry.name for entry in schema if pa.types.is_nested(entry.type)]
        flat = [name for name in schema.names if name not in nested]
        # One long text may be stored once and stand in every row, so text is measured before it is spelled out.
        table = parquet.ParquetFile(pa.BufferReader(raw), read_dictionary=flat).read(flat, use_threads=False)
        limits.check("unpacked_megabytes", sum(map(_text_bytes, table.columns)) / MEGABYTE, "The file")
        columns = [_as_text(column) for column in table.columns]
        pandas_metadata = schema.pandas_metadata or {}
    except (pa.ArrowException, OSError, UnicodeError, json.JSONDecodeError):
        raise KNNLabError("The Parquet file is damaged, or holds values that are neither numbers nor text.") from None
    names, notes = table.column_names, []
    index = [name for name in pandas_metadata.get("index_columns", ()) if name in names]  # pandas writes it last
    order = sorted(range(len(names)), key=lambda at: names[at] not in index)
    declared = [
        entry.get("name") for entry in pandas_metadata.get("columns", ()) if entry.get("pandas_type") == "categorical"
    ]
    if nested:
        notes.append(f"Left out {listed(nested)}: lists or records, where a table has one value in a cell.")
    headings = ["" if names[at].startswith("__index_level_") else names[at] for at in order]
    columns = [columns[at] for at in order]
    return bare_grid(headings, columns, "Parquet", row_names=len(index), declared=frozenset(declared), notes=notes)


def _as_text(column: Cells) -> Cells:
    """Turn a column into text as for a DataFrame: a duration in seconds, and a UUID as it is usually written."""
    if pa.types.is_dictionary(column.type):
        column = column.cast(column.type.value_type)
    if pa.types.is_duration(column.type):
        column = pc.divide(column.cast(pa.int64()).cast(pa.float64(), safe=False), _TICKS_A_SECOND[column.type.unit])
    elif getattr(column.type, "storage_type", column.type) == pa.binary(16):
        raw = pa.chunked_array([getattr(part, "storage", part) for part in column.chunks], pa.binary(16)).to_pylist()
        column = pa.chunked_array([[cell and str(uuid.UUID(bytes=cell)) for cell in raw]], pa.string())
    return column.cast(pa.string()).fill_null("")


def parquet_cells(raw: bytes) -> int:
    """Return the number of cells that the file's footer reports, or 0 if the footer cannot be read."""
    from pyarrow import parquet

    try:
        metadata = parquet.read_metadata(pa.BufferReader(raw))
    except (pa.ArrowException, OSError):
        return 0
    return metadata.num_rows * metadata.num_columns


def _text_bytes(column: Cells) -> int:
    """Measure the bytes that a column of text will take once each row has its own copy of its text."""
    if not pa.types.is_dictionary(column.type) or pa.types.is_primitive(column.type.value_type):
        return 0
    return sum(pc.sum(pc.binary_length(part.dictionary).take(part.indices)).as_py() or 0 for part in column.chunks)
