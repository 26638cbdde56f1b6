"""Read the sampling weights and strata, and build the sampling design of a cohort."""

from dataclasses import replace

import numpy as np

from planlock.protocol.column_values import list_closed_levels
from planlock.protocol.plan import Plan
from planlock.protocol.scalars import normalize_label
from planlock.rows.context import LoadContext
from planlock.rows.groups import validate_constant_within_groups
from planlock.rows.rows import ColumnValues, Rows
from planlock.stats.sampling_design import SamplingDesign, StratifiedDesign, build_two_phase_design
from planlock.stats.statistic import BoolArray, FloatArray, IndexArray
from planlock.tables.cells.arrays import to_arrow
from planlock.tables.cells.labels import parse_label_number
from planlock.tables.table import MISSING, Table

# Keys of `Rows.design_data`.
_WEIGHT, _STRATUM, _CLUSTER_COUNT = "sampling_weight", "sampling_stratum", "sampling_cluster_count"
# Beyond this range, sums of squared weights could overflow or underflow.
_MIN_WEIGHT, _MAX_WEIGHT = 1e-30, 1e30


def add_sampling_data(context: LoadContext, rows: Rows) -> Rows:
    """Return `rows` with their strata and any weights. Cell errors are recorded on `context.table`."""
    if not context.plan.data.is_weighted:
        return rows
    read_columns = _read_two_phase_columns if context.plan.data.verification else _read_stratified_columns
    columns = {
        name: ColumnValues.from_values(values.astype(np.float64))
        for name, values in read_columns(context, rows).items()
    }
    return replace(rows, design_data={**rows.design_data, **columns})


def build_sampling_design(plan: Plan, rows: Rows, cluster: IndexArray) -> SamplingDesign | None:
    """Return the design of `rows` after any roll-up, or None if `plan` has no weights."""
    if not plan.data.is_weighted:
        return None
    _, first_rows, stratum = np.unique(_get_values(rows, _STRATUM), return_index=True, return_inverse=True)
    if plan.data.verification:
        return build_two_phase_design(stratum, cluster, ~rows.truth.missing)
    cluster_counts = _get_values(rows, _CLUSTER_COUNT)[first_rows]
    return StratifiedDesign(
        stratum=stratum,
        cluster=cluster,
        weight=_get_values(rows, _WEIGHT),
        cluster_counts=cluster_counts,
        is_by_reference=bool(plan.reference and plan.data.stratum and plan.data.stratum == plan.reference.column),
    )


def _get_values(rows: Rows, name: str) -> FloatArray:
    column = rows.design_data[name]
    assert isinstance(column, ColumnValues)
    return column.values


def _read_stratified_columns(context: LoadContext, rows: Rows) -> dict[str, FloatArray | IndexArray]:
    data, table = context.plan.data, context.table
    weight_column = str(data.weight)
    weight = _read_weights(table, weight_column)
    if data.roll_up:
        _validate_constant_within_subjects(table, rows, weight_column, np.nan_to_num(weight))

    # An excluded row is outside every domain, but counts in the size of its stratum.
    design_mask = np.ones(len(context.full_table), np.bool_)
    stratum = np.zeros(len(design_mask), np.intp)
    if data.stratum:
        design_mask = context.included_mask | (context.full_table.parse_labels(data.stratum, ()) != MISSING)
        stratum = _read_stratum_codes(context.full_table.select_rows(design_mask), data.stratum)
    cluster_counts = _count_subjects(stratum, context.subject[design_mask])
    stratum = stratum[context.included_mask[design_mask]]
    if data.stratum and data.cluster:
        _validate_constant_within_subjects(table, rows, data.stratum, stratum)
    message = "belongs to the only subject of its stratum, so the variance cannot be estimated."
    hint = "Merge that stratum with a similar one."
    table.add_cell_errors(cluster_counts[stratum] < 2, data.stratum or weight_column, message, hint)
    return {_WEIGHT: weight, _STRATUM: stratum, _CLUSTER_COUNT: cluster_counts[stratum]}


def _read_stratum_codes(table: Table, column: str) -> IndexArray:
    """Return a code from 0 for each label of `column`. Letter case, spacing and a zero fraction make no new one."""
    codes = table.parse_identifiers(column)
    texts = table.get_cells(column).take(to_arrow(np.unique(codes, return_index=True)[1])).to_pylist()
    keys = [
        str(int(number)) if (number := parse_label_number(text)) is not None and number == int(number) else text
        for text in map(normalize_label, texts)
    ]
    return np.unique(keys, return_inverse=True)[1][codes]


def _read_weights(table: Table, column: str) -> FloatArray:
    weight = table.parse_numbers(column)
    hint = "Give the inverse of the row's probability of selection, or exclude the row with `data.exclude`."
    table.add_cell_errors(np.isnan(weight), column, "leaves the row without a sampling weight.", hint)
    table.add_cell_errors(weight <= 0, column, "is not a positive sampling weight.", hint)
    message = f"is not between {_MIN_WEIGHT:g} and {_MAX_WEIGHT:g}."
    table.add_cell_errors((weight < _MIN_WEIGHT) | (weight > _MAX_WEIGHT), column, message, hint)
    return weight


def _read_two_phase_columns(context: LoadContext, rows: Rows) -> dict[str, FloatArray | IndexArray]:
    data, table = context.plan.data, context.table
    stratum = np.zeros(len(rows), np.intp)
    for column in data.stratum_columns:
        codes = _read_stratum_codes(table, column)
        if data.roll_up:
            _validate_constant_within_subjects(table, rows, column, codes)
        if not list_closed_levels(context.plan, column):
            # A misspelt cell would form a fully verified stratum, and so get the weight 1.
            is_only_subject = _count_subjects(codes, rows.subject)[codes] < 2
            hint = "Correct the cell or, if it is right, list every value of the column under `data.levels`."
            table.add_cell_errors(is_only_subject & ~rows.truth.missing, column, "is a stratum of one subject.", hint)
        stratum = np.unique(stratum * (codes.max(initial=0) + 1) + codes, return_inverse=True)[1]

    is_unverified = rows.truth.missing
    if data.roll_up:
        # Otherwise a positive row could decide whether its subject counts as verified, and bias the weights.
        is_partly_verified = is_unverified & (np.bincount(rows.subject, ~is_unverified)[rows.subject] > 0)
        message = "is the stratum of a row without a reference, whose subject has other rows with one."
        hint = "With `roll_up`, a subject is verified as a whole. List an ungradable reference as `indeterminate`."
        table.add_cell_errors(is_partly_verified, data.stratum_columns[0], message, hint)
    verified_counts = _count_subjects(stratum, rows.subject, ~is_unverified)
    message = "puts this unverified row in a stratum with fewer than two verified subjects, which cannot represent it."
    hint = "Merge that stratum with a similar one, or verify more of its subjects."
    table.add_cell_errors(is_unverified & (verified_counts[stratum] < 2), data.stratum_columns[0], message, hint)
    return {_STRATUM: stratum}


def _count_subjects(stratum: IndexArray, subject: IndexArray, row_mask: BoolArray | None = None) -> IndexArray:
    """Return, by stratum, the number of distinct subjects among the rows in `row_mask` (by default, all rows)."""
    subject_count = subject.max(initial=0) + 1
    pairs = stratum.astype(np.int64) * subject_count + subject
    distinct_pairs = np.unique(pairs if row_mask is None else pairs[row_mask])
    return np.bincount(distinct_pairs // subject_count, minlength=stratum.max(initial=0) + 1)


def _validate_constant_within_subjects(table: Table, rows: Rows, column: str, values: FloatArray | IndexArray) -> None:
    message = "differs from the subject's first row, and a subject is sampled as a whole."
    validate_constant_within_groups(
        table, rows.subject, [(column, values)], message, "Give all of a subject's rows one value."
    )
