"""Checks for well-formed files that are not the intended test set, and must not be bound to the plan."""

from collections.abc import Iterator
from typing import Any

import numpy as np
from numpy.typing import NDArray

from planlock.errors import DataError
from planlock.protocol.plan import Plan
from planlock.rows.reading_changes import RowReadingChange
from planlock.rows.rows import Rows
from planlock.stats.statistic import BoolArray
from planlock.tables.cells.arrays import filter_cells, match_pattern, normalize_identifiers, to_arrow
from planlock.tables.table import Table

_REPEATED_ROW_COUNT = 20
_MIN_DISTINCT_ROW_COUNT = 15
# Words that make a summary whatever follows them, as in `Average (n=220)`.
_SUMMARY_PREFIX = (
    r"(?i)^((grand |sub)?totals?|sum|mean|average|(macro |micro |weighted )?avg|median|overall|summe|gesamt|mittelwert"
    r"|moyenne)($|[ :(.±])"
)
# The other labels of pandas' `describe` and of spreadsheets. One of them alone, such as `Max`, could be a subject.
_STATISTIC_LABEL = r"(?i)^(count|sd|std|std\.? ?dev|standard deviation|iqr|min(imum)?|max(imum)?|(25|50|75)%)[.:]?$"
# `describe` has eight rows, and more with other percentiles.
_TRAILING_ROW_COUNT = 12


def iter_empty_column_notes(rows: Rows, plan: Plan, file_name: str) -> Iterator[str]:
    """Yield a note for each endpoint input that no row has.

    Raise `DataError` instead if the endpoint is primary, or if the plan has no primary endpoint.
    """
    if not len(rows):
        raise DataError(f"{file_name}: The plan excludes every row. Check the file against `data.exclude`.")
    has_primary = any(endpoint.role == "primary" for endpoint in plan.endpoints.values())
    for name, endpoint in plan.endpoints.items():
        input_descriptions = [f"an output of {model}" for model in endpoint.model_names] or ["an outcome"]
        required_columns = {"a reference": rows.truth} if plan.needs_reference(endpoint) else {}
        required_columns |= zip(input_descriptions, rows.get_inputs(plan, name), strict=True)
        for description, column in required_columns.items():
            if column.present.any():
                continue
            if endpoint.role == "primary" or not has_primary:
                raise DataError(
                    f"{file_name}: No row has {description}. Use the data in which that column is filled in."
                )
            yield f"No row has {description}, which the endpoint {name} needs."


def validate_no_summary_rows(table: Table, column: str, included_mask: BoolArray) -> None:
    """Record included rows whose cell in `column` names a statistic, in the last rows or directly below the header."""
    cells = table.get_cells(column)
    indices = np.unique(np.r_[0, max(len(cells) - _TRAILING_ROW_COUNT, 0) : len(cells)])
    end_cells = cells.take(to_arrow(indices))
    has_prefix, has_label = match_pattern(end_cells, _SUMMARY_PREFIX), match_pattern(end_cells, _STATISTIC_LABEL)
    if not has_prefix.any() and len(filter_cells(end_cells, has_label).unique()) < 2:
        return
    # A label that also occurs further up, as in a first column of `average` and `good`, is data.
    body_cells = cells[1:-_TRAILING_ROW_COUNT] if len(cells) > 2 * _TRAILING_ROW_COUNT else cells[:1]
    if match_pattern(body_cells, _SUMMARY_PREFIX if has_prefix.any() else _STATISTIC_LABEL).any():
        return
    summary_mask = np.zeros(len(cells), np.bool_)
    summary_mask[indices] = has_prefix | has_label
    is_refused = (summary_mask & included_mask).any()
    table.record_reading_change(RowReadingChange.SUMMARY_ROW if is_refused else RowReadingChange.EXCLUDED_ROW)
    hint = "Delete the rows that summarise the table."
    table.add_cell_errors(summary_mask & included_mask, column, "names a summary, not a subject.", hint)


def validate_no_repeated_export(table: Table, rows: Rows, column: str) -> None:
    """Record an error in `column` where the first rows recur, as in a file without ids that was appended to itself."""
    value_columns = (rows.truth, *rows.outputs.values(), *rows.endpoint_values.values())
    keys: list[NDArray[Any]] = [key for values in value_columns for key in values.sort_keys]
    keys += [np.nan_to_num(values) for values in rows.covariates.values()]
    distinct_first_rows = set(zip(*(key[:_REPEATED_ROW_COUNT] for key in keys), strict=True))
    if len(rows) < 2 * _REPEATED_ROW_COUNT or len(distinct_first_rows) < _MIN_DISTINCT_ROW_COUNT:
        return
    start_indices = np.arange(_REPEATED_ROW_COUNT, len(rows) - _REPEATED_ROW_COUNT + 1)
    for offset in range(_REPEATED_ROW_COUNT):
        # Arms and levels may alternate by design, so they count toward a match but not toward the distinct rows.
        for key in (*keys, rows.arm, *rows.levels.values()):
            start_indices = start_indices[key[start_indices + offset] == key[offset]]
    message = f"starts a repeat of the first {_REPEATED_ROW_COUNT} rows, as if the data had been appended twice."
    hint = "Remove the copy or, if these are other subjects, name their identifier as `data.id`."
    table.add_cell_errors(np.isin(np.arange(len(rows)), start_indices), column, message, hint)


def iter_leading_zero_notes(table: Table, plan: Plan) -> Iterator[str]:
    """Yield a note if subjects such as `007` and `7` both occur in `data.cluster`. They count as two."""
    if not plan.data.cluster:
        return
    identifiers = table.get_cells(plan.data.cluster).unique()
    similar_count = len(identifiers) - len(normalize_identifiers(identifiers).unique())
    if similar_count:
        yield (
            f"In column {plan.data.cluster}, {similar_count:,} of the identifiers differ from another only by leading "
            "zeros. They count as different subjects, so make sure that they are."
        )
