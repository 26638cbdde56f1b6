"""A table of text cells, typed column by column as the plan declares."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from planlock.catalogue.specs import UNBOUNDED
from planlock.protocol.child_tables import ChildTableSource
from planlock.protocol.data import Data
from planlock.protocol.plan import Plan
from planlock.protocol.scalars import normalize_label
from planlock.tables.cells.arrays import (
    BoolArray,
    Cells,
    FloatArray,
    IndexArray,
    filter_cells,
    match_pattern,
    to_arrow,
)
from planlock.tables.cells.column import ROUNDED_IDENTIFIER_ERROR, CodeArray, Column
from planlock.tables.cells.decimal_marks import DECIMAL_MARKS, ResolvedNumbers, resolve_decimal_marks
from planlock.tables.cells.errors import CellErrors, raise_if_errors
from planlock.tables.cells.labels import MISSING, UNLISTED
from planlock.tables.cells.numbers import clip_rounded_probabilities
from planlock.tables.data_file import FileRole
from planlock.tables.join import ColumnsByName, join_labels
from planlock.tables.parsers import read_sheet
from planlock.tables.parsers.header import ROW_LABEL_COLUMN
from planlock.tables.parsers.sheet import Sheet
from planlock.tables.reading_changes import ReadingChange
from planlock.tables.source import DataFiles
from planlock.tables.threads import map_in_threads

__all__ = ["MISSING", "UNLISTED", "Table", "read_child_table", "read_table"]

_PROBABILITY_BOUNDS = (0, 1)
_MISSING_HINT = "Correct it, or list it under `data.missing` if it means no value."


class _DeferredErrors(NamedTuple):
    """The rows in which a derived column has a malformed operand, and the function that records those errors."""

    row_mask: BoolArray
    derive: Callable[[Any], Column]


@dataclass(frozen=True)
class Table:
    """Cell errors are collected, so that `raise_if_errors` reports them together."""

    _columns: ColumnsByName
    _files: DataFiles
    _data: Data
    _errors: CellErrors
    _label_file_columns: ColumnsByName = field(default_factory=dict)
    """The label file's version of each of `read_table`'s `shared_columns`."""
    _row_indices: IndexArray | None = None
    """The selected rows, or None for all."""
    _deferred_errors: dict[str, _DeferredErrors] = field(default_factory=dict)

    def __len__(self) -> int:
        if self._row_indices is not None:
            return len(self._row_indices)
        return len(next(iter(self._columns.values())).cells)

    @property
    def row_label_column(self) -> str | None:
        """The key of the first column of a text file or workbook, if the plan has neither `id` nor `cluster`."""
        return ROW_LABEL_COLUMN if ROW_LABEL_COLUMN in self._columns else None

    def select_rows(self, row_mask: BoolArray) -> Self:
        """Return a view of the rows in `row_mask`. It shares this table's errors."""
        return self if row_mask.all() else replace(self, _row_indices=self._get_row_indices(row_mask))

    def select_label_columns(self) -> Self:
        """Return a view in which each of `read_table`'s `shared_columns` is that of the label file."""
        return replace(self, _columns=self._columns | self._label_file_columns)

    def select_all_rows(self) -> Self:
        return replace(self, _row_indices=None)

    def add_derived_column(self, name: str, derive: Callable[[Self], Column]) -> Self:
        """Return a table with the column `derive(table)`, whose errors are recorded only for the rows that are read."""
        column, invalid_mask = self.select_all_rows().read_without_errors(derive)
        deferred_errors = {name: _DeferredErrors(invalid_mask, derive)} if invalid_mask.any() else {}
        return replace(
            self, _columns=self._columns | {name: column}, _deferred_errors=self._deferred_errors | deferred_errors
        )

    def read_without_errors[T](self, read: Callable[[Self], T]) -> tuple[T, BoolArray]:
        """Return `read(table)` and the mask of the selected rows in which it found an error, without recording any."""
        errors = CellErrors(redact_values=False)
        result = read(replace(self, _errors=errors))
        return result, self.take_rows(errors.build_error_mask(len(self.select_all_rows())))

    def has_column(self, column: str) -> bool:
        return column in self._columns

    def get_column(self, column: str) -> Column:
        """Return all rows of `column`, whichever are selected."""
        return self._columns[column]

    def has_typed_cells(self, column: str) -> bool:
        """Return whether the file of `column` can store dates and times as such, and not only as text."""
        return self._files.readings[self._columns[column].role].format not in ("text", "json_lines")

    def list_non_numeric_texts(self, column: str, labels: Sequence[str] = ()) -> list[str]:
        """Return the distinct cells that are neither numbers, nor missing, nor among `labels`."""
        row_mask = self.take_rows(np.isnan(self._columns[column].numbers.values))
        if row_mask.any():
            row_mask &= self._encode_labels(column, labels) == UNLISTED
        return list(filter_cells(self.get_cells(column), row_mask).unique().to_pylist()) if row_mask.any() else []

    def get_cells(self, column: str) -> Cells:
        """Return the text of the selected rows, without surrounding whitespace."""
        cells = self._columns[column].cells
        return cells if self._row_indices is None else cells.take(to_arrow(self._row_indices))

    def get_texts(self, column: str) -> list[str]:
        return list(self.get_cells(column).to_pylist())

    def quote_cell(self, column: str, row_index: int) -> str | None:
        """Return a cell of the selected rows as a message quotes it, or None if it is redacted."""
        file_row_index = row_index if self._row_indices is None else int(self._row_indices[row_index])
        return self._errors.quote_cell(self._columns[column], file_row_index)

    def parse_identifiers(self, column: str) -> IndexArray:
        """Return dense ranks from 0, in the order of the exact text. A missing cell is an error."""
        source = self._columns[column]
        missing_mask = source.encode_exact_labels((), self._data.missing) == MISSING
        self.add_cell_errors(self.take_rows(missing_mask), column, "is no identifier.", "Fill it in.")
        self._add_spreadsheet_errors(column)
        self.add_cell_errors(self.take_rows(source.rounded_identifier_mask), column, *ROUNDED_IDENTIFIER_ERROR)
        if self._row_indices is None:
            return source.ranks.astype(np.intp)
        ranks = source.ranks[self._row_indices]
        return (np.cumsum(np.bincount(ranks) > 0) - 1)[ranks]

    def parse_labels(self, column: str, listed: Sequence[str]) -> IndexArray:
        """Return each cell's index in `listed`, or else `MISSING` or `UNLISTED`."""
        return self._encode_labels(column, listed).astype(np.intp)

    def parse_numbers(
        self, column: str, bounds: tuple[float, float] = UNBOUNDED, labels: Sequence[str] = ()
    ) -> FloatArray:
        """Return NaN for a cell that is missing or one of `labels`. Any other must be a finite number in `bounds`."""
        low, high = bounds
        numeric_mask = self._encode_labels(column, labels) == UNLISTED
        resolved = self._resolve_decimal_marks(column)
        if self._files.redact_values:
            valid_mask = (resolved.values >= low) & (resolved.values <= high) & ~resolved.unresolved_mask
            self._errors.redact_cells(self._columns[column], valid_mask)
        values = self.take_rows(resolved.values)
        if not numeric_mask.all():
            values = np.where(numeric_mask, values, np.nan)
        self._add_non_number_errors(column, numeric_mask & np.isnan(values))
        self._add_decimal_mark_errors(column, numeric_mask & self.take_rows(resolved.unresolved_mask))
        self._add_sentinel_errors(column, numeric_mask)
        out_of_bounds_mask = (values < low) | (values > high)
        hint = _MISSING_HINT
        if bounds != _PROBABILITY_BOUNDS:
            self._add_percentage_errors(column, numeric_mask)
        elif out_of_bounds_mask.any():
            hint = "Write 0.9 for 90%, or declare the column as a `score`."
            values = clip_rounded_probabilities(values)
            out_of_bounds_mask = (values < low) | (values > high)
            if not out_of_bounds_mask.any():
                self.record_reading_change(ReadingChange.ROUNDED_PROBABILITY)
        self.add_cell_errors(out_of_bounds_mask, column, f"is not between {low:g} and {high:g}.", hint)
        return values

    def add_cell_errors(self, row_mask: BoolArray, column: str, message: str, hint: str) -> None:
        """Record an error for each cell in `row_mask` that has none yet. `message` follows the cell's value."""
        if column in self._deferred_errors:
            row_mask = row_mask & ~self.take_rows(self._deferred_errors[column].row_mask)
        self._errors.add_errors(column, self._columns[column], self._get_row_indices(row_mask), message, hint)

    def raise_if_errors(self) -> None:
        self._errors.raise_if_any()

    def record_reading_change(self, description: str) -> None:
        """Note for the audit that release 0.1.0 read these data differently. `description` holds no cell value."""
        self._files.main.reading_changes.add(description)

    def _get_row_indices(self, row_mask: BoolArray) -> IndexArray:
        return np.flatnonzero(row_mask) if self._row_indices is None else self._row_indices[row_mask]

    def take_rows(self, values: NDArray[Any]) -> NDArray[Any]:
        """Return the selected rows of `values`, which has one element for each row of the file."""
        return values if self._row_indices is None else values[self._row_indices]

    def _encode_labels(self, column: str, listed: Sequence[str]) -> CodeArray:
        source = self._columns[column]
        if deferred := self._deferred_errors.get(column):
            invalid_mask = self.take_rows(deferred.row_mask)
            if invalid_mask.any():
                deferred.derive(self.select_rows(invalid_mask))
        encode = source.encode_exact_labels if _is_identifier_column(column, self._data) else source.encode_labels
        codes = encode(listed, self._data.missing)
        if self._files.redact_values:
            self._errors.redact_cells(source, codes >= 0)
        codes = self.take_rows(codes)
        self._add_spreadsheet_errors(column, codes == UNLISTED)
        return codes

    def _add_spreadsheet_errors(self, column: str, candidate_mask: BoolArray | None = None) -> None:
        if candidate_mask is None or candidate_mask.any():
            error_mask = self.take_rows(self._columns[column].spreadsheet_error_mask)
            if candidate_mask is not None:
                error_mask = error_mask & candidate_mask
            self.add_cell_errors(error_mask, column, "is a spreadsheet's error, not a value.", _MISSING_HINT)

    def _add_non_number_errors(self, column: str, row_mask: BoolArray) -> None:
        if row_mask.any():
            limit_mask = match_pattern(self.get_cells(column), r"^[<>≤≥]=?\s*[-+]?[0-9.,]", row_mask)
            self.add_cell_errors(limit_mask, column, "is a limit, not a number.", "Give the value itself.")
            self.add_cell_errors(row_mask, column, "is not a finite number.", _MISSING_HINT)

    def _add_decimal_mark_errors(self, column: str, row_mask: BoolArray) -> None:
        message = "could have a decimal mark or a thousands mark."
        hint = "Save the column without marks between thousands, or say `decimal: point` or `comma` under `data`."
        if self._data.decimal and row_mask.any():
            self.record_reading_change(ReadingChange.CONTRADICTED_DECIMAL_MARK)
            message += f" `data.decimal` is `{self._data.decimal}`, but other cells of this column use the other mark."
            hint = "Save the whole column with the declared decimal mark, or correct `data.decimal`."
        self.add_cell_errors(row_mask, column, message, hint)

    def _add_sentinel_errors(self, column: str, numeric_mask: BoolArray) -> None:
        source = self._columns[column]
        if source.metadata.value_labels:
            message = "has a value label, unlike other numbers in this column, so it may be a code for no value."
            hint = "List it under `data.missing`, or remove the label if it is a measurement."
            self.add_cell_errors(numeric_mask & self.take_rows(source.sentinel_mask), column, message, hint)

    def _add_percentage_errors(self, column: str, numeric_mask: BoolArray) -> None:
        source = self._columns[column]
        message = "is a percentage, which could be meant out of 1 or out of 100."
        percent_mask = numeric_mask & self.take_rows(source.numbers.percent_mask)
        self.add_cell_errors(percent_mask, column, message, "Write a plain number.")
        if source.metadata.percent_mask is None:
            return
        percent_mask = numeric_mask & self.take_rows(source.metadata.percent_mask)
        if percent_mask.any():
            self.record_reading_change(ReadingChange.PERCENT_FORMAT)
            message = "is displayed as a percentage, which could be meant out of 1 or out of 100."
            hint = "Format the column as a number, on the scale that the plan uses."
            self.add_cell_errors(percent_mask, column, message, hint)

    def _resolve_decimal_marks(self, column: str) -> ResolvedNumbers:
        """Resolve the marks of all rows of `column`, and note a decimal comma in the file's parse summary."""
        source = self._columns[column]
        reading = self._files.readings[source.role]
        declared_mark = DECIMAL_MARKS[self._data.decimal] if self._data.decimal else None
        file_columns = (
            other.numbers
            for name, other in self._columns.items()
            if other.role == source.role and name != ROW_LABEL_COLUMN
        )
        resolved = resolve_decimal_marks(source.numbers, declared_mark, file_columns, reading.separator)
        if source.numbers.has_typed_ambiguous_text and (declared_mark == "," or "." in source.numbers.grouping_marks):
            self.record_reading_change(ReadingChange.TYPED_NUMBER)
        if resolved.has_decimal_comma and column not in reading.decimal_comma:
            columns = tuple(sorted((*reading.decimal_comma, column)))
            self._files.readings[source.role] = reading.model_copy(update={"decimal_comma": columns})
        return resolved


def _is_identifier_column(column: str, data: Data) -> bool:
    return normalize_label(column) in (normalize_label(name) for name in (data.id, data.cluster, data.reader) if name)


def read_table(files: DataFiles, plan: Plan, columns: Sequence[str], shared_columns: Sequence[str] = ()) -> Table:
    """Parse `columns` under the names that the plan gives them, and fill in `files.readings`.

    Each of `shared_columns` must be in both files, and is a different column in each: see `select_label_columns`.
    """
    join_columns = [str(plan.data.join_column)] if files.labels else []
    requested_columns = list(dict.fromkeys([*join_columns, *columns, *shared_columns]))
    optional_columns = [] if plan.data.id or plan.data.cluster else [ROW_LABEL_COLUMN]
    sheets = {role: read_sheet(file, requested_columns + optional_columns) for role, file in files.row_tables.items()}
    _validate_columns_present(sheets, plan, requested_columns, [*join_columns, *shared_columns])
    errors = CellErrors(files.redact_values)
    table = Table(sheets["data"].build_columns("data"), files, plan.data, errors)
    unmatched_counts: dict[FileRole, int] = {}
    if files.labels:
        joined = join_labels(
            table._columns, sheets["labels"].build_columns("labels"), plan.data, errors, shared_columns
        )
        table = replace(table, _columns=joined.columns, _label_file_columns=joined.label_file_columns)
        unmatched_counts = joined.unmatched_counts
    for role, sheet in sheets.items():
        files.readings[role] = sheet.reading.model_copy(update={"unmatched": unmatched_counts.get(role)})
    map_in_threads(
        lambda name: table._columns[name].fill_cache(_is_identifier_column(name, plan.data)),
        requested_columns,
        len(table),
    )
    return table


def read_child_table(files: DataFiles, source: ChildTableSource, data: Data, columns: Sequence[str]) -> Table:
    """Parse `columns` of the child table that `source` names, with the missing values and decimal mark of `data`."""
    requested_columns = list(dict.fromkeys(columns))
    sheet = read_sheet(replace(files.children[source.role], sheet=source.sheet), requested_columns)
    raise_if_errors(
        [sheet.header.build_missing_column_error(name) for name in requested_columns if name not in sheet.cells]
    )
    files.readings[source.role] = sheet.reading
    return Table(sheet.build_columns(source.role), files, data, CellErrors(files.redact_values))


def _validate_columns_present(
    sheets: dict[FileRole, Sheet], plan: Plan, requested_columns: Sequence[str], columns_in_both: Sequence[str]
) -> None:
    """The reference must be in the label file if there is one, and any other column in either file."""
    required: dict[FileRole, Sequence[str]] = {"data": requested_columns}
    if "labels" in sheets:
        sections = filter(None, [plan.reference, *plan.references.values()])
        reference = [name for section in sections for name in (*section.label_columns, section.value, section.mask)]
        required["labels"] = [name for name in requested_columns if name in (*columns_in_both, *reference)]
        label_columns = {*required["labels"], *sheets["labels"].cells} - set(columns_in_both)
        required["data"] = [name for name in requested_columns if name not in label_columns]
    raise_if_errors(
        [
            sheet.header.build_missing_column_error(name)
            for role, sheet in sheets.items()
            for name in required[role]
            if name not in sheet.cells
        ]
    )
