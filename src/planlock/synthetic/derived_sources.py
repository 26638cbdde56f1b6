"""Write the source columns from which each derived column gets the cells that were drawn for it.

A source that is already written keeps its cells. If every source is, the derived column follows them instead.
"""

from datetime import UTC, datetime, timedelta

import numpy as np

from planlock.protocol.conditions import matches_label, parse_planned_number
from planlock.protocol.derivation import SECONDS_PER_UNIT, Derivation, ValueMap
from planlock.stats.statistic import BoolArray, FloatArray
from planlock.synthetic.table import Cells, SyntheticTable

_FIRST_TIME = datetime(2025, 1, 1, tzinfo=UTC)
_SECONDS_PER_YEAR = SECONDS_PER_UNIT["years"]
# Enough digits for a value that was drawn exactly at a threshold to stay there.
_DIGIT_COUNT = 14
_FLOAT_DIGIT_COUNT = 17
_MAX_EXPONENT = 500


def write_source_columns(table: SyntheticTable, *, include_undrawn: bool) -> None:
    """Write the sources of the derived columns that have cells or, with `include_undrawn`, of all of them."""
    for name, derivation in reversed(table.plan.data.derive.items()):
        if include_undrawn and not table.has_column(name):
            table.set_column(name, _draw_any_cells(table, name))
        free_columns = [column for column in derivation.operands if not table.has_column(column)]
        if not (table.has_column(name) and free_columns):
            continue
        target = table.get_column(name)
        if derivation.map:
            _write_map_source(table, derivation.map, target)
        elif derivation.coalesce:
            for column in free_columns:
                table.set_column(column, target)
        elif derivation.filters:
            _write_logical_sources(table, derivation, free_columns, _parse_cells(target) == 1)
        elif derivation.unit:
            _write_time_sources(table, derivation, _parse_cells(target) * SECONDS_PER_UNIT[derivation.unit])
        else:
            _write_numeric_sources(table, derivation, free_columns, _parse_cells(target))


def _parse_cells(cells: Cells) -> FloatArray:
    """Return NaN for a cell that is not a number."""
    return np.array([parse_planned_number(cell) for cell in cells], np.float64)


def _draw_any_cells(table: SyntheticTable, column: str) -> Cells:
    """Return a positive number, or an allowed value, for each subject."""
    return table.format_numbers(column, np.round(40 + 20 * table.draw_subject_uniforms(), 1))


def _write_map_source(table: SyntheticTable, value_map: ValueMap, target: Cells) -> None:
    new_labels, codes = np.unique(target, return_inverse=True)
    old_labels = [
        [old for old, new in value_map.values.items() if matches_label([new], label)] or list(value_map.values)
        for label in new_labels
    ]
    table.set_column(value_map.column, table.draw_labels(value_map.column, codes, old_labels))


def _evaluate_parts(derivation: Derivation, cells_by_column: dict[str, Cells]) -> BoolArray:
    parts = []
    for where in derivation.filters:
        masks = []
        for column, values in where.items():
            labels, indices = np.unique(cells_by_column[column], return_inverse=True)
            masks.append(np.array([bool(label) and matches_label(values, label) for label in labels])[indices])
        parts.append(np.all(masks, axis=0))
    return np.asarray(np.any(parts, axis=0) if derivation.any else np.all(parts, axis=0))


def _write_logical_sources(
    table: SyntheticTable, derivation: Derivation, free_columns: list[str], target: BoolArray
) -> None:
    """Draw the free columns at random, then redraw the rows that miss `target` from the values that favour it."""
    cells = {column: table.get_column(column) for column in derivation.operands if column not in free_columns}
    favourable_cells = {}
    for column in free_columns:
        labels = table.get_column_labels(column)
        examples = [label for label in labels.examples if label not in labels.rare] or labels.examples
        value_sets = [where[column] for where in derivation.filters if column in where]
        match_counts = {label: sum(matches_label(values, label) for values in value_sets) for label in examples}
        extreme_labels = [
            [label for label, count in match_counts.items() if count == extreme(match_counts.values())]
            for extreme in (min, max)
        ]
        cells[column] = table.choose_values(dict.fromkeys(examples, 1))
        favourable_cells[column] = table.draw_labels(column, target.astype(np.intp), extreme_labels)
    miss_mask = _evaluate_parts(derivation, cells) != target
    for column in free_columns:
        table.set_column(column, np.where(miss_mask, favourable_cells[column], cells[column]))


def _write_time_sources(table: SyntheticTable, derivation: Derivation, target_seconds: FloatArray) -> None:
    def write_times(column: str, seconds: FloatArray) -> None:
        times = (_FIRST_TIME + timedelta(seconds=value) for value in np.nan_to_num(seconds).tolist())
        table.set_column(column, np.where(np.isnan(seconds), "", [time.isoformat() for time in times]))

    def read_times(column: str) -> FloatArray:
        times = (datetime.fromisoformat(cell) if cell else _FIRST_TIME for cell in table.get_column(column))
        return np.array([(time - _FIRST_TIME).total_seconds() for time in times])

    end, start = derivation.operands
    if table.has_column(end):
        write_times(start, read_times(end) - target_seconds)
        return
    write_times(start, np.round(table.draw_subject_uniforms() * _SECONDS_PER_YEAR))
    write_times(end, read_times(start) + target_seconds)


def _write_numeric_sources(
    table: SyntheticTable, derivation: Derivation, free_columns: list[str], target: FloatArray
) -> None:
    """Draw all free columns but one, and solve for that one."""
    operation = derivation.operation
    solved_column = min(free_columns, key=lambda column: bool(table.get_allowed_values(column)))
    for column in free_columns:
        if column == solved_column:
            continue
        if operation in ("maximum", "minimum", "mean"):
            table.set_column(column, table.format_numbers(column, target, _DIGIT_COUNT))
        else:
            table.set_column(column, _draw_any_cells(table, column))
    others = [_parse_cells(table.get_column(column)) for column in derivation.operands if column != solved_column]
    other_sum, is_first = sum(others, np.zeros(len(target))), solved_column == derivation.operands[0]
    match operation:
        case "difference" | "absolute_difference":
            solution = other_sum + target if is_first else other_sum - target
        case "ratio" if is_first:
            solution = other_sum * target
        case "ratio":
            solution = np.divide(other_sum, target, out=np.ones(len(target)), where=(target != 0) & (other_sum != 0))
        case "sum":
            solution = target - other_sum
        case "mean":
            solution = target * len(derivation.operands) - other_sum
        case "log":
            solution = np.exp(np.clip(target, -_MAX_EXPONENT, _MAX_EXPONENT))
        case _:
            solution = target
    digit_count = _FLOAT_DIGIT_COUNT if derivation.log else _DIGIT_COUNT
    table.set_column(solved_column, table.format_numbers(solved_column, solution, digit_count))
