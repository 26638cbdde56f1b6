"""Column readers that the driver and the designs share. Each records its errors on the table and raises none."""

from collections.abc import Mapping, Sequence

import numpy as np

from planlock.catalogue.specs import UNBOUNDED
from planlock.protocol.conditions import Condition, ValueSet, format_values, list_named_labels
from planlock.protocol.wording import format_list
from planlock.rows.rows import ColumnValues
from planlock.stats.statistic import BoolArray, IndexArray
from planlock.tables.conditions import evaluate_filter, evaluate_values, match_values, record_undecided_rows
from planlock.tables.table import MISSING, UNLISTED, Table

PROBABILITY_BOUNDS = (0.0, 1.0)
_MAX_QUOTED_LABEL_COUNT = 12
_UNLISTED_HINT = "Correct the cell, or list the value in the plan."


def match_filter(table: Table, where: Mapping[str, ValueSet], description: str) -> BoolArray:
    """Return the mask of rows that match in every column of `where`. An undecided row is an error of `description`."""
    matches = evaluate_filter(table, where)
    record_undecided_rows(table, where, np.isnan(matches), description)
    return np.asarray(matches == 1)


def parse_labels_without_errors(table: Table, column: str, labels: Sequence[str]) -> IndexArray:
    """As `Table.parse_labels`, for cells that need not be valid. It also marks no cell for redaction."""
    codes, _ = table.read_without_errors(lambda rows: rows.parse_labels(column, labels))
    return codes


def read_label_codes(table: Table, column: str, labels: Sequence[str], hint: str = _UNLISTED_HINT) -> IndexArray:
    """Return each cell's index in `labels`, or `MISSING`. Any other cell is an error."""
    codes = table.parse_labels(column, labels)
    expected = format_list(labels[:_MAX_QUOTED_LABEL_COUNT])
    if len(labels) > _MAX_QUOTED_LABEL_COUNT:
        expected += ", …"
    message = f"is not among the values that the plan lists ({expected})."
    table.add_cell_errors(codes == UNLISTED, column, message, hint)
    return codes


def read_binary_labels(
    table: Table, column: str, positive: ValueSet, negative: ValueSet, indeterminate: ValueSet = ()
) -> ColumnValues:
    """Return 1 for a `positive` label, 0 for a `negative` label and NaN for any other cell."""
    if isinstance(positive, Condition) or isinstance(negative, Condition) or isinstance(indeterminate, Condition):
        return _read_binary_conditions(table, column, positive, negative, indeterminate)
    codes = read_label_codes(table, column, [*positive, *negative, *indeterminate])
    # `UNLISTED` and `MISSING` are negative, so they index the two extra entries at the end.
    value_by_code = np.repeat([1.0, 0.0, np.nan], [len(positive), len(negative), len(indeterminate) + 2])
    return ColumnValues(value_by_code[codes], codes >= len(positive) + len(negative))


def _read_binary_conditions(
    table: Table, column: str, positive: ValueSet, negative: ValueSet, indeterminate: ValueSet
) -> ColumnValues:
    """`indeterminate` takes precedence. An empty `negative` stands for every value that fails `positive`."""
    indeterminate_mask = match_values(table, column, indeterminate)
    rows, labels = table.select_rows(~indeterminate_mask), list_named_labels(positive, negative)
    outcomes = evaluate_values(rows, column, positive, labels)
    if negative:
        positive_mask, negative_mask = outcomes == 1, evaluate_values(rows, column, negative, labels) == 1
        present_mask = rows.parse_labels(column, ()) != MISSING
        first, second = format_values(positive), format_values(negative)
        hint = "Correct the cell, or make the plan give each value one meaning."
        rows.add_cell_errors(positive_mask & negative_mask, column, f"is both {first} and {second}.", hint)
        unmatched_mask = present_mask & ~positive_mask & ~negative_mask
        rows.add_cell_errors(unmatched_mask, column, f"is neither {first} nor {second}.", hint)
        outcomes = np.where(positive_mask | negative_mask, positive_mask, np.nan)
    values = np.full(len(table), np.nan)
    values[~indeterminate_mask] = outcomes
    return ColumnValues(values, indeterminate_mask)


def read_numbers(
    table: Table, column: str, bounds: tuple[float, float] = UNBOUNDED, indeterminate: ValueSet = ()
) -> ColumnValues:
    """Return finite numbers within `bounds`, and NaN for a missing cell or an `indeterminate` label."""
    if isinstance(indeterminate, Condition):
        indeterminate_mask = match_values(table, column, indeterminate)
        values = np.full(len(table), np.nan)
        values[~indeterminate_mask] = table.select_rows(~indeterminate_mask).parse_numbers(column, bounds)
        return ColumnValues(values, indeterminate_mask)
    values = table.parse_numbers(column, bounds, indeterminate)
    if not indeterminate:
        return ColumnValues.from_values(values)
    return ColumnValues(values, table.parse_labels(column, indeterminate) >= 0)


def compute_panel_majority(votes: Sequence[ColumnValues]) -> ColumnValues:
    """Return the label of more than half of the whole panel. A row with votes but no majority is indeterminate."""
    if len(votes) == 1:
        return votes[0]
    majority = np.full(len(votes[0].values), np.nan)
    for vote in votes:
        agreeing_count = sum(other.values == vote.values for other in votes)
        majority = np.where(2 * agreeing_count > len(votes), vote.values, majority)
    has_vote = ~np.logical_and.reduce([vote.missing for vote in votes])
    return ColumnValues(majority, has_vote & np.isnan(majority))
