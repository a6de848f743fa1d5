"""Write CSV files and workbooks that open correctly in Excel.

Excel runs a cell that starts like a formula, which an attacker can use (CSV injection). No such cell is written here.
"""

import codecs
import io
import zipfile
from collections.abc import Mapping, Sequence

import pyarrow as pa
import pyarrow.compute as pc

from knn_core.arrays import Array
from knn_core.errors import KNNLabError
from knn_core.origin.grid import Cells

# Excel may run text that matches _FORMULA. _HARMLESS matches the exceptions, such as -1.5 or a lone dash.
_FORMULA = r"^[\s\x00]*[=+\-@＝＋－＠]|^[\t\r]"
_HARMLESS = r"^\s*([-+]?[$€£]?[\d.,][\d.,' \x{a0}\x{202f}]*([eE][-+]?\d+)? ?[%€]?|-+|\++|[=@])\s*$"

_EXCEL_ROWS, _EXCEL_COLUMNS = 2**20, 2**14  # a sheet cannot be larger than this

# An .xlsx file is a zip archive of XML parts. All but the sheet itself are the same in every file written here.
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
    """Turn values into a column of text, with `decimal` as the decimal mark."""
    cells = pa.chunked_array([pa.array(values)]).cast(pa.string())
    return cells if decimal == "." else pc.replace_substring(cells, ".", decimal)


def output_marks(separator: str | None, decimal: str) -> tuple[str, str]:
    """Choose the separator and the decimal mark to write, from those of the input file.

    If the input had semicolons, its owner's Excel expects semicolons back.
    """
    return (";", decimal) if separator == ";" else (",", ".")


def csv_bytes(columns: Mapping[str, Cells], separator: str = ",") -> bytes:
    """Write named columns of text as a CSV file, in UTF-8 with the byte-order mark that Excel needs.

    Text that Excel would run gets a leading apostrophe.
    """
    texts = [_escaped_for_csv(pa.chunked_array([pa.array([name]), *cells.chunks])) for name, cells in columns.items()]
    lines = pc.binary_join_element_wise(*texts, separator).to_pylist()
    return codecs.BOM_UTF8 + "\r\n".join([*lines, ""]).encode()


def records_csv(records: Sequence[Mapping[str, object]]) -> bytes:
    """Write a CSV file with a row for each record. The keys of the first record name the columns."""
    return csv_bytes({name: text_cells([record[name] for record in records]) for name in records[0]})


def _escaped_for_csv(cells: Cells) -> Cells:
    """Put an apostrophe before formulas, and quotes around cells that need them. Each distinct text is handled once."""
    distinct = cells.combine_chunks().dictionary_encode()
    texts = distinct.dictionary
    risky = pc.and_not(pc.match_substring_regex(texts, _FORMULA), pc.match_substring_regex(texts, _HARMLESS))
    texts = pc.if_else(risky, pc.binary_join_element_wise("'", texts, ""), texts)
    # Both separators are quoted, because Excel picks one by the computer's locale.
    special = pc.match_substring_regex(texts, r'["\r\n\t;,]')
    in_quotes = pc.binary_join_element_wise('"', pc.replace_substring(texts, '"', '""'), '"', "")
    texts = pc.if_else(special, in_quotes, texts)
    return texts.take(distinct.indices)


def xlsx_bytes(columns: Mapping[str, Cells], decimals: Mapping[str, str]) -> bytes:
    """Write named columns of text as an Excel workbook with one sheet.

    Numbers become numbers, and everything else is text, so `007` and `=1+1` stay as they are.
    `decimals` gives the decimal mark of each column, by its name.
    """
    row_count = len(next(iter(columns.values()))) + 1  # the header takes a row too
    if row_count > _EXCEL_ROWS or len(columns) > _EXCEL_COLUMNS:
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
    """Write each cell as the XML of a sheet. If `decimal` is None, numbers are written as text too."""
    # Excel reads _x0041_ as A, and XML has no way to write most control characters.
    texts = pc.replace_substring_regex(cells, "_(x[0-9A-Fa-f]{4}_)", r"_x005F_\1")
    texts = pc.replace_substring_regex(texts, r"[\x00-\x08\x0b\x0c\x0e-\x1f\x{fffe}\x{ffff}]", " ")
    for character, escape in _XML_ESCAPES:
        texts = pc.replace_substring(texts, character, escape)
    written = pc.binary_join_element_wise('<c t="inlineStr"><is><t xml:space="preserve">', texts, "</t></is></c>", "")
    if decimal:
        thousands = "," if decimal == "." else "."
        whole_part = rf"0|[1-9]\d{{0,14}}|[1-9]\d{{0,2}}([{thousands}]\d{{3}}){{1,4}}"
        is_number = pc.match_substring_regex(cells, rf"^-?({whole_part})([{decimal}]\d+)?$")
        plain = pc.replace_substring(pc.replace_substring(cells, thousands, ""), ",", ".")
        numbers = pc.binary_join_element_wise("<c><v>", plain, "</v></c>", "")
        written = pc.if_else(is_number, numbers, written)
    return pc.if_else(pc.equal(cells, ""), "<c/>", written)
