"""The line listing: every record of a test set, with the values that the analysis read from it."""

from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from planlock.cohort.accounting import ANALYSED, UNUSABLE_REASONS, find_unusable_rows, list_flow_endpoints
from planlock.cohort.cohort import build_cohort
from planlock.cohort.columns import get_required_columns, list_shared_columns
from planlock.cohort.validation import ValidatedRows, apply_plan_to_table
from planlock.designs.hooks.listing import Lister
from planlock.designs.registry import get_layout, get_model_outcome_type, list_outcome_types
from planlock.protocol.column_uses import expand_derived_columns, find_derivation
from planlock.protocol.plan import Plan
from planlock.protocol.policies import Policies
from planlock.protocol.views import View, list_views
from planlock.rows.cohort import Cohort
from planlock.rows.listing import ListingColumns, build_value_columns, decode_labels
from planlock.rows.rows import ColumnValues, Rows
from planlock.stats.statistic import IndexArray
from planlock.tables.derived.table import read_table_with_derived_columns
from planlock.tables.source import DataFiles
from planlock.tables.table import Table

# The key in `Rows.design_data` of each row's index in file order. It sorts after the keys of the designs.
_FILE_INDEX_KEY = "~file_index"


class Listing(NamedTuple):
    columns: ListingColumns
    """One element for each record, in file order."""
    child_tables: dict[str, ListingColumns]
    """By name. The column `record` refers to that of `columns`."""


class ViewNames(NamedTuple):
    column_prefix: str
    child_table_suffix: str


class _ViewColumns(NamedTuple):
    values: ListingColumns
    """For the records that the planned exclusions leave. The other fields cover every record."""
    disposition: ListingColumns
    inclusion: ListingColumns


def build_listing(files: DataFiles, plan: Plan) -> Listing:
    """Return the listing of `files` under `plan`.

    Columns describe the primary view. Another view adds, under its `column_prefix`, those in which it differs.
    """
    table = read_table_with_derived_columns(files, plan, get_required_columns(plan), list_shared_columns(plan))
    columns: ListingColumns = {"record": np.arange(1, len(table) + 1)}
    columns |= _build_source_columns(table, plan)
    child_tables: dict[str, ListingColumns] = {}
    for index, view in enumerate(list_views(plan)):
        validated, names = apply_plan_to_table(table, files, view.plan, plan), get_view_names(view, index)
        included_indices = np.flatnonzero(validated.exclusion_step == ANALYSED)
        view_columns = _build_view_columns(validated)
        columns.setdefault("subject", validated.subject + 1)
        for name, column in view_columns.values.items():
            if name not in columns or not _has_equal_values(columns[name][included_indices], column):
                columns[names.column_prefix + name] = _expand_column(column, included_indices, len(table))
        columns |= {names.column_prefix + name: column for name, column in view_columns.disposition.items()}
        if view.analysis_set:
            columns[f"analysis_set.{view.analysis_set}"] = validated.exclusion_step == ANALYSED
        columns |= view_columns.inclusion
        for lister in _list_listers(view.plan):
            for name, child_table in lister.build_child_tables(view.plan, validated.rows).items():
                record_numbers = included_indices[child_table.row_indices] + 1
                child_tables[name + names.child_table_suffix] = {"record": record_numbers, **child_table.columns}
    return Listing(columns, child_tables)


def get_view_names(view: View, index: int) -> ViewNames:
    """Return the affixes of the view at `index` in `list_views`. The prefix names its first endpoint."""
    if index == 0:
        return ViewNames("", "")
    return ViewNames(f"for.{next(iter(view.plan.endpoints))}.", f"-{index + 1}")


def _has_equal_values(first: NDArray[Any], second: NDArray[Any]) -> bool:
    return np.array_equal(first, second, equal_nan=first.dtype.kind == second.dtype.kind == "f")


def _list_listers(plan: Plan) -> list[Lister]:
    return [get_layout(plan).lister(), *(outcome_type.lister() for outcome_type in list_outcome_types(plan))]


def _build_source_columns(table: Table, plan: Plan) -> ListingColumns:
    """Return the text of each column that `plan` names or derives."""
    columns = {}
    for name in expand_derived_columns(plan.data, get_required_columns(plan)):
        prefix = "derived" if find_derivation(plan.data, name) else "source"
        columns[f"{prefix}.{name}"] = table.get_texts(name)
    label_table = table.select_label_columns()
    columns |= {f"labels.{name}": label_table.get_texts(name) for name in list_shared_columns(plan)}
    return {name: np.array(texts, object) for name, texts in columns.items()}


def _build_view_columns(validated: ValidatedRows) -> _ViewColumns:
    plan, included_indices = validated.plan, np.flatnonzero(validated.exclusion_step == ANALYSED)
    cohort, cohort_indices = _build_indexed_cohort(validated)
    cohort_rows, values = cohort.rows, _build_value_columns(plan, validated.rows)
    if plan.data.verification and (design := cohort.design):
        values["sampling_weight"] = design.weight[cohort_indices]
        values["sampling_stratum_size"] = np.bincount(design.stratum)[design.stratum][cohort_indices]
    if plan.data.roll_up:
        subject_values = _build_value_columns(plan, cohort_rows)
        values |= {f"rolled_up.{name}": column[cohort_indices] for name, column in subject_values.items()}

    exclusion_step = validated.exclusion_step.copy()
    exclusion_step[included_indices] = find_unusable_rows(cohort_rows, plan, list_flow_endpoints(plan))[cohort_indices]
    reasons = [*(exclusion.reason for exclusion in plan.data.exclude), *UNUSABLE_REASONS]
    disposition = {
        "analysed": exclusion_step == ANALYSED,
        "exclusion_reason": decode_labels(np.where(exclusion_step == ANALYSED, -1, exclusion_step), reasons),
    }
    inclusion: ListingColumns = {}
    policies = Policies.from_data_section(plan.data)
    for name in plan.endpoints:
        row_mask = cohort_rows.get_usable_mask(plan, name, policies) & cohort_rows.get_scope_mask(name)
        inclusion[f"included.{name}"] = np.zeros(len(exclusion_step), np.bool_)
        inclusion[f"included.{name}"][included_indices] = row_mask[cohort_indices]
    return _ViewColumns(values, disposition, inclusion)


def _build_indexed_cohort(validated: ValidatedRows) -> tuple[Cohort, IndexArray]:
    """Return the cohort that the analysis reads, and the index in it of each row of `validated`."""
    rows = validated.rows
    if validated.plan.data.roll_up:
        cohort = build_cohort(validated)
        return cohort, np.searchsorted(cohort.rows.subject, rows.subject)
    file_indices = ColumnValues.from_values(np.arange(len(rows), dtype=np.float64))
    indexed_rows = replace(rows, design_data={**rows.design_data, _FILE_INDEX_KEY: file_indices})
    cohort = build_cohort(validated._replace(rows=indexed_rows))
    return cohort, np.argsort(cohort.rows.design_data[_FILE_INDEX_KEY].sort_keys[0])


def _build_value_columns(plan: Plan, rows: Rows) -> ListingColumns:
    columns: ListingColumns = {}
    if plan.arms:
        columns["arm"] = decode_labels(rows.arm, plan.arms.names)
    if rows.reader is not None:
        columns["reader"] = rows.reader + 1
    if plan.reference:
        columns |= build_value_columns("reference", rows.truth)
    for key in rows.outputs:
        columns |= get_model_outcome_type(plan, plan.models[key.model]).lister().build_output_columns(plan, rows, key)
    for name, values in rows.endpoint_values.items():
        columns |= build_value_columns(f"value.{name}", values)
    columns |= {f"query.{name}": codes + 1 for name, codes in rows.queries.items()}
    for name, row_data in rows.design_data.items():
        if isinstance(row_data, ColumnValues):
            columns |= build_value_columns(name, row_data)
    for lister in _list_listers(plan):
        columns |= lister.build_columns(plan, rows)
    for name, codes in rows.levels.items():
        columns[f"subgroup.{name}"] = decode_labels(codes, plan.subgroups[name].level_names)
    return columns


def _expand_column(values: NDArray[Any], indices: IndexArray, length: int) -> NDArray[Any]:
    """Return a column of `length` empty cells, with `values` at `indices`."""
    column = np.full(length, np.nan) if values.dtype.kind in "biuf" else np.full(length, "", object)
    column[indices] = values
    return column
