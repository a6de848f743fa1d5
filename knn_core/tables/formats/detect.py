"""Detect a file's format and pass the file to the right reader. The content decides, and never the file's name."""

import re
from dataclasses import replace

from knn_core.errors import KNNLabError
from knn_core.origin.grid import Grid
from knn_core.origin.options import ReadOptions
from knn_core.tables.formats.archive import EMPTY_ZIP, GZIP, ZIP, claimed_size, only_member, ungzipped
from knn_core.tables.formats.arff import is_arff, read_arff
from knn_core.tables.formats.delimited import read_delimited
from knn_core.tables.formats.frame import Frame, read_frame
from knn_core.tables.formats.parquet import PARQUET, parquet_cells, read_parquet
from knn_core.tables.formats.pictures import is_album, may_hold_pictures, read_pictures
from knn_core.tables.formats.records import is_json, read_json
from knn_core.tables.formats.text import decoded
from knn_core.tables.formats.workbook import is_workbook, read_workbook, sheet_names
from knn_core.tables.limits import MEGABYTE, Limits

Content = bytes | Frame

_DECODING_BYTES = 150 * MEGABYTE  # this holds two copies of the largest picture that a hosted app takes

# Most formats start with fixed bytes, their "magic number". These let a refusal say what the file is.
_UNREAD_FORMATS = {
    rb"\x89PNG|\xff\xd8\xff|GIF8[79]a|II\*\0|MM\0\*|RIFF....WEBP|....ftyp(hei|mif|avif)": "a picture",
    rb"%PDF": "a PDF document",
    rb"\{\\rtf": "an RTF document",
    rb"\$FL[23]": "an SPSS file",
    rb"<stata_dta>|[\x69-\x73][\x01\x02]\x01\0": "a Stata file",
    rb"\0{12}\xc2\xea\x81\x60|HEADER RECORD\*": "a SAS file",
    rb"RD[XA][23]\n|X\n\0\0\0": "an R data file",
    rb"MATLAB \d": "a MATLAB file",
    rb"\x89HDF": "an HDF5 file",
    rb"\x93NUMPY": "a NumPy array",
    rb"\x80[\x02-\x05][\x95c\](}]": "a Python pickle",
    rb"ARROW1|FEA1": "a Feather file",
    rb"SQLite format": "an SQLite database",
    rb"BZh\d1AY|\xfd7zXZ|7z\xbc\xaf|Rar!\x1a|\x28\xb5\x2f\xfd|.{257}ustar": "an archive other than .zip or .gz",
    rb"PK\x03\x04|\x1f\x8b": "an archive inside an archive",
}
_UNREAD_TEXT_FORMATS = {
    rb"\s*<(\?xml|!doctype|html|table)": "a web page or XML",
    rb"(#.*\n)*([-+]?[\d.,]+( +qid:\d+)?( +[1-9]\d*:[-+\d.e]+){2,} *(#.*)?\r?\n){2}": "in libsvm's format",
}


def read_grid(content: Content, options: ReadOptions, limits: Limits) -> Grid:
    """Read the bytes of a file, or a DataFrame, into a grid of text cells.

    Raises:
        KNNLabError: The content is damaged, over a limit, or in a format that KNN Lab does not read.
    """
    if not isinstance(content, bytes):
        return read_frame(content, limits)
    limits.check("file_megabytes", len(content) / MEGABYTE, "The file")
    if is_album(content, limits):
        return read_pictures(content, limits)
    raw = _out_of_archive(content, limits)
    if is_workbook(raw):
        return read_workbook(raw, options.sheet, limits)
    if raw.startswith(PARQUET) and raw[4:5] == b"\x15":  # the fifth byte tells Parquet from text that starts "PAR1"
        return read_parquet(raw, limits)
    _refuse_known_formats(raw, _UNREAD_FORMATS, re.DOTALL)
    text, encoding, notes = decoded(raw, options.encoding)
    if not text or text.isspace():
        raise KNNLabError("The file is empty.")
    _refuse_known_formats(text, _UNREAD_TEXT_FORMATS, re.IGNORECASE)
    if is_arff(text):
        grid = read_arff(text, limits)
    elif is_json(text):
        grid = read_json(text, limits)
    else:
        grid = read_delimited(text, options.separator, limits)
    return replace(grid, form=f"{grid.form}, {encoding}", encoding=encoding, notes=[*notes, *grid.notes])


def sheets_of(content: Content, limits: Limits) -> tuple[str, ...]:
    """Return the names of a workbook's sheets, the fullest visible one first. Any other content has no sheets."""
    if not isinstance(content, bytes) or is_album(content, limits):
        return ()
    raw = _out_of_archive(content, limits)
    return sheet_names(raw, limits) if is_workbook(raw) else ()


def reading_bytes(raw: bytes) -> int:
    """Estimate how many bytes of memory reading this file will take, from its unpacked size and number of cells."""
    if raw.startswith(PARQUET):
        return parquet_cells(raw) * 60 + 8 * len(raw)
    if may_hold_pictures(raw):
        return _DECODING_BYTES
    if raw.startswith((GZIP, ZIP)):
        return claimed_size(raw) * (3 if is_workbook(raw) else 12)
    cells = sum(raw[:MEGABYTE].count(mark) for mark in b",;\t|\n ") * max(len(raw) // MEGABYTE, 1)
    return 5 * len(raw) + 24 * cells


def _out_of_archive(raw: bytes, limits: Limits) -> bytes:
    """Return the file inside a zip or gzip archive. A workbook, or a file that is no archive, is returned as it is."""
    limits.check("file_megabytes", len(raw) / MEGABYTE, "The file")
    if raw.startswith(EMPTY_ZIP):
        raise KNNLabError("The archive is empty.")
    if raw.startswith(GZIP):
        return ungzipped(raw, limits)
    if raw.startswith(ZIP) and not is_workbook(raw):
        return only_member(raw, limits)
    return raw


def _refuse_known_formats(content: bytes, kinds: dict[bytes, str], flags: re.RegexFlag) -> None:
    for start, kind in kinds.items():
        if re.match(start, content[: 1 << 16], flags):
            raise KNNLabError(f"The file is {kind}, which KNN Lab does not read; save the table as CSV or Excel.")
