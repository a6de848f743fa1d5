"""Measure a workbook's sheets before it is opened.

The reader lays out the whole rectangle around a sheet's cells, so one far-off cell in a tiny file can take gigabytes.
"""

import posixpath
import re
import struct
import zipfile
from collections.abc import Iterator
from dataclasses import dataclass
from functools import reduce
from xml.etree import ElementTree
from xml.parsers import expat

from knn_core.errors import KNNLabError
from knn_core.tables.formats.archive import opened_zip
from knn_core.tables.formats.ole import workbook_stream
from knn_core.tables.limits import MEGABYTE, Limits

OLE = b"\xd0\xcf\x11\xe0"
DAMAGED = "The workbook is damaged or has a password; save it again as .xlsx or CSV."

Merge = tuple[tuple[int, int], tuple[int, int]]

_CHEAP_CELLS = 1_500_000  # a rectangle up to this size may be as empty as it likes


@dataclass
class Extent:
    rows: int = 0
    columns: int = 0
    filled: int = 0
    text_bytes: int = 0
    uncomputed: str = ""  # the address of a formula that has no stored value
    merges: list[Merge] | None = None  # for the format whose merges the reader does not report

    def reach(self, row: int, column: int, cells: int = 1) -> None:
        self.rows, self.columns, self.filled = (
            max(self.rows, row + 1),
            max(self.columns, column + 1),
            self.filled + cells,
        )

    def check(self, limits: Limits, subject: str) -> None:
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
    """In the workbook's order. An .xls or .ods file is laid out whole on opening, so all its sheets are checked."""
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

    def by_relation(self, workbook: str) -> dict[str | None, str]:
        relations = ElementTree.fromstring(self.read(f"xl/_rels/{workbook}.rels"))
        return {r.get("Id"): posixpath.normpath(posixpath.join("/xl", r.get("Target", "")))[1:] for r in relations}


_FILLED_CELL = re.compile(rb"""\sr\s*=\s*["']([A-Za-z]+)(\d{1,12})["'][^>/]*+>""")
_ROW_NUMBER = re.compile(rb"""\sr\s*=\s*["'](\d{1,12})["'][^>/]*+>\s*<(?:\w+:)?c(?![^>]*\sr\s*=)""")
_UNCOMPUTED = re.compile(rb"""<c r="(\w+)"(?![^>]*t="str")[^>/]*+><f(?:[^>]*/>|[^<]*+</f>)(?:<v ?/>|<v></v>)?</c>""")
_SHARED_TEXT = re.compile(rb"""t=["']s["'][^>]*+>\s*<(?:\w+:)?v>(\d{1,9})""")


def _xlsx_sheets(parts: _Parts) -> Iterator[Extent]:
    paths, workbook = parts.by_relation("workbook.xml"), ElementTree.fromstring(parts.read("xl/workbook.xml"))
    shared = parts.read("xl/sharedstrings.xml") if "xl/sharedstrings.xml" in parts.names else b""
    lengths = [len(text) for text in re.split(rb"</(?:\w+:)?si>", shared)]
    for sheet in workbook.iterfind(".//{*}sheet"):
        xml, extent = parts.read(paths[next((v for name, v in sheet.items() if name.endswith("}id")), None)]), Extent()
        letters = {b"A"}
        for cell in _FILLED_CELL.finditer(xml):
            letters.add(cell[1])
            extent.rows, extent.filled = max(extent.rows, int(cell[2])), extent.filled + 1
        last = max(letters, key=lambda name: (len(name), name.upper())).upper()[:8]
        extent.columns = reduce(lambda number, letter: number * 26 + letter - 64, last, 0)
        if unaddressed := _ROW_NUMBER.findall(xml):  # cells may leave out their address and follow one another
            widths = [row.count(b"c>") // 2 for row in xml.split(b"row>")]
            extent.reach(max(map(int, unaddressed)) - 1, max(widths) - 1, xml.count(b"c>"))
        if max(lengths) * extent.filled > 16 * MEGABYTE:  # a shared text is copied into every cell that uses it
            extent.text_bytes = sum(lengths[int(use[1])] for use in _SHARED_TEXT.finditer(xml))
        if b"</f>" in xml and (formula := _UNCOMPUTED.search(xml)):
            extent.uncomputed = formula[1].decode()
        yield extent


def _xlsb_sheets(parts: _Parts) -> Iterator[Extent]:
    paths = parts.by_relation("workbook.bin")
    for kind, about in _xlsb_records(parts.read("xl/workbook.bin")):
        if kind == 156:  # BrtBundleSh
            relation = about[12 : 12 + 2 * int.from_bytes(about[8:12], "little")].decode("utf-16-le")
            extent, row = Extent(), 0
            for kind, body in _xlsb_records(parts.read(paths[relation])):
                if kind == 0:  # BrtRowHdr
                    row = int.from_bytes(body[:4], "little")
                elif 2 <= kind <= 11:  # the cells that hold a value
                    extent.reach(row, int.from_bytes(body[:4], "little"))
            yield extent


def _xlsb_records(part: bytes) -> Iterator[tuple[int, bytes]]:
    at = 0

    def number() -> int:
        """Seven bits to a byte; the eighth says that more follow."""
        nonlocal at
        value = 0
        for shift in (0, 7, 14, 21):
            value, at = value | (part[at] & 127) << shift, at + 1
            if part[at - 1] < 128:
                break
        return value

    while at < len(part):
        kind, size = number(), number()
        yield kind, part[at : at + size]
        at += size


_BOUNDSHEET, _EOF, _MULRK, _FILEPASS = 0x85, 0x0A, 0xBD, 0x2F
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
                    extent.reach(row, column + count - 1, count)
            yield extent


def _xls_records(stream: bytes, at: int) -> Iterator[tuple[int, int, int]]:
    """The kind, start and size of each record of one part."""
    kind = None
    while kind != _EOF:
        kind, size = struct.unpack_from("<HH", stream, at)
        yield kind, at + 4, size
        at += 4 + size


class _OdsScan:
    """OpenDocument writes a run of equal cells or rows once, with a count."""

    def __init__(self, limits: Limits) -> None:
        self._limits, self._sheets = limits, list[Extent]()
        self._row = self._column = 0
        self._rows = self._copies = 1  # of the current row, and of the current cell

    def sheets_in(self, archive: zipfile.ZipFile) -> list[Extent]:
        parser = expat.ParserCreate()
        parser.StartElementHandler, parser.CharacterDataHandler = self._start, lambda text: self._add_text(len(text))
        with archive.open("content.xml") as content:
            parser.ParseFile(content)
        return self._sheets

    def _start(self, tag: str, attributes: dict[str, str]) -> None:
        def count(name: str) -> int:
            return max(int(attributes.get(name, 1)), 1)

        if tag == "table:table":
            self._sheets.append(Extent(merges=[]))
            self._row, self._rows = 0, 0
        elif tag == "table:table-row":
            self._row, self._rows, self._column = self._row + self._rows, count("table:number-rows-repeated"), 0
        elif tag in ("table:table-cell", "table:covered-table-cell"):
            sheet, first, columns = self._sheets[-1], self._column, count("table:number-columns-repeated")
            self._column, self._copies = first + columns, columns * self._rows
            if any(name.startswith("office:") or name == "table:formula" for name in attributes):
                sheet.reach(self._row + self._rows - 1, self._column - 1, self._copies)
                self._add_text(len(attributes.get("office:string-value", "")))
                self._limits.check_shape(sheet.rows, sheet.columns, "A sheet of the workbook")
            if (down := count("table:number-rows-spanned")) > 1 and sheet.merges is not None:
                sheet.merges.append(((self._row, first), (self._row + down - 1, first)))
        elif tag == "text:s":
            self._add_text(count("text:c"))

    def _add_text(self, length: int) -> None:
        if self._sheets:
            self._sheets[-1].text_bytes += length * self._copies
