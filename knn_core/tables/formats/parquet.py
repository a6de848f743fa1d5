"""Parquet, whose footer tells its size before any of it is unpacked."""

import pyarrow as pa
import pyarrow.compute as pc

from knn_core.errors import KNNLabError, listed
from knn_core.tables.grid import Cells, Grid, bare_grid
from knn_core.tables.limits import MEGABYTE, Limits

PARQUET = b"PAR1"


def read_parquet(raw: bytes, limits: Limits) -> Grid:
    from pyarrow import parquet  # few files need it

    try:
        about = parquet.read_metadata(pa.BufferReader(raw))
        groups = [about.row_group(number) for number in range(about.num_row_groups)]
        limits.check_shape(max(about.num_rows, sum(group.num_rows for group in groups)), about.num_columns)
        limits.check("unpacked_megabytes", sum(group.total_byte_size for group in groups) / MEGABYTE, "The file")
        schema = about.schema.to_arrow_schema()
        nested = [entry.name for entry in schema if pa.types.is_nested(entry.type)]
        flat = [name for name in schema.names if name not in nested]
        # One long text may be stored once and stand in every row, so text is measured before it is spelled out.
        table = parquet.ParquetFile(pa.BufferReader(raw), read_dictionary=flat).read(flat, use_threads=False)
        limits.check("unpacked_megabytes", sum(map(_text_bytes, table.columns)) / MEGABYTE, "The file")
        columns = [column.cast(pa.string()).fill_null("") for column in table.columns]
    except (pa.ArrowException, OSError, UnicodeError):
        raise KNNLabError("The Parquet file is damaged, or holds values that are neither numbers nor text.") from None
    names = ["" if name.startswith("__index_level_") else name for name in table.column_names]
    order = sorted(range(len(names)), key=lambda at: bool(names[at]))  # pandas writes its index last
    notes = [f"Left out {listed(nested)}: lists or records, where a table has one value in a cell."] * bool(nested)
    names, columns = [names[at] for at in order], [columns[at] for at in order]
    return bare_grid(names, columns, "Parquet", row_names=names.count(""), notes=notes)


def parquet_cells(raw: bytes) -> int:
    from pyarrow import parquet

    try:
        about = parquet.read_metadata(pa.BufferReader(raw))
    except (pa.ArrowException, OSError):
        return 0
    return about.num_rows * about.num_columns


def _text_bytes(column: Cells) -> int:
    if not pa.types.is_dictionary(column.type) or pa.types.is_primitive(column.type.value_type):
        return 0
    return sum(pc.sum(pc.binary_length(part.dictionary).take(part.indices)).as_py() or 0 for part in column.chunks)
