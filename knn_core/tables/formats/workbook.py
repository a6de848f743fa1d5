"""Read one sheet of an Excel or OpenDocument workbook into a grid."""

import io
import re
import zipfile
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from itertools import islice

import numpy as np
import pyarrow as pa
from python_calamine import CalamineError, CalamineSheet, CalamineWorkbook, CellError, SheetTypeEnum, SheetVisibleEnum

from knn_core.errors import KNNLabError, listed, quoted
from knn_core.origin.grid import Cells, Grid
from knn_core.tables.formats.archive import ZIP, ZIP_FAULTS
from knn_core.tables.formats.extents import DAMAGED, OLE, Extent, Merge, measure
from knn_core.tables.limits import Limits

_WORKBOOK_PARTS = re.compile(rb"xl/workbook\.(xml|bin)|opendocument\.spreadsheet", re.IGNORECASE)
_BLOCK_CELLS = 1 << 16  # only about this many cells are held as Python objects at once


def is_workbook(raw: bytes) -> bool:
    """Tell whether the file is an Excel or OpenDocument workbook."""
    if not raw.startswith(ZIP):
        return raw.startswith(OLE)
    # A zip archive lists its parts at its end, and OpenDocument says what it is at the start.
    if not _WORKBOOK_PARTS.search(raw[:200] + raw[-200_000:]):
        return False
    with suppress(*ZIP_FAULTS), zipfile.ZipFile(io.BytesIO(raw)) as archive:
        # An uncompressed archive shows the bytes of a workbook inside it, but does not list that workbook's parts.
        return any(name == "mimetype" or _WORKBOOK_PARTS.search(name.encode()) for name in archive.namelist())
    return True  # the archive is damaged, and the workbook reader will say so


def sheet_names(raw: bytes, limits: Limits) -> tuple[str, ...]:
    """Return the names of the sheets. Visible sheets come before hidden ones, and fuller sheets before emptier ones."""
    with _opened(raw, limits) as (_, extents):
        return tuple(extents)


def read_workbook(raw: bytes, wanted: str | None, limits: Limits) -> Grid:
    """Read the sheet named `wanted`, or else the fullest visible sheet, since cover sheets and summaries are small."""
    with _opened(raw, limits) as (book, extents):
        names = tuple(extents)
        name = next((name for name in names if wanted is None or name.lower() == wanted.lower()), None)
        if name is None:
            raise KNNLabError(f"The workbook has no sheet {quoted(wanted or 'to read')}; it has {listed(names)}.")
        extent = extents[name]
        extent.check(limits, f"The sheet {quoted(name)}")
        sheet = book.get_sheet_by_name(name, load_merged_cells=extent.merges is None)
        if sheet.start is None:
            raise KNNLabError(f"The sheet {quoted(name)} is empty.")
        merges = sheet.merged_cell_ranges if extent.merges is None else extent.merges
        columns = _unmerged(_columns(sheet), merges or [], sheet.start)
    others = [other for other in names if other != name]
    notes = [f"Other sheets were not read: {listed(others)}."] if others else []
    lengths, form = np.full(len(columns[0]), len(columns)), f"workbook, sheet {quoted(name)}"
    return Grid(columns, lengths, form, first_row=sheet.start[0] + 1, sheets=names, sheet=name, notes=notes)


@contextmanager
def _opened(raw: bytes, limits: Limits) -> Iterator[tuple[CalamineWorkbook, dict[str, Extent]]]:
    """Measure and open a workbook. Yield it with its sheets' extents by name, the visible and full sheets first."""
    extents = measure(raw, limits)
    try:
        book = CalamineWorkbook.from_filelike(io.BytesIO(raw))
        if len(extents) != len(book.sheets_metadata):
            raise KNNLabError(DAMAGED)
        described = zip(book.sheets_metadata, extents, strict=True)
        sheets = [(about, extent) for about, extent in described if about.typ == SheetTypeEnum.WorkSheet]
        sheets.sort(key=lambda pair: (pair[0].visible != SheetVisibleEnum.Visible, -pair[1].filled))
        yield book, {about.name: extent for about, extent in sheets}
    except BaseException as error:
        # A panic in the Rust reader arrives as an exception that cannot be imported by name.
        if isinstance(error, CalamineError | OverflowError) or type(error).__name__ == "PanicException":
            raise KNNLabError(DAMAGED) from None
        raise


def _columns(sheet: CalamineSheet) -> list[Cells]:
    assert sheet.start is not None
    rows, parts = islice(sheet.iter_rows(preserve_errors=True), sheet.start[0], None), []
    while block := list(islice(rows, _BLOCK_CELLS // sheet.width + 1)):
        parts.append([pa.array(map(_as_text, column), pa.string()) for column in zip(*block, strict=True)])
    return [pa.chunked_array(column) for column in zip(*parts, strict=True)]


def _unmerged(columns: list[Cells], merges: list[Merge], start: tuple[int, int]) -> list[Cells]:
    """Copy the value of a cell that is merged down several rows into each of them.

    A cell that is merged across columns stays in its first column. `start` is the (row, column) of the first cell read.
    """
    sources: dict[int, np.ndarray] = {}  # for each column with merges, this says which row each cell is copied from
    for (top, left), (bottom, _) in merges:
        top, bottom, left = top - start[0], bottom - start[0], left - start[1]
        if 0 <= top < bottom and 0 <= left < len(columns):
            if left not in sources:
                sources[left] = np.arange(len(columns[0]))
            sources[left][top : bottom + 1] = top
    return [column.take(sources[at]) if at in sources else column for at, column in enumerate(columns)]


def _as_text(cell: object) -> str:
    if isinstance(cell, float):
        return repr(cell).removesuffix(".0")
    if isinstance(cell, bool):
        return str(cell).upper()
    return cell.value if isinstance(cell, CellError) else str(cell)
