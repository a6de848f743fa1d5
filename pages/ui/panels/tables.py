"""Users' rows on the page, as their file has them."""

import base64
import re
from collections.abc import Iterable
from typing import Any

import pyarrow as pa
import streamlit as st

from knn_core.arrays import Ints
from knn_core.dataset import Dataset
from knn_core.origin.names import distinct_names
from knn_core.tables.cells.numbers import MISSING_NUMBER_TEXTS, decimal_evidence, parse_number

_MOST_COLUMNS = 60
_THUMBNAIL = "looks"
_BARE = re.compile(r"[-+]?\d*[.,]?\d+(e[-+]?\d+)?", re.IGNORECASE)
_MARKED = re.compile("[.,]")
_CODE = re.compile(r"0\d+|\d{16,}")  # as a number it would lose digits


def show_columns(
    columns: dict[str, Any], alt: str, dataset: Dataset | None = None, as_written: bool = False, **options: Any
) -> Any:
    """Show columns as a table.

    A wide table is cut short, and says so.

    Columns of numbers can be sorted as numbers, and the dataset's features are shown as they were read. With
    `as_written`, every cell stays the text that it is.
    """
    marks: dict[str, str] = {}  # the decimal mark of each column; a category has none
    if dataset:
        marks = {feature.name: "" for feature in dataset.features} | dataset.decimals
    names = list(columns)
    shown = names[:_MOST_COLUMNS]
    result = st.dataframe(
        pa.table({name: _sortable(columns[name], "" if as_written else marks.get(name, ".,")) for name in shown}),
        hide_index=True,
        alt=alt,
        **options,
    )
    if len(shown) < len(names):
        st.caption(f"Showing {len(shown)} of {len(names):,} columns.")
    return result


def show_rows(dataset: Dataset, rows: Ints, alt: str, leading: dict[str, Any] | None = None, **options: Any) -> Any:
    """Show rows that all come from one file.

    The row number comes first, then the `leading` columns, the name and the label, and then the rest.
    """
    table, places = dataset.origin.file_rows(rows)
    first = (dataset.target.name, dataset.origin.name_column)
    order = sorted(range(len(table.names)), key=lambda at: table.names[at] not in first)
    ours = {"row": table.row_numbers[places], **(leading or {})}
    if thumbnails := dataset.origin.thumbnails:  # they say more than their pixels' numbers
        order = [at for at in order if table.names[at] in first]
        ours[_THUMBNAIL] = inline(thumbnails[row] for row in rows)
        options["column_config"] = {_THUMBNAIL: st.column_config.ImageColumn(width="small")}
    names = distinct_names([*(table.names[at] for at in order), *ours])  # on a clash, the user's column keeps its name
    columns = dict(zip(names[len(order) :], ours.values(), strict=True))
    for name, at in zip(names, order, strict=False):
        columns[name] = table.cells[at].take(places) if len(columns) < _MOST_COLUMNS else None
    return show_columns(columns, alt, dataset, **options)


def inline(jpegs: Iterable[bytes]) -> list[str]:
    """Encode JPEG images as data URLs."""
    return [f"data:image/jpeg;base64,{base64.b64encode(jpeg).decode()}" for jpeg in jpegs]


def _sortable(cells: Any, marks: str) -> Any:
    """Convert a column of numeric text to numbers, so that a click on its heading puts 9 before 10."""
    if not isinstance(cells, pa.ChunkedArray | pa.Array) or not pa.types.is_string(cells.type):
        return cells
    texts = [text.strip() for text in cells.to_pylist()]
    if any(_CODE.fullmatch(text) for text in texts):
        return cells
    for mark in marks:
        if len(marks) > 1 and decimal_evidence(texts) != mark and any(map(_MARKED.search, texts)):
            continue  # 4.200 could be either, and nobody has said which
        numbers = [parse_number(text, mark) if _BARE.fullmatch(text) else None for text in texts]
        if any(number is not None for number in numbers) and all(
            number is not None or text.lower() in MISSING_NUMBER_TEXTS
            for number, text in zip(numbers, texts, strict=True)
        ):
            return pa.array(numbers, pa.float64())
    return cells
