"""Delimited text to a grid. Arrow's parser does the bulk; rows of an unusual length are set aside and put back."""

import re

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from pyarrow import csv

from knn_core.arrays import Ints
from knn_core.errors import KNNLabError, quoted
from knn_core.origin.grid import Cells, Grid, columns_of
from knn_core.origin.options import SEPARATORS
from knn_core.runtime.parallel import slices
from knn_core.tables.formats.dialect import guess_separator, sample_of, split_rows, usual_width
from knn_core.tables.limits import Limits

_SEP_LINE = re.compile(rb'"?sep=([^"\r\n\x00-\x08\x80-\xff])"?[,;\t]*(?:\r\n?|\n)', re.IGNORECASE)
_LINE_IN_QUOTES = re.compile(rb'(?m)^"((?:[^"\r\n]|"")*+)"(?=;*\r?$)')


def read_delimited(text: bytes, separator: str | None, limits: Limits) -> Grid:
    if declared := _SEP_LINE.match(text):
        text, separator = b"\n" + text[declared.end() :], separator or declared[1].decode()
    text = _unwrapped(_without_empty_tail(text))
    sample = sample_of(text)
    separator = separator or guess_separator(sample)
    if separator == "," and all(line.endswith(";") for line in sample.splitlines()):  # saved again by a European Excel
        text = re.sub(rb";+(?=[\r\n]|\Z)", b"", text)
    width = usual_width(split_rows(sample, separator))
    lines = max(_count(end, text) for end in b"\n\r")
    limits.check_shape(lines, width)

    text = _tidy_spaces(text, separator)
    columns, lengths = _parse(text, separator, width, limits)
    if separator == "\t" and (lengths > width).any() and b"\t\t" in text:  # some tabs may be doubled to line up
        aligned = _parse(re.sub(b"\t\t+", b"\t", text), separator, width, limits)
        if (aligned[1] == np.minimum(lengths, width)).all():
            columns, lengths = aligned
    if len(lengths) < lines and b'"' in text:
        _check_quotes(columns, text, separator, width)
    if (pc.binary_length(columns[0]).to_numpy() == 0).any():
        lengths = _without_empty_lines(lengths, text)
    name = {mark: name for name, mark in SEPARATORS.items()}.get(separator, quoted(separator))
    return Grid(columns, lengths, f"{name}-separated text", separator=separator)


def _without_empty_lines(lengths: Ints, text: bytes) -> Ints:
    """Arrow reads an empty line like a line of bare separators. Among new rows, only the second is a row."""
    lines = re.sub(rb'"[^"]*"', b"quoted", text).splitlines()
    return np.where([bool(line) for line in lines], lengths, 0) if len(lines) == len(lengths) else lengths


def _count(byte: int, text: bytes) -> int:
    """`text.count`, several times faster, in pieces that stay in the CPU's cache."""
    values = np.frombuffer(text, np.uint8)
    parts = slices(len(values), 1 << 18) if byte in text else []
    return sum(int(np.count_nonzero(values[part] == byte)) for part in parts)


def _without_empty_tail(text: bytes) -> bytes:
    """Spreadsheets can leave a million rows of bare separators, which should not count against a limit."""
    if text[-64:].strip(b"\r\n\t ,;"):
        return text.rstrip(b"\x1a")
    ending = re.compile(rb"[\r\n]").search(text, len(text.rstrip(b"\r\n\t ,;")))
    return text[: ending.end()] if ending else text


def _unwrapped(text: bytes) -> bytes:
    """A spreadsheet that was shown each line in one cell saves some or all of the lines in quotes."""

    def unwrap(lines: bytes) -> bytes:
        return _LINE_IN_QUOTES.sub(lambda line: line[1].replace(b'""', b'"'), lines)

    sample = sample_of(text).encode() if b'"' in text else b""
    if not (last := [line[0] for line in _LINE_IN_QUOTES.finditer(sample)][-1:]):
        return text
    inside = unwrap(sample).decode()
    separator = guess_separator(inside)
    width = usual_width(split_rows(inside, separator))
    is_a_row = usual_width(split_rows(unwrap(last[0]).decode(), separator)) == width > 2
    return unwrap(text) if is_a_row and separator != " " else text


def _tidy_spaces(text: bytes, separator: str) -> bytes:
    """Arrow takes every space literally: merge runs used as separators, and drop those before an opening quote."""
    mark, gap = b'"', re.escape(separator.encode())
    if separator == " " and mark not in text:
        return b"\n".join(b" ".join(line.split()) for line in text.splitlines())
    if separator == " ":
        cells = re.compile(rb'(?:"[^"]*")+|\S+')
        return b"\n".join(b" ".join(cells.findall(line)) for line in text.splitlines())
    if mark in text and re.search(gap + b" +" + mark, text):
        cell = b"%s(?:[^%s]|%s%s)*+%s" % ((mark,) * 5)
        return re.sub(b"(?:^|(?<=[%s\r\n])) *+(%s)" % (gap, cell), rb"\1", text)
    return text


def _parse(text: bytes, separator: str, width: int, limits: Limits) -> tuple[list[Cells], Ints]:
    # Arrow gets a copy of its own: one of its threads letting go of Python's bytes at exit aborts the process.
    stream = pa.BufferOutputStream()
    stream.write(text if text.endswith((b"\n", b"\r")) else text + b"\n")
    buffer = stream.getvalue()
    block_size = max(1 << 21, width << 13)  # each block costs memory and time for every column
    odd: dict[int | None, str] = {}

    def set_aside(row: csv.InvalidRow) -> str:
        odd[row.number] = row.text
        return "skip"

    def parse(threads: bool) -> list[Cells]:
        names = [str(number) for number in range(width)]
        return csv.read_csv(
            buffer,
            csv.ReadOptions(column_names=names, use_threads=threads, block_size=block_size),
            csv.ParseOptions(
                delimiter=separator,
                newlines_in_values=b'"' in text,
                ignore_empty_lines=False,
                invalid_row_handler=None if threads else set_aside,
            ),
            csv.ConvertOptions(column_types=dict.fromkeys(names, pa.string()), check_utf8=False),
        ).columns

    try:
        columns = parse(threads=True)
    except pa.ArrowInvalid:
        try:
            columns = parse(threads=False)  # only a single thread can number the odd rows
        except pa.ArrowInvalid:
            raise KNNLabError("The file has a row of several megabytes; check it for an unclosed quote.") from None
    lengths = np.full(len(columns[0]) + len(odd), width)
    if not odd:
        return columns, lengths

    rows = [(split_rows(line, separator) or [[line]])[0] for line in odd.values()]
    places = np.array(list(odd)) - 1
    lengths[places] = [len(row) for row in rows]
    limits.check_shape(len(lengths), int(lengths.max()))
    order = np.argsort(np.r_[np.delete(np.arange(len(lengths)), places), places])
    extra = columns_of(rows, width)
    columns += [pa.chunked_array([pa.repeat("", len(columns[0]))])] * (len(extra) - width)
    joined = (
        pa.chunked_array(usual.chunks + other.chunks, pa.string()) for usual, other in zip(columns, extra, strict=True)
    )
    return [column.take(order) for column in joined], lengths


def _check_quotes(columns: list[Cells], text: bytes, separator: str, width: int) -> None:
    """A quote that never closes swallows the rows after it, which would otherwise vanish unnoticed."""
    for column in columns:
        for row in np.flatnonzero(pc.match_substring_regex(column, "[\r\n]").to_numpy()):
            cell = column[row].as_py()
            swallowed = cell.splitlines()[1:]
            whole = sum(line.count(separator) == width - 1 for line in swallowed)
            if whole * 2 > len(swallowed) and (whole > 2 or row == len(column) - 1 or width > 3):
                if b'"%s"' % cell.replace('"', '""').encode() in text:  # it is closed, and just has many separators
                    continue
                raise KNNLabError(f"Row {row + 1:,} opens a quote that it does not close; remove or close it.")
