"""Excel workbooks. A cell is its stored value. What the user sees differently is flagged or refused."""

import io
import re
import warnings
from collections.abc import Collection, Iterator, Sequence
from typing import Any
from zipfile import ZipFile

import numpy as np
from openpyxl import load_workbook
from openpyxl.utils import range_boundaries

from planlock.errors import DataError, PlanlockError, Problem
from planlock.results.data_files import ParseSummary
from planlock.tables.cells.errors import raise_if_errors
from planlock.tables.cells.metadata import ColumnMetadata
from planlock.tables.data_file import DataFile
from planlock.tables.limits import MAX_LINES_ABOVE_HEADER, MAX_WORKBOOK_BYTES, enforce_limit
from planlock.tables.parsers.header import ROW_LABEL_COLUMN, Header, find_header, validate_header
from planlock.tables.parsers.sheet import Sheet, build_sheet
from planlock.tables.parsers.typed_values import format_value
from planlock.tables.reading_changes import ReadingChange
from planlock.text import quote_for_message

_MAX_EXCEL_ROW_COUNT = 2**20
_STRICT_NAMESPACE = re.compile(rb"http://purl\.oclc\.org/ooxml/(spreadsheetml|officeDocument|drawingml)/")
_HIDDEN_ATTRIBUTE = re.compile(rb""" (?:hidden=["'](?:1|true)|ht=["']0(?:\.0*)?)["']""")


type _Cell = tuple[str, bool, bool]
"""The text, whether it is stored as a number, and whether it is displayed as a percentage."""


def parse_workbook(file: DataFile, requested_columns: Sequence[str]) -> Sheet:
    try:
        with warnings.catch_warnings():
            # openpyxl warns of styles and extensions that it drops, which hold no values.
            warnings.simplefilter("ignore")
            return _parse_worksheet(file, _convert_to_transitional(file), requested_columns)
    except PlanlockError:
        raise
    except Exception as error:  # Damage surfaces as any error of the zip, XML and workbook libraries.
        raise DataError(
            f"{file.path}: This is a damaged workbook, or another kind of archive. Save the table as .xlsx or CSV."
        ) from error


def _convert_to_transitional(file: DataFile) -> bytes:
    """Return the archive with any Strict Open XML namespaces replaced, since openpyxl finds no sheet under them."""
    with ZipFile(io.BytesIO(file.content)) as archive:
        size = sum(member.file_size for member in archive.infolist())
        enforce_limit(file.path, size, MAX_WORKBOOK_BYTES, "bytes once unpacked", "Save the table as CSV.")
        relationships = (archive.read(name) for name in archive.namelist() if name.endswith(".rels"))
        if not any(map(_STRICT_NAMESPACE.search, relationships)):
            return file.content
        file.reading_changes.add(ReadingChange.NEW_FORMAT)
        stream = io.BytesIO()
        with ZipFile(stream, "w") as converted:
            for name in archive.namelist():
                markup = _STRICT_NAMESPACE.sub(rb"http://schemas.openxmlformats.org/\1/2006/", archive.read(name))
                converted.writestr(name, markup)
    return stream.getvalue()


def _open_workbook(content: bytes, *, data_only: bool) -> Any:
    workbook = load_workbook(io.BytesIO(content), read_only=True, data_only=data_only, keep_links=False)
    for worksheet in workbook.worksheets:
        # Some programs understate the dimensions, and the rows beyond them would be lost.
        worksheet.reset_dimensions()
    return workbook


def _format_cell(value: object, file: DataFile) -> str:
    # Only line breaks are unescaped: openpyxl does not distinguish an escape from the text of `tile_x0012_y0034`.
    if isinstance(value, str) and ("_x000D_" in value or "_x000A_" in value):
        file.reading_changes.add(ReadingChange.ESCAPED_LINE_BREAK)
        return value.replace("_x000D_", "\r").replace("_x000A_", "\n")
    return format_value(value)


def _is_percent_format(number_format: str) -> bool:
    """A percent sign that is quoted, escaped or used as padding does not scale the value."""
    return "%" in re.sub(r'"[^"]*"|[\\_*].|\[[^]]*]', "", number_format)


def _convert_cell(cell: Any, file: DataFile, is_percent_by_style: dict[int, bool]) -> _Cell:
    """`is_percent_by_style` caches the format of each style, which openpyxl is slow to look up."""
    value = cell.value
    if type(value) not in (int, float):
        return _format_cell(value, file), False, False
    if cell._style_id not in is_percent_by_style:
        is_percent_by_style[cell._style_id] = _is_percent_format(cell.number_format)
    return format_value(value), True, is_percent_by_style[cell._style_id]


def _select_worksheet(file: DataFile, workbook: Any, requested_columns: Sequence[str]) -> tuple[str, Header]:
    """Return the title and header of the sheet that the plan names, or else of the one with most of its columns."""
    headers = {}
    for worksheet in workbook.worksheets:
        if file.sheet is None or worksheet.title.strip().casefold() == file.sheet.casefold():
            top_rows = worksheet.iter_rows(max_row=MAX_LINES_ABOVE_HEADER + 1, values_only=True)
            rows = ((line, [_format_cell(value, file) for value in row]) for line, row in enumerate(top_rows, start=1))
            headers[worksheet.title] = find_header(f"{file.path}, sheet {worksheet.title}", rows, requested_columns)
    if not workbook.worksheets:
        raise DataError(f"{file.path}: The workbook has no worksheet. Save the table as .xlsx or CSV.")
    if not headers:
        sheets = ", ".join(map(quote_for_message, workbook.sheetnames))
        raise DataError(
            f"{file.path}: There is no sheet `{file.sheet}`, which the plan names. Rename one of: {sheets}."
        )
    max_match_count = max(len(header.column_indices) for header in headers.values())
    titles = [title for title, header in headers.items() if len(header.column_indices) == max_match_count]
    if max_match_count and len(titles) > 1:
        raise DataError(
            f"{file.path}: Several sheets have the plan's columns: {', '.join(map(quote_for_message, titles))}. "
            "Keep one of them, or name it in the plan with `sheet`."
        )
    header = validate_header(headers[titles[0]], requested_columns)
    if file.sheet is None and workbook[titles[0]].sheet_state != "visible":
        file.reading_changes.add(ReadingChange.HIDDEN_ROWS)
        raise DataError(
            f"{header.file}: The sheet with the plan's columns is hidden. Unhide it if it holds the test set, "
            "or delete it and give the visible sheet those columns."
        )
    return titles[0], header


def _parse_worksheet(file: DataFile, content: bytes, requested_columns: Sequence[str]) -> Sheet:
    workbook = _open_workbook(content, data_only=True)
    title, header = _select_worksheet(file, workbook, requested_columns)
    assert header.line
    archive = ZipFile(io.BytesIO(content))
    markup = archive.read(workbook[title]._worksheet_path)
    indices = set(header.column_indices.values())
    rows: dict[int, dict[int, _Cell]] = {}
    valueless_cells = set()
    is_percent_by_style: dict[int, bool] = {}
    line = header.line
    for line, row in _iterate_body(workbook[title], header):
        enforce_limit(header.file, line, _MAX_EXCEL_ROW_COUNT, "rows")
        if any(cell.value is not None and str(cell.value).strip() for cell in row):
            rows[line] = {index: _convert_cell(row[index], file, is_percent_by_style) for index in indices}
        for index in indices:
            # A formula whose stored result is empty text has the type `str`.
            if row[index].data_type == "n" and row[index].value is None:
                valueless_cells.add((line, index))
    _validate_rows_visible(file, header, rows, markup)
    if re.search(rb"<(\w+:)?f[ >/]", markup):
        # Programs that cannot calculate store 0 for every formula, and ask Excel to calculate on opening.
        is_stale = re.search(rb'fullCalcOnLoad="(1|true)"', archive.read("xl/workbook.xml"))
        if is_stale or valueless_cells:
            worksheet = _open_workbook(content, data_only=False)[title]
            _validate_no_formulas(worksheet, header, None if is_stale else valueless_cells)
    _fill_merged_cells(rows, markup)
    columns, metadata = {}, {}
    for name, index in header.column_indices.items():
        cells = [row[index] for row in rows.values()]
        columns[name] = [text for text, _, _ in cells]
        metadata[name] = ColumnMetadata(
            np.array([is_number for _, is_number, _ in cells], bool),
            np.array([is_percent for _, _, is_percent in cells], bool),
        )
    empty_count = line - header.line - len(rows)
    reading = ParseSummary(format="excel", rows=len(rows), empty_rows=empty_count, header_line=header.line, sheet=title)
    return build_sheet(header, columns, list(rows), reading, metadata)


def _iterate_body(worksheet: Any, header: Header) -> Iterator[tuple[int, Any]]:
    assert header.line
    return enumerate(worksheet.iter_rows(min_row=header.line + 1, max_col=len(header.names)), start=header.line + 1)


def _validate_rows_visible(file: DataFile, header: Header, data_lines: Collection[int], markup: bytes) -> None:
    """Refuse a hidden row among `data_lines`: its author may regard it as removed, or may have left a filter on."""
    if not _HIDDEN_ATTRIBUTE.search(markup):
        return
    line = 0
    for attributes in re.findall(rb"<(?:\w+:)?row\b([^>]*)>", markup):
        row_number = re.search(rb""" r=["']([0-9]+)""", attributes)
        line = int(row_number[1]) if row_number else line + 1
        if line in data_lines and _HIDDEN_ATTRIBUTE.search(attributes):
            file.reading_changes.add(ReadingChange.HIDDEN_ROWS)
            # No count is given: that of a filter on the reference would reveal the prevalence.
            message = "This is the first row that is hidden, by a filter or manually, so the test set is ambiguous."
            hint = "Clear the filter and unhide all rows. To leave rows out, declare them under `data.exclude`."
            raise_if_errors([Problem(header.file, line, "", message, hint)])


def _validate_no_formulas(worksheet: Any, header: Header, candidate_cells: set[tuple[int, int]] | None) -> None:
    """Refuse formulas among `candidate_cells` (line, column index), or in any requested column if that is None."""
    hint = "Open the workbook in Excel or LibreOffice, calculate it, and save it again."
    raise_if_errors(
        [
            Problem(header.file, line, f"column {name}", "The cell is a formula with no stored value.", hint)
            for line, row in _iterate_body(worksheet, header)
            for name, index in header.column_indices.items()
            if name != ROW_LABEL_COLUMN
            and row[index].data_type == "f"
            and (candidate_cells is None or (line, index) in candidate_cells)
        ]
    )


def _fill_merged_cells(rows: dict[int, dict[int, _Cell]], markup: bytes) -> None:
    """A cell merged down several rows is stored in the first alone, and is shown for all of them."""
    for reference in re.findall(rb'<(?:\w+:)?mergeCell ref="([A-Z]+[0-9]+:[A-Z]+[0-9]+)"', markup):
        left, top, _, bottom = range_boundaries(reference.decode())
        if left - 1 in rows.get(top, ()):
            for line in range(top + 1, min(bottom, _MAX_EXCEL_ROW_COUNT) + 1):
                if line in rows:
                    rows[line][left - 1] = rows[top][left - 1]
