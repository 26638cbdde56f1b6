"""Typed values as their shortest exact text, so that a 32-bit 0.42 is 0.42, as it is in a CSV file."""

from contextlib import suppress
from datetime import datetime, time

import pyarrow as pa
import pyarrow.compute as pc

from planlock.tables.cells.arrays import Cells, build_cells, trim_cells


def format_value(value: object) -> str:
    """Return the cell text of a Python scalar."""
    match value:
        case None:
            return ""
        case bool():
            return str(value).upper()
        case float() if value.is_integer() and abs(value) < 1e15:
            return str(int(value))
        case datetime() if value.time() == time():
            return value.date().isoformat()
    return str(value)


def format_arrow_column(column: pa.ChunkedArray) -> Cells:
    """Return the cell texts of a column of scalars. Null and NaN become empty cells."""
    empty_cell = build_cells([""])[0]
    if pa.types.is_float64(column.type):
        # Integers may be identifiers, which Arrow would write with an exponent as if they were rounded.
        # The casts fail on a fraction, and on an integer too large for a float to hold exactly.
        with suppress(pa.ArrowInvalid):
            column = column.cast(pa.int64()).cast(pa.float64()).cast(pa.int64())
    texts = pc.if_else(pc.is_null(column, nan_is_null=True), empty_cell, column.cast(pa.large_string()))
    if pa.types.is_timestamp(column.type):
        # As `format_value` does: no zero fraction, and a date alone at midnight.
        texts = pc.replace_substring_regex(texts, r"( 00:00:00(\.0+)?Z?|\.0+)$", "")
    return trim_cells(texts.combine_chunks())
