"""Validate the values of `data.exclude` and of each endpoint's `where` against the cells of their columns.

A filter column may hold values that the plan does not list, so a misspelling on either side selects no row. A cell
that looks like a listed value is therefore an error, unless the plan lists that cell somewhere for the same column.
"""

import re
from collections.abc import Collection, Iterator, Mapping, Sequence
from typing import NamedTuple

import numpy as np

from planlock.cohort.near_misses import is_near_miss
from planlock.protocol.column_uses import RowFilter, find_derivation, iter_column_partitions, iter_row_filters
from planlock.protocol.conditions import Condition, list_named_labels
from planlock.protocol.plan import Plan
from planlock.protocol.scalars import FALSE_WORDS, TRUE_WORDS, normalize_label
from planlock.rows.columns import parse_labels_without_errors
from planlock.rows.context import LoadContext
from planlock.rows.errors import RowErrors
from planlock.rows.reading_changes import RowReadingChange
from planlock.stats.statistic import BoolArray, FloatArray
from planlock.tables.cells.arrays import Cells, build_cells, compute_lengths, filter_cells, match_pattern, to_numpy
from planlock.tables.cells.numbers import parse_numbers
from planlock.tables.cells.ranges import parse_number_range
from planlock.tables.table import UNLISTED, Table
from planlock.text import quote_for_message

_STARTS_WITH_OPERATOR = "^([<>≤≥≠=]|!=)"
_SPELLING_HINT = (
    "If it means the same, correct the cell or add it to that list. If not, list every value of this column "
    "under `data.levels`."
)
_COMPARISON_HINT = "Write a condition, such as `{at_least: 65}`, or list each value."


class _Filter(NamedTuple):
    description: str
    where: Mapping[str, Sequence[str]]
    """The labels that are listed, or that a condition has under `not`."""
    is_exclusion: bool
    negated_columns: Collection[str] = ()


def _list_filters(table: Table, plan: Plan) -> list[_Filter]:
    """Return the filters on the columns of `table`, and each outcome that `not` defines."""
    row_filters = list(iter_row_filters(plan))
    for partition in iter_column_partitions(plan):
        for key, values in partition.values_by_key.items():
            if isinstance(values, Condition):
                row_filters.append(RowFilter(partition.path, f"`{key}`", {partition.column: values}))
    filters = []
    for _, description, where, is_exclusion in row_filters:
        if all(map(table.has_column, where)):
            labels = {
                column: list_named_labels(values) for column, values in where.items() if list_named_labels(values)
            }
            negated_columns = [column for column in labels if isinstance(where[column], Condition)]
            filters.append(_Filter(description, labels, is_exclusion, negated_columns))
    return filters


def iter_unmatched_value_notes(table: Table, plan: Plan) -> Iterator[str]:
    """Yield a note for each value of an exclusion or a `where` that no row of `table` holds."""
    for row_filter in iter_row_filters(plan):
        # A derived column may define the reference, on which a check of the data reports nothing.
        if row_filter.defines_column:
            continue
        for column, values in row_filter.where.items():
            labels = list_named_labels(values)
            codes = parse_labels_without_errors(table, column, labels)
            for code, label in enumerate(labels):
                if not (codes == code).any():
                    yield f"No row holds “{label}” in column {column}, which {row_filter.description} lists."


def validate_filter_values(context: LoadContext) -> None:
    """Record each included row that a filter would select if its near misses were matches."""
    table = context.table
    for row_filter in _list_filters(table, context.plan):
        mismatches = {column: list(_iter_mismatches(context, row_filter, column)) for column in row_filter.where}
        affected_mask = np.ones(len(table), np.bool_)
        for column, values in row_filter.where.items():
            if column not in row_filter.negated_columns:
                listed_mask = table.parse_labels(column, values) >= 0
                affected_mask &= np.logical_or.reduce(
                    [listed_mask, *(mismatch.row_mask for mismatch in mismatches[column])]
                )
        for column, column_mismatches in mismatches.items():
            for row_mask, message, hint in column_mismatches:
                if (row_mask & affected_mask).any():
                    table.record_reading_change(RowReadingChange.FILTER_NEAR_MISS)
                    table.add_cell_errors(row_mask & affected_mask, column, message, hint)


def _iter_mismatches(context: LoadContext, row_filter: _Filter, column: str) -> Iterator[RowErrors]:
    table, values = context.table, row_filter.where[column]
    unlisted_mask = table.parse_labels(column, values) == UNLISTED
    derivation = find_derivation(context.plan.data, column)
    # The plan's rules have validated the values of any other derived column.
    if not unlisted_mask.any() or (derivation and not derivation.coalesce):
        return
    encoded = table.get_cells(column).dictionary_encode()
    cells, cell_indices = encoded.dictionary, to_numpy(encoded.indices)
    numbers = parse_numbers(cells).values
    undeclared_mask = unlisted_mask.copy()
    for declared_values in _iter_declared_values(context.plan, column):
        undeclared_mask &= table.parse_labels(column, declared_values) == UNLISTED
    all_codes = parse_labels_without_errors(context.full_table, column, values)

    for code, value in enumerate(values):
        is_value_present = bool((all_codes == code).any())
        source = f"{quote_for_message(value)}, which {row_filter.description} lists"
        comparison_mask = _find_compared_cells(value, cells, numbers, is_value_present)
        message = f"is not compared with {source}: a listed value is matched as text."
        yield RowErrors(comparison_mask[cell_indices] & undeclared_mask, message, _COMPARISON_HINT)

        similar_mask = _find_similar_numbers(value, numbers, is_value_present)
        similar_mask |= _find_boolean_codes(value, cells, numbers, has_match=bool((all_codes >= 0).any()))
        text_mask = np.isnan(numbers)
        similar_mask[text_mask] |= np.array(
            [
                is_near_miss(value, cell, is_value_present=is_value_present, match_extensions=row_filter.is_exclusion)
                for cell in filter_cells(cells, text_mask).to_pylist()
            ],
            np.bool_,
        )
        message = f"resembles {source}, but does not match it."
        yield RowErrors(similar_mask[cell_indices] & undeclared_mask, message, _SPELLING_HINT)


def _iter_declared_values(plan: Plan, column: str) -> Iterator[Sequence[str]]:
    """Yield each list of labels that `plan` gives for `column`."""
    for row_filter in iter_row_filters(plan):
        yield list_named_labels(row_filter.where.get(column, ()))
    for partition in iter_column_partitions(plan):
        value_sets = partition.values_by_key.values()
        if partition.column == column and any(isinstance(values, Condition) for values in value_sets):
            yield list_named_labels(*value_sets)
    for subgroup in plan.subgroups.values():
        yield from (grouping.levels for grouping in subgroup.groupings if grouping.column == column)
    yield from (levels for name, levels in plan.data.levels.items() if normalize_label(name) == normalize_label(column))
    if plan.arms and plan.arms.column == column:
        yield plan.arms.names


def _find_compared_cells(value: str, cells: Cells, numbers: FloatArray, is_value_present: bool) -> BoolArray:
    """Return the mask of distinct `cells` that `value` would select if it were evaluated as a comparison."""
    has_operator = bool(re.match(_STARTS_WITH_OPERATOR, value))
    if number_range := parse_number_range(value):
        # A grade such as `3+` or `1-2` is a label of its own if some row holds it.
        if has_operator or not is_value_present:
            return number_range.contains_values(numbers)
    elif has_operator and not match_pattern(cells, _STARTS_WITH_OPERATOR).any():
        return np.ones(len(cells), np.bool_)
    return np.zeros(len(cells), np.bool_)


def _find_similar_numbers(value: str, numbers: FloatArray, is_value_present: bool) -> BoolArray:
    """Return the mask of `numbers` that equal `value` in another notation, as `01` does `1`, if no row holds it."""
    if is_value_present:
        return np.zeros(len(numbers), np.bool_)
    return np.asarray(numbers == parse_numbers(build_cells([value])).values[0])


def _find_boolean_codes(value: str, cells: Cells, numbers: FloatArray, *, has_match: bool) -> BoolArray:
    """Return the mask of distinct `cells` that encode the boolean `value` as a digit, a word, or T and F."""
    true_labels, false_labels = TRUE_WORDS | {"1", "t"}, FALSE_WORDS | {"0", "f"}
    key = normalize_label(value)
    if key not in true_labels | false_labels:
        return np.zeros(len(cells), np.bool_)
    true_mask = (numbers == 1) | match_pattern(cells, f"(?i)^({'|'.join(true_labels)}|x)$")
    false_mask = (numbers == 0) | match_pattern(cells, f"(?i)^({'|'.join(false_labels)})$")
    empty_mask = (compute_lengths(cells) == 0) | match_pattern(cells, "(?i)^(na|n/a|nan|null|unknown)$")
    if (true_mask | false_mask | empty_mask).all():
        return np.asarray(true_mask if key in true_labels else false_mask)
    numeric_mask = ~np.isnan(numbers)
    if key in TRUE_WORDS | FALSE_WORDS and not has_match and (numeric_mask | empty_mask).all():
        # The column has other codes, such as 1 and 2, and any of them could mean `value`.
        return numeric_mask
    return np.zeros(len(cells), np.bool_)
