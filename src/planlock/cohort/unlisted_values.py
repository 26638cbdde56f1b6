"""Refuse the cells that a plan would give a meaning without listing them.

`{oedema: [yes]}` counts any other cell as not meeting it. That is safe only while the other cells hold one label.
"""

from collections.abc import Mapping, Sequence

import numpy as np

from planlock.cohort.columns import get_required_columns, list_shared_columns
from planlock.protocol.column_uses import expand_derived_columns
from planlock.protocol.column_values import (
    OpenUse,
    get_complement_labels,
    is_unlisted_label_allowed,
    iter_open_uses,
    list_known_value_sets,
)
from planlock.protocol.conditions import Condition, list_named_labels, parse_planned_number
from planlock.protocol.plan import Plan
from planlock.protocol.scalars import normalize_label
from planlock.rows.columns import parse_labels_without_errors, read_label_codes
from planlock.rows.context import LoadContext
from planlock.rows.identifiers import PLACEHOLDERS
from planlock.stats.statistic import BoolArray
from planlock.tables.cells.arrays import encode_dictionary, filter_cells
from planlock.tables.conditions import evaluate_filter, match_values
from planlock.tables.table import UNLISTED, Table

_ALL_PLACEHOLDERS = sorted(PLACEHOLDERS)
# Among measurements, -1 is a value.
_TEXT_PLACEHOLDERS = [label for label in _ALL_PLACEHOLDERS if parse_planned_number(label) is None]


def validate_declared_levels(table: Table, plan: Plan) -> None:
    """Record each cell outside `data.levels`, unless its row is validly excluded."""
    for view in (table, table.select_label_columns()) if list_shared_columns(plan) else (table,):
        invalid_masks = {
            normalize_label(column): parse_labels_without_errors(view, column, levels) == UNLISTED
            for column, levels in plan.data.levels.items()
        }
        if any(mask.any() for mask in invalid_masks.values()):
            rows = view.select_rows(~_find_validly_excluded_rows(table, plan, invalid_masks))
            for column, levels in plan.data.levels.items():
                hint = f"Correct the cell, or list the value under `data.levels.{column}` or `data.missing`."
                read_label_codes(rows, column, levels, hint)


def _find_validly_excluded_rows(table: Table, plan: Plan, invalid_masks: Mapping[str, BoolArray]) -> BoolArray:
    """Return the mask of rows that an exclusion removes without reading an invalid cell, as `not: [good]` may."""
    excluded_mask = np.zeros(len(table), np.bool_)
    for exclusion in plan.data.exclude:
        match_mask = evaluate_filter(table, exclusion.where) == 1
        for key in map(normalize_label, expand_derived_columns(plan.data, exclusion.where)):
            if key in invalid_masks:
                match_mask &= ~invalid_masks[key]
        excluded_mask |= match_mask
    return excluded_mask


def validate_open_uses(context: LoadContext, whole_plan: Plan) -> None:
    """Record the included rows' unlisted labels that are ambiguous. Any view of `whole_plan` may name a label."""
    plan = context.plan
    read_keys = set(map(normalize_label, expand_derived_columns(plan.data, get_required_columns(plan))))
    for use in iter_open_uses(plan):
        if use.path[:2] == ("data", "derive") and normalize_label(str(use.path[2])) not in read_keys:
            continue
        table, naming_plan = context.table, whole_plan
        # A shared name means the reference in the label file, and a model's output in the data file.
        if use.column in list_shared_columns(plan) and use.path[0] == "reference":
            table, naming_plan = table.select_label_columns(), whole_plan.model_copy(update={"models": {}})
        elif use.column in list_shared_columns(plan):
            naming_plan = whole_plan.model_copy(update={"reference": None, "references": {}})
        _validate_open_use(table, naming_plan, use)


def _validate_open_use(table: Table, plan: Plan, use: OpenUse) -> None:
    column = use.column
    unlisted_mask = _find_unlisted_cells(table, plan, column)
    if not unlisted_mask.any():
        return
    hint = "If it means no value, list it under `data.missing`. Otherwise list every value under `data.levels`."
    if use.labels:
        hint += " The levels that the condition does not list then all count alike."
    placeholders = _ALL_PLACEHOLDERS if use.labels else _TEXT_PLACEHOLDERS
    placeholder_mask = unlisted_mask & (parse_labels_without_errors(table, column, placeholders) >= 0)
    message = f"is a usual spelling of no value, and {use.description} would count it as a value."
    table.add_cell_errors(placeholder_mask, column, message, hint)
    unlisted_mask &= ~placeholder_mask
    if not (use.labels and unlisted_mask.any()):
        return
    if not is_unlisted_label_allowed(plan, use):
        message = f"is not among the values that the plan lists, so its meaning for {use.description} is unknown."
        table.add_cell_errors(unlisted_mask, column, message, hint)
        return

    row_index = _find_complement_row(table, use, unlisted_mask)
    label = table.get_cells(column)[row_index].as_py()
    unlisted_mask &= parse_labels_without_errors(table, column, [*use.labels, label]) == UNLISTED
    if all(parse_planned_number(text) is not None for text in (*use.labels, label)):
        hint += " For a measurement, write a comparison such as `{above: 0}`."
    message = (
        f"and {table.quote_cell(column, row_index) or 'another value'} are both unlisted, "
        f"and {use.description} would count them alike."
    )
    table.add_cell_errors(unlisted_mask, column, message, hint)


def _find_unlisted_cells(table: Table, plan: Plan, column: str) -> BoolArray:
    """Return the mask of the cells that are not missing, and that no list or comparison of `plan` matches."""
    value_sets = list_known_value_sets(plan, column)
    label_lists: list[Sequence[str]] = [list_named_labels(values) for values in value_sets] or [()]
    unlisted_mask = np.ones(len(table), np.bool_)
    for labels in label_lists:
        unlisted_mask &= parse_labels_without_errors(table, column, labels) == UNLISTED
    for values in value_sets:
        if isinstance(values, Condition) and values.is_numeric and unlisted_mask.any():
            unlisted_mask &= ~match_values(table, column, values)
    return unlisted_mask


def _find_complement_row(table: Table, use: OpenUse, unlisted_mask: BoolArray) -> int:
    """Return a row of the unlisted label that is most likely meant: `no` for `yes`, or else the most frequent."""
    texts, indices = encode_dictionary(filter_cells(table.get_cells(use.column), unlisted_mask))
    counts, complement_labels = np.bincount(indices), get_complement_labels(use)
    text_index = min(
        range(len(texts)),
        key=lambda index: (normalize_label(texts[index]) not in complement_labels, -counts[index], texts[index]),
    )
    return int(np.flatnonzero(unlisted_mask)[np.argmax(indices == text_index)])
