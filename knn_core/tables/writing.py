"""CSV and workbooks that open correctly in Excel, with no cell that it would run."""

import codecs
import io
import zipfile
from collections.abc import Mapping, Sequence
from functools import reduce

import pyarrow as pa
import pyarrow.compute as pc

from knn_core.arrays import Array
from knn_core.errors import KNNLabError
from knn_core.origin.grid import Cells

_FORMULA = r"^[\s\x00]*[=+\-@＝＋－＠]|^[\t\r]"
_HARMLESS = r"^\s*([-+]?[$€£]?[\d.,][\d.,' \x{a0}\x{202f}]*([eE][-+]?\d+)? ?[%€]?|-+|\++|[=@])\s*$"

_XML_ESCAPES = (("&", "&amp;"), ("<", "&lt;"), (">", "&gt;"))
_SCHEMAS = "http://schemas.openxmlformats.org"
_MAIN, _LINKS = f"{_SCHEMAS}/spreadsheetml/2006/main", f"{_SCHEMAS}/officeDocument/2006/relationships"
_LINK = (
    f'<Relationships xmlns="{_SCHEMAS}/package/2006/relationships">'
    f'<Relationship Id="rId1" Type="{_LINKS}/%s" Target="%s"/></Relationships>'
)
_PART = (
    '<Override PartName="/xl/%s.xml" ContentType="application/vnd.openxmlformats-officedocument.spreadsheetml.%s+xml"/>'
)
_XLSX_PARTS = {
    "[Content_Types].xml": f'<Types xmlns="{_SCHEMAS}/package/2006/content-types">'
    '<Default Extension="rels" ContentType="application/vnd.openxmlformats-package.relationships+xml"/>'
    f"{_PART % ('workbook', 'sheet.main')}{_PART % ('worksheets/sheet1', 'worksheet')}</Types>",
    "_rels/.rels": _LINK % ("officeDocument", "xl/workbook.xml"),
    "xl/_rels/workbook.xml.rels": _LINK % ("worksheet", "worksheets/sheet1.xml"),
    "xl/workbook.xml": f'<workbook xmlns="{_MAIN}" xmlns:r="{_LINKS}">'
    '<sheets><sheet name="Predictions" sheetId="1" r:id="rId1"/></sheets></workbook>',
}


def text_cells(values: Sequence[object] | Array, decimal: str = ".") -> Cells:
    cells = pa.chunked_array([pa.array(values)]).cast(pa.string())
    return cells if decimal == "." else pc.replace_substring(cells, ".", decimal)


def marks_like(separator: str | None, decimal: str) -> tuple[str, str]:
    """The separator and decimal mark to write, given the input's: its owner's Excel expects semicolons back."""
    return (";", decimal) if separator == ";" else (",", ".")


def csv_bytes(columns: Mapping[str, Cells], separator: str = ",") -> bytes:
    """UTF-8 with the byte-order mark that Excel needs. Text that Excel would run gets a leading apostrophe."""
    texts = [_safe(pa.chunked_array([pa.array([name]), *cells.chunks])) for name, cells in columns.items()]
    lines = pc.binary_join_element_wise(*texts, separator).to_pylist()
    return codecs.BOM_UTF8 + "\r\n".join([*lines, ""]).encode()


def records_csv(records: Sequence[Mapping[str, object]]) -> bytes:
    return csv_bytes({name: text_cells([record[name] for record in records]) for name in records[0]})


def _safe(cells: Cells) -> Cells:
    distinct = cells.combine_chunks().dictionary_encode()
    texts = distinct.dictionary
    risky = pc.and_not(pc.match_substring_regex(texts, _FORMULA), pc.match_substring_regex(texts, _HARMLESS))
    texts = pc.if_else(risky, pc.binary_join_element_wise("'", texts, ""), texts)
    # Both separators are quoted, because Excel picks one by the computer's locale.
    special = pc.match_substring_regex(texts, r'["\r\n\t;,]')
    texts = pc.if_else(
        special, pc.binary_join_element_wise('"', pc.replace_substring(texts, '"', '""'), '"', ""), texts
    )
    return texts.take(distinct.indices)


def xlsx_bytes(columns: Mapping[str, Cells], decimals: Mapping[str, str]) -> bytes:
    """One sheet. Numbers become numbers, and everything else is text, so `007` and `=1+1` stay as they are.

    `decimals` has each column's decimal mark.
    """
    if len(next(iter(columns.values()))) >= 2**20 or len(columns) > 2**14:
        raise KNNLabError("The table is too large for an Excel sheet; save it as CSV.")
    header = "".join(_xml_cells(text_cells(list(columns)), None).to_pylist())
    rows = pc.binary_join_element_wise(
        "<row>", *(_xml_cells(cells, decimals[name]) for name, cells in columns.items()), "</row>", ""
    )
    sheet = (
        f'<worksheet xmlns="{_MAIN}"><sheetData><row>{header}</row>{"".join(rows.to_pylist())}</sheetData></worksheet>'
    )
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
        for name, xml in (_XLSX_PARTS | {"xl/worksheets/sheet1.xml": sheet}).items():
            archive.writestr(name, f'<?xml version="1.0" encoding="UTF-8"?>{xml}')
    return buffer.getvalue()


def _xml_cells(cells: Cells, decimal: str | None) -> Cells:
    # Excel reads _x0041_ as A, and XML has no way to write most control characters.
    texts = pc.replace_substring_regex(cells, "_(x[0-9A-Fa-f]{4}_)", r"_x005F_\1")
    texts = pc.replace_substring_regex(texts, r"[\x00-\x08\x0b\x0c\x0e-\x1f\x{fffe}\x{ffff}]", " ")
    texts = reduce(lambda escaped, pair: pc.replace_substring(escaped, *pair), _XML_ESCAPES, texts)
    written = pc.binary_join_element_wise('<c t="inlineStr"><is><t xml:space="preserve">', texts, "</t></is></c>", "")
    if decimal:
        thousands = "," if decimal == "." else "."
        whole_part = rf"0|[1-9]\d{{0,14}}|[1-9]\d{{0,2}}([{thousands}]\d{{3}}){{1,4}}"
        is_number = pc.match_substring_regex(cells, rf"^-?({whole_part})([{decimal}]\d+)?$")
        plain = pc.replace_substring(pc.replace_substring(cells, thousands, ""), ",", ".")
        numbers = pc.binary_join_element_wise("<c><v>", plain, "</v></c>", "")
        written = pc.if_else(is_number, numbers, written)
    return pc.if_else(pc.equal(cells, ""), "<c/>", written)
