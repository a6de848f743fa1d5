"""Read delimited text, such as CSV, into a grid.

The parser of the Arrow library does most of the work. It takes only rows of one length, so the other rows are set
aside, split separately, and put back in their places.
"""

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

# Excel lets a first line such as "sep=;" name the separator.
_SEP_LINE = re.compile(rb'"?sep=([^"\r\n\x00-\x08\x80-\xff])"?[,;\t]*(?:\r\n?|\n)', re.IGNORECASE)
_LINE_IN_QUOTES = re.compile(rb'(?m)^"((?:[^"\r\n]|"")*+)"(?=;*\r?$)')


def read_delimited(text: bytes, separator: str | None, limits: Limits) -> Grid:
    """Read UTF-8 text into a grid. If `separator` is None, it is taken from a "sep=" line or guessed."""
    if declared := _SEP_LINE.match(text):
        text = b"\n" + text[declared.end() :]  # the empty line keeps the row numbers right
        separator = separator or declared[1].decode()
    text = _without_line_quotes(_without_empty_tail(text))
    sample = sample_of(text)
    separator = separator or guess_separator(sample)
    if separator == "," and all(line.endswith(";") for line in sample.splitlines()):
        # A European Excel adds these semicolons when it saves a comma-separated file again.
        text = re.sub(rb";+(?=[\r\n]|\Z)", b"", text)
    width = usual_width(split_rows(sample, separator))
    lines = max(_count(end, text) for end in b"\n\r")
    limits.check_shape(lines, width)

    text = _tidy_spaces(text, separator)
    columns, lengths = _parse(text, separator, width, limits)
    if separator == "\t" and (lengths > width).any() and b"\t\t" in text:  # some tabs may be doubled to line up
        merged_columns, merged_lengths = _parse(re.sub(b"\t\t+", b"\t", text), separator, width, limits)
        if (merged_lengths == np.minimum(lengths, width)).all():
            columns, lengths = merged_columns, merged_lengths
    if len(lengths) < lines and b'"' in text:
        _check_quotes(columns, text, separator, width)
    if (pc.binary_length(columns[0]).to_numpy() == 0).any():
        lengths = _without_empty_lines(lengths, text)
    name = {mark: name for name, mark in SEPARATORS.items()}.get(separator, quoted(separator))
    return Grid(columns, lengths, f"{name}-separated text", separator=separator)


def _without_empty_lines(lengths: Ints, text: bytes) -> Ints:
    """Set the length of each empty line to 0.

    Arrow reads an empty line like a line of bare separators. In a file of rows to predict, only the second is a row.
    """
    lines = re.sub(rb'"[^"]*"', b"quoted", text).splitlines()
    if len(lines) != len(lengths):
        return lengths
    return np.where([bool(line) for line in lines], lengths, 0)


def _count(byte: int, text: bytes) -> int:
    """Count a byte in the text. This is several times faster than `text.count`: its pieces stay in the CPU's cache."""
    if byte not in text:
        return 0
    values = np.frombuffer(text, np.uint8)
    return sum(int(np.count_nonzero(values[part] == byte)) for part in slices(len(values), 1 << 18))


def _without_empty_tail(text: bytes) -> bytes:
    """Remove the empty rows at the end of the text.

    Spreadsheets can leave a million rows of bare separators, which should not count against a limit.
    """
    if text[-64:].strip(b"\r\n\t ,;"):
        return text.rstrip(b"\x1a")  # old DOS programs end a file with this byte
    ending = re.compile(rb"[\r\n]").search(text, len(text.rstrip(b"\r\n\t ,;")))
    return text[: ending.end()] if ending else text


def _without_line_quotes(text: bytes) -> bytes:
    """Remove the quotes around whole lines.

    A spreadsheet that has read each line into one cell saves some or all of the lines in quotes.
    """

    def unwrap(lines: bytes) -> bytes:
        return _LINE_IN_QUOTES.sub(lambda line: line[1].replace(b'""', b'"'), lines)

    if b'"' not in text:
        return text
    sample = sample_of(text).encode()
    quoted_lines = [line[0] for line in _LINE_IN_QUOTES.finditer(sample)]
    if not quoted_lines:
        return text
    inside = unwrap(sample).decode()
    separator = guess_separator(inside)
    width = usual_width(split_rows(inside, separator))
    last_width = usual_width(split_rows(unwrap(quoted_lines[-1]).decode(), separator))
    is_a_row = last_width == width and width > 2
    return unwrap(text) if is_a_row and separator != " " else text


def _tidy_spaces(text: bytes, separator: str) -> bytes:
    """Merge runs of spaces that separate cells, and drop spaces before an opening quote.

    Arrow would take every one of those spaces literally.
    """
    quote, separator_pattern = b'"', re.escape(separator.encode())
    if separator == " " and quote not in text:
        return b"\n".join(b" ".join(line.split()) for line in text.splitlines())
    if separator == " ":
        cells = re.compile(rb'(?:"[^"]*")+|\S+')
        return b"\n".join(b" ".join(cells.findall(line)) for line in text.splitlines())
    if quote in text and re.search(separator_pattern + b" +" + quote, text):
        quoted_cell = b'"(?:[^"]|"")*+"'
        return re.sub(b"(?:^|(?<=[%s\r\n])) *+(%s)" % (separator_pattern, quoted_cell), rb"\1", text)
    return text


def _parse(text: bytes, separator: str, width: int, limits: Limits) -> tuple[list[Cells], Ints]:
    """Split text whose usual row has `width` cells. Return the columns, and the number of cells that each row had."""
    # Arrow gets a copy of its own: one of its threads letting go of Python's bytes at exit aborts the process.
    stream = pa.BufferOutputStream()
    stream.write(text if text.endswith((b"\n", b"\r")) else text + b"\n")
    buffer = stream.getvalue()
    block_size = max(1 << 21, width << 13)  # each block costs memory and time for every column
    odd_rows: dict[int | None, str] = {}

    def set_aside(row: csv.InvalidRow) -> str:
        odd_rows[row.number] = row.text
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
    lengths = np.full(len(columns[0]) + len(odd_rows), width)
    if not odd_rows:
        return columns, lengths
    return _with_odd_rows(columns, lengths, odd_rows, separator, limits)


def _with_odd_rows(
    columns: list[Cells], lengths: Ints, odd_rows: dict[int | None, str], separator: str, limits: Limits
) -> tuple[list[Cells], Ints]:
    """Put back the rows of an unusual length. `odd_rows` has the text of each, by its row number from 1."""
    width = len(columns)
    rows = []
    for line in odd_rows.values():
        split = split_rows(line, separator)
        rows.append(split[0] if split else [line])
    places = np.array(list(odd_rows)) - 1
    lengths[places] = [len(row) for row in rows]
    limits.check_shape(len(lengths), int(lengths.max()))
    # The odd rows are added after the usual ones, and `order` then brings all rows into the order of the file.
    usual_places = np.delete(np.arange(len(lengths)), places)
    order = np.argsort(np.r_[usual_places, places])
    extra = columns_of(rows, width)
    columns += [pa.chunked_array([pa.repeat("", len(columns[0]))])] * (len(extra) - width)
    joined = (
        pa.chunked_array(usual.chunks + other.chunks, pa.string()) for usual, other in zip(columns, extra, strict=True)
    )
    return [column.take(order) for column in joined], lengths


def _check_quotes(columns: list[Cells], text: bytes, separator: str, width: int) -> None:
    """Raise KNNLabError if a quote is never closed.

    Such a quote swallows the rows after it into one cell, and they would otherwise vanish unnoticed.
    """
    for column in columns:
        for row in np.flatnonzero(pc.match_substring_regex(column, "[\r\n]").to_numpy()):
            cell = column[row].as_py()
            swallowed = cell.splitlines()[1:]
            full_rows = sum(line.count(separator) == width - 1 for line in swallowed)
            if full_rows * 2 > len(swallowed) and (full_rows > 2 or row == len(column) - 1 or width > 3):
                if b'"%s"' % cell.replace('"', '""').encode() in text:  # it is closed, and just has many separators
                    continue
                raise KNNLabError(f"Row {row + 1:,} opens a quote that it does not close; remove or close it.")
