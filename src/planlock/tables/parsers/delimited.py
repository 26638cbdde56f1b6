"""CSV and TSV.

Arrow parses a regular file quickly, but would drop the rows after an unclosed quote. Any other file goes to the strict
parser of the standard library, which also locates the damage.
"""

import csv
import io
import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace

import numpy as np
import pyarrow as pa
import pyarrow.csv

from planlock.errors import Problem
from planlock.results.data_files import ParseSummary
from planlock.tables.cells.arrays import (
    BoolArray,
    Cells,
    IndexArray,
    compute_lengths,
    copy_to_arrow_buffer,
    filter_cells,
    match_pattern,
    trim_cells,
)
from planlock.tables.cells.errors import raise_if_errors
from planlock.tables.cells.metadata import ColumnMetadata
from planlock.tables.data_file import DataFile
from planlock.tables.limits import MAX_COLUMN_COUNT, MAX_LINES_ABOVE_HEADER, MAX_LISTED_ERRORS, enforce_limit
from planlock.tables.parsers.header import Header, Row, find_header, validate_header
from planlock.tables.parsers.sheet import Sheet, build_sheet
from planlock.tables.parsers.typed_values import format_arrow_column
from planlock.tables.reading_changes import ReadingChange
from planlock.tables.threads import map_in_threads

SEPARATORS = ",;\t|"
_MAX_LINE_LENGTH = 2**22
_SAVETXT_PREFIX = "# "
_SAVETXT_NUMBER = r"^(-?[0-9]\.[0-9]{18}e[+-][0-9]{2,3}|nan)$"

type _RowError = tuple[str, str]
"""The message and hint of a `Problem`."""


@dataclass(frozen=True)
class _Body:
    """The lines below the header."""

    content: bytes
    """The whole file in UTF-8."""
    byte_offset: int
    first_line: int
    separator: str


def parse_delimited(file: DataFile, content: bytes, requested_columns: Sequence[str], encoding: str) -> Sheet:
    """Parse `content`, which is the text of `file` in UTF-8. `encoding` is that of the original bytes."""
    top_lines = _read_top_lines(str(file.path), content)
    separator, header = _detect_layout(file, top_lines, requested_columns)
    assert header.line
    header_end = header.line + sum(len(re.findall(r"\r\n?|\n", name)) for name in header.names)
    body = _Body(content, len("".join(top_lines[:header_end]).encode()), header_end + 1, separator)
    header_text = top_lines[header.line - 1]
    if header_text.startswith('"') and _has_row_names(body, len(header.names)):
        file.reading_changes.add(ReadingChange.NEW_FORMAT)
        shifted_indices = {name: index + 1 for name, index in header.column_indices.items()}
        header = replace(header, names=["", *header.names], column_indices=shifted_indices)
    reading = ParseSummary(format="text", rows=0, header_line=header.line, encoding=encoding, separator=separator)
    sheet = _parse_with_arrow(body, header, reading) or _parse_strictly(body, header, reading)
    return _shorten_savetxt_numbers(sheet) if header_text.startswith(_SAVETXT_PREFIX) else sheet


def _open_lines(content: bytes, byte_offset: int = 0) -> io.TextIOWrapper:
    """Return a stream of the lines from `byte_offset`, each with its own line ending."""
    stream = io.BytesIO(content)
    stream.seek(byte_offset)
    return io.TextIOWrapper(stream, "utf-8", newline="")


def _read_top_lines(file: str, content: bytes) -> list[str]:
    stream = _open_lines(content)
    lines: list[str] = []
    while len(lines) <= MAX_LINES_ABOVE_HEADER and (line := stream.readline(_MAX_LINE_LENGTH + 1)):
        enforce_limit(file, len(line), _MAX_LINE_LENGTH, "characters in one line")
        lines.append(line)
    return lines


def _detect_layout(file: DataFile, top_lines: list[str], requested_columns: Sequence[str]) -> tuple[str, Header]:
    """Return the separator and the validated header under which most of `requested_columns` are found."""

    def find_best_layout(lines: list[str], separators: str) -> tuple[str, Header]:
        layouts = [
            (separator, find_header(str(file.path), _parse_candidate_rows(lines, separator), requested_columns))
            for separator in separators
        ]
        return max(layouts, key=lambda layout: (len(layout[1].column_indices), len(layout[1].names)))

    declaration = re.fullmatch(r'"?sep=([,;\t|:~^ ])"?[,;\t]*\s*', top_lines[0], re.IGNORECASE)
    separators = declaration[1] if declaration else SEPARATORS
    separator, header = find_best_layout(top_lines, separators)
    initial_header = header
    # The prefix is removed only if that finds more columns: a comment above the header may repeat its names.
    unprefixed_lines = [line.removeprefix(_SAVETXT_PREFIX) for line in top_lines]
    if unprefixed_lines != top_lines:
        other_separator, other_header = find_best_layout(unprefixed_lines, separators)
        if len(other_header.column_indices) > len(header.column_indices):
            separator, header = other_separator, other_header
    if not (header.column_indices or declaration):
        # A space is the default of R's write.table and of numpy.savetxt. One match may be a word of a longer name.
        other_separator, other_header = find_best_layout(unprefixed_lines, " ")
        if len(other_header.column_indices) > 1:
            separator, header = other_separator, other_header
    if header is not initial_header:
        file.reading_changes.add(ReadingChange.NEW_FORMAT)
    return separator, validate_header(header, requested_columns)


def _parse_candidate_rows(lines: list[str], separator: str) -> Iterator[Row]:
    """Yield the record that starts in each line. Each is parsed separately, so a quote in a title has no effect."""
    for start in range(len(lines)):
        with suppress(csv.Error):
            yield start + 1, next(csv.reader(lines[start:], delimiter=separator, skipinitialspace=True, strict=True))


def _has_row_names(body: _Body, header_width: int) -> bool:
    """Whether every row has one more cell than the header and starts with a distinct quoted row number, as in R."""
    if not re.compile(rb'"[0-9]').match(body.content, body.byte_offset):
        return False
    row_names = set()
    may_have_decimal_commas = True
    has_last_cell = False
    for _, row, error in _parse_records(body, header_width):
        if not (row or error):
            continue
        # R appends `.1` to the name of a resampled row.
        if error or len(row) != header_width + 1 or row[0] in row_names or not re.fullmatch(r"[0-9.]+", row[0]):
            return False
        row_names.add(row[0])
        may_have_decimal_commas = may_have_decimal_commas and _may_have_decimal_comma(row[1:], body.separator)
        has_last_cell = has_last_cell or bool(row[-1].strip())
    return has_last_cell and not may_have_decimal_commas


def _shorten_savetxt_numbers(sheet: Sheet) -> Sheet:
    """Rewrite columns in the default format of numpy.savetxt, so that identifiers and labels have their usual text."""
    cells, metadata = dict(sheet.cells), {}
    for name, texts in sheet.cells.items():
        if match_pattern(texts[:1], _SAVETXT_NUMBER).any() and match_pattern(texts, _SAVETXT_NUMBER).all():
            cells[name] = format_arrow_column(pa.chunked_array([texts.cast(pa.float64())]))
            metadata[name] = ColumnMetadata(np.ones(len(texts), bool))
    return replace(sheet, cells=cells, metadata=metadata)


def _parse_with_arrow(body: _Body, header: Header, reading: ParseSummary) -> Sheet | None:
    """Return None unless every line is empty or one row of the header's width, with regular quotes."""
    if body.separator == " ":
        return None
    buffer = copy_to_arrow_buffer(body.content).slice(body.byte_offset)
    if body.content.find(b'"', body.byte_offset) >= 0 and not _has_regular_quotes(buffer, body.separator):
        return None
    try:
        indices = sorted(set(header.column_indices.values()))
        columns = _read_arrow_columns(buffer, body.separator, len(header.names), indices)
        empty_mask = _find_valueless_rows(list(columns.values()))
        if empty_mask.any():
            empty_mask = _find_empty_lines(buffer, body.separator, empty_mask)
    except pa.ArrowInvalid:
        return None
    cells = {name: filter_cells(columns[index], ~empty_mask) for name, index in header.column_indices.items()}
    lines = np.flatnonzero(~empty_mask)
    lines += body.first_line
    counts = {"rows": len(lines), "empty_rows": int(empty_mask.sum())}
    return Sheet(header, cells, lines, reading.model_copy(update=counts))


def _split_buffer(buffer: pa.Buffer, offsets: Sequence[int] | IndexArray) -> pa.Array:
    bounds = pa.py_buffer(np.array(offsets, np.int64))
    return pa.Array.from_buffers(pa.large_binary(), len(offsets) - 1, [None, bounds, buffer])


def _has_regular_quotes(buffer: pa.Buffer, separator: str) -> bool:
    """Whether quotes enclose whole cells only, and never a line break."""
    cell = rf'(?:"(?:[^"\r\n]|"")*"|[^"\r\n{separator}]*)'
    return bool(match_pattern(_split_buffer(buffer, [0, buffer.size]), rf"\A{cell}(?:[\r\n{separator}]{cell})*\z")[0])


def _read_arrow_columns(buffer: pa.Buffer, separator: str, width: int, indices: Sequence[int]) -> dict[int, Cells]:
    names = [str(index) for index in indices]
    table = pyarrow.csv.read_csv(
        buffer,
        pyarrow.csv.ReadOptions(column_names=[str(index) for index in range(width)]),
        pyarrow.csv.ParseOptions(delimiter=separator, ignore_empty_lines=False),
        pyarrow.csv.ConvertOptions(
            include_columns=names, column_types=dict.fromkeys(names, pa.large_string()), check_utf8=False
        ),
    )
    columns = map_in_threads(lambda name: trim_cells(table[name].combine_chunks()), names, len(table))
    return dict(zip(indices, columns, strict=True))


def _find_valueless_rows(columns: Sequence[Cells]) -> BoolArray:
    valueless_mask = np.ones(len(columns[0]), bool)
    for cells in columns:
        valueless_mask &= compute_lengths(cells) == 0
        if not valueless_mask.any():
            break
    return valueless_mask


def _find_empty_lines(buffer: pa.Buffer, separator: str, candidate_mask: BoolArray) -> BoolArray:
    """Return the rows of `candidate_mask` that are also empty in the columns that were not requested."""
    data = np.frombuffer(buffer, np.uint8)
    line_end_mask = data == ord("\n")
    line_end_mask[:-1] |= (data[:-1] == ord("\r")) & ~line_end_mask[1:]
    offsets = np.concatenate([[0], np.flatnonzero(line_end_mask)[: len(candidate_mask) - 1] + 1, [buffer.size]])
    lines = _split_buffer(buffer, offsets).view(pa.large_string())
    return match_pattern(lines, rf'^(?:[\s\pZ{separator}]|"[\s\pZ]*")*$', candidate_mask)


def _parse_strictly(body: _Body, header: Header, reading: ParseSummary) -> Sheet:
    width = len(header.names)
    columns: dict[str, list[str]] = {name: [] for name in header.column_indices}
    lines: list[int] = []
    problems: list[Problem] = []
    error_count = empty_count = 0
    for line, row, error in _parse_records(body, width):
        if not (error or "".join(row).strip()):
            empty_count += 1
            continue
        if not (lines or error_count) and _differs_by_empty_cells(row, header.names, body.separator):
            # A separator ends every row but not the header, or the reverse. The first row sets the width for all.
            width = len(row)
        if not error and (len(row) != width or "".join(row[len(header.names) :]).strip()):
            enforce_limit(header.file, len(row), MAX_COLUMN_COUNT, "columns")
            error = _describe_ragged_row(len(row), len(header.names), body.separator)
        if error:
            error_count += 1
            if error_count <= MAX_LISTED_ERRORS:
                problems.append(Problem(header.file, line, "", *error))
            continue
        lines.append(line)
        for name, index in header.column_indices.items():
            columns[name].append(row[index])
    raise_if_errors(problems, error_count)
    counts = {"rows": len(lines), "empty_rows": empty_count}
    return build_sheet(header, columns, lines, reading.model_copy(update=counts))


def _may_have_decimal_comma(row: Sequence[str], separator: str) -> bool:
    """Whether an unquoted decimal comma may have split one cell of `row` into two."""
    text = separator.join(row)
    return separator == "," and "." not in text and re.search(r"[0-9],[0-9]", text) is not None


def _differs_by_empty_cells(row: Sequence[str], names: Sequence[str], separator: str) -> bool:
    # An unquoted decimal comma also lengthens a row, and pushes its empty last cell past the header.
    if len(row) > len(names) and _may_have_decimal_comma(row, separator):
        return False
    return not "".join([*row[len(names) :], *names[len(row) :]]).strip()


def _describe_ragged_row(cell_count: int, width: int, separator: str) -> _RowError:
    message = f"The row has {cell_count} {'cell' if cell_count == 1 else 'cells'}, and the header has {width}."
    if cell_count < width:
        return message, "Give the row every cell, even an empty one, or delete it if it is a note."
    example = ", such as a number with a decimal comma" if separator == "," else ""
    hint = f"Put quotes around a cell that holds the separator{example}, and name every column in the header."
    if cell_count == width + 1:
        hint += " If the first cell is a row name from R, write the file with `row.names = FALSE`."
    return message, hint


def _parse_records(body: _Body, width: int) -> Iterator[tuple[int, list[str], _RowError | None]]:
    """Yield each record's first line number, its cells, and any error in its quotes."""
    record_lines: list[str] = []

    def track_lines() -> Iterator[str]:
        for text in _open_lines(body.content, body.byte_offset):
            record_lines.append(text)
            yield text

    parser = csv.reader(track_lines(), delimiter=body.separator, skipinitialspace=True, strict=True)
    hint = 'Close the quote before the separator, and write a quote inside a cell as "".'
    while True:
        line = body.first_line + parser.line_num
        record_lines.clear()
        try:
            row = next(parser)
        except StopIteration:
            return
        except csv.Error as error:
            subject = "A quote"
            if "field limit" in str(error):
                subject = f"A cell has over {csv.field_size_limit():,} characters, or a quote"
            yield line, [], (f"{subject} in this row is not closed where its cell ends.", hint)
            return
        # Two stray quotes make one cell of everything between them, which then contains whole rows.
        if len(record_lines) > 1 and all(
            text.count(body.separator) >= width - 1 for text in record_lines if text.strip()
        ):
            last_line = body.first_line + parser.line_num - 1
            yield line, row, (f"A quote opens here and takes in the rows down to line {last_line}.", hint)
        else:
            yield line, row, None
