"""Read a test set and apply every check to it."""

from typing import NamedTuple

import numpy as np

from planlock.cohort.accounting import ANALYSED, apply_planned_exclusions
from planlock.cohort.columns import get_required_columns, list_shared_columns
from planlock.cohort.filters import iter_unmatched_value_notes, validate_filter_values
from planlock.cohort.load import load_rows, validate_rows
from planlock.cohort.quality_checks import (
    iter_empty_column_notes,
    iter_leading_zero_notes,
    validate_no_repeated_export,
    validate_no_summary_rows,
)
from planlock.cohort.subgroups import load_subgroups
from planlock.cohort.unlisted_values import validate_declared_levels, validate_open_uses
from planlock.designs.registry import get_layout
from planlock.protocol.plan import Plan
from planlock.protocol.views import list_views
from planlock.rows.context import LoadContext
from planlock.rows.identifiers import read_identifier_codes
from planlock.rows.reading_changes import RowReadingChange
from planlock.rows.rows import Rows
from planlock.stats.statistic import BoolArray, IndexArray
from planlock.tables.derived.table import read_table_with_derived_columns
from planlock.tables.source import DataFiles
from planlock.tables.table import Table


class ValidatedRows(NamedTuple):
    """In file order. `rows` are those that the planned exclusions leave; the arrays cover every row that was read."""

    plan: Plan
    """The plan of one view."""
    rows: Rows
    exclusion_step: IndexArray
    subject: IndexArray
    arm_masks: dict[str, BoolArray]
    notes: list[str]


def load_validated_views(files: DataFiles, plan: Plan, dask: str | None = None) -> list[ValidatedRows]:
    """Parse `files` once and apply each view of `plan`. `dask` is the address of a cluster that scores any masks."""
    table = read_table_with_derived_columns(files, plan, get_required_columns(plan), list_shared_columns(plan))
    primary, *others = (apply_plan_to_table(table, files, view.plan, plan, dask) for view in list_views(plan))
    notes = dict.fromkeys(note for validated in (primary, *others) for note in validated.notes)
    return [primary._replace(notes=list(notes)), *(validated._replace(notes=[]) for validated in others)]


def apply_plan_to_table(
    table: Table, files: DataFiles, plan: Plan, whole_plan: Plan, dask: str | None = None
) -> ValidatedRows:
    """Return the typed rows of `table` under `plan`, a view of `whole_plan`. Raise `DataError` if any is invalid."""
    validate_declared_levels(table, plan)
    exclusion_step = apply_planned_exclusions(table, plan)
    included_mask = exclusion_step == ANALYSED
    subject = _read_subjects(table, plan, included_mask)
    context = LoadContext(
        plan=plan, files=files, full_table=table, subject=subject, included_mask=included_mask, dask=dask
    )
    validate_filter_values(context)
    subgroups = load_subgroups(context.table, plan)
    rows = load_rows(context, subgroups)
    validate_open_uses(context, whole_plan)
    validate_rows(context, rows)
    if not (plan.data.id or plan.data.cluster):
        validate_no_repeated_export(context.table, rows, get_required_columns(plan)[0])
    table.raise_if_errors()

    notes = [*iter_empty_column_notes(rows, plan, str(files.path)), *iter_leading_zero_notes(table, plan)]
    layout_loader = get_layout(plan).loader()
    layout_loader.validate_completeness(context)
    table.raise_if_errors()
    notes += [*iter_unmatched_value_notes(table, plan), *subgroups.notes]
    return ValidatedRows(plan, rows, exclusion_step, subject, layout_loader.get_flow_masks(context), notes)


def _read_subjects(table: Table, plan: Plan, included_mask: BoolArray) -> IndexArray:
    """Return the subject code of every row. `data.id` must be unique among the rows in `included_mask`."""
    data = plan.data
    for column in filter(None, (data.id, data.cluster)):
        validate_no_summary_rows(table, column, included_mask)
    if table.row_label_column is not None:
        validate_no_summary_rows(table, table.row_label_column, included_mask)
    row_ids = read_identifier_codes(table, data.id) if data.id else np.arange(len(table))
    id_count = row_ids.max() + 1
    if data.id and id_count < len(row_ids):
        # REDCap repeats the record's id in each row of a repeating instrument, and the plan excludes those rows.
        duplicate_mask = included_mask & (np.bincount(row_ids[included_mask], minlength=id_count)[row_ids] > 1)
        if not duplicate_mask.any():
            table.record_reading_change(RowReadingChange.EXCLUDED_ROW)
        hint = (
            "Remove the copy." if data.cluster else "Remove the copy or, if a subject has several rows, use `cluster`."
        )
        table.add_cell_errors(duplicate_mask, data.id, "is in more than one row.", hint)
    return read_identifier_codes(table, data.cluster) if data.cluster else row_ids
