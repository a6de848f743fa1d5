"""One sheet of an Excel workbook as a grid."""

import io
import re
import zipfile
import zlib
from functools import reduce

import numpy as np
from python_calamine import CalamineError, CalamineWorkbook, CellError, SheetTypeEnum, SheetVisibleEnum

from knn_core.errors import KNNLabError, listed, quoted
from knn_core.tables.grid import Grid, columns_of
from knn_core.tables.limits import MEGABYTE, Limits

_ZIP, _XLS = b"PK\x03\x04", b"\xd0\xcf\x11\xe0"
_DAMAGED = "The workbook is damaged or has a password; save it again from Excel as .xlsx or CSV."
_FILLED_CELL = re.compile(rb"""\sr\s*=\s*["']([A-Za-z]+)(\d{1,12})["'][^>/]*+>""")
_ROW_NUMBER = re.compile(rb"""\sr\s*=\s*["'](\d{1,12})["'][^>/]*+>\s*<(?:\w+:)?c(?![^>]*\sr\s*=)""")


def is_workbook(raw: bytes) -> bool:
    return raw.startswith((_ZIP, _XLS))


def read_workbook(raw: bytes, wanted: str | None, limits: Limits) -> Grid:
    """The sheet asked for, or else the largest visible one: cover sheets and summaries are small."""
    if raw.startswith(_ZIP):
        _check_archive(raw, limits)
    try:
        book = CalamineWorkbook.from_filelike(io.BytesIO(raw))
        about = [sheet for sheet in book.sheets_metadata if sheet.typ == SheetTypeEnum.WorkSheet]
        names = tuple(sheet.name for sheet in about)
        choices = [
            sheet.name
            for sheet in about
            if (sheet.visible == SheetVisibleEnum.Visible if wanted is None else sheet.name.lower() == wanted.lower())
        ]
        if not choices:
            raise KNNLabError(f"The workbook has no sheet {quoted(wanted or 'to read')}; it has {listed(names)}.")
        sheets = (book.get_sheet_by_name(name, load_merged_cells=False) for name in choices)
        sheet = max(sheets, key=lambda sheet: sheet.height * sheet.width)
        limits.check_shape(sheet.height, sheet.width)
        if sheet.start is None:
            raise KNNLabError(f"The sheet {quoted(sheet.name)} is empty.")
        rows = [[_as_text(cell) for cell in row] for row in sheet.to_python(preserve_errors=True)]
    except BaseException as error:
        # A panic in the Rust reader arrives as an exception that cannot be imported by name.
        if isinstance(error, CalamineError | OverflowError) or type(error).__name__ == "PanicException":
            raise KNNLabError(_DAMAGED) from None
        raise
    others = [name for name in names if name != sheet.name]
    notes = [f"Other sheets were not read: {listed(others)}."] if others else []
    lengths, form = np.full(len(rows), len(rows[0])), f"Excel, sheet {quoted(sheet.name)}"
    return Grid(columns_of(rows), lengths, form, first_row=sheet.start[0] + 1, sheets=names, notes=notes)


def _as_text(cell: object) -> str:
    if isinstance(cell, float):
        return repr(cell).removesuffix(".0")
    if isinstance(cell, bool):
        return str(cell).upper()
    return cell.value if isinstance(cell, CellError) else str(cell)


def _check_archive(raw: bytes, limits: Limits) -> None:
    """Refuse a small file that would unpack to a huge one, before the reader allocates anything."""
    try:
        with zipfile.ZipFile(io.BytesIO(raw)) as archive:
            if not any(name.lower().endswith("workbook.xml") for name in archive.namelist()):
                raise KNNLabError("The file is an archive but not an .xlsx workbook; unpack it, or save it as CSV.")
            limits.check("unpacked_megabytes", sum(m.file_size for m in archive.infolist()) / MEGABYTE, "The workbook")
            for member in archive.infolist():
                with archive.open(member) as part:
                    _check_extent(part.read(member.file_size), limits)
    except (zipfile.BadZipFile, zlib.error, RuntimeError, EOFError, OSError, ValueError) as error:
        raise (error if isinstance(error, KNNLabError) else KNNLabError(_DAMAGED)) from None


def _check_extent(xml: bytes, limits: Limits) -> None:
    """The reader holds the whole rectangle around a sheet's cells, so one far-off cell makes it huge."""
    if b"sheetData" not in xml:
        return
    letters, rows = {b"A"}, 0
    for cell in _FILLED_CELL.finditer(xml):
        letters.add(cell[1])
        rows = max(rows, int(cell[2]))
    last = max(letters, key=lambda name: (len(name), name.upper())).upper()[:8]
    columns = reduce(lambda number, letter: number * 26 + letter - 64, last, 0)
    if unaddressed := _ROW_NUMBER.findall(xml):  # cells may leave out their address and follow one another
        rows = max(rows, *map(int, unaddressed))
        columns = max(columns, *(row.count(b"c>") // 2 for row in xml.split(b"row>")))
    limits.check_shape(rows, columns)
