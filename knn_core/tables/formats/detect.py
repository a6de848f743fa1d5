"""Bytes to a grid of cells. The format comes from the content, never from the file's name."""

import codecs
from dataclasses import replace

import chardet

from knn_core.errors import KNNLabError, quoted
from knn_core.tables.formats.arff import is_arff, read_arff
from knn_core.tables.formats.delimited import read_delimited
from knn_core.tables.formats.frame import Frame, read_frame
from knn_core.tables.formats.workbook import is_workbook, read_workbook
from knn_core.tables.grid import Grid
from knn_core.tables.limits import MEGABYTE, Limits
from knn_core.tables.options import ENCODINGS, ReadOptions

Content = bytes | Frame


def read_grid(raw: Content, options: ReadOptions, limits: Limits) -> Grid:
    if not isinstance(raw, bytes):
        return read_frame(raw, limits)
    limits.check("file_megabytes", len(raw) / MEGABYTE, "The file")
    if is_workbook(raw):
        return read_workbook(raw, options.sheet, limits)
    text, encoding = _as_utf8(raw or b" ", options.encoding)
    if not text or text.isspace():
        raise KNNLabError("The file is empty.")
    grid = read_arff(text, limits) if is_arff(text) else read_delimited(text, options.separator, limits)
    return replace(grid, form=f"{grid.form}, {encoding}")


def _as_utf8(raw: bytes, chosen: str | None) -> tuple[bytes, str]:
    encoding = chosen or chardet.detect(raw, max_bytes=len(raw), include_encodings=("ascii", *ENCODINGS))["encoding"]
    if encoding is None:
        raise KNNLabError("The file holds binary data, such as a picture, and not a table of text, Excel or ARFF.")
    try:
        name = codecs.lookup(encoding).name
        if name == "ascii" and raw.isascii():
            return raw, name
        text = raw.decode(name)
        return (raw if name == "utf-8" else text.encode()).removeprefix(codecs.BOM_UTF8), name
    except LookupError:
        raise KNNLabError(f"There is no encoding called {quoted(encoding)}; try utf-8 or cp1252.") from None
    except ValueError:
        raise KNNLabError(f"The file is not {quoted(encoding)} text; choose another encoding.") from None
