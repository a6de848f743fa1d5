"""Measure the sheets of a workbook (.xlsx, .xlsb, .xls or .ods) before it is opened.

The library that reads workbooks lays out the whole rectangle around a sheet's cells, so one far-off cell in a tiny file
can take gigabytes. This module scans each format just far enough to find that rectangle.
"""

import posixpath
import re
import struct
import zipfile
from collections.abc import Iterator
from dataclasses import dataclass
from xml.etree import ElementTree
from xml.parsers import expat

from knn_core.errors import KNNLabError
from knn_core.tables.formats.archive import opened_zip
from knn_core.tables.formats.ole import workbook_stream
from knn_core.tables.limits import MEGABYTE, Limits

OLE = b"\xd0\xcf\x11\xe0"
DAMAGED = "The workbook is damaged or has a password; save it again as .xlsx or CSV."

Merge = tuple[tuple[int, int], tuple[int, int]]
"""A range of merged cells, as the (row, column) of its first cell and of its last."""

_CHEAP_CELLS = 1_500_000  # a rectangle up to this size may be as empty as it likes


@dataclass
class Extent:
    """The size of one sheet: how far its cells reach, how many are filled, and how much text they hold."""

    rows: int = 0
    columns: int = 0
    filled: int = 0
    text_bytes: int = 0
    uncomputed: str = ""  # this is the address of a formula that has no stored value, if there is one
    merges: list[Merge] | None = None  # this is set only for .ods, whose merges the library does not report

    def include(self, row: int, column: int, cells: int = 1) -> None:
        """Count `cells` more filled cells, and grow the rectangle to include this row and column, counted from 0."""
        self.rows = max(self.rows, row + 1)
        self.columns = max(self.columns, column + 1)
        self.filled += cells

    def check(self, limits: Limits, subject: str) -> None:
        """Raise KNNLabError if the sheet is too large, is vast but nearly empty, or has a formula with no value."""
        limits.check_shape(self.rows, self.columns, subject)
        limits.check("unpacked_megabytes", self.text_bytes / MEGABYTE, subject)
        if self.rows * self.columns > max(_CHEAP_CELLS, 20 * self.filled):
            raise KNNLabError(
                f"{subject} reaches to row {self.rows:,} and column {self.columns:,} but is nearly empty; "
                "delete the stray cells, or copy the table to a new workbook."
            )
        if self.uncomputed:
            raise KNNLabError(
                f"{subject} has formulas with no stored value, as in {self.uncomputed}; open it in Excel or "
                "LibreOffice and save it again."
            )


def measure(raw: bytes, limits: Limits) -> list[Extent]:
    """Return the extent of each sheet, in the workbook's order.

    An .xls or .ods file is laid out whole on opening, so all its sheets are checked against the limits here.
    """
    try:
        if raw.startswith(OLE):
            return _all_checked(_xls_sheets(workbook_stream(raw)), limits)
        with opened_zip(raw, limits, DAMAGED) as archive:
            parts = _Parts(archive)
            if "content.xml" in parts.names:
                return _all_checked(iter(_OdsScan(limits).sheets_in(archive)), limits)
            return list(_xlsb_sheets(parts) if "xl/workbook.bin" in parts.names else _xlsx_sheets(parts))
    except (LookupError, struct.error, ElementTree.ParseError, expat.ExpatError, UnicodeError):
        raise KNNLabError(DAMAGED) from None


def _all_checked(sheets: Iterator[Extent], limits: Limits) -> list[Extent]:
    checked: list[Extent] = []
    for extent in sheets:
        extent.check(limits, "A sheet of the workbook")
        checked.append(extent)
        limits.check("cells", sum(sheet.rows * sheet.columns for sheet in checked) / 2, "The workbook")
    return checked


class _Parts:
    """The parts of an Excel archive, whose names may be in any letter case."""

    def __init__(self, archive: zipfile.ZipFile) -> None:
        self._archive, self.names = archive, {name.lower(): name for name in archive.namelist()}

    def read(self, name: str) -> bytes:
        member = self._archive.getinfo(self.names[name.lower()])
        with self._archive.open(member) as part:
            return part.read(member.file_size)

    def paths_by_relation(self, workbook: str) -> dict[str | None, str]:
        """Map each relation id, by which the workbook refers to a sheet, to the path of that part in the archive."""
        relations = ElementTree.fromstring(self.read(f"xl/_rels/{workbook}.rels"))
        paths = {}
        for relation in relations:
            absolute = posixpath.normpath(posixpath.join("/xl", relation.get("Target", "")))
            paths[relation.get("Id")] = absolute.removeprefix("/")
        return paths


_FILLED_CELL = re.compile(rb"""\sr\s*=\s*["']([A-Za-z]+)(\d{1,12})["'][^>/]*+>""")
_ROW_NUMBER = re.compile(rb"""\sr\s*=\s*["'](\d{1,12})["'][^>/]*+>\s*<(?:\w+:)?c(?![^>]*\sr\s*=)""")
_UNCOMPUTED = re.compile(rb"""<c r="(\w+)"(?![^>]*t="str")[^>/]*+><f(?:[^>]*/>|[^<]*+</f>)(?:<v ?/>|<v></v>)?</c>""")
_SHARED_TEXT = re.compile(rb"""t=["']s["'][^>]*+>\s*<(?:\w+:)?v>(\d{1,9})""")


def _xlsx_sheets(parts: _Parts) -> Iterator[Extent]:
    """Measure each sheet of an .xlsx file, by searching its XML for the addresses of cells, such as r="B7"."""
    paths, workbook = parts.paths_by_relation("workbook.xml"), ElementTree.fromstring(parts.read("xl/workbook.xml"))
    shared = parts.read("xl/sharedstrings.xml") if "xl/sharedstrings.xml" in parts.names else b""
    lengths = [len(text) for text in re.split(rb"</(?:\w+:)?si>", shared)]
    for sheet in workbook.iterfind(".//{*}sheet"):
        relation = next((value for name, value in sheet.items() if name.endswith("}id")), None)
        xml = parts.read(paths[relation])
        extent = Extent()
        letters = {b"A"}
        for cell in _FILLED_CELL.finditer(xml):
            letters.add(cell[1])
            extent.rows, extent.filled = max(extent.rows, int(cell[2])), extent.filled + 1
        last = max(letters, key=lambda name: (len(name), name.upper())).upper()[:8]
        extent.columns = _column_number(last)
        if unaddressed := _ROW_NUMBER.findall(xml):  # cells may leave out their address and follow one another
            widths = [row.count(b"c>") // 2 for row in xml.split(b"row>")]
            extent.include(max(map(int, unaddressed)) - 1, max(widths) - 1, xml.count(b"c>"))
        if max(lengths) * extent.filled > 16 * MEGABYTE:  # a shared text is copied into every cell that uses it
            extent.text_bytes = sum(lengths[int(use[1])] for use in _SHARED_TEXT.finditer(xml))
        if b"</f>" in xml and (formula := _UNCOMPUTED.search(xml)):
            extent.uncomputed = formula[1].decode()
        yield extent


def _column_number(letters: bytes) -> int:
    """Turn a column's capital letters into its number: A is 1, Z is 26 and AA is 27."""
    number = 0
    for letter in letters:
        number = number * 26 + letter - ord("A") + 1
    return number


def _xlsb_sheets(parts: _Parts) -> Iterator[Extent]:
    """Measure each sheet of an .xlsb file, which is like an .xlsx file with binary records in place of XML."""
    paths = parts.paths_by_relation("workbook.bin")
    for kind, sheet_record in _xlsb_records(parts.read("xl/workbook.bin")):
        if kind == 156:  # this record (BrtBundleSh) describes a sheet
            relation = sheet_record[12 : 12 + 2 * int.from_bytes(sheet_record[8:12], "little")].decode("utf-16-le")
            extent, row = Extent(), 0
            for kind, body in _xlsb_records(parts.read(paths[relation])):
                if kind == 0:  # this record (BrtRowHdr) starts a row
                    row = int.from_bytes(body[:4], "little")
                elif 2 <= kind <= 11:  # these records are cells that hold a value
                    extent.include(row, int.from_bytes(body[:4], "little"))
            yield extent


def _xlsb_records(part: bytes) -> Iterator[tuple[int, bytes]]:
    """Yield the kind and the body of each record in a part of an .xlsb file."""
    at = 0

    def number() -> int:
        """Read an integer of variable length. Each byte gives seven bits, and its eighth says whether more follow."""
        nonlocal at
        value = 0
        for shift in (0, 7, 14, 21):
            byte = part[at]
            at += 1
            value |= (byte & 127) << shift
            if byte < 128:
                break
        return value

    while at < len(part):
        kind, size = number(), number()
        yield kind, part[at : at + size]
        at += size


# These are kinds of record in an .xls file, under the names that Microsoft's specification gives them.
_BOUNDSHEET = 0x85  # it says where a sheet starts
_EOF = 0x0A  # it ends a part
_MULRK = 0xBD  # it holds several numbers in a row
_FILEPASS = 0x2F  # it means that the file has a password
_XLS_CELLS = {0x06, 0xD6, 0xFD, 0x203, 0x204, 0x205, 0x27E}  # FORMULA, RSTRING, LABELSST, NUMBER, LABEL, BOOLERR, RK


def _xls_sheets(stream: bytes) -> Iterator[Extent]:
    for kind, at, _ in _xls_records(stream, 0):
        if kind == _FILEPASS:
            raise KNNLabError(DAMAGED)
        if kind == _BOUNDSHEET:
            extent = Extent()
            for kind, body, size in _xls_records(stream, struct.unpack_from("<I", stream, at)[0]):
                if kind in _XLS_CELLS or kind == _MULRK:
                    row, column = struct.unpack_from("<HH", stream, body)
                    count = (size - 6) // 6 if kind == _MULRK else 1
                    extent.include(row, column + count - 1, count)
            yield extent


def _xls_records(stream: bytes, at: int) -> Iterator[tuple[int, int, int]]:
    """Yield the kind, the start and the size of each record in the part that begins at byte `at`."""
    kind = None
    while kind != _EOF:
        kind, size = struct.unpack_from("<HH", stream, at)
        yield kind, at + 4, size
        at += 4 + size


class _OdsScan:
    """Measures the sheets of an OpenDocument (.ods) file while its XML is parsed.

    The format writes a run of equal cells or rows only once, with a count, so a small file can describe a vast sheet.
    """

    def __init__(self, limits: Limits) -> None:
        self._limits, self._sheets = limits, list[Extent]()
        self._row = self._column = 0
        self._rows = 1  # the current row stands for this many rows
        self._copies = 1  # the current cell stands for this many cells

    def sheets_in(self, archive: zipfile.ZipFile) -> list[Extent]:
        parser = expat.ParserCreate()
        parser.StartElementHandler = self._start
        parser.CharacterDataHandler = lambda text: self._add_text(len(text))
        with archive.open("content.xml") as content:
            parser.ParseFile(content)
        return self._sheets

    def _start(self, tag: str, attributes: dict[str, str]) -> None:
        """Handle the opening tag of a sheet, a row, a cell or a run of spaces."""

        def count(name: str) -> int:
            return max(int(attributes.get(name, 1)), 1)

        if tag == "table:table":
            self._sheets.append(Extent(merges=[]))
            self._row, self._rows = 0, 0
        elif tag == "table:table-row":
            self._row += self._rows
            self._rows = count("table:number-rows-repeated")
            self._column = 0
        elif tag in ("table:table-cell", "table:covered-table-cell"):
            sheet, first, columns = self._sheets[-1], self._column, count("table:number-columns-repeated")
            self._column, self._copies = first + columns, columns * self._rows
            if any(name.startswith("office:") or name == "table:formula" for name in attributes):
                sheet.include(self._row + self._rows - 1, self._column - 1, self._copies)
                self._add_text(len(attributes.get("office:string-value", "")))
                self._limits.check_shape(sheet.rows, sheet.columns, "A sheet of the workbook")
            if (down := count("table:number-rows-spanned")) > 1 and sheet.merges is not None:
                sheet.merges.append(((self._row, first), (self._row + down - 1, first)))
        elif tag == "text:s":
            self._add_text(count("text:c"))

    def _add_text(self, length: int) -> None:
        if self._sheets:
            self._sheets[-1].text_bytes += length * self._copies
