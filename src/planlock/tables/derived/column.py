"""Columns that are computed from other columns."""

from collections.abc import Sequence
from functools import cached_property
from typing import override

import numpy as np
import pyarrow as pa

from planlock.tables.cells.arrays import Cells, FloatArray, to_arrow
from planlock.tables.cells.column import CodeArray, Column
from planlock.tables.cells.labels import MISSING, UNLISTED, parse_truth_or_number
from planlock.tables.cells.metadata import ColumnMetadata
from planlock.tables.cells.numbers import ParsedNumbers
from planlock.tables.parsers.typed_values import format_arrow_column


class DerivedColumn(Column):
    """Only an empty cell is missing: `data.missing` describes the files, and a difference of -1 is a value."""

    @override
    def encode_labels(self, listed: Sequence[str], missing: Sequence[str]) -> CodeArray:
        return super().encode_labels(listed, ())


class DerivedNumberColumn(Column):
    """Computed numbers, with NaN for a missing value. Their text is built only if it is read."""

    def __init__(self, values: FloatArray, source: Column) -> None:
        """`source` is an operand, which gives the file and the line of each row."""
        self.values = values
        self.role, self.get_location, self.metadata = source.role, source.get_location, ColumnMetadata()
        self.spreadsheet_error_mask = false_mask = np.zeros(len(values), np.bool_)
        self.numbers = ParsedNumbers(values, false_mask, false_mask, false_mask, frozenset(), frozenset())

    @cached_property
    def cells(self) -> Cells:
        return format_arrow_column(pa.chunked_array([to_arrow(self.values)]))

    @override
    def encode_labels(self, listed: Sequence[str], missing: Sequence[str]) -> CodeArray:
        codes = np.full(len(self.values), UNLISTED, np.int32)
        np.putmask(codes, np.isnan(self.values), MISSING)
        for code, label in enumerate(listed):
            if (number := parse_truth_or_number(label)) is not None:
                np.putmask(codes, self.values == float(number), code)
        return codes
