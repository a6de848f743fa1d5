"""CSV that opens correctly in Excel, and files that are written whole or not at all."""

import codecs
import os
import uuid
from collections.abc import Mapping, Sequence
from pathlib import Path

import pyarrow as pa
import pyarrow.compute as pc

from knn_core.arrays import Array
from knn_core.errors import KNNLabError, quoted
from knn_core.tables.grid import Cells

_FORMULA = r"^[\s\x00]*[=+\-@＝＋－＠]|^[\t\r]"
_HARMLESS = r"^\s*([-+]?[$€£]?[\d.,][\d.,' \x{a0}\x{202f}]*([eE][-+]?\d+)? ?[%€]?|-+)\s*$"


def text_cells(values: Sequence[object] | Array, decimal: str = ".") -> Cells:
    cells = pa.chunked_array([pa.array(values)]).cast(pa.string())
    return cells if decimal == "." else pc.replace_substring(cells, ".", decimal)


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


def write_whole(path: Path, content: bytes) -> None:
    """Write beside the target and rename, so a failure leaves nothing half-written."""
    draft = path.parent / f".{uuid.uuid4().hex}.part"
    try:
        try:
            draft.write_bytes(content)
            os.replace(draft, path)
        finally:
            draft.unlink(missing_ok=True)
    except OSError as error:
        raise KNNLabError(f"{quoted(path, 200)} cannot be written: {error.strerror}.") from None
