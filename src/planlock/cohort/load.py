"""Build typed rows from a table's cells, through the loaders of the plan's designs."""

from collections import defaultdict

import numpy as np

from planlock.cohort.bounds import validate_declared_bounds
from planlock.cohort.columns import get_reference_loader
from planlock.cohort.roll_up import is_positive_reference_decisive
from planlock.cohort.sampling import add_sampling_data
from planlock.cohort.subgroups import SubgroupData
from planlock.designs.registry import get_layout, get_model_outcome_type, get_outcome_type, list_outcome_types
from planlock.rows.columns import match_filter
from planlock.rows.context import LoadContext
from planlock.rows.covariates import add_covariate_data
from planlock.rows.groups import iter_partition_columns, validate_constant_within_groups
from planlock.rows.rows import TEST_ARM, ColumnValues, OutputKey, Rows
from planlock.stats.statistic import BoolArray
from planlock.tables.table import MISSING


def load_rows(context: LoadContext, subgroups: SubgroupData) -> Rows:
    """Return the included rows in file order. Cell errors are recorded on `context.table`."""
    plan, table = context.plan, context.table
    rows = Rows(
        subject=context.subject[context.included_mask],
        truth=_load_reference(context),
        outputs=_load_outputs(context),
        arm=np.full(len(table), TEST_ARM, np.intp),
        where={
            name: match_filter(table, endpoint.where, f"the endpoint {name}")
            for name, endpoint in plan.endpoints.items()
            if endpoint.where
        },
        levels=subgroups.levels,
        covariates=subgroups.covariates,
        baseline=subgroups.baseline,
    )
    rows = get_layout(plan).loader().add_layout_data(context, rows)
    for outcome_type in list_outcome_types(plan):
        names = [name for name, endpoint in plan.endpoints.items() if get_outcome_type(plan, endpoint) is outcome_type]
        rows = outcome_type.loader().add_endpoint_data(context, rows, names)
    return add_sampling_data(context, add_covariate_data(context, rows))


def validate_rows(context: LoadContext, rows: Rows) -> None:
    """Record the errors that involve several cells: missing outputs, and values that vary within a group."""
    plan = context.plan
    if plan.data.on_missing == "refuse":
        _validate_no_missing_inputs(context, rows)
    validate_declared_bounds(context, rows)
    if plan.data.roll_up:
        columns = iter_partition_columns(rows, plan, plan.endpoints, include_arm=True)
        message = "puts this row in another group than the subject's first row, so they cannot be rolled up."
        hint = "Give all of a subject's rows one value."
        validate_constant_within_groups(context.table, rows.subject, columns, message, hint)
    get_layout(plan).loader().validate_rows(context, rows)
    for outcome_type in list_outcome_types(plan):
        outcome_type.loader().validate_rows(context, rows)


def _load_reference(context: LoadContext) -> ColumnValues:
    reference = context.plan.reference
    if reference is None:
        return ColumnValues.from_values(np.full(len(context.table), np.nan))
    return get_reference_loader(reference).load_reference(context.table.select_label_columns(), reference)


def _load_outputs(context: LoadContext) -> dict[OutputKey, ColumnValues]:
    plan = context.plan
    outputs: dict[OutputKey, ColumnValues] = {}
    for outcome_type in list_outcome_types(plan):
        models = {
            name: model for name, model in plan.models.items() if get_model_outcome_type(plan, model) is outcome_type
        }
        if models:
            outputs |= outcome_type.loader().load_outputs(context, models)
    return outputs


def _validate_no_missing_inputs(context: LoadContext, rows: Rows) -> None:
    plan, table = context.plan, context.table
    missing_masks: dict[str, BoolArray] = defaultdict(lambda: np.zeros(len(rows), np.bool_))
    is_decided = np.zeros(len(rows), np.bool_)
    if is_positive_reference_decisive(plan):
        # Such a subject is analysed, so a row without a reference also needs its output.
        is_decided = np.isin(rows.subject, rows.subject[rows.truth.values == 1])
    for name, endpoint in plan.endpoints.items():
        required_mask = rows.get_scope_mask(name) & (rows.get_reference_mask(plan, name) | is_decided)
        columns = get_outcome_type(plan, endpoint).loader().list_input_columns(plan, endpoint)
        for column, values in zip(columns, rows.get_inputs(plan, name), strict=True):
            missing_masks[column] |= required_mask & values.missing
    for column, missing_mask in missing_masks.items():
        if missing_mask.any():
            # A malformed cell has no value either, and has been reported already.
            empty_mask = missing_mask & (table.parse_labels(column, ()) == MISSING)
            hint = "Fill it in, or say how such rows count with `data.on_missing`."
            table.add_cell_errors(empty_mask, column, "leaves the row without a value.", hint)
