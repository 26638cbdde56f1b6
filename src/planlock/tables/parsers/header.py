"""Header detection. The header is the line that holds most of the plan's column names."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from difflib import get_close_matches

from planlock.errors import DataError, Problem
from planlock.protocol.scalars import normalize_label
from planlock.tables.cells.errors import raise_if_errors
from planlock.tables.limits import MAX_COLUMN_COUNT, MAX_LINES_ABOVE_HEADER, enforce_limit
from planlock.text import quote_for_message

type Row = tuple[int | None, Sequence[str]]
"""A line number and the cells of that line."""

ROW_LABEL_COLUMN = "1 (row labels)"
"""Requests the first column of a text file or workbook, whatever its name."""

_MAX_SUGGESTED_NAMES = 30
_MAX_TITLE_LINES = 5


@dataclass(frozen=True)
class Header:
    file: str
    line: int | None
    names: Sequence[str]
    column_indices: dict[str, int]
    """The index in `names` of each requested column that is present."""
    preceding_rows: Sequence[Row] = ()

    def build_missing_column_error(self, name: str) -> Problem:
        spellings = {normalize_column_name(spelling): spelling.strip() for spelling in self.names if spelling.strip()}
        if matches := get_close_matches(normalize_column_name(name), spellings, n=1, cutoff=0.7):
            hint = f"If {quote_for_message(spellings[matches[0]])} is meant, rename it."
        else:
            suggestions = list(spellings.values())[:_MAX_SUGGESTED_NAMES]
            hint = f"Add it, or rename one of: {', '.join(map(quote_for_message, suggestions))}."
        return Problem(self.file, self.line, f"column {name}", "The header has no such column.", hint)


def normalize_column_name(name: str) -> str:
    return normalize_label(name.replace("_", " "))


def find_header(file: str, rows: Iterable[Row], requested_columns: Sequence[str]) -> Header:
    """Return the first of `rows` that holds most of `requested_columns`, or an empty header if none holds any.

    With no `requested_columns`, every column is requested, and the header is the first row with the most names.
    """
    if not requested_columns:
        rows = list(rows)
        requested_columns = max((_list_names(cells) for _, cells in rows), key=len, default=[])
    keys = {name: normalize_column_name(name) for name in requested_columns if name != ROW_LABEL_COLUMN}
    best_header = Header(file, None, (), {})
    preceding_rows: list[Row] = []
    for line, cells in rows:
        enforce_limit(file, len(cells), MAX_COLUMN_COUNT, "columns")
        index_by_key = {normalize_column_name(cell): index for index, cell in enumerate(cells)}
        indices = {name: index_by_key[key] for name, key in keys.items() if key in index_by_key}
        if len(indices) > len(best_header.column_indices):
            best_header = Header(file, line, cells, indices, tuple(preceding_rows))
        if len(indices) == len(keys):
            break
        preceding_rows.append((line, cells))
    return best_header


def _list_names(cells: Sequence[str]) -> list[str]:
    """Return the distinct `cells` that could be column names."""
    return list(dict.fromkeys(cell.strip() for cell in cells if re.search(r"[^\W\d_]", cell)))


def match_column_names(file: str, names: Sequence[str], requested_columns: Sequence[str]) -> Header:
    """Return the validated header of a format that stores its column `names` apart from the rows."""
    return validate_header(find_header(file, [(None, names)], requested_columns), requested_columns)


def validate_header(header: Header, requested_columns: Sequence[str]) -> Header:
    """Return `header`, or raise `DataError` if it is absent, ambiguous or below a row of data."""
    if not header.column_indices:
        names = ", ".join(name for name in requested_columns if name != ROW_LABEL_COLUMN)
        raise DataError(
            f"{header.file}: No header names any of the plan's columns ({names}). "
            f"Put a line of column names above the rows, within the first {MAX_LINES_ABOVE_HEADER} lines."
        )
    keys = [normalize_column_name(name) for name in header.names]
    problems = [
        Problem(header.file, header.line, f"column {name}", "The header names it more than once.", "Keep one of them.")
        for name, index in header.column_indices.items()
        if keys.count(keys[index]) > 1
    ]
    message = f"This looks like a row of data, above the header in line {header.line}."
    hint = "Move the header above all the rows, or delete this line if it is a title."
    problems += [
        Problem(header.file, line, "", message, hint)
        for line, cells in header.preceding_rows
        if _is_data_row(cells, header)
    ]
    raise_if_errors(problems)
    if header.line and ROW_LABEL_COLUMN in requested_columns:
        return replace(header, column_indices=header.column_indices | {ROW_LABEL_COLUMN: 0})
    return header


def _is_data_row(cells: Sequence[str], header: Header) -> bool:
    if len(cells) <= max(header.column_indices.values()):
        return False
    texts = [cells[index].strip() for index in header.column_indices.values()]
    if not all(texts):
        return False
    if any(re.fullmatch(r"[-+]?[0-9]*[.,]?[0-9]+([eE][-+]?[0-9]+)?", text) for text in texts):
        return True
    return len(texts) > 1 and sum(bool(row) for _, row in header.preceding_rows) > _MAX_TITLE_LINES
