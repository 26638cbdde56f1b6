"""Compute one derived column from the columns of a table."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import reduce

import numpy as np

from planlock.protocol.derivation import Derivation, ValueMap
from planlock.protocol.scalars import normalize_label
from planlock.tables.cells.arrays import FloatArray, build_cells, to_arrow
from planlock.tables.cells.column import Column
from planlock.tables.cells.labels import MISSING, UNLISTED
from planlock.tables.cells.metadata import ColumnMetadata
from planlock.tables.conditions import combine_all, combine_any, evaluate_values
from planlock.tables.derived.column import DerivedColumn, DerivedNumberColumn
from planlock.tables.derived.decimal_arithmetic import add_decimals, divide_decimals, round_decimals, sum_decimals
from planlock.tables.derived.times import compute_time_difference
from planlock.tables.join import NO_ROW, merge_columns
from planlock.tables.table import Table

# A missing operand gives a missing result, since NaN propagates through each of these.
_ARITHMETIC: dict[str, Callable[[Sequence[FloatArray]], FloatArray]] = {
    "difference": lambda operands: add_decimals(operands[0], -operands[1]),
    "absolute_difference": lambda operands: np.abs(add_decimals(operands[0], -operands[1])),
    "ratio": lambda operands: divide_decimals(operands[0], operands[1]),
    "sum": sum_decimals,
    "mean": lambda operands: divide_decimals(sum_decimals(operands), len(operands)),
    "maximum": lambda operands: reduce(np.maximum, operands),
    "minimum": lambda operands: reduce(np.minimum, operands),
    "log": lambda operands: round_decimals(np.log(operands[0])),
}


def derive_column(table: Table, name: str, derivation: Derivation, missing_labels: Sequence[str]) -> Column:
    """Return the column `name` for the selected rows of `table`, on which errors in the operands are recorded."""
    if derivation.map:
        return _map_values(table, name, derivation.map, missing_labels)
    if derivation.coalesce:
        return _coalesce_columns(table, derivation.coalesce)
    if derivation.filters:
        parts = [
            combine_all(evaluate_values(table, column, values) for column, values in where.items())
            for where in derivation.filters
        ]
        values = combine_any(parts) if derivation.any else combine_all(parts)
    elif derivation.unit:
        values = compute_time_difference(table, derivation)
        if derivation.absolute_difference:
            values = np.abs(values)
    else:
        values = _compute_arithmetic(table, name, derivation)
    return DerivedNumberColumn(values, table.get_column(derivation.operands[0]))


def _compute_arithmetic(table: Table, name: str, derivation: Derivation) -> FloatArray:
    operands = [table.parse_numbers(column) for column in derivation.operands]
    hint = "Correct the cell, or exclude such rows under `data.exclude`."
    if derivation.ratio:
        message = f"makes the derived column {name} a division by zero."
        table.add_cell_errors(operands[1] == 0, derivation.ratio[1], message, hint)
    if derivation.log:
        message = f"is not positive, so the logarithm in the derived column {name} does not exist."
        table.add_cell_errors(operands[0] <= 0, derivation.log, message, hint)
    with np.errstate(all="ignore"):
        values = _ARITHMETIC[derivation.operation](operands)
    infinite_mask = np.isinf(values)
    if infinite_mask.any():
        message = f"gives the derived column {name} a value that is not finite."
        table.add_cell_errors(infinite_mask, derivation.operands[-1], message, hint)
        values = np.where(infinite_mask, np.nan, values)
    return values


def _map_values(table: Table, name: str, value_map: ValueMap, missing_labels: Sequence[str]) -> Column:
    codes = table.parse_labels(value_map.column, list(value_map.values))
    message = f"is not among the values that the derived column {name} maps."
    table.add_cell_errors(codes == UNLISTED, value_map.column, message, "Correct the cell, or list it under `values`.")
    missing_keys = set(map(normalize_label, missing_labels))
    labels = ["" if normalize_label(label) in missing_keys else label for label in value_map.values.values()]
    cells = build_cells([*labels, ""]).take(to_arrow(np.where(codes < 0, len(labels), codes)))
    source = table.get_column(value_map.column)
    # The plan's decimal point holds whatever the file's decimal mark is.
    return DerivedColumn(cells, source.role, source.get_location, ColumnMetadata(np.ones(len(codes), np.bool_)))


def _coalesce_columns(table: Table, columns: Sequence[str]) -> Column:
    row_indices = table.take_rows(np.arange(len(table.select_all_rows())))
    value_labels: dict[str, str] = {}
    sides = []
    for column in columns:
        source, present_mask = table.get_column(column), table.parse_labels(column, ()) != MISSING
        if isinstance(source, DerivedNumberColumn):
            typed_metadata = ColumnMetadata(np.ones(len(source.values), np.bool_))
            source = Column(source.cells, source.role, source.get_location, typed_metadata)
        if any(value_labels.setdefault(code, label) != label for code, label in source.metadata.value_labels.items()):
            message = "is in a column whose value labels differ from those of the column that it is coalesced with."
            table.add_cell_errors(present_mask, column, message, "Recode each column with `map` first.")
        sides.append((source, np.where(present_mask, row_indices, NO_ROW)))
    merged = merge_columns(sides, [(sides[0][0], row_indices)])
    return DerivedColumn(merged.cells, merged.role, merged.get_location, replace(merged.metadata, missing_values=()))
