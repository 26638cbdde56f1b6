"""Evaluate conditions in three-valued logic: 1 is true, 0 is false and NaN is undecided."""

from collections.abc import Iterable, Mapping, Sequence
from functools import partial, reduce
from typing import NamedTuple

import numpy as np

from planlock.catalogue.specs import UNBOUNDED
from planlock.protocol.conditions import Condition, ValueSet, format_values, list_named_labels, parse_planned_number
from planlock.tables.cells.arrays import BoolArray, FloatArray
from planlock.tables.cells.labels import MISSING
from planlock.tables.cells.ranges import parse_number_range
from planlock.tables.table import Table


class CensoredNumbers(NamedTuple):
    """The bounds of each row's value. They are equal unless the value is censored, and NaN if it is missing."""

    lower: FloatArray
    upper: FloatArray
    is_censored: bool


def read_censored_numbers(table: Table, column: str, labels: Sequence[str] = ()) -> CensoredNumbers:
    """Read numbers, and one-sided limits such as the `>89` of a de-identified age. Any of `labels` gives NaN."""
    ranges = {text: parse_number_range(text) for text in table.list_non_numeric_texts(column, labels)}
    limits = {text: number_range for text, number_range in ranges.items() if number_range and number_range.is_one_sided}
    values = table.parse_numbers(column, UNBOUNDED, [*labels, *limits])
    if not limits:
        return CensoredNumbers(values, values, is_censored=False)

    limit_bounds = np.array(list(limits.values()))
    exact_values = values[~np.isnan(values)]
    if len(exact_values) and (exact_values == np.floor(exact_values)).all():
        # In a column of completed years, `>89` is at least 90.
        limit_bounds[:, 0] = np.ceil(limit_bounds[:, 0])
    codes = table.parse_labels(column, list(limits))
    lower, upper = (np.where(codes >= 0, bound[np.maximum(codes, 0)], values) for bound in limit_bounds.T)
    return CensoredNumbers(lower, upper, is_censored=True)


def evaluate_values(table: Table, column: str, values: ValueSet, other_labels: Sequence[str] = ()) -> FloatArray:
    """Return whether each cell of `column` is in `values`. A missing cell is undecided, unless `missing` is set.

    In a numeric comparison, a cell that is not a number is an error, unless it is under `not` or in `other_labels`.
    """
    codes = table.parse_labels(column, list_named_labels(values))
    missing_mask = codes == MISSING
    if not isinstance(values, Condition):
        return np.where(missing_mask, np.nan, codes >= 0)
    if values.missing:
        return np.asarray(missing_mask, np.float64)
    true_mask = codes < 0
    if values.is_numeric:
        text_labels = [
            label for label in list_named_labels(values, other_labels) if parse_planned_number(label) is None
        ]
        true_mask &= _compare_numbers(table, column, values, text_labels)
    return np.where(missing_mask, np.nan if values.missing is None else 0.0, true_mask)


def match_values(table: Table, column: str, values: ValueSet) -> BoolArray:
    """Return the mask of the cells that are in `values`. A cell that cannot be compared is not, and is no error."""
    if not isinstance(values, Condition):
        return table.parse_labels(column, values) >= 0
    matches, invalid_mask = table.read_without_errors(partial(evaluate_values, column=column, values=values))
    return np.asarray((matches == 1) & ~invalid_mask)


def _compare_numbers(table: Table, column: str, condition: Condition, labels: Sequence[str]) -> BoolArray:
    lower, upper = condition.bounds
    numbers = read_censored_numbers(table, column, labels)
    within_mask = (numbers.lower >= lower) & (numbers.upper <= upper)
    if numbers.is_censored:
        overlap_mask = (numbers.upper >= lower) & (numbers.lower <= upper)
        message = f"is a limit that leaves open whether the value is {format_values(condition)}."
        table.add_cell_errors(overlap_mask & ~within_mask, column, message, "Give the value itself.")
    return within_mask


def combine_all(truth_values: Iterable[FloatArray]) -> FloatArray:
    """Return Kleene's conjunction: false if any is false, else undecided if any is undecided."""
    return reduce(lambda left, right: np.where((left == 0) | (right == 0), 0.0, left * right), truth_values)


def combine_any(truth_values: Iterable[FloatArray]) -> FloatArray:
    """Return Kleene's disjunction: true if any is true, else undecided if any is undecided."""
    return reduce(lambda left, right: np.where((left == 1) | (right == 1), 1.0, left + right), truth_values)


def evaluate_filter(table: Table, where: Mapping[str, ValueSet]) -> FloatArray:
    """Return whether each row matches `where`. A malformed cell is undecided, and no error is recorded."""
    truth_values = []
    for column, values in where.items():
        matches, invalid_mask = table.read_without_errors(partial(_match_filter_column, column=column, values=values))
        truth_values.append(np.where(invalid_mask, np.nan, matches))
    return combine_all(truth_values)


def _match_filter_column(table: Table, column: str, values: ValueSet) -> FloatArray:
    matches = evaluate_values(table, column, values)
    # A missing value is not among a filter's listed values.
    return matches if isinstance(values, Condition) else (matches == 1).astype(np.float64)


def record_undecided_rows(
    table: Table, where: Mapping[str, ValueSet], undecided_mask: BoolArray, description: str
) -> None:
    """Record why the filter `where`, which messages call `description`, is undecided in `undecided_mask`."""
    if not undecided_mask.any():
        return
    undecided_rows = table.select_rows(undecided_mask)
    for column, values in where.items():
        missing_mask = np.isnan(_match_filter_column(undecided_rows, column, values))
        hint = (
            "Fill it in, or say how such rows count: `missing: false` in the condition makes them fail it, and an "
            f"exclusion with `where: {{{column}: {{missing: true}}}}` removes them."
        )
        undecided_rows.add_cell_errors(missing_mask, column, f"leaves {description} undecided.", hint)
