"""Build the cohort: the validated rows of a test set, in an order that does not depend on the file's."""

from dataclasses import replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from planlock.cohort.accounting import ANALYSED, build_flow, find_unusable_rows, list_flow_endpoints
from planlock.cohort.roll_up import aggregate_by_subject
from planlock.cohort.sampling import build_sampling_design
from planlock.cohort.validation import ValidatedRows, load_validated_views
from planlock.designs.registry import get_layout
from planlock.protocol.plan import Plan
from planlock.rows.cohort import Cohort
from planlock.rows.ordering import compute_row_order, compute_run_codes
from planlock.rows.rows import Rows
from planlock.stats.statistic import IndexArray
from planlock.tables.source import DataFiles


def load_cohort(files: DataFiles, plan: Plan, dask: str | None = None) -> Cohort:
    """Return the cohort of the primary view of `plan`, which holds those of the other views.

    `dask` is the address of a cluster that scores any masks.
    """
    primary, *others = load_validated_views(files, plan, dask)
    other_views: dict[str, Cohort] = {}
    for validated in others:
        other_views |= dict.fromkeys(validated.plan.endpoints, build_cohort(validated))
    return replace(build_cohort(primary), other_views=other_views)


def build_cohort(validated: ValidatedRows) -> Cohort:
    """Sort the rows, apply any roll-up, and count the participant flow."""
    plan = validated.plan
    order, tie_group = _compute_canonical_order(validated.rows, plan)
    rows = validated.rows.take_rows(order)
    unit = compute_run_codes([rows.subject])
    flow_endpoints, source_rows = list_flow_endpoints(plan), None
    if plan.data.roll_up:
        source_rows, rows = rows, aggregate_by_subject(rows, plan)
        cohort_step = find_unusable_rows(rows, plan, flow_endpoints)
        sorted_row_step = cohort_step[unit]
        unit = np.arange(len(rows))
    else:
        cohort_step = sorted_row_step = find_unusable_rows(rows, plan, flow_endpoints)
    analysed = flow_mask = cohort_step == ANALYSED
    if len(flow_endpoints) < len(plan.endpoints):
        analysed = find_unusable_rows(rows, plan, list(plan.endpoints)) == ANALYSED

    exclusion_step = validated.exclusion_step.copy()
    unusable_mask = sorted_row_step != ANALYSED
    included_indices = np.flatnonzero(exclusion_step == ANALYSED)
    exclusion_step[included_indices[order[unusable_mask]]] = sorted_row_step[unusable_mask]
    flow = build_flow(plan, exclusion_step, validated.subject, validated.arm_masks, validated.notes)
    resampling_unit = get_layout(plan).loader().get_resampling_units(plan, rows)
    design = build_sampling_design(plan, rows, unit)
    return Cohort(
        flow, rows, analysed, unit, tie_group, resampling_unit, design, flow_mask=flow_mask, source_rows=source_rows
    )


def _compute_canonical_order(rows: Rows, plan: Plan) -> tuple[IndexArray, IndexArray | None]:
    """Return the row order and, if no column identifies subjects, `Cohort.tie_group`.

    The keys are the subject, the layout's keys, the reference, the outputs, the arm, the levels and the design data.
    Stored studies depend on this order, so a new key goes last.
    """
    if plan.data.id and not plan.data.cluster:
        # Subject codes are unique, so a scatter replaces the sort.
        row_by_subject = np.full(rows.subject.max(initial=0) + 1, -1, np.int32)
        row_by_subject[rows.subject] = np.arange(len(rows), dtype=np.int32)
        return row_by_subject[row_by_subject >= 0].astype(np.intp), None
    keys: list[NDArray[Any]] = [rows.subject] if plan.data.cluster else []
    keys += get_layout(plan).loader().list_sort_keys(rows)
    keys += rows.truth.sort_keys
    for output_key in sorted(rows.outputs, key=str):
        keys += rows.outputs[output_key].sort_keys
    keys += [rows.arm, *(rows.levels[name] for name in sorted(rows.levels))]
    for name in sorted(rows.design_data):
        keys += rows.design_data[name].sort_keys
    order = compute_row_order(keys)
    return order, None if plan.data.cluster else compute_run_codes([key[order] for key in keys])
