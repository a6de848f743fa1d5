"""Users' rows on the page, as their file has them."""

from typing import Any

import pyarrow as pa
import streamlit as st

from knn_core.arrays import Ints
from knn_core.dataset import Dataset
from knn_core.tables.names import distinct_names

_MOST_COLUMNS = 60


def show_columns(columns: dict[str, Any], alt: str, **options: Any) -> Any:
    """A wide table is cut short, and says so."""
    names = list(columns)
    shown = names[:_MOST_COLUMNS]
    result = st.dataframe(pa.table({name: columns[name] for name in shown}), hide_index=True, alt=alt, **options)
    if len(shown) < len(names):
        st.caption(f"Showing {len(shown)} of {len(names):,} columns.")
    return result


def show_rows(dataset: Dataset, rows: Ints, alt: str, leading: dict[str, Any] | None = None, **options: Any) -> Any:
    """Row number, the `leading` columns, the label, then the rest. The rows all come from one file."""
    table, places = dataset.origin.file_rows(rows)
    order = sorted(range(len(table.names)), key=lambda at: table.names[at] != dataset.label)
    ours = {"row": table.row_numbers[places], **(leading or {})}
    names = distinct_names([*(table.names[at] for at in order), *ours])  # on a clash, the user's column keeps its name
    columns = dict(zip(names[len(order) :], ours.values(), strict=True))
    for name, at in zip(names, order, strict=False):
        columns[name] = table.cells[at].take(places) if len(columns) < _MOST_COLUMNS else None
    return show_columns(columns, alt, **options)
